"""The document that a form is filled from."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from truehand.formats import documents
from truehand.formats.data import TABLES, read_pairs, read_rows
from truehand.formats.text import BadFile, read_text
from truehand.formats.yaml import MAX_BYTES

_STRUCTURED = (".json", ".yaml", ".yml", *TABLES)


@dataclass(frozen=True, slots=True)
class Document:
    text: str
    pairs: dict[str, str]
    """Empty for prose."""
    why_not_pairs: str = ""

    @property
    def prose(self) -> str:
        """The lines that belong to no pair."""
        known = [part for pair in self.pairs.items() for text in pair for part in text.split("\n") if part]
        return " ".join(line for line in self.text.split("\n") if not any(part in line for part in known))


def read_document(path: Path) -> Document:
    """It blocks. Raises `BadInput` for a file that is no use even to a model."""
    suffix = path.suffix.lower()
    if suffix in _STRUCTURED:
        pairs = read_pairs(path)
        return Document("\n".join(f"{label}: {value}" for label, value in pairs.items()), pairs)
    text = documents.text_of(path) if suffix in documents.SUFFIXES else read_text(path, MAX_BYTES)
    if not text.strip():
        raise BadFile(path, None, "is empty")
    try:
        pairs = read_pairs(path)
    except BadFile as error:
        return Document(text, {}, f"{error.message}.")
    if any(len(label) <= documents.LONGEST_LABEL for label in pairs):
        return Document(text, pairs)
    return Document(text, {}, f'{path} has no lines of "Label: value".')


def rows_of(path: Path) -> list[list[str]]:
    """A table's header and rows, or each line of a text as a row of one cell. It blocks."""
    suffix = path.suffix.lower()
    if suffix in TABLES:
        with suppress(BadFile):
            if rows := read_rows(path):
                return [list(rows[0]), *(list(row.values()) for row in rows)]
    text = documents.text_of(path) if suffix in documents.SUFFIXES else read_text(path, MAX_BYTES)
    return [line.split("\t") for line in text.splitlines() if line.strip()]
