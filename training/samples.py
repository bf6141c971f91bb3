"""A sample is a picture of a window and, beside it, a JSON list of the controls that it shows."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from truehand.model.geometry import PixelBox

Edges = tuple[int, int, int, int]
_VISIBLE = 5
"""The least difference from the background, of 255, that counts as drawn."""


@dataclass(frozen=True)
class Control:
    role: str
    box: Edges
    states: tuple[str, ...] = ()
    optional: bool = False
    """Neither right nor wrong to report: it is cut off, or it is a button with no face of its own."""

    def degree(self, state: str) -> float:
        """A half-ticked box must leave the detector unsure."""
        return 0.5 if state == "checked" and "mixed" in self.states else float(state in self.states)

    @cached_property
    def area(self) -> PixelBox:
        return PixelBox.from_edges(*self.box)


def overlap(one: PixelBox, other: PixelBox) -> float:
    """The shared area, as a part of the area that either covers."""
    # On a small arrow, one pixel would decide.
    one, other = (
        box.grown(max(0, 13 - box.width) // 2, max(0, 13 - box.height) // 2) for box in (one, other)
    )
    shared = one.clip(other).area
    return shared / (one.area + other.area - shared)


def save(path: Path, pixels: np.ndarray, controls: Iterable[dict[str, Any]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    cv2.imwrite(str(path.with_suffix(".png")), pixels)
    path.with_suffix(".json").write_text(json.dumps(list(controls)))


def load(path: Path) -> tuple[np.ndarray, list[Control]]:
    pixels = cv2.imread(str(path.with_suffix(".png")))
    reported = [Control(**control) for control in json.loads(path.with_suffix(".json").read_text())]
    # No toolkit tells where a scroll bar's arrows are.
    reported += [Control("icon", bar.box, optional=True) for bar in reported if bar.role == "scrollbar"]
    return pixels, [drawn for control in reported if (drawn := _as_drawn(pixels, control))]


def _as_drawn(pixels: np.ndarray, control: Control) -> Control | None:
    """A toolkit's box includes margins. This is the part that was painted."""
    height, width = pixels.shape[:2]
    left, top, right, bottom = control.box
    box = left, top, right, bottom = max(left, 0), max(top, 0), min(right, width), min(bottom, height)
    if right - left < 3 or bottom - top < 3:
        return None
    arrow_is_cut = control.role == "combobox" and control.box[2] > width + 8
    control = replace(control, box=box, optional=control.optional or arrow_is_cut)
    if control.optional or control.role in ("tab", "table", "list", "scrollbar"):
        return control
    is_icon = control.role == "icon"
    around = pixels[max(top - 1, 0) : bottom + 1, max(left - 1, 0) : right + 1]
    paper = np.median(np.concatenate([around[0], around[-1], around[:, 0], around[:, -1]]), axis=0)
    difference = cv2.absdiff(pixels[top:bottom, left:right], (*paper, 0))
    difference = np.maximum(np.maximum(difference[..., 0], difference[..., 1]), difference[..., 2])
    ink = difference > (max(20, difference.max() // 4) if is_icon else _VISIBLE)
    x, y, wide, high = cv2.boundingRect(ink.view(np.uint8))
    if not wide:
        return replace(control, optional=True)
    tight = (left + x, top + y, left + x + wide, top + y + high)
    if is_icon and high <= 3 and wide >= 2.5 * high:
        return None  # It looks like a minus sign, and must stay one.
    if control.role == "switch" and wide < 1.3 * high:
        return control  # Its knob overhangs the box, and was taken for the background.
    if control.role in ("button", "textbox", "combobox"):
        rows = ink[y : y + high, x : x + wide].mean(axis=1)
        whole = wide >= max(right - left - 14, 0.75 * (right - left))
        has_top, has_bottom = rows[:4].max() >= 0.5, rows[-4:].max() >= 0.5
        if not whole or not (has_top or has_bottom):
            return replace(control, optional=True)
        if high < 0.65 * (bottom - top) or not (has_top and has_bottom):
            return replace(control, optional=control.role == "button")  # A field may be only underlined.
    return replace(control, box=tight)
