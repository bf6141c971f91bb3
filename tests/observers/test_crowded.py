"""Cuttings from real programs, in which words stand too close to a control for the first reading."""

import asyncio
from dataclasses import replace
from pathlib import Path

import cv2
import pytest

from truehand.engine.input.tick_box import has_tick
from truehand.engine.locate.choose import find_one
from truehand.engine.locate.content import read_field, without_label
from truehand.engine.locate.fields import find_field
from truehand.engine.locate.labels import labelled
from truehand.engine.locate.match import find_all
from truehand.engine.locate.states import tick_state
from truehand.engine.run.endings import NotYet
from truehand.engine.screen.view import View
from truehand.engine.spec.target import Target
from truehand.model.frame import Frame
from truehand.model.geometry import PixelBox, Point, Rect
from truehand.model.screen import Element, Listing, Node, Shape
from truehand.observers.controls import tick_box
from truehand.observers.controls.thumbs import thumbs_in
from truehand.observers.controls.ticks import tick_in
from truehand.observers.frame_cache import excerpt
from truehand.observers.sight import Sight
from truehand.observers.stream import Snapshot
from truehand.observers.text import open_reader
from truehand.policies.captions import parted


def pixels(name):
    return cv2.imread(str(Path(__file__).with_name("crowded") / f"{name}.png"))


@pytest.fixture(scope="module")
def on():
    """Gives what a coroutine makes of the view of a picture."""
    with asyncio.Runner() as runner:
        opened = open_reader(["en", "zh-Hans"])
        sight = Sight(runner.run(opened.__aenter__()), None)

        def ask(name, question):
            look = sight.look(Snapshot(Frame.of(pixels(name)), None))
            return runner.run(question(View(Path(), look, closely=True)))

        yield ask
        runner.run(opened.__aexit__(None, None, None))


@pytest.mark.parametrize(
    ("name", "label", "place"),
    [
        ("label-on-a-list", "Badge", (34, 121)),
        ("pager", "2", (225, 111)),
        ("toolbar", "Add", (206, 44)),
        ("buttons", "Close", (150, 25)),
        ("ok", "OK", (60, 20)),
        ("narrow-word", "Till", (14, 72)),
        ("count", "共 13 条", (40, 22)),
        ("small-button", "编辑", (47, 22)),
        ("tools", "Compose", (300, 18)),
        ("links", "Edit", (26, 20)),
        ("ticks", "Match case", (290, 15)),
    ],
)
def test_a_label_is_found_once(on, name, label, place):
    (found,) = on(name, lambda view: find_all(view, Target(text=label)))
    assert found.rect.contains(Point(*place))


def test_a_close_look_parts_no_label_that_was_read_well(on):
    assert on("label-on-a-list", lambda view: find_all(view, Target(text="Novak"))) == []


def test_a_label_that_touches_its_list_names_it(on):
    field = on("label-on-a-list", lambda view: find_field(view, Target(text="Badge")))
    assert Rect(10, 126, 100, 28).encloses(field.rect)


def test_a_label_that_floats_in_a_field_is_no_part_of_its_value(on):
    async def value(view):
        label = await find_one(view, Target(text="Employee"))
        return await read_field(view.look, replace(label, rect=Rect(18, 13, 660, 52)))

    assert on("floating-label", value).text == "Zoë Müller"


def test_the_shade_in_an_empty_tick_box_is_no_dash(on):
    async def state(view):
        label = await find_one(view, Target(text="Enable Sentence-level Segmenting"))
        return await tick_state(view.look, label, None)

    assert on("shaded-box", state) is False


def test_an_outline_that_a_label_is_set_in_is_no_underline(on):
    field = on("notch", lambda view: find_field(view, Target(text="Office")))
    assert field.rect.contains(Point(200, 115))


def test_a_label_whose_own_box_is_not_seen_does_not_take_the_next_ones():
    picture = pixels("ticks")
    picture[8:22, 237:249] = picture[7, 240]
    frame = Frame.of(picture)
    assert tick_box(frame, PixelBox(253, 9, 74, 11), frame.box) is None


def test_a_narrow_icon_casts_no_doubt_on_its_label(on):
    (found,) = on("keys", lambda view: find_all(view, Target(text="Payroll")))
    assert found.confidence >= 0.95


def test_dots_that_run_together_are_a_masked_text(on):
    async def content(view):
        return await read_field(view.look, await find_field(view, Target(text="Enter Password")))

    assert on("password", content).masked


def test_the_icon_of_a_file_is_no_tick_box(on):
    async def ticked(view):
        return await has_tick(view.look, await find_one(view, Target(text="minutes.txt")))

    assert on("files", ticked) is False


