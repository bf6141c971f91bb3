import asyncio
import random
from collections.abc import AsyncIterator
from pathlib import Path

import cv2
import numpy as np
import pytest
import pytest_asyncio
from PIL import Image, ImageChops

from tests.support.drawing import BOLD, CHINESE, MONO, SANS, SERIF, Canvas, font
from truehand.model.errors import BadInput, TruehandError
from truehand.model.frame import Frame
from truehand.model.geometry import PixelBox
from truehand.model.ports import TextReader
from truehand.model.text import label_key
from truehand.observers.text import open_reader
from truehand.observers.text.ppocr import Detector, PpocrRecogniser

pytestmark = pytest.mark.asyncio(loop_scope="module")


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def reader() -> AsyncIterator[TextReader]:
    async with open_reader(["en", "zh-Hans"]) as opened:
        yield opened


@pytest.fixture
def recognised(monkeypatch: pytest.MonkeyPatch) -> list[PixelBox]:
    """Where the recogniser was put to work."""
    boxes, read = [], PpocrRecogniser.read

    def spy(self, strips):
        boxes.extend(strip.box for strip in strips)
        return read(self, strips)

    monkeypatch.setattr(PpocrRecogniser, "read", spy)
    return boxes


async def texts(reader: TextReader, canvas: Canvas) -> list[str]:
    frame = canvas.frame
    return [line.text for line in await reader.read(frame, frame.box)]


@pytest.mark.parametrize(
    ("text", "size", "face", "ink", "paper"),
    [
        ("Not saved", 11, SANS, "black", "white"),
        ("Not saved", 16, MONO, "white", "#202020"),
        ("Upload of all files failed", 14, MONO, "black", "white"),
        ("Not saved", 72, SERIF, "black", "white"),
        ("No", 60, SANS, "black", "white"),
        ("Settings...", 60, BOLD, "#686868", "#303030"),
        ("Saved?", 14, BOLD, "white", "#3584e4"),
        ("Greyed out", 14, SANS, "#dddddd", "white"),
        ("-5", 28, BOLD, "white", "black"),
        ("-100", 13, SANS, "black", "white"),
        ("Order 1111 of 10000", 12, SANS, "black", "white"),
        ("Print...", 12, SANS, "black", "white"),
        ("未保存", 14, CHINESE, "black", "white"),
        ("下一步", 36, CHINESE, "white", "#d02020"),
        ("儲存檔案", 16, CHINESE, "white", "#202020"),
    ],
)
async def test_a_label_is_read_whole_and_with_confidence(reader, text, size, face, ink, paper):
    canvas = Canvas(paper=paper)
    drawn = canvas.text(20, 85, text, size, face, ink)
    (line,) = await reader.read(canvas.frame, canvas.frame.box)
    assert (line.text, line.confidence >= 0.95) == (text, True)
    assert drawn.grown(2).encloses(line.box) and line.box.width > 0.8 * drawn.width
    assert len(line.centers) == len(text) and list(line.centers) == sorted(line.centers)


@pytest.mark.parametrize(
    ("first", "second", "face", "gap"),
    [("Not", "saved", SANS, 40), ("Upload", "failed", SERIF, 22), ("未", "保存", CHINESE, 16)],
)
async def test_a_stretched_space_does_not_part_a_sentence(reader, first, second, face, gap):
    canvas = Canvas()
    canvas.text(canvas.text(20, 50, first, face=face).right + gap, 50, second, face=face)
    assert [text.replace(" ", "") for text in await texts(reader, canvas)] == [first + second]


async def test_a_selected_word_stays_in_its_sentence(reader):
    canvas = Canvas()
    start = canvas.text(20, 50, "Not ").right
    canvas.pen.rectangle((start, 37, start + font(SANS, 14).getlength("saved"), 53), "#3584e4")
    canvas.text(start, 50, "saved", ink="white")
    assert await texts(reader, canvas) == ["Not saved"]


@pytest.mark.parametrize(
    ("face", "items"), [(SANS, ["File", "Edit", "Search", "View"]), (CHINESE, ["文件(F)", "编辑(E)"])]
)
async def test_the_items_of_a_menu_bar_are_apart(reader, face, items):
    canvas, x = Canvas(), 10
    for item in items:
        x = canvas.text(x, 30, item, face=face).right + 15
    assert await texts(reader, canvas) == items


async def test_borders_part_buttons_and_table_cells(reader):
    canvas = Canvas()
    canvas.button(10, 10, "Yes")
    canvas.button(92, 10, "No")
    x = 10
    for cell in ("red", "green", "42"):
        right = canvas.text(x + 4, 86, cell).right + 4
        canvas.pen.rectangle((x, 70, right, 92), outline="#888888")
        x = right
    assert await texts(reader, canvas) == ["Yes", "No", "red", "green", "42"]


