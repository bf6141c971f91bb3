"""Events that the broker has yet to acknowledge."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import fields

import structlog

from truehand.journal.database import Database, JournalError
from truehand.model.events import Event
from truehand.model.serial import from_json
from truehand.platforms.hosts.locks import Lock

log = structlog.get_logger()

CAPACITY = 100_000


def enqueue(db: sqlite3.Connection, origin: str, event: Event) -> None:
    text = json.dumps({field.name: getattr(event, field.name) for field in fields(event)})
    seq = db.execute("INSERT INTO outbox (origin, event) VALUES (?, ?)", (origin, text)).lastrowid or 0
    if db.execute("DELETE FROM outbox WHERE origin = ? AND seq <= ?", (origin, seq - CAPACITY)).rowcount:
        log.warning("the outbox is full, so its oldest event was dropped", capacity=CAPACITY)


class Outbox:
    """One configuration's share of it."""

    def __init__(self, database: Database, origin: str) -> None:
        self._database = database
        self.origin = origin
        self._sender = Lock(database.path.parent / "locks" / f"outbox-{origin}")
        self._sent = 0
        """The last that this process has delivered, which a full disk may keep from being removed."""

    def add(self, event: Event) -> None:
        """It takes its place in the order at once, and reaches the disk in the background."""
        self._database.owe(lambda db: enqueue(db, self.origin, event))

    async def size(self) -> int:
        query, values = "SELECT count(*) FROM outbox WHERE origin = ? AND seq > ?", (self.origin, self._sent)
        return await self._database.read(lambda db: int(db.execute(query, values).fetchone()[0]))

    @asynccontextmanager
    async def oldest(self, count: int) -> AsyncIterator[list[Event]]:
        """Lend the oldest events, to one process at a time. They are removed if the block ends well."""
        query = "SELECT seq, event FROM outbox WHERE origin = ? AND seq > ? ORDER BY seq LIMIT ?"
        async with self._sender:
            rows = await self._database.read(
                lambda db: [
                    (seq, _event(text)) for seq, text in db.execute(query, (self.origin, self._sent, count))
                ]
            )
            yield [event for _, event in rows if event]
            if rows:
                self._sent = rows[-1][0]
                remove, values = (
                    "DELETE FROM outbox WHERE origin = ? AND seq <= ?",
                    (self.origin, self._sent),
                )
                self._database.owe(lambda db: db.execute(remove, values).close())
                if not self._database.problem:
                    with suppress(JournalError):
                        await self._database.flush()


def _event(text: str) -> Event | None:
    try:
        return from_json(Event, json.loads(text))
    except (ValueError, TypeError):
        log.error("a damaged event was dropped from the outbox")
        return None
