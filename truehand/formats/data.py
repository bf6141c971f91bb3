"""Rows, and labels with values, from files as programs and people save them. Values stay text."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from truehand.formats import documents, sheets
from truehand.formats.grid import MAX_ROWS, Row, is_value
from truehand.formats.tables import MAX_TABLE_BYTES, records_of, rows_in, table_of
from truehand.formats.text import BadFile, FileOptions, decode, read_bytes, read_text
from truehand.formats.yaml import MAX_BYTES, LinedDict, parse_yaml

TABLES = (".csv", ".tsv", *sheets.SUFFIXES)

_HEADINGS = re.compile(r"(label|field|key|字段|标签|项目),(value|值|内容)", re.IGNORECASE)
_Pairs = Iterable[tuple[int | None, str, Any]]


def read_rows(path: Path, options: FileOptions | None = None) -> list[dict[str, str]]:
    """The rows under a table's header, each with every column."""
    data, options = read_bytes(path, MAX_TABLE_BYTES), options or FileOptions()
    if path.suffix.lower() == ".json":
        return parse_rows(decode(data, path, options)[0], path)
    return records_of(table_of(rows_in(data, path, options), path), path)


def parse_rows(text: str, source: Path | str) -> list[dict[str, str]]:
    """From a JSON list of objects, which is also how a variable holds rows."""
    data = _parse_json(text, source)
    if not isinstance(data, list) or not all(isinstance(each, tuple) for each in data):
        raise BadFile(source, None, 'should hold a list of rows, such as [{"payee": "Ada"}]')
    if len(data) > MAX_ROWS:
        raise BadFile(source, None, f"has more than the limit of {MAX_ROWS:,} rows", "Split it up.")
    rows = [_unique(((None, label, value) for label, value in each), source) for each in data]
    blank = {name: "" for row in rows for name in row}
    return [blank | row for row in rows]


def rows_text(rows: Iterable[dict[str, str]]) -> str:
    return json.dumps(list(rows), ensure_ascii=False)


def read_pairs(path: Path, options: FileOptions | None = None) -> dict[str, str]:
    """Labels and their values, from JSON, YAML, a table, a document or lines of `Label: value`."""
    suffix, options = path.suffix.lower(), options or FileOptions()
    if suffix in TABLES:
        found = _table(rows_in(read_bytes(path, MAX_TABLE_BYTES), path, options), path)
    elif suffix in documents.SUFFIXES:
        found = [(None, *pair) for pair in documents.pairs_in(documents.text_of(path))]
    else:
        reader = {".json": _json, ".yaml": _yaml, ".yml": _yaml}.get(suffix, _text)
        found = reader(read_text(path, MAX_BYTES, options), path)
    if pairs := _unique(found, path):
        return pairs
    raise BadFile(path, None, "holds no labels with values", 'Write one "Label: value" a line.')


def _unique(found: _Pairs, path: Path | str) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for line, label, value in found:
        label = label.strip()
        if not label:
            raise BadFile(path, line, "a value has no label")
        if label in pairs:
            raise BadFile(path, line, f'the label "{label}" is there twice', "Remove one.")
        if not isinstance(value, str | bool | None):
            raise BadFile(path, line, f'"{label}" holds several values', "Give each label one value.")
        pairs[label] = json.dumps(value) if isinstance(value, bool) else value or ""
    return pairs


def _parse_json(text: str, path: Path | str) -> Any:
    """Objects become tuples of pairs, and numbers stay as they are written."""
    try:
        return json.loads(text, object_pairs_hook=tuple, parse_int=str, parse_float=str, parse_constant=str)
    except json.JSONDecodeError as error:
        hint = 'JSON needs straight "double quotes", doubled backslashes and no comma after the last item.'
        raise BadFile(path, error.lineno, f"this is not valid JSON: {error.msg}", hint) from None
    except RecursionError:
        raise BadFile(path, None, "is nested too deeply") from None


def _json(text: str, path: Path) -> _Pairs:
    data = _parse_json(text, path)
    data = data[0] if isinstance(data, list) and len(data) == 1 else data
    if not isinstance(data, tuple):
        raise BadFile(path, 1, "should hold one object of labels and values")
    for label, value in data:
        at = text.rfind(json.dumps(label, ensure_ascii=False))
        line = text.count("\n", 0, at) + 1 if at >= 0 else None
        yield line, label, value


def _yaml(text: str, path: Path) -> _Pairs:
    data = parse_yaml(text, path)
    data = data[0] if isinstance(data, list) and len(data) == 1 else data
    if isinstance(data, LinedDict):
        return [(data.lines[label], label, value) for label, value in data.items()]
    if isinstance(data, list):
        raise BadFile(path, 1, "should hold labels and values, not a list")
    return _text(text, path)


def _table(rows: list[Row], path: Path) -> _Pairs:
    """Labels go down the first column, or across a header with one row of values below it."""
    if not rows or max(len(row.cells) for row in rows) > 2:
        records = records_of(table_of(rows, path), path)
        if len(records) != 1:
            cause = f"has {len(records)} rows of values, and a form takes one"
            raise BadFile(path, None, cause, "Use for_each to enter one row after another.")
        return [(None, label, value) for label, value in records[0].items()]
    rows = [row for row in rows if row.cells and row.width > 1]
    if rows and _HEADINGS.fullmatch(",".join(rows[0].cells)):
        del rows[0]
    elif len(rows) == 2 and len(rows[0].cells) == 2:
        (first, second), below = rows[0].cells, rows[1].cells
        if is_value(below[0]):
            return [(rows[1].line, *pair) for pair in zip((first, second), [*below, ""], strict=False)]
        if not is_value(second) and not first.endswith((":", "：")):
            cause = f'"{second}" could be a label or the value of "{first}"'
            raise BadFile(path, rows[0].line, cause, 'Write one pair a row, under a header "label,value".')
    return [(row.line, row.cells[0].rstrip(":："), "".join(row.cells[1:])) for row in rows]


def _text(text: str, path: Path) -> _Pairs:
    """Lines without a colon are headings; one indented under a pair continues its value."""
    pairs: list[tuple[int, str, str]] = []
    margin: int | None = None
    for number, line in enumerate(text.split("\n"), 1):
        indent = len(line) - len(line.lstrip())
        content = re.sub(r"^[-*•]\s+", "", line.strip())
        label, *value = re.split(r"(?<!\s)\s*+[:：]|\t", content, maxsplit=1)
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
