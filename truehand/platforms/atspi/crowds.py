"""Finds the few children in view among the thousands of a long list, table or page."""

from __future__ import annotations

from truehand.model.geometry import Point, Rect
from truehand.platforms.atspi.program import NOWHERE, Program, each

CROWD = 200
"""From this many children on, listing them all could hold the program up."""
_BATCH = 24
MOST_IN_VIEW = 1200
_DEEPEST_HIT = 12


async def children_in_view(program: Program, path: str, count: int, view: Rect) -> list[str]:
    """A run of children round one that is in view, and those at both ends, where headers and toasts are."""
    found: dict[int, str] = {}

    async def place(index: int) -> Rect:
        if not (child := await program.child(path, index)):
            return NOWHERE
        rect = await program.extents(child)
        if rect.overlaps(view):
            found[index] = child
        return rect

    async def spread(start: int, step: int) -> None:
        while len(found) < MOST_IN_VIEW:
            batch = [n for n in range(start, start + step * _BATCH, step) if 0 <= n < count]
            await each(place(index) for index in batch if index not in found)
            if not any(index in found for index in batch):
                return
            start += step * _BATCH

    low, high = 0, count - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if (await place(middle)).bottom <= view.y else (low, middle)
    # Both ways to a start, since the hit may be on an overlay that lies far from the rest in the list.
    hit = await _hit(program, path, view)
    for seed in {low, 0, count, low if hit is None else hit}:
        await spread(seed, 1)
        await spread(seed - 1, -1)
    return [found[index] for index in sorted(found)]


async def _hit(program: Program, path: str, view: Rect) -> int | None:
    """The index of a child under some point of the view. GTK gives no place for children out of view."""
    for across, down in ((2, 2), (8, 3), (3, 5), (5, 8)):
        child = await program.at(path, Point(view.x + view.width // across, view.y + view.height // down))
        for _ in range(_DEEPEST_HIT):
            if child is None or child == path:
                break
            if (parent := await program.parent(child)) == path:
                index = await program.index(child)
                # A browser's first answer may be for where the page was before it scrolled.
                if index >= 0 and (await program.extents(child)).overlaps(view):
                    return index
                break
            child = parent
    return None
