"""The screen for a person to watch. It gives out no ids, and leaves the reading to a job that is running."""

from __future__ import annotations

import asyncio
import base64
import secrets
from collections import OrderedDict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2

from truehand.engine.guards.redaction import Redactor
from truehand.engine.locate.choose import find_one
from truehand.engine.locate.describe import target_for
from truehand.engine.popups.detect import popups_in
from truehand.engine.run.endings import NotYet
from truehand.engine.screen.session import DesktopSession
from truehand.engine.screen.view import View
from truehand.engine.spec.settings import Guards, PopupRule, Settings
from truehand.model.errors import BadInput, DisplayUnavailable
from truehand.model.frame import Pixels
from truehand.model.geometry import PixelBox, Rect
from truehand.model.outcome import Json
from truehand.model.screen import Element, Window, WindowId
from truehand.model.windows import belongs_to, covers_of, is_dashboard
from truehand.observers.difference import same_pixels
from truehand.observers.images import Template
from truehand.observers.sight import Look
from truehand.policies.labels import first_word_in
from truehand.policies.layout import reading_order

_KEPT = 6
_KEPT_SECONDS = 900.0
_PATIENCE = 1.0


@dataclass(frozen=True, slots=True)
class _Glance:
    look: Look
    elements: list[Element]
    read: bool


class Glances:
    """Boxes are in the picture's pixels. The last few glances are kept, for a person to pick from."""

    def __init__(
        self, desk: DesktopSession, redactor: Redactor, moving: Callable[[], Sequence[Rect]]
    ) -> None:
        self._desk, self._redactor, self._moving = desk, redactor, moving
        self._kept = OrderedDict[str, _Glance]()
        self._forgetting: asyncio.TimerHandle | None = None

    async def screen(self, known: str | None, read: bool) -> Json:
        """It waits a moment for a change since the glance `known`, and has no picture if none comes."""
        desk, last = self._desk, self._kept.get(known or "")
        if last and (last.read or not read or desk.popups.step):
            await desk.stream.after(last.look.snapshot, _PATIENCE)
        moving = self._moving()
        look = await self._look(() if self._redactor.hides_anything else moving)
        read = read and desk.popups.step is None
        state = {"moving": _boxes(look, moving), "driving": desk.popups.step is not None}
        same = last and last.look.stack == look.stack and same_pixels(last.look.frame, look.frame)
        if last and same and (last.read or not read) and last.look.unread == look.unread:
            return {"id": known, **state}
        windows = [w for w in look.stack if w.visible and not self._redactor.is_sensitive(look, w)]
        elements = await self._read(look, windows) if read else self._as_the_job_read_them(look)
        return {
            "id": self._keep(_Glance(look, elements, read)),
            "read": read,
            **state,
            **await self._picture(look, look.layout.bounds, elements),
            "hidden": self._hidden(look),
        }

    async def window(self, window_id: WindowId) -> Json:
        look, window = await self._showing(window_id)
        picture = await self._picture(look, window.outer, await self._read(look, [window]))
        return picture | {"covered": bool(covers_of(look.stack, window))}

    async def rehearse(self, window_id: WindowId, written: Json, settings: Settings) -> Json:
        """Why a rule of one click would not dismiss this popup, or None. Nothing is sent."""
        look, window = await self._showing(window_id)
        rule, objection = (
            PopupRule.model_validate(written),
            "The rule would not recognise the popup by these words.",
        )
        async for popup in popups_in(settings, look, window, [rule]):
            try:
                button = await find_one(popup.view, vars(rule.steps[0])["click"])
                return {"objection": None, "warnings": list(_warnings(settings.guards, look, window, button))}
            except NotYet as why:
                objection = why.message
        return {"objection": self._redactor.value(objection)}

    async def pick(self, glance_id: str, number: int, base_dir: Path) -> Json:
        """The plainest target that finds this element of a glance, and no other."""
        glance = self._recall(glance_id)
        if not 0 <= number < len(glance.elements):
            raise BadInput(f"That picture has no element {number}.")
        element = glance.elements[number]
        landmarks = [e for e in glance.elements if self._redactor.element(glance.look, e) == e]
        named = element in landmarks and await target_for(
            View(base_dir, glance.look.frozen()), element, landmarks
        )
        window = (
            element.window and element.window.id >= 0 and (element.window.title.strip() or element.window.app)
        )
        return self._redactor.value({"target": named or None, "window": window or None})

    async def crop(self, glance_id: str, box: Sequence[int]) -> Json:
        look = self._recall(glance_id).look
        whole = look.pixels(look.layout.bounds)
        x, y, width, height = PixelBox(*box).clip(PixelBox(0, 0, whole.width, whole.height)).as_tuple()
        if min(width, height) < 4:
            raise BadInput("A template must be at least 4 pixels wide and high.")
        pixels = (await self._redactor.picture(look, look.layout.bounds))[y : y + height, x : x + width]
        template, corner = Template(pixels.copy()), PixelBox(x, y, width, height).moved(whole.x, whole.y)
        found = [] if template.plain else await look.sight.images.find(look.frame, template, whole)
        hidden = [
            look.pixels(w.outer) for w in look.stack if is_dashboard(w) and not covers_of(look.stack, w)
        ]
        twins = [
            m for m in found if not m.box.overlaps(corner) and not any(m.box.overlaps(h) for h in hidden)
        ]
        return {
            "png": await asyncio.to_thread(_encoded, pixels),
            "twins": len(twins),
            "plain": template.plain,
        }

    async def _look(self, unread: Sequence[Rect]) -> Look:
        look = self._desk.sight.look(await self._desk.stream.fresh(), unread)
        if trouble := await self._desk.trouble(look):
            raise DisplayUnavailable(f"Display unavailable: {trouble}.", "Unlock or wake the screen.")
        return look

    async def _showing(self, window_id: WindowId) -> tuple[Look, Window]:
        look = await self._look(())
        window = look.window(window_id)
        if window is None or not window.visible or not look.pixels(window.outer).area:
            raise BadInput("That window is no longer showing.")
        if self._redactor.is_sensitive(look, window):
            raise BadInput("That window is marked sensitive, and is never shown.")
        earlier = self._desk.popups.last_view(window_id) if covers_of(look.stack, window) else None
        then = earlier and earlier.window(window_id)
        return (earlier, then) if earlier and then else (look, window)

    async def _read(self, look: Look, windows: Sequence[Window]) -> list[Element]:
        return [element for each in windows for element in reading_order(await look.elements([each]))]

    def _as_the_job_read_them(self, look: Look) -> list[Element]:
        seen = self._desk.popups.step.run.last_seen if self._desk.popups.step else None
        if seen is None or seen[0].layout != look.layout:
            return []
        read = seen[0].already_read([window for window in look.stack if window in seen[0].stack])
        return [e for e in read if not look.frame.changes_since(seen[0].frame, look.pixels(e.rect))]

    async def _picture(self, look: Look, area: Rect, elements: Sequence[Element]) -> Json:
        pixels = await self._redactor.picture(look, area)
        shown = ((number, self._redactor.element(look, each)) for number, each in enumerate(elements))
        return {
            "png": await asyncio.to_thread(_encoded, pixels),
            "size": [pixels.shape[1], pixels.shape[0]],
            "elements": [_described(look, area, number, each) for number, each in shown if each],
        }

    def _hidden(self, look: Look) -> list[Json]:
        """The windows that are blacked out."""
        return [
            {"box": _boxes(look, [window.outer])[0], "dashboard": is_dashboard(window)}
            for window in look.stack
            if window.visible
            and self._redactor.is_sensitive(look, window)
            and not (is_dashboard(window) and covers_of(look.stack, window))
        ]

    def _keep(self, glance: _Glance) -> str:
        glance_id = secrets.token_hex(8)
        self._kept[glance_id] = glance
        if len(self._kept) > _KEPT:
            self._kept.popitem(last=False)
        if self._forgetting:
            self._forgetting.cancel()
        self._forgetting = asyncio.get_running_loop().call_later(_KEPT_SECONDS, self._kept.clear)
        return glance_id

    def _recall(self, glance_id: str) -> _Glance:
        if glance_id not in self._kept:
            raise BadInput("That picture is too old.", "Go back to the live screen, and pick again.")
        return self._kept[glance_id]


