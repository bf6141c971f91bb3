"""The learned detector, on forms that its training never drew."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from tests.observers import forms
from truehand.model.errors import TruehandError
from truehand.model.frame import Frame
from truehand.model.geometry import PixelBox
from truehand.observers.controls.detector import PROPOSER, WEIGHTS, ControlDetector, run
from truehand.observers.controls.proposals import STRIDE
from truehand.observers.controls.tiles import REACH

ROLES = {
    "entry": "textbox",
    "password": "textbox",
    "combo": "combobox",
    "button": "button",
    "check": "checkbox",
    "radio": "radio",
}


@pytest.fixture(scope="module")
def drawn(tmp_path_factory):
    folder = tmp_path_factory.mktemp("qt")
    forms.draw("qt", folder)
    return forms.load(folder)


@pytest.fixture(scope="module")
def form(drawn):
    return min(drawn, key=lambda form: form.within.area)


def test_each_control_has_its_role_and_no_wrong_state(drawn):
    detector = ControlDetector()
    for form in drawn:
        found = detector.detect(form.frame, form.within)
        for item in (item for item in form.items if item.kind in ROLES and not item.disabled):
            there = [one for one in found if one.role != "icon" and one.box.overlaps(item.box.grown(-3))]
            assert [one.role for one in there] == [ROLES[item.kind]], (form.name, item.name)
            (seen,) = there
            assert item.box.grown(5).encloses(seen.box), (form.name, item.name)
            assert "disabled" not in seen.states
            assert ("masked" in seen.states) <= (item.kind == "password")
            if item.on is not None:
                assert not seen.box.overlaps(item.label.grown(-2))
                assert "checked" in seen.unsure or ("checked" in seen.states) == item.on


def test_a_control_is_the_same_whatever_part_is_asked_for(form):
    everything = ControlDetector().detect(form.frame, form.within)
    assert len(everything) >= 14
    for control in everything:
        corner = PixelBox(control.box.right - 4, control.box.y, 4, 4)
        found = ControlDetector().detect(form.frame, form.within, corner)
        assert found == tuple(one for one in everything if one.box.overlaps(corner))


def test_only_what_changed_is_examined_again(form):
    window = form.frame.crop(form.within)
    screen = np.tile(window, (3, 2, 1))
    detector, frame = ControlDetector(), Frame.of(screen)
    before = detector.detect(frame, frame.box)
    cost = detector.proposer.pixels_examined

    moved = Frame.of(np.pad(screen, ((7, 0), (13, 0), (0, 0))))
    found = detector.detect(moved, frame.box.moved(13, 7))
    assert [one.box for one in found] == [one.box.moved(13, 7) for one in before]
    assert detector.proposer.pixels_examined == cost

    field = next(one.box for one in before if one.role == "textbox").grown(3)
    wiped = frame.patched([(field, np.full((field.height, field.width, 3), window[1, 1]))], 1)
    after = detector.detect(wiped, frame.box)
    assert detector.proposer.pixels_examined < 1.3 * cost
    assert after == ControlDetector().detect(wiped, frame.box) != before


def test_the_proposer_sees_no_farther_than_its_tiles_allow():
    noise = np.random.default_rng(0).integers(0, 256, (1, 448, 448, 4), np.uint8)
    other = 255 - noise
    # The plane of edges looks one pixel farther.
    seen = np.s_[:, 192 - REACH + 1 : 256 + REACH - 1, 192 - REACH + 1 : 256 + REACH - 1]
    other[seen] = noise[seen]
    tile = np.s_[:, 192 // STRIDE : 256 // STRIDE, 192 // STRIDE : 256 // STRIDE]
    assert np.array_equal(run(WEIGHTS / PROPOSER, noise)[tile], run(WEIGHTS / PROPOSER, other)[tile])


@pytest.mark.parametrize("size", [13, 16, 26])
def test_characters_are_not_icons(size):
    font = ImageFont.truetype("wqy-microhei.ttc", size)
    picture = Image.new("RGB", (24 * size, 9 * size), "white")
    for row, texts in enumerate(["曲 不 口 回 田 三 十", "0 1 7 8 -7 - −0.5", "歌曲 出口 一 二 品 日 国"]):
        for column, text in enumerate(texts.split()):
            ImageDraw.Draw(picture).text(
                ((1 + 3 * column) * size, (1 + 2.5 * row) * size), text, "#222", font
            )
    frame = Frame.of(np.array(picture))
    assert ControlDetector().detect(frame, frame.box) == ()


@pytest.mark.parametrize(
    "box", [(0, 0, 1, 1), (5, 5, 0, 0), (-50, -50, 90, 70), (0, 0, 300, 3), (900, 0, 9, 9)]
)
def test_a_blank_or_degenerate_area_has_no_controls(box):
    frame = Frame.of(np.full((200, 300, 3), 240, np.uint8))
    assert ControlDetector().detect(frame, PixelBox(*box)) == ()


def test_threads_share_one_detector(form):
    detector = ControlDetector()
    with ThreadPoolExecutor(4) as threads:
        answers = set(threads.map(lambda _: detector.detect(form.frame, form.within), range(4)))
    assert answers == {ControlDetector().detect(form.frame, form.within)}


def test_a_missing_model_is_named(form, tmp_path):
    shutil.copy(WEIGHTS / PROPOSER, tmp_path)
    with pytest.raises(TruehandError, match=r"classifier\.onnx is missing"):
        ControlDetector(tmp_path).detect(form.frame, form.within)
