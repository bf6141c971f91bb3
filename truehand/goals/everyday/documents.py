"""The document that a form is filled from."""

from __future__ import annotations

import html
import re
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path

from truehand.formats.data import read_pairs
from truehand.formats.text import BadFile, read_text
from truehand.formats.yaml import MAX_BYTES

_OFFICE = {".docx": "word/document.xml", ".odt": "content.xml"}
_STRUCTURED = (".json", ".yaml", ".yml", ".csv", ".tsv")
_LARGEST_XML = 8 * MAX_BYTES
_LONGEST_LABEL = 60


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
    is_office = path.suffix.lower() in _OFFICE
    text = _office_text(path) if is_office else read_text(path, MAX_BYTES)
    if not text.strip():
        raise BadFile(path, None, "is empty")
    try:
        pairs = _pairs_in(text, path) if is_office else read_pairs(path)
    except BadFile as error:
        if path.suffix.lower() in _STRUCTURED:
            raise
        return Document(text, {}, f"{error.message}.")
    if path.suffix.lower() in _STRUCTURED or any(len(label) <= _LONGEST_LABEL for label in pairs):
        return Document(text, pairs)
    return Document(text, {}, f'{path} has no lines of "Label: value".')


def _pairs_in(text: str, path: Path) -> dict[str, str]:
    lines = (re.fullmatch(r"\s*([^:：\t]+?)\s*[:：\t]\s*(.*?)\s*", line) for line in text.split("\n"))
    found = [(line[1], line[2]) for line in lines if line]
    if len(dict(found)) < len(found):
        raise BadFile(path, None, "has a label twice")
    return dict(found)


def _office_text(path: Path) -> str:
    """A paragraph is a line, and so is a table's row, with tabs between its cells."""
    try:
        with zipfile.ZipFile(path) as archive, archive.open(_OFFICE[path.suffix.lower()]) as part:
            data = part.read(_LARGEST_XML + 1)
    except OSError as error:
        raise BadFile(path, None, f"cannot be read: {error.strerror}") from None
    except (zipfile.BadZipFile, zlib.error, KeyError, RuntimeError):
        raise BadFile(path, None, f"this is not a {path.suffix} document, or it is damaged") from None
    if len(data) > _LARGEST_XML:
        raise BadFile(path, None, "is too long for a form's values")
    xml = re.sub(
        r"(?s)<(w:delText|w:instrText|text:tracked-changes)\b.*?</\1>|>\s*\n\s*(?=<)",
        lambda found: "" if found[1] else ">",
        data.decode(errors="replace"),
    )
    xml = re.sub(r"</(?:w|text):p></(?:w:tc|table:table-cell)>|<(?:w|text):tab/>", "\t", xml)
    xml = re.sub(r"</(?:w:p|text:[ph]|w:tr|table:table-row)>|<(?:w:br|text:line-break)/>", "\n", xml)
    return html.unescape(re.sub(r"<[^>]*>", "", re.sub(r"<text:s\b[^>]*/>", " ", xml)))
