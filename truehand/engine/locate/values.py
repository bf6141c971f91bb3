"""The value that a label stands for. The nearest text is not enough: it may be the next label."""

from __future__ import annotations

import asyncio
import math
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from truehand.engine.locate.content import read_area
from truehand.engine.locate.tables import cell_at, row_of
from truehand.engine.run.endings import NotYet
from truehand.model.geometry import Rect
from truehand.model.screen import Element, Wanted, Window
from truehand.model.text import plain, unwrapped
from truehand.observers.controls import same_style
from truehand.observers.controls.fusion import FIELD_ROLES, is_control, is_field
from truehand.observers.controls.ink import chroma, text_colours
from truehand.observers.sight import Look
from truehand.observers.tables import ink_after
from truehand.policies import layout

_LABELLED = re.compile(r".*:$|[^\W\d][^:]{1,30}:(?![/\\])(?<!\d:)")
"""A label, perhaps with its own value after it. A time, a path or a web address is none."""
_NAME_IT = "Name the value by `row` and `column`, or by a `regex`."


async def value_of(look: Look, label: Element, field: Element | None, *, beside: bool = False) -> Element:
    """`field` is the field that the label names, if any. With `beside`, it can only be on the right."""
    window = label.window
    if window is None:
        raise NotYet("not_found", f'"{label.text}" is in no window.')
    if field and field.rect.y < label.rect.bottom and label.rect.y < field.rect.bottom:
        return await _lone_field(look, window, label, field)
    rows = Rect(window.rect.x, label.rect.y, window.rect.width, label.rect.height).grown(
        0, 12 * label.rect.height
    )
    texts = [
        e
        for e in await look.elements([window], Wanted(areas=(rows,)))
        if e.source != "accessibility" and e.text
    ]
    around = _Around(look, window, label, [e for e in texts if not e.rect.overlaps(label.rect)])
    right = await around.right()
    if right and not right.is_cell and around.skips_a_column(right):
        raise NotYet("not_found", f'The place right of "{label.text}" is empty.', _NAME_IT)
    if beside and right:
        return right
    below = None if beside else field or await around.below()
    if right and below and not right.is_cell and (around.is_label(right) or field):
        right = right if field and not around.is_label(right) and not around.is_alike(right) else None
    elif right and below and around.is_alike(right) and not _has_colon(label):
        # Labels may stand side by side, each over its value.
        if not (around.is_alike(below) or layout.is_figure(right)) and around.heads(right, below):
            right = None
        elif layout.is_figure(below) and not layout.is_figure(right) and around.heads(right, below):
            message = f'"{label.text}" has "{right.text}" beside it and "{below.text}" under it.'
            raise NotYet("ambiguous", message, _NAME_IT, candidates=[right, below])
    if (over := around.figure_over(below)) and (right is None or around.is_alike(right)):
        message = f'"{label.text}" may be the caption of "{over.text}" over it.'
        raise NotYet("ambiguous", message, "Name the value with `above`.", candidates=[over])
    if right and not around.is_label(right):
        if more := around.more_after(right):
            message = (
                f'The value of "{label.text}" may or may not go on from "{right.text}" to "{more.text}".'
            )
            raise NotYet("ambiguous", message, _NAME_IT, candidates=[right, more])
        return right
    if below and (field or await around.is_value(below, alone=right is None)):
        if not field and (second := around.second_value(below)):
            message = f'"{label.text}" may head a column, which has "{second.text}" too.'
            raise NotYet("ambiguous", message, _NAME_IT, candidates=[below, second])
        return below
    raise NotYet("not_found", f'No value is right of "{label.text}" or below it.', _NAME_IT)


async def _lone_field(look: Look, window: Window, label: Element, field: Element) -> Element:
    """One label may stand before several boxes, as for the parts of a date, or a currency and an amount."""
    rect, unit = field.rect, label.rect.height
    after = Rect(rect.right, rect.y, 3 * unit, rect.height)
    boxes = [n.rect for n in await look.nodes(window, after) or () if is_field(n)]
    if field.node is None:
        boxes = [s.rect for s in await look.shapes(window, after) if s.role in FIELD_ROLES]
    words = [e for e in await look.elements([window], Wanted(areas=(after,))) if e.source != "accessibility"]
    for box in (each for each in boxes if each.x >= rect.right - 2 and each.overlaps(after)):
        between = Rect.from_edges(rect.right, rect.y, box.x, rect.bottom)
        if not any(between.contains(e.rect.center) and any(map(str.isalpha, e.text)) for e in words):
            advice = "Name one by `role: textbox` with `right_of` and `index`."
            raise NotYet("ambiguous", f'"{label.text}" stands before several fields.', advice)
    return field


