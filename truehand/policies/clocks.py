"""Whether two readings of a text differ only because time has passed."""

from __future__ import annotations

import re

from truehand.model.text import plain

_TIME = re.compile(
    r"((?<![\d:])\d+(?::\d\d){1,2}(?:\.\d+)?(?![\d:])|(?<![\d.,])\d+ ?(?:secs?|seconds?|s|mins?|minutes?)\b)"
)
_LATE = 2.5
"""Seconds by which a clock's display may lag."""
_DAYS = (12 * 3600, 24 * 3600)


def same_but_for_clocks(then: str, now: str, elapsed: float) -> bool:
    """A clock or a countdown moves by the seconds that passed. The time of an appointment does not."""
    old, new = _TIME.split(plain(then)), _TIME.split(plain(now))
    if [part.replace(" ", "") for part in old[::2]] != [part.replace(" ", "") for part in new[::2]]:
        return False
    return all(a == b or _ticked(a, b, elapsed) for a, b in zip(old[1::2], new[1::2], strict=True))


def _ticked(then: str, now: str, elapsed: float) -> bool:
    # 10:30 may count minutes or seconds.
    for unit in _units(then) & _units(now):
        moved = (_count(now) - _count(then)) * unit
        if any(abs(each - elapsed) <= unit + _LATE for each in (abs(moved), *(moved + day for day in _DAYS))):
            return True
    return False


def _units(time: str) -> set[int]:
    return {1, 60} if time.count(":") == 1 else {60} if "m" in time else {1}


def _count(time: str) -> int:
    numbers = re.findall(r"\d+", time.partition(".")[0])
    return sum(int(number) * 60**place for place, number in enumerate(reversed(numbers)))
