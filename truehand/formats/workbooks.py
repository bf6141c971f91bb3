"""Puts rows into an xlsx workbook.

Only the parts that must change are touched, and the rest are copied as they are. openpyxl would rewrite the
whole file, without its shapes, many of its charts and the results of its formulas.
"""

from __future__ import annotations

import io
import posixpath
import re
import zipfile
from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path

from truehand.formats import packages, sheets
from truehand.formats.packages import Element
from truehand.formats.text import BadFile, FileOptions

_RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_WORKSHEET = "application/vnd.openxmlformats-officedocument.spreadsheetml.worksheet+xml"
_NUMBER = re.compile(r"-?(0|[1-9][0-9]*|[1-9][0-9]{0,2}(?:,[0-9]{3})+(?=\.|(?<=,...,...)))(\.[0-9]+)?")
"""`007` is text, and so is `1,234`, which may be one and a bit."""
_EXACT_DIGITS, _GENERAL_DIGITS = 15, 11
_SHEET_NAME = re.compile(r"(?!')[^\[\]:*?/\\]{1,31}(?<!')")
_LONGEST_CELL = 32_767
_FIRST_OWN_FORMAT = 164


def blank_workbook(sheet: str | None) -> bytes:
    import openpyxl

    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.active.title = sheet if sheet and _SHEET_NAME.fullmatch(sheet) else "Sheet1"
    book.save(saved)
    return saved.getvalue()


def with_rows(
    data: bytes, rows: Sequence[Sequence[str]], path: Path, options: FileOptions, *, clear: bool
) -> bytes:
    """The workbook with these rows below the sheet's last value or formula; with `clear`, with only these."""
    book = _Workbook(data, path)
    name = book.sheet(options)
    sheet = book.part(name)
    grid = sheet.find("{*}sheetData")
    if clear:
        grid.clear()
        book.forget_calculation_order()
    numbered, number = {}, 0
    for row in grid:
        numbered[number := int(row.get("r", number + 1))] = row
    used = (n for n, row in numbered.items() if any(len(cell) and _has_content(cell) for cell in row))
    last = max(used, default=0)
    for number, values in enumerate(rows, last + 1):
        if number not in numbered:  # Otherwise somebody has formatted it in advance.
            numbered[number] = _add(grid, "row", r=number)
        book.fill(numbered[number], number, values)
    grid[:] = [numbered[number] for number in sorted(numbered)]
    for size in sheet.findall("{*}dimension"):
        size.set("ref", f"A1:{_last_column(size.get('ref'), rows)}{max(numbered, default=1)}")
    for table in (sheet, *(book.part(each) for each in book.related(name, "table").values())):
        for ranged in table.iter("{*}table", "{*}autoFilter"):
            if not table.get("totalsRowCount", "0").strip("0"):
                ranged.set("ref", re.sub(rf"(?<=[A-Z]){last}$", str(last + len(rows)), ranged.get("ref", "")))
    return book.saved()


