"""The journal's tables. History is only added to, until retention removes whole runs."""

_HISTORY = """
CREATE TABLE runs (
    run_id     TEXT PRIMARY KEY,
    job        TEXT NOT NULL,
    parent     TEXT,
    trigger    TEXT NOT NULL,
    dry_run    INTEGER NOT NULL,
    key        TEXT,              -- the idempotency key
    origin     TEXT NOT NULL,     -- which configuration ran it
    started_at TEXT NOT NULL
);
CREATE INDEX runs_by_key ON runs (key) WHERE key IS NOT NULL;

CREATE TABLE steps (
    seq        INTEGER PRIMARY KEY,
    run_id     TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    path       TEXT NOT NULL,
    turn       TEXT NOT NULL,
    attempt    INTEGER NOT NULL,
    line       INTEGER,
    phase      TEXT NOT NULL,
    supersedes INTEGER,           -- the previous record of this path and turn
    result     TEXT NOT NULL
);
CREATE INDEX steps_by_position ON steps (run_id, path, turn);

CREATE TABLE outcomes (
    seq         INTEGER PRIMARY KEY AUTOINCREMENT,
    run_id      TEXT NOT NULL UNIQUE REFERENCES runs ON DELETE CASCADE,
    job         TEXT NOT NULL,
    status      TEXT NOT NULL,
    finished_at TEXT NOT NULL,
    outcome     TEXT NOT NULL
);
CREATE INDEX outcomes_by_job ON outcomes (job, seq);
CREATE INDEX outcomes_by_status ON outcomes (status, job, seq);
"""

_WORK_IN_HAND = """
CREATE TABLE open_runs (
    run_id    TEXT PRIMARY KEY REFERENCES runs,
    process   TEXT NOT NULL,      -- names a lock that is held for as long as the process lives
    publishes INTEGER NOT NULL,   -- whether its outcome belongs in the outbox
    began     INTEGER NOT NULL    -- not while it waits for its turn
);

CREATE TABLE evidence (           -- the runs that still have pictures
    run_id      TEXT PRIMARY KEY,
    bytes       INTEGER NOT NULL,
    finished_at TEXT NOT NULL
);

CREATE TABLE outbox (
    seq    INTEGER PRIMARY KEY AUTOINCREMENT,
    origin TEXT NOT NULL,
    event  TEXT NOT NULL
);
CREATE INDEX outbox_by_origin ON outbox (origin, seq);

CREATE TABLE commands (           -- the ids of recent commands from the broker
    seq    INTEGER PRIMARY KEY,
    origin TEXT NOT NULL,
    id     TEXT NOT NULL,
    run_id TEXT,
    UNIQUE (origin, id)
);

CREATE TABLE marks (              -- where each schedule and trigger has got to
    origin TEXT NOT NULL,
    name   TEXT NOT NULL,
    value  TEXT NOT NULL,
    PRIMARY KEY (origin, name)
);
"""

_TRACES = """
CREATE TABLE sources (            -- the job's lines in its file, as they were for this run
    run_id TEXT PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    lines  TEXT NOT NULL
);
CREATE INDEX runs_by_parent ON runs (parent) WHERE parent IS NOT NULL;
CREATE INDEX outcomes_by_time ON outcomes (finished_at, status, job);
"""

_MOVES = """
CREATE TABLE IF NOT EXISTS moves (
    id INTEGER PRIMARY KEY,
    run_id TEXT NOT NULL,
    operation TEXT NOT NULL,
    number INTEGER NOT NULL,
    action TEXT NOT NULL,
    source BLOB NOT NULL,
    target BLOB NOT NULL,
    member BLOB,
    twin BLOB,
    size INTEGER NOT NULL,
    mtime_ns TEXT NOT NULL, -- a wrong date can overflow an integer
    ctime_ns TEXT NOT NULL,
    mode INTEGER NOT NULL,
    undoes INTEGER,
    state TEXT NOT NULL,
    reason TEXT,
    detail TEXT,
    digest TEXT,
    UNIQUE (operation, number)
);
CREATE INDEX IF NOT EXISTS moves_by_run ON moves (run_id);
CREATE INDEX IF NOT EXISTS moves_unsettled ON moves (id) WHERE state IN ('planned', 'staged');
CREATE TABLE IF NOT EXISTS mounts (path BLOB PRIMARY KEY);
"""

ACTED = """
iif(json_valid(outcome),
    json_extract(outcome, '$.input_sent') AND NOT json_extract(outcome, '$.safe_to_retry'), 1)
"""
"""Whether a run sent what is not safe to send twice. One whose record is damaged may have."""

_REPEATS = f"""
CREATE INDEX outcomes_that_acted ON outcomes (job, seq) WHERE {ACTED};

CREATE TABLE variables (          -- those that a run was started with, if any
    run_id    TEXT PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    variables TEXT NOT NULL
);
"""

MIGRATIONS = (_HISTORY + _WORK_IN_HAND + _MOVES, _TRACES, _REPEATS)
"""Script N takes a journal from version N to N + 1. Append to this; never edit a released script."""
