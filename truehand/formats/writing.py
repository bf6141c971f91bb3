"""Writes rows to an xlsx, CSV or JSON file. The file is replaced whole or not at all."""

from __future__ import annotations

import codecs
import csv
import hashlib
import io
import json
import os
import re
import shutil
import tempfile
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from truehand.formats import delimited, sheets, workbooks
from truehand.formats.data import parse_rows
from truehand.formats.grid import Row
from truehand.formats.tables import MAX_TABLE_BYTES, table_of
from truehand.formats.text import BadFile, FileOptions, decode, parsing, read_bytes

SUFFIXES = (".xlsx", ".xlsm", ".csv", ".tsv", ".json")

_AMOUNT = re.compile(r"-|[-+][$€£¥]?[0-9][0-9.,]*(?:[eE][-+]?[0-9]+)?(?: ?[%$€£¥])?")
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_LOCK_SECONDS = 60

Rows = Sequence[Mapping[str, str]]


class FileInUse(BadFile):
    pass


@dataclass(frozen=True, slots=True)
class Draft:
    """What a file will hold."""

    content: bytes
    base: bytes | None
    """What it held."""
    last_row: str
    """A digest of the last row, as it will read back."""
    alike: int
    """How many rows with that digest the file had before."""


@dataclass(frozen=True, slots=True)
class Output:
    """Its methods block, and raise `BadInput` or `OSError`."""

    path: Path
    rows: Rows
    columns: Sequence[str] = ()
    """The order of a new table's columns, which it has even with no rows."""
    append: bool = True
    options: FileOptions = field(default_factory=FileOptions)

    def draft(self) -> Draft:
        """Everything that can be wrong with the rows or the file is found here, and nothing is changed."""
        path, suffix = self.path, self.path.suffix.lower()
        if suffix not in SUFFIXES:
            raise BadFile(path, None, "rows can be written only to an .xlsx, .csv, .tsv or .json file")
        _require_closed(path)
        base = _content(path)
        old = _Existing.of(base if self.append else None, path, self.options)
        names = list(dict.fromkeys([*self.columns, *(name for row in self.rows for name in row)]))
        known = [*old.names, *(n for n in names if n not in old.names)] if suffix == ".json" else old.names
        header = known or names
        places = {name: _place(name, header, path) for name in names}
        lines = []
        for row in self.rows:
            cells = {places[name]: _clean(value) for name, value in row.items()}
            lines.append([cells.get(index, "") for index in range(len(header))])
        heading = [] if old.names or not header else [[_clean(name) for name in header]]
        if suffix == ".json":
            content = _json(old, [dict(zip(header, line, strict=True)) for line in lines])
        elif suffix in sheets.SUFFIXES:
            with parsing(path, "an xlsx workbook"):
                book = base or workbooks.blank_workbook(self.options.sheet)
                content = workbooks.with_rows(
                    book, heading + lines, path, self.options, clear=not self.append
                )
        else:
            heading, lines = ([[_inert(cell) for cell in line] for line in part] for part in (heading, lines))
            content = _csv(old, heading + lines, path)
        if len(content) > MAX_TABLE_BYTES:
            raise BadFile(path, None, f"would be larger than the limit of {MAX_TABLE_BYTES // 1024:,} kB")
        last_row = _digest(lines[-1]) if lines else ""
        return Draft(content, base, last_row, old.count(last_row))

    def write(self, draft: Draft | None = None) -> bool:
        """Whether the file then reads back as it was written."""
        from filelock import FileLock

        target = Path(os.path.realpath(self.path))
        name = hashlib.sha256(os.fsencode(f"{Path.home()}\0{target}")).hexdigest()[:16]
        with FileLock(Path(tempfile.gettempdir(), f"truehand-{name}.lock"), timeout=_LOCK_SECONDS):
            if draft is None or draft.base != _content(target):  # Another run may have added to it.
                draft = self.draft()
            _replace(target, draft.content)
            return _content(target) == draft.content


def count_alike(path: Path, options: FileOptions, last_row: str) -> int:
    """Set against a draft's `alike`, it tells whether that draft was written."""
    return _Existing.of(_content(path), path, options).count(last_row)


@dataclass(slots=True)
class _Existing:
    data: bytes = b""
    text: str = ""
    encoding: str = "utf-8"
    separator: str = ","
    names: list[str] = field(default_factory=list)
    body: list[list[str]] = field(default_factory=list)

    @classmethod
    def of(cls, data: bytes | None, path: Path, options: FileOptions) -> _Existing:
        suffix, rows = path.suffix.lower(), list[Row]()
        separator = options.delimiter or ("\t" if suffix == ".tsv" else ",")
        found = cls(data or b"", "", options.encoding or "utf-8", separator)
        if data and suffix in sheets.SUFFIXES:
            try:
                rows = sheets.rows_in(data, path, options, computed=False)
            except sheets.NoSuchSheet:
                return found
        elif data:
            found.text, found.encoding = decode(data, path, options)
        if found.text.strip() and suffix == ".json":
            records = parse_rows(found.text, path)
            found.names, found.body = list(records[0] if records else ()), [[*r.values()] for r in records]
        elif found.text.strip():
            rows, separator = delimited.rows_in(found.text, path, options)
            found.separator = separator if separator in found.text else found.separator
        if rows:
            table = table_of(rows, path)
            found.names, found.body = table.names, [row.cells for row in table.body]
        return found

    def count(self, digest: str) -> int:
        return sum(_digest(cells) == digest for cells in self.body)


