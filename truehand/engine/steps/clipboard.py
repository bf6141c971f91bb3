"""`set_clipboard` and `get_clipboard`."""

from __future__ import annotations

from dataclasses import replace

from truehand.engine.conditions.clipboard import NO_CLIPBOARD
from truehand.engine.run.context import StepContext
from truehand.engine.run.endings import Refusal
from truehand.engine.spec.base import Text
from truehand.engine.spec.step import Step
from truehand.model.outcome import Status, Verification
from truehand.model.ports import Clipboard
from truehand.policies import proof
from truehand.policies.proof import Verdict

_READ = Verification(method="clipboard")


class SetClipboard(Step, verb="set_clipboard"):
    checks_itself = True

    set_clipboard: str

    @property
    def converges(self) -> bool:
        return True

    def summary(self) -> str:
        return f'put "{self.set_clipboard[:120]}" on the clipboard'

    async def perform(self, context: StepContext) -> Verdict:
        clipboard, text = _clipboard(context), self.set_clipboard.replace("\r\n", "\n")
        await context.begin()
        await clipboard.set_text(text)
        await context.wait_out_hold()  # A clipboard manager may put the old content back.
        finding = proof.at_once(await clipboard.text() == text)
        return proof.of_state(finding, "Put the text on the clipboard, and read it back.", _READ)


class GetClipboard(Step, verb="get_clipboard"):
    sends_input = False
    redone_on_resume = True

    get_clipboard: Text
    """The variable that gets its text."""

    @property
    def stores(self) -> tuple[str, ...]:
        return (self.get_clipboard,)

    def summary(self) -> str:
        return f"get the clipboard as {self.get_clipboard}"

    async def perform(self, context: StepContext) -> Verdict:
        if not (text := await _clipboard(context).text()) and not context.dry_run:
            raise Refusal("not_found", "The clipboard has no text.", "Give the step that copies an `expect`.")
        context.store(self.get_clipboard, text)
        verdict = proof.of_state(
            proof.at_once(True), f"Got {len(text)} characters from the clipboard.", _READ
        )
        return replace(verdict, status=Status.SKIPPED, reason="dry_run") if context.dry_run else verdict


def _clipboard(context: StepContext) -> Clipboard:
    if (clipboard := context.desk.desktop.clipboard) is None:
        raise Refusal("input_refused", f"Cannot {context.step.summary()}: {NO_CLIPBOARD}.")
    return clipboard
