"""Remembers what was read in each window, so that the next reading costs only what changed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from truehand.model.frame import Frame
from truehand.model.geometry import PixelBox
from truehand.model.screen import TextLine, Wanted
from truehand.observers.frame_cache import excerpt, merged
from truehand.observers.scrolling import scroll_of, uncovered
from truehand.observers.text.recognition import Piece
from truehand.observers.text.strip_selection import Unread

_MOST_PAGES, _MOST_PIXELS = 48, 12_000_000
CHANGE_MARGIN = 12, 3
"""How far a zone reaches beyond what changed, sideways and up."""

Ink = Sequence[Piece | Unread]


@dataclass(frozen=True, slots=True, eq=False)
class Page:
    frame: Frame
    box: PixelBox
    hidden: frozenset[PixelBox]
    ink: Ink
    joined: tuple[TextLine, ...] | None = None
    """The lines that the strips read so far make, once they have been joined."""
    lines: tuple[TextLine, ...] = ()
    """Those of them that no unread strip could continue."""
    answers: tuple[Wanted, ...] | None = None
    """What `lines` are complete for. None if everything has been read."""
    panels: tuple[PixelBox, ...] = ()
    """Those of `hidden` that are overlays within the window, each with a page of its own."""

    leftovers: tuple[TextLine, ...] | None = None
    """Other readings of its doubtful ink, once they have been asked for."""

    def with_ink(self, ink: Ink) -> Page:
        if ink is self.ink:
            return self
        return Page(self.frame, self.box, self.hidden, ink, answers=(), panels=self.panels)

    def compare(self, frame: Frame, box: PixelBox, hidden: frozenset[PixelBox]) -> tuple[Ink, list[PixelBox]]:
        """This page's strips where they would now be, and the zones in which they no longer hold."""
        earlier, ink = self.frame, self.ink
        dx, dy = box.x - self.box.x, box.y - self.box.y
        if dx or dy or frame.box != earlier.box:
            earlier = frame.patched([(box, earlier.crop(self.box))], frame.time)
            ink = [each.moved(dx, dy) for each in ink]
        were_hidden = {cover.moved(dx, dy) for cover in self.hidden}
        if scroll := scroll_of(earlier, frame, box, [each.box for each in ink]):
            ink, torn = _scrolled(ink, scroll.area, scroll.down, [*hidden, *were_hidden])
            changes = [*scroll.changes, *torn]
        else:
            changes = frame.changes_since(earlier, box)
        changes = [c for c in changes if c.area and not any(cover.encloses(c) for cover in hidden)]
        changes += hidden ^ were_hidden
        return ink, merged(change.grown(*CHANGE_MARGIN).clip(box) for change in changes)


def _scrolled(ink: Ink, area: PixelBox, down: int, covers: Sequence[PixelBox]) -> tuple[Ink, list[PixelBox]]:
    """The strips after `area` has moved `down`, and where text has passed its edge or that of a cover."""
    torn = [uncovered(cover.moved(0, down), -down).clip(area) for cover in covers]
    kept = []
    for each in ink:
        if not each.box.overlaps(area):
            kept.append(each)
            continue
        moved = each.moved(0, down)
        if not area.encloses(each.box):
            torn += [each.box, moved.box.clip(area)]
        elif area.encloses(moved.box) and not any(map(moved.box.overlaps, covers)):
            kept.append(moved)
        else:
            torn.append(moved.box.clip(area))
    return kept, torn


class TextCache:
    def __init__(self) -> None:
        self._pages: dict[PixelBox, Page] = {}

    def like(self, box: PixelBox) -> Page | None:
        """The page read at this place, or else the latest of this size: the window may have moved."""
        sized = (p for p in reversed(self._pages.values()) if p.box.as_tuple()[2:] == box.as_tuple()[2:])
        return self._pages.get(box) or next(sized, None)

    def keep(self, page: Page) -> None:
        self._pages.pop(page.box, None)
        self._pages[page.box] = replace(page, frame=excerpt(page.frame, page.box))
        budget = max(_MOST_PIXELS, 2 * page.frame.box.area)
        while len(self._pages) > _MOST_PAGES or sum(box.area for box in self._pages) > budget:
            del self._pages[next(iter(self._pages))]
