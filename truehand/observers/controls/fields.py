"""Finds the input field that belongs to a label."""

from __future__ import annotations

import statistics
from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from truehand.model.frame import Frame
from truehand.model.geometry import PixelBox
from truehand.observers.controls.ink import (
    FAINTEST_INK,
    apart,
    blobs,
    chroma,
    cut,
    distance,
    points_down,
    text_colours,
)
from truehand.observers.controls.surfaces import Surface, Surfaces
from truehand.observers.difference import squares

_FAINTEST_UNDERLINE = 55
"""Rules that only divide a page are fainter."""


def field_beside(
    frame: Frame, label: PixelBox, within: PixelBox, others: Sequence[PixelBox]
) -> PixelBox | None:
    """The inside of the field right of, or else below, a label; or round it, if it is a placeholder.

    `others` are the other texts in the window: a field that one of them has a better claim to is not taken.
    """
    if not label.overlaps(within.clip(frame.box)):
        return None
    # Single marks, such as the star of a required field, label nothing.
    texts = [text for text in others if not text.overlaps(label) and text.width > 0.8 * label.height]
    usual = statistics.median([text.height for text in texts] or [label.height])
    unit = round(max(label.height, min(usual, 1.6 * label.height)))
    reach = PixelBox.from_edges(
        label.x - 24 * unit, label.y - 10 * unit, label.right + 90 * unit, label.y + 20 * unit
    )
    for shaded in (False, True):
        surfaces = Surfaces(frame, reach.clip(within), shaded=shaded)
        if ground := surfaces.behind(label):
            search = _Search(surfaces, ground, label, texts, unit, _is_muted(frame, label))
            if field := search.field():
                return field
    return None


def _is_muted(frame: Frame, label: PixelBox) -> bool:
    """Labels that sit in or on their field are grey or tinted, unlike headings and values."""
    ink, paper = (sum(colour) / 3 for colour in text_colours(frame, label))
    return abs(ink - paper) < 0.78 * (paper if ink < paper else 255 - paper)


