"""Questions about past runs."""

from __future__ import annotations

import json
import sqlite3
import sys
from collections.abc import AsyncIterator, Collection
from contextlib import closing

from truehand.journal.database import Database
from truehand.journal.rows import OUTCOME, outcome_from, step_from, value_from
from truehand.model.errors import BadInput
from truehand.model.outcome import Outcome, Status, StepResult

_PAGE_BYTES = 1_000_000
_PAGE_STEPS = 500
_LATEST = "SELECT max(seq) FROM steps WHERE run_id = ? GROUP BY path, turn"
_LIST_THEM = "`truehand runs` lists them."


class History:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def outcomes(
        self,
        *,
        job: str | None = None,
        status: Status | None = None,
        before: str | None = None,
        limit: int = 50,
    ) -> list[Outcome]:
        """Newest first. For the next page, pass the last one's run id as `before`."""
        return [each async for each in self.each(job=job, status=status, before=before, limit=limit)]

    async def each(
        self,
        *,
        job: str | None = None,
        status: Status | None = None,
        before: str | None = None,
        limit: int = sys.maxsize,
        steps: bool = True,
    ) -> AsyncIterator[Outcome]:
        """`outcomes`, with only a few in memory at a time."""
        filters = {
            "job = ?": job,
            "status = ?": status and status.value,
            "seq < (SELECT seq FROM outcomes WHERE run_id = ?)": before,
        }
        used = {clause: _storable(value) for clause, value in filters.items() if value is not None}
        where = " AND ".join([*used, "seq < ?"])
        query = f"SELECT seq, {_columns(steps)} FROM outcomes WHERE {where} ORDER BY seq DESC LIMIT ?"

        def read(db: sqlite3.Connection) -> list[tuple[int, Outcome]]:
            found, size = [], 0
            with closing(db.execute(query, (*used.values(), below, limit))) as rows:
                while size < _PAGE_BYTES and (row := rows.fetchone()):
                    found.append((row[0], outcome_from(*row[1:])))
                    size += len(row[1])
            return found

        below = sys.maxsize
        while limit > 0 and (page := await self._database.read(read)):
            below, limit = page[-1][0], limit - len(page)
            for _, outcome in page:
                yield outcome

    async def outcome(self, run_id: str) -> Outcome | None:
        return next(iter(await self._outcomes("WHERE run_id = ?", _storable(run_id))), None)

    async def last_of(self, jobs: Collection[str]) -> list[Outcome]:
        """Each job's latest that was not a dry run, without its steps."""
        query = """WHERE seq IN (SELECT (
            SELECT seq FROM outcomes CROSS JOIN runs USING (run_id)
            WHERE outcomes.job = value AND NOT dry_run ORDER BY seq DESC LIMIT 1
        ) FROM json_each(?))"""
        return await self._outcomes(query, json.dumps(list(jobs)), steps=False)

    async def outcome_for_key(self, key: str) -> Outcome | None:
        query = "WHERE run_id IN (SELECT run_id FROM runs WHERE key = ?) ORDER BY seq LIMIT 1"
        return next(iter(await self._outcomes(query, stored_key(key))), None)

    async def find(self, reference: str) -> Outcome:
        """The run that `last`, a run id, or a unique beginning or end of one stands for."""
        if reference == "last":
            if found := await self.outcomes(limit=1):
                return found[0]
            raise BadInput("No run has finished yet.", "Start one with `truehand run JOB`.")
        ids = await self._database.read(lambda db: _matching_ids(db, _storable(reference)))
        if not ids:
            raise BadInput(f'There is no run "{reference}".', _LIST_THEM)
        if len(ids) > 1:
            raise BadInput(f'"{reference}" fits several runs, such as {", ".join(ids)}.', "Give more of it.")
        if outcome := await self.outcome(ids[0]):
            return outcome
        raise BadInput(f"Run {ids[0]} has not finished.", "`truehand watch` follows it.")

    async def steps(self, run_id: str, last: int | None = None) -> list[StepResult]:
        """What is known so far of each step, finished or not: the records that nothing supersedes."""
        query = f"SELECT result FROM steps WHERE seq IN ({_LATEST}) ORDER BY seq DESC LIMIT ?"
        return await self._database.read(
            lambda db: [step_from(text) for (text,) in db.execute(query, (run_id, last or -1))][::-1]
        )

    async def step_pages(self, run_id: str) -> AsyncIterator[list[StepResult]]:
        """All of a run's steps, in the order of its outcome, however many that has left out."""
        query = """
            SELECT seq, (
                SELECT result FROM steps WHERE (run_id, path, turn) = (first.run_id, first.path, first.turn)
                ORDER BY seq DESC LIMIT 1
            ) FROM steps AS first
            WHERE seq > ? AND seq <= ? AND +run_id = ? AND supersedes ISNULL ORDER BY seq LIMIT ?
        """
        span = "SELECT min(seq) - 1, max(seq) FROM steps WHERE run_id = ?"
        after, end = await self._database.read(lambda db: db.execute(span, (run_id,)).fetchone())

        def read(db: sqlite3.Connection) -> list[tuple[int, StepResult]]:
            return [
                (seq, step_from(text)) for seq, text in db.execute(query, (after, end, run_id, _PAGE_STEPS))
            ]

        while page := await self._database.read(read):
            after = page[-1][0]
            yield [step for _, step in page]

    async def variables(self, run_id: str) -> dict[str, str]:
        """Those that the run was started with."""
        query = "SELECT variables FROM variables WHERE run_id = ?"
        row = await self._database.read(lambda db: db.execute(query, (_storable(run_id),)).fetchone())
        return value_from(row and row[0]) or {}

    async def tally(self) -> dict[str, dict[Status, int]]:
        """How often each job ended in each status."""
        query = "SELECT job, status, count(*) FROM outcomes GROUP BY status, job"
        counts: dict[str, dict[Status, int]] = {}
        for job, status, count in await self._database.read(lambda db: db.execute(query).fetchall()):
            counts.setdefault(job, {})[Status(status)] = count
        return counts

    async def _outcomes(self, clauses: str, *values: object, steps: bool = True) -> list[Outcome]:
        query = f"SELECT {_columns(steps)} FROM outcomes {clauses}"
        return await self._database.read(lambda db: [outcome_from(*row) for row in db.execute(query, values)])


def _columns(steps: bool) -> str:
    outcome = "outcome" if steps else f"json_remove({OUTCOME}, '$.steps')"
    return f"{outcome}, run_id, job, finished_at"


def stored_key(key: str) -> str:
    """Any text can be a key, so it is stored escaped."""
    return json.dumps(key)


def _storable(text: str) -> str:
    """An argument that is not valid Unicode names nothing, but must not crash the query."""
    return text.encode(errors="replace").decode()


def _matching_ids(db: sqlite3.Connection, part: str) -> list[str]:
    for condition in (
        "run_id = :part",
        "run_id > :part AND run_id < :part || char(0x10FFFF)",
        "substr(run_id, -length(:part)) = :part",
    ):
        query = f"SELECT run_id FROM runs WHERE :part != '' AND {condition} ORDER BY run_id DESC LIMIT 3"
        if ids := [run_id for (run_id,) in db.execute(query, {"part": part})]:
            return ids
    return []
