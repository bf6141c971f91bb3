"""Two looks, read alike, so that a line which only one of them has really came or went."""

from __future__ import annotations

from collections.abc import Sequence

from truehand.model.screen import Element, Wanted, Window
from truehand.observers.sight import Look

_FEW_LINES = 200_000
"""The area of a dense window that is worth reading only to tell what changed."""


async def read_changes(
    before: Look, was: Sequence[Window], after: Look, windows: Sequence[Window]
) -> tuple[list[Element], list[Element]] | None:
    """The elements of both; in a dense window, those where it changed. None if too much of one has."""
    sides = (before, was, after), (after, windows, before)
    dense = {w.id for look, own, _ in sides for w in own if look.has_read([w]) and not look.is_read(w)}
    found: tuple[list[Element], list[Element]] = [], []
    for (look, own, other), elements in zip(sides, found, strict=True):
        for window in own:
            if window.id not in dense:
                elements += look.already_read([window])
                continue
            areas = await look.changes_since(other, window)
            if not look.is_read(window) and sum(area.area for area in areas) > _FEW_LINES:
                return None
            read = await look.elements([window], Wanted(areas=areas))
            elements += [element for element in read if any(map(element.rect.overlaps, areas))]
    return found
