"""Which accessible objects a window shows, and how their coordinates map to the desktop's."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from truehand.model.geometry import Point, Rect
from truehand.model.screen import Window
from truehand.platforms.atspi import vocabulary as words
from truehand.platforms.atspi.crowds import CROWD
from truehand.platforms.atspi.program import Program, each

_SCALES = (1, 2, 1.25, 1.5, 1.75, 2.5, 3, 4)
_WIDEST_SHADOW, _WIDEST_BORDER = 65, 8
_MOST_TOP_LEVELS = 100
_DEEPEST_MENU = 12


@dataclass(frozen=True, slots=True)
class Placement:
    """Toolkits count in their own scaled units, from the screen's corner or from the window's."""

    scale: float
    dx: float = 0
    dy: float = 0
    anchored: bool = True
    """False where a program cannot know the screen's own coordinates."""

    def to_desktop(self, rect: Rect) -> Rect:
        left, right = (round(x * self.scale + self.dx) for x in (rect.x, rect.right))
        top, bottom = (round(y * self.scale + self.dy) for y in (rect.y, rect.bottom))
        return Rect.from_edges(left, top, right, bottom)

    def to_program(self, point: Point) -> Point:
        return Point(round((point.x - self.dx) / self.scale), round((point.y - self.dy) / self.scale))

    def in_program(self, rect: Rect) -> Rect:
        corner = self.to_program(Point(rect.x, rect.y))
        return Rect(
            corner.x, corner.y, math.ceil(rect.width / self.scale), math.ceil(rect.height / self.scale)
        )


PIXELS = Placement(1)


@dataclass(frozen=True, slots=True)
class Candidate:
    program: Program
    roots: tuple[str, ...]
    placement: Placement
    merit: tuple[float, ...]
    titled: bool = False


@dataclass(frozen=True, slots=True)
class TopLevel:
    path: str
    title: str
    rect: Rect
    active: bool


def place(extents: Rect, window: Window) -> Placement | None:
    """How a top-level of this size lies on the window: on its inside, on its frame, or with a shadow."""
    if not extents.area:
        return None
    for rect in (window.rect, window.outer):
        ratio = rect.width / extents.width
        for scale in (*_SCALES, ratio if 1 < ratio < 4 else 1):
            if (
                max(abs(extents.width * scale - rect.width), abs(extents.height * scale - rect.height))
                <= 1.5 * scale
            ):
                return Placement(scale, rect.x - extents.x * scale, rect.y - extents.y * scale)
    for scale in _SCALES:
        drawn = Placement(scale).to_desktop(extents)
        if drawn.grown(2).encloses(window.rect) and window.rect.grown(int(_WIDEST_SHADOW * scale)).encloses(
            drawn
        ):
            return Placement(scale)
    # GTK 4 leaves out the border that it draws itself when there is no compositor.
    for scale in _SCALES:
        across, down = window.rect.width - extents.width * scale, window.rect.height - extents.height * scale
        if across == down and 0 < across <= _WIDEST_BORDER * 2 * scale and (extents.x, extents.y) == (0, 0):
            return Placement(scale, window.rect.x + across / 2, window.rect.y + down / 2)
    return None


def page_placement(window: Placement, page: Rect, view: Rect) -> Placement:
    if window.anchored:
        return max((window, PIXELS), key=lambda p: _likeness(p.to_desktop(page), view))
    in_pixels = replace(window, scale=view.width / page.width) if page.area and view.area else window
    return (
        in_pixels if in_pixels.scale < 0.95 and _likeness(in_pixels.to_desktop(page), view) > 0.95 else window
    )


def embedded_placement(
    window: Placement, outer: Placement, extents: Rect, host: Rect, *, is_root: bool
) -> Placement:
    """One toolkit inside another may count from the wrong corner, as LibreOffice's does under GTK's menu bar.

    Its root pane fills its host, and so does each widget of the outer toolkit that it holds in turn.
    """
    if not extents.area or not (is_root or outer != window):
        return outer
    rect = window.to_desktop(extents)
    if is_root and (rect.width, rect.height) == (host.width, host.height):
        return replace(window, dx=window.dx + host.x - rect.x, dy=window.dy + host.y - rect.y)
    return window if (rect.x, rect.y) == (host.x, host.y) and _likeness(rect, host) > 0.8 else outer


