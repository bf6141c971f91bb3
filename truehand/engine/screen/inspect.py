"""Everything on the screen or in a picture, with ids."""

from __future__ import annotations

import asyncio
from collections import OrderedDict, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2

from truehand.engine.guards.redaction import Redactor
from truehand.engine.locate.shapes import controls_in
from truehand.engine.screen.tables import ShownTable, tables_in
from truehand.model.errors import BadInput, DisplayUnavailable
from truehand.model.frame import Frame, Pixels
from truehand.model.outcome import Json
from truehand.model.ports import Desktop, TextReader
from truehand.model.screen import Element, Window
from truehand.model.serial import to_json
from truehand.model.windows import window_info
from truehand.observers.sight import Look, Sight
from truehand.observers.stream import FrameStream, Snapshot
from truehand.policies.captions import without_icons
from truehand.policies.layout import reading_order
from truehand.policies.same_element import is_same
from truehand.policies.scope import Scope

_IDS_KEPT = 5000
_MARK_COLOURS = ((40, 40, 220), (170, 90, 0), (30, 130, 30), (150, 30, 150))


@dataclass(frozen=True, slots=True)
class Survey:
    frame: Frame
    windows: tuple[Window, ...]
    elements: dict[str, Element]
    tables: tuple[ShownTable, ...] = ()

    def to_json(self) -> Json:
        return {
            "elements": [element_json(element_id, element) for element_id, element in self.elements.items()],
            "windows": [to_json(window_info(window)) for window in self.windows],
        }


def element_json(element_id: str, element: Element) -> Json:
    rect, node = element.rect, element.node
    data: Json = {
        "id": element_id,
        "text": element.text,
        "box": list(rect.as_tuple()),
        "center": [rect.center.x, rect.center.y],
        "confidence": round(element.confidence, 3),
        "source": element.source,
    }
    if element.window and element.window.id >= 0:
        data["window"] = element.window.id
    if element.role:
        data |= {"role": element.role, "states": sorted(element.states)}
    return data | ({"value": node.value} if node and node.value is not None else {})


async def survey_picture(pixels: Pixels, reader: TextReader) -> Survey:
    frame = await asyncio.to_thread(Frame.of, pixels)
    return await survey(Sight(reader, None).look(Snapshot(frame, None)), None, Redactor(tuple), OrderedDict())


async def survey_desktop(
    desktop: Desktop, reader: TextReader, window: str | None = None, sensitive: Sequence[str] = ()
) -> Survey:
    snapshot = await FrameStream(desktop.capture, desktop.windows).fresh()
    look = Sight(reader, desktop.accessibility).look(snapshot)
    return await survey(look, window, Redactor(lambda: sensitive), OrderedDict())


async def survey(
    look: Look,
    window: str | None,
    redactor: Redactor,
    listed: OrderedDict[str, Element],
    *,
    with_tables: bool = False,
) -> Survey:
    """`listed` has the ids given out so far. An unchanged element keeps its id, and none is reused."""
    if look.snapshot.blank:
        raise DisplayUnavailable(
            "Display unavailable: the screen is black or blank.", "Unlock or wake the screen."
        )
    if look.snapshot.windows is None and (window or redactor.is_sensitive(look, look.stack[0])):
        need = "it cannot show just one" if window else "it cannot hide those in `guards.sensitive`"
        raise BadInput(f"This desktop cannot list its windows, so {need}.")
    windows = [each for each in Scope(name=window).members(look.stack) if each.visible]
    if window and not windows:
        raise BadInput(
            f'No window named "{window}" is showing.', "Use part of its title, or its application's name."
        )
    known = defaultdict[object, dict[str, Element]](dict)
    for element_id, element in listed.items():
        known[element.window and element.window.id][element_id] = element
    next_number = max((int(element_id[1:]) for element_id in listed), default=0) + 1
    elements: dict[str, Element] = {}
    tables: list[ShownTable] = []
    for each in (each for each in windows if not redactor.is_sensitive(look, each)):
        controls = await (_all_controls(look, each) if with_tables else controls_in(look, each))
        tables += await tables_in(look, each, controls, redactor) if with_tables else []
        for element in reading_order(controls):
            near = (pair for pair in reversed(known[each.id].items()) if pair[1].rect.overlaps(element.rect))
            if element_id := next((key for key, old in near if is_same(old, element)), ""):
                del known[each.id][element_id]
            else:
                element_id, next_number = f"e{next_number}", next_number + 1
            listed[element_id] = element
            listed.move_to_end(element_id)
            if shown := redactor.element(look, element):
                elements[element_id] = shown
    while len(listed) > max(_IDS_KEPT, len(elements)):
        listed.popitem(last=False)
    frame = look.frame
    if redactor.hides_anything:
        frame = Frame.of(await redactor.picture(look, look.layout.bounds), look.layout, frame.time)
    titled = (
        replace(each, title=redactor.value(redactor.window(each)).title) for each in windows if each.id >= 0
    )
    return Survey(frame, tuple(titled), elements, tuple(tables))


async def _all_controls(look: Look, window: Window) -> list[Element]:
    """It waits for a tree that arrives in parts, and leaves out icons that were read as characters."""
    await look.nodes(window, window.rect)
    controls = await controls_in(look, window)
    plain = [each for each in controls if each.role is None]
    icons = set(plain) - set(without_icons(plain, await look.shapes(window)))
    return [each for each in controls if each not in icons]


def annotate(seen: Survey) -> Pixels:
    """The picture with a box and a number on each element."""
    pixels, font = seen.frame.crop(), cv2.FONT_HERSHEY_SIMPLEX
    for index, (element_id, element) in enumerate(seen.elements.items()):
        box, colour = (
            seen.frame.layout.to_pixels(element.rect).grown(2),
            _MARK_COLOURS[index % len(_MARK_COLOURS)],
        )
        cv2.rectangle(pixels, (box.x, box.y), (box.right, box.bottom), colour, 1)
        (width, height), _ = cv2.getTextSize(element_id, font, 0.38, 1)
        left, top = max(0, box.x), box.y - height - 3 if box.y > height + 3 else box.bottom
        cv2.rectangle(pixels, (left, top), (left + width + 3, top + height + 3), colour, cv2.FILLED)
        cv2.putText(
            pixels, element_id, (left + 2, top + height + 1), font, 0.38, (255, 255, 255), 1, cv2.LINE_AA
        )
    return pixels
