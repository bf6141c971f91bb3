"""File moves in SQLite. Paths are stored as bytes, because a file name need not be valid text."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from datetime import datetime
from typing import Any

from filelock import FileLock, Timeout

from truehand.journal.database import Database
from truehand.model.moves import Move, Stamp

_COLUMNS = (
    "operation, number, action, source, target, member, twin, "
    "size, mtime_ns, ctime_ns, mode, undoes, state, reason, detail, digest"
)


class SqliteMoveLog:
    def __init__(self, database: Database) -> None:
        self._database = database

    @asynccontextmanager
    async def exclusive(self) -> AsyncIterator[bool]:
        lock = FileLock(f"{self._database.path}.moves.lock", mode=0o600, thread_local=False)
        with suppress(Timeout):
            lock.acquire(blocking=False)
        try:
            yield lock.is_locked
        finally:
            lock.release()

    async def add(self, run_id: str, moves: Sequence[Move]) -> None:
        insert = f"INSERT INTO moves (run_id, {_COLUMNS}) VALUES (?{', ?' * 16})"
        await self._database.run(
            lambda db: db.executemany(insert, ((run_id, *_row(m)) for m in moves)).close()
        )

    async def update(self, moves: Sequence[Move]) -> None:
        def write(db: sqlite3.Connection) -> None:
            db.executemany(
                "UPDATE moves SET state = ?, reason = ?, detail = ?, digest = ?, target = ? "
                "WHERE operation = ? AND number = ?",
                (
                    (m.state, m.reason, m.detail, m.digest, os.fsencode(m.target), m.operation, m.number)
                    for m in moves
                ),
            )
            db.executemany(
                "UPDATE moves SET state = 'undone' WHERE id = ?",
                ((m.undoes,) for m in moves if m.undoes is not None and m.state == "done"),
            )

        await self._database.run(write)

    async def unsettled(self) -> list[Move]:
        return await self._select("state IN ('planned', 'staged')")

    async def of_run(self, run_id: str) -> list[Move]:
        return await self._select("run_id = ?", run_id)

    async def put_back_since(self, path: str, since: datetime) -> bool:
        """Whether an undo that had not ended by then brought a file to this path."""
        query = (
            "SELECT finished_at FROM moves LEFT JOIN outcomes USING (run_id) WHERE undoes IS NOT NULL "
            "AND target = ? AND state NOT IN ('left', 'failed') ORDER BY id DESC LIMIT 1"
        )
        row = await self._database.read(lambda db: db.execute(query, (os.fsencode(path),)).fetchone())
        return bool(row) and (row[0] is None or datetime.fromisoformat(row[0]) >= since)

    async def mounts(self) -> list[str]:
        return await self._database.read(
            lambda db: [os.fsdecode(row[0]) for row in db.execute("SELECT path FROM mounts")]
        )

    async def remember_mount(self, path: str) -> None:
        await self._database.run(
            lambda db: db.execute("INSERT OR IGNORE INTO mounts VALUES (?)", (os.fsencode(path),)).close()
        )

    async def _select(self, condition: str, *values: str) -> list[Move]:
        query = f"SELECT id, {_COLUMNS} FROM moves WHERE {condition} ORDER BY id"
        return await self._database.read(lambda db: [_move(row) for row in db.execute(query, values)])


def _row(move: Move) -> tuple[object, ...]:
    size, mtime_ns, ctime_ns, mode = move.stamp
    return (
        *(move.operation, move.number, move.action, os.fsencode(move.source), os.fsencode(move.target)),
        *(move.member and os.fsencode(move.member), move.twin and os.fsencode(move.twin)),
        *(size, str(mtime_ns), str(ctime_ns), mode),
        *(move.undoes, move.state, move.reason, move.detail, move.digest),
    )


def _move(row: Sequence[Any]) -> Move:
    key, operation, number, action, source, target, member, twin = row[:8]
    size, mtime_ns, ctime_ns, mode, undoes, state, reason, detail, digest = row[8:]
    return Move(
        row=key,
        operation=operation,
        number=number,
        action=action,
        source=os.fsdecode(source),
        target=os.fsdecode(target),
        member=member and os.fsdecode(member),
        twin=twin and os.fsdecode(twin),
        stamp=Stamp(size, int(mtime_ns), int(ctime_ns), mode),
        undoes=undoes,
        state=state,
        reason=reason,
        detail=detail,
        digest=digest,
    )
