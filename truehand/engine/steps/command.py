"""`command`: run a program from an argument list. No shell is involved."""

from __future__ import annotations

from dataclasses import replace

from pydantic import Field

from truehand.actors.programs import resolve, run_program
from truehand.engine.run.context import StepContext
from truehand.engine.spec.base import Arguments, Text, seconds_text
from truehand.engine.spec.step import Step
from truehand.model.outcome import Status
from truehand.policies.proof import Verdict

_SHOWN = 2000
_LONGEST_RUN = 600.0


class Command(Step, verb="command"):
    uses_desktop = False

    command: Arguments
    as_: Text | None = Field(default=None, alias="as")
    local: bool = False
    """This machine is meant, although the desktop is another computer's."""

    def summary(self) -> str:
        return f"run `{' '.join(self.command)}`"

    async def perform(self, context: StepContext) -> Verdict:
        folder, name = context.settings.base_dir, self.command[0]
        resolve(self.command, folder)
        await context.begin()
        limit = self.timeout or _LONGEST_RUN
        ended = await run_program(self.command, folder, limit)
        details = {
            "exit_code": ended.code,
            "stdout": ended.output[-_SHOWN:],
            "stderr": ended.errors[-_SHOWN:],
        }
        if ended.code is None:
            message = f"{name} was still running after {seconds_text(limit)}, and was stopped."
            return Verdict(Status.UNVERIFIED, message, "timeout", "Raise `timeout`.", details=details)
        if ended.code:
            complaint = ended.errors.strip().rpartition("\n")[2][:300]
            message = f"{name} exited with code {ended.code}" + (f": {complaint}" if complaint else ".")
            return Verdict(Status.FAILED, message, "exit_code", details=details)
        if self.as_:
            context.store(self.as_, ended.output.rstrip("\r\n"))
        return replace(Verdict.sent(f"Ran {name}, which exited with 0"), details=details)
