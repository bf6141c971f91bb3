"""A loop's `results` file. It is rewritten before each row, so that it is true after a kill too."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from truehand.engine.run.context import StepContext
from truehand.engine.run.earlier import RESUMED
from truehand.engine.run.endings import StepEnded
from truehand.engine.run.outline import Item
from truehand.engine.run.output import file_errors
from truehand.engine.run.rows import settled_before
from truehand.engine.run.variables import read_in
from truehand.formats.text import FileOptions
from truehand.formats.writing import Output
from truehand.model.errors import BadInput
from truehand.model.outcome import Status, StepResult
from truehand.policies.proof import Verdict

_Entry = tuple[str, str, dict[str, str]]
_NOT_RUN: _Entry = ("not_run", "", {})
_UNDER_WAY: _Entry = (Status.UNVERIFIED, "interrupted: It may have been under way when the run ended.", {})
_LONGEST_CELL = 32_000
_MOST_WRITES = 500
"""A longer table is written for several rows at a time, which are all marked as under way."""


class RowResults:
    def __init__(self, context: StepContext, path: Path, items: Sequence[Item], item_name: str) -> None:
        self._run, self._path, place = context.run, path, context.place
        self._inputs = [item if isinstance(item, dict) else {item_name: item} for item in items]
        self._entries: dict[int, _Entry] = {}
        self._marked = range(0)
        self._writing: asyncio.Future[None] | None = None
        for index in self._run.resumption.rows_in_doubt(place.path, place.turn):
            self._entries[index] = _UNDER_WAY
        self._settled: set[int] = set()
        for index in range(len(items)):
            if settled := settled_before(self._run, place.path, (*place.turn, index)):
                self._settled.add(index)
                self._entries[index] = _entry(settled)

    async def before(self, index: int) -> None:
        """Somebody who has opened the file to watch does not stop the work; the last `save` will tell."""
        if index not in self._marked and index not in self._settled:
            self._marked = range(index, index + 1 + len(self._inputs) // _MOST_WRITES)
            with suppress(StepEnded, BadInput):
                await self.save()

    def after(self, index: int, result: StepResult) -> None:
        self._settled.add(index)
        self._entries[index] = _entry(result)

    async def finish(self) -> None:
        self._marked = range(0)
        await self.save()

    async def save(self) -> None:
        """Raises `StepEnded` or `BadInput`."""
        entries = self._entries | {index: _UNDER_WAY for index in self._marked if index not in self._settled}
        if self._writing:  # A cancelled run's write goes on in its thread, and must not be the later one.
            await asyncio.wait([self._writing])
        self._writing = asyncio.ensure_future(asyncio.to_thread(self._write, entries))
        with file_errors(self._path):
            await asyncio.shield(self._writing)

    def _write(self, entries: dict[int, _Entry]) -> None:
        columns = list(dict.fromkeys(name for row in self._inputs for name in row))
        read = list(dict.fromkeys(name for _, (*_, values) in sorted(entries.items()) for name in values))
        for name in ("status", "reason", *read):
            while name.casefold() in map(str.casefold, columns):
                name = f"result {name}"
            columns.append(name)
        added, rows = columns[-2 - len(read) :], []
        for index, row in enumerate(self._inputs):
            status, reason, values = entries.get(index, _NOT_RUN)
            cells = (str(status), reason, *(values.get(name, "")[:_LONGEST_CELL] for name in read))
            rows.append(row | dict(zip(added, cells, strict=True)))
        if not Output(self._path, rows, columns, append=False, options=FileOptions(sheet="Results")).write():
            raise OSError("it does not read back as it was written")


def _entry(ended: StepResult | Verdict) -> _Entry:
    read = read_in(ended.details)
    if ended.reason == RESUMED:  # A row counts as done only if an earlier run has this status for it.
        return "verified", "", read
    message = re.sub(r"^Row \d+:? ", "", ended.message)
    return ended.status, f"{ended.reason}: {message}" if ended.reason else "", read
