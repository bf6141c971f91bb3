"""For a target that is ambiguous or not found: the targets that would work in its place."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from truehand.engine.locate.choose import find_one
from truehand.engine.locate.describe.targets import names_of, target_for
from truehand.engine.locate.describe.trial import Finder, Written, finds, found_by, is_same, shortest
from truehand.engine.locate.fields import find_field
from truehand.engine.locate.match import find_all, near_misses
from truehand.engine.run.endings import NotYet, Refusal
from truehand.engine.screen.view import View
from truehand.engine.spec.step import Step
from truehand.engine.spec.target import RELATIONS, Target
from truehand.model.outcome import Json
from truehand.model.screen import Element

MOST_OFFERS = 6
_PARTS = ("row", "column", "within", *RELATIONS)


@dataclass(frozen=True, slots=True)
class Offer:
    element: Element
    target: Written


async def offers_for(view: View, step: Step, why: NotYet) -> list[Offer]:
    """Each finds one thing only, with the finder that the step uses. The likeliest comes first."""
    for target, find in _sought(step) if why.reason in ("ambiguous", "not_found") else ():
        try:
            await find(view, target)
        except (NotYet, Refusal) as again:
            if isinstance(again, NotYet) and again.message == why.message:
                return await _Offering(view.named(target.window), target, find).offers(why)
    return []


def advice(step: Step, offers: Sequence[Offer]) -> str:
    """JSON can be pasted into YAML, Python and an agent's call alike."""
    written = [json.dumps(offer.target, ensure_ascii=False) for offer in offers]
    lead = "This target finds one thing only" if len(offers) == 1 else "Each of these finds one thing only"
    is_a_label = step.verb == "fill" and any(isinstance(offer.target, dict) for offer in offers)
    return (
        f"{lead}: {' or '.join(written)}."
        + " `fill` takes only labels, so use `type` with `into`." * is_a_label
    )


def _sought(step: Step) -> Iterator[tuple[Target, Finder]]:
    keys = vars(step)
    if isinstance(keys.get("fill"), dict):
        yield from ((Target(text=label), find_field) for label in keys["fill"])
    elif step.verb in ("type", "select") and (field := keys.get("into") or keys.get("from_")):
        yield field, find_field
    elif step.verb == "read":
        yield keys["read"], _find_label if keys["read"].text and not keys["read"].in_table else find_one
    elif step.verb != "menu":  # It lists its menu's items itself.
        yield from ((part, find_one) for part in step.parts() if type(part) is Target)


async def _find_label(view: View, target: Target) -> Element:
    """With any other kind of target, `read` would store the label and not the value beside it."""
    if target.text is None or target.role or target.in_table:
        raise NotYet("not_found", f"{target.describe()} is no plain label.")
    return await find_one(view, target)


class _Offering:
    def __init__(self, view: View, target: Target, find: Finder) -> None:
        self._view, self._target, self._find = view, target, find
        self._written: Json = _as_written(target)
        self._offers: list[Offer] = []

    async def offers(self, why: NotYet) -> list[Offer]:
        """A slip in one word is mended first, since that keeps the rest of what the user wrote."""
        view, target = self._view, self._target
        for key, part in [(key, part) for key in _PARTS if (part := getattr(target, key))]:
            if len(found := await find_all(view, part)) > 1 and key in RELATIONS:
                for twin in found[:MOST_OFFERS]:
                    await self._try({key: await self._describe(twin, find_one)})
            for miss in [] if found else await self._near_misses(part):
                await self._try({key: miss.text})
        if why.reason == "not_found":
            for miss in await self._near_misses(target):
                await self._try({"name" if target.name else "text": miss.text, "contains": None})
        if not self._offers:
            for element in (why.candidates or await self._near_misses(target))[:MOST_OFFERS]:
                await self._add(element, is_match=why.reason == "ambiguous")
        return self._offers[:MOST_OFFERS]

    async def _try(self, changes: Json) -> None:
        written = {key: value for key, value in (self._written | changes).items() if value is not None}
        is_whole = all(value is not None for key, value in changes.items() if key in _PARTS)
        if is_whole and (found := await found_by(self._view, written, self._find)):
            self._keep(found, shortest(written))

    async def _add(self, element: Element, *, is_match: bool) -> None:
        """A near miss for a field is its label, and a match is the field itself."""
        names = None
        if self._find is find_field:
            names = [{"text": element.text}, *names_of(element)] if element.text else None
            label = {"text": element.text, "region": element.rect.as_tuple()}
            field = element if is_match or not names else await self._field_of(label)
            if field is None:
                return
            element = field
        written = await self._describe(element, self._find, names)
        if written is not None and self._target.window:
            written = {"window": self._target.window} | (
                written if isinstance(written, dict) else {"text": written}
            )
        if written is not None and await finds(self._view, written, element, self._find):
            self._keep(element, written)

    async def _field_of(self, label: Json) -> Element | None:
        return await found_by(self._view, label, find_field)

    async def _describe(
        self, element: Element, find: Finder, names: list[Json] | None = None
    ) -> Written | None:
        view, redactor = self._view, self._view.redactor
        others = [each for each in await view.elements() if self._may_show(each)]

        def fits(text: str) -> bool:
            return not (redactor and redactor.gives_away(text))

        return await target_for(view, element, others, names=names, find=find, fits=fits)

    async def _near_misses(self, target: Target) -> list[Element]:
        return [each for each in await near_misses(self._view, target) if self._may_show(each)]

    def _keep(self, element: Element, written: Written) -> None:
        if self._may_show(element) and not any(is_same(each.element, element) for each in self._offers):
            self._offers.append(Offer(element, written))

    def _may_show(self, element: Element) -> bool:
        redactor = self._view.redactor
        shown = redactor.element(self._view.look, element) if redactor else element
        return shown is not None and shown.text == element.text


def _as_written(target: Target) -> Json:
    own = target.model_dump(mode="json", exclude_defaults=True, exclude=set(_PARTS))
    return own | {key: shortest(_as_written(part)) for key in _PARTS if (part := getattr(target, key))}
