"""Tells the drag of a scroll bar from other drags, by where it was and what the text beside it did."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from truehand.model.geometry import Point, Rect
from truehand.model.screen import Element, Window
from truehand.observers.sight import Look
from truehand.policies import layout
from truehand.policies.steady_text import is_wordy
from truehand.recorder.gestures import Drag, Scroll
from truehand.recorder.hit_test import element_at, node_at

_BAR_WIDTH, _PIXELS_A_NOTCH = 22, 10
_FEWEST_TEXTS, _NEAREST_TEXTS, _SLACK = 3, 6, 2


async def as_wheel(drag: Drag, window: Window, before: Look, after: Look) -> Scroll | None:
    """The turn of the wheel that it stands for, if it was on a scroll bar."""
    across, down = drag.to.x - drag.at.x, drag.to.y - drag.at.y
    if max(abs(across), abs(down)) <= 2 * min(abs(across), abs(down)):
        return None
    way = Point(0, down) if abs(down) > abs(across) else Point(across, 0)
    node = await node_at(before, window, drag.at)
    if await element_at(before, window, drag.at) or (node and node.role == "slider"):
        return None
    inside = scrolled_place(drag, way, await _texts(before, window), await _texts(after, window))
    if way.y and window.rect.right - drag.at.x <= _BAR_WIDTH:
        inside = Point(drag.at.x - 3 * _BAR_WIDTH, drag.at.y)
    right, lower = round(way.x / _PIXELS_A_NOTCH), round(way.y / _PIXELS_A_NOTCH)
    return Scroll(drag.start, drag.end, inside, right, lower) if inside else None


async def _texts(look: Look, window: Window) -> list[Element]:
    shown = look.window(window.id)
    read = await look.elements([shown]) if shown else []
    return [text for text in read if text.source != "accessibility" and is_wordy(text.text)]


def scrolled_place(
    drag: Drag, way: Point, before: Sequence[Element], after: Sequence[Element]
) -> Point | None:
    """Scrolled text goes against the drag, or out of sight. A splitter or a map takes it along instead."""
    path = Rect.around([Rect.at(drag.at), Rect.at(drag.to)])
    beside = [t for t in before if (t.rect.right <= drag.at.x if way.y else t.rect.bottom <= drag.at.y)]
    beside.sort(key=lambda text: layout.gap(text.rect, path))
    counts, places = Counter(text.text for text in before), {text.text: text.rect for text in after}
    scrolled = []
    for text in [text for text in beside if counts[text.text] == 1][:_NEAREST_TEXTS]:
        if now := places.get(text.text):
            along = ((now.x - text.rect.x) * way.x + (now.y - text.rect.y) * way.y) / abs(way.x + way.y)
            if along > _SLACK:
                return None
            if along >= -_SLACK:
                continue
        scrolled.append(text)
    return scrolled[0].rect.center if after and len(scrolled) >= _FEWEST_TEXTS else None
