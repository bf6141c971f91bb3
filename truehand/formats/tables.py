"""Finds the header and the records in a CSV file or a sheet. Values stay text."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise, zip_longest
from pathlib import Path

from truehand.formats import delimited, sheets
from truehand.formats.grid import SAMPLE, Row, is_value
from truehand.formats.text import COMPOUND, ZIP, BadFile, FileOptions, decode

MAX_TABLE_BYTES = 16 * 1024 * 1024

_TOTAL = re.compile(r"((grand |sub)?totals?|sum|summe|gesamt|[合总總小][计計])[:：]?", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Table:
    header: Row
    body: list[Row]

    @property
    def names(self) -> list[str]:
        return [" ".join(name.split()) for name in self.header.cells]


def rows_in(data: bytes, path: Path, options: FileOptions) -> list[Row]:
    """By what the file is, not by its name: many an export called .xls is text."""
    if data.startswith((ZIP, COMPOUND)):
        return sheets.rows_in(data, path, options)
    return delimited.rows_in(decode(data, path, options)[0], path, options)[0]


def table_of(rows: list[Row], path: Path) -> Table:
    if not rows:
        raise BadFile(path, None, "is empty")
    header, *body = [row for row in rows[_header_index(rows) :] if row.cells]
    table = Table(
        header, [row for row in body if row.cells != header.cells]
    )  # Reports repeat it on each page.
    _check_header(table.names, header.line, path)
    return table


def records_of(table: Table, path: Path) -> list[dict[str, str]]:
    """Each with every column."""
    names, records = table.names, []
    _check_edges(table.body, path)
    for row in table.body:
        if row.width == 1 and len(names) > 1:
            cause = f'"{row.cells[0]}" stands alone in a table of {len(names)} columns'
            raise BadFile(path, row.line, cause, "Remove notes and totals, or add the missing separators.")
        if len(row.cells) > len(names):
            cause = f"this row has {len(row.cells)} values, but line {table.header.line} names {len(names)}"
            advice = 'Name every column. In CSV, put a value that holds the separator in "double quotes".'
            raise BadFile(path, row.line, cause, advice)
        cells = row.cells + [""] * (len(names) - len(row.cells))
        records.append({name: cell for name, cell in zip(names, cells, strict=True) if name})
    return records


def _header_index(rows: list[Row]) -> int:
    """Skips blank rows and titles, which fill fewer cells than the table below them."""
    used = [index for index, row in enumerate(rows[:SAMPLE]) if row.cells]
    wide = [index for index in used if rows[index].filled > 1]
    gaps = [index for before, index in pairwise(used) if index > before + 1]
    if not wide or (wide[0] != used[0] and 2 * sum(rows[i].width > 1 for i in used) < len(used) - 2):
        titled = len(gaps) == 1 and gaps[0] != used[-1] and " " in rows[used[0]].cells[-1]
        return gaps[0] if titled and gaps[0] - used[0] <= 5 else used[0]
    # Notes such as `Exported,2025-01-31` count as titles only if a gap parts them from a wider table.
    for index in gaps:
        if index in wide and all(rows[above].filled < rows[index].filled for above in range(index)):
            return wide[0] if any(map(is_value, rows[index].cells)) else index
    return wide[0]


def _check_header(names: list[str], line: int, path: Path) -> None:
    for name, count in Counter(name.casefold() for name in names if name).items():
        if count > 1:
            raise BadFile(path, line, f'{count} columns are named "{name}"', "Give each its own name.")
    for name in names:
        if is_value(name) and not re.fullmatch(r"(19|20)\d\d", name):
            cause = f'this row should name the columns, but "{name}" looks like a value'
            raise BadFile(path, line, cause, "Begin the table with a row of column names.")


def _check_edges(body: list[Row], path: Path) -> None:
    """A row of units or of totals would be typed into a program like any record."""
    if len(body) < 2:
        return
    first, second, last = body[0], body[1], body[-1]
    above = [(cell, below) for cell, below in zip_longest(first.cells, second.cells, fillvalue="") if cell]
    if first.filled < second.filled and all(
        is_value(below) and not re.search(r"\d", cell) for cell, below in above
    ):
        raise BadFile(path, first.line, "this row looks like units, not a record", "Remove it.")
    if last.width > 1 and _TOTAL.fullmatch(next(filter(None, last.cells))):
        hint = "Remove it. If it is a record, move it up a row."
        raise BadFile(path, last.line, "this row looks like a total, not a record", hint)
