"""Splits CSV text into cells."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from truehand.formats.grid import SAMPLE, Row, gathered, is_value
from truehand.formats.text import BadFile, FileOptions

_SEPARATORS = ",;\t|"
_SAMPLE_CHARACTERS = 100_000


def rows_in(text: str, path: Path, options: FileOptions) -> tuple[list[Row], str]:
    """The rows, and the separator."""
    separator = options.delimiter
    if declared := re.match(r'"?sep=(.)"?[,;\t]*\n', text, re.IGNORECASE):
        separator, text = separator or declared[1], text[declared.end() - 1 :]
    if separator is None:
        separator = max(_SEPARATORS, key=lambda separator: _fit(_sample(text, separator, path), separator))
        if _is_punctuation(text, separator, path, options):
            options.notes.append(
                f'{path.name} was read as one column whose values have "{separator}" in them.'
            )
            separator = next((each for each in ";,\t" if each not in text), "\x1f")
    return gathered(_split(text, separator, path), path), separator


def _split(text: str, separator: str, path: Path, *, strict: bool = True) -> Iterator[Row]:
    lines = io.StringIO(text).readlines()
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    done = 0
    try:
        for raw in reader:
            quoted = set("".join(lines[done : reader.line_num]).split('"')[1:-1])
            yield Row.of(done + 1, [cell if cell in quoted else cell.strip() for cell in raw])
            done = reader.line_num
    except csv.Error as error:
        if "field limit" in str(error):
            raise BadFile(path, done + 1, "a value is too long, or its quote is never closed") from None
        cause = "a quoted value does not end at a separator"
        raise BadFile(path, done + 1, cause, 'Close the quote, and write a quote inside it as "".') from None


def _sample(text: str, separator: str, path: Path) -> list[Row]:
    rows = _split(text[:_SAMPLE_CHARACTERS], separator, path, strict=False)
    return list(islice((row for row in rows if row.width), SAMPLE))


def _fit(rows: list[Row], separator: str) -> tuple[int, bool]:
    """How many rows a separator splits evenly. Commas lose a tie: they are also in names and numbers."""
    widths = Counter(row.width for row in rows if row.width > 1)
    even = max(widths.values(), default=0)
    if separator == "|" and even < 2:
        return 0, False
    return even, (separator != ",") == bool(even)


def _is_punctuation(text: str, separator: str, path: Path, options: FileOptions) -> bool:
    """A spreadsheet saves one column with no separator at all, and so does not quote `Berg, Anna`.

    The other reading is that the first line is a title, and the first line that splits is the header.
    """
    rows = [row for row in _sample(text, separator, path) if row.cells]
    split = [row for row in rows if row.width > 1]
    if not rows or rows[0].width > 1 or not split:
        return False

    def plain(name: str) -> str:
        return name.casefold().replace(" ", "_")

    header, *below = split
    used, before = set(map(plain, options.columns)), rows[: rows.index(header)]
    if used & set(map(plain, header.cells)):
        return False
    if any(used == {plain(row.cells[0])} for row in before):
        return True
    above = before[-1]
    values_below = any(is_value(cell) for row in below for cell in row.cells)
    heads_a_table = header.line > above.line + 1 or (values_below and not any(map(is_value, header.cells)))
    return not heads_a_table and not re.search(f"{re.escape(separator)}(?![ \xa0])", text)
