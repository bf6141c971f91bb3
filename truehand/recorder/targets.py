"""What to call the thing at one place: by its name, its cell, its picture or, last, by its position."""

from __future__ import annotations

import asyncio
import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import cv2

from truehand.engine.locate.choose import find_one
from truehand.engine.locate.content import SURE
from truehand.engine.locate.describe import Finder, Written, cell_of, finds, found_by, target_for
from truehand.engine.locate.fields import find_field
from truehand.engine.locate.match import DOUBTFUL
from truehand.engine.locate.tables import TABLE_ROLES
from truehand.engine.run.endings import NotYet
from truehand.engine.spec.target import Target
from truehand.model.geometry import Point, Rect
from truehand.model.outcome import Json
from truehand.model.screen import Element, Node, Window
from truehand.model.windows import real_id
from truehand.observers.controls.fusion import is_field
from truehand.policies import layout, steady_text
from truehand.recorder.hit_test import element_at, icon_at, node_at
from truehand.recorder.icon_picture import without_background
from truehand.recorder.playback import Playback
from truehand.recorder.timeline import Moment

PICTURES = "pictures"
_EARLIER_MOMENTS = 40


@dataclass(frozen=True, slots=True)
class Named:
    target: Written
    element: Element | None = None
    """None for a mere place."""
    caveat: str | None = None