@pytest.mark.parametrize("extra", ["box", "tick", "radio", "caret", "mnemonic", "link", "focus", "selection"])
async def test_a_decoration_is_neither_read_nor_boxed(reader, extra):
    canvas = Canvas()
    drawn = canvas.text(40, 50, "Follow up")
    match extra:
        case "box" | "tick":
            canvas.tick_box(21, 38, extra == "tick")
        case "radio":
            canvas.pen.ellipse((21, 38, 34, 51), outline="black")
        case "caret":
            canvas.pen.line((drawn.right, 36, drawn.right, 54), "black")
        case "mnemonic" | "link":
            canvas.pen.line((40, 51, drawn.right if extra == "link" else 47, 51), "black")
        case "focus":
            canvas.pen.point([(x, y) for x in range(36, drawn.right + 4, 2) for y in (34, 56)], "black")
            canvas.pen.point([(x, y) for x in (36, drawn.right + 3) for y in range(34, 56, 2)], "black")
        case "selection":
            canvas.pen.rectangle((40, 37, drawn.right, 54), "#3584e4")
            canvas.text(40, 50, "Follow up", ink="white")
    (line,) = await reader.read(canvas.frame, canvas.frame.box)
    assert line.text == "Follow up" and drawn.grown(1).encloses(line.box)


@pytest.mark.parametrize("grain", [4, 25])
async def test_text_on_a_texture_is_found(reader, grain):
    canvas = Canvas(240, 90)
    noise = cv2.GaussianBlur(np.random.default_rng(1).normal(size=(90, 240, 3)), (0, 0), 0.7)
    canvas.image.paste(Image.fromarray((70 + noise / noise.std() * grain).clip(0, 255).astype(np.uint8)))
    canvas.text(30, 50, "Not saved", 18, ink="white")
    assert await texts(reader, canvas) == ["Not saved"]


async def test_only_what_changed_is_recognised_again(reader, recognised, monkeypatch):
    monkeypatch.setattr(Detector, "likelihood", None)  # a plain window never needs it
    canvas, window = Canvas(700, 300), PixelBox(0, 0, 300, 200)
    canvas.button(20, 20, "Launch")
    canvas.text(20, 150, "Waiting here")
    before = canvas.frame
    first = await reader.read(before, window)
    recognised.clear()
    assert await reader.read(before.patched([], 1.0), window) is first

    canvas.pen.rectangle((0, 130, 299, 160), "white")
    status = canvas.text(20, 150, "Launched")
    after = before.patched([(before.box, canvas.pixels)], 2.0)
    assert [line.text for line in await reader.read(after, window)] == ["Launch", "Launched"]
    assert len(recognised) == 1 and status.grown(1).encloses(recognised.pop())

    moved = await reader.read(Frame.of(np.roll(canvas.pixels, (31, 333), (0, 1))), window.moved(333, 31))
    assert moved[0].box == first[0].box.moved(333, 31) and not recognised


async def test_reading_changes_gives_what_a_fresh_reading_would(reader):
    chance, shown = random.Random(4), {}
    for _ in range(25):
        shown[chance.randrange(3), chance.randrange(4)] = chance.choice(["", "Saved", "Not saved", "Open"])
        canvas = Canvas(420, 110)
        for (column, row), text in shown.items():
            canvas.text(110 + 130 * column - round(font(SANS, 14).getlength(text)), 25 + 19 * row, text)
        in_order = sorted(shown, key=lambda place: place[::-1])
        assert await texts(reader, canvas) == [shown[place] for place in in_order if shown[place]]


async def test_hidden_parts_are_left_out_until_they_show(reader):
    canvas = Canvas(333, 120)
    canvas.text(20, 30, "Below")
    cover = canvas.text(200, 90, "Above").grown(10)
    frame = canvas.frame
    assert [line.text for line in await reader.read(frame, frame.box, [cover])] == ["Below"]
    assert [line.text for line in await reader.read(frame, frame.box)] == ["Below", "Above"]
    assert await reader.read(frame, PixelBox(900, 900, 50, 50)) == ()


@pytest.mark.parametrize("size", [(1, 1), (2, 300), (300, 2), (9, 9), (64, 64)])
async def test_tiny_and_noisy_pictures_hold_no_text(reader, size):
    frame = Frame.of(np.random.default_rng(0).integers(0, 256, (*size, 3), np.uint8))
    assert await reader.read(frame, frame.box) == ()


async def test_find_first_does_not_take_the_end_of_a_longer_label(reader):
    canvas = Canvas(471, 120)
    canvas.text(20, 30, "Not saved", 16, MONO)
    assert await reader.find_first(canvas.frame, canvas.frame.box, "saved", "saved".__eq__) is None
    canvas = Canvas(472, 120)
    canvas.text(20, 30, "Not saved", 16, MONO)
    alone = canvas.text(20, 90, "saved", 16, MONO)
    found = await reader.find_first(canvas.frame, canvas.frame.box, "saved", "saved".__eq__)
    assert found and alone.grown(1).encloses(found.box)


