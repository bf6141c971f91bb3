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


def same_but_for_clocks(then: str, now: str, elapsed: float, minute: int) -> bool:
    """A clock or a countdown moves by the seconds that passed. The time of an appointment does not.

    `minute` is that of the time of day.
    """
    old, new = _TIME.split(plain(then)), _TIME.split(plain(now))
    if [part.replace(" ", "") for part in old[::2]] != [part.replace(" ", "") for part in new[::2]]:
        return False
    return all(a == b or _ticked(a, b, elapsed, minute) for a, b in zip(old[1::2], new[1::2], strict=True))


def _ticked(then: str, now: str, elapsed: float, minute: int) -> bool:
    # 10:30 may count minutes or seconds.
    for unit in _units(then) & _units(now):
        moved = (_count(now) - _count(then)) * unit
        if unit == 60 and ":" in now and (minute - _count(now)) % 15 > 1:  # Zones differ by quarter hours.
            continue
        # 10:30 to 10:31 is a stopwatch only if it is punctual.
        slack = unit + (0 if unit == 1 and moved > 0 and then.count(":") == 1 else _LATE)
        if any(abs(each - elapsed) <= slack for each in (abs(moved), *(moved + day for day in _DAYS))):
            return True
    return False


def _units(time: str) -> set[int]:
    return {1, 60} if time.count(":") == 1 else {60} if "m" in time else {1}


def _count(time: str) -> int:
    numbers = re.findall(r"\d+", time.partition(".")[0])
    return sum(int(number) * 60**place for place, number in enumerate(reversed(numbers)))
