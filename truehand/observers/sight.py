"""The one service that answers "what is on the screen"."""

from __future__ import annotations

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from truehand.model.errors import BadInput
from truehand.model.frame import Frame
from truehand.model.geometry import PixelBox, Rect
from truehand.model.ports import Accessibility, TextReader
from truehand.model.screen import BoxText, Element, Listing, Node, Shape, TextLine, Wanted, Window, WindowId
from truehand.model.text import label_key
from truehand.model.windows import BACKDROP, DASHBOARD_TITLE, WHOLE_SCREEN, covers_of, stand_in
from truehand.observers.controls import edge_crosses, field_beside, has_ink
from truehand.observers.controls.detector import ControlDetector
from truehand.observers.controls.fusion import fuse
from truehand.observers.controls.wrapping import join_wrapped
from truehand.observers.frame_cache import excerpt, merged, same_tiles
from truehand.observers.images import ImageFinder, Template
from truehand.observers.scrolling import scroll_of
from truehand.observers.stream import Snapshot

_VIEWS_KEPT, _OPINIONS_KEPT = 4, 256
_SLACK = 16
_DETECTOR = ControlDetector()


class Sight:
    """Makes looks, and remembers how each window looked before something covered it."""

    def __init__(self, reader: TextReader, accessibility: Accessibility | None) -> None:
        self.reader = reader
        self.accessibility = accessibility
        self.images = ImageFinder()
        self._opinions: dict[tuple[TextLine, int], TextLine] = {}
        self._views: dict[WindowId, dict[tuple[Rect, ...], Snapshot]] = {}

    def look(self, snapshot: Snapshot, unread: Sequence[Rect] = ()) -> Look:
        """`unread` parts are passed over, so such a look cannot prove that something is absent."""
        return Look(self, snapshot, tuple(unread))

    def remember(self, snapshot: Snapshot) -> None:
        stack = snapshot.windows or ()
        self._views = {window.id: self._views.get(window.id, {}) for window in stack}
        for window in stack:
            if window.visible and not snapshot.blank:
                views = self._views[window.id]
                covers = tuple(
                    c.outer.moved(-window.rect.x, -window.rect.y) for c in covers_of(stack, window)
                )
                views.pop(covers, None)
                own = excerpt(snapshot.frame, snapshot.frame.layout.to_pixels(window.outer))
                views[covers] = replace(snapshot, frame=own)
                if len(views) > _VIEWS_KEPT:
                    del views[next(key for key in views if key)]

    async def second_opinion(self, frame: Frame, line: TextLine) -> TextLine:
        """It is slow, and a wait asks about the same doubtful line at every look."""
        key = (line, hash(frame.crop(line.box.grown(2)).tobytes()))
        opinion = self._opinions.pop(key, None) or await self.reader.reread(frame, line)
        self._opinions[key] = opinion
        if len(self._opinions) > _OPINIONS_KEPT:
            del self._opinions[next(iter(self._opinions))]
        return opinion

    def earlier_views(self, window: Window) -> list[Snapshot]:
        """Newest first."""
        return list(reversed(self._views.get(window.id, {}).values()))