@pytest.mark.parametrize(("name", "places"), [("thumb", [(159, 70)]), ("files", []), ("notch", [])])
def test_a_scroll_bar_that_is_only_a_thumb_is_seen(name, places):
    frame = Frame.of(pixels(name))
    for thumb, place in zip(thumbs_in(frame, frame.box), places, strict=True):
        assert thumb.grown(2).encloses(PixelBox(*place, 1, 1))


def test_a_window_can_be_read_from_a_picture_that_has_kept_nothing_round_it(on):
    async def lines(view):
        box = PixelBox(0, 128, 400, 72)
        return await view.look.sight.reader.read(excerpt(view.look.frame, box), box)

    assert "minutes.txt" in [line.text for line in on("files", lines)]


def test_a_group_ends_with_its_frame_though_the_next_is_as_wide(on):
    target = Target.model_validate({"text": "备注", "within": "出差申请"})
    assert [each.rect.y < 250 for each in on("groups", lambda view: find_all(view, target))] == [True]


def test_a_first_line_that_only_mentions_the_label_is_part_of_the_value():
    field = Element("Notes", Rect(0, 0, 200, 60), 1.0, "ocr")
    lines = [
        Element(text, Rect(4, y, 120, 12), 1.0, "ocr") for text, y in (("Notes on Ada", 4), ("Paid", 22))
    ]
    assert without_label(field, lines) == lines


@pytest.mark.parametrize("told", [False, True])
@pytest.mark.parametrize(("label", "state"), [("Daily", True), ("Weekly", False), ("Never", False)])
def test_each_radio_button_in_a_row_is_its_own_labels_though_a_tree_lists_only_one(on, told, label, state):
    async def ticked(view):
        if told:
            chosen = Node("input", "radio", "", Rect(42, 33, 20, 20), frozenset(["checked"]))
            view.look._nodes[view.look.stack[0].id] = Listing([chosen])
        return await tick_state(view.look, await find_one(view, Target(text=label)), None)

    assert on("radios", ticked) is state


@pytest.mark.parametrize(
    ("name", "label", "place"),
    [
        ("placeholders", "报销人", (150, 27)),
        ("placeholders", "金额", (150, 115)),
        ("stepper", "每种数量", (167, 73)),
    ],
)
def test_a_field_with_no_outline_is_known_by_what_it_shows(on, name, label, place):
    field = on(name, lambda view: find_field(view, Target(text=label)))
    assert Rect(*place, 1, 1).grown(8).contains(field.rect.center)


def test_plain_words_beside_a_label_are_no_field(on):
    with pytest.raises(NotYet):
        on("stepper", lambda view: find_field(view, Target(text="领用物品")))


def test_letters_that_touch_make_no_capital_of_the_last_one(on):
    seen = on("touching-letters", lambda view: view.look.read_box(view.look.stack[0], Rect(2, 0, 50, 14)))
    assert (seen.text, seen.sure) == ("Marlow", True)


def test_a_switch_is_parted_from_a_line_that_reaches_over_it():
    line = Element("Mail", Rect(39, 278, 90, 22), 1.0, "ocr", None, centers=(84, 96, 106, 114))
    (words,) = parted(line, [Shape("switch", Rect(39, 278, 38, 22))])
    assert (words.text, words.rect.x) == ("Mail", 79)


def test_a_tick_box_that_fills_its_row_is_read_by_its_outline():
    frame = Frame.of(pixels("ticked-cell"))
    assert tick_in(frame, frame.box)[1] is True


@pytest.mark.parametrize("listed", [False, True])
def test_a_placeholder_names_its_own_field_though_the_tree_omits_that_or_calls_it_a_value(on, listed):
    async def field(view):
        own = Node("own", "textbox", "", Rect(183, 32, 185, 34), frozenset(["editable"]), "Payee")
        below = replace(own, ref="below", rect=own.rect.moved(0, 34), value="Harbour Freight")
        view.look._nodes[view.look.stack[0].id] = Listing([own, below] if listed else [below])
        return await find_field(view, Target(text="Payee"))

    assert Rect(183, 32, 185, 34).contains(on("hints", field).rect.center)


@pytest.mark.parametrize(("name", "top", "count"), [("Till", 62, 1), ("Cash", 62, 0), ("Tank", 47, 0)])
def test_a_row_that_the_reading_has_lost_is_found_only_if_its_place_reads_like_it(on, name, top, count):
    async def found(view):
        row = Node("row", "listitem", name, Rect(1, top, 297, 15))
        view.look._nodes[view.look.stack[0].id] = Listing([row])
        return await labelled(view, Target(text=name), [], marks=True)

    assert len(on("lost-row", found)) == count
