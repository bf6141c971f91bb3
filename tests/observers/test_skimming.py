"""A dense window is read only as far as it must be, and nothing that is wanted is left out."""

import random

import pytest
import pytest_asyncio

from tests.support.drawing import CHINESE, MONO, SANS, SERIF, Canvas
from truehand.model.geometry import PixelBox, Rect
from truehand.model.screen import Wanted
from truehand.model.text import label_key
from truehand.observers.text import open_reader
from truehand.observers.text import reader as reading
from truehand.observers.text.cache import Page, TextCache
from truehand.observers.text.plain_lines import with_plain_lines
from truehand.observers.text.ppocr import PpocrRecogniser

pytestmark = pytest.mark.asyncio

PITCH, ROWS = 19, 18
WORDS = ["payment", "ledger", "invoice", "supplier", "number", "account", "review", "quarter", "copy"]
HAN = "账单客户供应商发票日期金额备注仓库运输合同部门预算季度审核记录"


@pytest_asyncio.fixture
async def reader():
    async with open_reader(["en", "zh-Hans"]) as opened:
        yield opened


@pytest.fixture
def work(monkeypatch):
    """The width of each strip that went to the recogniser, and the height of each survey."""
    done = {"read": [], "surveyed": []}
    read, survey = PpocrRecogniser.read, reading.survey

    def spy_on_read(self, strips):
        done["read"] += [strip.box.width for strip in strips]
        return read(self, strips)

    def spy_on_survey(*arguments):
        found = survey(*arguments)
        done["surveyed"].append(found.zone.height)
        return found

    monkeypatch.setattr(PpocrRecogniser, "read", spy_on_read)
    monkeypatch.setattr(reading, "survey", spy_on_survey)
    return done


def filler(number, face=MONO):
    pick = random.Random(number)
    if face == CHINESE:
        return "".join(pick.choices(HAN, k=42))
    if face == MONO:
        return " ".join(f"{pick.choice(WORDS)}={pick.getrandbits(20):x}" for _ in range(5))
    return " ".join(pick.choices(WORDS, k=10))


def page(first=0, face=MONO, lines=None, offset=0):
    canvas = Canvas(760, PITCH * ROWS + 10)
    for row in range(ROWS + bool(offset)):
        text = (lines or {}).get(first + row) or filler(first + row, face)
        canvas.text(10, PITCH * (row + 1) - offset, text, face=face)
    return canvas


async def skim(reader, canvas, hidden=(), **wanted):
    frame = canvas.frame
    lines, whole = await reader.skim(frame, frame.box, hidden, Wanted(**wanted))
    assert not whole
    return [label_key(line.text) for line in lines]


@pytest.mark.parametrize("face", [MONO, SERIF, CHINESE])
async def test_a_label_that_is_absent_costs_a_small_part_of_the_page(reader, work, face):
    assert "approve" not in await skim(reader, page(face=face), labels=("Approve",))
    assert sum(work["read"]) < 0.25 * ROWS * 580


@pytest.mark.parametrize(
    ("face", "label", "above"), [(SANS, "Saved", "Your copy was not"), (CHINESE, "保存", "文件未能")]
)
async def test_every_place_of_a_label_is_found_with_the_line_above(reader, face, label, above):
    found = await skim(reader, page(0, face, {1: label, 14: above, 15: label}), labels=(label,))
    assert found.count(label_key(label)) == 2 and label_key(above) in found


async def test_a_label_is_found_wrapped_and_never_as_half_a_line(reader):
    lines = {3: "Upload", 4: "complete", 12: "Not    Upload complete"}
    found = await skim(reader, page(lines=lines), labels=("Upload complete",))
    assert {"upload", "complete", "notuploadcomplete"} <= set(found) and "uploadcomplete" not in found


async def test_the_last_line_of_a_wrapped_label_comes_with_all_the_others(reader):
    lines = {8: "Delete the", 9: "copies that", 10: "were never", 11: "archived"}
    found = await skim(reader, page(face=SANS, lines=lines), labels=("Archived",))
    assert set(map(label_key, lines.values())) <= set(found)


async def test_some_words_are_found_within_a_line_and_across_two(reader):
    lines = {
        2: f"{filler(2)[:30]} disk is full {filler(3)[:30]}",
        12: f"{filler(12)[:60]} disk",
        13: f"is full {filler(13)[:50]}",
    }
    found = await skim(reader, page(lines=lines), parts=("disk is full",))
    assert any("diskisfull" in text for text in found)
    assert any(text.endswith("disk") for text in found) and any(text.startswith("isfull") for text in found)


