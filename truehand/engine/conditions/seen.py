"""`text`, `contains`, `regex` and `image`: something is in view."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from truehand.engine.locate import match
from truehand.engine.locate.labels import names_text, says, search, wanted_for
from truehand.engine.locate.visibility import hidden_now, hidden_then, listed_under_cover
from truehand.engine.run.endings import NotYet
from truehand.engine.screen import unlisted
from truehand.engine.screen.view import View
from truehand.engine.spec.condition import Condition, Reading
from truehand.engine.spec.target import Target
from truehand.model.screen import Element, Wanted, WindowId
from truehand.observers.controls.wrapping import may_run_on
from truehand.observers.sight import Look
from truehand.observers.stream import Snapshot
from truehand.policies.labels import likeness
from truehand.policies.layout import wrapped_round
from truehand.policies.wording import negates, only_negated

_EVIDENCE_CONFIDENCE = 0.9
_EASILY_MISREAD = 0.75


@dataclass(frozen=True, slots=True)
class _Memory:
    first: Look
    views: Mapping[WindowId, Sequence[Snapshot]]
    last_seen: tuple[Look, Sequence[Element]] | None = None


class Seen(Target, Condition, keys=("text", "contains", "regex", "image")):
    replayable = True

    async def check(self, view: View, previous: Reading | None) -> Reading:
        view = view.named(self.window)
        look = view.look
        memory: _Memory = (previous and previous.memory) or _Memory(
            look, {window.id: look.sight.earlier_views(window) for window in view.windows}
        )
        method = "image" if self.image else "ocr"
        try:
            found = await match.find_all(view, self, titles=True)
        except NotYet as lost:
            return Reading(
                False if lost.reason == "not_found" else None, method, lost.message.rstrip("."), memory=memory
            )
        found = [e for e in found if e.source != "accessibility" and not await self._is_fragment(view, e)]
        solid = [e for e in found if not e.cut and (self.image or e.confidence >= _EVIDENCE_CONFIDENCE)]
        if not solid:
            unknown = await self._why_unknown(view, found, memory)
            return Reading(None if unknown else False, method, unknown or "it is not there", memory=memory)

        doubts = [await self._doubt(view, element, memory) for element in solid]
        evidence = [element for element, doubt in zip(solid, doubts, strict=True) if not doubt] or solid
        best = max(evidence, key=lambda element: element.confidence)
        return Reading(
            True,
            {"both": "ocr+accessibility", "shape": "ocr"}.get(best.source, best.source),
            f'"{best.text}" is on the screen',
            tuple(evidence),
            best.confidence,
            doubt=doubts[0] if all(doubts) else None,
            memory=replace(memory, last_seen=(look, solid)),
        )

    async def _is_fragment(self, view: View, element: Element) -> bool:
        """Whether a label is only one line of a wrapped sentence, such as "was not" above "saved"."""
        if not self.label:
            return False
        lines = await _lines_round(view, element)
        above, below = wrapped_round(element, lines)
        continues = element.text[:1].islower() and self.label[:1].isupper() and above[-1:].isalpha()
        last = element.parts[-1] if element.parts else element
        runs_on = element.source == "ocr" and any(may_run_on(view.look.frame, last, line) for line in lines)
        return continues or runs_on or negates(above, below)

    async def _doubt(self, view: View, element: Element, memory: _Memory) -> str | None:
        if not view.proving:
            return None
        found = search(self.regex, element.text) if self.regex else None
        if part := found[0] if found else self.contains:
            above, below = wrapped_round(element, await _lines_round(view, element))
            if only_negated(sentence := f"{above} {element.text} {below}".strip(), part):
                return f'"{sentence}" says the opposite'
        is_it = partial(says, self)
        if view.look.snapshot.windows is None:
            return await unlisted.hidden_then(view, element, memory.first, is_it)
        window = element.window and memory.first.window(element.window.id)
        seemed_clear = window and not window.covers_listed and memory.first.shows(window, element.rect)
        if seemed_clear and (why := await unlisted.hidden_then(view, element, memory.first, is_it)):
            return why
        views = memory.views.get(element.window.id, ()) if element.window else ()
        return await hidden_then(element, memory.first, views, is_it)

    async def _why_unknown(self, view: View, found: Sequence[Element], memory: _Memory) -> str | None:
        if found:
            trouble = "is partly hidden" if found[0].cut else "could not be read with confidence"
            return f'"{found[0].text}" {trouble}'
        if self.label and not self.is_narrowed:
            for element in await view.elements(wanted_for(self)):
                if element.confidence < 0.6 and likeness(element.text, self.label) >= _EASILY_MISREAD:
                    return f'"{element.text}" could not be read with confidence'
        if memory.last_seen:
            then, elements = memory.last_seen
            for element in elements:
                if why := await hidden_now(view, element, then):
                    return why
        # A proof has `hidden_then` instead, and a popup rule looks only at its popup.
        elif names_text(self) and not (view.proving or view.scope.only or self.is_narrowed):
            return await listed_under_cover(view, partial(says, self))
        return None


async def _lines_round(view: View, element: Element) -> list[Element]:
    return await view.elements(Wanted(areas=(element.rect.grown(0, 3 * element.rect.height // 2),)))
