"""Pictures for a model, and the way back from their pixels to the desktop."""

from __future__ import annotations

from dataclasses import dataclass, replace

import cv2

from truehand.engine.screen.inspect import Survey, annotate
from truehand.model.errors import BadInput
from truehand.model.frame import Frame
from truehand.model.geometry import Layout, Monitor, PixelBox, Point, Rect

LONGEST_SIDE = 1280
"""Model providers shrink larger pictures themselves, which would put every coordinate off."""
_MOST_PIXELS = 1_100_000
_MOST_ZOOM = 3.0


@dataclass(frozen=True, slots=True)
class Picture:
    png: bytes
    size: PixelBox
    layout: Layout

    def to_desktop(self, x: float, y: float) -> Point:
        inside = 0 <= x < self.size.width and 0 <= y < self.size.height
        place = self.layout.to_desktop(PixelBox(int(x), int(y), 1, 1)) if inside else None
        if place is None or not place.area:
            raise BadInput(f"{x:g}, {y:g} is not on that picture of {self.size.width}×{self.size.height}.")
        return place.center


def take(seen: Survey, area: Rect, *, zoom: bool, marks: bool) -> Picture:
    """Marks are drawn after scaling, so that they stay legible."""
    box = seen.frame.layout.to_pixels(area)
    if not box.area:
        raise BadInput(f"The area {list(area.as_tuple())} is not on the screen.")
    limits = LONGEST_SIDE / max(box.width, box.height), (_MOST_PIXELS / box.area) ** 0.5
    scale = min(_MOST_ZOOM if zoom else 1.0, *limits)

    def scaled(part: PixelBox) -> PixelBox:
        x, y, width, height = (round(side * scale) for side in part.moved(-box.x, -box.y).as_tuple())
        return PixelBox(x, y, max(1, width), max(1, height))

    size = scaled(box)
    layout = Layout(tuple(Monitor(each.bounds, scaled(each.pixels)) for each in seen.frame.layout.monitors))
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    pixels = cv2.resize(seen.frame.crop(box), (size.width, size.height), interpolation=method).astype("uint8")
    if marks:
        pixels = annotate(replace(seen, frame=Frame.of(pixels, layout)))
    return Picture(cv2.imencode(".png", pixels)[1].tobytes(), size, layout)
