"""Which key brings a slider nearer to a value. What each key does is learnt from pressing it."""

from __future__ import annotations

import math

_PAIRS = (("right", "left"), ("pageup", "pagedown"))
_OPPOSITE = {key: other for pair in _PAIRS for key, other in (pair, pair[::-1])}
_FAR = 12
"""In small steps. From there on, the large ones are worth trying."""


def same_number(one: float, other: float) -> bool:
    """Browsers keep a slider's value in single precision."""
    return math.isclose(one, other, rel_tol=2e-7, abs_tol=1e-9)


class Stepper:
    def __init__(self, wanted: float) -> None:
        self._wanted = wanted
        self._moves: dict[str, float] = {}
        self._last: tuple[str, float] | None = None
        self._tried: set[tuple[str, float]] = set()

    def next_key(self, value: float) -> str | None:
        """None once it is there, or when no key would bring it nearer."""
        if self._last and (move := value - self._last[1]):
            key = self._last[0]
            if abs(move) > abs(self._moves.get(key, 0)):  # A step may be cut short at the end.
                self._moves |= {key: move, _OPPOSITE[key]: -move}
        if same_number(value, self._wanted):
            return None
        key_now = next(
            (key for key in self._keys(self._wanted - value) if (key, value) not in self._tried), None
        )
        if key_now:
            self._last = key_now, value
            self._tried.add(self._last)
        return key_now

    def _keys(self, way: float) -> list[str]:
        small, large = (pair if way > 0 else pair[::-1] for pair in _PAIRS)
        if small[0] not in self._moves:
            return list(small)
        far = abs(way) > _FAR * abs(self._moves[small[0]])
        untried = far and large[0] not in self._moves
        nearer = [key for key, move in self._moves.items() if abs(way - move) < abs(way)]
        dead = set(large) <= {key for key, _ in self._tried}
        # A large step that the slider's end cut short has passed for a small one.
        nearer.sort(key=lambda key: (abs(way - self._moves[key]), (key in large) != far))
        return list(large) * (untried and not dead) + nearer