async def test_a_line_that_touches_an_area_is_read_from_end_to_end(reader):
    found = await skim(reader, page(face=SANS), areas=(Rect(300, 5 * PITCH + 10, 4, 4),))
    assert found == [label_key(filler(5, SANS))]


async def test_what_was_passed_over_is_read_when_it_is_asked_for(reader):
    frame = page(face=SANS).frame
    await reader.skim(frame, frame.box, (), Wanted(labels=("Approve",)))
    lines = await reader.read(frame, frame.box)
    reader._pages = TextCache()
    assert len(lines) == ROWS and lines == await reader.read(frame, frame.box)


async def test_a_sparse_window_is_read_whole(reader):
    canvas = Canvas()
    canvas.text(20, 40, "Harbour Freight")
    lines, whole = await reader.skim(canvas.frame, canvas.frame.box, (), Wanted(labels=("Book",)))
    assert whole and [line.text for line in lines] == ["Harbour Freight"]


async def test_scrolling_costs_the_new_line_and_still_shows_the_label(reader, work):
    lines = {ROWS + 6: "New version ready"}
    await skim(reader, page(), labels=("New version ready",))
    work["read"].clear(), work["surveyed"].clear()
    for first in range(1, 7):
        assert "newversionready" not in await skim(reader, page(first), labels=("New version ready",))
    assert sum(work["read"]) < 600 and sum(work["surveyed"]) < 6 * 3 * PITCH
    for first, shown in ((7, True), (12, True), (3, False), (9, True), (ROWS + 7, False)):
        found = await skim(reader, page(first, lines=lines), labels=("New version ready",))
        assert ("newversionready" in found) == shown


async def after_scrolling(reader, **wanted):
    """Scroll until the letters of the log are known. Returns the next first row."""
    for first in range(20):
        await skim(reader, page(first), **wanted)
    return 20


async def test_a_plain_new_line_is_not_surveyed_until_it_is_asked_for(reader, work):
    start = await after_scrolling(reader, labels=("New version ready",))
    work["read"].clear(), work["surveyed"].clear()
    for first in range(start, start + 6):
        await skim(reader, page(first), labels=("New version ready",))
    assert work == {"read": [], "surveyed": []}
    row = Rect(300, (ROWS - 2) * PITCH + 10, 4, 4)
    assert await skim(reader, page(first), areas=(row,)) == [label_key(filler(first + ROWS - 2))]


async def test_what_lies_beyond_a_border_is_left_to_a_survey():
    canvas = page()
    canvas.pen.line((660, 0, 660, 999), "grey")
    zone = PixelBox(0, 5 * PITCH + 2, 760, PITCH + 6)
    [line], [rest] = with_plain_lines(Page(canvas.frame, canvas.frame.box, frozenset(), ()), zone)
    assert line.rough and zone.encloses(line.box) and rest == PixelBox(660, zone.y, 100, zone.height)


async def test_readings_that_scrolling_sets_aside_are_not_lost(reader):
    lines = {row: "   ".join(WORDS[row % 4 :][:5]).title() for row in range(2, 9)}
    await skim(reader, page(lines=lines), areas=(Rect(0, 2 * PITCH + 8, 760, 6 * PITCH),))
    assert "number" not in await skim(reader, page(1, lines=lines), labels=("Approve",))
    frame = page(1, lines=lines).frame
    found, _ = await reader.skim(frame, frame.box, (), Wanted(labels=("Number",)))
    assert [line.text for line in found].count("Number") == 7


async def test_a_label_is_found_in_a_new_line_however_it_is_set(reader):
    def beside_text(canvas, y):
        canvas.text(10, y, filler(99)[:30], face=MONO)
        canvas.text(400, y, "Payment review", face=MONO)

    def inverted(canvas, y):
        canvas.pen.rectangle((6, y - 13, 135, y + 4), "black")
        canvas.text(10, y, "Payment review", face=MONO, ink="white")

    def faint(canvas, y):
        canvas.text(10, y, "Payment review", face=MONO, ink="#c8c8c8")

    def in_small_type(canvas, y):
        canvas.text(10, y, "Payment review", 11, SERIF)

    first = await after_scrolling(reader, labels=("Payment review",))
    for draw in (beside_text, inverted, faint, in_small_type):
        await skim(reader, page(first), labels=("Payment review",))
        draw(canvas := page(first + 1, lines={first + ROWS: " "}), ROWS * PITCH)
        assert "paymentreview" in await skim(reader, canvas, labels=("Payment review",)), draw


