"""`undo`: put back the files that a run moved."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, ClassVar

from truehand.actors import files
from truehand.engine.run import file_work
from truehand.engine.run.endings import Refusal
from truehand.engine.spec.base import Text
from truehand.engine.spec.step import Step
from truehand.model.outcome import Status, Verification
from truehand.policies.proof import Verdict

if TYPE_CHECKING:
    from truehand.engine.run.context import StepContext


class Undo(Step, verb="undo"):
    uses_desktop: ClassVar[bool] = False

    undo: Text

    @property
    def converges(self) -> bool:
        return True

    def summary(self) -> str:
        return f"undo {self.undo}"

    async def perform(self, context: StepContext) -> Verdict:
        async with file_work.begun(context) as work:
            history = await context.moves.of_run(self.undo)
            undo = files.Undo(history, file_work.guard(context), work, dry_run=context.dry_run)
            if why := await work.run(undo.pointless):
                raise Refusal("nothing_to_undo", f"Run {self.undo} {why}.")
            await file_work.carry_out(context, work, undo.moves, lambda: undo.run(context.begin))
            report = await work.run(lambda: files.report(undo.moves, dry_run=context.dry_run))
        verdict = file_work.verdict(report, dry_run=context.dry_run)
        if not verdict.status.good or report.first_left is None or context.dry_run:
            return verdict
        return replace(
            verdict,
            status=Status.FAILED if report.done else Status.REFUSED,
            reason=report.first_left,
            suggestion="Clear the way or restore those files, then undo the same run again.",
            verification=Verification(method=report.method),
            already=False,
        )
