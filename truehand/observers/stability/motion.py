"""Follows what moves on a screen of one layout.

A cell that changes is *pending* until its area is settled against the anchor, the picture as last reported.
If the area will not rest, its moving cells become *animated* and their changes stop counting.
"""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from truehand.model.frame import Frame
from truehand.model.geometry import PixelBox
from truehand.observers.difference import GRAIN, Difference, Mask, caret_in, difference, squares
from truehand.observers.frame_cache import outside
from truehand.observers.stability.areas import CELL, Area, areas, grid_for, grown
from truehand.observers.stability.islands import islands

ENDLESS = 1.0
"""Seconds of unbroken movement that make an animation."""
_ENDLESS_FADE = 5.0
"""The same, when each step is too small to see."""
_STUTTER, _ENDLESS_STUTTER = 0.3, 2.0
"""Movement with pauses no longer than the first is an animation after the second."""
_ENDED = 0.75
"""Seconds of rest that end an animation: more than the stream ever leaves between frames."""
_BLINK = 2.0
"""A caret's shape that has not blinked again in this time was a change after all."""
_BLINK_OVERDUE, _BLINK_LOOKS = 0.9, 0.2
"""A desktop may keep quiet about a caret, so a blink that is overdue is looked for at these intervals."""


@dataclass(frozen=True, slots=True, order=True)
class Moment:
    time: float
    frame: int


