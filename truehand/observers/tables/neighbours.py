"""What lies beside a text and round it: the rest of its ink, the next cell, its frame."""

from __future__ import annotations

from truehand.model.frame import Frame
from truehand.model.geometry import PixelBox
from truehand.observers.tables.linework import Linework

_SMALLEST_UNIT = 10
_MARGIN = 7


def whole_words(frame: Frame, text: PixelBox, within: PixelBox) -> PixelBox:
    """The text's box with a margin, and with any sign or point that stands closer than a space."""
    unit = max(_SMALLEST_UNIT, min(text.height, 24))
    work = Linework(frame, text.grown(2 * unit, unit).clip(within), unit)
    near = work.inked(PixelBox(work.box.x, text.y, work.box.width, text.height), unit // 3)
    own = [span for span in near if span[0] < text.right and text.x < span[1]] or [(text.x, text.right)]
    left, right = max(own[0][0], text.x - unit), min(own[-1][1], text.right + unit)
    left, right = min(left, text.x), max(right, text.right)
    # At the very edge of a box, a letter's stem may be taken for a border.
    before = min([_MARGIN, *((left - end) // 2 for _, end in near if end <= left)])
    after = min([_MARGIN, *((start - right) // 2 for start, _ in near if start >= right)])
    box = PixelBox.from_edges(left - max(3, before), text.y, right + max(3, after), text.bottom)
    return box.grown(0, 2).clip(within)


def is_blank(frame: Frame, area: PixelBox) -> bool:
    """Whether it has nothing but rules."""
    work = Linework(frame, area, _SMALLEST_UNIT)
    return not work.lines(work.box)


def ink_after(frame: Frame, text: PixelBox, row: PixelBox) -> tuple[PixelBox | None, list[PixelBox]]:
    """The next cell if the row is ruled into cells, or else each run of ink as far as the pane goes."""
    unit = max(_SMALLEST_UNIT, min(text.height, 24))
    work = Linework(frame, row.grown(4, 3 * unit), unit)
    after = PixelBox.from_edges(text.right, row.y, row.right + 4, row.bottom).clip(work.box)
    if not after.area:
        return None, []
    walls = work.walls(after.grown(0, -2))
    if len(walls) > 1:
        cell = PixelBox.from_edges(walls[0][1], row.y, walls[1][0], row.bottom)
        # Each cell by itself, as a sheet's cursor thickens the rule of only one.
        own, rules = (
            work.rules_across(PixelBox.from_edges(left, row.y - 4, right, row.bottom + 4))
            for left, right in ((text.x, max(text.right, walls[0][0] - 4)), (cell.x, cell.right))
        )
        if min(len(own), len(rules)) > 1 and not work.inked(
            PixelBox.from_edges(after.x + 3, text.y, walls[0][0], text.bottom)
        ):
            return PixelBox.from_edges(cell.x, rules[0][1], cell.right, rules[-1][0]), []
    panes = work.walls(PixelBox(after.x, text.y, after.width, text.height).grown(0, 3 * unit // 2))
    end = min((start for start, _ in panes), default=after.right)
    runs = work.inked(PixelBox.from_edges(text.right + 2, text.y, end, text.bottom), unit * 3 // 4)
    return None, [
        PixelBox.from_edges(left, text.y, right, text.bottom)
        for left, right in runs
        if left > text.right + unit // 2 or right - left > unit // 2  # Not the label's own colon.
    ]


def frame_round(frame: Frame, title: PixelBox, within: PixelBox) -> PixelBox | None:
    """The frame that a title stands in, on or just over."""
    unit = max(_SMALLEST_UNIT, title.height)
    work = Linework(frame, within, unit)
    if not work.box.encloses(title):
        return None
    start, found = title.bottom + 2 * unit, None
    for rule in work.rules(min(title.x + unit, title.right - 1)):
        if rule.y - start < unit or (
            found and abs(rule.x - found.x) + abs(rule.right - found.right) > 2 * unit
        ):
            continue
        # Its corners may be round.
        ends = (
            PixelBox(x - unit, start, 2 * unit, max(1, rule.y - start - unit // 2))
            for x in (rule.x, rule.right)
        )
        left, right = (work.walls(end) for end in ends)
        if left and right and rule.right >= title.right:
            found = PixelBox.from_edges(left[0][0], start, right[-1][1], rule.bottom)
            if not work.walls(PixelBox(found.right - unit, found.bottom + 1, unit + 1, unit // 2)):
                break  # A frame under it has its sides in the same places.
    if found is None:
        return None
    top = start
    while top > work.box.y and work.walls(PixelBox(found.right - unit, top - 1, unit + 1, 1)):
        top -= 1
    return PixelBox.from_edges(found.x, min(top, title.y), found.right, found.bottom)
