"""Which part of the desktop each of the portal's video streams shows."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from truehand.model.geometry import Rect


class Stream(NamedTuple):
    node: int
    bounds: Rect


def place(streams: Sequence[tuple[int, Mapping[str, Any]]], monitors: Sequence[Rect]) -> list[Stream] | None:
    """The portal may leave out a stream's position and size. None if the monitors do not settle them."""
    areas = dict.fromkeys((*monitors, Rect.around(monitors))) if monitors else {}
    placed = []
    for node, facts in streams:
        position, size = tuple(facts.get("position") or ()), tuple(facts.get("size") or ())
        size = size if all(size) else ()
        fitting = [
            area
            for area in ([Rect(*position, *size)] if position and size else areas)
            if position in ((), (area.x, area.y)) and size in ((), (area.width, area.height))
        ]
        if position:  # The whole desktop begins where one of its monitors does.
            fitting = fitting[:1]
        if len(fitting) != 1:
            return None
        placed.append(Stream(node, fitting[0]))
    return placed
