"""Shapes on forms drawn by real toolkits, light and dark, at scales 1 and 2."""

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.observers import forms
from truehand.model.frame import Frame
from truehand.model.geometry import PixelBox
from truehand.observers import controls

FIELDS = ("entry", "password", "combo", "area", "floating")


@pytest.fixture(scope="module", params=[("tk", 8), ("gtk", 4), ("qt", 6), ("web", 12)], ids=lambda p: p[0])
def drawn(request, tmp_path_factory):
    toolkit, count = request.param
    folder = tmp_path_factory.mktemp(toolkit)
    forms.draw(toolkit, folder)
    loaded = forms.load(folder)
    assert len(loaded) == count
    return loaded


def field_of(form, item):
    return controls.field_beside(form.frame, item.label, form.within, form.texts)


def field_faults(form, item):
    field = field_of(form, item)
    if item.kind not in FIELDS:
        if field:
            yield f"invented the field {field}"
    elif not field and item.kind == "area" and "material" in form.name:
        return  # A lone rule some lines under the label could belong to anything.
    elif not field or not item.box.grown(3).encloses(field) or field.area < 0.3 * item.box.area:
        yield f"found the field {field}, not {item.box}"
    else:
        if controls.is_masked(form.frame, field) != (item.kind == "password"):
            yield "is wrong about masking"
        if item.kind != "floating" and controls.has_ink(form.frame, field) != bool(item.value):
            yield "is wrong about ink"


def tick_faults(form, item):
    found = controls.tick_box(form.frame, item.label, form.within)
    if item.on is None:
        if found:
            yield f"invented the tick box {found}"
    elif not found or not item.box.grown(3).encloses(found[0]) or found[1] != item.on:
        yield f"found the tick box {found}"


def panel_faults(form, item):
    panel = controls.panel_around(form.frame, item.label, form.within)
    if item.kind == "panel":
        if not panel or not item.box.grown(2).encloses(panel) or panel.area < 0.9 * item.box.area:
            yield f"found the panel {panel}, not {item.box}"
    elif panel and item.kind != "floating":
        yield f"invented the panel {panel}"


def greying_faults(form, item):
    if controls.looks_disabled(form.frame, item.label):
        yield "has a label that looks disabled"
    # GTK's greyed text is as dark as other programs' secondary links, so it cannot be told.
    undecided = item.disabled and form.name.startswith("gtk")
    if item.value and not undecided and controls.looks_disabled(form.frame, item.value) != item.disabled:
        yield "is wrong about being disabled"


@pytest.mark.desktop
def test_real_forms(drawn):
    checks = field_faults, tick_faults, panel_faults, greying_faults
    assert not [
        f"{form.name}: {item.name} {fault}"
        for form in drawn
        for item in form.items
        for check in checks
        for fault in check(form, item)
    ]


class Sketch:
    """Awkward layouts, drawn plainly."""

    def __init__(self):
        self.pixels, self.texts = np.full((300, 700, 3), 240, np.uint8), []

    def text(self, words, x, y, shade=0):
        alone = np.zeros(self.pixels.shape[:2], np.uint8)
        for canvas, colour in ((self.pixels, (shade,) * 3), (alone, 255)):
            cv2.putText(canvas, words, (x, y + 12), 0, 0.5, colour, 1, cv2.LINE_AA)
        self.texts.append(PixelBox(*cv2.boundingRect(alone)))
        return self.texts[-1]

    def box(self, x, y, width=150, height=28, fill=(255, 255, 255), border=(120, 120, 120)):
        cv2.rectangle(self.pixels, (x, y), (x + width - 1, y + height - 1), fill, cv2.FILLED)
        cv2.rectangle(self.pixels, (x, y), (x + width - 1, y + height - 1), border)
        return PixelBox(x, y, width, height).grown(-1)

    @property
    def frame(self):
        return Frame.of(self.pixels)

    def field(self, label):
        return controls.field_beside(self.frame, label, self.frame.box, self.texts)


