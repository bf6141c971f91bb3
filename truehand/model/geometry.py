"""Desktop coordinates (where input goes) and capture coordinates (where pixels are).

They are separate types, and only a `Layout` converts between them.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self


@dataclass(frozen=True, slots=True)
class Point:
    """A place on the desktop, in the pointer's units. Either value may be negative."""

    x: int
    y: int


@dataclass(frozen=True, slots=True)
class _Box:
    x: int
    y: int
    width: int
    height: int

    @classmethod
    def from_edges(cls, left: int, top: int, right: int, bottom: int) -> Self:
        return cls(left, top, max(0, right - left), max(0, bottom - top))

    @classmethod
    def around(cls, boxes: Iterable[Self]) -> Self:
        left, top, right, bottom = zip(*((b.x, b.y, b.right, b.bottom) for b in boxes), strict=True)
        return cls.from_edges(min(left), min(top), max(right), max(bottom))

    @property
    def right(self) -> int:
        return self.x + self.width

    @property
    def bottom(self) -> int:
        return self.y + self.height

    @property
    def area(self) -> int:
        return self.width * self.height

    def clip(self, other: Self) -> Self:
        """The shared part, which has no area if there is none."""
        left, top = max(self.x, other.x), max(self.y, other.y)
        width = min(self.x + self.width, other.x + other.width) - left
        height = min(self.y + self.height, other.y + other.height) - top
        return type(self)(left, top, max(0, width), max(0, height))

    # These two run for every line of a window at each change, so they call nothing.
    def overlaps(self, other: Self) -> bool:
        return (
            self.y < other.y + other.height
            and other.y < self.y + self.height
            and self.x < other.x + other.width
            and other.x < self.x + self.width
            and self.width > 0 < self.height
            and other.width > 0 < other.height
        )

    def encloses(self, other: Self) -> bool:
        return (
            self.x <= other.x
            and self.y <= other.y
            and other.x + other.width <= self.x + self.width
            and other.y + other.height <= self.y + self.height
        )

    def grown(self, by: int, vertically: int | None = None) -> Self:
        up = by if vertically is None else vertically
        return self.from_edges(self.x - by, self.y - up, self.right + by, self.bottom + up)

    def moved(self, dx: int, dy: int) -> Self:
        return type(self)(self.x + dx, self.y + dy, self.width, self.height)

    def as_tuple(self) -> tuple[int, int, int, int]:
        return (self.x, self.y, self.width, self.height)


@dataclass(frozen=True, slots=True)
class Rect(_Box):
    """An area of the desktop, in the pointer's units."""

    @classmethod
    def at(cls, point: Point) -> Rect:
        """A small area whose centre is the point."""
        return cls(point.x - 4, point.y - 4, 9, 9)

    @property
    def center(self) -> Point:
        return Point(self.x + self.width // 2, self.y + self.height // 2)

    def contains(self, point: Point) -> bool:
        return self.x <= point.x < self.right and self.y <= point.y < self.bottom


@dataclass(frozen=True, slots=True)
class PixelBox(_Box):
    """An area of a captured frame or a picture, counted from its top left pixel."""


@dataclass(frozen=True, slots=True)
class Monitor:
    bounds: Rect
    pixels: PixelBox

    @property
    def scale(self) -> float:
        """Captured pixels per desktop unit."""
        return self.pixels.width / self.bounds.width


@dataclass(frozen=True, slots=True)
class Layout:
    """Where each monitor lies on the desktop, and where its pixels lie in a frame."""

    monitors: tuple[Monitor, ...]

    @classmethod
    def single(cls, width: int, height: int) -> Layout:
        return cls((Monitor(Rect(0, 0, width, height), PixelBox(0, 0, width, height)),))

    @property
    def bounds(self) -> Rect:
        return Rect.around(monitor.bounds for monitor in self.monitors)

    @property
    def canvas(self) -> PixelBox:
        """The whole frame."""
        covered = PixelBox.around(monitor.pixels for monitor in self.monitors)
        return PixelBox(0, 0, covered.right, covered.bottom)

    def shows(self, point: Point) -> bool:
        return any(monitor.bounds.contains(point) for monitor in self.monitors)

    def to_pixels(self, rect: Rect) -> PixelBox:
        """The pixels that show `rect`; no area if no monitor shows it."""
        parts = [
            PixelBox.from_edges(*_carry(rect.clip(monitor.bounds), monitor.bounds, monitor.pixels))
            for monitor in self.monitors
            if rect.overlaps(monitor.bounds)
        ]
        return PixelBox.around(parts) if parts else PixelBox(0, 0, 0, 0)

    def to_desktop(self, box: PixelBox) -> Rect:
        parts = [
            Rect.from_edges(*_carry(box.clip(monitor.pixels), monitor.pixels, monitor.bounds))
            for monitor in self.monitors
            if box.overlaps(monitor.pixels)
        ]
        return Rect.around(parts) if parts else Rect(0, 0, 0, 0)


def _carry(box: _Box, source: _Box, destination: _Box) -> tuple[int, int, int, int]:
    across, down = destination.width / source.width, destination.height / source.height
    return (
        destination.x + math.floor((box.x - source.x) * across),
        destination.y + math.floor((box.y - source.y) * down),
        destination.x + math.ceil((box.right - source.x) * across),
        destination.y + math.ceil((box.bottom - source.y) * down),
    )
