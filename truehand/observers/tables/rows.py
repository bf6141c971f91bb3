"""Which lines of ink under a header belong to its table, and which of them make one row."""

from __future__ import annotations

import statistics
from collections.abc import Sequence
from itertools import pairwise

from truehand.model.geometry import PixelBox
from truehand.observers.controls.ink import apart
from truehand.observers.tables.linework import Line, Linework, Span, overlap

_FIRST_GAP = 5
"""In heights of the text: the most room between a header and its first row."""


class Rows:
    def __init__(
        self, work: Linework, area: PixelBox, headers: Sequence[Span], dividers: Sequence[Span]
    ) -> None:
        """`area` begins with the header's first line."""
        self._work, self._area, self._headers, self._dividers = work, area, headers, dividers
        self._rules = work.rules_across(
            PixelBox.from_edges(headers[0][0], work.box.y, headers[-1][1], area.bottom)
        )

    def spans(self) -> list[Span]:
        """The header's first."""
        lines = self._work.lines(self._area)
        end = self._end_of_walls(lines[0])
        kept = [line for line in lines if line.top < end] if end else lines[:1]
        # A highlight may hide the walls of its row.
        if not end or any(self._is_full(n) and self._is_in_step(kept, n) for n in lines[len(kept) :][:1]):
            kept = self._while_regular(kept, lines[len(kept) :])
        rows = self._bounded(self._unwrapped(kept))
        if end:  # Walls mark out even the rows that have nothing in them.
            bands = [(upper[1], lower[0]) for upper, lower in pairwise(self._rules) if lower[0] <= end + 2]
            empty = [b for b in bands if b[0] >= rows[0][1] and not any(overlap(b, row) for row in rows)]
            rows = sorted(rows + [b for b in empty if self._work.unit <= b[1] - b[0] <= 8 * self._work.unit])
        return rows

    def whole(self, rows: Sequence[Span]) -> list[Span]:
        """Without a first or a last row that is scrolled partly out of view."""
        written = {row: lines for row in rows[1:] if (lines := self._work.lines(self._strip(*row)))}
        gap = min((b[0].top - a[-1].bottom for a, b in pairwise(written.values())), default=0)

        def is_cut(row: Span, edge: int) -> bool:
            """It is not as high as another, and an edge has taken most of its padding."""
            if row not in written or not (edge == self._area.bottom or any(edge in r for r in self._rules)):
                return False
            room = min(abs(written[row][0].top - edge), abs(written[row][-1].bottom - edge))
            excess = [(b - a) - (row[1] - row[0]) for a, b in written if (a, b) != row]
            lacks_padding = 4 * room < gap or (room <= 2 and min(excess, default=0) > 0)
            return lacks_padding and all(abs(each) > self._work.thickness for each in excess)

        ends = [(rows[1], rows[1][0]), (rows[-1], rows[-1][1])] if len(rows) > 1 else []
        cut = [row for row, edge in ends if is_cut(row, edge)]
        return [row for row in rows if row not in cut]

    def _end_of_walls(self, header: Line) -> int | None:
        """Where the dividers end, if they go on down through the body."""
        unit, area = self._work.unit, self._area
        inner = [d for d in self._dividers if area.x + unit < d[0] < area.right - unit]
        y = header.bottom
        while inner and y < area.bottom:
            walls = self._work.walls(self._strip(y, y + 1))
            if 2 * sum(any(overlap((d[0] - 2, d[1] + 2), w) for w in walls) for d in inner) < len(inner):
                # Spaced cells and a row of filters interrupt them.
                again = (
                    self._work.walls(self._strip(y + unit, y + unit + 1)) if y + unit < area.bottom else []
                )
                if not all(any(overlap((d[0] - 2, d[1] + 2), w) for w in again) for d in inner):
                    break
            y += 2
        return y if y - header.bottom > 2.5 * unit else None

    def _while_regular(self, first: Sequence[Line], lines: Sequence[Line]) -> list[Line]:
        unit, kept = self._work.unit, list(first)
        for index, line in enumerate(lines):
            above = kept[-1]
            gaps = [lower.top - upper.bottom for upper, lower in pairwise(kept)]
            room = max(gaps) + unit * (3 if self._is_full(line) else 1) if gaps else _FIRST_GAP * unit
            most_rules = max((len(self._between(*pair)) for pair in pairwise(kept)), default=2)
            parted = line.top - above.bottom > room or len(self._between(above, line)) > max(1, most_rules)
            if (
                parted
                or self._straddles(line)
                or self._is_outdented(kept, line)
                or self._is_adrift(kept, line)
                or self._lies_outside(kept, lines[index:])
            ):
                break
            kept.append(line)
        return kept

    def _shares_paper(self, line: Line, others: Sequence[Line]) -> bool:
        own, *rest = (self._work.paper(self._strip(each.top, each.bottom)) for each in (line, *others))
        return len(rest) < 3 or any(apart(own, paper) <= 3 for paper in rest)

    def _straddles(self, line: Line) -> bool:
        words = self._work.inked(self._strip(line.top, line.bottom), self._work.unit // 2)
        return any(
            sum(overlap(word, header) for header in self._headers) > 1
            or any(word[0] < divider[0] - 2 and divider[1] + 2 < word[1] for divider in self._dividers)
            for word in words
        )

    def _is_outdented(self, kept: Sequence[Line], line: Line) -> bool:
        """Cells are padded, so a heading or a sentence begins further left."""
        cells = self._work.inked(self._strip(line.top, line.bottom), self._work.unit)
        return len(cells) == 1 and self._sticks_out(kept, line, self._work.unit // 2)

    def _sticks_out(self, kept: Sequence[Line], line: Line, by: int) -> bool:
        first, *starts = (self._work.inked(self._strip(n.top, n.bottom))[0][0] for n in (line, *kept))
        return len(kept) > 2 and first < min(starts) - by

    def _is_adrift(self, kept: Sequence[Line], line: Line) -> bool:
        """A pager's words and buttons stand where no header or row has any."""

        def cells(each: Line) -> list[Span]:
            return self._work.inked(self._strip(each.top, each.bottom), self._work.unit)

        above = [cell for each in kept for cell in cells(each)]
        strays = sum(not any(overlap(cell, other) for other in above) for cell in cells(line))
        return (
            len(kept) > 2 and strays > max(1, len(cells(line)) // 2) and not overlap(cells(line)[0], above[0])
        )

    def _lies_outside(self, kept: Sequence[Line], rest: Sequence[Line]) -> bool:
        """After a rule with none to follow, a row is set like those before it, and a status bar is not."""
        line, unit = rest[0], self._work.unit
        before = self._between(kept[-1], line)
        if len(kept) < 2 or not before:
            return False
        last = next(
            (a for a, b in pairwise(rest) if b.top - a.bottom > unit or self._between(a, b)), rest[-1]
        )
        reach = last.bottom + 2 * (line.top - before[-1][1]) + unit
        if any(line.bottom - 2 <= rule[0] <= reach for rule in self._rules):
            return False
        is_full = self._is_full(line) and not self._sticks_out(kept, line, unit // 4)  # as buttons may
        is_like = is_full or self._is_in_step(kept, line)
        return not (is_like and self._shares_paper(line, kept))

    def _is_in_step(self, kept: Sequence[Line], line: Line) -> bool:
        """Whether it follows at a distance that others have, with each cell flush with one above it."""

        def cells(each: Line) -> list[Span]:
            return self._work.inked(self._strip(each.top, each.bottom), self._work.unit)

        slack, above = self._work.unit // 4, [cell for each in kept for cell in cells(each)]
        return any(abs(a.pitch(b) - kept[-1].pitch(line)) <= slack for a, b in pairwise(kept)) and all(
            any(min(abs(a - c), abs(b - d), abs(a + b - c - d) // 2) <= slack for c, d in above)
            for a, b in cells(line)
        )

    def _unwrapped(self, lines: Sequence[Line]) -> list[Span]:
        """The lines of a wrapped cell lie closer together than two rows do."""
        pairs = list(pairwise(lines[1:]))
        ruled = [upper.pitch(lower) for upper, lower in pairs if self._between(upper, lower)]
        full = [upper.pitch(lower) for upper, lower in pairwise(lines) if self._is_full(lower)]
        pitch = min(ruled) if ruled else statistics.median_high(full[1:] or full or [0])
        each_ruled = all(self._between(*pair) for pair in pairwise(lines) if self._is_full(pair[1]))
        closed = any(0 <= rule[0] - lines[-1].bottom <= 2 * self._work.unit for rule in self._rules)
        rows = [(lines[0].top, lines[0].bottom)]
        for upper, lower in pairwise(lines):
            close = upper.pitch(lower) < pitch * (0.8 if self._is_full(lower) else 0.9)
            only_wrapped = each_ruled and bool(ruled or closed) and not self._is_full(lower)
            tight = lower.top - upper.bottom <= 1.2 * self._work.unit
            if tight and not self._between(upper, lower) and (close or only_wrapped):
                rows[-1] = (rows[-1][0], lower.bottom)
            else:
                rows.append((lower.top, lower.bottom))
        return rows

    def _bounded(self, rows: Sequence[Span]) -> list[Span]:
        """Each reaches to its rule, or else halfway to its neighbour."""
        unit, bounded = self._work.unit, []
        for index, (top, bottom) in enumerate(rows):
            above = rows[index - 1][1] if index else max(self._work.box.y, top - 3 * unit)
            below = rows[index + 1][0] if index + 1 < len(rows) else min(self._area.bottom, bottom + 3 * unit)
            over = [rule[1] for rule in self._rules if above <= rule[1] <= top + 2]
            under = [rule[0] for rule in self._rules if bottom - 2 <= rule[0] <= below]
            start = over[-1] if over else max((above + top + 1) // 2, top - unit // 2)
            bounded.append((start, under[0] if under else min((bottom + below) // 2, bottom + unit // 2)))
        return bounded

    def _is_full(self, line: Line) -> bool:
        """Whether it has more cells than the rest of a wrapped one would."""
        return 2 * len(self._work.inked(self._strip(line.top, line.bottom), self._work.unit)) > len(
            self._headers
        )

    def _between(self, upper: Line, lower: Line) -> list[Span]:
        return [rule for rule in self._rules if upper.bottom - 2 <= rule[0] and rule[1] <= lower.top + 2]

    def _strip(self, top: int, bottom: int) -> PixelBox:
        return PixelBox.from_edges(self._area.x, top, self._area.right, bottom)
