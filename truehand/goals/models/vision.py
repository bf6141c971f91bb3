"""What a model sees in a picture. Only what samples agree on, and OCR does not contradict, is kept."""

from __future__ import annotations

import asyncio
from collections import Counter
from statistics import median

from truehand.engine.screen.inspect import Survey
from truehand.engine.screen.pictures import take
from truehand.goals.models.client import Model
from truehand.goals.models.replies import Description, Spot
from truehand.goals.words import mentions, terms
from truehand.model.geometry import Point, Rect
from truehand.model.text import plain
from truehand.policies.labels import has_part

_SAMPLES, _MAJORITY = 3, 2
_AGREEMENT = 12
"""The distance on the desktop between two samples that mean the same icon."""


async def point_at(model: Model, seen: Survey, area: Rect, wanted: str) -> Point | str:
    """The point on the desktop, or why there is none."""
    picture = await asyncio.to_thread(take, seen, area)
    message = {"wanted": wanted, "width": picture.size.width, "height": picture.size.height}
    samples = [await model.ask(Spot, message, picture.pixels, varied=True) for _ in range(_SAMPLES)]
    spots = [picture.to_desktop(s.x, s.y) for s in samples if s.found and picture.has(s.x, s.y)]
    groups = [[b for b in spots if max(abs(a.x - b.x), abs(a.y - b.y)) <= _AGREEMENT] for a in spots]
    agreeing = max(groups, key=len, default=[])
    if len(agreeing) < _MAJORITY:
        return f'{_SAMPLES} samples do not agree on where "{wanted}" is.'
    point = Point(int(median(s.x for s in agreeing)), int(median(s.y for s in agreeing)))
    for element in seen.elements.values():
        pressable = element.node and element.node.role in ("button", "menuitem", "link")
        rect = element.node.rect if element.node and pressable else element.rect.grown(element.rect.height)
        if len(element.text) > 1 and rect.contains(point) and not mentions(element.text, terms(wanted)):
            return f'The samples point at "{element.text}", which is not "{wanted}".'
    return point


async def describe(model: Model, seen: Survey, area: Rect) -> list[str]:
    box = seen.frame.layout.to_pixels(area).clip(seen.frame.box)
    samples = [await model.ask(Description, {}, seen.frame.crop(box), varied=True) for _ in range(_SAMPLES)]
    read = " ".join(element.text for element in seen.elements.values() if element.rect.overlaps(area))
    things = Counter(thing for sample in samples for thing in dict.fromkeys(map(plain, sample.things)))
    texts = Counter(text for sample in samples for text in dict.fromkeys(map(plain, sample.texts)))
    agreed = [thing for thing, count in things.items() if count >= _MAJORITY and thing]
    return agreed + [
        f'"{text}"' for text, count in texts.items() if count >= _MAJORITY and has_part(read, text)
    ]