def _warnings(guards: Guards, look: Look, window: Window, button: Element) -> Iterator[str]:
    """What the guards will make of a rule's click on this button."""
    if guards.windows is not None and not belongs_to(look.stack, window, guards.windows):
        yield "The click will be refused, because this window is not in `guards.windows`."
    if guards.regions is not None and not any(Rect(*r).contains(button.rect.center) for r in guards.regions):
        yield "The click will be refused, because the button is outside `guards.regions`."
    if guards.hours is not None:
        yield f"The click will be refused outside `guards.hours` ({', '.join(guards.hours)})."
    if word := first_word_in(button.text, guards.confirm):
        yield f'Each click will wait for your approval, because "{word}" is in `guards.confirm`.'


def _described(look: Look, area: Rect, number: int, element: Element) -> Json:
    node, window = element.node, element.window
    return {
        "number": number,
        "text": element.text,
        "box": _boxes(look, [element.rect], area)[0],
        "confidence": round(element.confidence, 3),
        "source": element.source,
        "role": node.role if node else None,
        "states": sorted(node.states) if node else [],
        "app": window.app if window else "",
    }


def _boxes(look: Look, rects: Sequence[Rect], area: Rect | None = None) -> list[tuple[int, int, int, int]]:
    corner = look.pixels(area or look.layout.bounds)
    return [look.pixels(rect).moved(-corner.x, -corner.y).as_tuple() for rect in rects]


def _encoded(pixels: Pixels) -> str:
    return base64.b64encode(cv2.imencode(".png", pixels)[1].tobytes()).decode()