class _Workbook:
    def __init__(self, data: bytes, path: Path) -> None:
        self._path, self._archive = path, packages.opened(data, path)
        self._parts: dict[str, Element] = {}
        self._dropped: set[str] = set()
        self._styles: dict[str, int] = {}
        (self._main,) = self.related("", "officeDocument").values()

    def part(self, name: str) -> Element:
        """It is saved with whatever changes the caller makes."""
        if name not in self._parts:
            self._parts[name] = packages.parsed(self._archive.read(name))
        return self._parts[name]

    def related(self, name: str, kind: str) -> dict[str, str]:
        """The parts of that kind to which a part refers, by their ids."""
        if _relations_of(name) not in self._archive.namelist():
            return {}
        folder = f"/{posixpath.dirname(name)}"
        return {
            each.get("Id"): posixpath.normpath(posixpath.join(folder, each.get("Target"))).lstrip("/")
            for each in self.part(_relations_of(name))
            if each.get("Type").endswith(f"/{kind}")
        }

    def sheet(self, options: FileOptions) -> str:
        """The name of its part. A sheet that is not there is added."""
        main, parts = self.part(self._main), self.related(self._main, "worksheet")
        for settings in main.findall("{*}calcPr"):
            settings.set("fullCalcOnLoad", "1")  # A sum may take in the new rows.
        listed = main.find("{*}sheets")
        entries = [each for each in listed if each.get(f"{{{_RELATIONS}}}id") in parts]
        names = [(each.get("name"), each.get("state", "visible") == "visible") for each in entries]
        try:
            return parts[entries[sheets.chosen(names, self._path, options)].get(f"{{{_RELATIONS}}}id")]
        except sheets.NoSuchSheet:
            number = max(int(each.get("sheetId")) for each in listed) + 1
        if not _SHEET_NAME.fullmatch(options.sheet or ""):
            raise BadFile(self._path, None, "a sheet's name has at most 31 characters, and none of []:*?/\\")
        target = f"worksheets/truehand{number}.xml"
        name = posixpath.join(posixpath.dirname(self._main), target)
        _add(listed, "sheet", name=options.sheet, sheetId=number).set(f"{{{_RELATIONS}}}id", f"th{number}")
        relations = self.part(_relations_of(self._main))
        _add(relations, "Relationship", Id=f"th{number}", Type=f"{_RELATIONS}/worksheet", Target=target)
        _add(self.part("[Content_Types].xml"), "Override", PartName=f"/{name}", ContentType=_WORKSHEET)
        empty = f'<worksheet xmlns="{main.nsmap[main.prefix]}"><sheetData/></worksheet>'
        self._parts[name] = packages.parsed(empty.encode())
        return name

    def forget_calculation_order(self) -> None:
        """Excel calls a file damaged if that list names a cell with no formula. It makes a new list."""
        for key, name in self.related(self._main, "calcChain").items():
            self._dropped.add(name)
            for index in (self.part(_relations_of(self._main)), self.part("[Content_Types].xml")):
                index[:] = [e for e in index if e.get("Id") != key and e.get("PartName") != f"/{name}"]

    def fill(self, row: Element, number: int, values: Sequence[str]) -> None:
        from openpyxl.utils import get_column_letter

        cells = {cell.get("r"): cell for cell in row if cell.get("r")}
        for column, value in enumerate(values, 1):
            if len(value) > _LONGEST_CELL:
                raise BadFile(
                    self._path, number, f"a cell cannot hold more than {_LONGEST_CELL:,} characters"
                )
            if value:
                address = f"{get_column_letter(column)}{number}"
                style = cells[address].get("s", "0") if address in cells else "0"
                cells[address] = self._cell(row, address, value, style)
        row[:] = [cells[address] for address in sorted(cells, key=lambda each: (len(each), each))]
        row.attrib.pop("spans", None)

    def _cell(self, row: Element, address: str, value: str, style: str) -> Element:
        """Text is marked as text, so that none is ever a formula."""
        number, digits = _NUMBER.fullmatch(value), sum(map(str.isdigit, value))
        if not number or digits > _EXACT_DIGITS or (not value.strip("-0.") and value.startswith("-")):
            cell = _add(row, "c", r=address, s=style, t="inlineStr")
            text = _add(_add(cell, "is"), "t")
            text.text = value
            text.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
            return cell
        if style == "0" and (number[2] or "," in value or digits > _GENERAL_DIGITS):
            code = ("#,##0" if "," in value else "0") + re.sub(r"\d", "0", number[2] or "")
            style = str(self._style(code))
        cell = _add(row, "c", r=address, s=style)
        _add(cell, "v").text = value.replace(",", "")
        return cell

    def _style(self, code: str) -> int:
        """One that shows a number with the digits that it came with."""
        if code in self._styles or not (names := self.related(self._main, "styles")):
            return self._styles.get(code, 0)
        styles = self.part(*names.values())
        if (formats := styles.find("{*}numFmts")) is None:
            styles.insert(0, formats := _add(styles, "numFmts"))
        known = {each.get("formatCode"): int(each.get("numFmtId")) for each in formats}
        if code not in known:
            known[code] = max([_FIRST_OWN_FORMAT - 1, *known.values()]) + 1
            _add(formats, "numFmt", numFmtId=known[code], formatCode=code)
        looks = styles.find("{*}cellXfs")
        wanted = deepcopy(looks[0])
        wanted.attrib.update({"numFmtId": str(known[code]), "applyNumberFormat": "1"})
        if all(dict(each.attrib) != dict(wanted.attrib) for each in looks):
            looks.append(wanted)
        for counted in (formats, looks):
            counted.set("count", str(len(counted)))
        self._styles[code] = [dict(each.attrib) for each in looks].index(dict(wanted.attrib))
        return self._styles[code]

    def saved(self) -> bytes:
        from lxml import etree

        output = io.BytesIO()
        with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
            for name in dict.fromkeys([*self._archive.namelist(), *self._parts]):
                if name in self._parts:
                    content = etree.tostring(self._parts[name], encoding="UTF-8", standalone=True)
                    archive.writestr(name, content)
                elif name not in self._dropped:
                    archive.writestr(name, self._archive.read(name))
        return output.getvalue()


def _add(parent: Element, tag: str, /, **attributes: object) -> Element:
    namespace = parent.tag.rpartition("}")[0]
    child = parent.makeelement(f"{namespace}}}{tag}", {key: str(value) for key, value in attributes.items()})
    parent.append(child)
    return child


def _has_content(cell: Element) -> bool:
    return cell.find("{*}f") is not None or any(cell.itertext())


def _relations_of(name: str) -> str:
    folder, file = posixpath.split(name)
    return posixpath.join(folder, "_rels", f"{file}.rels")


def _last_column(size: str, rows: Sequence[Sequence[str]]) -> str:
    from openpyxl.utils import get_column_letter, range_boundaries

    return str(get_column_letter(max([range_boundaries(size)[2] or 1, *map(len, rows)])))
