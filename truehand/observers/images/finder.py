"""Finds every match of a template, and afterwards looks only where the screen changed."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

from truehand.model.frame import Frame
from truehand.model.geometry import PixelBox
from truehand.model.screen import ImageMatch
from truehand.observers.frame_cache import excerpt, merged, same_tiles
from truehand.observers.images.search import (
    LARGEST_SCALE,
    MOST_MATCHES,
    Place,
    at_other_sizes,
    at_own_size,
    distinct,
)
from truehand.observers.images.template import Template

THRESHOLD = 0.9
_MOST_SEARCHES, _MOST_PIXELS = 64, 20_000_000

_Search = Callable[[Frame, PixelBox, Template, bool], list[Place]]


@dataclass(frozen=True, slots=True)
class _Result:
    frame: Frame
    box: PixelBox
    places: list[Place]


class ImageFinder:
    def __init__(self) -> None:
        self._results: dict[object, _Result] = {}

    async def find(
        self,
        frame: Frame,
        template: Template,
        box: PixelBox,
        *,
        threshold: float = THRESHOLD,
        any_theme: bool = False,
        every_scale: bool = False,
    ) -> list[ImageMatch]:
        """All matches within `box`, best first.

        Scales from 0.5 to 2 are tried if nothing matches at the template's own size, if the monitors
        differ in scale, or with `every_scale`.
        """
        box = box.clip(frame.box)
        if not box.area:
            return []
        places = await self._places(at_own_size, frame, template, box, any_theme)
        every_scale = every_scale or len({monitor.scale for monitor in frame.layout.monitors}) > 1
        if every_scale or not any(place.score >= threshold for place in places):
            rescaled = await self._places(at_other_sizes, frame, template, box, any_theme)
            if rescaled:
                places = await asyncio.to_thread(distinct, places + _without_runners_up(rescaled, threshold))
        rejected = max((place.score for place in places if place.score < threshold), default=0.0)
        return [
            ImageMatch(
                place.box, place.score, round(place.box.width / template.width, 2), place.score - rejected
            )
            for place in places[:MOST_MATCHES]
            if place.score >= threshold
        ]

    async def _places(
        self, search: _Search, frame: Frame, template: Template, box: PixelBox, any_theme: bool
    ) -> list[Place]:
        key = search, template.key, box, any_theme
        last = self._results.get(key)
        if last and same_tiles(last.frame, frame, box):
            return last.places

        def update() -> list[Place]:
            if last is None or (template.plain and template.alpha is None):  # a patch of colour has no bounds
                return distinct(search(frame, box, template, any_theme))
            changes = merged(change.grown(1) for change in frame.changes_since(last.frame, box))
            places = [place for place in last.places if not any(place.box.overlaps(c) for c in changes)]
            reach = 1 if search is at_own_size else LARGEST_SCALE
            margin = round(template.width * reach) + 8, round(template.height * reach) + 8
            for zone in merged(change.grown(*margin).clip(box) for change in changes):
                places += search(frame, zone, template, any_theme)
            return distinct(places)[: 2 * MOST_MATCHES]

        places = await asyncio.to_thread(update)
        self._results.pop(key, None)
        self._results[key] = _Result(excerpt(frame, box), box, places)
        budget = max(_MOST_PIXELS, 4 * box.area)
        while len(self._results) > _MOST_SEARCHES or sum(r.box.area for r in self._results.values()) > budget:
            del self._results[next(iter(self._results))]
        return places


def _without_runners_up(places: list[Place], threshold: float) -> list[Place]:
    """Rescaling blurs look-alikes together, so one that fits clearly worse than the best is not a copy."""
    floor = 1 - 1.4 * (1 - places[0].score) - 0.005
    return [
        Place(place.box, min(place.score, threshold - 0.01))
        if place.score < floor and abs(place.box.width / places[0].box.width - 1) < 0.1
        else place
        for place in places
    ]
