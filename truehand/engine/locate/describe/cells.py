"""Names a place in a table by its address, or by its row and its column."""

from __future__ import annotations

from collections.abc import Sequence

from truehand.engine.locate.choose import find_one
from truehand.engine.locate.describe.landmarks import Landmarks, has_letters
from truehand.engine.locate.describe.trial import Finder, finds, found_by
from truehand.engine.screen.view import View
from truehand.model.geometry import Rect
from truehand.model.outcome import Json
from truehand.model.screen import Element
from truehand.policies import layout
from truehand.policies.addresses import address_of, column_number

_MOST_HEADERS, _MOST_GUESSES, _MOST_STARTS = 8, 12, 3


async def cell_of(
    view: View, element: Element, others: Sequence[Element], find: Finder = find_one
) -> Json | None:
    """None if it is in no table."""
    landmarks = Landmarks(element, others)
    address = await _address(view, element.rect, landmarks.texts)
    for written in [{"cell": address}] if address else _crossings(element.rect, landmarks):
        if await finds(view, written, element, find):
            return written
    return None


def _crossings(rect: Rect, landmarks: Landmarks) -> list[Json]:
    """From the top, because a row of values could pass for the headers of those under it."""
    key = next(iter(landmarks.row_keys()), None)
    if key is None:
        return []
    rows = layout.rows_of(text for text in landmarks.all if text.rect.bottom <= rect.y)
    headers = [
        min(row, key=lambda text: layout.gap(text.rect, Rect(rect.x, text.rect.y, rect.width, 1)))
        for row in rows
        if len(row) > 1
    ]
    headers = [each for each in headers if has_letters(each) and each.rect.x > key.rect.right]
    headers.sort(key=lambda header: (header.role != "columnheader", header.rect.y))
    return [{"row": key.text, "column": header.text} for header in headers[:_MOST_HEADERS]]


async def _address(view: View, rect: Rect, texts: Sequence[Element]) -> str | None:
    """A heading may be unread, so the way is walked from a cell whose headings were read."""
    above = [(e, n) for e in texts if e.rect.bottom <= rect.y and (n := column_number(e.text))]
    left = [e for e in texts if e.rect.right <= rect.x and e.text.isdecimal() and int(e.text)]
    if not (above and left):
        return None
    column = min(above, key=lambda pair: (len(pair[0].text), abs(pair[0].rect.center.x - rect.center.x)))[1]
    # The row numbers are the leftmost figures.
    edge, middle = min(left, key=lambda number: number.rect.x).rect, rect.center
    numbers = [each for each in left if layout.same_column(each.rect.grown(edge.height, 0), edge)]
    for start in sorted(numbers, key=lambda number: abs(number.rect.center.y - middle.y))[:_MOST_STARTS]:
        row = int(start.text)
        for _ in range(_MOST_GUESSES):
            if (cell := await found_by(view, {"cell": address_of(row, column)})) is None:
                break
            if cell.rect.contains(middle):
                return address_of(row, column)
            row = max(1, row + (middle.y >= cell.rect.bottom) - (middle.y < cell.rect.y))
            column = max(1, column + (middle.x >= cell.rect.right) - (middle.x < cell.rect.x))
    return None
