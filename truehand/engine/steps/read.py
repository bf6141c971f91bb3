"""`read`: store text from the screen in a variable."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from functools import partial

from pydantic import Field

from truehand.engine.input.focus import reveal
from truehand.engine.input.read_back import read_back
from truehand.engine.locate import match
from truehand.engine.locate.choose import find_one
from truehand.engine.locate.fields import Content, find_field, read_field
from truehand.engine.run.context import StepContext
from truehand.engine.run.endings import NotYet, Refusal
from truehand.engine.screen.view import View
from truehand.engine.spec.base import Text
from truehand.engine.spec.step import Step
from truehand.engine.spec.target import Target
from truehand.model.outcome import Status, Verification
from truehand.model.screen import Element
from truehand.observers.controls.fusion import is_field
from truehand.observers.sight import Look
from truehand.policies import proof
from truehand.policies.layout import gap, same_row
from truehand.policies.proof import Finding, Verdict


class Read(Step, verb="read"):
    """A label stands for the value beside it; any other target stands for its own text."""

    sends_input = False
    redone_on_resume = True

    read: Target
    as_: Text = Field(alias="as")

    def summary(self) -> str:
        return f"read {self.read.describe()} as {self.as_}"

    async def perform(self, context: StepContext) -> Verdict:
        async def attempt(look: Look) -> tuple[Finding, Content]:
            try:
                first = await self._content(context, look)
            except NotYet as why:
                await reveal(context, look, why)
                raise
            read = partial(self._content, context)
            finding, content = await read_back(context, read, lambda text: text == first.text, patience=0.0)
            if not finding.held:
                raise NotYet("moving", f"{self.read.describe()} keeps changing.", passing=True)
            return finding, content

        finding, content = await context.prepare(attempt)
        context.store(self.as_, text := content.text or "")
        read = Verification(method=content.method, confidence=content.confidence, seen=text)
        verdict = proof.of_state(finding, f'Read "{text}" as {self.as_}.', read)
        return replace(verdict, status=Status.SKIPPED, reason="dry_run") if context.dry_run else verdict

    async def _content(self, context: StepContext, look: Look) -> Content:
        element, is_a_field = await self._locate(context.view(look))
        if element.window and context.run.services.redactor.is_sensitive(look, element.window):
            raise Refusal("sensitive_window", "That window is marked sensitive, and is never read.")
        context.trace.aimed_at(look, element)
        if is_a_field:
            content = await read_field(look, element)
        else:
            element = element if element.confidence >= match.SURE else await look.reread(element)
            found = match.search(self.read.regex, element.text) if self.read.regex else None
            text = (found[1] if found.groups() else found[0]) if found else element.text
            content = Content(None if element.cut else text, "ocr", element.confidence)
        if content.text is None or content.confidence < 0.9:
            raise NotYet(
                "low_confidence",
                f"{self.read.describe()} is masked, covered or hard to read.",
                candidates=[element],
            )
        return content

    async def _locate(self, view: View) -> tuple[Element, bool]:
        target = self.read
        if target.text is None or target.role:
            element = await find_one(view, target)
            return element, bool(
                element.node and is_field(element.node) and not match.names_text(target)
            ) or element.source == "accessibility"
        beside: list[tuple[Element, bool]] = []
        with suppress(NotYet):
            beside.append((await find_field(view, target), True))
        for relation in ("right_of", "below"):
            with suppress(NotYet):
                beside.append(
                    (
                        await find_one(
                            view, Target.model_validate({relation: target, "window": target.window})
                        ),
                        False,
                    )
                )
                break
        label = await find_one(view, target)
        if not beside:
            raise NotYet("not_found", f"Nothing is right of {target.describe()} or below it.")
        return min(
            beside, key=lambda each: (not same_row(each[0].rect, label.rect), gap(each[0].rect, label.rect))
        )
