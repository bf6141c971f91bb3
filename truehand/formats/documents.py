"""The text of a Word, OpenDocument or PDF file, and the labels with values in it."""

from __future__ import annotations

import io
import logging
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from truehand.formats import packages
from truehand.formats.packages import Element
from truehand.formats.text import BadFile, parsing, read_bytes

SUFFIXES = (".docx", ".odt", ".pdf")
LONGEST_LABEL = 60

_LARGEST_FILE = 64 * 1024 * 1024
_LONGEST_TEXT = 1_000_000
_LABEL = re.compile(rf"([^:：\t]{{1,{LONGEST_LABEL}}}?) *(?:：|:(?!//)(?!(?<=\d:)\d\d))(.*)", re.DOTALL)
"""The colon of a time or of an address parts nothing."""


def text_of(path: Path) -> str:
    """A paragraph is a line, and so is a table's row, with tabs between its cells."""
    data, suffix = read_bytes(path, _LARGEST_FILE), path.suffix.lower()
    lines, length = [], 0
    with parsing(path, f"a {suffix} document"):
        if suffix == ".pdf":
            found = _pdf(data)
        else:
            part = "word/document.xml" if suffix == ".docx" else "content.xml"
            root = packages.parsed(packages.opened(data, path).read(part))
            found = _lines(root, _word_text if suffix == ".docx" else packages.open_document_text)
        for line in found:
            lines.append(line.rstrip(" "))
            if (length := length + len(line)) > _LONGEST_TEXT:
                raise BadFile(path, None, f"has more than the limit of {_LONGEST_TEXT:,} characters")
    if not (text := "\n".join(lines)).strip():
        raise BadFile(path, None, "has no text; a scan has only pictures" if suffix == ".pdf" else "is empty")
    return text


def pairs_in(text: str) -> list[tuple[str, str]]:
    """From `Label: value`, of which a line may have several, and from rows of two cells."""
    pairs = []
    for line in text.split("\n"):
        cells = [cell.strip() for cell in line.split("\t")]
        filled = [cell for cell in cells if cell]
        labelled = [_LABEL.fullmatch(cell) for cell in filled]
        if filled and not labelled[0] and 2 in (len(cells), len(filled)):
            pairs += [(filled[0], "".join(filled[1:]))] if len(filled[0]) <= LONGEST_LABEL else []
            continue
        for index, found in enumerate(labelled):
            if found and not (index and _awaits_value(labelled[index - 1], found)):
                follows = index + 1 < len(filled) and _awaits_value(found, labelled[index + 1])
                pairs.append((found[1].strip(), filled[index + 1] if follows else found[2].strip()))
    return list(dict.fromkeys(pairs))  # A letterhead comes again on each page.


def _awaits_value(label: re.Match[str] | None, following: re.Match[str] | None) -> bool:
    return bool(label and not label[2].strip() and not following)


def _lines(element: Element, paragraph: Callable[[Element], str]) -> Iterator[str]:
    for child in element:
        name = _name(child)
        if name in ("tr", "table-row"):
            cells = [
                list(_lines(cell, paragraph)) for cell in child if _name(cell) in ("tc", "table-cell", "sdt")
            ]
            yield "\t".join(" ".join(" ".join(lines).split()) for lines in cells)
        elif name in ("p", "h"):
            yield paragraph(child)
            yield from _lines(child, paragraph)  # those in text boxes
        elif name not in ("tracked-changes", "annotation", "note", "Fallback"):
            yield from _lines(child, paragraph)


def _word_text(element: Element) -> str:
    signs = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
    return "".join(
        (child.text or "") if _name(child) == "t" else signs.get(_name(child)) or _word_text(child)
        for child in element
        if _name(child) not in ("pPr", "moveFrom", "txbxContent")
    )


def _name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def _pdf(data: bytes) -> Iterator[str]:
    import pypdf

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # It reports every flaw that it gets round.
    reader = pypdf.PdfReader(io.BytesIO(data))
    for page in reader.pages:
        if page.get_contents() is not None:
            for line in page.extract_text(extraction_mode="layout").split("\n"):
                yield re.sub(r" {3,}", "\t", line.strip()).replace("  ", " ")
    for name, field in (reader.get_fields() or {}).items():
        if isinstance(value := field.value, str):
            value = value.removeprefix("/") if field.field_type == "/Btn" else value
            yield f"{field.alternate_name or name}\t{' '.join(value.split())}"
