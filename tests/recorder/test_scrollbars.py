"""Which drags beside a list are taken for its scroll bar."""

import pytest

from truehand.model.geometry import Point, Rect
from truehand.model.screen import Element
from truehand.recorder.gestures import Drag
from truehand.recorder.scrollbars import scrolled_place

TREES = ["Alder", "Birch", "Cedar", "Hazel", "Larch"]


def rows(names, shift=0):
    return [
        Element(name, Rect(20, 100 + 20 * row + shift, 50, 14), 1.0, "ocr", None)
        for row, name in enumerate(names)
    ]


@pytest.mark.parametrize(
    "after, scrolled",
    [
        pytest.param(rows(TREES[1:]), True, id="by a row"),
        pytest.param(rows(["Maple", "Rowan", "Walnut"]), True, id="by pages"),
        pytest.param(rows(TREES, 60), False, id="a splitter"),
        pytest.param(rows([*TREES[:4], "Volume 7"]), False, id="a slider and its value"),
        pytest.param([], False, id="the window closed"),
    ],
)
def test_only_text_that_goes_against_the_drag_was_scrolled(after, scrolled):
    drag = Drag(0, 1, Point(120, 110), Point(120, 170))
    assert bool(scrolled_place(drag, Point(0, 60), rows(TREES), after)) == scrolled
