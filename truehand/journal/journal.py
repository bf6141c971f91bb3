"""The journal that the engine writes to."""

from __future__ import annotations

import asyncio
import json
import os
import secrets
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, Self

from truehand.journal.chains import SqliteChains
from truehand.journal.database import Database, JournalError, Transaction
from truehand.journal.evidence import Evidence
from truehand.journal.history import History, stored_key
from truehand.journal.marks import Marks
from truehand.journal.moves import SqliteMoveLog
from truehand.journal.outbox import Outbox, enqueue
from truehand.model.errors import BadInput, TruehandError
from truehand.model.events import Event, Publish, timestamp
from truehand.model.frame import Pixels
from truehand.model.outcome import Outcome
from truehand.model.records import RunRequest, StepRecord
from truehand.model.serial import to_json
from truehand.platforms.hosts.locks import Lock

_WRITE_BEHIND = 200
_MOST_OWED = 2000


class NotBegun(JournalError):
    """A run could not be recorded, and so has done nothing."""


class AbandonedRun(NamedTuple):
    request: RunRequest
    started_at: str
    began: bool


class Journal:
    """Use it with `async with`.

    `origin` tells apart the configurations that share a state folder: each has its own outbox and marks.
    """

    def __init__(self, state_dir: Path, origin: str = "", *, publishes: bool = False) -> None:
        self.database = Database(state_dir / "journal.db")
        self.history = History(self.database)
        self.chains = SqliteChains(self.database, self._dead)
        self.moves = SqliteMoveLog(self.database)
        self.outbox = Outbox(self.database, origin)
        self.marks = Marks(self.database, origin)
        self.evidence = Evidence(state_dir / "evidence")
        self.publishes = publishes
        """Whether there is a broker for outcomes to go to."""
        self.source_of: Callable[[RunRequest], dict[int, str]] = lambda _: {}
        """The lines of a run's job, by their numbers."""
        self.masked: Callable[[Any], Any] = lambda value: value
        """A copy without secrets."""
        self.followers_of: Callable[[Outcome], Sequence[RunRequest]] = lambda _: ()
        """The runs that an outcome sets off. They are queued in its commit."""
        self.publish_late: Publish = lambda _: None
        """Gets an outcome that the disk took only after `run_finished` had raised."""
        self._origin = origin
        self._locks = state_dir / "locks"
        self._process = f"process-{os.getpid()}-{secrets.token_hex(4)}"
        self._alive = Lock(self._locks / self._process)

    async def __aenter__(self) -> Self:
        await self.database.__aenter__()
        return self

    async def __aexit__(self, *_: object) -> None:
        self.evidence.close()
        await self.database.close()
        self._alive.discard()

    def runs_queued(
        self, requests: Sequence[RunRequest], cause: Transaction[None] | None = None
    ) -> asyncio.Future[None]:
        """Note runs that have yet to begin, so that they are reported as missed if this process dies first.

        `cause` records what set them off, in the same commit: after a crash, either it is still to be dealt
        with or they are there. The write is owed.
        """

        def write(db: sqlite3.Connection) -> None:
            for request in requests:
                self._open_run(db, request, timestamp(), began=False)
            if cause:
                cause(db)

        return self.database.owe(write)

    async def claim_command(self, command_id: str, request: RunRequest) -> str:
        """`Marks.claim_command` and, for a new id, `runs_queued`, in one commit."""
        return await self.marks.claim_command(
            command_id, request.run_id, lambda db: self._open_run(db, request, timestamp(), began=False)
        )

    def run_unqueued(self, run_id: str) -> None:
        """Forget a run that waited and then needed no record, having a key that was used before."""
        self.database.owe(lambda db: _unqueue(db, run_id))

    async def run_started(self, request: RunRequest, started_at: str) -> None:
        lines = self.masked(self.source_of(request))

        def write(db: sqlite3.Connection) -> None:
            self._open_run(db, request, started_at, began=True)
            if lines:
                db.execute("INSERT INTO sources VALUES (?, ?)", (request.run_id, json.dumps(lines)))

        try:
            await self.database.run(write)
        except JournalError as error:
            raise NotBegun(error.message, error.suggestion) from error

    async def step_recorded(self, record: StepRecord) -> None:
        result = record.result
        position = (record.run_id, result.path, json.dumps(result.turn))

        def write(db: sqlite3.Connection) -> None:
            query = "SELECT max(seq) FROM steps WHERE run_id = ? AND path = ? AND turn = ?"
            (previous,) = db.execute(query, position).fetchone()
            db.execute(
                "INSERT INTO steps VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
                (
                    *position,
                    result.attempts,
                    result.line,
                    record.phase,
                    previous,
                    json.dumps(to_json(result)),
                ),
            )

        if record.phase == "sending":
            return await self.database.run(write)
        self.database.owe(write)
        if self.database.backlog > _MOST_OWED:
            return await self.database.flush()
        if result.input_sent or self.database.backlog > _WRITE_BEHIND:
            with suppress(JournalError):  # The verdict stands. It is the next input that must not be sent.
                await self.database.flush()
        return await asyncio.sleep(0)  # Steps that wait for nothing must not keep the event loop.

    def keep_picture(self, run_id: str, name: str, pixels: Pixels) -> str:
        return self.evidence.keep(run_id, name, pixels)

    async def run_finished(self, outcome: Outcome, event: Event) -> None:
        def publish(written: asyncio.Future[bool]) -> None:
            if not written.exception():
                self.publish_late(event)

        written = self.database.owe(await self._closing(outcome, event))
        try:
            await self.database.flush()
        except JournalError as error:  # The caller must still learn what was done.
            if not written.done():
                written.add_done_callback(publish)
                sent = "after sending input" if outcome.input_sent else "and sent no input"
                ended = f"Run {outcome.run_id} ended {outcome.status.value} {sent}: {outcome.message}"
                raise JournalError(f"{error.message} {ended}", error.suggestion) from error
        await asyncio.shield(written)

    async def outcome(self, run_id: str) -> Outcome | None:
        return await self.history.outcome(run_id)

    async def outcome_for_key(self, key: str) -> Outcome | None:
        await self.database.flush()
        return await self.history.outcome_for_key(key)

    async def close_run(self, outcome: Outcome, event: Event) -> bool:
        """False if the run has an outcome already, as when two processes recover it at once."""
        return await self.database.run(await self._closing(outcome, event))

    async def _closing(self, outcome: Outcome, event: Event) -> Transaction[bool]:
        run_id, finished_at = outcome.run_id, outcome.finished_at or timestamp()
        picture_bytes = await self.evidence.settle(run_id)
        followers = self.followers_of(outcome)

        def write(db: sqlite3.Connection) -> bool:
            self._insert_run(db, _request_of(outcome), outcome.started_at)
            if db.execute("SELECT 1 FROM outcomes WHERE run_id = ?", (run_id,)).fetchone():
                return False
            row = (run_id, outcome.job, outcome.status.value, finished_at, json.dumps(to_json(outcome)))
            db.execute("INSERT INTO outcomes VALUES (NULL, ?, ?, ?, ?, ?)", row)
            query = "SELECT origin, publishes FROM runs LEFT JOIN open_runs USING (run_id) WHERE run_id = ?"
            origin, published_then = db.execute(query, (run_id,)).fetchone()
            if self.publishes if origin == self._origin else published_then:
                enqueue(db, origin, event)
            if picture_bytes:
                db.execute("INSERT INTO evidence VALUES (?, ?, ?)", (run_id, picture_bytes, finished_at))
            db.execute("DELETE FROM open_runs WHERE run_id = ?", (run_id,))
            for request in followers:
                self._open_run(db, request, timestamp(), began=False)
            return True

        return write

    async def abandoned_runs(self) -> list[AbandonedRun]:
        """Open runs whose process has died."""
        query = """
            SELECT process, run_id, job, trigger, parent, dry_run, started_at, began
            FROM open_runs JOIN runs USING (run_id) ORDER BY started_at
        """
        rows = await self.database.read(lambda db: db.execute(query).fetchall())
        dead = await asyncio.to_thread(self._dead, {row[0] for row in rows})
        return [
            AbandonedRun(
                RunRequest(job=job, run_id=run_id, trigger=trigger, parent=parent, dry_run=bool(dry_run)),
                started_at,
                bool(began),
            )
            for process, run_id, job, trigger, parent, dry_run, started_at, began in rows
            if process in dead
        ]

    def _dead(self, processes: set[str]) -> set[str]:
        """By its lock, because a process id is used again after a reboot or in another container."""
        dead = set()
        for process in processes - {self._process}:
            lock = Lock(self._locks / process)
            if lock.try_acquire():
                lock.discard()
                dead.add(process)
        return dead

    def _open_run(self, db: sqlite3.Connection, request: RunRequest, time: str, *, began: bool) -> None:
        try:
            self._alive.try_acquire()
        except (OSError, TruehandError) as error:  # Its file is on the same disk, so this is tried again too.
            raise sqlite3.OperationalError(str(error).rstrip(".")) from error
        _unqueue(db, request.run_id)
        if not self._insert_run(db, request, time):
            raise BadInput(f"There is already a run {request.run_id}.")
        row = (request.run_id, self._process, self.publishes, began)
        db.execute("INSERT INTO open_runs VALUES (?, ?, ?, ?)", row)
        if request.variables:
            variables = json.dumps(self.masked(request.variables))
            db.execute("INSERT INTO variables VALUES (?, ?)", (request.run_id, variables))
        if began and request.key is not None:
            _take_key(db, request.key, request.run_id)

    def _insert_run(self, db: sqlite3.Connection, request: RunRequest, started_at: str) -> bool:
        row = (
            request.run_id,
            request.job,
            request.resume or request.parent,
            request.trigger,
            request.dry_run,
        )
        insert = "INSERT OR IGNORE INTO runs VALUES (?, ?, ?, ?, ?, NULL, ?, ?)"
        return bool(db.execute(insert, (*row, self._origin, started_at)).rowcount)


def _unqueue(db: sqlite3.Connection, run_id: str) -> None:
    if db.execute("DELETE FROM open_runs WHERE run_id = ? AND NOT began", (run_id,)).rowcount:
        db.execute("DELETE FROM runs WHERE run_id = ?", (run_id,))


def _take_key(db: sqlite3.Connection, key: str, run_id: str) -> None:
    """The engine knows of finished runs and of its own. This stops a twin in another process."""
    if twin := db.execute("SELECT run_id FROM runs WHERE key = ?", (stored_key(key),)).fetchone():
        raise BadInput(
            f'Run {twin[0]}, in another process, has the key "{key}", so nothing was sent.',
            "Ask again once it has ended, and you will get its outcome.",
        )
    db.execute("UPDATE runs SET key = ? WHERE run_id = ?", (stored_key(key), run_id))


def _request_of(outcome: Outcome) -> RunRequest:
    return RunRequest(
        job=outcome.job,
        run_id=outcome.run_id,
        trigger=outcome.trigger,
        parent=outcome.parent,
        dry_run=outcome.dry_run,
    )
