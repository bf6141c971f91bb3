"""Tables and label-value documents, as spreadsheets and people save them. Values stay text."""

from __future__ import annotations

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from truehand.formats.text import BadFile, read_text
from truehand.formats.yaml import MAX_BYTES, LinedDict, read_yaml

MAX_TABLE_BYTES = 16 * 1024 * 1024
MAX_ROWS = 100_000

_SAMPLE = 200
_HEADINGS = re.compile(r"(label|field|key|字段|标签|项目),(value|值|内容)", re.IGNORECASE)
_TOTAL = re.compile(r"((grand |sub)?totals?|sum|summe|gesamt|[合总總小][计計])[:：]?", re.IGNORECASE)
_VALUE = re.compile(r"[-+$€£¥]?\d[\d\s.,:/-]*|\S+@\S+\.\w+")
"""A cell that is surely not a heading: a number, a date or an address."""


class _Row(NamedTuple):
    line: int
    cells: list[str]
    """Without the empty ones at the end."""
    width: int
    """With them."""

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


def read_rows(path: Path) -> list[dict[str, str]]:
    """The rows under a table's header, each with every column."""
    rows = _table(path)
    header, *body = [row for row in rows[_header_index(rows, path) :] if row.cells]
    names = [" ".join(name.split()) for name in header.cells]
    _check_header(names, header.line, path)
    body = [row for row in body if row.cells != header.cells]  # reports repeat it on each page
    _check_edges(body, path)
    records = []
    for row in body:
        if row.width == 1 and len(names) > 1:
            cause = f'"{row.cells[0]}" stands alone in a table of {len(names)} columns'
            raise BadFile(path, row.line, cause, "Remove notes and totals, or add the missing separators.")
        if len(row.cells) > len(names):
            cause = f"this row has {len(row.cells)} values, but line {header.line} names {len(names)}"
            raise BadFile(path, row.line, cause, 'Put a value that holds the separator in "double quotes".')
        cells = row.cells + [""] * (len(names) - len(row.cells))
        records.append({name: cell for name, cell in zip(names, cells, strict=True) if name})
    return records


def read_pairs(path: Path) -> dict[str, str]:
    """Labels and their values, from JSON, YAML, CSV or lines of `Label: value`."""
    readers = {".json": _json, ".yaml": _yaml, ".yml": _yaml, ".csv": _csv, ".tsv": _csv}
    pairs: dict[str, str] = {}
    for line, label, value in readers.get(path.suffix.lower(), _text)(path):
        label = label.strip()
        if not label:
            raise BadFile(path, line, "a value has no label")
        if label in pairs:
            raise BadFile(path, line, f'the label "{label}" is there twice', "Remove one.")
        if not isinstance(value, str | None):
            raise BadFile(path, line, f'"{label}" holds several values', "Give each label one value.")
        pairs[label] = value or ""
    if not pairs:
        raise BadFile(path, None, "holds no labels with values", 'Write one "Label: value" a line.')
    return pairs


def _table(path: Path) -> list[_Row]:
    text = read_text(path, MAX_TABLE_BYTES)
    if declared := re.match(r'"?sep=(.)"?[,;\t]*\n', text, re.IGNORECASE):
        separator, text = declared[1], text[declared.end() - 1 :]
    else:
        separator = max(",;\t|", key=lambda separator: _fit(text, separator, path))
    rows = list(islice(_split(text, separator, path), MAX_ROWS + 2))
    if len(rows) > MAX_ROWS + 1:
        raise BadFile(path, None, f"has more than the limit of {MAX_ROWS:,} rows", "Split it up.")
    if not any(row.cells for row in rows):
        raise BadFile(path, None, "is empty")
    return rows


def _split(text: str, separator: str, path: Path, *, strict: bool = True) -> Iterator[_Row]:
    lines = io.StringIO(text).readlines()
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    done = 0
    try:
        for raw in reader:
            source = "".join(lines[done : reader.line_num])
            cells = [cell if f'"{cell}"' in source else cell.strip() for cell in raw]
            while cells and not cells[-1]:
                cells.pop()
            yield _Row(done + 1, cells, len(raw))
            done = reader.line_num
    except csv.Error as error:
        if "field limit" in str(error):
            raise BadFile(path, done + 1, "a value is too long, or its quote is never closed") from None
        cause = "a quoted value does not end at a separator"
        raise BadFile(path, done + 1, cause, 'Close the quote, and write a quote inside it as "".') from None


def _fit(text: str, separator: str, path: Path) -> tuple[int, bool]:
    """How many rows a separator splits evenly. Commas lose a tie: they are also in names and numbers."""
    rows = islice(_split(text[:100_000], separator, path, strict=False), _SAMPLE)
    widths = Counter(row.width for row in rows if row.width > 1)
    even = max(widths.values(), default=0)
    if separator == "|" and even < 2:
        return 0, False
    return even, (separator != ",") == bool(even)


def _header_index(rows: list[_Row], path: Path) -> int:
    """Skips blank rows and titles, which fill fewer cells than the table below them."""
    used = [index for index, row in enumerate(rows[:_SAMPLE]) if row.cells]
    used = used or [next(index for index, row in enumerate(rows) if row.cells)]
    wide = [index for index in used if rows[index].filled > 1]
    gaps = [index for before, index in pairwise(used) if index > before + 1]
    if not wide or (wide[0] != used[0] and 2 * sum(rows[i].width > 1 for i in used) < len(used) - 2):
        titled = len(gaps) == 1 and gaps[0] != used[-1] and " " in rows[used[0]].cells[-1]
        return gaps[0] if titled and gaps[0] - used[0] <= 5 else used[0]
    # Notes such as `Exported,2025-01-31` count as titles only if a gap parts them from a wider table.
    for index in gaps:
        if index in wide and all(rows[above].filled < rows[index].filled for above in range(index)):
            return wide[0] if any(map(_VALUE.fullmatch, rows[index].cells)) else index
    return wide[0]