class _Around:
    def __init__(self, look: Look, window: Window, label: Element, texts: Sequence[Element]) -> None:
        self._look, self._window, self._label, self._texts = look, window, label, texts
        self._unit = (label.parts[0] if label.parts else label).rect.height

    async def right(self, of: Element | None = None) -> Element | None:
        """From the ink, as a lone "-7" may not have been taken for text."""
        look, window, label = self._look, self._window, of or self._label
        row = look.pixels(await row_of(look, label))
        cell, boxes = await asyncio.to_thread(ink_after, look.frame, look.pixels(label.rect), row)
        if cell:
            return await cell_at(look, window, look.layout.to_desktop(cell))
        found: list[Element] = []
        for rect in map(look.layout.to_desktop, boxes):
            read = [e for e in self._texts if e.rect.overlaps(rect) and layout.same_row(e.rect, rect)]
            if not read and (text := (await read_area(look, window, rect.grown(2))).text):
                read = [Element(text, rect, 1.0, "ocr", window)]
            found += [each for each in layout.reading_order(read) if each not in found]
            if any(character.isalnum() for each in found for character in each.text):
                break  # A currency sign may stand far from its number.
            if not read and not any(
                0 < e.rect.x - rect.x < 4 * self._unit for e in self._texts if layout.same_row(e.rect, rect)
            ):
                return Element(
                    "", rect, 0.0, "ocr", window
                )  # Something is there, and it is no icon of a text.
        return self._with_its_lines(_joined(found)) if found else None

    async def below(self) -> Element | None:
        mark = self._label.rect
        first = next(iter(self._under(mark)), None)
        return self._with_its_lines(first) if first and first.rect.y - mark.bottom <= 4 * self._unit else None

    def second_value(self, below: Element) -> Element | None:
        """Another under it and like it, perhaps after an empty cell. Figures do not wrap."""
        if len(below.parts) > 1 and all(map(layout.is_figure, below.parts)):
            return below.parts[1]
        last, mark = below.parts[-1] if below.parts else below, self._label.rect
        reach = last.rect.bottom + 2.5 * ((below.parts or [below])[0].rect.bottom - mark.bottom)
        second = next(iter(self._under(Rect.around((mark, below.rect)))), None)
        if second is None or second.rect.bottom > reach or self.is_label(second):
            return None
        # Where labels and values have one style, what follows a value may be the next label.
        is_telling = not self.is_alike(below) or layout.is_figure(second)
        return second if is_telling and self._in_one_style(last, second) else None

    def is_label(self, text: Element) -> bool:
        is_button = text.node is not None and (text.node.role == "button" or is_field(text.node))
        return bool(_LABELLED.match(plain(text.text))) or (
            is_button and not text.is_cell and text.role != "document"
        )

    def is_alike(self, text: Element) -> bool:
        return text.is_cell or self._in_one_style(text, self._label)

    def skips_a_column(self, right: Element) -> bool:
        """Whether a row nearby has a cell between its own label and its own cell over this one."""
        mark = self._label.rect
        near = [
            e
            for e in self._texts
            if 0 < layout.gap(Rect(mark.x, e.rect.y, 1, e.rect.height), mark) <= 6 * self._unit
        ]
        return any(
            layout.same_column(first.rect, mark)
            and mark.right < second.rect.x
            and second.rect.right < right.rect.x
            and any(layout.same_column(cell.rect, right.rect) for cell in rest)
            for row in layout.rows_of(near)
            for first, second, rest in ((row[n], row[n + 1], row[n + 2 :]) for n in range(len(row) - 2))
        )

    def figure_over(self, below: Element | None) -> Element | None:
        """A number in another style that stands nearer over the label than anything under it does."""
        mark = self._label.rect
        room = min(1.5 * self._unit, below.rect.y - mark.bottom if below else math.inf)
        over = (
            e for e in self._texts if 0 <= mark.y - e.rect.bottom < room and layout.same_column(e.rect, mark)
        )
        return next((e for e in over if layout.is_figure(e) and not self.is_alike(e)), None)

    def more_after(self, value: Element) -> Element | None:
        """A text close behind the value that is no label, no control and no column, such as a unit."""
        rect = value.rect
        after = [
            e for e in self._texts if layout.stands(e.rect, "right_of", rect) and not rect.encloses(e.rect)
        ]
        more, mark = min(after, key=lambda e: e.rect.x, default=None), self._label.rect
        stacked = (e for e in self._texts if layout.same_column(e.rect, rect) and not e.rect.overlaps(rect))
        # A label that stands between two rows is level with neither.
        off = abs(rect.center.y - mark.center.y)
        if twin := next((e for e in stacked if abs(e.rect.center.y - mark.center.y) <= off + 3), None):
            return twin
        if (
            more is None
            or value.is_cell
            or layout.gap(more.rect, rect) > 3 * self._unit
            or self.is_label(more)
        ):
            return None
        is_link = chroma(text_colours(self._look.frame, self._look.pixels(more.rect))[0]) > 80
        near = (
            e.rect for e in self._texts if e is not more and layout.gap(e.rect, more.rect) <= 3 * self._unit
        )
        in_column = any(min(abs(r.x - more.rect.x), abs(r.right - more.rect.right)) <= 2 for r in near)
        return None if is_link or in_column or (more.node and is_control(more.node)) else more

    def heads(self, right: Element, below: Element) -> bool:
        """Whether the text on the right has something under it too, level with the text below."""
        return any(
            layout.same_column(e.rect, right.rect) and layout.same_row(e.rect, below.rect)
            for e in self._texts
            if not e.rect.overlaps(below.rect)
        )

    async def is_value(self, below: Element, *, alone: bool) -> bool:
        """In a list of labels with values beside them, what is under a label is the next label."""
        if self.is_label(below):
            return False
        if not self.is_alike(below) or layout.is_figure(below):
            return True
        mark = self._label.rect
        column = self._under(Rect(mark.x, mark.y - 6 * self._unit, mark.width, 0))
        for upper, lower in pairwise(e for e in column if e.rect.y <= below.rect.bottom + 2 * self._unit):
            close = lower.rect.y - upper.rect.bottom <= min(below.rect.y - mark.bottom + 2, 2 * self._unit)
            if (
                close
                and abs(lower.rect.x - mark.x) <= 2
                and self.is_alike(upper)
                and not self.is_alike(lower)
            ):
                return False  # The values of this list have a style of their own.
        over = [
            e
            for e in self._texts
            if 0 <= mark.y - e.rect.bottom <= 3 * self._unit and abs(e.rect.x - mark.x) <= 2
        ]
        return not any([alone and await self.right(each) for each in (below, *over)])

    def _under(self, rect: Rect) -> list[Element]:
        under = (e for e in self._texts if e.rect.y >= rect.bottom - 1 and layout.same_column(e.rect, rect))
        return sorted(under, key=lambda e: e.rect.y)

    def _in_one_style(self, *texts: Element) -> bool:
        boxes = (self._look.pixels((text.parts or [text])[0].rect) for text in texts)
        return same_style(self._look.frame, *boxes)

    def _with_its_lines(self, value: Element) -> Element:
        """A line above or below is the same value if no label of its own stands before it."""
        lines, mark = list(value.parts or [value]), self._label.rect
        beside = value.rect.x >= mark.right

        def has_label(line: Element) -> bool:
            before = (
                e for e in self._texts if layout.same_column(e.rect, mark) and e.rect.right <= line.rect.x
            )
            return _has_colon(line) or any(layout.same_row(e.rect, line.rect) for e in before)

        def follows(upper: Element, lower: Element) -> bool:
            return layout.wraps_to(upper, lower) and self._in_one_style(upper, lower)

        free = [
            line for e in self._texts for line in e.parts or [e] if line not in lines and not has_label(line)
        ]
        free = free if beside or not self.is_alike(value) else []
        while line := next((each for each in free if follows(lines[-1], each)), None):
            lines.append(line)
        while beside and (line := next((each for each in free if follows(each, lines[0])), None)):
            if Rect.around((line.rect, lines[-1].rect)).center.y < mark.y:
                break  # A label stands level with its value's first line, or with its middle.
            lines.insert(0, line)
        if len(lines) == len(value.parts or [value]):
            return value
        return replace(_joined(lines), text=unwrapped(line.text for line in lines), parts=tuple(lines))


def _joined(parts: Sequence[Element]) -> Element:
    if len(parts) == 1:
        return parts[0]
    return Element(
        " ".join(part.text for part in parts),
        Rect.around(part.rect for part in parts),
        min(part.confidence for part in parts),
        "both" if all(part.source == "both" for part in parts) else "ocr",
        parts[0].window,
        cut=any(part.cut for part in parts),
    )


def _has_colon(text: Element) -> bool:
    return plain(text.text).endswith(":")
