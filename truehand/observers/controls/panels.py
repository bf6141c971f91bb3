"""Finds the dialog, banner or toast that a program draws inside its own window."""

from __future__ import annotations

import numpy as np

from truehand.model.frame import Frame
from truehand.model.geometry import PixelBox
from truehand.observers.controls.ink import apart, background
from truehand.observers.controls.surfaces import Surface, Surfaces

_MOST_ROWS = 4


def panel_around(frame: Frame, box: PixelBox, within: PixelBox) -> PixelBox | None:
    """The panel that holds the text in `box`, with its title and button rows; None on the ordinary page."""
    within = within.clip(frame.box)
    if not box.overlaps(within):
        return None
    surfaces = Surfaces(frame, within, shaded=False)
    surface = surfaces.behind(box)
    if surface and _is_control(surface.box, box, within):
        surface = _outside(surfaces, surface.box)
    if surface is None or not surface.box.grown(2).encloses(box) or not surfaces.is_box(surface):
        return None
    panel = surface.box
    if panel.width >= within.width - 2:
        # Between two rules across the page, the page is still the page.
        like_page = apart(surface.colour, background(surfaces.pixels(within))) <= 3
        if panel.height > 0.45 * within.height or (like_page and panel.bottom < within.bottom - 2):
            return None
        return panel
    for upward in (True, False):
        for _ in range(_MOST_ROWS):
            if not (row := _next_row(surfaces, panel, upward)):
                break
            panel = PixelBox.around([panel, row])
    is_pane = panel.height > 0.92 * within.height or panel.area > 0.75 * within.area
    return None if is_pane else panel


def _is_control(surface: PixelBox, text: PixelBox, within: PixelBox) -> bool:
    """A button or a field. A slim toast or banner is told from one by the length of its sentence."""
    slim = surface.height <= 3.6 * text.height
    return slim and text.width < 10 * text.height and surface.width < 0.8 * within.width


def _outside(surfaces: Surfaces, control: PixelBox) -> Surface | None:
    y = control.y + control.height // 2
    beside = surfaces.along(PixelBox(control.right, y, control.height, 1))
    return next((s for s in beside if s.box.encloses(control) and surfaces.is_box(s)), None)


def _next_row(surfaces: Surfaces, panel: PixelBox, upward: bool) -> PixelBox | None:
    """A box of the same width that adjoins the panel, beyond a rule or in another colour."""
    gap = 6
    for x in (panel.x + panel.width // 2, panel.x + panel.width // 8):
        for row in surfaces.along(PixelBox(x, panel.y - gap if upward else panel.bottom, 1, gap)):
            flush = abs(row.box.x - panel.x) <= 2 and abs(row.box.right - panel.right) <= 2
            if flush and row.box.height > 2 * gap and not panel.encloses(row.box) and surfaces.is_box(row):
                return row.box
    return None


def edge_crosses(frame: Frame, box: PixelBox) -> bool:
    """Whether a straight edge runs through the box and out at both ends, as that of a panel over it does."""
    for axis, reach in ((0, box.grown(-3, 4)), (1, box.grown(4, -3))):
        if reach.area and frame.box.encloses(reach):
            steps = np.abs(np.diff(frame.crop(reach).astype(np.int16), axis=1 - axis)).max(axis=2)
            if (steps > 12).all(axis=axis).any():
                return True
    return False
