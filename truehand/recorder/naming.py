"""What to call the thing at one place: by its label, by its picture or, last, by its position."""

from __future__ import annotations

import asyncio
import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import cv2

from truehand.engine.locate.choose import find_one
from truehand.engine.locate.content import SURE
from truehand.engine.locate.describe import LONGEST_LABEL, Finder, finds, single_out
from truehand.engine.locate.fields import find_field
from truehand.engine.locate.match import DOUBTFUL
from truehand.engine.run.endings import NotYet
from truehand.engine.spec.target import Target
from truehand.model.geometry import Point, Rect
from truehand.model.screen import Element, Node, Window, WindowKind
from truehand.model.windows import real_id
from truehand.observers.controls.fusion import is_control, is_field
from truehand.policies import layout
from truehand.recorder import wording
from truehand.recorder.cutout import cut_out
from truehand.recorder.film import Moment
from truehand.recorder.pointing import element_at, icon_at
from truehand.recorder.recall import Recall, Written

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

    def __init__(self, recall: Recall, moment: Moment, window: Window, unfit: Callable[[str], bool]) -> None:
        self.moment, self.window = moment, window
        self.scope = recall.name_of(moment, window)
        self.view = recall.view(moment, self.scope)
        self.look = self.view.look
        self._recall, self._unfit = recall, unfit

    async def point(self, point: Point) -> Named:
        element = await element_at(self.look, self.window, point)
        if element and element.source == "ocr" and element.confidence < SURE and element.centers:
            element = await self.look.reread(element)
        roomy = element and element.node and "multiline" in element.node.states and element.node.value
        legible = element and element.confidence >= DOUBTFUL and not roomy
        if (
            element
            and legible
            and (named := await self._unique(self._descriptions(element), element, find_one))
        ):
            return named
        icon = icon_at(self.look, self.window, point) if not roomy else None
        return (icon and await self._picture(icon)) or await self.place(point)

    async def control(self, node: Node) -> Named | None:
        element = Element(node.name, node.rect, 1.0, "accessibility", self.window, node)
        return await self._unique(self._descriptions(element), element, find_one)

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
        labels = [text.text for text in await self.labels_for(rect, node)]
        if node and node.name and node.name != node.value and node.role != "combobox":
            labels.insert(0, node.name)
        described: list[dict[str, Any]] = [
            {"text": wording.tidy(label)} for label in dict.fromkeys(labels) if self._fits(label)
        ]
        return await self._unique(described, Element("", rect, 1.0, "both", self.window, node), find_field)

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

    def _descriptions(self, element: Element) -> list[dict[str, Any]]:
        node, text = element.node, wording.tidy(element.text)
        named = node and self._fits(node.name) and (is_control(node) or node.role == "image")
        by_role = [{"role": node.role, "name": wording.tidy(node.name)}] if node and named else []
        if node and is_field(node):
            return [*(by_role if node.name != node.value else ()), {"role": node.role}]
        if not self._fits(text):
            return []
        steady = wording.steady_part(text)
        # The count in "Inbox (3)" will change, and a long line is more easily misread.
        counted = text.endswith((")", "）")) and text[-2:-1].isdigit() and wording.is_wordy(steady)
        part = steady if counted else text[:LONGEST_LABEL].rpartition(" ")[0] * (len(text) > LONGEST_LABEL)
        return [*([{"contains": part}] if part else []), {"text": text}, *by_role]

    async def _unique(self, described: list[dict[str, Any]], element: Element, find: Finder) -> Named | None:
        title = self.window.title
        dialog = self.window.kind != WindowKind.MENU and self.window.parent is not None
        within = wording.title_parts(title)[0] if dialog and self._fits(title) else None
        texts = [text for text in await self._texts() if not wording.tells_time(text.text)]
        landmarks = [replace(text, text=wording.tidy(text.text)) for text in texts]
        target = await single_out(self.view, element, described, landmarks, within, find)
        if target is None:
            return None
        counted = isinstance(target, dict) and "index" in target
        return Named(target, element, "It is counted among others like it." if counted else None)

    async def _texts(self) -> list[Element]:
        read = (e for e in await self.look.elements([self.window]) if e.source != "accessibility")
        return [e for e in read if wording.is_wordy(e.text) and self._fits(e.text) and not e.cut]

    async def _picture(self, icon: Rect) -> Named | None:
        sign, area = self._recall.film.sign, icon.grown(2).clip(self.window.rect)
        read = await self.look.elements([self.window])
        private = any(e.rect.overlaps(area) and self._unfit(e.text) for e in read if e.text)
        if private or self._recall.is_sensitive(self.moment, self.window) or (sign and sign.overlaps(area)):
            return None
        for moment, part in self._unhovered(icon):
            pixels = moment.snapshot.frame.crop(self.look.pixels(part.grown(2).clip(self.window.rect)))
            name = await asyncio.to_thread(self._store, cv2.imencode(".png", cut_out(pixels))[1].tobytes())
            then = Namer(self._recall, moment, self.window, self._unfit)
            element = Element("", part, 1.0, "image", self.window)
            if named := await then._unique([{"image": name, "any_theme": True}], element, find_one):
                return replace(named, element=element)
        return None

    def _unhovered(self, icon: Rect) -> Iterable[tuple[Moment, Rect]]:
        """The icon as it looked before the pointer came, if it was in view then; else as it is."""
        earlier = [each for each in self._recall.film.moments if each.time < self.moment.time]
        for moment in reversed(earlier[-_EARLIER_MOMENTS:]):
            window = moment.window_at(icon.center) if real_id(self.window) else self.window
            if window is None or (window.id, window.rect) != (self.window.id, self.window.rect):
                break
            if not icon.grown(14).contains(moment.pointer):
                plain = icon_at(self._recall.look(moment), window, icon.center)
                if plain and icon.grown(3).encloses(plain):
                    yield moment, plain
                break
        yield self.moment, icon

    def _store(self, data: bytes) -> str:
        name = f"{PICTURES}/icon-{hashlib.sha256(data).hexdigest()[:8]}.png"
        (self._recall.folder / PICTURES).mkdir(exist_ok=True)
        (self._recall.folder / name).write_bytes(data)
        return name


def _by_gap(texts: Iterable[Element], rect: Rect) -> list[Element]:
    return sorted(texts, key=lambda text: layout.gap(text.rect, rect))
