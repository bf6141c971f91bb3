"""Reading the whole text of one cell or field."""

import pytest
import pytest_asyncio
from PIL import ImageDraw

from tests.support.drawing import CHINESE, MONO, SANS, SERIF, Canvas
from truehand.model.geometry import PixelBox
from truehand.observers.text import open_reader

pytestmark = pytest.mark.asyncio(loop_scope="module")
CELL = PixelBox(40, 30, 140, 24)


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def reader():
    async with open_reader(["en", "zh-Hans"]) as opened:
        yield opened


def grid(cell=CELL, colour="#808080"):
    canvas = Canvas(260, 120)
    pen = ImageDraw.Draw(canvas.image)
    for x in (cell.x, cell.right - 1):
        pen.line((x, 0, x, 120), colour)
    for y in (cell.y, cell.bottom - 1):
        pen.line((0, y, 260, y), colour)
    return canvas, pen


async def read(reader, canvas, box=CELL):
    found = await reader.read_box(canvas.frame, box)
    return found.text, found.sure, found.cut


@pytest.mark.parametrize("face", [SANS, SERIF, MONO])
@pytest.mark.parametrize(
    "text", ["", "-7", "1", "0", ".", "-", "-0.05", "1,111.10", "1.234,50", "2024-11-01"]
)
async def test_every_sign_point_and_digit_is_read(reader, text, face):
    canvas, _ = grid()
    if text:
        canvas.text(46, 47, text, 13, face)
    assert await read(reader, canvas) == (text, True, False)


@pytest.mark.parametrize("text", ["ml", "lb", "4.0%", "1,111.11"])
@pytest.mark.parametrize("size", [11, 13, 18])
async def test_thin_strokes_and_small_signs_are_never_surely_misread(reader, text, size):
    canvas, _ = grid()
    canvas.text(46, 48, text, size, SANS)
    found, sure, _ = await read(reader, canvas)
    assert found == text or not sure
    assert size < 18 or len(found) == len(text)


async def test_wrapped_lines_all_come_back(reader):
    cell = PixelBox(40, 30, 140, 60)
    canvas, _ = grid(cell)
    for row, words in enumerate(["Upload complete", "with errors in", "3"]):
        canvas.text(46, 47 + 16 * row, words, 13, SANS)
    assert await read(reader, canvas, cell) == ("Upload complete with errors in 3", True, False)


async def test_wrapped_chinese_gets_no_space(reader):
    cell = PixelBox(40, 30, 140, 44)
    canvas, _ = grid(cell)
    canvas.text(46, 48, "北京市海淀区", 14, CHINESE)
    canvas.text(46, 66, "中关村", 14, CHINESE)
    assert await read(reader, canvas, cell) == ("北京市海淀区中关村", True, False)


@pytest.mark.parametrize("text", ["", "-40.5"])
@pytest.mark.parametrize("extra", ["caret", "dotted ring", "round ring", "highlight", "fill handle"])
async def test_what_a_control_draws_round_its_text_is_not_text(reader, text, extra):
    canvas, pen = grid()
    if extra == "highlight":
        pen.rectangle((45, 33, 84, 50), "#3070d0")
    end = (
        canvas.text(47, 47, text, 13, SANS, "white" if extra == "highlight" else "black").right
        if text
        else 46
    )
    if extra == "caret":
        pen.line((end + 1, 34, end + 1, 50), "black")
    elif extra == "dotted ring":
        pen.point([(x, y) for x in range(42, 178, 2) for y in (32, 51)], "black")
        pen.point([(x, y) for x in (42, 177) for y in range(32, 52, 2)], "black")
    elif extra == "round ring":
        pen.rounded_rectangle((41, 31, 178, 52), 5, outline="#3070d0", width=2)
    elif extra == "fill handle":
        pen.rectangle((176, 50, 182, 56), "black")
    assert await read(reader, canvas) == (text, True, False)


async def test_a_letter_that_touches_the_grid_line_is_kept(reader):
    canvas, _ = grid(colour="black")
    canvas.text(40, 47, "Module", 13, SANS)
    assert await read(reader, canvas) == ("Module", True, False)


@pytest.mark.parametrize("text", ["Northwind Tr…", "Northwind...", "###", "1234567890123456789012"])
@pytest.mark.parametrize("clipped", [False, True])
async def test_text_that_does_not_all_show_is_cut(reader, text, clipped):
    canvas, pen = grid()
    canvas.text(44, 47, text, 13, SANS)
    if clipped:
        pen.rectangle((180, 31, 260, 52), "white")
    assert (await read(reader, canvas))[1:] == (False, True)


async def test_a_blot_is_neither_blank_nor_sure(reader):
    canvas, pen = grid()
    canvas.text(46, 47, "12", 13, SANS)
    pen.polygon([(70, 38), (80, 38), (75, 46)], "black")
    assert not (await read(reader, canvas))[1]


@pytest.mark.parametrize("box", [PixelBox(300, 30, 50, 20), PixelBox(240, 60, 50, 20), PixelBox(5, 5, 0, 0)])
async def test_a_box_off_the_screen_is_not_surely_blank(reader, box):
    assert not (await read(reader, Canvas(260, 120), box))[1]


