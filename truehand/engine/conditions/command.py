"""`command`: a program exits with 0."""

from __future__ import annotations

from truehand.actors.programs import run_program
from truehand.engine.screen.view import View
from truehand.engine.spec.base import Arguments, Duration, Text
from truehand.engine.spec.condition import Condition, Reading
from truehand.model.errors import TruehandError


class CommandSucceeds(Condition, keys=["command"]):
    on_screen = False
    polled = True

    command: Arguments
    contains: Text | None = None
    timeout: Duration = 10.0
    local: bool = False
    """This machine is meant, although the desktop is another computer's."""

    def describe(self) -> str:
        return f"`{' '.join(self.command)}` succeeding"

    async def check(self, view: View, previous: Reading | None) -> Reading:
        try:
            ended = await run_program(self.command, view.base_dir, self.timeout)
        except TruehandError as error:
            return Reading(None, "command", error.message.rstrip("."))
        if ended.code is None or ended.code < 0:
            return Reading(None, "command", "it was killed or did not end in time")
        if ended.code == 0 and self.contains and self.contains not in ended.output:
            return Reading(False, "command", f'its output does not contain "{self.contains}"')
        return Reading(ended.code == 0, "command", f"it exited with {ended.code}")
