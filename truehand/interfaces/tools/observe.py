"""`observe`: the screen in few words."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pydantic import Field

from truehand.engine.screen.inspect import Survey
from truehand.engine.screen.pictures import Picture, as_png, take
from truehand.engine.screen.tables import ShownTable
from truehand.engine.spec.base import Spec, Text
from truehand.engine.spec.target import Region
from truehand.interfaces.session import Session
from truehand.interfaces.tools.listing import SURE
from truehand.model.errors import BadInput
from truehand.model.geometry import Rect
from truehand.model.outcome import Json
from truehand.model.screen import Element, Window
from truehand.model.text import label_key
from truehand.observers.controls.fusion import CONTROL_ROLES, FIELD_ROLES
from truehand.policies import layout
from truehand.policies.addresses import column_number
from truehand.policies.popups import is_dialog

_KEPT = 8
_LONGEST_TEXT = 200


class Observe(Spec):
    window: Text | None = Field(None, description="Only this window and its dialogs: part of its title.")
    changes: bool = Field(False, description="Only what differs from the last observation of the same scope.")
    region: Region | None = Field(
        None, description="[x, y, width, height]: only this, with a zoomed picture and ids for cells."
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
            elements = {name: each for name, each in seen.elements.items() if area.overlaps(each.rect)}
            seen = replace(seen, elements=elements, tables=())
        seen = replace(seen, elements=_worth_listing(seen))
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
        owners = (each.window and each.window.id for each in seen.elements.values())
        several = len({*(each.id for each in seen.windows), *owners}) > 1
        now = {
            name: _element(name, element, several) | _place_in_table(element, seen.tables)
            for name, element in seen.elements.items()
        }
        tables = {f"t{n}": _table(f"t{n}", table) for n, table in enumerate(seen.tables, 1)}
        scope = (asked.window, asked.region)
        earlier = self._listed.pop(scope, None)
        known = earlier if asked.changes and earlier else {}
        new = [each for name, each in now.items() if _essence(each) != _essence(known.get(name, {}))]
        new.sort(key=lambda each: "table" in each)  # A long table's buttons must not crowd out the rest.
        data: Json = {"elements": new[: asked.limit]}
        if changed := [table for name, table in tables.items() if table != known.get(name)]:
            data["tables"] = changed
        left_out = {each["id"] for each in new[asked.limit :]}
        if left_out:
            data["more"] = len(left_out)
        if known:
            data["gone"] = [
                {"id": name, "label": each.get("label", "table")}
                for name, each in known.items()
                if name not in now and name not in tables
            ]
            data["unchanged"] = len(now) - len(new) + len(tables) - len(changed)
        _keep(
            self._listed, scope, tables | {name: each for name, each in now.items() if name not in left_out}
        )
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


def _worth_listing(seen: Survey) -> dict[str, Element]:
    """Without what a field or a table says already, and without ornaments that were read as text."""
    fields = [each for each in seen.elements.values() if each.role in FIELD_ROLES]

    listed = {
        each.node.ref for each in seen.elements.values() if each.node and each.source == "accessibility"
    }

    def is_redundant(text: Element) -> bool:
        if text.role in CONTROL_ROLES or text.states & {"editable"}:
            return False
        if any(_holds(table, text) for table in seen.tables):
            return True
        if (
            text.role is None
            and text.confidence < SURE
            and sum(map(str.isalnum, text.text)) * 2 < len(text.text)
        ):
            return True
        return any(_repeats(text, field) for field in fields if field.window == text.window)

    def is_idle(control: Element) -> bool:
        """The value or icon of a control that is listed itself, or a nameless, disabled button."""
        node = control.node
        if node and control.source == "ocr" and node.ref in listed:
            is_icon = len(set(control.text) - {" "}) == 1 and not control.text.isdecimal()
            return bool(node.value) or (is_icon and node.role != "textbox")
        return control.role == "button" and not control.text and "disabled" in control.states

    return {name: e for name, e in seen.elements.items() if not (is_redundant(e) or is_idle(e))}


def _repeats(text: Element, field: Element) -> bool:
    beside = (
        layout.same_row(text.rect, field.rect) or layout.gap(text.rect, field.rect) <= 2 * text.rect.height
    )
    return beside and field.source == "accessibility" and label_key(text.text) == label_key(field.text)


def _holds(table: ShownTable, element: Element) -> bool:
    """Text that runs over a cell's edge is not that cell's, and stays listed."""
    if not element.window or element.window.id != table.window:
        return False
    middle = element.rect.center
    cell = next((cell for row in table.rows for cell in row if cell.rect.contains(middle)), None)
    if cell:
        return label_key(element.text) in label_key(cell.text or "")
    is_heading = element.text.isdecimal() or column_number(element.text) is not None
    return element.role == "table" or (is_heading and table.is_sheet and table.rect.contains(middle))


def _place_in_table(element: Element, tables: Sequence[ShownTable]) -> Json:
    for number, table in enumerate(tables, 1):
        for y, row in enumerate(table.rows if element.window and element.window.id == table.window else ()):
            for x, cell in enumerate(row):
                if cell.rect.contains(element.rect.center):
                    return {"table": f"t{number}", "cell": [y, x]}
    return {}


def _table(name: str, table: ShownTable) -> Json:
    rows = [[cell.text and _short(cell.text) for cell in row] for row in table.rows]
    data: Json = {"id": name, "window": table.window, "box": list(table.rect.as_tuple()), "rows": rows}
    selected = [y for y, row in enumerate(table.rows) if any(cell.selected for cell in row)]
    return data | ({"selected": selected} if selected else {})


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
