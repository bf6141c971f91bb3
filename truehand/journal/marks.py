"""What schedules, triggers and commands must remember across a restart."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Collection
from typing import Any

from truehand.journal.database import Database, Transaction
from truehand.journal.rows import value_from

REMEMBERED_COMMANDS = 100_000


class Marks:
    """One configuration's share of them."""

    def __init__(self, database: Database, origin: str) -> None:
        self._database = database
        self._origin = origin

    async def get(self, name: str, *, wait: bool = True) -> Any:
        """It waits for the disk, because an older value would have something done again."""
        if wait:
            await self.written()
        query = "SELECT value FROM marks WHERE origin = ? AND name = ?"
        row = await self._database.read(lambda db: db.execute(query, (self._origin, name)).fetchone())
        return value_from(row and row[0])

    def put(self, name: str, value: object) -> None:
        self._database.owe(self.putting(name, value))

    async def written(self) -> None:
        """Whatever fires waits for this, so that firings do not pile up while the disk takes none."""
        await self._database.caught_up()

    def putting(self, name: str, value: object) -> Transaction[None]:
        """`put`, as a part of another commit."""
        row = (self._origin, name, json.dumps(value))
        return lambda db: db.execute("INSERT OR REPLACE INTO marks VALUES (?, ?, ?)", row).close()

    def keep_only(self, prefix: str, names: Collection[str]) -> None:
        """Forget the other marks that begin with `prefix`."""
        query = """
            DELETE FROM marks WHERE origin = ? AND instr(name, ?) = 1
            AND name NOT IN (SELECT value FROM json_each(?))
        """
        values = (self._origin, prefix, json.dumps(list(names)))
        self._database.owe(lambda db: db.execute(query, values).close())

    async def doubtful_run(self, job: str) -> str | None:
        """The job's latest `unverified` run since a person last cleared it."""
        return await self._database.read(lambda db: self._doubtful_run(db, job))

    async def clear(self, job: str) -> str | None:
        """Set the job's `unverified` runs aside, and return the latest."""

        def write(db: sqlite3.Connection) -> str | None:
            run_id = self._doubtful_run(db, job)
            (latest,) = db.execute("SELECT coalesce(max(seq), 0) FROM outcomes").fetchone()
            self.putting(f"cleared/{job}", latest)(db)
            return run_id

        return await self._database.run(write)

    async def claim_command(
        self, command_id: str, run_id: str, if_new: Transaction[None] | None = None
    ) -> str:
        """Tie a command's id to a run id for good, and return the one that was tied to it first."""

        def write(db: sqlite3.Connection) -> str:
            query = "SELECT run_id FROM commands WHERE origin = ? AND id = ?"
            if earlier := db.execute(query, (self._origin, command_id)).fetchone():
                return str(earlier[0])
            insert = "INSERT INTO commands (origin, id, run_id) VALUES (?, ?, ?)"
            seq = db.execute(insert, (self._origin, command_id, run_id)).lastrowid or 0
            db.execute("DELETE FROM commands WHERE seq <= ?", (seq - REMEMBERED_COMMANDS,))
            if if_new:
                if_new(db)
            return run_id

        return await self._database.run(write)

    def _doubtful_run(self, db: sqlite3.Connection, job: str) -> str | None:
        query = """
            SELECT run_id FROM outcomes JOIN runs USING (run_id)
            WHERE status = 'unverified' AND outcomes.job = :job AND origin = :origin AND seq > coalesce(
                (SELECT CAST(value AS INTEGER) FROM marks WHERE origin = :origin AND name = :mark), 0)
            ORDER BY seq DESC LIMIT 1
        """
        row = db.execute(query, {"job": job, "origin": self._origin, "mark": f"cleared/{job}"}).fetchone()
        return str(row[0]) if row else None