class Namer:
    """For one window at one moment. No text that `unfit` objects to gets into a target."""

    def __init__(
        self, playback: Playback, moment: Moment, window: Window, unfit: Callable[[str], bool]
    ) -> None:
        self.moment, self.window = moment, window
        self.scope = playback.name_of(moment, window)
        self.view = playback.view(moment, self.scope)
        self.look = self.view.look
        self._playback, self._unfit = playback, unfit

    async def point(self, point: Point, *, whole_row: bool = True) -> Named:
        element = await element_at(self.look, self.window, point, whole_row=whole_row)
        node = await node_at(self.look, self.window, point)
        if node and "multiline" in node.states and node.value:  # Its words are no names of places in it.
            return await self.place(point)
        if element and element.source == "ocr" and element.confidence < SURE and element.centers:
            element = await self.look.reread(element)
        if element and element.confidence >= DOUBTFUL and (named := await self._unique(element, find_one)):
            return named
        if node and node.name.strip() and (named := await self.control(node)):
            return named
        icon = icon_at(self.look, self.window, point)
        named = await self._picture(icon) if icon else await self.cell(point)
        return named or await self.place(point)

    async def grip(self, point: Point) -> Named:
        """A run presses the middle of its target, and a row may move only by the handle beside its words."""
        named, icon = await self.point(point, whole_row=False), icon_at(self.look, self.window, point)
        label = named.element.rect if named.element and named.element.source in ("ocr", "both") else None
        if label and icon and layout.same_row(icon, label) and not label.grown(3).overlaps(icon):
            return await self._picture(icon) or named
        return named

    async def cell(self, point: Point, find: Finder = find_one) -> Named | None:
        spot = Element("", Rect.at(point), 1.0, "position", self.window)
        others = [e for e in await self.look.elements([self.window]) if self._fits(e.text)]
        written = await cell_of(self.view, spot, others, find)
        return Named(written, await found_by(self.view, written, find)) if written else None

    async def control(self, node: Node) -> Named | None:
        element = Element(node.name, node.rect, 1.0, "accessibility", self.window, node)
        return await self._unique(element, find_one)

    async def place(self, point: Point) -> Named:
        caveat = "Nothing there has a label, so this is a position. Check it if the window's layout changes."
        spot = Element("", Rect.at(point), 1.0, "image", self.window)
        for name in dict.fromkeys(filter(None, (self.scope, self.window.title))):
            offset = [point.x - self.window.rect.x, point.y - self.window.rect.y]
            if await finds(self.view, {"at": offset, "window": name}, spot):
                return Named({"at": offset, "window": name}, None, caveat)
        return Named({"at": [point.x, point.y]}, None, caveat)

    async def field(self, rect: Rect, node: Node | None) -> Named | None:
        """For `into` and `from`."""
        texts = await self.labels_for(rect, node)
        labels = [text.text for text in texts]
        if node and node.name and node.name != node.value and node.role != "combobox":
            labels.insert(0, node.name)
        names: list[Json] = [
            {"text": steady_text.tidy(label)} for label in dict.fromkeys(labels) if self._fits(label)
        ]
        field = Element("", rect, 1.0, "both", self.window, node)
        # In a grid, the text on the left is a row's and the one above a column's, and neither is the field's.
        if await self._is_in_table(rect) and (cell := await self.cell(rect.center, find_field)):
            return replace(cell, element=field)
        return await self._unique(field, partial(find_field, also=("slider",)), names) or await self.cell(
            rect.center, find_field
        )

    async def _is_in_table(self, rect: Rect) -> bool:
        nodes = await self.look.nodes(self.window) or ()
        return any(node.role in TABLE_ROLES and node.rect.contains(rect.center) for node in nodes)

    async def fields_near(self, areas: Sequence[Rect]) -> list[Element]:
        """The fields that overlap any of the areas."""
        if nodes := [node for node in await self.look.nodes(self.window) or () if is_field(node)]:
            found = [Element(node.name, node.rect, 1.0, "accessibility", self.window, node) for node in nodes]
        else:
            labels = {text.rect: text for area in areas for text in await self.labels_for(area, None)}
            found = [field for label in labels.values() if (field := await self._field_of(label))]
        return [field for field in found if any(field.rect.overlaps(area) for area in areas)]

    async def labels_for(self, rect: Rect, node: Node | None) -> list[Element]:
        """Texts that may name a field there, likeliest first: on its left, above it, and inside it."""
        texts = [text for text in await self._texts() if not (text.node and text.node.value)]
        left = [text for text in texts if layout.stands(rect, "right_of", text.rect)]
        above = [
            text
            for text in texts
            if 0 <= rect.center.y - text.rect.bottom <= rect.height / 2 + 4 * text.rect.height
            and layout.same_column(text.rect.grown(2 * text.rect.height, 0), rect)
        ]
        inside = [text for text in texts if rect.overlaps(text.rect) and not (node and node.value)]
        return [text for side in (left, above, inside) for text in _by_gap(side, rect)[:2]]

    async def _field_of(self, label: Element) -> Element | None:
        try:
            return await find_field(self.view, Target(text=label.text, region=label.rect.as_tuple()))
        except NotYet:
            return None

    def _fits(self, text: str) -> bool:
        return bool(text.strip()) and not self._unfit(text)

    async def _unique(self, element: Element, find: Finder, names: list[Json] | None = None) -> Named | None:
        others = await self.look.elements([self.window])
        target = await target_for(self.view, element, others, names=names, find=find, fits=self._fits)
        if target is None:
            return None
        counted = isinstance(target, dict) and "index" in target
        return Named(target, element, "It is counted among others like it." if counted else None)

    async def _texts(self) -> list[Element]:
        read = (e for e in await self.look.elements([self.window]) if e.source != "accessibility")
        return [e for e in read if steady_text.is_wordy(e.text) and self._fits(e.text) and not e.cut]

    async def _picture(self, icon: Rect) -> Named | None:
        sign, area = self._playback.timeline.sign, icon.grown(2).clip(self.window.rect)
        read = await self.look.elements([self.window])
        private = any(e.rect.overlaps(area) and self._unfit(e.text) for e in read if e.text)
        if private or self._playback.is_sensitive(self.moment, self.window) or (sign and sign.overlaps(area)):
            return None
        for moment, part in self._unhovered(icon):
            pixels = moment.snapshot.frame.crop(self.look.pixels(part.grown(2).clip(self.window.rect)))
            name = await asyncio.to_thread(
                self._store, cv2.imencode(".png", without_background(pixels))[1].tobytes()
            )
            then = Namer(self._playback, moment, self.window, self._unfit)
            element = Element("", part, 1.0, "image", self.window)
            if named := await then._unique(element, find_one, [{"image": name, "any_theme": True}]):
                return replace(named, element=element)
        return None

    def _unhovered(self, icon: Rect) -> Iterable[tuple[Moment, Rect]]:
        """The icon as it looked before the pointer came, if it was in view then; else as it is."""
        earlier = [each for each in self._playback.timeline.moments if each.time < self.moment.time]
        for moment in reversed(earlier[-_EARLIER_MOMENTS:]):
            window = moment.window_at(icon.center) if real_id(self.window) else self.window
            if window is None or (window.id, window.rect) != (self.window.id, self.window.rect):
                break
            if not icon.grown(14).contains(moment.pointer):
                plain = icon_at(self._playback.look(moment), window, icon.center)
                if plain and icon.grown(3).encloses(plain):
                    yield moment, plain
                break
        yield self.moment, icon

    def _store(self, data: bytes) -> str:
        name = f"{PICTURES}/icon-{hashlib.sha256(data).hexdigest()[:8]}.png"
        (self._playback.folder / PICTURES).mkdir(exist_ok=True)
        (self._playback.folder / name).write_bytes(data)
        return name


def _by_gap(texts: Iterable[Element], rect: Rect) -> list[Element]:
    return sorted(texts, key=lambda text: layout.gap(text.rect, rect))
