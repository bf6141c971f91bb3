"""Decides when changes of pixels and windows make one event. No I/O: time is that of the frames it sees."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from truehand.model.geometry import PixelBox, Rect
from truehand.model.screen import StateChange, Window
from truehand.observers.stability.areas import Area
from truehand.observers.stability.motion import ENDLESS, Moment, Motion
from truehand.observers.stream import Snapshot

_SHORTEST_GAP = 0.01
_ROUNDING = 1e-6


@dataclass(slots=True)
class _Change:
    last: Moment
    areas: list[Area] = field(default_factory=list)
    of_desktop: bool = False
    """It includes the change of windows or of the resolution."""


class Debouncer:
    def __init__(self, frames: int, duration: float, ignore: Sequence[Rect] = ()) -> None:
        self.due: float | None = None
        """When it wants another frame even if nothing changes."""
        self._frames, self._duration, self._ignore = frames, duration, ignore
        self._now = Moment(0.0, 0)
        self._motion: Motion | None = None
        self._windows: tuple[Window, ...] = ()
        self._reported: tuple[Window, ...] = ()
        self._desktop_changed: Moment | None = None
        self._resized = self._dark = False

    @property
    def animations(self) -> tuple[Rect, ...]:
        return _rects(self._motion, self._motion.animations()) if self._motion and not self._dark else ()

    @property
    def restless(self) -> tuple[Rect, ...]:
        return _rects(self._motion, self._motion.restless()) if self._motion and not self._dark else ()

    def see(self, snapshot: Snapshot) -> StateChange | None:
        self.due = None
        if snapshot.blank:
            self._dark = True
            return None
        self._now = Moment(snapshot.frame.time, self._now.frame + 1)
        motion = self._motion_for(snapshot)
        animations = motion.advance(snapshot.frame, self._now)
        self._note_windows(motion, snapshot.windows or ())

        changes = self._changes(motion)
        ripe = self._ripe(changes)
        boxes = [box for change in ripe for area in change.areas if (box := motion.settle(area))]
        boxes += motion.expire()
        windows = StateChange()
        if any(change.of_desktop for change in ripe):
            windows = _between(self._reported, self._windows)
            boxes = [snapshot.frame.box] if self._resized else boxes
            self._reported, self._desktop_changed, self._resized = self._windows, None, False
        event = StateChange(
            _rects(motion, boxes), windows.opened, windows.closed, windows.focused, _rects(motion, animations)
        )
        if happened := event != StateChange():
            motion.excuse_carets()
        looks = [self._next_look(change.last) for change in changes if not self._rested(change.last)]
        due = min([motion.next_expiry(), *looks])
        self.due = None if due == math.inf else max(due, self._now.time + _SHORTEST_GAP)
        return event if happened else None

    def _motion_for(self, snapshot: Snapshot) -> Motion:
        frame = snapshot.frame
        if self._motion is None:
            self._windows = self._reported = snapshot.windows or ()
        elif self._motion.frame.layout != frame.layout:
            self._motion, self._resized, self._desktop_changed = None, True, self._now
        elif self._dark:
            self._motion.restart(self._now)
            self._desktop_changed = self._desktop_changed and self._now
        self._dark = False
        if self._motion is None:
            ignored = [frame.layout.to_pixels(rect) for rect in self._ignore]
            self._motion = Motion(frame, self._now, self._duration, ignored)
        return self._motion

    def _note_windows(self, motion: Motion, windows: tuple[Window, ...]) -> None:
        if windows == self._windows:
            return
        if (step := _between(self._windows, windows)) != StateChange():
            self._desktop_changed = self._now
            for box in _boxes(motion, step.opened):
                motion.cover(box)
        self._windows = windows

    def _changes(self, motion: Motion) -> list[_Change]:
        """One for each area, but a new window or resolution is one with all that is drawn in it."""
        pending = motion.pending()
        if self._desktop_changed is None:
            return [_Change(last, [area]) for area, last in pending]
        desktop = _Change(self._desktop_changed, of_desktop=True)
        changes = [desktop]
        drawn = _boxes(motion, _between(self._reported, self._windows).opened)
        patient = self._now.time < self._desktop_changed.time + self._duration + 2 * ENDLESS
        for area, last in pending:
            if patient and (self._resized or any(area.touches(box) for box in drawn)):
                desktop.areas.append(area)
                desktop.last = max(desktop.last, last)
            else:
                changes.append(_Change(last, [area]))
        return changes

    def _ripe(self, changes: list[_Change]) -> list[_Change]:
        """Those at rest, unless another that stopped at nearly the same time is about to join them."""
        rested = [change for change in changes if self._rested(change.last)]
        together = min((change.last.time for change in rested), default=0.0) + self._duration - _ROUNDING
        joining = any(change.last.time < together and not self._rested(change.last) for change in changes)
        return [] if joining else rested

    def _rested(self, last: Moment) -> bool:
        seen = self._now.frame - last.frame + 1
        return seen >= self._frames and self._now.time + _ROUNDING >= last.time + self._duration

    def _next_look(self, last: Moment) -> float:
        """Spread the frames that are still needed evenly over the duration."""
        seen = self._now.frame - last.frame + 1
        return last.time + self._duration * min(1.0, seen / max(1, self._frames - 1))


def _between(before: Sequence[Window], after: Sequence[Window]) -> StateChange:
    old, new = {window.id: window for window in before}, {window.id: window for window in after}
    return StateChange(
        opened=tuple(window for window in after if window.id not in old),
        closed=tuple(window for window in before if window.id not in new),
        focused=next((w for w in after if w.focused and not (w.id in old and old[w.id].focused)), None),
    )


def _boxes(motion: Motion, windows: Iterable[Window]) -> list[PixelBox]:
    return [motion.frame.layout.to_pixels(window.outer) for window in windows if window.visible]


def _rects(motion: Motion, boxes: Iterable[PixelBox]) -> tuple[Rect, ...]:
    return tuple(rect for box in boxes if (rect := motion.frame.layout.to_desktop(box)).area)
