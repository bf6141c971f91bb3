"""The history in brief. These queries read indexes and a few rows, so they stay quick however long it is."""

from __future__ import annotations

import json
import sqlite3
from collections import Counter
from datetime import UTC, datetime, timedelta

from truehand.journal.database import Database
from truehand.journal.rows import OUTCOME, value_from
from truehand.model.outcome import Json, Status

_BRIEF = (
    *("run_id", "job", "status", "reason", "message", "suggestion", "input_sent", "safe_to_retry"),
    *("trigger", "dry_run", "started_at", "duration_ms"),
)
_PLACES = {name: name for name in _BRIEF} | {"goal": "steps[0].details.goal"}
_EXTRACTED = "json_extract({}, {})".format(OUTCOME, ", ".join(f"'$.{place}'" for place in _PLACES.values()))
_REAL = "seq NOT IN (SELECT seq FROM runs CROSS JOIN outcomes USING (run_id) WHERE dry_run)"
_TROUBLE = (Status.FAILED, Status.UNVERIFIED, Status.REFUSED, Status.MISSED)
_CUT_OFF = f"(status = 'cancelled' AND json_extract({OUTCOME}, '$.reason') = 'shutting_down')"
"""Nobody meant to stop such a run, so it counts among those that went wrong."""
_RECENT = 20
_MOST_PROBLEMS = 50
_MOST_RELATED = 100


class Summaries:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def edition(self) -> int:
        """It grows with every run that ends."""
        query = "SELECT coalesce(max(seq), 0) FROM outcomes"
        return await self._database.read(lambda db: int(db.execute(query).fetchone()[0]))

    async def page(self, job: str | None, statuses: list[str], before: int | None, limit: int) -> Json:
        """Newest first. For the next page, pass the last one's `seq` as `before`."""
        clauses = ["job = ?"] if job else []
        either = f" OR {_CUT_OFF}" if {*_TROUBLE} <= {*statuses} else ""
        clauses += [f"(status IN ({', '.join('?' * len(statuses))}){either})"] if statuses else []
        where, values = " AND ".join(clauses) or "1", [*([job] if job else []), *statuses]
        chosen = f"seq IN (SELECT seq FROM outcomes WHERE {where} AND seq < ? ORDER BY seq DESC LIMIT ?)"

        def read(db: sqlite3.Connection) -> Json:
            return {
                "runs": _briefs(db, f"{chosen} ORDER BY seq DESC", *values, before or 2**62, limit),
                "total": db.execute(f"SELECT count(*) FROM outcomes WHERE {where}", values).fetchone()[0],
                "jobs": [name for (name,) in db.execute("SELECT DISTINCT job FROM outcomes LIMIT 1000")],
            }

        return await self._database.read(read)

    async def period(self, hours: int, slots: int) -> Json:
        """What ended in the last hours, without dry runs: counts by time slot, and each job's troubles."""
        since = (datetime.now(UTC) - timedelta(hours=hours)).isoformat(timespec="milliseconds")
        query = f"""
            SELECT CAST((julianday(finished_at) - julianday(:since)) * :rate AS INTEGER), status, job,
                count(*), max(seq)
            FROM outcomes INDEXED BY outcomes_by_time WHERE finished_at >= :since AND {_REAL} GROUP BY 1, 2, 3
        """
        cut_off = f"""
            SELECT job, count(*), max(seq) FROM outcomes
            WHERE {_CUT_OFF} AND finished_at >= ? AND {_REAL} GROUP BY job
        """

        def read(db: sqlite3.Connection) -> Json:
            by_slot = [Counter[str]() for _ in range(slots)]
            counts, latest = Counter[tuple[str, str]](), dict[tuple[str, str], int]()
            for slot, status, job, count, seq in db.execute(
                query, {"since": since, "rate": slots * 24 / hours}
            ):
                by_slot[min(slot, slots - 1)][status] += count
                counts[job, status] += count
                latest[job, status] = max(seq, latest.get((job, status), 0))
            for job, count, seq in (cut := db.execute(cut_off, (since,)).fetchall()):
                counts[job, "cut off"], latest[job, "cut off"] = count, seq
            troubled = sorted(
                (key for key in latest if key[1] in (*_TROUBLE, "cut off")), key=lambda key: -latest[key]
            )
            problems = [
                _briefs(db, "seq = ?", latest[job, status])[0]
                | {
                    "count": counts[job, status],
                    "mended": latest.get((job, "verified"), 0) > latest[job, status],
                }
                for job, status in troubled[:_MOST_PROBLEMS]
            ]
            return {
                "since": since,
                "hours": hours,
                "slots": by_slot,
                "problems": problems,
                "cut_off": sum(row[1] for row in cut),
            }

        return await self._database.read(read)

    async def jobs(self, names: list[str]) -> dict[str, Json]:
        """Each one's counts by status and its latest runs, without dry runs."""
        tally = f"SELECT status, job, count(*) FROM outcomes WHERE {_REAL} GROUP BY status, job"
        recent = """
            SELECT run_id, status, finished_at FROM outcomes CROSS JOIN runs USING (run_id)
            WHERE outcomes.job = ? AND NOT dry_run ORDER BY seq DESC LIMIT ?
        """

        def read(db: sqlite3.Connection) -> dict[str, Json]:
            found: dict[str, Json] = {
                name: {"counts": {}, "recent": db.execute(recent, (name, _RECENT)).fetchall()}
                for name in names
            }
            for status, job, count in db.execute(tally):
                if job in found:
                    found[job]["counts"][status] = count
            return found

        return await self._database.read(read)

    async def surroundings(self, run_id: str) -> Json:
        """The job's lines as they were, the runs that this one led to, and how many of its moves stand."""
        children = "run_id IN (SELECT run_id FROM runs WHERE parent = ?) ORDER BY seq LIMIT ?"
        moves = "SELECT state, count(*) FROM moves WHERE run_id = ? AND action != 'folder' GROUP BY state"

        def read(db: sqlite3.Connection) -> Json:
            source = db.execute("SELECT lines FROM sources WHERE run_id = ?", (run_id,)).fetchone()
            return {
                "source": value_from(source and source[0]) or {},
                "related": _briefs(db, children, run_id, _MOST_RELATED),
                "moves": dict(db.execute(moves, (run_id,)).fetchall()),
            }

        return await self._database.read(read)

    async def unfinished(self, run_id: str) -> Json | None:
        """What is known of a run that has no outcome yet."""
        names = ("run_id", "job", "trigger", "parent", "dry_run", "started_at", "began")
        query = f"SELECT {', '.join(names)} FROM open_runs JOIN runs USING (run_id) WHERE run_id = ?"
        storable = run_id.encode(errors="replace").decode()
        row = await self._database.read(lambda db: db.execute(query, (storable,)).fetchone())
        return dict(zip(names, row, strict=True)) if row else None


def _briefs(db: sqlite3.Connection, condition: str, *values: object) -> list[Json]:
    rows = db.execute(f"SELECT seq, CAST({_EXTRACTED} AS BLOB) FROM outcomes WHERE {condition}", values)
    return [{"seq": seq, **dict(zip(_PLACES, json.loads(fields), strict=True))} for seq, fields in rows]
