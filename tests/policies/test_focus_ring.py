import pytest

from truehand.model.geometry import Rect
from truehand.model.screen import Element, Shape
from truehand.policies.captions import caption_of


@pytest.mark.parametrize(
    ("outline", "names_it"), [(Rect(30, 209, 251, 19), True), (Rect(32, 205, 270, 27), False)]
)
def test_a_label_in_a_focus_ring_names_its_tick_box_and_one_on_a_button_does_not(outline, names_it):
    label = Element("Enable segmenting", Rect(35, 213, 244, 13), 1.0, "ocr", None)
    tick, button = (
        Shape("checkbox", Rect(17, 212, 14, 13), frozenset(), frozenset()),
        Shape("button", outline, frozenset(), frozenset()),
    )
    assert (caption_of(tick, [label], [tick, button]) is label) == names_it