async def test_a_spelling_squiggle_is_not_text(reader):
    canvas, pen = grid()
    word = canvas.text(46, 46, "Northwind", 13, SANS)
    pen.line([(x, 47 + 2 * (index % 2)) for index, x in enumerate(range(word.x, word.right, 3))], "red")
    assert await read(reader, canvas) == ("Northwind", True, False)


async def test_a_red_number_keeps_its_sign(reader):
    canvas, _ = grid()
    canvas.text(46, 47, "-12.50", 14, SANS, "red")
    assert await read(reader, canvas) == ("-12.50", True, False)


@pytest.mark.parametrize(("fixed", "cut"), [(False, False), (True, True)])
async def test_text_that_fills_a_field_may_go_on(reader, fixed, cut):
    canvas = Canvas(260, 120)
    box = canvas.text(46, 47, "4711081542", 13, SANS).grown(5)
    ImageDraw.Draw(canvas.image).rectangle((box.x, box.y, box.right - 1, box.bottom - 1), outline="grey")
    found = await reader.read_box(canvas.frame, box, fixed)
    assert (found.text, found.sure, found.cut) == ("4711081542", not cut, cut)


@pytest.mark.parametrize("letter", ["x", "X", "S"])
async def test_a_lone_letter_takes_its_case_from_the_cells_round_about(reader, letter):
    canvas, _ = grid()
    canvas.text(46, 47, letter, 14, SANS)
    assert not (await read(reader, canvas))[1]
    canvas.text(46, 71, "20480", 14, SANS)
    assert await read(reader, canvas) == (letter, True, False)


@pytest.mark.parametrize("text", ["Name", "1", ""])
async def test_a_spreadsheets_thick_cursor_hides_nothing(reader, text):
    canvas, cell = Canvas(260, 120), PixelBox(40, 30, 90, 17)
    pen = ImageDraw.Draw(canvas.image)
    pen.rectangle((40, 30, 129, 46), "#3584e4")
    pen.rectangle((41, 31, 127, 43), "white")
    if text:
        canvas.text(42, 42, text, 13, "Liberation Sans")
    assert await read(reader, canvas, cell) == (text, True, False)


@pytest.mark.parametrize("share", [10, 25, 45, 70, 120])
async def test_a_bar_behind_a_number_never_makes_it_wrong(reader, share):
    canvas, pen = grid()
    pen.rectangle((41, 31, 41 + share, 52), "#70b0f0")
    canvas.text(46, 47, "1,280.5", 13, SANS)
    text, sure, _ = await read(reader, canvas)
    assert text == "1,280.5" or not sure


@pytest.mark.parametrize("text", ["Oslo", ""])
async def test_the_arrow_of_a_list_is_not_its_value(reader, text):
    canvas, field = Canvas(500, 120), PixelBox(10, 30, 480, 26)
    pen = ImageDraw.Draw(canvas.image)
    pen.rectangle((10, 30, 489, 55), outline="grey")
    pen.polygon([(470, 41), (478, 41), (474, 45)], "black")
    if text:
        canvas.text(16, 48, text, 13, SANS)
    found = await reader.read_box(canvas.frame, field, fixed=True)
    assert (found.text, found.sure) == (text, True)


@pytest.mark.parametrize("room", [0, 1, 3])
@pytest.mark.parametrize(
    ("text", "size"), [("1", 24), ("101", 20), ("-41.10", 13), ("Hill", 20), ("0", 30), ("国", 20)]
)
async def test_a_box_that_hugs_its_text_loses_no_stroke(reader, text, size, room):
    canvas = Canvas(260, 120)
    box = canvas.text(46, 60, text, size, "Liberation Sans" if text.isascii() else CHINESE).grown(room)
    found, sure, _ = await read(reader, canvas, box)
    assert found == text
    assert sure or room == 0


@pytest.mark.parametrize("number", ["81.10", "0", "$17"])
async def test_a_minus_sign_that_touches_its_number_is_never_lost(reader, number):
    canvas, pen = grid()
    box = canvas.text(52, 47, number, 14, SERIF)
    pen.line((box.x - 4, 43, box.x + 1, 43), "black")
    text, sure, _ = await read(reader, canvas)
    assert text == f"-{number}" or not sure


@pytest.mark.parametrize("face", [SANS, SERIF, MONO])
@pytest.mark.parametrize("size", [12, 15])
async def test_a_code_that_begins_with_an_i_is_never_surely_a_number(reader, face, size):
    found = {}
    for text in ("I0002", "10002"):
        canvas, _ = grid()
        canvas.text(46, 47, text, size, face)
        found[text] = (await read(reader, canvas))[:2]
    assert found["10002"] == ("10002", True) and found["I0002"][0] != "10002"


async def test_the_flag_in_the_corner_of_a_changed_cell_is_not_text(reader):
    canvas = Canvas(260, 120)
    right, top = CELL.right - 2, CELL.y + 1
    ImageDraw.Draw(canvas.image).polygon([(right - 5, top), (right, top), (right, top + 5)], "#c00000")
    canvas.text(46, 49, "Hassan", 13)
    assert await read(reader, canvas) == ("Hassan", True, False)
