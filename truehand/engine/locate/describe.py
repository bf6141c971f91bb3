"""From an element to a target that finds it. Each candidate is tried with the matcher that jobs use."""

from __future__ import annotations

from collections import Counter
from collections.abc import Awaitable, Callable, Iterator, Sequence

from truehand.engine.locate.choose import find_one
from truehand.engine.locate.content import SURE
from truehand.engine.locate.fields import find_field
from truehand.engine.run.endings import NotYet
from truehand.engine.screen.view import View
from truehand.engine.spec.target import Target
from truehand.model.outcome import Json
from truehand.model.screen import Element
from truehand.model.text import label_key
from truehand.observers.controls.fusion import is_control, is_field
from truehand.policies import layout

LONGEST_LABEL = 60
_MOST_IN_ROW, _MOST_LANDMARKS, _MOST_TWINS = 4, 8, 50
Finder = Callable[[View, Target], Awaitable[Element]]


async def target_for(view: View, element: Element, others: Sequence[Element]) -> Json | str | None:
    """By its text or its role, as it would be written. For a field it is what `into` takes."""
    node, window, text = element.node, element.window, element.text.strip()
    names: list[Json] = [{"text": text}] if text else []
    if node:
        names.append({"role": node.role, "name": node.name} if node.name.strip() else {"role": node.role})
    within = next(filter(str.strip, (window.title, window.app)), None) if window else None
    field = node and is_field(node) and element.source == "accessibility"
    return await single_out(view, element, names, others, within, find_field if field else find_one)


async def single_out(
    view: View,
    element: Element,
    names: Sequence[Json],
    others: Sequence[Element],
    within: str | None,
    find: Finder,
) -> Json | str | None:
    """The plainest target that finds only this element.

    That is one of `names`, narrowed if need be by the window's name `within`, by a landmark among `others`
    or, last, by an index.
    """
    places: list[Json] = [{}, {"window": within}] if within else [{}]
    for narrowing in _narrowings(element, others):
        # An index counts within one window, or any other window could shift it.
        for place in places[-1:] if "index" in narrowing else places:
            for name in names:
                if await finds(view, written := name | narrowing | place, element, find):
                    return str(written["text"]) if list(written) == ["text"] else written
    return None


async def finds(view: View, written: Json, element: Element, find: Finder = find_one) -> bool:
    try:
        found = await find(view, Target.model_validate(written, context={"base_dir": view.base_dir}))
    except NotYet:
        return False
    node = element.node
    rect = node.rect if node and is_control(node) else element.rect
    same_control = bool(node and found.node and found.node.ref == node.ref)
    there = same_control or rect.contains(found.rect.center) or found.rect.contains(rect.center)
    return there and _same_window(found, element)


def _narrowings(element: Element, others: Sequence[Element]) -> Iterator[Json]:
    yield {}
    yield from ({relation: landmark.text} for relation, landmark in _landmarks(element, others))
    yield from ({"index": index} for index in range(_MOST_TWINS))


def _landmarks(element: Element, others: Sequence[Element]) -> list[tuple[str, Element]]:
    """Labels that are there once: in the same row first, since a row is what tells twins apart."""
    rect = element.rect
    read = [text for text in others if text.source != "accessibility" and _same_window(text, element)]
    counts = Counter(label_key(text.text) for text in read)
    fit = [
        text
        for text in read
        if counts[label_key(text.text)] == 1
        and 0 < len(text.text.strip()) <= LONGEST_LABEL
        and text.confidence >= SURE
        and not (text.cut or text.rect.overlaps(rect) or (text.node and is_field(text.node)))
    ]
    fit.sort(key=lambda text: (not any(map(str.isalpha, text.text)), layout.gap(text.rect, rect)))

    def standing(relation: str) -> list[tuple[str, Element]]:
        return [(relation, text) for text in fit if layout.stands(rect, relation, text.rect)]

    row = standing("right_of")
    if not (element.node and is_field(element.node)):  # A row is known by its first cell.
        row.sort(key=lambda pair: pair[1].rect.x)
    row += standing("left_of")
    near = [("near", text) for text in fit]
    return [*row[:_MOST_IN_ROW], *standing("below")[:_MOST_LANDMARKS], *near[:_MOST_LANDMARKS]]


def _same_window(one: Element, other: Element) -> bool:
    return (one.window and one.window.id) == (other.window and other.window.id)
