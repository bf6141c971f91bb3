"""`near`, `right_of`, `left_of`, `below` and `above`. Several hold together, and not one after another."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from truehand.engine.locate.tables import crossings
from truehand.engine.run.endings import NotYet
from truehand.model.geometry import Rect
from truehand.model.screen import Element
from truehand.observers.sight import Look
from truehand.policies import layout

Relations = Sequence[tuple[str, Element]]
"""Each with its landmark."""

_CLEARLY_NEARER = 1.25


def related(found: Sequence[Element], relations: Relations, *, nearest: bool) -> list[Element]:
    """Those that stand in every relation. With `nearest`, less those that another beats on all counts."""
    standing = [
        element
        for element in found
        if all(element.window == a.window and layout.stands(element.rect, r, a.rect) for r, a in relations)
    ]
    if not nearest:
        return standing
    distances = [[layout.distance(e.rect, r, anchor.rect) for r, anchor in relations] for e in standing]

    def clearly_nearer(one: list[float], other: list[float]) -> bool:
        return any(a * _CLEARLY_NEARER + 0.2 < b for a, b in zip(one, other, strict=True))

    return [
        element
        for element, own in zip(standing, distances, strict=True)
        if not any(clearly_nearer(other, own) and not clearly_nearer(own, other) for other in distances)
    ]


async def cell_named_by(look: Look, relations: Relations) -> Element | None:
    """A row's text on one side and a column's header above name a cell, whatever is nearer to either."""
    if crossing := _crossing(relations):
        with suppress(NotYet):
            return next(iter(await crossings(look, [crossing[1]], [crossing[0]])), None)
    return None


def in_line(found: Sequence[Element], relations: Relations) -> list[Element]:
    """Where no table can be made out, only what is straight under the header is in its column."""
    crossing = _crossing(relations)
    return [e for e in found if crossing is None or layout.same_column(e.rect, crossing[1].rect)]


def _crossing(relations: Relations) -> tuple[Element, Element] | None:
    """The row's text and the header. A heading over that text's own column heads the whole list instead."""
    named = dict(relations)
    side = next((relation for relation in ("right_of", "left_of") if relation in named), None)
    if side is None or "below" not in named:
        return None
    key, header = named[side], named["below"]
    level = Rect(header.rect.x, key.rect.y, header.rect.width, key.rect.height)
    return (key, header) if layout.stands(level, side, key.rect) else None