class Motion:
    def __init__(self, frame: Frame, now: Moment, duration: float, ignored: Sequence[PixelBox]) -> None:
        self.frame = self._anchor = frame
        self._now = now
        self._ignored = ignored
        self._endless, self._ended = max(ENDLESS, 3 * duration), max(_ENDED, duration)
        self._pending, self._animated = grid_for(frame), grid_for(frame)
        self._adrift = grid_for(frame)
        """The cells in which the frame may differ from the anchor."""
        self._changed_at = np.full(self._pending.shape, -math.inf)
        self._changed_in = np.zeros(self._pending.shape, np.int64)
        self._moving_since = np.zeros(self._pending.shape)
        self._stuttering_since = np.zeros(self._pending.shape)
        self._islands: list[PixelBox] = []
        self._carets: deque[PixelBox] = deque(maxlen=8)
        self._unproven_carets: dict[PixelBox, float] = {}

    def advance(self, frame: Frame, now: Moment) -> list[PixelBox]:
        """Take in the next frame. Returns the animations that it revealed."""
        before, self.frame, self._now = self.frame, frame, now
        change = difference(before, frame)
        for caret in change.carets:
            self._adrift[squares(caret, CELL)] = True
            self._blink(caret)
        if not change.box.area:
            return []
        changed = self._cells_of(change, ())
        self._adrift |= changed
        if self._ignored:
            changed = self._cells_of(change, self._ignored)
        self._stamp(changed)
        changed &= ~self._animated
        if changed.any() and self._animated.any():
            self._follow_animations(changed)
        if not changed.any():
            return []
        self._begin(changed)
        moving = [area for area in areas(self._pending) if area.where(changed).cells.any()]
        return [box for area in moving if self._is_endless(area, before) and (box := self._animate(area))]

    def pending(self) -> list[tuple[Area, Moment]]:
        """Each unsettled area, and when it last changed."""
        return [(area, self._last_change(area)) for area in areas(self._pending)]

    def settle(self, area: Area) -> PixelBox | None:
        """What differs from the anchor in an area at rest. Less than can be seen is left to add up."""
        self._pending[area.at] &= ~area.cells
        # Cells that are as in the anchor add nothing, and whole tiles need no mask.
        area = area.with_all_but(self._adrift)
        box = area.visible_change(self._anchor, self.frame, self._ignored)
        if box is None:
            return None
        self._anchor, anchor = area.copied(self.frame, self._anchor), self._anchor
        self._adrift[area.at] &= ~area.cells
        is_caret = any(caret.encloses(box) for caret in self._carets) and caret_in(anchor, self.frame, box)
        return None if is_caret else box

    def expire(self) -> list[PixelBox]:
        """Animations that have ended, what has come to rest on one, and shapes that were no caret."""
        boxes = [box for box, seen in self._unproven_carets.items() if self._now.time >= seen + _BLINK]
        for box in boxes:
            del self._unproven_carets[box]
            self._carets.remove(box)
        for area in areas(self._animated):
            ended = self._now.time >= self._last_change(area).time + self._ended
            left = area if ended else area.where(self._changed_at < self._now.time - 3 * self._ended)
            if count := np.count_nonzero(left.cells):
                self._animated[left.at] &= ~left.cells
                self._anchor = left.copied(self.frame, self._anchor)
                self._adrift[left.at] &= ~left.cells
                # A progress bar's trail goes quietly; a page that stopped scrolling round a spinner does not.
                if ended or count > max(16, np.count_nonzero(area.cells) / 2):
                    boxes.append(left.bounds())
        return [*boxes, *self._new_islands()]

    def next_expiry(self) -> float:
        ends = [self._last_change(area).time + self._ended for area in areas(self._animated)]
        for seen in self._unproven_carets.values():
            ends.append(min(seen + _BLINK, max(seen + _BLINK_OVERDUE, self._now.time + _BLINK_LOOKS)))
        return min(ends, default=math.inf)

    def animations(self) -> list[PixelBox]:
        live = self._changed_at > self._now.time - self._ended
        return [box for area in areas(self._animated) if (box := area.where(live).bounds()).area]

    def restless(self) -> list[PixelBox]:
        """The animations, less whatever stands still on them."""
        boxes = self.animations()
        for island in self._islands:  # Its rim shares cells with what moves.
            boxes = [part for box in boxes for part in outside(box, island.grown(CELL))]
        return boxes

    def cover(self, box: PixelBox) -> None:
        """A new window lies here, so what happens inside it is no part of an animation beneath."""
        covered = np.zeros_like(self._animated)
        covered[squares(box.grown(1 - CELL), CELL)] = True
        covered &= self._animated
        self._animated &= ~covered
        self._pending |= covered
        self._islands += [box.grown(-CELL)] if covered.any() else []
        self._moving_since[covered] = self._stuttering_since[covered] = self._now.time

    def excuse_carets(self) -> None:
        """A caret may stop after one blink when something else happens, such as the focus leaving."""
        self._unproven_carets.clear()

    def restart(self, now: Moment) -> None:
        """Count both rest and movement from now, after a time in which nothing could be seen."""
        self._now = now
        self._stamp(self._pending | self._animated)
        self._moving_since[:] = self._stuttering_since[:] = now.time
        self.excuse_carets()

    def _new_islands(self) -> list[PixelBox]:
        moving = self.animations()
        self._islands = [
            box
            for box in self._islands
            if any(map(box.overlaps, moving)) and not self._animated[squares(box, CELL)].any()
        ]
        if not moving:
            return []
        still_for = self._now.time - self._changed_at
        stopped = (still_for >= self._ended) & (still_for < 3 * self._ended)
        found = [
            box
            for box in islands(self.frame, self._changed_in, stopped)
            if any(map(box.overlaps, moving)) and not any(map(box.overlaps, self._islands))
        ]
        for box in found:
            covered = np.zeros_like(self._animated)
            covered[squares(box, CELL)] = self._animated[squares(box, CELL)]
            self._animated &= ~covered
            for area in areas(covered):
                self._anchor = area.copied(self.frame, self._anchor)
        self._islands += found
        return found

    def _cells_of(self, change: Difference, ignored: Sequence[PixelBox]) -> Mask:
        grains = change.grains.copy()
        for box in ignored:
            grains[squares(box.moved(-change.box.x, -change.box.y), GRAIN)] = False
        step = CELL // GRAIN
        rows = grains.reshape(-1, step, grains.shape[1]).max(axis=1)
        changed = np.zeros_like(self._pending)
        changed[squares(change.box, CELL)] = np.any([rows[:, n::step] for n in range(step)], axis=0)
        return changed

    def _stamp(self, cells: Mask) -> None:
        """Record a change. A cell that had been resting starts a new stutter."""
        self._stuttering_since[cells & (self._changed_at < self._now.time - _STUTTER)] = self._now.time
        self._changed_at[cells], self._changed_in[cells] = self._now.time, self._now.frame

    def _follow_animations(self, changed: Mask) -> None:
        """Let an animation creep, as a progress bar does, without swallowing a label beside it."""
        touching, beyond = grown(self._animated), ~grown(self._animated, 2)
        for area in areas(changed):
            if area.where(touching).cells.any() and not area.where(beyond).cells.any():
                self._animated[area.at] |= area.cells
                self._pending[area.at] &= ~area.cells
                changed[area.at] &= ~area.cells

    def _begin(self, changed: Mask) -> None:
        self._moving_since[changed & ~self._pending] = self._now.time
        self._pending |= changed
        # The head of a slow progress bar enters new cells, which carry on the stutter of those behind.
        for area in areas((self._changed_at >= self._now.time - _STUTTER) & ~self._animated):
            since = self._stuttering_since[area.at]
            since[area.cells] = since[area.cells].min()

    def _is_endless(self, area: Area, before: Frame) -> bool:
        moving = self._now.time - self._moving_since[area.at][area.cells].min()
        stuttering = self._now.time - self._stuttering_since[area.at][area.cells].min()
        if moving < self._endless and stuttering < max(_ENDLESS_STUTTER, self._endless):
            return False
        return (
            bool(moving >= _ENDLESS_FADE)
            or area.visible_change(before, self.frame, self._ignored) is not None
        )

    def _animate(self, area: Area) -> PixelBox | None:
        """Only what still moves: the dialog round a spinner stays pending. None if it joins a known one."""
        moving = area.where(self._changed_at >= self._now.time - self._ended / 2)
        known = moving.where(grown(self._animated, 2)).cells.any()
        self._animated[moving.at] |= moving.cells
        self._pending[moving.at] &= ~moving.cells
        return None if known else moving.bounds()

    def _last_change(self, area: Area) -> Moment:
        return Moment(
            float(self._changed_at[area.at][area.cells].max()),
            int(self._changed_in[area.at][area.cells].max()),
        )

    def _blink(self, shape: PixelBox) -> None:
        if any(box.encloses(shape) for box in self._ignored):
            return
        if known := [caret for caret in self._carets if caret.grown(1).encloses(shape)]:
            self._unproven_carets.pop(known[0], None)
            return
        if len(self._carets) == self._carets.maxlen:
            self._unproven_carets.pop(self._carets[0], None)
        self._carets.append(shape)
        self._unproven_carets[shape] = self._now.time
