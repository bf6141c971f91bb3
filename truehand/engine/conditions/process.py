"""`process`: a program of that name is running."""

from __future__ import annotations

import asyncio

from truehand.engine.screen.view import View
from truehand.engine.spec.base import Text
from truehand.engine.spec.condition import Condition, Reading
from truehand.observers import processes


class Process(Condition, keys=["process"]):
    on_screen = False
    polled = True

    process: Text
    local: bool = False
    """This machine is meant, although the desktop is another computer's."""

    def describe(self) -> str:
        return f"the process {self.process}"

    async def check(self, view: View, previous: Reading | None) -> Reading:
        if pids := await asyncio.to_thread(processes.named, self.process):
            return Reading(True, "process", f"{self.process} is running", memory=pids)
        earlier = (previous and previous.memory) or []
        if (previous and previous.answer is None) or any(map(processes.was_killed, earlier)):
            return Reading(None, "process", f"{self.process} crashed")
        return Reading(False, "process", f"{self.process} is not running")
