"""Cuts samples into augmented crops, each with the maps that the network should give for it."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from training.samples import Control
from truehand.observers.controls.patches import planes
from truehand.observers.controls.proposals import (
    CONTROLS,
    EDGE_UNIT,
    FARTHEST_EDGE,
    ICONS,
    LAYERS,
    STATES,
    STRIDE,
)

WIDTH, HEIGHT = 320, 208
_X = (np.arange(WIDTH // STRIDE, dtype=np.float32) + 0.5) * STRIDE
_Y = (np.arange(HEIGHT // STRIDE, dtype=np.float32) + 0.5) * STRIDE
_CELLS = np.arange(_X.size * _Y.size).reshape(_Y.size, _X.size)
_DEEP = 48
"""Farther than this from its edges, an empty list or text area looks like any empty panel."""

Sample = tuple[np.ndarray, list[Control]]
Place = tuple[int, int, int]
"""A sample's number, and the middle of a crop."""


@dataclass
class Instance:
    layer: int
    role: int
    states: list[float]
    """From 0 to 1, or -1 where the state is not judged."""
    cells: np.ndarray
    whole: bool


@dataclass
class Crop:
    planes: np.ndarray
    core: np.ndarray = field(default_factory=lambda: np.zeros((*_CELLS.shape, 3), np.float32))
    weight: np.ndarray = field(default_factory=lambda: np.ones((*_CELLS.shape, 3), np.float32))
    instances: list[Instance] = field(default_factory=list)
    edges: list[np.ndarray] = field(default_factory=list)
    """Rows of cell, layer, weight and four distances."""


def random_place(samples: Sequence[Sample]) -> Place:
    number = random.randrange(len(samples))
    pixels, controls = samples[number]
    if (solid := [one for one in controls if one.role != "icon"]) and random.random() < 0.6:
        left, top, right, bottom = random.choice(solid).box
        return number, (left + right) // 2, (top + bottom) // 2
    return number, random.randrange(pixels.shape[1]), random.randrange(pixels.shape[0])


def crop(sample: Sample, x: int, y: int) -> Crop:
    pixels, controls = sample
    zoom = random.uniform(0.8, 1.4) if random.random() < 0.2 else 1
    width, height = round(WIDTH / zoom), round(HEIGHT / zoom)
    # Beyond the right and lower edges of a window the detector sees grey.
    x = max(0, min(x - width // 2 + random.randint(-70, 70), pixels.shape[1] - width + random.randint(0, 24)))
    y = max(
        0, min(y - height // 2 + random.randint(-50, 50), pixels.shape[0] - height + random.randint(0, 24))
    )
    part = recoloured(pixels[y : y + height, x : x + width])
    padding = (0, height - part.shape[0], 0, width - part.shape[1])
    part = cv2.copyMakeBorder(part, *padding, cv2.BORDER_CONSTANT, value=(128, 128, 128))
    made = Crop(planes(cv2.resize(part, (WIDTH, HEIGHT))))
    for control in sorted(controls, key=lambda control: not control.optional):
        left, top, right, bottom = control.box
        if right > x and left < x + width and bottom > y and top < y + height:
            box = ((left - x) * zoom, (top - y) * zoom, (right - x) * zoom, (bottom - y) * zoom)
            _mark(made, replace(control, box=box))
    return made


def recoloured(pixels: np.ndarray) -> np.ndarray:
    if random.random() < 0.3:
        pixels = cv2.merge(random.sample(cv2.split(pixels), 3))
    if random.random() < 0.08:
        pixels = cv2.bitwise_not(pixels)
    if random.random() < 0.3:
        curve = 255 * np.linspace(0, 1, 256) ** random.uniform(0.65, 1.5)
        pixels = cv2.LUT(pixels, (curve * random.uniform(0.88, 1)).astype(np.uint8))
    if random.random() < 0.04:  # as through a remote desktop
        packed = cv2.imencode(".jpg", pixels, (cv2.IMWRITE_JPEG_QUALITY, random.randint(65, 95)))[1]
        pixels = cv2.imdecode(packed, cv2.IMREAD_COLOR)
    return pixels


def _between(centres: np.ndarray, low: float, high: float, margin: float = 0) -> slice:
    """At least one cell, however thin the control."""
    margin = min(margin, (high - low - STRIDE) / 2)
    return slice(*np.searchsorted(centres, (low + margin, high - margin)))


def _mark(made: Crop, control: Control) -> None:
    left, top, right, bottom = control.box
    number, layer = next(
        (number, layer) for number, layer in enumerate(LAYERS) if control.role in layer.roles
    )
    rows, columns = _between(_Y, top, bottom), _between(_X, left, right)
    core, weight = made.core[..., number], made.weight[..., number]
    if control.optional:
        weight[rows, columns] = 0
        return
    if control.role in ("checkbox", "radio", "switch"):
        made.weight[rows, columns, LAYERS.index(ICONS)] = 2
    # The gap that this leaves keeps neighbours apart.
    margin = min(max(0.22 * min(right - left, bottom - top), 2.5), 6)
    inner = _between(_Y, top, bottom, margin), _between(_X, left, right, margin)
    if not (count := _CELLS[inner].size):
        return
    share = float(np.clip((100 / count) ** 0.5, 2 if control.role == "list" else 1, 3))
    weight[rows, columns] = 1
    core[inner], weight[inner] = 1, share * (2 if layer is ICONS else 1)
    if right - left > 3 * _DEEP and layer is CONTROLS:
        # The middle of a long field looks like a bar. Better to take both: the classifier drops bars.
        weight[inner[0], _between(_X, left, right, 1.5 * _DEEP)] = 2.5
    if min(right - left, bottom - top) > 2 * _DEEP + STRIDE:
        weight[_between(_Y, top, bottom, _DEEP), _between(_X, left, right, _DEEP)] = 0.3

    x, y = _X[None, columns], _Y[rows, None]
    table = np.empty((y.size, x.size, 7), np.float32)
    table[..., 0], table[..., 1], table[..., 2] = (
        _CELLS[rows, columns],
        number,
        share * (0.2 + core[rows, columns]),
    )
    for side, distance in enumerate((x - left, y - top, right - x, bottom - y)):
        table[..., 3 + side] = np.minimum(distance, FARTHEST_EDGE) / EDGE_UNIT
    made.edges.append(table[table[..., 3:].min(axis=2) < 16 / EDGE_UNIT])
    if layer is not ICONS:
        states = [control.degree(state) if control.role in roles else -1 for state, roles in STATES.items()]
        whole = left > -4 and top > -4 and right < WIDTH + 4 and bottom < HEIGHT + 4
        made.instances.append(
            Instance(number, layer.roles.index(control.role), states, _CELLS[inner].ravel(), whole)
        )
