"""`read`: store text from the screen in a variable."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Self

import regex
from pydantic import Field, model_validator

from truehand.engine.input.focus import reveal
from truehand.engine.input.read_back import read_back
from truehand.engine.locate.choose import find_one
from truehand.engine.locate.content import ELLIPSIS, Content, read_field, read_text
from truehand.engine.locate.fields import find_field
from truehand.engine.locate.labels import search
from truehand.engine.locate.match import find_all
from truehand.engine.locate.values import value_of
from truehand.engine.run.context import StepContext
from truehand.engine.run.endings import NotYet, Refusal
from truehand.engine.screen.view import View
from truehand.engine.spec.base import Text, reject
from truehand.engine.spec.step import Step
from truehand.engine.spec.target import Target
from truehand.model.outcome import Status, Verification
from truehand.model.screen import CONTAINER_ROLES, Element, Wanted
from truehand.model.text import label_key
from truehand.observers.controls.fusion import FIELD_ROLES, is_field
from truehand.observers.sight import Look
from truehand.policies import layout, proof
from truehand.policies.labels import figure_after, inline_value
from truehand.policies.proof import Finding, Verdict


class Read(Step, verb="read"):
    """A label stands for the value beside it; any other target stands for its own text."""

    sends_input = False
    redone_on_resume = True

    read: Target
    as_: Text = Field(alias="as")

    @model_validator(mode="after")
    def _names_one_value(self) -> Self:
        if self.read.row and self.read.is_only_a_place and not self.read.column:
            reject("a row has several values; name one with `column`", "read")
        return self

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
        if inline := await self._inline(view := context.view(look)):
            return await inline._content(context, look)
        element, is_a_field = await self._locate(view)
        if element.window and context.run.services.redactor.is_sensitive(look, element.window):
            raise Refusal("sensitive_window", "That window is marked sensitive, and is never read.")
        context.trace.aimed_at(look, element)
        content = await (read_field(look, element) if is_a_field else self._read_text(look, element))
        if content.text is None:
            why = "does not show whole" if content.cut else "is masked, covered or hard to read"
            advice = "Widen its column or its window." if content.cut else None
            raise NotYet("low_confidence", f"{self.read.describe()} {why}.", advice, candidates=[element])
        return content

    async def _inline(self, view: View) -> Self | None:
        """The step by which to read a value that shares its label's line, as in "Total: 12.50"."""
        target = self.read
        if target.text is None or target.role or target.in_table or await find_all(view, target):
            return None
        line = target.model_copy(update={"text": None, "regex": inline_value(target.text)})
        if not await find_all(view, line):
            line = line.model_copy(update={"regex": figure_after(target.text)})
            if not (found := await find_all(view, line)) or await _is_numbered_label(view, line, found[0]):
                return None
        return self.model_copy(update={"read": line})

    async def _read_text(self, look: Look, element: Element) -> Content:
        whole = await _whole_label(look, element)
        content = await (read_field(look, whole) if whole.is_cell else read_text(look, whole))
        text = content.text
        if text is None:
            return content
        cut = None if content.method == "accessibility" or whole.source == "both" else ELLIPSIS.search(text)
        if self.read.regex is None:
            return await _completed(look, whole, text) if cut else content
        if not (found := search(self.read.regex, text) or _on_one_line(self.read.regex, whole, text)):
            return replace(content, text=None)
        group = 1 if found.groups() else 0
        if cut and found.start(group) <= cut.start() <= found.end(group) + 1:
            return Content(None, "ocr", cut=True)
        return replace(content, text=found[group] or "")

    async def _locate(self, view: View) -> tuple[Element, bool]:
        target = self.read
        if target.text is None or target.role or target.in_table:
            found = await find_one(view, self._as_label() or target)
            if self._as_label():
                return await value_of(view.look, found, None, beside=True), False
            is_a_field = found.role in FIELD_ROLES or bool(found.node and is_field(found.node))
            return found, (
                is_a_field and not (target.regex or target.contains)
            ) or found.source == "accessibility"
        field = None
        with suppress(NotYet):
            field = await find_field(view, target)
        value = await value_of(view.look, await find_one(view, target), field)
        return value, value is field

    def _as_label(self) -> Target | None:
        """`{right_of: Total}` alone means what `Total` does, as the nearest text may be another label."""
        target = self.read
        if target.right_of is None or target.model_fields_set - {"right_of", "window"}:
            return None
        return target.right_of.model_copy(update={"window": target.right_of.window or target.window})


async def _is_numbered_label(view: View, target: Target, line: Element) -> bool:
    """Whether it may be a label that has a value of its own, as "Address 2" or "Total 2025" may."""
    if not line.text.split()[-1].isdecimal():
        return False
    with suppress(NotYet):
        return bool(await find_field(view, target))
    try:
        value = await value_of(view.look, line, None)
    except NotYet as why:
        return why.reason == "ambiguous"
    is_next_figure = regex.fullmatch(r"\p{L}\D* \S*\d\S*(?: \D+)?", value.text)
    return not is_next_figure and (layout.is_figure(value) or layout.same_row(value.rect, line.rect))


async def _whole_label(look: Look, found: Element) -> Element:
    """A match may be only some words of a line, or one line of a wrapped label."""
    if found.window is None or found.source not in ("ocr", "both"):
        return found
    around = await look.elements([found.window], Wanted(areas=(found.rect,)))
    holding = (e for e in around if e.source != "accessibility" and e.rect.contains(found.rect.center))
    return next((e for e in holding if found.text in (e.text, *(part.text for part in e.parts))), found)


def _on_one_line(pattern: str, whole: Element, text: str) -> regex.Match[str] | None:
    """For a pattern that is anchored to a line's ends."""
    return next(
        (found for part in whole.parts if part.text in text and (found := search(pattern, part.text))), None
    )


async def _completed(look: Look, element: Element, text: str) -> Content:
    """The tree knows the rest of a text that an ellipsis has cut short."""
    pattern = ".+".join(regex.escape(label_key(part)) for part in ELLIPSIS.split(text))
    nodes = await look.nodes(element.window, element.rect) if element.window else None
    under = (node for node in reversed(nodes or ()) if node.rect.contains(element.rect.center))
    name = next(
        (
            n.name
            for n in under
            if n.role not in CONTAINER_ROLES and regex.fullmatch(pattern, label_key(n.name))
        ),
        None,
    )
    return Content(name, "accessibility") if name else Content(None, "ocr", cut=True)
