"""Chooses which strips of a dense window must be read for what is wanted."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import accumulate

import numpy as np

from truehand.model.geometry import PixelBox
from truehand.model.screen import TextLine, Wanted
from truehand.model.text import label_key, squeezed
from truehand.observers.frame_cache import merged
from truehand.observers.text.components import Plane
from truehand.observers.text.prefilter import Glyphs, Words
from truehand.observers.text.recognition import Piece, text_of
from truehand.observers.text.strips import Strip

_DENSE = 400
"""Text that is this many times as long as it is high, some 700 letters, is worth reading in part."""
_JOINS_WITHIN = 7.5
"""In heights of ink: the widest gap that `joining` bridges."""
_NEXT_LINE, _COLUMN = 1.5, 3.0
"""In heights of ink: how far off a wrapped line can be, and the strips by which `joining` tells a column."""
_LABEL_WIDTH, _LABEL_LINES = 30, 5
_NEARLY = 0.6
_MOST_WORDS, _MANY_PIECES = 32, 20


@dataclass(frozen=True, slots=True, eq=False)
class Unread:
    """A strip that has not been to the recogniser."""

    box: PixelBox
    ink: Plane
    lacks: set[tuple[str, bool]] = field(default_factory=set)
    """The texts that it cannot be, or with True cannot hold."""
    rough: bool = False
    """It is one of the `plain_lines`, which a survey may part anywhere."""
    torn: bool = False
    """`box` is what a cover has left in view of it, and `ink` is that of the whole."""

    @classmethod
    def of(cls, strip: Strip, earlier: Unread | None) -> Unread:
        same = earlier and earlier.is_exact and np.array_equal(earlier.ink, strip.ink)
        return earlier if earlier and same else cls(strip.box, strip.ink)

    @property
    def is_exact(self) -> bool:
        """If not, its place must be surveyed before it can be read."""
        return not (self.rough or self.torn)

    @property
    def strip(self) -> Strip:
        return Strip(self.box, self.ink)

    def moved(self, dx: int, dy: int) -> Unread:
        return Unread(self.box.moved(dx, dy), self.ink, self.lacks, self.rough, self.torn)


def is_dense(boxes: Iterable[PixelBox]) -> bool:
    return any(length > _DENSE for length in accumulate(box.width / box.height for box in boxes))


def next_suspects(queue: list[Unread], wanted: Wanted, glyphs: Glyphs, most: int) -> list[Unread]:
    """Take strips off the queue until `most` have been found that may show something wanted."""
    texts = _texts(wanted)
    suspects: list[Unread] = []
    while queue and len(suspects) < most:
        unread = queue.pop()
        if not (open_texts := texts - unread.lacks):
            continue
        spelling = glyphs.spell(unread.strip, rough=unread.rough)
        if any(
            (Words.may_be_in if part or unread.rough else Words.may_fill)(_words(text), spelling)
            for text, part in open_texts
        ):
            suspects.append(unread)
            continue
        if len(unread.lacks) > _MOST_WORDS:
            unread.lacks.clear()
        unread.lacks.update(texts)
    return suspects


def set_aside(ink: Sequence[Piece | Unread], wanted: Wanted) -> Sequence[Piece | Unread]:
    """Without the readings that are far from anything wanted, which would be joined again at every scroll."""
    pieces = [each for each in ink if isinstance(each, Piece) and not each.strip.textured]
    if wanted.areas or not _MANY_PIECES < len(pieces) < len(ink):
        return ink
    found = (p.box for p in pieces if _resembles(text_of(p.reading), wanted.labels, wanted.parts))
    near = [box.grown(round(_JOINS_WITHIN * box.height), round(_COLUMN * box.height)) for box in found]
    idle = {
        p: Unread(p.box, p.strip.ink, _texts(wanted)) for p in pieces if not any(map(p.box.overlaps, near))
    }
    return [idle.get(each, each) if isinstance(each, Piece) else each for each in ink]


def inexact_zones(strips: Iterable[Unread]) -> list[PixelBox]:
    """What to survey before these can be read. Neighbouring lines are cheaper together."""
    boxes = [each.box for each in strips if not each.is_exact]
    groups = merged(box.grown(2 * box.height) for box in boxes)
    return [PixelBox.around(filter(group.overlaps, boxes)) for group in groups]


def still_needed(
    unread: Sequence[Unread],
    pieces: Sequence[Piece],
    lines: Sequence[TextLine],
    wanted: Wanted,
    areas: Sequence[PixelBox],
) -> tuple[list[PixelBox], list[Unread]]:
    """The places of anything like a wanted text, the likeliest first, and the strips to read next.

    Those are the ones in `areas` or round such a place, and those that may continue such a line.
    """
    texts = [(p.box, text_of(p.reading)) for p in pieces] + [(line.box, line.text) for line in lines]
    found = {box: text for box, text in texts if _resembles(text, wanted.labels, wanted.parts)}
    if not found and not areas:
        return [], []
    blocks = _with_short_lines(set(found), lines)
    wraps = [*areas, *(box.grown(0, round(_NEXT_LINE * box.height)) for box in blocks)]
    wraps += [box.grown(round(_JOINS_WITHIN * box.height), 0) for box in found]
    columns = [*areas, *(box.grown(0, round(_COLUMN * box.height)) for box in blocks)]
    needed = [line.box for line in lines if any(map(line.box.overlaps, wraps))]
    near = _beside(unread, needed, _JOINS_WITHIN).any(axis=0) | _beside(unread, columns, 0).any(axis=0)
    keys = [label_key(text) for text in (*wanted.labels, *wanted.parts)]
    places = sorted(found, key=lambda box: not any(key in label_key(found[box]) for key in keys))
    return places, [unread[index] for index in np.flatnonzero(near).tolist()]


def finished(lines: Sequence[TextLine], unread: Sequence[Unread]) -> tuple[TextLine, ...]:
    """The lines that no unread strip could continue. Half a line may say the opposite of the whole."""
    open_ended = _beside(unread, [line.box for line in lines], _JOINS_WITHIN).any(axis=1)
    return tuple(lines[index] for index in np.flatnonzero(~open_ended).tolist())


def _texts(wanted: Wanted) -> set[tuple[str, bool]]:
    return {(label, False) for label in wanted.labels} | {(part, True) for part in wanted.parts}


def _with_short_lines(boxes: set[PixelBox], lines: Sequence[TextLine]) -> set[PixelBox]:
    """A wrapped label is told from a list by all its lines."""
    short = {line.box for line in lines if line.box.width <= _LABEL_WIDTH * line.box.height}
    for _ in range(_LABEL_LINES):
        reach = [box.grown(0, box.height + 1) for box in boxes]
        if not (more := {box for box in short - boxes if any(map(box.overlaps, reach))}):
            break
        boxes = boxes | more
    return boxes


def _beside(unread: Sequence[Unread], boxes: Sequence[PixelBox], heights: float) -> Plane:
    """For each box, which strips are level with it and less than so many heights away."""
    x, y, width, height = np.array([each.box.as_tuple() for each in unread]).reshape(-1, 4).T
    left, top, across, down = np.array([box.as_tuple() for box in boxes]).reshape(-1, 4).T[:, :, None]
    reach = heights * np.maximum(height, down)
    level = (y < top + down) & (top < y + height)
    return np.asarray(level & (x < left + across + reach) & (left < x + width + reach))


_words = lru_cache(maxsize=256)(Words)


@lru_cache(maxsize=8192)
def _resembles(text: str, labels: tuple[str, ...], parts: tuple[str, ...]) -> bool:
    """Whether it is a wanted text, a piece of one, one behind an icon, or a possible misreading."""
    if not (seen := label_key(text)):
        return False
    for part in parts:
        key = label_key(part)
        halves = range((len(key) + 1) // 2, len(key) + 1)
        if key in seen or squeezed(part) in squeezed(text):
            return True
        if any(seen.endswith(key[:count]) or seen.startswith(key[-count:]) for count in halves):
            return True
    for key in map(label_key, (*labels, *parts)):
        likeness = SequenceMatcher(None, seen, key)
        if seen in key or (likeness.real_quick_ratio() >= _NEARLY and likeness.ratio() >= _NEARLY):
            return True
    return False
