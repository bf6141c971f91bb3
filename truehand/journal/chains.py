"""Which runs resumed which, and what they did."""

from __future__ import annotations

import asyncio
import json
import sqlite3
from collections.abc import Callable

from truehand.journal.database import Database, JournalError
from truehand.journal.rows import DAMAGED, OUTCOME, step_from, value_from
from truehand.journal.schema import ACTED
from truehand.model.outcome import Status, StepResult
from truehand.model.records import Chain, PastRun

_STATUSES = {status.value: status for status in Status}
# A parent also stands for the run that set this one off, and for a goal's preview.
_RESUMES = "runs.job = :job AND trigger NOT IN ('job', 'popup')"
_ANCESTORS = f"""
    WITH RECURSIVE up (run_id) AS (
        SELECT :run UNION SELECT parent FROM runs JOIN up USING (run_id) WHERE parent NOTNULL AND {_RESUMES}
    ) SELECT run_id, job FROM up LEFT JOIN runs USING (run_id)
"""
_MEMBERS = f"""
    runs.run_id IN (
        WITH RECURSIVE down (run_id) AS (
            SELECT value FROM json_each(:ancestors)
            UNION SELECT runs.run_id FROM down JOIN runs ON parent = down.run_id WHERE {_RESUMES}
        ) SELECT run_id FROM down
    ) ORDER BY runs.rowid
"""
# A run's row is written anew when it leaves the queue, so row ids are in the order in which runs began.
_OPEN = """
    runs.run_id IN (SELECT run_id FROM open_runs)
    AND (:before ISNULL OR runs.rowid < (SELECT rowid FROM runs WHERE run_id = :before))
    ORDER BY runs.rowid DESC
"""
_ACTED = f"""
    runs.run_id = (
        SELECT run_id FROM outcomes INDEXED BY outcomes_that_acted WHERE job = :job AND {ACTED}
        ORDER BY seq DESC LIMIT 1
    )
"""


class SqliteChains:
    """`dead` picks, from names of processes, those that have died."""

    def __init__(self, database: Database, dead: Callable[[set[str]], set[str]]) -> None:
        self._database, self._dead = database, dead

    async def of(self, job: str, run_id: str) -> Chain:
        names = {"job": job, "run": run_id.encode(errors="replace").decode()}
        jobs = dict(await self._database.read(lambda db: db.execute(_ANCESTORS, names).fetchall()))
        runs = await self._runs(_MEMBERS, job=job, ancestors=json.dumps(list(jobs)))
        return Chain(tuple(runs), whole=None not in jobs.values())

    async def steps(self, run_id: str) -> list[StepResult]:
        query = """
            SELECT result FROM steps JOIN (
                SELECT max(seq) AS seq, min(seq) AS first FROM steps WHERE run_id = ? GROUP BY path, turn
            ) USING (seq) ORDER BY first
        """
        steps = await self._database.read(
            lambda db: [step_from(text) for (text,) in db.execute(query, (run_id,))]
        )
        if any(step.reason == DAMAGED for step in steps):
            raise JournalError(
                f"The journal's record of a step of run {run_id} is damaged, so what it did is not known.",
                "Check what the program has, take that out of the job's data, and start from the top.",
            )
        return steps

    async def source(self, run_id: str) -> list[str]:
        query = "SELECT lines FROM sources WHERE run_id = ?"
        row = await self._database.read(lambda db: db.execute(query, (run_id,)).fetchone())
        return list((value_from(row and row[0]) or {}).values())

    async def last_to_act(self, job: str, before: str | None = None) -> PastRun | None:
        unended = [run for run in await self._runs(_OPEN, job=job, before=before) if before or not run.alive]
        return next(iter(unended or await self._runs(_ACTED, job=job)), None)

    async def rows_verified_since(self, job: str, chain: Chain) -> dict[tuple[str, str], str]:
        query = """
            SELECT json_extract(result, '$.identity.rows[#-1].content'),
                json_extract(result, '$.identity.rows[#-1].body'), run_id
            FROM runs CROSS JOIN steps USING (run_id)
            WHERE runs.rowid > (SELECT rowid FROM runs WHERE run_id = json_extract(:chain, '$[0]'))
            AND job = :job AND run_id NOT IN (SELECT value FROM json_each(:chain)) AND json_valid(result)
            AND json_extract(result, '$.identity.key') = '' AND json_extract(result, '$.status') = 'verified'
            AND NOT json_extract(result, '$.safe_to_retry')
        """
        names = {"job": job, "chain": json.dumps([run.run_id for run in chain.runs])}
        return await self._database.read(
            lambda db: {(content, body): run_id for content, body, run_id in db.execute(query, names)}
        )

    async def _runs(self, condition: str, **names: str | None) -> list[PastRun]:
        query = f"""
            SELECT runs.run_id, status, process, json_extract({OUTCOME}, '$.safe_to_retry'), started_at,
                finished_at, iif(status NOTNULL, json_extract({OUTCOME}, '$.message'), '')
            FROM runs LEFT JOIN outcomes USING (run_id) LEFT JOIN open_runs USING (run_id)
            WHERE runs.job = :job AND NOT dry_run AND coalesce(began, 1) AND {condition}
        """

        def read(db: sqlite3.Connection) -> list[tuple[str, str, str, int, str, str, str]]:
            return db.execute(query, names).fetchall()

        rows = await self._database.read(read)
        processes = {row[2] for row in rows if row[2]}
        living = processes - await asyncio.to_thread(self._dead, processes) if processes else set()
        return [
            PastRun(
                run_id=run_id,
                status=_STATUSES.get(status, Status.UNVERIFIED) if status else None,
                alive=process in living,
                safe_to_retry=bool(safe),
                started_at=started_at,
                finished_at=finished_at or "",
                message=message or "",
            )
            for run_id, status, process, safe, started_at, finished_at, message in rows
        ]
