"""The proposer's output, a stack of maps with one cell for 4 by 4 pixels, and how boxes are read from it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from truehand.model.geometry import PixelBox
from truehand.model.screen import State

Maps = NDArray[np.floating[Any]]
"""Rows, columns and channels."""

STRIDE = 4
FARTHEST_EDGE = 32
"""A cell tells how far each edge of its control is, up to this many pixels."""
EDGE_UNIT = 8


@dataclass(frozen=True, slots=True)
class Layer:
    """Roles that never overlap. An icon may lie in a button, and both in a table."""

    roles: tuple[str, ...]
    core: int
    """The channel that marks the inside of a control. The next four are the distances to its edges."""
    first_role: int
    least_cells: int = 1

    @property
    def edges(self) -> slice:
        return slice(self.core + 1, self.core + 5)

    @property
    def votes(self) -> slice:
        return slice(self.first_role, self.first_role + len(self.roles))


CONTROLS = Layer(
    ("button", "textbox", "combobox", "checkbox", "radio", "switch", "tab", "slider", "scrollbar"), 0, 15
)
CONTAINERS = Layer(("list", "table"), 5, 24, least_cells=60)
ICONS = Layer(("icon",), 10, 10)
LAYERS = (CONTROLS, CONTAINERS, ICONS)
ROLES = tuple(role for layer in LAYERS for role in layer.roles)
ROLE_WEIGHT, STATE_WEIGHT = 26, 27
"""How much a cell's vote counts: only those near the arrow can tell a long drop-down list from a field."""
STATE_VOTES = slice(28, 32)
CHANNELS = 32
STATES: dict[State, tuple[str, ...]] = {
    "checked": ("checkbox", "radio", "switch", "tab"),
    "disabled": ("button", "textbox", "combobox", "checkbox", "radio", "switch", "slider"),
    "focused": ("textbox",),
    "masked": ("textbox",),
}
"""The roles that each state is judged for."""

_LOOSE, _FIRM = -0.9, 0.5
"""Log odds. A loose core holds a long field together, and a firm one keeps close neighbours apart."""


@dataclass(frozen=True, slots=True)
class Proposal:
    layer: Layer
    box: PixelBox
    belief: float
    roles: Maps
    """The probability of each of the layer's roles."""
    states: Maps
    """The log odds of each of `STATES`."""
    parts: tuple[Proposal, ...] = ()
    """What it would be instead, if only its firm cells were believed."""


def loose_cores(maps: Maps, layer: Layer) -> Iterator[tuple[PixelBox, NDArray[np.bool_]]]:
    return _groups(maps[..., layer.core] > _LOOSE)


def is_promising(maps: Maps, layer: Layer, cells: PixelBox, core: NDArray[np.bool_]) -> bool:
    """Most loose cores are specks in which no cell is likelier to be a control than not."""
    odds = maps[cells.y : cells.bottom, cells.x : cells.right, layer.core][core]
    return odds.size >= layer.least_cells and bool(odds.max() > 0)


def propose(maps: Maps, layer: Layer, cells: PixelBox, core: NDArray[np.bool_], corner: PixelBox) -> Proposal:
    """For one of `loose_cores`. The maps begin at the pixel where `corner` does."""
    values = maps[cells.y : cells.bottom, cells.x : cells.right]
    x, y = corner.x + cells.x * STRIDE, corner.y + cells.y * STRIDE
    whole = _proposal(values, core, layer, x, y)
    parts = (
        _proposal(
            values[at.y : at.bottom, at.x : at.right], firm, layer, x + at.x * STRIDE, y + at.y * STRIDE
        )
        for at, firm in _groups(core & (values[..., layer.core] > _FIRM))
        if np.count_nonzero(firm) >= layer.least_cells
    )
    rivals = tuple(parts)
    if len(rivals) == 1 and rivals[0].box.grown(2).encloses(whole.box):
        return rivals[0]
    return replace(whole, parts=rivals)


def _groups(marked: NDArray[np.bool_]) -> Iterator[tuple[PixelBox, NDArray[np.bool_]]]:
    """The extent of each group of touching cells, and which cells in it are the group's."""
    _, groups, extents, _ = cv2.connectedComponentsWithStats(marked.view(np.uint8), connectivity=4)
    for group, (x, y, width, height, _) in enumerate(extents[1:].tolist(), 1):
        yield PixelBox(x, y, width, height), groups[y : y + height, x : x + width] == group


def _proposal(maps: Maps, core: NDArray[np.bool_], layer: Layer, left: int, top: int) -> Proposal:
    """Each edge is placed by the cells next to it, so a control may be longer than any cell can see."""
    rows, columns = np.nonzero(core)
    values = maps[rows, columns].astype(np.float32)
    x, y = left + (columns + 0.5) * STRIDE, top + (rows + 0.5) * STRIDE
    distances = values[:, layer.edges] * EDGE_UNIT
    belief = 1 / (1 + np.exp(-values[:, layer.core]))
    sides = (columns < 2, rows < 2, columns >= core.shape[1] - 2, rows >= core.shape[0] - 2)
    places = (x - distances[:, 0], y - distances[:, 1], x + distances[:, 2], y + distances[:, 3])
    left, top, right, bottom = (
        round(float(place[side] @ belief[side] / belief[side].sum()))
        for place, side in zip(places, sides, strict=True)
    )
    return Proposal(
        layer,
        PixelBox.from_edges(left, top, max(right, left + 2), max(bottom, top + 2)),
        float(belief.mean()),
        softmax(softmax(values[:, ROLE_WEIGHT]) @ values[:, layer.votes]),
        softmax(values[:, STATE_WEIGHT]) @ values[:, STATE_VOTES],
    )


def softmax(scores: Maps) -> Maps:
    powers: Maps = np.exp(scores - scores.max())
    shares: Maps = powers / powers.sum()
    return shares
