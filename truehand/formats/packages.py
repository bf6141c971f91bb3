"""The zip archives of XML that office programs save."""

from __future__ import annotations

import io
import zipfile
from pathlib import Path
from typing import Any

from truehand.formats.text import BadFile

Element = Any
"""One of lxml's, which has no type annotations."""

_LARGEST_UNPACKED = 256 * 1024 * 1024
_LONGEST_SPACE = 1000
_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"


def opened(data: bytes, path: Path) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(io.BytesIO(data))
    if sum(member.file_size for member in archive.infolist()) > _LARGEST_UNPACKED:
        raise BadFile(path, None, f"unpacks to more than {_LARGEST_UNPACKED >> 20} MB", "Split it up.")
    return archive


def parsed(data: bytes) -> Element:
    from lxml import etree

    return etree.fromstring(data, etree.XMLParser(resolve_entities=False))


def open_document_text(element: Element) -> str:
    """The text of one paragraph in OpenDocument, without its comments and footnotes."""
    parts = [element.text or ""]
    for child in element:
        name = str(child.tag).removeprefix(_TEXT)
        if name == "s":
            parts.append(" " * min(int(child.get(f"{_TEXT}c", 1)), _LONGEST_SPACE))
        elif name != "note" and not name.startswith("{"):
            parts.append({"tab": "\t", "line-break": "\n"}.get(name) or open_document_text(child))
        parts.append(child.tail or "")
    return "".join(parts)
