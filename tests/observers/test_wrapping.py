"""A wrapped label is one label, and two labels are never taken for one."""

import pytest

from tests.support.drawing import CHINESE, SANS, Canvas, font
from truehand.model.screen import Element
from truehand.observers.controls.wrapping import join_wrapped, may_run_on


def written(canvas, lines, x, *, centred=False, ink="black"):
    elements = []
    for number, text in enumerate(lines):
        face = SANS if text.isascii() else CHINESE
        left = round(x - font(face, 14).getlength(text) / 2) if centred else x
        box = canvas.text(left, 56 + 17 * number, text, 14, face, ink)
        elements.append(Element(text, canvas.frame.layout.to_desktop(box), 1.0, "ocr"))
    return elements


def labels(canvas, elements):
    return [element.text for element in join_wrapped(canvas.frame, elements)]


@pytest.mark.parametrize(
    ("lines", "whole"),
    [(("Approve", "all"), "Approve all"), (("Log", "In"), "Log In"), (("批准全", "部"), "批准全部")],
)
def test_the_lines_on_a_button_are_one_label(lines, whole):
    canvas = Canvas()
    canvas.pen.rectangle((200, 38, 280, 82), "#e8e8e8", "#999999")
    assert labels(canvas, written(canvas, lines, 240, centred=True)) == [whole]


@pytest.mark.parametrize(("width", "count"), [(135, 1), (260, 2)])
def test_a_sentence_in_a_panel_is_wrapped_only_if_its_next_word_did_not_fit(width, count):
    canvas = Canvas()
    canvas.pen.rectangle((100, 36, 100 + width, 84), "#eeeeee")
    assert len(labels(canvas, written(canvas, ("Upload complete", "with errors"), 108))) == count


@pytest.mark.parametrize("lines", [("New York", "Los Angeles"), ("apples", "pears")])
def test_the_items_of_a_narrow_list_stay_apart(lines):
    canvas = Canvas()
    canvas.pen.rectangle((100, 38, 200, 82), "white", "#999999")
    assert labels(canvas, written(canvas, lines, 104)) == list(lines)


def test_a_sentence_may_run_on_but_not_into_the_next_row_of_a_table():
    canvas = Canvas()
    lines = written(canvas, ("Paid", "due today"), 200)
    assert may_run_on(canvas.frame, *lines)
    written(canvas, ("Rent", "Fees"), 100)
    assert not may_run_on(canvas.frame, *lines)