def _digest(cells: Sequence[str]) -> str:
    return hashlib.sha256("\t".join(cell.strip() for cell in cells).rstrip().encode()).hexdigest()[:16]


def _place(name: str, header: Sequence[str], path: Path) -> int:
    def plain(text: str) -> str:
        return "_".join(text.lstrip("'").casefold().split())

    for spell in (str, plain):
        if (spelt := spell(name)) in (names := [spell(each) for each in header]):
            return names.index(spelt)
    cause = f'has no column "{name}"; its columns are {", ".join(filter(None, header))}'
    raise BadFile(path, None, cause, "Add that column to the file, or write to another file.")


def _clean(value: str) -> str:
    return _UNWRITABLE.sub("\ufffd", value.replace("\r\n", "\n").replace("\r", "\n"))


def _inert(cell: str) -> str:
    """A spreadsheet that opens a CSV file runs whatever looks like a formula, unless an apostrophe leads."""
    first = unicodedata.normalize("NFKC", cell.lstrip()[:1])
    return f"'{cell}" if first in ("=", "+", "-", "@") and not _AMOUNT.fullmatch(cell) else cell


def _csv(old: _Existing, lines: Sequence[Sequence[str]], path: Path) -> bytes:
    """What the file has stays byte for byte, and new lines are written as its own are."""
    added = io.StringIO()
    ending = "\n" if b"\n" in old.data and b"\r" not in old.data else "\r\n"
    added.write(ending if old.text and not old.text.endswith("\n") else "")
    for line in lines:
        # Quotes keep a value whole, and so no formula, whichever separator the reader takes the file to have.
        doubtful = any(re.search(r"[,;\t|]|^\s|\s$", cell) for cell in line)
        quoting: Literal[0, 1] = csv.QUOTE_ALL if doubtful else csv.QUOTE_MINIMAL
        csv.writer(added, delimiter=old.separator, quoting=quoting, lineterminator=ending).writerow(line)
    encoding, text = old.encoding, added.getvalue()
    if old.data.startswith(codecs.BOM_UTF16_BE):
        encoding = "utf-16-be"
    encoder = codecs.getincrementalencoder(encoding)()
    if old.data:
        encoder.encode("")  # which gives the byte order mark
    try:
        content = old.data + encoder.encode(text, final=True)
    except UnicodeEncodeError as error:
        cause = f'is in the encoding {encoding}, which has no "{text[error.start]}"'
        raise BadFile(path, None, cause, "Save it in the UTF-8 encoding.") from None
    # Excel takes UTF-8 for the local code page unless it is marked.
    unmarked = encoding == "utf-8" and old.data.isascii() and not content.isascii()
    return codecs.BOM_UTF8 + content if unmarked else content


def _json(old: _Existing, rows: Rows) -> bytes:
    """The old rows keep their own text, and so their numbers."""
    kept = old.text.rstrip().removesuffix("]").rstrip() if old.body else "["
    added = "".join(f",\n  {json.dumps(row, ensure_ascii=False)}" for row in rows)
    return f"{kept}{added if old.body else added[1:]}\n]\n".encode()


def _content(path: Path) -> bytes | None:
    return read_bytes(path, MAX_TABLE_BYTES) if path.exists() else None


def _require_closed(path: Path) -> None:
    """The program that has it open would not show the new rows, and would drop them when it saves."""
    for lock in (path.with_name(f"~${path.name}"), path.with_name(f".~lock.{path.name}#")):
        if lock.exists():
            raise FileInUse(path, None, "is open in a spreadsheet program", f"Close it, or delete {lock}.")
    if path.exists() and not os.access(path, os.W_OK):
        raise BadFile(path, None, "is read-only")


def _replace(target: Path, content: bytes) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    # Writers take turns, so one name will do, and what a killed one left is cleared by the next.
    staged = target.with_name(f".truehand-{hashlib.sha256(os.fsencode(target.name)).hexdigest()[:12]}.tmp")
    staged.unlink(missing_ok=True)
    try:
        with staged.open("xb") as file:
            if target.exists():
                shutil.copymode(target, staged)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        staged.replace(target)
    finally:
        staged.unlink(missing_ok=True)
    if os.name == "posix":
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
