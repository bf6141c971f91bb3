"""Cells and values in pictures of real programs, through the real reader."""

import asyncio
from pathlib import Path

import cv2
import pytest

from tests.support.drawing import BOLD, Canvas
from truehand.engine.input.whole_table import find_table
from truehand.engine.locate.choose import find_one
from truehand.engine.locate.content import read_field, read_text
from truehand.engine.locate.values import value_of
from truehand.engine.run.endings import NotYet
from truehand.engine.screen.view import View
from truehand.engine.spec.target import Target
from truehand.model.frame import Frame
from truehand.observers.sight import Sight
from truehand.observers.stream import Snapshot
from truehand.observers.text import open_reader


@pytest.fixture(scope="module")
def ask():
    """Gives the answer to a question about a picture, or the reason for its refusal."""
    with asyncio.Runner() as runner:
        opened = open_reader(["en", "zh-Hans"])
        sight = Sight(runner.run(opened.__aenter__()), None)

        def answer(picture, question, target):
            if isinstance(picture, str):
                picture = Frame.of(cv2.imread(str(Path(__file__).with_name("tables") / f"{picture}.png")))
            view = View(Path(), sight.look(Snapshot(picture, None)))
            try:
                return runner.run(question(view, Target.model_validate(target)))
            except NotYet as why:
                return f"refused {why.reason}"

        yield answer
        runner.run(opened.__aexit__(None, None, None))


async def cell(view, target):
    return (await read_field(view.look, await find_one(view, target))).text


async def value(view, target):
    return (await read_text(view.look, await value_of(view.look, await find_one(view, target), None))).text


async def outline(view, target):
    found = await find_table(view, target)
    return list(found.columns), len(found.table.rows) - 1, found.table.goes_on or bool(found.table.merged)


@pytest.mark.parametrize(
    ("picture", "target", "text"),
    [
        ("gnumeric", {"cell": "C2"}, "40"),
        ("gnumeric", {"cell": "C3"}, "-3"),
        ("gnumeric", {"row": "Paper", "column": "Stock"}, "40"),
        ("gnumeric", {"row": "Toner", "column": "Price"}, "80"),
        ("pcmanfm", {"row": "todo.txt", "column": "Size"}, "40 bytes"),
        ("pcmanfm", {"row": "Home Folder", "column": "Size"}, "refused not_found"),
        ("gtk", {"row": "Dowel", "column": "Price"}, "-0.05"),
        ("qt", {"row": "锤子", "column": "Price"}, "23.40"),
        ("tk", {"row": "Chisel", "column": "Remark"}, None),
        ("scrolled", {"row": "SO-4107", "column": "Net"}, "-141.49"),
        ("scrolled", {"row": "SO-4104", "column": "Net"}, "refused not_found"),
    ],
)
def test_a_cell_is_read_whole_beside_a_cursor_a_highlight_or_an_edge(ask, picture, target, text):
    assert ask(picture, cell, target) == text


@pytest.mark.parametrize("picture", ["gtk", "qt", "tk"])
def test_a_list_has_all_its_rows_and_its_headers_as_they_are_spelled(ask, picture):
    assert ask(picture, outline, "Store") == (["Article", "Store", "On hand", "Price", "Remark"], 7, False)


def test_the_pane_beside_a_list_is_no_column_of_it(ask):
    assert ask("pcmanfm", outline, "Size") == (["Name", "Description", "Size", "Modified"], 4, False)


def test_a_label_over_an_empty_place_does_not_stand_for_the_next_label(ask):
    canvas = Canvas(240, 170)
    for y, text in ((24, "Courier"), (70, "Reference"), (98, "Address")):
        canvas.text(20, y, text, face=BOLD)
    canvas.text(20, 42, "Swift Parcel")
    canvas.text(20, 116, "12 Mill Lane")
    read = [ask(canvas.frame, value, label) for label in ("Courier", "Reference", "Address")]
    assert read == ["Swift Parcel", "refused not_found", "12 Mill Lane"]


@pytest.fixture
def headed():
    canvas = Canvas(320, 150)
    canvas.text(20, 26, "Costs", 16, BOLD)
    for y, row in enumerate([("Line", "Actual", "Gap"), ("Rent", "900", "10"), ("Travel", "45", "-45")]):
        for x, text in enumerate(row):
            canvas.text(20 + 100 * x, 60 + 28 * y, text, **({} if y else {"face": BOLD}))
    return canvas.frame


def test_a_header_does_not_stand_for_the_first_value_of_its_column(ask, headed):
    assert ask(headed, value, "Actual") == "refused ambiguous"


def test_a_bold_header_does_not_end_the_section_that_it_begins(ask, headed):
    assert ask(headed, cell, {"row": "Travel", "column": "Gap", "within": "Costs"}) == "-45"


@pytest.mark.parametrize(("picture", "header", "rows"), [("close-rows", "Title", 4), ("pager", "Company", 7)])
def test_close_rows_stay_apart_and_a_pager_is_no_row(ask, picture, header, rows):
    assert ask(picture, outline, {"text": header})[1:] == (rows, False)


def test_the_tick_box_of_a_row_is_no_part_of_its_first_cell(ask):
    assert ask("row-boxes", cell, {"row": "Blue Finch", "column": "Invoice", "index": 0}) == "INV-2057"


def test_a_row_whose_highlight_hides_its_walls_is_not_merged(ask):
    assert ask("hovered", cell, {"row": "VAN-207", "column": "Depot"}) == "Harbour"


def test_buttons_under_the_last_rule_are_no_row(ask):
    assert ask("buttons-below", outline, "Amount") == (["Number", "Customer", "Amount"], 6, False)
