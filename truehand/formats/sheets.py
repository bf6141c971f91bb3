"""The cells of an xlsx, xls or ods sheet, as the sheet shows them."""

from __future__ import annotations

import io
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from truehand.formats import packages
from truehand.formats.grid import MAX_COLUMNS, MAX_ROWS, Row, gathered
from truehand.formats.number_formats import BY_LOCALE, shown
from truehand.formats.text import ZIP, BadFile, FileOptions, parsing

SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_Choose = Callable[[Sequence[tuple[str, bool]]], int]
"""Picks a sheet from the names of all, each with whether it is visible."""

# They are about what openpyxl would lose on saving, and it saves no user's workbook.
warnings.filterwarnings("ignore", module=r"openpyxl\.")


class NoSuchSheet(BadFile):
    pass


def rows_in(data: bytes, path: Path, options: FileOptions, *, computed: bool = True) -> list[Row]:
    """Without `computed`, a formula that has no saved result is an empty cell."""

    def choose(sheets: Sequence[tuple[str, bool]]) -> int:
        return chosen(sheets, path, options)

    with parsing(path, "a spreadsheet"):
        if not data.startswith(ZIP):
            found = _xls(data, choose)
        elif "content.xml" in (archive := packages.opened(data, path)).namelist():
            found = _ods(packages.parsed(archive.read("content.xml")), choose)
        else:
            found = _xlsx(data, choose, path, computed)
        rows = gathered((Row.of(line, [cell.strip() for cell in cells]) for line, cells in found), path)
    # Every row of a sheet is as wide as the sheet, except a note that stands apart from the table.
    widest = max((len(row.cells) for row in rows), default=0)
    return [
        row._replace(width=1 if row.filled == 1 and index and not rows[index - 1].cells else widest)
        for index, row in enumerate(rows)
    ]


def chosen(sheets: Sequence[tuple[str, bool]], path: Path, options: FileOptions) -> int:
    """The sheet that is named, or else the first that is visible."""
    names = [name.strip().casefold() for name, _ in sheets]
    visible = [index for index, (_, shows) in enumerate(sheets) if shows] or [0]
    if options.sheet is None:
        if len(visible) > 1:
            options.notes.append(
                f'{path.name} has {len(visible)} sheets, and the first, "{sheets[visible[0]][0]}", was used.'
            )
        return visible[0]
    if options.sheet.strip().casefold() not in names:
        listed = ", ".join(f'"{name}"' for name, _ in sheets)
        raise NoSuchSheet(path, None, f'has no sheet "{options.sheet}"; its sheets are {listed}')
    return names.index(options.sheet.strip().casefold())


def _xlsx(data: bytes, choose: _Choose, path: Path, computed: bool) -> Iterator[tuple[int, list[str]]]:
    import openpyxl
    from openpyxl.cell.read_only import ReadOnlyCell
    from openpyxl.utils.datetime import MAC_EPOCH, to_excel

    def cells_of(book: Any) -> Any:
        book.worksheets[index].reset_dimensions()  # Many programs write a wrong size.
        return book.worksheets[index].iter_rows()

    def text(cell: Any) -> str:
        if cell.value is None or isinstance(cell.value, str | bool):
            return _plain(cell.value)
        number = cell.value if isinstance(cell.value, int | float) else to_excel(cell.value, book.epoch)
        code = BY_LOCALE.get(cell.style_array.numFmtId) or cell.number_format
        return shown(number, code, date1904=book.epoch == MAC_EPOCH)

    blank: set[tuple[int, int]] = set()
    with closing(openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)) as book:
        index = choose([(sheet.title, sheet.sheet_state == "visible") for sheet in book.worksheets])
        for line, cells in enumerate(cells_of(book), 1):
            blank.update(
                (cell.row, cell.column)
                for cell in cells
                if isinstance(cell, ReadOnlyCell) and cell.value is None and cell.data_type == "n"
            )
            yield line, [text(cell) for cell in cells]
    if not (blank and computed):
        return
    with closing(openpyxl.load_workbook(io.BytesIO(data), read_only=True)) as book:
        for cell in (cell for cells in cells_of(book) for cell in cells if cell.data_type == "f"):
            if (cell.row, cell.column) in blank:
                cause = f"the formula in {cell.coordinate} has never been calculated"
                raise BadFile(path, cell.row, cause, "Open the file in a spreadsheet program, and save it.")


def _xls(data: bytes, choose: _Choose) -> Iterator[tuple[int, list[str]]]:
    import xlrd

    book = xlrd.open_workbook(
        file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
    )
    sheet = book.sheet_by_index(choose([(each.name, not each.visibility) for each in book.sheets()]))

    def text(cell: Any) -> str:
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return str(xlrd.error_text_from_code[cell.value])
        if cell.ctype not in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
            return _plain(bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value)
        key = book.xf_list[cell.xf_index].format_key
        code = BY_LOCALE.get(key) or book.format_map[key].format_str or ""
        return shown(cell.value, code, date1904=bool(book.datemode))

    for line, cells in enumerate(sheet.get_rows(), 1):
        yield line, [text(cell) for cell in cells]


def _ods(root: packages.Element, choose: _Choose) -> Iterator[tuple[int, list[str]]]:
    """Each cell is saved with the text that it shows."""
    hidden = {
        style.get("{urn:oasis:names:tc:opendocument:xmlns:style:1.0}name")
        for style in root.iterfind("{*}automatic-styles/{*}style")
        if any(each.get(f"{_TABLE}display") == "false" for each in style)
    }
    tables = root.findall("{*}body/{*}spreadsheet/{*}table")
    sheets = [(each.get(f"{_TABLE}name"), each.get(f"{_TABLE}style-name") not in hidden) for each in tables]
    line = 1
    for row in tables[choose(sheets)].iter(f"{_TABLE}table-row"):
        cells: list[str] = []
        column = 0
        for cell in row:
            lines = [packages.open_document_text(each) for each in cell.iterfind("{*}p")]
            saved = (cell.get(f"{_OFFICE}{kind}value") for kind in ("", "date-", "string-", "boolean-"))
            text = "\n".join(lines) if lines else next(filter(None, saved), "")
            text = "" if cell.tag == f"{_TABLE}covered-table-cell" else text
            start, column = column, min(column + _repeats(cell, "columns"), MAX_COLUMNS + 1)
            if text:
                cells += [""] * (start - len(cells)) + [text] * (column - start)
        for nth in range(min(_repeats(row, "rows"), MAX_ROWS + 2 if cells else 1)):
            yield line + nth, cells
        line += _repeats(row, "rows")


def _repeats(element: packages.Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}-repeated", 1))


def _plain(value: str | bool | None) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    return re.sub(r"(?:_x000D_|\r)\n?", "\n", value or "")
