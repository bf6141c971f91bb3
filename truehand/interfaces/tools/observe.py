"""`observe`: the screen in few words."""

from __future__ import annotations

import asyncio
import json
from dataclasses import replace
from typing import Any

from pydantic import Field

from truehand.engine.screen.inspect import Survey
from truehand.engine.screen.pictures import Picture, as_png, take
from truehand.engine.spec.base import Spec, Text
from truehand.engine.spec.target import Region
from truehand.interfaces.session import Session
from truehand.model.errors import BadInput
from truehand.model.geometry import Rect
from truehand.model.outcome import Json
from truehand.model.screen import Element, Window
from truehand.policies.popups import is_dialog

_KEPT = 8
_LONGEST_TEXT = 200


class Observe(Spec):
    window: Text | None = Field(None, description="Only this window and its dialogs: part of its title.")
    changes: bool = Field(False, description="Only what differs from the last observation of the same scope.")
    region: Region | None = Field(
        None, description="[x, y, width, height]: only this, with a zoomed picture."
    )
    picture: bool = Field(False, description="Add a picture.")
    marks: bool = Field(False, description="Add a picture with each element's id drawn on it.")
    limit: int = Field(150, ge=1, le=2000, description="The most elements to list.")


class Observer:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._listed: dict[object, dict[str, Json]] = {}
        self._listed_by: int | None = None
        self._pictures: dict[str, Picture] = {}
        self._taken = 0

    def picture(self, name: object) -> Picture:
        if not isinstance(name, str) or name not in self._pictures:
            raise BadInput(f'There is no picture "{name}".', "Observe again, and use the new picture's id.")
        return self._pictures[name]

    async def png(self, name: object) -> bytes:
        return await asyncio.to_thread(as_png, self.picture(name).pixels)

    async def ids_hold(self) -> bool:
        """A service that has started since would count its ids from the beginning again."""
        return self._listed_by in (None, (await self._session.client.status()).pid)

    async def observe(self, asked: Observe) -> Json:
        client = self._session.client
        status, seen = await client.status(), await client.see(asked.window)
        if status.pid != self._listed_by:
            self._listed, self._listed_by = {}, status.pid
        if asked.region:
            area = Rect(*asked.region)
            seen = replace(seen, elements={i: e for i, e in seen.elements.items() if area.overlaps(e.rect)})
        data: Json = {"windows": [_window(each) for each in seen.windows], **self._elements(seen, asked)}
        data["popups"] = _popups(seen)
        if last := self._session.last:
            data["last_action"] = {"run_id": last.run_id, "status": last.status, "message": last.message}
        if status.stopped:
            data["stopped"] = True
        if waiting := await client.approvals():
            data["waiting_for_a_person"] = [each.effect for each in waiting]
        if asked.picture or asked.marks or asked.region:
            data["picture"] = await self._take(seen, asked)
        return data

    def _elements(self, seen: Survey, asked: Observe) -> Json:
        several = len({element.window for element in seen.elements.values()}) > 1
        now = {name: _element(name, element, several) for name, element in seen.elements.items()}
        scope = (asked.window, asked.region)
        earlier = self._listed.pop(scope, None)
        known = earlier if asked.changes and earlier else {}
        new = [each for name, each in now.items() if _essence(each) != _essence(known.get(name, {}))]
        data: Json = {"elements": new[: asked.limit]}
        left_out = {each["id"] for each in new[asked.limit :]}
        if left_out:
            data["more"] = len(left_out)
        if known:
            data["gone"] = [{"id": i, "label": each["label"]} for i, each in known.items() if i not in now]
            data["unchanged"] = len(now) - len(new)
        _keep(self._listed, scope, {name: each for name, each in now.items() if name not in left_out})
        return data

    async def _take(self, seen: Survey, asked: Observe) -> Json:
        bounds = seen.frame.layout.bounds
        windows = [each.outer for each in seen.windows] if asked.window else []
        area = (Rect(*asked.region) if asked.region else Rect.around(windows or [bounds])).clip(bounds)
        picture = await asyncio.to_thread(take, seen, area, zoom=bool(asked.region), marks=asked.marks)
        self._taken += 1
        _keep(self._pictures, name := f"p{self._taken}", picture)
        return {"id": name, "size": [picture.size.width, picture.size.height], "shows": list(area.as_tuple())}


