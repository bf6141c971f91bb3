"""A label belongs to its own control."""

import pytest

from truehand.model.geometry import Rect
from truehand.model.screen import Element, Shape, Window
from truehand.policies.addresses import parse_address, place_of
from truehand.policies.captions import parted, with_shapes

AREA = Rect(0, 0, 800, 400)
WINDOW = Window(1, "Form", "form", 1, AREA, AREA)


def named(texts, shapes):
    lines = [Element(text, Rect(x, y, 8 * len(text), 12), 1.0, "ocr", WINDOW) for text, x, y in texts]
    elements = with_shapes(WINDOW, lines, [Shape(role, Rect(*box)) for role, *box in shapes])
    return [(each.role, each.text) for each in elements if each.role], [
        e.text for e in elements if not e.role
    ]


def test_a_field_takes_the_label_beside_it_and_not_the_one_over_it():
    texts = [("Payee", 10, 16), ("Ada", 104, 16), ("As on the card", 100, 40), ("Amount", 10, 66)]
    controls, _ = named(texts, [("textbox", 100, 10, 200, 24), ("textbox", 100, 60, 200, 24)])
    assert controls == [("textbox", "Payee"), ("textbox", "Amount")]


def test_a_tick_boxs_label_does_not_name_the_list_under_it():
    texts = [("Show all", 30, 10), ("Files", 10, 40)]
    controls, _ = named(texts, [("checkbox", 10, 9, 14, 14), ("list", 10, 58, 200, 100)])
    assert controls == [("checkbox", "Show all"), ("list", "Files")]


def test_each_radio_button_of_a_row_takes_the_label_after_it():
    texts = [("Plan", 10, 10), ("Monthly", 80, 10), ("Yearly", 170, 10)]
    controls, _ = named(texts, [("radio", 60, 9, 14, 14), ("radio", 150, 9, 14, 14)])
    assert controls == [("radio", "Monthly"), ("radio", "Yearly")]


def test_an_icon_is_no_character_and_a_buttons_lines_are_one_name():
    texts = [("曲", 12, 12), ("Approve", 110, 8), ("all", 126, 24), ("曲", 300, 12)]
    controls, plain = named(texts, [("icon", 8, 8, 18, 18), ("button", 100, 2, 80, 40)])
    assert (controls, plain) == ([("icon", ""), ("button", "Approve all")], ["曲"])


def test_a_sheets_heading_counts_only_if_its_neighbours_bear_it_out():
    assert [parse_address(each) for each in ("C5", "$aa$10", "C0", "5C")] == [(5, 3), (10, 27), None, None]
    assert [place_of(number, [1, None, 3, 6, 7]) for number in (1, 2, 4, 6)] == [0, 1, None, 3]
    assert place_of(8, [5, 8, 7]) is None


@pytest.mark.parametrize(
    ("text", "role", "parts"),
    [
        ("I agree  O  News", "checkbox", ["I agree", "News"]),
        ("         Q  Find", "icon", ["Find"]),
        ("Saved    !  badly", "icon", None),
        ("         0  files", "icon", None),
        ("         不  保存", "icon", None),
        ("         Open", "radio", None),
    ],
)
def test_a_line_is_parted_at_a_mark_but_never_loses_writing(text, role, parts):
    centers = tuple(4 + 8 * n for n in range(len(text)))
    line = Element(text, Rect(0, 0, 8 * len(text), 12), 0.7, "ocr", WINDOW, centers=centers)
    assert [part.text for part in parted(line, [Shape(role, Rect(70, 0, 12, 12))])] == (parts or [text])


def test_in_a_row_that_ends_on_a_box_each_box_takes_the_label_before_it():
    texts = [("Email", 10, 10), ("Post", 78, 10)]
    controls, _ = named(texts, [("checkbox", 56, 9, 14, 14), ("radio", 116, 9, 14, 14)])
    assert controls == [("checkbox", "Email"), ("radio", "Post")]


def test_in_a_row_that_begins_with_a_box_each_box_takes_the_label_after_it_however_near_the_one_before():
    texts = [("I agree", 30, 10), ("News", 112, 10)]
    controls, _ = named(texts, [("checkbox", 10, 9, 14, 14), ("checkbox", 88, 9, 14, 14)])
    assert controls == [("checkbox", "I agree"), ("checkbox", "News")]
