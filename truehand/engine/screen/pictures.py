"""Pictures for a model, and the way back from their pixels to the desktop."""

from __future__ import annotations

from dataclasses import dataclass, replace

import cv2

from truehand.engine.screen.inspect import Survey, annotate
from truehand.model.errors import BadInput
from truehand.model.frame import Frame, Pixels
from truehand.model.geometry import Layout, Monitor, PixelBox, Point, Rect

# Providers shrink a larger picture, and their models then answer in pixels that we know nothing of.
# This is within Claude's limit on the area, and that of OpenAI's tiled models on the shorter side.
_LONGER_SIDE, _SHORTER_SIDE = 1280, 768
_MOST_ZOOM = 3.0


@dataclass(frozen=True, slots=True)
class Picture:
    pixels: Pixels
    layout: Layout

    @property
    def size(self) -> PixelBox:
        return PixelBox(0, 0, self.pixels.shape[1], self.pixels.shape[0])

    def has(self, x: float, y: float) -> bool:
        """Between monitors, a picture has pixels that are no place on the desktop."""
        inside = 0 <= x < self.size.width and 0 <= y < self.size.height
        return inside and bool(self._place(x, y).area)

    def to_desktop(self, x: float, y: float) -> Point:
        if not self.has(x, y):
            raise BadInput(f"{x:g}, {y:g} is not on that picture of {self.size.width}×{self.size.height}.")
        return self._place(x, y).center

    def _place(self, x: float, y: float) -> Rect:
        return self.layout.to_desktop(PixelBox(int(x), int(y), 1, 1))


def take(seen: Survey, area: Rect, *, zoom: bool = False, marks: bool = False) -> Picture:
    """Marks are drawn after scaling, so that they stay legible."""
    box = seen.frame.layout.to_pixels(area).clip(seen.frame.box)
    if not box.area:
        raise BadInput(f"The area {list(area.as_tuple())} is not on the screen.")
    most = _MOST_ZOOM if zoom else 1.0
    scale = _scale(box.width, box.height, most)

    def scaled(part: PixelBox) -> PixelBox:
        x, y, width, height = (round(side * scale) for side in part.moved(-box.x, -box.y).as_tuple())
        return PixelBox(x, y, max(1, width), max(1, height))

    layout = Layout(tuple(Monitor(each.bounds, scaled(each.pixels)) for each in seen.frame.layout.monitors))
    pixels = fitted(seen.frame.crop(box), most)
    return Picture(annotate(replace(seen, frame=Frame.of(pixels, layout))) if marks else pixels, layout)


def fitted(pixels: Pixels, most_zoom: float = 1.0) -> Pixels:
    """At a size that a provider leaves alone."""
    height, width = pixels.shape[:2]
    scale = _scale(width, height, most_zoom)
    size = max(1, round(width * scale)), max(1, round(height * scale))
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    return cv2.resize(pixels, size, interpolation=method).astype("uint8")


def as_png(pixels: Pixels) -> bytes:
    return cv2.imencode(".png", pixels)[1].tobytes()


def _scale(width: int, height: int, most: float) -> float:
    return min(most, _LONGER_SIDE / max(width, height), _SHORTER_SIDE / min(width, height))