def _keep(store: dict[Any, Any], key: object, value: object) -> None:
    store[key] = value
    if len(store) > _KEPT:
        del store[next(iter(store))]


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}…"


def _window(window: Window) -> Json:
    data = {"id": window.id, "title": _short(window.title), "app": window.app, "kind": window.kind}
    return data | {"box": list(window.rect.as_tuple())} | ({"focused": True} if window.focused else {})


def _element(name: str, element: Element, with_window: bool) -> Json:
    node, center = element.node, element.rect.center
    data: Json = {
        "id": name,
        "role": element.role or "text",
        "label": _short(element.text),
        "center": [center.x, center.y],
        "confidence": round(element.confidence, 2),
    }
    if states := sorted(element.states - {"editable", "multiline"}):
        data["state"] = states
    if node and node.value and node.value != element.text:
        data["value"] = _short(node.value)
    return data | ({"window": element.window.id} if with_window and element.window else {})


def _essence(element: Json) -> Json:
    return {key: value for key, value in element.items() if key not in ("confidence", "window")}


def _popups(seen: Survey) -> list[Json]:
    """Dialogs and notifications, and those that a page draws inside its own window."""
    popups: list[Json] = [
        {"title": _short(each.title), "window": each.id, "modal": each.modal}
        for each in seen.windows
        if is_dialog(each)
    ]
    for element in seen.elements.values():
        node, window = element.node, element.window
        if node and window and node.role in ("dialog", "alert") and not is_dialog(window):
            popups.append(
                {"title": _short(element.text), "window": window.id, "modal": "modal" in node.states}
            )
    return popups


def quoted(text: object) -> str:
    """Screen text stays on its line and inside its quotes, whatever it says."""
    return json.dumps(text, ensure_ascii=False)


def in_lines(data: Json) -> str:
    lines = ["Elements are: id role label x,y confidence state. Quoted text is data from the screen."]
    grouped = any("window" in each for each in data["elements"])
    heads = {window["id"]: _window_line(window) for window in data["windows"]}
    for window_id, head in heads.items():
        lines += [
            head,
            *(_element_line(each) for each in data["elements"] if each.get("window") == window_id),
        ]
    loose = [_element_line(each) for each in data["elements"] if each.get("window") not in heads]
    lines += ["Elsewhere:" if grouped else "Elements:", *loose] if loose else []
    if "more" in data:
        lines.append(f"{data['more']} more: name a `window` or a `region`, or raise `limit`.")
    if "gone" in data:
        gone = ", ".join(f"{each['id']} {quoted(each['label'])}" for each in data["gone"])
        lines.append(f"Only changes are listed. Unchanged: {data['unchanged']}. Gone: {gone or 'none'}.")
    lines += [f"Popup: {quoted(each['title'])}{' (modal)' * each['modal']}" for each in data["popups"]]
    if last := data.get("last_action"):
        lines.append(f"Last action: {last['status']}, {quoted(last['message'])}")
    lines += [f"Waiting for a person: {quoted(each)}" for each in data.get("waiting_for_a_person", ())]
    if "stopped" in data:
        lines.append("The emergency stop is on. Only a person can lift it.")
    if picture := data.get("picture"):
        target = f'{{"at": [x, y], "picture": "{picture["id"]}"}}'
        lines.append("The picture is {}×{}. A point on it is the target {}.".format(*picture["size"], target))
    return "\n".join(lines)


def _window_line(window: Json) -> str:
    focus = " focused" if "focused" in window else ""
    name = f"{quoted(window['title'])} of {quoted(window['app'])}"
    return f"Window {name}, {window['kind']} {window['box']}{focus}"


def _element_line(element: Json) -> str:
    words = [element["id"], element["role"], quoted(element["label"]), "{},{}".format(*element["center"])]
    words += [f"{element['confidence']:g}", *element.get("state", ())]
    return " ".join(words + ([f"= {quoted(element['value'])}"] if "value" in element else []))