async def test_a_small_reading_overtakes_a_large_one_which_stops_when_cancelled(reader, recognised):
    large, small = Canvas(400, 2500), Canvas(200, 60)
    for row in range(120):
        large.text(10, 20 + 20 * row, f"Entry number {row} of the long report")
    small.text(10, 30, "Urgent")
    slow = asyncio.create_task(texts(reader, large))
    while not recognised:
        await asyncio.sleep(0.01)
    assert await texts(reader, small) == ["Urgent"] and not slow.done()
    slow.cancel()
    await asyncio.wait([slow])
    await texts(reader, Canvas())
    assert len(recognised) < 100


async def test_a_second_opinion_backs_only_a_right_reading(reader):
    canvas = Canvas()
    canvas.text(20, 50, "Saved 1000")
    (line,) = await reader.read(canvas.frame, canvas.frame.box)
    right, wrong = (type(line)(text, line.box, 0.9) for text in ("Saved 1000", "Saved 100"))
    assert (await reader.reread(canvas.frame, right)).confidence >= 0.95
    assert (await reader.reread(canvas.frame, wrong)).confidence < 0.8


async def test_tesseract_reads_the_same_lines():
    canvas = Canvas(paper="#202020")
    canvas.text(20, 30, "Größe prüfen", ink="white")
    canvas.button(20, 60, "Cancel")
    async with open_reader(["de"], "tesseract") as second:
        assert await texts(second, canvas) == ["Größe prüfen", "Cancel"]


@pytest.mark.parametrize(
    ("languages", "engine", "error", "message"),
    [
        (["en", "klingon"], "auto", BadInput, "Unknown OCR language 'klingon'"),
        (["ru"], "ppocr", BadInput, "cannot read rus"),
        (["am"], "auto", TruehandError, "no language pack for amh"),
    ],
)
async def test_a_language_that_cannot_be_read_is_named(languages, engine, error, message):
    with pytest.raises(error, match=message):
        async with open_reader(languages, engine):
            pass


async def test_a_missing_tesseract_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(TruehandError, match="tesseract program was not found"):
        async with open_reader(["en"], "tesseract"):
            pass


async def test_a_scroll_bar_does_not_join_the_rows_beside_it(reader):
    canvas, rows = Canvas(72, 300), [f"Land {number}" for number in range(21, 33)]
    for index, row in enumerate(rows):
        canvas.text(5, 18 + 24 * index, row, 12)
    canvas.pen.rounded_rectangle((59, 60, 67, 208), 4, "#8b8b8b")
    assert await texts(reader, canvas) == rows


async def test_a_label_is_not_joined_to_the_text_of_a_low_field_beside_it(reader):
    canvas = Canvas()
    label = canvas.text(10, 40, "Country", 16)
    canvas.pen.rectangle((label.right + 4, 26, label.right + 90, 44), "white", "#767676")
    canvas.text(label.right + 9, 40, "Zambia", 13)
    assert await texts(reader, canvas) == ["Country", "Zambia"]


@pytest.mark.parametrize(
    ("text", "size", "face"),
    [
        ("0 saved", 14, MONO),
        ("Errors: 0", 18, MONO),
        ("Total = 5", 18, MONO),
        ("> 100", 14, MONO),
        ("口令:", 28, "WenQuanYi Micro Hei"),
        ("目录", 28, CHINESE),
        ("回 收站", 14, CHINESE),
    ],
)
async def test_a_lone_character_stays_in_its_label(reader, text, size, face):
    canvas = Canvas()
    canvas.text(20, 50, text, size, face)
    assert [label_key(seen) for seen in await texts(reader, canvas)] == [label_key(text)]


async def test_a_character_against_a_border_is_read(reader):
    canvas = Canvas()
    canvas.pen.rectangle((19, 34, 280, 55), outline="black")
    canvas.text(20, 50, "0 items", 13)
    assert await texts(reader, canvas) == ["0 items"]


async def test_a_coloured_icon_that_touches_a_label_is_left_out(reader):
    canvas = Canvas(paper="#dcdad5")
    drawn = canvas.text(40, 50, "OK", 13)
    canvas.pen.polygon([(21, 45), (30, 36), (39, 36), (39, 50), (29, 54)], "#8fb0d8", "#204a87")
    lines = await reader.read(canvas.frame, canvas.frame.box)
    assert [line.text for line in lines if line.box.overlaps(drawn)] == ["OK"]


async def test_signs_on_keys_are_read(reader):
    canvas, signs = Canvas(700, 60), ["+", "-", "=", "×", ".", "/", "("]
    for place, sign in enumerate(signs):
        key = canvas.button(10 + 90 * place, 10, "")
        canvas.text(key.x + 40 - round(font(SANS, 14).getlength(sign) / 2), 30, sign)
    assert await texts(reader, canvas) == signs


