"""Where one label ends and the next begins: tables, icon views and menus."""

import pytest
import pytest_asyncio
from PIL import ImageDraw

from tests.support.drawing import CHINESE, SANS, SERIF, Canvas, font
from truehand.observers.text import open_reader

pytestmark = pytest.mark.asyncio(loop_scope="module")


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def reader():
    async with open_reader(["en", "zh-Hans"]) as opened:
        yield opened


async def texts(reader, canvas):
    return [line.text for line in await reader.read(canvas.frame, canvas.frame.box)]


def table(rows, face, colour, padding):
    """Two columns, whose text is set against the line between them."""
    canvas = Canvas(220, 20 + 18 * len(rows))
    pen = ImageDraw.Draw(canvas.image)
    for x in (10, 100, 190):
        pen.line((x, 10, x, 10 + 18 * len(rows)), colour)
    for y in range(10, 11 + 18 * len(rows), 18):
        pen.line((10, y, 190, y), colour)
    for index, row in enumerate(rows):
        for text, before in zip(row, (True, False), strict=True):
            own = font(face if text.isascii() else CHINESE, 13)
            left, _, right, _ = own.getmask(text).getbbox()
            x = 100 - padding - right if before else 101 + padding - left
            pen.text((x - own.getbbox(text)[0], 24 + 18 * index), text, "black", own, anchor="ls")
    return canvas, pen


ROWS = [("-7", "Module"), ("17", "(12)"), ("paid", "北京"), ("1200.5", "late")]


@pytest.mark.parametrize("face", ["Liberation Sans", SERIF])
@pytest.mark.parametrize(
    ("colour", "padding"), [("#c0c0c0", 0), ("#808080", 0), ("#e0e0e0", 1), ("black", 1)]
)
async def test_cells_keep_their_letters_and_stay_apart(reader, face, colour, padding):
    canvas, _ = table(ROWS, face, colour, padding)
    assert await texts(reader, canvas) == [text for row in ROWS for text in row]


@pytest.mark.parametrize("pattern", [(0,), (0, 1)])
async def test_the_dotted_branches_of_a_tree_are_no_part_of_its_rows(reader, pattern):
    names, canvas = ["传输", "SFTP", "通用代理", "Passwords...", "主题"], Canvas(220, 150)
    pen, period = ImageDraw.Draw(canvas.image), 2 * len(pattern)
    pen.point([(20, y) for y in range(4, 140) if y % period in pattern], "#a1a1a1")
    for row, name in enumerate(names):
        y = 22 + 24 * row
        pen.point([(x, y) for x in range(20, 52) if x % period in pattern], "#a1a1a1")
        pen.text((52, y), name, "black", font(SANS if name.isascii() else CHINESE, 13), anchor="lm")
    assert await texts(reader, canvas) == names


@pytest.mark.parametrize("thickness", [1, 2])
async def test_a_label_that_is_set_into_a_rounded_border_is_read_alone(reader, thickness):
    canvas, small = Canvas(300, 100), font(SANS, 12)
    pen = ImageDraw.Draw(canvas.image)
    pen.rounded_rectangle((20, 20, 280, 76), 4, outline="#222", width=thickness)
    pen.rectangle((32, 18, 40 + small.getlength("Name"), 23), canvas.image.getpixel((0, 0)))
    pen.text((36, 20), "Name", "#777", small, anchor="lm")
    (line,) = await reader.read(canvas.frame, canvas.frame.box)
    assert line.text == "Name" and line.box.x > 32


async def test_a_fill_handle_does_not_join_two_rows(reader):
    canvas, pen = table([("4", "City"), ("5", "Madrid"), ("6", "Lima")], "Liberation Sans", "#c0c0c0", 2)
    pen.rectangle((98, 26, 102, 30), "#3584e4")
    assert {"City", "Madrid"} <= set(await texts(reader, canvas))


@pytest.mark.parametrize("gap", [7, 12, 22])
async def test_names_in_an_icon_view_stay_apart(reader, gap):
    names, canvas, x = ["receipt_0012.txt", "receipt_0013.txt", "holiday photo.png"], Canvas(460, 110), 15
    for name in names:
        box = canvas.text(x, 85, name, 13, SANS)
        middle, x = box.x + box.width // 2, box.right + gap
        ImageDraw.Draw(canvas.image).rectangle((middle - 17, 22, middle + 17, 66), "#f0f0ee")
    assert await texts(reader, canvas) == names


async def test_a_name_under_a_blank_thumbnail_stays_apart_from_its_neighbour(reader):
    canvas = Canvas(300, 110)
    box = canvas.text(15, 85, "receipt-feb.txt", 13, SANS)
    canvas.text(box.right + 20, 85, "receipt-jan.txt", 13, SANS)
    middle = box.x + box.width // 2
    ImageDraw.Draw(canvas.image).rectangle((middle - 17, 22, middle + 17, 66), "#f0f0ee")
    assert await texts(reader, canvas) == ["receipt-feb.txt", "receipt-jan.txt"]


async def test_a_sentence_under_a_row_of_icons_stays_whole(reader):
    canvas = Canvas(460, 110)
    canvas.text(15, 85, "Upload of all the files failed", 13, SANS)
    for x in range(15, 200, 40):
        ImageDraw.Draw(canvas.image).rectangle((x, 30, x + 32, 62), "#3584e4")
    assert await texts(reader, canvas) == ["Upload of all the files failed"]


@pytest.mark.parametrize("gap", [5, 9, 40])
@pytest.mark.parametrize(
    ("width", "half", "solid"), [(3, 3, True), (5, 5, True), (7, 4, True), (4, 4, False)]
)
async def test_a_submenu_arrow_is_no_part_of_its_label(reader, gap, width, half, solid):
    canvas = Canvas()
    x = canvas.text(20, 45, "Open recent", 13, SANS).right + gap
    pen, corners = ImageDraw.Draw(canvas.image), [(x, 40 - half), (x + width, 40), (x, 40 + half)]
    (pen.polygon if solid else pen.line)(corners, "black")
    assert await texts(reader, canvas) == ["Open recent"]


@pytest.mark.parametrize(("first", "kept"), [("Q", False), ("0", True), ("未", True)])
async def test_what_hangs_left_of_a_menus_margin_is_an_icon_unless_it_may_matter(reader, first, kept):
    canvas = Canvas(240, 110)
    for index, label in enumerate(["Copy", "Find", "Paste"]):
        canvas.text(40, 30 + 22 * index, label, 13, SANS)
    face = SANS if first.isascii() else CHINESE
    canvas.text(round(36 - font(face, 13).getlength(first)), 52, first, 13, face)
    assert await texts(reader, canvas) == ["Copy", f"{first} Find" if kept else "Find", "Paste"]


async def test_a_picture_one_pixel_wide_holds_no_text(reader):
    canvas = Canvas(1, 300)
    ImageDraw.Draw(canvas.image).point([(0, y) for y in range(300) if y % 40 < 30 and y % 3], "black")
    assert await texts(reader, canvas) == []