NOTICE = PixelBox(220, 90, 260, 130)


def with_notice(canvas, dimmed=False, first_line=""):
    if dimmed:
        canvas.image.paste(canvas.image.point(lambda level: level * 0.6))
    corners = (NOTICE.x, NOTICE.y, NOTICE.right - 1, NOTICE.bottom - 1)
    canvas.pen.rounded_rectangle(corners, 8 * dimmed, "#f4f4f4", None if dimmed else "black")
    canvas.text(NOTICE.x + 14, NOTICE.y + 24, first_line)
    canvas.text(NOTICE.x + 14, NOTICE.y + 42, "Update available")
    canvas.button(NOTICE.right - 94, NOTICE.bottom - 44, "Later")
    return canvas


@pytest.mark.parametrize("dimmed", [False, True])
async def test_an_overlay_is_read_without_the_text_round_it(reader, work, dimmed):
    await skim(reader, page(), labels=("Update available",))
    work["read"].clear(), work["surveyed"].clear()
    canvas = with_notice(page(), dimmed, "There is no")
    assert {"thereisno", "updateavailable"} <= set(await skim(reader, canvas, labels=("Update available",)))
    assert sum(work["read"]) < (1500 if dimmed else 400)
    assert dimmed or work["surveyed"] == [NOTICE.height]
    work["read"].clear()
    inside = Rect(*NOTICE.grown(0 if dimmed else -1).as_tuple())
    found = await skim(reader, canvas, labels=("Later",), within=inside)
    assert found == ["thereisno", "updateavailable", "later"] and not work["read"]
    assert "updateavailable" not in await skim(reader, page(), labels=("Update available",), within=inside)


async def test_a_label_beside_an_overlay_is_still_found_and_all_is_read_as_at_first(reader):
    lines = {7: "Later", 15: "Update available"}
    await skim(reader, page(lines=lines), labels=("Later",))
    canvas = with_notice(page(lines=lines))
    assert (await skim(reader, canvas, labels=("Later",))).count("later") == 2
    assert (await skim(reader, canvas, labels=("Update available",))).count("updateavailable") == 2
    followed = await reader.read(canvas.frame, canvas.frame.box)
    reader._pages = TextCache()
    assert followed == await reader.read(canvas.frame, canvas.frame.box)


async def test_a_selected_block_is_no_overlay(reader):
    lines = dict.fromkeys((5, 6, 7), "Copy was not saved")
    await skim(reader, page(lines=lines), labels=("Saved",))
    canvas = page(lines=lines)
    block = (119, 5 * PITCH + 4, 162, 8 * PITCH + 4)
    canvas.image.paste(canvas.image.crop(block).point(lambda level: level * 0.8), block)
    assert "saved" not in await skim(reader, canvas, labels=("Saved",))


async def test_a_new_cover_costs_no_reading_of_the_lines_that_it_cuts(reader, work):
    await skim(reader, page(), labels=("Update available",))
    work["read"].clear(), work["surveyed"].clear()
    await skim(reader, with_notice(page()), [NOTICE], labels=("Update available",))
    assert work == {"read": [], "surveyed": []}


async def test_scrolling_under_a_cover_reads_as_a_first_look_does(reader):
    cover = PixelBox(0, 6 * PITCH + 5, 400, 3 * PITCH)
    lines = {row: f"Row {row} {WORDS[row % 9]}" for row in range(2 * ROWS)}

    async def read(first, offset):
        canvas = page(first, SANS, lines, offset)
        canvas.pen.rectangle((cover.x, cover.y, cover.right - 1, cover.bottom - 1), "#406080")
        return [(line.text, line.box) for line in await reader.read(canvas.frame, canvas.frame.box, [cover])]

    for first, offset in ((0, 0), (2, 0), (3, 9), (1, 0), (9, 4)):
        followed = await read(first, offset)
        reader._pages = TextCache()
        assert followed == await read(first, offset)


async def test_the_first_match_is_among_the_first_few_rows_that_are_read(reader, work):
    canvas = Canvas(760, 300)
    names = [word.title() for word in WORDS] + ["Reports", "Receipts", "Minutes", "Archive", "Options"]
    for index in range(42):
        name = "Approve" if index == 29 else names[index % len(names)]
        canvas.text(10 + 125 * (index % 6), 30 + 40 * (index // 6), name, 12 + index // 14, SERIF)
    frame = canvas.frame
    line = await reader.find_first(frame, frame.box, "approve", lambda text: text == "Approve")
    assert line.box.overlaps(PixelBox(635, 180, 50, 10)) and len(work["read"]) <= 8
