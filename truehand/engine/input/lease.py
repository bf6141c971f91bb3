"""Who may send input: the person at the desk first, then a popup rule, then a job."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from truehand.engine.run.endings import NotYet


class Lease:
    def __init__(self) -> None:
        self.epoch = 0
        """Counts handovers. A look from an earlier epoch is no basis for input."""
        self._gesture = asyncio.Lock()
        self._rule = asyncio.Lock()
        self._owner: object = None
        self._person_until = 0.0

    def yield_to_person(self, idle: float) -> None:
        if idle > 0:
            self.epoch += 1
            self._person_until = asyncio.get_running_loop().time() + idle

    async def take_for_rule(self, owner: object) -> None:
        """Rules do not nest, and never cut into a gesture."""
        await self._rule.acquire()
        self._owner = owner
        self.epoch += 1
        async with self._gesture:
            pass

    def give_back(self, owner: object) -> None:
        """Does nothing unless that rule has it."""
        if self._owner is owner:
            self._owner = None
            self._rule.release()

    def holder(self, *, rule: bool) -> str | None:
        """Who comes first right now, if anyone."""
        if self._person_until > asyncio.get_running_loop().time():
            return "the person at the desk"
        return "a popup rule" if not rule and self._rule.locked() else None

    async def turn(self, *, rule: bool) -> str | None:
        """Wait for everyone who comes first, and say who that was."""
        waited_for = None
        while holder := self.holder(rule=rule):
            waited_for = holder
            await asyncio.sleep(self._person_until - asyncio.get_running_loop().time())
            if not rule:
                async with self._rule:
                    pass
        return waited_for

    @asynccontextmanager
    async def gesture(self, epoch: int) -> AsyncIterator[None]:
        async with self._gesture:
            if epoch != self.epoch:
                raise NotYet(
                    "preempted", "A popup rule or the person at the desk took the input.", passing=True
                )
            yield