class Look:
    """The screen at one moment. Each window is read when first asked for."""

    def __init__(self, sight: Sight, snapshot: Snapshot, unread: tuple[Rect, ...]) -> None:
        self.sight, self.snapshot, self.frame = sight, snapshot, snapshot.frame
        self.layout = snapshot.frame.layout
        bounds = self.layout.bounds
        if snapshot.windows is None:
            self.stack: tuple[Window, ...] = (stand_in(WHOLE_SCREEN, bounds),)
        else:
            self.stack = (*snapshot.windows, stand_in(BACKDROP, bounds))
        self.unread = unread
        self._elements: dict[WindowId, list[Element]] = {}
        self._skimmed: dict[WindowId, dict[Wanted, list[Element]]] = {}
        self._nodes: dict[WindowId, Listing | None] = {}
        self._refreshed: dict[str, Node | None] = {}
        self._fields: dict[tuple[PixelBox, PixelBox, tuple[PixelBox, ...]], PixelBox | None] = {}
        self._reading = asyncio.Lock()

    @property
    def time(self) -> float:
        return self.frame.time

    def frozen(self) -> Look:
        """A copy to be read later. It never asks the accessibility tree, which only knows the present."""
        copy = Look(Sight(self.sight.reader, None), self.snapshot, self.unread)
        copy._elements, copy._nodes = dict(self._elements), dict(self._nodes)
        copy._skimmed = {window: dict(readings) for window, readings in self._skimmed.items()}
        return copy

    def window(self, window_id: WindowId | None) -> Window | None:
        return next((window for window in self.stack if window.id == window_id), None)

    def focused(self) -> Window | None:
        return next((window for window in self.stack if window.focused), None)

    def pixels(self, rect: Rect) -> PixelBox:
        return self.layout.to_pixels(rect)

    def cover_of(self, window: Window, rect: Rect) -> Window | None:
        return next((cover for cover in covers_of(self.stack, window) if cover.outer.overlaps(rect)), None)

    def shows(self, window: Window, rect: Rect) -> bool:
        """Whether this part of the window is in plain view."""
        return window.visible and self.layout.shows(rect.center) and self.cover_of(window, rect) is None

    def paper(self, rect: Rect) -> np.typing.NDArray[np.float64]:
        """The colour behind whatever is written there."""
        pixels = self.frame.crop(self.pixels(rect.grown(1)).clip(self.frame.box))
        return np.asarray(np.median(pixels, axis=(0, 1))) if pixels.size else np.zeros(3)

    def unchanged_since(self, frame: Frame, window: Window) -> bool:
        return frame.box == self.frame.box and same_tiles(frame, self.frame, self.pixels(window.rect))

    async def nodes(self, window: Window, within: Rect | None = None) -> Listing | None:
        """None with no tree. A listing may be partial: see its `unread`. An area `within` is waited for."""
        tree, known = self.sight.accessibility, self._nodes.get(window.id)
        lacking = known is not None and within is not None and not known.covers(within)
        if tree and window.id >= 0 and (lacking or window.id not in self._nodes):
            self._nodes[window.id] = await tree.nodes(window, within=within)
            if lacking:
                self._elements.pop(window.id, None)
                self._skimmed.pop(window.id, None)
        return self._nodes.get(window.id)

    async def all_nodes(self, window: Window) -> Listing | None:
        """None unless the whole tree is known: for comparing two looks, or concluding from what is absent."""
        nodes = await self.nodes(window, window.rect)
        return None if nodes is None or nodes.unread else nodes

    async def refreshed(self, node: Node, window: Window) -> Node | None:
        """The control as it was when this look first asked. None if it has gone, or there is no tree."""
        if (tree := self.sight.accessibility) and node.ref not in self._refreshed:
            self._refreshed[node.ref] = await tree.refresh(node, window)
        return self._refreshed.get(node.ref)

    async def focus(self, window: Window) -> Listing | None:
        """The control that has the keyboard at present, last, after its ancestors."""
        tree = self.sight.accessibility
        return await tree.focus(window) if tree and window.id >= 0 else None

    async def elements(self, windows: Sequence[Window], wanted: Wanted | None = None) -> list[Element]:
        """With `wanted`, other lines of a dense window may be left out."""
        if self.sight.accessibility and len(windows) > 1:  # Their programs can answer side by side.
            await asyncio.gather(
                *(self.nodes(w) for w in windows if w.visible and w.id not in self._elements)
            )
        if wanted and self.snapshot.windows is None:  # Only its title keeps input out of the dashboard.
            wanted = replace(wanted, parts=(*wanted.parts, DASHBOARD_TITLE))
        return [element for window in windows for element in await self._elements_of(window, wanted)]

    def known_nodes(self, window: Window) -> Listing | None:
        return self._nodes.get(window.id)

    def already_read(self, windows: Sequence[Window]) -> list[Element]:
        """Of a dense window, this may be only a part: see `is_read`."""
        found: list[Element] = []
        for window in windows:
            latest = next(reversed(self._skimmed.get(window.id, {}).values()), [])
            found += self._elements.get(window.id, latest)
        return found

    def has_read(self, windows: Sequence[Window]) -> bool:
        """Whether any of them has been read, if only in part."""
        return any(self._elements.get(window.id) or window.id in self._skimmed for window in windows)

    def is_read(self, window: Window) -> bool:
        """Whether all of it has been."""
        return window.id in self._elements

    async def changes_since(self, earlier: Look, window: Window) -> tuple[Rect, ...]:
        """Where the window may show something that it did not. What has only scrolled is no change."""
        old = earlier.window(window.id)
        if old is None or not old.visible or old.rect != window.rect or earlier.layout != self.layout:
            return (window.rect,)

        def boxes() -> list[PixelBox]:
            scroll = scroll_of(earlier.frame, self.frame, box := self.pixels(window.rect))
            changes = scroll.changes if scroll else self.frame.changes_since(earlier.frame, box)
            return merged(change.grown(2) for change in changes)

        return tuple(map(self.layout.to_desktop, await asyncio.to_thread(boxes)))

    async def lines(
        self, window: Window, within: Rect | None = None, wanted: Wanted | None = None
    ) -> list[Element]:
        """What the pixels alone say."""
        return (await self._lines(window, within, wanted))[0]

    async def _lines(
        self, window: Window, within: Rect | None, wanted: Wanted | None, masks: Sequence[Rect] = ()
    ) -> tuple[list[Element], bool]:
        """And whether they are all. Nothing under the `masks` is read."""
        area = window.rect if within is None else within.clip(window.rect)
        covers = [cover.outer for cover in covers_of(self.stack, window) if cover.outer.overlaps(area)]
        box = self.pixels(area)
        if not box.area or any(cover.encloses(area) for cover in covers):
            return [], True
        # What moves behind a dialog is no reason to leave the dialog unread.
        unread = [rect for rect in self.unread if window.outer.grown(_SLACK).encloses(rect)]
        hidden = [self.pixels(rect) for rect in (*covers, *unread, *masks) if rect.overlaps(area)]
        async with self._reading:  # In turn, the second question finds what the first has read.
            if wanted is None:
                lines, whole = await self.sight.reader.read(self.frame, box, hidden), True
            else:
                lines, whole = await self.sight.reader.skim(self.frame, box, hidden, wanted)
        return [self._element(line, window, covers) for line in lines], whole

    async def read_box(self, window: Window, rect: Rect, fixed: bool = False) -> BoxText:
        """The whole text in `rect`. It counts as cut if any of `rect` is covered or out of view."""
        shown = rect.clip(window.rect).clip(self.layout.bounds)
        if not shown.area or not self.shows(window, shown) or any(r.overlaps(rect) for r in self.unread):
            return BoxText((), sure=False, cut=True)
        found = await self.sight.reader.read_box(self.frame, self.pixels(shown), fixed)
        return found if shown == rect else replace(found, sure=False, cut=True)

    async def shapes(self, window: Window, within: Rect | None = None) -> list[Shape]:
        """The controls that the detector proposes, where the window is in plain view."""
        area = self.pixels(within) if within else None
        found = await asyncio.to_thread(_DETECTOR.detect, self.frame, self.pixels(window.rect), area)
        shapes = (Shape.of(each, self.layout.to_desktop(each.box)) for each in found)
        return [shape for shape in shapes if self.shows(window, shape.rect)]

    async def field_beside(self, window: Window, label: Rect, others: Iterable[Rect]) -> Rect | None:
        """The inside of the box that is drawn for the label. `others` are the window's other texts."""
        key = (self.pixels(label), self.pixels(window.rect), tuple(map(self.pixels, others)))
        if key not in self._fields:
            self._fields[key] = await asyncio.to_thread(field_beside, self.frame, *key)
        return self.layout.to_desktop(box) if (box := self._fields[key]) else None

    async def reread(self, element: Element) -> Element:
        line = await self.sight.second_opinion(
            self.frame, TextLine(element.text, self.pixels(element.rect), element.confidence)
        )
        centers = element.centers if line.text == element.text else ()
        return replace(element, text=line.text, confidence=line.confidence, centers=centers)

    async def pictures(self, path: Path, windows: Sequence[Window], *, any_theme: bool) -> list[Element]:
        template = await asyncio.to_thread(_template, path)
        found = []
        for window in windows:
            box = self.pixels(window.outer)
            if window.visible and box.area:
                for match in await self.sight.images.find(self.frame, template, box, any_theme=any_theme):
                    rect = self.layout.to_desktop(match.box)
                    if self.shows(window, rect.grown(-min(rect.width, rect.height) // 4)):
                        found.append(Element(path.name, rect, match.confidence, "image", window))
        return found

    async def _elements_of(self, window: Window, wanted: Wanted | None) -> list[Element]:
        if window.id in self._elements or not window.visible:
            return self._elements.setdefault(window.id, [])
        if wanted and wanted in self._skimmed.get(window.id, {}):
            return self._skimmed[window.id][wanted]
        (lines, whole), nodes = await asyncio.gather(self._lines(window, None, wanted), self.nodes(window))
        areas = wanted.areas if wanted else ()
        if wanted and not whole and (named := _named(nodes or (), wanted)):
            areas += named
            lines, whole = await self._lines(window, None, replace(wanted, areas=areas))
        elements = await self._fused(window, lines, nodes)
        if whole or wanted is None:
            self._elements[window.id] = elements
            return elements
        # A control is believed by the words in its place, so one whose place is unread is left out.
        elements = [e for e in elements if e.source != "accessibility" or any(map(e.rect.overlaps, areas))]
        self._skimmed.setdefault(window.id, {})[wanted] = elements
        return elements

    async def _fused(self, window: Window, lines: list[Element], nodes: Listing | None) -> list[Element]:
        if not nodes:
            return join_wrapped(self.frame, lines)
        covers = [cover.outer for cover in covers_of(self.stack, window)]
        showing = [
            node
            for node in nodes
            if self.layout.shows(node.rect.center) and not any(cover.encloses(node.rect) for cover in covers)
        ]

        def painted(rect: Rect) -> bool:
            box = self.pixels(rect)
            return has_ink(self.frame, box) and not edge_crosses(self.frame, box)

        return join_wrapped(self.frame, fuse(window, lines, showing, painted))

    def _element(self, line: TextLine, window: Window, covers: Sequence[Rect]) -> Element:
        rect = self.layout.to_desktop(line.box)
        scale = rect.width / max(1, line.box.width)
        centers = tuple(rect.x + round((x - line.box.x) * scale) for x in line.centers)
        # The gap between two words is narrower than the text is high.
        reach = rect.grown(rect.height * 3 // 4, -rect.height // 4)
        off_screen = not self.layout.bounds.encloses(reach.clip(window.rect))
        cut = off_screen or any(cover.overlaps(reach) for cover in covers)
        return Element(line.text, rect, line.confidence, "ocr", window, centers=centers, cut=cut)


def _named(nodes: Sequence[Node], wanted: Wanted) -> tuple[Rect, ...]:
    """The places of the controls whose names hold a wanted text."""
    keys = [label_key(text) for text in (*wanted.labels, *wanted.parts)]
    controls = (node for node in nodes if node.role not in ("document", "dialog", "table"))
    return tuple(node.rect for node in controls if any(key in label_key(node.name) for key in keys))


def _template(path: Path) -> Template:
    try:
        stamp = path.stat()
    except OSError as error:
        raise BadInput(f"The picture {path} cannot be read: {error.strerror}.") from error
    return _load_template(path, stamp.st_mtime_ns, stamp.st_size)


@lru_cache(maxsize=32)
def _load_template(path: Path, _modified: int, _size: int) -> Template:
    return Template.load(path)