@pytest.mark.parametrize(("cell", "focused"), [(10, True), (7, True), (10, False), (6, False)])
async def test_a_block_cursor_hides_nothing(reader, cell, focused):
    canvas = Canvas()
    canvas.text(20, 50, "echo hello", 15, MONO)
    cursor = (20 + 9 * cell, 36, 29 + 9 * cell, 54)
    if focused:
        canvas.image.paste(ImageChops.invert(canvas.image.crop(cursor)), cursor)
    else:
        canvas.pen.rectangle((*cursor[:2], cursor[2] - 1, cursor[3] - 1), outline="black")
    assert await texts(reader, canvas) == ["echo hello"]


async def test_a_round_button_is_not_a_letter(reader):
    canvas = Canvas()
    for x, label in ((10, "Use GTK"), (110, "Use Qt")):
        canvas.pen.rounded_rectangle((x, 10, x + 90, 46), 18, outline="#555555")
        canvas.text(x + 16, 33, label, 14, BOLD)
    assert await texts(reader, canvas) == ["Use GTK", "Use Qt"]


@pytest.mark.parametrize("gap", [0, 1, 4])
@pytest.mark.parametrize(
    ("label", "value", "face"), [("Country", "Zambia", SERIF), ("姓名", "张三", CHINESE)]
)
async def test_a_label_is_apart_from_the_small_field_beside_it(reader, gap, label, value, face):
    canvas = Canvas()
    left = canvas.text(20, 60, label, 16, face).right + gap
    canvas.pen.rounded_rectangle((left, 45, left + 90, 64), 2, None, "#767676")
    canvas.text(left + 4, 60, value, 13, SANS if value.isascii() else face)
    assert await texts(reader, canvas) == [label, value]


@pytest.mark.parametrize("radius", [2, 6])
async def test_a_row_of_tick_boxes_has_a_label_for_each(reader, radius):
    canvas, x, labels = Canvas(), 20, ["Urgent", "Monthly", "Yearly"]
    for label, fill in zip(labels, ("#0075ff", None, "#0075ff"), strict=True):
        canvas.pen.rounded_rectangle((x, 47, x + 12, 59), radius, fill, fill or "#767676")
        x = canvas.text(x + 16, 60, label, 16, SERIF).right + 5
    assert await texts(reader, canvas) == labels


async def test_a_small_bordered_menu_is_not_one_large_letter(reader):
    frame = Frame.of(cv2.imread(str(Path(__file__).with_name("menu.png"))))
    labels = [line.text for line in await reader.read(frame, frame.box)]
    assert (len(labels), labels[2], labels[-1]) == (8, "Cut", "Properties")


async def test_captions_are_apart_from_their_icons_and_from_each_other(reader):
    canvas, captions = Canvas(), {"Letters": 60, "letter.txt": 135, "My Computer": 260}
    for caption, middle in captions.items():
        canvas.pen.rounded_rectangle((middle - 15, 30, middle + 15, 60), 4, "#4a7fc0", "#203050")
        canvas.pen.text((middle, 75), caption, "black", font(SERIF, 14), anchor="ms")
    assert await texts(reader, canvas) == list(captions)


@pytest.mark.parametrize("size", [12, 13, 14, 15, 17])
async def test_round_and_square_characters_are_not_taken_for_tick_boxes(reader, size):
    canvas, labels = Canvas(paper="#d9d9d9"), {"Order": SANS, "关闭窗口": CHINESE, "拆分器布局": CHINESE}
    for index, (label, face) in enumerate(labels.items()):
        canvas.text(20, 30 + 35 * index, label, size, face)
    assert await texts(reader, canvas) == list(labels)


async def test_a_caret_that_touches_a_zero_does_not_make_it_a_nine(reader):
    canvas = Canvas()
    drawn = canvas.text(20, 60, "20", 16)
    last = int(np.flatnonzero(canvas.pixels.min(axis=(0, 2)) < 128)[-1])
    canvas.pen.rectangle((last + 1, drawn.y, last + 2, drawn.y + 16), "black")
    (line,) = await reader.read(canvas.frame, canvas.frame.box)
    assert (line.text, line.confidence >= 0.95) == ("20", True)


@pytest.mark.parametrize(("lines", "face"), [(["全部", "保存"], CHINESE), (["Log", "In"], SANS)])
async def test_two_short_lines_that_make_a_square_are_both_read(reader, lines, face):
    canvas = Canvas()
    for number, text in enumerate(lines):
        canvas.text(round(100 - font(face, 13).getlength(text) / 2), 50 + 15 * number, text, 13, face)
    assert await texts(reader, canvas) == lines