def _likeness(one: Rect, other: Rect) -> float:
    return one.clip(other).area / max(1, Rect.around([one, other]).area)


async def showing_top_levels(program: Program) -> list[TopLevel]:
    async def read(path: str) -> TopLevel | None:
        bits = await program.states(path)
        if not program.shows(bits):
            return None
        rect = await program.extents(path)
        if not rect.area and (content := await program.child(path, 0)):
            rect = await program.extents(content)  # Swing gives none for a window in the screen's corner.
        return TopLevel(path, await program.own_name(path), rect, bool(bits & words.ACTIVE))

    return [top for top in await each(map(read, (await program.top_levels())[:_MOST_TOP_LEVELS])) if top]


def as_window(program: Program, top: TopLevel, window: Window) -> Candidate | None:
    """Its size must fit, and its title or place; both, unless the process is known to be the same."""
    if not (placement := place(top.rect, window)):
        return None
    in_place = max(abs(placement.dx), abs(placement.dy)) <= 2 * placement.scale
    titled = bool(window.title) and top.title == window.title
    alike = bool(window.title and top.title) and (window.title in top.title or top.title in window.title)
    if program.pid == window.pid:
        fits = in_place or alike or (program.is_gtk4 and top.title == window.title)
    else:
        fits = (in_place and top.title == window.title) or (titled and program.is_gtk4)
    merit = (1, titled, in_place, alike, top.active == window.focused)
    return Candidate(program, (top.path,), placement, merit, titled) if fits else None


async def as_popups(
    program: Program, openers: Iterable[str], window: Window, depth: int = 0
) -> list[Candidate]:
    """Open menus and lists under these objects whose items fill the window."""

    async def look(opener: str) -> list[Candidate]:
        if not 0 < await program.child_count(opener) < 5 * CROWD:
            return []
        paths = await program.children(opener)
        bits = await each(map(program.states, paths))
        showing = [
            path for path, states in zip(paths, bits, strict=True) if program.shows(states, in_popup=True)
        ]
        rects = [rect for rect in await each(map(program.extents, showing)) if rect.area]
        # Deeper is better, so that the items win over the box that holds them.
        found = [
            Candidate(program, tuple(showing), on_menu(rects, scale, window.rect), (0, round(fit, 1), depth))
            for scale in _SCALES
            if rects and (fit := _fit(Placement(scale).to_desktop(Rect.around(rects)), window.rect)) > 0.6
        ]
        found.sort(key=lambda candidate: candidate.merit, reverse=True)
        if (
            found
            and found[0].merit[1] >= 0.9
            and (len(showing) > 1 or await program.role(showing[0]) == words.LIST)
        ):
            return found[:1]
        return found[:1] + await as_popups(program, showing, window, depth + 1)

    return [c for found in await each(map(look, openers)) for c in found] if depth < _DEEPEST_MENU else []


def on_menu(items: Sequence[Rect], scale: float, window: Rect) -> Placement:
    """Items that just fill a menu lie in it, though Swing counts them from a title bar's height too high."""
    whole = Placement(scale).to_desktop(Rect.around(items))
    across, down = window.width - whole.width, window.height - whole.height
    if window.encloses(whole) or not all(0 <= spare <= 2 * _WIDEST_BORDER for spare in (across, down)):
        return Placement(scale)
    return Placement(scale, window.x + across // 2 - whole.x, window.y + down // 2 - whole.y)


def best(candidates: Sequence[Candidate]) -> Candidate | None:
    """None for a tie: another window's controls would be worse than none."""
    ranked = sorted(candidates, key=lambda candidate: candidate.merit, reverse=True)
    tied = len(ranked) > 1 and ranked[0].merit == ranked[1].merit and ranked[0].roots != ranked[1].roots
    return ranked[0] if ranked and not tied else None


def _fit(items: Rect, window: Rect) -> float:
    """Items of a long menu run past its top and bottom, but never past its sides."""
    return items.clip(window).area / (max(items.width, window.width) * window.height) if window.area else 0.0
