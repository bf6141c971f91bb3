"""Reads a tree in the background: first what someone waits for, and the rest only if it was asked for."""

from __future__ import annotations

import asyncio
import heapq
import math
from collections.abc import Callable
from contextlib import suppress

from truehand.model.geometry import Rect
from truehand.model.screen import Listing
from truehand.platforms.atspi import vocabulary as words
from truehand.platforms.atspi.bus import Silent
from truehand.platforms.atspi.changes import Changes
from truehand.platforms.atspi.entry import Entry
from truehand.platforms.atspi.nodes import nodes_of
from truehand.platforms.atspi.program import each
from truehand.platforms.atspi.tree import Doubt, Tree

Need = Callable[[Entry], int]
"""How urgently a caller needs an object that is in doubt; 0 if not at all."""

_BATCH = 48
_TRUST, _TRUST_IN_SILENCE = 10.0, 0.25
"""Seconds for which a tree is kept by events alone; less if its program has never sent one."""
_TRUST_PER = 100
"""A tree of more objects is trusted longer in proportion, so that checking takes the same share of time."""


class Reader:
    def __init__(self, tree: Tree) -> None:
        self.tree, self.changes = tree, Changes(tree)
        self._loop = asyncio.get_running_loop()
        self._needs: list[Need] = []
        self._wants_all = False
        self._task: asyncio.Task[None] | None = None
        self._round: asyncio.Future[BaseException | None] = self._loop.create_future()
        self._read_at = math.inf
        """When the whole tree had last been read."""
        self._listed: tuple[int, Listing] | None = None

    def close(self) -> None:
        self._wants_all = False  # Whoever is still waiting is served, and then the task ends.

    def distrust(self) -> None:
        self.tree.distrust()
        self.tree.focused = self.changes.new_focus = None
        self._read_at = math.inf

    def listing(self) -> Listing:
        tree = self.tree
        if tree.doubts or tree.reading:
            return nodes_of(tree)
        if self._listed is None or self._listed[0] != tree.version:
            self._listed = tree.version, nodes_of(tree)
        return self._listed[1]

    async def catch_up(self) -> None:
        """Cast doubt on whatever may have changed."""
        trust = _TRUST if self.tree.program.reports_changes else _TRUST_IN_SILENCE
        if self._loop.time() - self._read_at > trust * max(1, len(self.tree.entries) / _TRUST_PER):
            self.distrust()
        await self.changes.apply()
        await self.changes.check_witnesses()

    async def read(self, area: Rect | None) -> None:
        """Returns once nothing in the area is in doubt. The rest follows, even if this call is cancelled."""
        self._wants_all = True

        def need(entry: Entry) -> int:
            if area is None or self.tree.may_displace(entry):
                return 1
            return entry.view.overlaps(area) and 2 + (entry.parent or entry).rect.overlaps(area)

        await self.until(need)

    async def reread(self, entry: Entry, descendants: Callable[[Entry], bool] = lambda _: False) -> None:
        """Read one object now, with the places of its ancestors and any of its descendants."""
        tree, line = self.tree, set(entry.lineage())
        await self.changes.apply()
        # A browser's own panels can move or hide a page's control only with the page, which then doubts them.
        near = (e for e in line if e.in_page == entry.in_page or e.number == words.WEB_DOCUMENT)
        tree.doubt(near, Doubt.WHERE | Doubt.NEIGHBOURS)
        tree.doubt([entry], Doubt.ITSELF)
        tree.doubt(filter(descendants, entry.walk()), Doubt.ALL | Doubt.NEIGHBOURS)
        await self.until(lambda other: 4 * (other in line or entry in other.lineage()))

    async def line_to_focus(self) -> Listing:
        tree = self.tree
        await self.changes.apply()
        if newcomer := self.changes.new_focus:
            path, host = newcomer
            await self.until(lambda other: 4 * (path not in tree.entries and host in other.lineage()))
            if self.changes.new_focus is newcomer:
                tree.focused, self.changes.new_focus = tree.find(path) or tree.focused, None
        if not await self._has_focus():
            # The move was not announced yet, or came before anyone listened.
            tree.focused = None
            able = words.FOCUSABLE | words.FOCUSED
            tree.doubt((e for e in tree.entries.values() if e.showing and e.bits & able), Doubt.STATE)
            await self.until(lambda _: tree.focused is None)
            if not await self._has_focus():
                await self.until(lambda _: 1)
                return self._likeliest_focus()
        assert tree.focused
        line = nodes_of(tree, tree.focused)
        # A paragraph of a text or a cell's editor is no control, so what holds it stands for it.
        stands = line and ("focused" in line[-1].states or tree.focused.bits & words.EDITABLE)
        return line.line_to(line[-1]) if stands else Listing()

    async def until(self, need: Need) -> None:
        """Returns when nothing that is needed is in doubt. Raises `Silent` if the program stalls."""
        self._needs.append(need)
        try:
            while True:
                if self.tree.doubts and (self._task is None or self._task.done()):
                    self._task = self._loop.create_task(self._run())
                if not any(map(need, self.tree.unsettled())):
                    return
                if failure := await asyncio.shield(self._round):
                    raise failure
        finally:
            self._needs.remove(need)

    def _likeliest_focus(self) -> Listing:
        nodes, tree = self.listing(), self.tree
        tools = {tree.program.name + entry.path for entry in tree.entries.values() if entry.is_tool}
        line = Listing(node for node in nodes if node.ref not in tools).focus()
        return line if any("editable" in node.states for node in line) else nodes.focus()

    async def _has_focus(self) -> bool:
        tree, holder = self.tree, self.tree.focused
        if holder is None or holder.role == "tab" or (holder.role is None and holder.children):
            return False  # Neither says that the keyboard is not with some other control.
        line = set(holder.lineage())
        tree.doubt([holder], Doubt.ITSELF | Doubt.NEIGHBOURS)
        await self.until(lambda other: 4 * (other in line))
        still = tree.focused is holder and tree.holds(holder)
        return still and holder.showing and bool(holder.bits & words.FOCUSED)

    async def _run(self) -> None:
        while batch := self._batch():
            failure = None
            try:
                await each(map(self.tree.settle, batch))
            except Exception as error:  # Those who wait get it, whatever it is.
                failure = error
            if not self.tree.doubts:
                self._read_at, self._wants_all = min(self._read_at, self._loop.time()), False
            self._end_round(failure)
            if failure:
                with suppress(Silent):
                    await self.tree.program.bus.revival(failure)
                    continue
                self._wants_all = False
                self._end_round(failure)
                return
        self._end_round(None)

    def _end_round(self, failure: BaseException | None) -> None:
        self._round.set_result(failure)
        self._round = self._loop.create_future()

    def _batch(self) -> list[Entry]:
        urgency = {e: max((need(e) for need in self._needs), default=0) for e in self.tree.doubts}
        needed = [entry for entry, urgent in urgency.items() if urgent]
        if needed or not self._wants_all:
            return heapq.nlargest(_BATCH, needed, key=urgency.__getitem__)
        return list(urgency)[:_BATCH]