def _check_header(names: list[str], line: int, path: Path) -> None:
    for name, count in Counter(name.casefold() for name in names if name).items():
        if count > 1:
            raise BadFile(path, line, f'{count} columns are named "{name}"', "Give each its own name.")
    for name in names:
        if _VALUE.fullmatch(name) and not re.fullmatch(r"(19|20)\d\d", name):
            cause = f'this row should name the columns, but "{name}" looks like a value'
            raise BadFile(path, line, cause, "Begin the table with a row of column names.")


def _check_edges(body: list[_Row], path: Path) -> None:
    """A row of units or of totals would be typed into a program like any record."""
    if len(body) < 2:
        return
    first, second, last = body[0], body[1], body[-1]
    above = [(cell, below) for cell, below in zip_longest(first.cells, second.cells, fillvalue="") if cell]
    if first.filled < second.filled and all(
        _VALUE.fullmatch(below) and not re.search(r"\d", cell) for cell, below in above
    ):
        raise BadFile(path, first.line, "this row looks like units, not a record", "Remove it.")
    if last.width > 1 and _TOTAL.fullmatch(next(filter(None, last.cells))):
        hint = "Remove it. If it is a record, move it up a row."
        raise BadFile(path, last.line, "this row looks like a total, not a record", hint)


_Pairs = Iterable[tuple[int | None, str, Any]]


def _json(path: Path) -> _Pairs:
    text = read_text(path, MAX_BYTES)
    try:
        data = json.loads(text, object_pairs_hook=tuple, parse_int=str, parse_float=str, parse_constant=str)
    except json.JSONDecodeError as error:
        hint = 'JSON needs straight "double quotes", doubled backslashes and no comma after the last item.'
        raise BadFile(path, error.lineno, f"this is not valid JSON: {error.msg}", hint) from None
    except RecursionError:
        raise BadFile(path, None, "is nested too deeply") from None
    data = data[0] if isinstance(data, list) and len(data) == 1 else data
    if not isinstance(data, tuple):
        raise BadFile(path, 1, "should hold one object of labels and values")
    for label, value in data:
        at = text.rfind(json.dumps(label, ensure_ascii=False))
        line = text.count("\n", 0, at) + 1 if at >= 0 else None
        yield line, label, json.dumps(value) if isinstance(value, bool) else value


def _yaml(path: Path) -> _Pairs:
    data = read_yaml(path)
    data = data[0] if isinstance(data, list) and len(data) == 1 else data
    if isinstance(data, LinedDict):
        return [(data.lines[label], label, value) for label, value in data.items()]
    if isinstance(data, list):
        raise BadFile(path, 1, "should hold labels and values, not a list")
    return _text(path)


def _csv(path: Path) -> _Pairs:
    """Labels go down the first column, or across a header with one row of values below it."""
    rows = [row for row in _table(path) if row.cells]
    if max(len(row.cells) for row in rows) > 2:
        records = read_rows(path)
        if len(records) != 1:
            cause = f"has {len(records)} rows of values, and a form takes one"
            raise BadFile(path, None, cause, "Use for_each to enter one row after another.")
        return [(None, label, value) for label, value in records[0].items()]
    rows = [row for row in rows if row.width > 1]
    if rows and _HEADINGS.fullmatch(",".join(rows[0].cells)):
        del rows[0]
    elif len(rows) == 2 and len(rows[0].cells) == 2:
        (first, second), below = rows[0].cells, rows[1].cells
        if _VALUE.fullmatch(below[0]):
            return [(rows[1].line, *pair) for pair in zip((first, second), [*below, ""], strict=False)]
        if not _VALUE.fullmatch(second) and not first.endswith((":", "：")):
            cause = f'"{second}" could be a label or the value of "{first}"'
            raise BadFile(path, rows[0].line, cause, 'Write one pair a row, under a header "label,value".')
    return [(row.line, row.cells[0].rstrip(":："), "".join(row.cells[1:])) for row in rows]


def _text(path: Path) -> _Pairs:
    """Lines without a colon are headings; one indented under a pair continues its value."""
    pairs: list[tuple[int, str, str]] = []
    margin: int | None = None
    for number, line in enumerate(read_text(path, MAX_BYTES).split("\n"), 1):
        indent = len(line) - len(line.lstrip())
        content = re.sub(r"^[-*•]\s+", "", line.strip())
        label, *value = re.split(r"\s*[:：]|\t", content, maxsplit=1)
        if not content or content.startswith("#"):
            margin = None
        elif margin is not None and indent > margin and not value:
            first, label, earlier = pairs.pop()
            pairs.append((first, label, f"{earlier}\n{content}".strip()))
        elif value:
            pairs.append((number, label, value[0].strip()))
            margin = indent
        elif margin is not None and re.search(r"\w", content):
            hint = "Indent it to continue the value above, or put a blank line before a heading."
            raise BadFile(path, number, f'"{content}" is not "Label: value"', hint)
    return pairs
