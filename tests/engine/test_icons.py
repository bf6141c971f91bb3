"""An icon or a tick box that was read as a character is set aside, but never a real character."""

from types import SimpleNamespace

import numpy as np
import pytest

from tests.support.drawing import BOLD, CHINESE, SANS, Canvas, font
from truehand.engine.locate.icons import after_icon, after_tick_box
from truehand.model.frame import Frame
from truehand.model.geometry import Layout, Rect
from truehand.model.screen import Element, Node, Window, WindowKind

AREA = Rect(0, 0, 480, 120)
WINDOW = Window(1, "Form", "form", 1, AREA, AREA, WindowKind.NORMAL)


@pytest.mark.parametrize(
    "read, name, label",
    [
        ("十 Add to Bookmarks", None, "Add to Bookmarks"),
        ("▼Details", None, "Details"),
        ("Q 查找", None, "查找"),
        ("a Print", "Print", "Print"),
        ("图 查找", "查找", "查找"),
        ("a Print", None, None),
        ("+ Print", "Erase", None),
        ("C 盘清理", None, None),
        ("十 个文件", None, None),
        ("0 files", "files", None),
        ("不 保存", "保存", None),
        ("另保存", "保存", None),
        ("Not now", "now", None),
    ],
)
def test_an_icon_is_set_aside_only_if_it_can_mean_nothing(read, name, label):
    node = name and Node("item", "menuitem", name, AREA, frozenset())
    centers = tuple(range(7, 14 * len(read), 14))
    found = after_icon(Element(read, Rect(0, 0, 200, 14), 0.9, "ocr", WINDOW, node, centers=centers))
    assert (found and found.text) == label


def without_tick_box(canvas, text, box, centers):
    frame = Frame.of(np.array(canvas.image), Layout.single(480, 120), 0)
    look = SimpleNamespace(frame=frame, layout=frame.layout, pixels=frame.layout.to_pixels)
    found = after_tick_box(
        look, Element(text, frame.layout.to_desktop(box), 0.98, "ocr", WINDOW, centers=centers)
    )
    return found and found.text


@pytest.mark.parametrize("size", [11, 13, 14, 20])
@pytest.mark.parametrize(
    "text, face",
    [("0 files", SANS), ("8 files", BOLD), ("Open", SANS), ("图片库", CHINESE), ("不保存", CHINESE)],
)
def test_a_round_or_square_character_is_no_tick_box(text, face, size):
    canvas, length = Canvas(), font(face, size).getlength
    box = canvas.text(60, 60, text, size, face)
    centers = tuple(round(60 + length(text[:n]) + length(each) / 2) for n, each in enumerate(text))
    assert without_tick_box(canvas, text, box, centers) is None


@pytest.mark.parametrize("misread", "0O口")
def test_a_radio_button_that_was_read_as_a_character_is_set_aside(misread):
    canvas = Canvas()
    canvas.pen.ellipse((40, 48, 53, 61), outline="black")
    box = canvas.text(60, 60, "Small").grown(20, 1)
    assert without_tick_box(canvas, misread + "Small", box, (47, 64, 75, 86, 92, 96)) == "Small"
