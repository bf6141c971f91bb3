"""Notices an action that is tried again and again to no effect."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from truehand.model.outcome import Changes, StepResult
from truehand.policies.proof import UNCHECKED

MOST_TRIES = 2
MEMORY = 120.0
"""Seconds after which the world may be another, and a try is a first try again."""
_CARET_WIDTH = 11
"""With the margin that a changed region has."""


class RepeatCounter:
    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._action: Hashable = None
        self._tries, self._time, self._pixels_changed = 0, 0.0, False

    def refuses(self, action: Hashable, now: float) -> bool:
        return self._continues(action, now) and self._tries >= MOST_TRIES and not self._pixels_changed

    def note(self, action: Hashable, results: Sequence[StepResult], now: float) -> None:
        """An input with no expectation may be meant to repeat, as paging is: that shows on the screen.

        Only the latest try's pixels count, because a first click also moves the focus.
        """
        sent = [result for result in results if result.input_sent]
        bad = [result for result in results if not result.status.good]
        if not sent:
            return
        unchecked = all(result.reason == UNCHECKED for result in bad)
        changes = [result.changes for result in sent if result.changes] if unchecked else []
        if not bad or (unchecked and not changes) or any(map(_had_effect, changes)):
            self.reset()
            return
        self._tries = self._tries + 1 if self._continues(action, now) else 1
        self._action, self._time = action, now
        self._pixels_changed = any(box[2] > _CARET_WIDTH for each in changes for box in each.regions)

    def _continues(self, action: Hashable, now: float) -> bool:
        return action == self._action and now - self._time < MEMORY


def _had_effect(changes: Changes) -> bool:
    return bool(changes.appeared or changes.disappeared or changes.opened or changes.closed)
