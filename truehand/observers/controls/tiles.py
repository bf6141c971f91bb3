"""Runs the proposer on those tiles of a window that it has not seen before."""

from __future__ import annotations

import hashlib
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from truehand.model.frame import Frame, Pixels
from truehand.model.geometry import PixelBox
from truehand.observers.controls.patches import planes
from truehand.observers.controls.proposals import (
    CHANNELS,
    FARTHEST_EDGE,
    LAYERS,
    STRIDE,
    Maps,
    Proposal,
    is_promising,
    loose_cores,
    propose,
)

REACH = 128
"""No cell of the proposer's output depends on a pixel farther away than this."""
_TILE = 64
_CELLS = _TILE // STRIDE
_AROUND = REACH // _TILE
_KEPT_TILES = 1024  # 16 MB, and two 1080p screens with no blank part
_LONGEST_RUN = 17  # tiles a side, which bounds the network's working memory


class TiledWindow:
    """A window cut into tiles from its own corner, so that moving it changes none of them."""

    def __init__(self, frame: Frame, box: PixelBox) -> None:
        self._frame, self.box = frame, box
        self.tiles = self.tiles_under(box)
        self._digests: dict[tuple[int, int], bytes] = {}

    def tiles_under(self, box: PixelBox) -> PixelBox:
        box = box.clip(self.box).moved(-self.box.x, -self.box.y)
        return PixelBox.from_edges(
            box.x // _TILE, box.y // _TILE, -(-box.right // _TILE), -(-box.bottom // _TILE)
        )

    def place(self, tiles: PixelBox) -> PixelBox:
        return PixelBox(*(_TILE * number for number in tiles.as_tuple())).moved(self.box.x, self.box.y)

    def pixels(self, tiles: PixelBox) -> Pixels:
        """Grey where the last tiles reach beyond the window."""
        place = self.place(tiles)
        shown = self._frame.crop(place.clip(self.box))
        padded = np.full((place.height, place.width, 3), 128, np.uint8)
        padded[: shown.shape[0], : shown.shape[1]] = shown
        return padded

    def key(self, tile: PixelBox) -> bytes:
        """Equal for tiles that look alike as far as the proposer sees."""
        steps = range(-_AROUND, _AROUND + 1)
        around = (self._digest(tile.x + dx, tile.y + dy) for dy in steps for dx in steps)
        return hashlib.sha256(b"".join(around)).digest()

    def _digest(self, x: int, y: int) -> bytes:
        if (x, y) not in self._digests:
            tile = PixelBox(x, y, 1, 1)
            content = self.pixels(tile).data if self.tiles.encloses(tile) else b""
            self._digests[x, y] = hashlib.sha256(content).digest()
        return self._digests[x, y]


class TiledProposer:
    def __init__(self, network: Callable[[Pixels], Maps]) -> None:
        self._network = network
        self._known: OrderedDict[bytes, Maps] = OrderedDict()
        self.pixels_examined = 0
        """How many have gone through the network so far."""

    def proposals(self, window: TiledWindow, wanted: PixelBox) -> list[Proposal]:
        """Those near `wanted`, each followed to its ends."""
        near = wanted.grown(FARTHEST_EDGE)
        tiles = window.tiles_under(near)
        while True:
            maps, place = self._maps(window, tiles), window.place(tiles)
            cores = [
                (layer, cells, core)
                for layer in LAYERS
                for cells, core in loose_cores(maps, layer)
                if near.overlaps(PixelBox(*(STRIDE * n for n in cells.as_tuple())).moved(place.x, place.y))
            ]
            needed = _grown(tiles, [cells for _, cells, _ in cores]).clip(window.tiles)
            if needed == tiles:
                return [propose(maps, *core, place) for core in cores if is_promising(maps, *core)]
            tiles = needed

    def _maps(self, window: TiledWindow, tiles: PixelBox) -> Maps:
        keys = {tile: window.key(tile) for tile in _each(tiles)}
        # Tiles that look alike, such as those of a blank area, are run once.
        missing = {key: tile for tile, key in reversed(keys.items()) if key not in self._known}
        for run in _runs(missing.values()):
            seen = run.grown(_AROUND).clip(window.tiles)
            self.pixels_examined += seen.area * _TILE**2
            output = self._network(planes(window.pixels(seen))[None])[0]
            for tile in _each(run):
                self._known[keys[tile]] = output[_cells(tile, seen)].astype(np.float16)
        maps = np.empty((tiles.height * _CELLS, tiles.width * _CELLS, CHANNELS), np.float16)
        for tile, key in keys.items():
            maps[_cells(tile, tiles)] = self._known[key]
            self._known.move_to_end(key)
        while len(self._known) > _KEPT_TILES:
            self._known.popitem(last=False)
        return maps


def _grown(tiles: PixelBox, extents: list[PixelBox]) -> PixelBox:
    """Larger on each side that one of `extents`, counted in cells, runs into."""
    step = _AROUND  # A smaller one would spend nearly all its time on the margin.
    return PixelBox.from_edges(
        tiles.x - 2 * step * any(cells.x == 0 for cells in extents),
        tiles.y - step * any(cells.y == 0 for cells in extents),
        tiles.right + 2 * step * any(cells.right == tiles.width * _CELLS for cells in extents),
        tiles.bottom + step * any(cells.bottom == tiles.height * _CELLS for cells in extents),
    )


def _each(tiles: PixelBox) -> Iterator[PixelBox]:
    return (PixelBox(x, y, 1, 1) for y in range(tiles.y, tiles.bottom) for x in range(tiles.x, tiles.right))


def _cells(tile: PixelBox, tiles: PixelBox) -> tuple[slice, slice]:
    x, y = (tile.x - tiles.x) * _CELLS, (tile.y - tiles.y) * _CELLS
    return slice(y, y + _CELLS), slice(x, x + _CELLS)


def _runs(tiles: Iterable[PixelBox]) -> list[PixelBox]:
    """Rectangles that cover `tiles`. Neighbours run together where that costs less than their two margins."""
    runs: list[PixelBox] = []
    for tile in sorted(tiles, key=lambda tile: (tile.y, tile.x)):
        run = tile
        while other := next((other for other in runs if _cheaper_together(run, other)), None):
            runs.remove(other)
            run = PixelBox.around((run, other))
        runs.append(run)
    return [
        PixelBox(x, y, _LONGEST_RUN, _LONGEST_RUN).clip(run)
        for run in runs
        for y in range(run.y, run.bottom, _LONGEST_RUN)
        for x in range(run.x, run.right, _LONGEST_RUN)
    ]


def _cheaper_together(one: PixelBox, other: PixelBox) -> bool:
    both = PixelBox.around((one, other))
    return both.grown(_AROUND).area <= one.grown(_AROUND).area + other.grown(_AROUND).area
