"""Finds the table that a header heads, and the row that a text stands in."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

from truehand.model.frame import Frame
from truehand.model.geometry import PixelBox
from truehand.observers.tables.columns import columns_of
from truehand.observers.tables.linework import Line, Linework, Span, joined, overlap
from truehand.observers.tables.rows import Rows

_SMALLEST_UNIT = 10
_HEADER_HEIGHT, _ROW_HEIGHT = 5, 10
"""At most, in heights of the text."""
_FEW_RULES = 5


@dataclass(frozen=True, slots=True)
class Grid:
    """A cell is where a row and a column cross. A column whose extent is in doubt is left out."""

    rows: tuple[PixelBox, ...]
    """The header's first."""
    columns: tuple[PixelBox, ...]
    goes_on: bool = False
    """A row shows only in part, or what follows the last one lines up with the columns."""
    merged: tuple[PixelBox, ...] = ()
    """The cells that lack a wall or a rule that the others have."""


def grid_under(frame: Frame, header: PixelBox, within: PixelBox, words: Sequence[PixelBox]) -> Grid | None:
    """`words` are the texts round about, among which are the other headers."""
    band = header.grown(0, header.height // 2)
    level = [word for word in words if band.y <= word.y and word.bottom <= band.bottom]
    unit = max(_SMALLEST_UNIT, *(word.height for word in (header, *level)))
    reach = PixelBox.from_edges(within.x, header.y - _HEADER_HEIGHT * unit, within.right, within.bottom)
    if not reach.clip(within).clip(frame.box).encloses(header):
        return None
    work = Linework(frame, reach.clip(within), unit)
    area = _under(work, header)
    first = next((line for line in work.lines(area) if line.bottom > header.y), None)
    if first is None:
        return None
    area = PixelBox.from_edges(area.x, first.top, area.right, area.bottom)
    named = [
        w
        for w in (header, *words)
        if area.encloses(w.grown(-2)) and first.top <= w.y + w.height // 2 < first.bottom
    ]
    headers = [(word.x, word.right) for word in named]
    # A word that was not read still heads its column. An arrow or a funnel is narrower.
    marks = work.inked(PixelBox.from_edges(area.x, first.top, area.right, first.bottom), unit // 3)
    unread = [m for m in marks if m[1] - m[0] > 2 * unit and not any(overlap(m, h) for h in headers)]
    headers = joined([*headers, *unread], 0)
    # A header may lack the walls of the rows under it, or lose them to a letter that touches one.
    body = PixelBox(area.x, first.bottom + unit // 2, area.width, _HEADER_HEIGHT * unit).clip(area)
    walls = work.walls(body) if body.height > 2 * unit else []
    dividers = [
        divider
        for divider in joined(
            [*walls, *work.dividers(PixelBox(area.x, header.y, area.width, header.height))], work.thickness
        )
        if not any(left + 2 < divider[0] and divider[1] < right - 2 for left, right in headers)
    ]
    finder = Rows(work, area, headers, dividers)
    rows = finder.whole(found := finder.spans())
    if len(rows) < 2:
        return None
    top, bottom = rows[0][0], rows[-1][1]
    lines = work.lines(PixelBox.from_edges(area.x, rows[1][0], area.right, bottom))
    ink = [
        s
        for line in lines
        for s in work.inked(PixelBox.from_edges(area.x, line.top, area.right, line.bottom))
    ]
    # A tick box in the header stands over those of the rows, in a column that may have no divider.
    boxes = [m for m in marks if m[1] + unit <= headers[0][0] and any(_is_same(m, span) for span in ink)]
    gaps = [(end + unit // 2, end + unit // 2 + 1) for _, end in boxes[-1:]]
    dividers = joined([*dividers, *(g for g in gaps if not any(overlap(g, s) for s in ink))], work.thickness)
    columns = columns_of((area.x, area.right), dividers, headers, joined(ink, 0), unit)
    if len(columns) < 2:
        return None
    after = PixelBox(area.x, bottom, area.width, _ROW_HEIGHT * unit).clip(area)
    filled = [column for column in columns if any(overlap(column, span) for span in ink)]

    side = PixelBox(area.x - 3, rows[-1][0] + 2, 8, rows[-1][1] - rows[-1][0] - 4).clip(work.box)
    beyond = PixelBox(side.x, bottom + work.thickness, side.width, unit).clip(work.box)
    is_framed = bool(side.area and beyond.area and work.walls(side) and not work.walls(beyond))

    def lines_up(line: Line) -> bool:
        cells = work.inked(PixelBox.from_edges(area.x, line.top, area.right, line.bottom), unit // 2)
        inside = [[column for column in filled if column[0] <= a and b <= column[1]] for a, b in cells]
        return all(inside) and len({own[0] for own in inside}) >= min(len(filled), max(3, len(filled) - 1))

    return Grid(
        tuple(PixelBox.from_edges(area.x, start, area.right, end) for start, end in rows),
        tuple(PixelBox.from_edges(start, top, end, bottom) for start, end in columns),
        rows != found or (bool(after.area) and not is_framed and any(map(lines_up, work.lines(after)))),
        # What lies beyond the last header may be a scroll bar.
        _merged(work, rows[1:], [column for column in columns if column[0] < headers[-1][1]]),
    )


def _is_same(one: Span, other: Span) -> bool:
    return max(abs(one[0] - other[0]), abs(one[1] - other[1])) <= 2


def _merged(work: Linework, rows: Sequence[Span], columns: Sequence[Span]) -> tuple[PixelBox, ...]:
    def cell(row: Span, column: Span) -> PixelBox:
        return PixelBox.from_edges(column[0], row[0], column[1], row[1])

    def has_wall(row: Span, left: Span, right: Span) -> bool:
        return bool(work.walls(cell(row, (left[1] - 2, right[0] + 2)).grown(0, -(row[1] - row[0]) // 3)))

    def has_rule(column: Span, upper: Span, lower: Span) -> bool:
        between = cell((upper[1] - work.thickness // 2, lower[0] + work.thickness // 2), column)
        return bool(work.rules_across(between.grown(-between.width // 4, 0)))

    walls = {(cell(r, a), cell(r, b)): has_wall(r, a, b) for r in rows for a, b in pairwise(columns)}
    lit: list[tuple[PixelBox, PixelBox]] = []
    # A highlight in the walls' own colour takes all those of its row, whose texts still keep apart.
    for row in rows:
        own = [(cell(row, a), cell(row, b)) for a, b in pairwise(columns)]
        texts = work.inked(cell(row, (columns[0][0], columns[-1][1])), work.unit // 2)
        homes = [[column for column in columns if overlap(column, text)] for text in texts]
        apart = all(len(home) == 1 for home in homes) and 2 * len({h[0] for h in homes}) > len(columns)
        if apart and not any(walls[pair] for pair in own):
            lit += own
    rules = {(cell(a, c), cell(b, c)): has_rule(c, a, b) for c in columns for a, b in pairwise(rows)}
    # Stripes, or a rule after every few rows, leave whole rows with none.
    ruled = {pair[0].y for pair, has in rules.items() if has}
    rules = {pair: has for pair, has in rules.items() if pair[0].y in ruled}
    return tuple(
        box
        for borders in (walls, rules)
        if sum(borders.values()) > 0.6 * len(borders)
        for pair, has in borders.items()
        if not (has or pair in lit)
        for box in pair
    )


def row_round(frame: Frame, text: PixelBox, within: PixelBox) -> PixelBox:
    """The text's line across its list, or its whole card where rules part the list into like cards."""
    unit = max(_SMALLEST_UNIT, text.height)
    work = Linework(frame, within, unit)
    if not work.box.encloses(text):
        return text
    rules = work.rules(text.x + text.width // 2)

    def alike(rule: PixelBox) -> list[PixelBox]:
        return [r for r in rules if max(abs(r.x - rule.x), abs(r.right - rule.right)) <= unit]

    def holds_more(rule: PixelBox) -> bool:
        """Unlike the border of the field or the button that the text is in."""
        beside = work.inked(PixelBox(rule.x, text.y, rule.width, text.height).grown(-unit // 2, 0))
        return any(end < text.x - unit // 2 or start > text.right + unit // 2 for start, end in beside)

    above = (rule for rule in reversed(rules) if rule.y < text.y and holds_more(rule))
    top = next((rule for rule in above if alike(rule)[-1].y >= text.bottom), None)
    across = top or work.box
    if top:
        like = [rule.y for rule in alike(top)]
        bottom = next(y for y in like if y >= text.bottom)
        height = bottom - top.y
        # Either neighbour, perhaps beyond a gap, is as high.
        twins = (b - a for a, b in pairwise(like) if a != top.y)
        if (
            height <= _ROW_HEIGHT * unit
            and any(abs(other - height) <= 2 for other in twins)
            and _is_one_record(work, top, bottom)
        ):
            return PixelBox.from_edges(top.x, top.y, top.right, bottom)
    near = PixelBox(across.x, text.y, across.width, text.height).grown(0, 2 * unit).clip(work.box)
    line = next(
        (each for each in work.lines(near) if each.top <= text.y + text.height // 2 < each.bottom), None
    )
    bounded = line and near.y < line.top and line.bottom < near.bottom
    upper, lower = (line.top, line.bottom) if line and bounded else (text.y, text.bottom)
    return PixelBox.from_edges(across.x, upper, across.right, lower).grown(0, 2)


def _is_one_record(work: Linework, top: PixelBox, bottom: int) -> bool:
    """Rows that merely share a pair of rules begin their cells in the same places."""
    band = PixelBox.from_edges(top.x, top.bottom, top.right, bottom)
    starts = [
        [
            start
            for start, _ in work.inked(
                PixelBox.from_edges(band.x, line.top, band.right, line.bottom), work.unit
            )
        ]
        for line in work.lines(band)
    ]
    return not any(
        len(upper) == len(lower) > 1
        and all(abs(a - b) <= work.unit for a, b in zip(upper, lower, strict=True))
        for upper, lower in pairwise(starts)
    )


def _under(work: Linework, header: PixelBox) -> PixelBox:
    """As wide as the rule under the header, or else as the pane that it stands in."""
    unit, box = work.unit, work.box
    walls = work.walls(PixelBox(box.x, header.y, box.width, _HEADER_HEIGHT * unit))

    def has_sides(rule: PixelBox, y: int) -> bool:
        ends = (PixelBox(x - unit // 2, y, unit, unit // 2).clip(box) for x in (rule.x, rule.right))
        return all(end.area and work.walls(end) for end in ends)

    def is_shared(rule: PixelBox) -> bool:
        """Unlike a cursor's frame, which lies under one header, or is thick and leaves the headers out."""
        over = PixelBox(rule.x, header.y, rule.width, header.height).grown(-unit // 2, 0)
        is_frame = rule.height > 2 and (has_sides(rule, rule.y - unit) or has_sides(rule, rule.bottom + 2))
        return len(work.inked(over, unit)) > 1 and (not is_frame or has_sides(rule, header.y))

    def side(ends: Sequence[int]) -> int:
        """The header of a pane beside the table may share its first rule, but not those of its rows."""
        usual = sorted(ends)[len(ends) // 2]
        return usual if any(a - work.thickness <= usual <= b + work.thickness for a, b in walls) else ends[0]

    under = (rule for rule in work.rules(header.x + header.width // 2) if rule.y >= header.bottom - 2)
    rules = list(islice(filter(is_shared, map(work.whole, under)), _FEW_RULES))
    if rules and rules[0].y - header.bottom <= _HEADER_HEIGHT * unit:
        left = max(rules[0].x, side([rule.x for rule in rules]))
        right = min(rules[0].right, side([rule.right for rule in rules]))
    else:
        left = max((end for _, end in walls if end <= header.x), default=box.x)
        right = min((start for start, _ in walls if start >= header.right), default=box.right)
    return PixelBox.from_edges(left, box.y, right, box.bottom)