def test_a_label_above_its_field_does_not_take_the_next_columns():
    sketch = Sketch()
    label, own = sketch.text("City", 20, 60), sketch.box(20, 80)
    sketch.text("Notes", 220, 20), sketch.box(220, 40, height=70)
    assert sketch.field(label) == own


def test_a_label_does_not_jump_over_another_or_take_the_next_rows_field():
    sketch = Sketch()
    heading = sketch.text("Address", 100, 26)
    sketch.text("Code", 200, 26), sketch.box(260, 20)
    street, own = sketch.text("Street", 20, 58), sketch.box(100, 52)
    assert (sketch.field(heading), sketch.field(street)) == (None, own)


def test_a_required_mark_and_selected_text_do_not_get_in_the_way():
    sketch = Sketch()
    label, own = sketch.text("Name", 20, 26), sketch.box(100, 20)
    sketch.text("*", 68, 26), sketch.box(104, 24, 50, 20, (230, 130, 50), (230, 130, 50))
    sketch.text("Quay", 108, 26, 255)
    assert sketch.field(label) == own


def test_a_side_bar_label_does_not_take_the_main_pane():
    sketch = Sketch()
    sketch.box(150, 5, 540, 290)
    assert sketch.field(sketch.text("Inbox", 20, 80)) is None


def test_a_heading_over_a_rule_has_no_field():
    sketch = Sketch()
    sketch.pixels[42, 20:400] = 100
    assert sketch.field(sketch.text("Details", 20, 20)) is None


def test_in_a_table_the_field_is_found_but_a_plain_cell_is_none():
    sketch = Sketch()
    for y in (20, 59):
        sketch.box(20, y, 100, 40, (240,) * 3), sketch.box(119, y, 300, 40, (240,) * 3)
    name, own = sketch.text("Name", 28, 32), sketch.box(126, 26)
    total, _ = sketch.text("Total", 28, 72), sketch.text("12", 128, 72)
    assert (sketch.field(name), sketch.field(total)) == (own, None)


def test_a_dash_is_neither_on_nor_off():
    sketch = Sketch()
    inside = sketch.box(20, 20, 16, 16)
    sketch.pixels[27:29, 24:32] = 0
    label = sketch.text("Some", 42, 21)
    assert controls.tick_box(sketch.frame, label, sketch.frame.box) == (inside.grown(1), None)


@pytest.mark.parametrize("words", ["oooo", "0000", "....", "----", "1111", "xxxx", "eeee"])
def test_repeated_characters_are_not_a_mask(words):
    sketch = Sketch()
    field, _ = sketch.box(20, 20), sketch.text(words, 26, 27)
    assert not controls.is_masked(sketch.frame, field)


@pytest.mark.parametrize(
    ("fill", "ink", "disabled"),
    [
        ((255,) * 3, 190, True),
        ((255,) * 3, 125, False),
        ((250, 170, 90), 255, False),
        ((170,) * 3, 255, False),
    ],
)
def test_only_faint_grey_looks_disabled(fill, ink, disabled):
    sketch = Sketch()
    _, text = sketch.box(20, 20, fill=fill), sketch.text("Submit", 60, 27, ink)
    assert controls.looks_disabled(sketch.frame, text) == disabled


@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(
    st.builds(PixelBox, st.integers(-30, 720), st.integers(-30, 320), st.integers(0, 90), st.integers(0, 40)),
    st.booleans(),
)
def test_noise_and_boxes_off_the_frame_have_no_shapes(box, noisy):
    frame = Frame.of(np.random.default_rng(1).integers(0, 256 if noisy else 1, (300, 700, 3), np.uint8))
    assert controls.field_beside(frame, box, frame.box, []) is None
    assert controls.tick_box(frame, box, frame.box) is None
    assert controls.panel_around(frame, box, frame.box) is None
    if not noisy:
        assert not any(
            ask(frame, box) for ask in (controls.has_ink, controls.is_masked, controls.looks_disabled)
        )
