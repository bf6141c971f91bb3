"""Windows, dialogs and menus as the pixels show them, on a desktop that has no list. All are uncertain."""

from __future__ import annotations

import asyncio
from collections import deque

from truehand.model.frame import Frame
from truehand.model.geometry import Point, Rect
from truehand.observers.controls.outlines import boxes_that_came, whole_outlines, window_titled
from truehand.observers.sight import Look

_SAME_PLACE = 8
_latest_outlines: deque[tuple[Frame, list[Rect]]] = deque(maxlen=3)


async def came(before: Frame, after: Frame, *, perhaps: bool = False) -> list[Rect]:
    """The windows, dialogs and menus that `after` has and `before` lacks.

    `perhaps` takes one new corner for enough: that may raise a doubt, but never settle one.
    """
    if before.tiles is after.tiles:
        return []
    boxes = await asyncio.to_thread(boxes_that_came, before, after, 2 if perhaps else 3)
    return [after.layout.to_desktop(box) for box in boxes]


async def around(look: Look, text: Rect) -> Rect | None:
    """The window or dialog that the text is in, with its rows of title and buttons."""
    boxes = [box for box in await outlines(look.frame) if box.encloses(text)]
    widest = min((box.width for box in boxes), default=0) + 2 * _SAME_PLACE
    return max((box for box in boxes if box.width <= widest), key=lambda box: box.area, default=None)


async def intruded(before: Look, look: Look, field: Rect | None = None) -> bool:
    """Whether something has opened that may take the keys. A list that hangs from the field does not."""
    if look.snapshot.windows is not None:
        return False
    return any(not (field and _hangs_from(box, field)) for box in await came(before.frame, look.frame))


def may_reach(look: Look, title: str, point: Point | None) -> bool:
    """Whether input at the point, or else keys, may go to a window that was read to have this title."""
    for element in look.already_read(look.stack) if look.snapshot.windows is None else ():
        box = title in element.text and window_titled(look.frame, look.pixels(element.rect))
        if box and (point is None or look.layout.to_desktop(box).contains(point)):
            return True
    return False


def _hangs_from(box: Rect, field: Rect) -> bool:
    reach = field.grown(2 * _SAME_PLACE)
    aligned = abs(box.x - field.x) <= 2 * _SAME_PLACE and box.y >= field.bottom - _SAME_PLACE
    return reach.encloses(box) or aligned


async def outline_under(look: Look, title: Rect) -> Rect | None:
    box = await asyncio.to_thread(window_titled, look.frame, look.pixels(title))
    return look.layout.to_desktop(box) if box else None


async def outlines(frame: Frame) -> list[Rect]:
    """A step asks about the same two frames again and again."""
    found = next((boxes for known, boxes in _latest_outlines if known.tiles is frame.tiles), None)
    if found is None:
        found = [frame.layout.to_desktop(box) for box in await asyncio.to_thread(whole_outlines, frame)]
        _latest_outlines.append((frame, found))
    return found


async def restacked(then: Look, now: Look, place: Rect) -> bool:
    """Whether the place was in one window and is in another, of two that overlap."""
    before, after = await around(then, place), await around(now, place)
    return before is not None and after is not None and crosses(before, after)


def within(inner: Rect, outer: Rect) -> bool:
    return outer.grown(_SAME_PLACE).encloses(inner)


def crosses(one: Rect, other: Rect) -> bool:
    return one.grown(-_SAME_PLACE).overlaps(other) and not within(one, other) and not within(other, one)


def is_same(one: Rect, other: Rect) -> bool:
    return within(one, other) and within(other, one)
