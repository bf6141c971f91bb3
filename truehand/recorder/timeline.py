"""What a recording holds: the person's inputs, moments of the screen, and readings of accessibility trees."""

from __future__ import annotations

from bisect import bisect_right, insort
from dataclasses import dataclass, field, replace

from truehand.model.geometry import Point, Rect
from truehand.model.screen import Node, PersonInput, Window, WindowId, WindowKind
from truehand.model.windows import top_at
from truehand.observers.stream import Snapshot

_PASSING = (WindowKind.TOOLTIP, WindowKind.NOTIFICATION)


@dataclass(frozen=True, slots=True, eq=False)
class Moment:
    snapshot: Snapshot
    pointer: Point
    time: float
    """When its capture had ended: it shows nothing that happened later."""

    @property
    def windows(self) -> tuple[Window, ...]:
        return self.snapshot.windows or ()

    def window(self, window_id: WindowId) -> Window | None:
        return next((window for window in self.windows if window.id == window_id and window.visible), None)

    def window_at(self, point: Point) -> Window | None:
        return top_at([window for window in self.windows if window.kind != WindowKind.TOOLTIP], point)

    @property
    def focused(self) -> Window | None:
        return next((window for window in self.windows if window.focused), None)

    @property
    def lasting(self) -> frozenset[WindowId]:
        return frozenset(w.id for w in self.windows if w.visible and w.kind not in _PASSING)


@dataclass(frozen=True, slots=True)
class TreeReading:
    window: Window
    began: float
    ended: float
    nodes: tuple[Node, ...]

    def placed_in(self, window: Window) -> tuple[Node, ...] | None:
        """The nodes after the window has moved; None if it was resized."""
        then, now = self.window.rect, window.rect
        if then == now:
            return self.nodes
        if (then.width, then.height) != (now.width, now.height):
            return None
        return tuple(replace(n, rect=n.rect.moved(now.x - then.x, now.y - then.y)) for n in self.nodes)


@dataclass(slots=True)
class Timeline:
    """Every list is in order of time. There is always a moment from before the first input."""

    inputs: list[PersonInput] = field(default_factory=list)
    moments: list[Moment] = field(default_factory=list)
    trees: dict[WindowId, list[TreeReading]] = field(default_factory=dict)
    sign: Rect | None = None
    """What the recorder's own sign hides."""
    ignored: set[WindowId] = field(default_factory=set)
    """The terminal that the recorder runs in."""
    cut_short: str | None = None
    """Why it ended before the person ended it."""

    def keep(self, moment: Moment) -> bool:
        """False if it was kept already."""
        if self.moments and self.before(moment.time) is moment:
            return False
        insort(self.moments, moment, key=lambda each: each.time)
        return True

    def before(self, time: float) -> Moment:
        return self.moments[max(0, self._count_until(time) - 1)]

    def between(self, start: float, end: float) -> list[Moment]:
        return self.moments[self._count_until(start) : self._count_until(end)]

    def _count_until(self, time: float) -> int:
        return bisect_right(self.moments, time, key=lambda each: each.time)

    def readings(self, window: Window, start: float, end: float) -> list[TreeReading]:
        """Those made wholly in that time."""
        return [each for each in self.trees.get(window.id, ()) if start <= each.began and each.ended <= end]

    def nodes(self, window: Window, time: float) -> tuple[Node, ...] | None:
        """The last reading from before that time, or for a window that had only just opened, the first."""
        readings = self.trees.get(window.id, [])
        if not readings:
            return None
        index = max(0, bisect_right(readings, time, key=lambda each: each.ended) - 1)
        return readings[index].placed_in(window)
