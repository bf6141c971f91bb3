"""`choose_file`: complete the file dialog that is open, or that a control opens."""

from __future__ import annotations

from pydantic import Field

from truehand.engine.input.file_dialog import FileChoice
from truehand.engine.run.context import StepContext
from truehand.engine.spec.base import Text
from truehand.engine.spec.step import Step
from truehand.engine.spec.target import Target
from truehand.policies.file_dialogs import Mode
from truehand.policies.proof import Verdict


class ChooseFile(Step, verb="choose_file"):
    choose_file: Text
    from_: Target | None = Field(default=None, alias="from")
    overwrite: bool = False
    mode: Mode | None = None
    """For a dialog that does not say whether it opens or saves."""
    local: bool = False
    """The path means the same here, although the desktop is another computer's."""

    def summary(self) -> str:
        return f"choose the file {self.choose_file}" + (
            f" with {self.from_.describe()}" if self.from_ else ""
        )

    async def perform(self, context: StepContext) -> Verdict:
        return await FileChoice(
            context, self.choose_file, opener=self.from_, mode=self.mode, overwrite=self.overwrite
        ).run()
