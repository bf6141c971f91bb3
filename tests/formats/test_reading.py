"""Sheets and documents. LibreOffice saved the samples, and the expected texts are what it shows."""

import zipfile
from datetime import date
from pathlib import Path

import openpyxl
import pytest

from truehand.formats.data import read_pairs, read_rows
from truehand.formats.documents import pairs_in
from truehand.formats.number_formats import BY_LOCALE, shown
from truehand.formats.text import BadFile, FileOptions

SAMPLES = Path(__file__).parent / "samples"
SHOWN = {
    "zeros": "00007",
    "text": "007",
    "percent": "12.5%",
    "grouped": "1,234.50",
    "half": "2.68",
    "plain": "0.3",
    "long": "123456789012",
    "negative": "(12.50)",
    "euro": "12.50 €",
    "phone": "(555) 123-4567",
    "iso": "2025-03-04",
    "dotted": "04.03.2025",
    "chinese": "2025年3月4日",
    "month": "4 Mar 2025",
    "moment": "04/03/2025 17:05",
    "time": "9:30 AM",
    "hours": "30:00",
    "truth": "TRUE",
    "formula": "2469.00",
    "lines": "张三  Müller\nLeith",
    "empty": "",
}


def workbook(path, *rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_cells_read_as_the_sheet_shows_them(suffix):
    path, options = SAMPLES / f"payments.{suffix}", FileOptions()
    assert {row["Case"]: row["Shown"] for row in read_rows(path, options)} == SHOWN
    assert '"March"' in options.notes[0]
    assert read_rows(path, FileOptions(sheet="april")) == [{"Payee": "Ada", "Amount": "5"}]
    with pytest.raises(BadFile, match=r'no sheet "May".*"March", "April"'):
        read_rows(path, FileOptions(sheet="May"))


@pytest.mark.parametrize(
    ("value", "code", "text"),
    [
        (123456789012345, "General", "123456789012345"),
        (45720, BY_LOCALE[14], "2025-03-04"),
        (45720.75, BY_LOCALE[34], "下午6时00分"),
        (date(2025, 3, 4), "[$-804]aaaa", "星期二"),
        (0.5000058, "h:mm:ss.0", "12:00:00.5"),
    ],
)
def test_formats_that_depend_on_the_reader(value, code, text):
    assert shown(value, code) == text


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([["a", "b"], [1, "=A2*2"]], ":2: the formula in B2 has never been calculated"),
        ([["a", "b"], ["Al", 1], [], ["Checked by Bo"]], ":4: .* stands alone"),
        ([["a", "b"], ["Al", 1], ["Total", 1]], ":3: this row looks like a total"),
        ([], "is empty"),
    ],
)
def test_doubtful_sheets_are_refused(tmp_path, rows, message):
    with pytest.raises(BadFile, match=message):
        read_rows(workbook(tmp_path / "a.xlsx", *rows))


def test_a_file_is_read_by_what_it_is(tmp_path):
    (tmp_path / "bank.xls").write_text("a\tb\nAl\t1\n")
    (tmp_path / "rows.json").write_text('[{"a": "Al", "b": 1}]')
    for path in (
        tmp_path / "bank.xls",
        tmp_path / "rows.json",
        workbook(tmp_path / "a.csv", ["a", "b"], ["Al", 1]),
    ):
        assert read_rows(path) == [{"a": "Al", "b": "1"}]


@pytest.mark.parametrize("name", ["payments.xlsx", "payments.xls", "payments.ods", "order.docx", "order.pdf"])
def test_a_damaged_file_is_named(tmp_path, name):
    (tmp_path / name).write_bytes((SAMPLES / name).read_bytes()[:900])
    with pytest.raises(BadFile, match="damaged"):
        read_pairs(tmp_path / name)


def test_repeated_cells_cannot_fill_the_memory(tmp_path):
    cell = '<t:table-cell t:number-columns-repeated="16000"><t:p>x</t:p></t:table-cell>'
    table = f'<t:table t:name="a"><t:table-row t:number-rows-repeated="999999">{cell}</t:table-row></t:table>'
    space = "urn:oasis:names:tc:opendocument:xmlns:table:1.0"
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as file:
        file.writestr(
            "content.xml", f'<d xmlns:t="{space}"><body><spreadsheet>{table}</spreadsheet></body></d>'
        )
    with pytest.raises(BadFile, match="limit"):
        read_rows(tmp_path / "a.ods")


@pytest.mark.parametrize("suffix", ["docx", "odt", "pdf"])
def test_a_documents_labels_and_values(suffix):
    pairs = {"Payee": "Müller & Co", "收款人": "张三", "Amount": "12.50", "Due date": "2025-03-04"}
    assert read_pairs(SAMPLES / f"order.{suffix}") == pairs


@pytest.mark.parametrize(
    ("line", "pairs"),
    [
        ("No: 7\tDate: 1 May", [("No", "7"), ("Date", "1 May")]),
        ("No:\t7\tAt:\t10:30", [("No", "7"), ("At", "10:30")]),
        ("Memo:\tSum: 5", [("Memo", ""), ("Sum", "5")]),
        ("Memo\t", [("Memo", "")]),
        ("See https://example.org", []),
        ("Item\tCount\tPrice", []),
    ],
)
def test_lines_of_a_document(line, pairs):
    assert pairs_in(line) == pairs