class _Search:
    """Distances are in units of the height of a line's ink."""

    def __init__(
        self,
        surfaces: Surfaces,
        ground: Surface,
        label: PixelBox,
        texts: list[PixelBox],
        unit: int,
        muted: bool,
    ) -> None:
        self._surfaces, self._ground, self._label = surfaces, ground, label
        self._texts, self._unit, self._muted = texts, unit, muted
        self._middle = label.y + label.height // 2
        self._enclosed = ground.box.height <= 7 * unit and self._stands_alone(ground)
        in_table = ground.box.height <= 7 * unit and not self._enclosed
        self._limit = surfaces.box if in_table else ground.box

    def field(self) -> PixelBox | None:
        right, below = self._right(), self._below()
        if below and self._labelled_from_left(below):
            below = None
        if right and below and right.x >= below.right:
            return below if self._labelled_from_above(right) else None
        if right and self._labelled_from_above(right) and right.x - self._label.right > 6 * self._unit:
            right = None
        return right or below or self._around()

    def _right(self) -> PixelBox | None:
        label, unit = self._label, self._unit
        beside = [text.x for text in self._texts if text.x >= label.right and _level(text, label)]
        end = min([*beside, self._limit.right])
        # A little past the next text, which may be a value that touches its field's border.
        boxes = self._boxes(
            PixelBox.from_edges(label.right + 1, self._middle, end + 2 * unit, self._middle + 1)
        )
        boxes = [box for box in boxes if label.right <= box.box.x <= end + 1 and not self._is_next_cell(box)]
        if not boxes:
            return self._underlined_right(end)
        box = self._innermost(boxes)
        centred = abs(box.box.y + box.box.height // 2 - self._middle) <= 1.5 * unit
        return self._as_field(box) if centred or label.y - box.box.y <= 2.5 * unit else None

    def _below(self) -> PixelBox | None:
        label, unit = self._label, self._unit
        x = label.x + min(label.width // 2, unit)
        under = [text.y for text in self._texts if text.y >= label.bottom and _stacked(text, label)]
        end = min([*under, label.bottom + 3 * unit, self._limit.bottom])
        boxes = self._boxes(PixelBox.from_edges(x, label.bottom + 1, x + 1, end))
        if boxes := [box for box in boxes if box.box.y >= label.bottom and not self._is_next_cell(box)]:
            box = self._innermost(boxes)
            centred = abs(2 * (box.box.x - label.x) + box.box.width - label.width) <= unit
            return self._as_field(box) if centred or abs(box.box.x - label.x) <= 1.6 * unit else None
        return self._underlined_below()

    def _around(self) -> PixelBox | None:
        """The label is a placeholder, or has floated to the top of its field."""
        label, unit, box = self._label, self._unit, self._ground.box
        if not (self._enclosed and self._muted and label.x - box.x <= 3.5 * unit <= box.right - label.right):
            return None
        if any(box.overlaps(text) and text.y < label.bottom for text in self._texts):
            return None
        inside = self._surfaces.inside(self._ground)
        if box.bottom - label.bottom > label.y - box.y + unit:
            inside = PixelBox.from_edges(inside.x, label.bottom + 2, inside.right, inside.bottom)
        return (
            None if chroma(self._ground.colour) > 30 or self._holds_controls(inside, self._ground) else inside
        )

    def _boxes(self, line: PixelBox) -> list[Surface]:
        """The boxes on a line, as far as the first one reaches."""
        found: list[Surface] = []
        for surface in self._surfaces.along(line):
            if (
                surface.box.height >= self._unit
                and surface != self._ground
                and self._surfaces.is_box(surface)
            ):
                if found and not found[0].box.overlaps(surface.box):
                    break
                found.append(surface)
        return found

    def _innermost(self, boxes: list[Surface]) -> Surface:
        """Look through a table cell or a focus ring, but not into selected text."""
        box = boxes[0]
        for inner in boxes[1:]:
            if box.box.encloses(inner.box) and (self._as_field(inner) or box.area < 0.5 * box.box.area):
                box = inner if inner.box.width > 0.5 * box.box.width or self._as_field(inner) else box
        return box

    def _as_field(self, surface: Surface) -> PixelBox | None:
        box, unit = surface.box, self._unit
        if (
            box.width < min(1.6 * box.height, 5 * unit)
            or box.height < 1.1 * unit
            or chroma(surface.colour) > 70
        ):
            return None
        inside = self._surfaces.inside(surface)
        if self._is_button(inside, surface) or (
            box.height > 5 * unit and self._holds_controls(inside, surface)
        ):
            return None
        return inside

    def _is_button(self, inside: PixelBox, surface: Surface) -> bool:
        """Its content is one centred group. A combo box is balanced too, but by an arrow after its text."""
        ink = distance(self._surfaces.pixels(inside), surface.colour) > FAINTEST_INK + 16
        texts = [text for text in self._texts if inside.overlaps(text)]
        for text in texts:
            ink[squares(text.moved(-inside.x, -inside.y), 1)] = True
        # A focus ring's dashes run along the edges.
        edge = min(self._unit // 3, inside.height // 5)
        ink[:edge] = ink[len(ink) - edge :] = ink[:, :edge] = ink[:, inside.width - edge :] = False
        columns = np.flatnonzero(ink.any(axis=0)).tolist()
        if not columns:
            return False
        left, right = columns[0], inside.width - 1 - columns[-1]
        rows = np.flatnonzero(ink.any(axis=1))
        if abs(left - right) > 1.2 * self._unit or abs(rows[0] + rows[-1] - inside.height) > 1.5 * self._unit:
            return False
        if len(texts) > 2 or any(after - before > 5 * self._unit for before, after in pairwise(columns)):
            return False
        if _ends_in_arrow(ink, self._unit):
            return False
        if texts:
            return inside.x + columns[-1] - max(text.right for text in texts) < 0.7 * self._unit
        return all(after - before < 1.5 * self._unit for before, after in pairwise(columns))

    def _holds_controls(self, inside: PixelBox, surface: Surface) -> bool:
        """A group or a list has long lines in it; a text area has only text."""
        ink = distance(self._surfaces.pixels(inside), surface.colour) > FAINTEST_INK // 2
        lines = cv2.erode(ink.view(np.uint8), np.ones((1, 4 * self._unit), np.uint8), borderValue=(0,))
        return bool(lines.any())

    def _underlined_right(self, end: int) -> PixelBox | None:
        label, unit = self._label, self._unit
        area = PixelBox.from_edges(
            label.right + 2, label.bottom - 3, self._limit.right, label.bottom + 3 * unit // 2
        )
        for line in self._lines(area, _FAINTEST_UNDERLINE):
            if area.x < line.x <= end and line.y >= label.bottom - 1:  # or it has the label in a notch
                return PixelBox.from_edges(
                    line.x, min(label.y - 2, 2 * self._middle - line.y), line.right, line.y
                )
        return None

    def _underlined_below(self) -> PixelBox | None:
        """Also an outline with the label in a notch, whose inside is not cut off from the page."""
        label, unit = self._label, self._unit
        left, right = label.x - 3 * unit, self._limit.right
        notch = PixelBox.from_edges(label.right + 1, label.y, right, label.bottom)
        notched = [line for line in self._lines(notch, FAINTEST_INK) if line.x - label.right < unit]
        area = PixelBox.from_edges(
            left, label.bottom, right, min(label.bottom + 6 * unit, self._limit.bottom)
        )
        lines = self._lines(area, FAINTEST_INK if notched else _FAINTEST_UNDERLINE)
        lines = [line for line in lines if _stacked(line, label)]
        if not lines or (notched and not self._muted):
            return None
        line = min(lines, key=lambda line: line.y)
        if abs(line.x - label.x) > 1.6 * unit or line.width > 0.96 * self._surfaces.box.width:
            return None
        inside = PixelBox.from_edges(line.x, label.bottom + 2, line.right, line.y).grown(-1)
        if inside.height < 1.2 * unit:
            resting = PixelBox.from_edges(line.x, label.y - 2, line.right, line.y)
            return (
                resting if self._muted and not any(resting.overlaps(text) for text in self._texts) else None
            )
        values = [text for text in self._texts if inside.overlaps(text)]
        if len(values) > 1:
            return None
        if self._holds_controls(inside, self._ground):
            return None
        return (
            inside if notched else inside.clip(PixelBox(line.x, line.y - 5 * unit // 2, line.width, 3 * unit))
        )

    def _lines(self, area: PixelBox, contrast: int) -> list[PixelBox]:
        """Thin horizontal lines with the label's own background on both sides, from left to right."""
        area = area.clip(self._surfaces.box)
        if not area.area:
            return []
        ink = distance(self._surfaces.pixels(area), self._ground.colour) >= contrast
        kernel = np.ones((1, 3 * self._unit | 1), np.uint8)
        long = cv2.morphologyEx(ink.view(np.uint8), cv2.MORPH_OPEN, kernel, borderValue=(0,))
        lines = [line.moved(area.x, area.y) for line in blobs(long > 0)]
        return [
            line
            for line in lines
            if line.height <= max(2, self._unit // 4)
            and all(
                self._surfaces.at(line.right - 3, y) == self._ground for y in (line.y - 3, line.bottom + 2)
            )
        ]

    def _stands_alone(self, surface: Surface) -> bool:
        """A box with one other surface all round it, unlike a table's cell or a strip of the window."""
        ring = surface.box.grown(max(4, self._unit // 2))
        x, y = ring.x + ring.width // 2, ring.y + ring.height // 2
        left, right = self._surfaces.at(ring.x, y), self._surfaces.at(ring.right - 1, y)
        cut_off = surface.box.right == self._surfaces.box.right
        above = self._surfaces.at(x, ring.y)
        return (
            left is not None
            and (left == right or (cut_off and left == above))
            and self._surfaces.is_box(surface)
        )

    def _is_next_cell(self, surface: Surface) -> bool:
        own, box = self._ground.box, surface.box
        same_row = abs(box.y - own.y) <= 1 and abs(box.bottom - own.bottom) <= 1
        same_column = abs(box.x - own.x) <= 1 and abs(box.right - own.right) <= 1
        return (same_row or same_column) and apart(surface.colour, self._ground.colour) <= 3

    def _labelled_from_left(self, field: PixelBox) -> bool:
        near = [t for t in self._texts if t.right <= field.x and _level(t, field) and self._on_ground(t)]
        if not near:
            return False
        text = max(near, key=lambda text: text.right)
        y = text.y + text.height // 2
        between = self._boxes(PixelBox.from_edges(text.right + 1, y, field.x - self._unit, y + 1))
        underlined = self._lines(
            PixelBox(text.x, text.bottom, 6 * self._unit, 2 * self._unit), _FAINTEST_UNDERLINE
        )
        return not between and not underlined

    def _labelled_from_above(self, field: PixelBox) -> bool:
        """By a text that is not itself the value in a row above."""
        unit = self._unit
        column = [text for text in self._texts if _stacked(text, self._label)]
        return any(
            0 <= field.y - text.bottom <= 1.6 * unit
            and abs(text.x - field.x) <= 1.6 * unit
            and self._on_ground(text)
            and not any(_level(text, other) for other in column)
            for text in self._texts
        )

    def _on_ground(self, text: PixelBox) -> bool:
        return self._surfaces.behind(text) == self._ground


def _ends_in_arrow(ink: NDArray[np.bool_], unit: int) -> bool:
    """Whether the last of several marks stands apart and points down."""
    marks = blobs(ink)
    last = max(marks, key=lambda mark: mark.right)
    before = [mark.right for mark in marks if mark != last]
    return bool(before) and last.x - max(before) >= 0.25 * unit and points_down(cut(ink.view(np.uint8), last))


def _level(one: PixelBox, other: PixelBox) -> bool:
    return min(one.bottom, other.bottom) - max(one.y, other.y) > min(one.height, other.height) / 3


def _stacked(one: PixelBox, other: PixelBox) -> bool:
    return one.x < other.right and other.x < one.right
