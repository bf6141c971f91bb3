"""Rows that are written, read back by other code than ours."""

import csv
import json
import os
import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import openpyxl
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.styles import Font
from openpyxl.worksheet.table import Table

from truehand.formats.data import read_rows
from truehand.formats.text import BadFile, FileOptions
from truehand.formats.writing import Output, count_alike

SAMPLE = Path(__file__).parent / "samples/payments.xlsx"
FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1", "＝1", "-1+cmd|' /C calc'!A0"]
VALUES = [
    "-12.50",
    "3",
    "0.125",
    "007",
    "1,234",
    "-1,234.50",
    "13800138000123",
    "1" * 18,
    "张三, Müller",
    "a\nb",
]


def write(path, *rows, append=True, **options):
    assert Output(path, rows, append=append, options=FileOptions(**options)).write()


def parts(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.mark.parametrize("suffix", ["xlsx", "csv", "tsv", "json"])
def test_values_come_back_as_they_went(tmp_path, suffix):
    path, rows = tmp_path / "new" / f"a.{suffix}", [{"name": "x", "value": value} for value in VALUES]
    write(path, *rows[:2])
    for row in rows[2:]:
        write(path, dict(reversed(row.items())))
    assert read_rows(path) == rows and os.listdir(path.parent) == [path.name]  # noqa: PTH208
    write(path, {"other": "y"}, append=False)
    assert read_rows(path) == [{"other": "y"}]


def test_no_text_becomes_a_formula_and_numbers_stay_numbers(tmp_path):
    rows = [{"=h": text, "n": "-12.50"} for text in FORMULAS]
    for _ in range(2):
        write(tmp_path / "a.xlsx", *rows)
        write(tmp_path / "a.csv", *rows)
    cells = list(openpyxl.load_workbook(tmp_path / "a.xlsx").active.iter_rows())
    assert [(row[0].value, row[0].data_type) for row in cells] == [(t, "s") for t in ["=h", *FORMULAS * 2]]
    assert {(row[1].value, row[1].number_format) for row in cells[1:]} == {(-12.5, "0.00")}
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file)) == [["'=h", "n"], *[[f"'{text}", "-12.50"] for text in FORMULAS * 2]]


def test_a_workbook_keeps_everything_else(tmp_path):
    path = Path(shutil.copy(SAMPLE, tmp_path))
    write(path, {"amount": "7", "payee": "Bo"}, sheet="April")
    changed = {name for name, content in parts(path).items() if content != parts(SAMPLE)[name]}
    assert "xl/worksheets/sheet3.xml" in changed and not any("sheet2" in name for name in changed)
    write(path, {"day": "Monday"}, sheet="Log")
    assert read_rows(path, FileOptions(sheet="March")) == read_rows(SAMPLE)
    book = openpyxl.load_workbook(path)
    assert list(book["April"].values) == [("Payee", "Amount"), ("Ada", 5), ("Bo", 7)]
    assert list(book["Log"].values) == [("day",), ("Monday",)]


def test_a_formatted_table_grows_and_its_chart_stays(tmp_path):
    book, chart = openpyxl.Workbook(), BarChart()
    sheet = book.active
    for row in (["Takings"], [], ["Day", "Sum"], ["Mon", 1]):
        sheet.append(row)
    sheet["B5"].font = sheet["B9"].font = Font(bold=True)
    sheet.add_table(Table(displayName="Takings", ref="A3:B4"))
    chart.add_data(Reference(sheet, 2, 4, 2, 9))
    sheet.add_chart(chart, "E1")
    book.save(path := tmp_path / "a.xlsx")
    drawn = parts(path)["xl/charts/chart1.xml"]
    write(path, {"Day": "Tue", "Sum": "2"}, {"Day": "Wed", "Sum": "3"})
    sheet = openpyxl.load_workbook(path).active
    assert list(sheet.values)[3:6] == [("Mon", 1), ("Tue", 2), ("Wed", 3)] and sheet["B5"].font.bold
    assert (sheet.tables["Takings"].ref, parts(path)["xl/charts/chart1.xml"]) == ("A3:B6", drawn)


@pytest.mark.parametrize(
    ("encoding", "ending"), [("cp1252", "\r\n"), ("utf-16", "\r\n"), ("utf-8-sig", "\n")]
)
def test_a_csv_file_goes_on_in_its_own_way(tmp_path, encoding, ending):
    (path := tmp_path / "a.csv").write_bytes(f"Name;Sum{ending}Müller;1".encode(encoding))
    write(path, {"name": "Zoë", "sum": "2"})
    assert path.read_bytes() == f"Name;Sum{ending}Müller;1{ending}Zoë;2{ending}".encode(encoding)


def test_json_keeps_the_numbers_that_it_had(tmp_path):
    (path := tmp_path / "a.json").write_text('[{"a": 1.10}]')
    write(path, {"a": "2", "b": "x"})
    assert json.loads(path.read_text()) == [{"a": 1.1}, {"a": "2", "b": "x"}]


@pytest.mark.parametrize(
    ("row", "lock", "message"),
    [
        ({"Memo": "x"}, "none", 'no column "Memo"'),
        ({"Name": "张"}, "none", "cp1252"),
        ({"Name": "Al"}, ".~lock.a.csv#", "is open"),
    ],
)
def test_what_cannot_be_written_changes_nothing(tmp_path, row, lock, message):
    (path := tmp_path / "a.csv").write_bytes(before := "Name,Sum\nMüller,1\n".encode("cp1252"))
    (tmp_path / lock).touch()
    with pytest.raises(BadFile, match=message):
        write(path, row)
    assert path.read_bytes() == before


def test_a_full_disk_leaves_the_old_file(tmp_path, monkeypatch):
    write(path := tmp_path / "a.csv", {"a": "x"})

    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        write(path, {"a": "y"})
    assert read_rows(path) == [{"a": "x"}] and list(tmp_path.iterdir()) == [path]


def test_writers_take_turns(tmp_path):
    outputs = [Output(tmp_path / "a.csv", [{"n": str(n)}]) for n in range(8)]
    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(Output.write, outputs, [each.draft() for each in outputs]))
    assert sorted(row["n"] for row in read_rows(tmp_path / "a.csv")) == list("01234567")


@pytest.mark.parametrize("suffix", ["xlsx", "csv", "json"])
def test_a_draft_can_be_looked_for_afterwards(tmp_path, suffix):
    output = Output(tmp_path / f"a.{suffix}", [{"a": "=x", "b": "1.50", "c": ""}])
    for before in range(2):
        draft = output.draft()
        assert count_alike(output.path, FileOptions(), draft.last_row) == draft.alike == before
        output.write(draft)
