"""The cells of a CSV file or a sheet, before it is known which row is the header."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from truehand.formats.text import BadFile

MAX_ROWS, MAX_COLUMNS, MAX_CELLS = 100_000, 16_384, 10_000_000
SAMPLE = 200
"""The rows that are looked at for a table's shape."""

_VALUE = re.compile(r"[-+$€£¥]?\d[\d\s.,:/-]*|\S+@\S+\.\w+")
_LONGEST_VALUE = 200


class Row(NamedTuple):
    line: int
    cells: list[str]
    """Without the empty ones at the end."""
    width: int
    """With them."""

    @classmethod
    def of(cls, line: int, cells: list[str]) -> Row:
        width = len(cells)
        while cells and not cells[-1]:
            cells.pop()
        return cls(line, cells, width)

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


def is_value(cell: str) -> bool:
    """Whether it is surely not a heading: a number, a date or an address."""
    return len(cell) <= _LONGEST_VALUE and bool(_VALUE.fullmatch(cell))


def gathered(rows: Iterable[Row], path: Path) -> list[Row]:
    """Within the limits, from the first row with a value on, and with one blank row for each gap."""
    kept: list[Row] = []
    count = widest = 0
    for row in rows:
        if row.cells or (kept and kept[-1].cells):
            kept.append(row)
        count, widest = count + bool(row.cells), max(widest, len(row.cells))
        for found, limit, noun in (
            (count - 1, MAX_ROWS, "rows"),
            (widest, MAX_COLUMNS, "columns"),
            (count * widest, MAX_CELLS, "cells"),
        ):
            if found > limit:
                raise BadFile(path, None, f"has more than the limit of {limit:,} {noun}", "Split it up.")
    return kept
