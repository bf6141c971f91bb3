"""Questions about single objects of one program, with each toolkit's habits allowed for."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Awaitable, Iterable
from contextlib import suppress
from typing import Any, TypeVar

from truehand.model.geometry import Point, Rect
from truehand.platforms.atspi import vocabulary as words
from truehand.platforms.atspi.bus import NULL, ROOT, Bus, Declined, Ref

T = TypeVar("T")

NOWHERE = Rect(0, 0, 0, 0)
_OPENS, _CLOSES = "\ufdd0", "\ufdd1"
"""Round a paragraph. No text has these characters."""
_MOST_PARTS = 60
_LONGEST_VALUE = 200_000
_EMBEDDED = "\ufffc"
"""Stands in a text for a child object."""
_CLASS_NAME = re.compile(r"(Gtk|Adw)[A-Z]\w+")
"""What GTK 4 calls a widget that has no name."""
_LABELLED_BY = 2
_MOST_CELL_PARTS = 200
_DEFAULT_ACTIONS = (
    "click",
    "press",
    "toggle",
    "check",
    "uncheck",
    "activate",
    "jump",
    "open",
    "select",
    "dodefault",
    "showmenu",
)


async def each(questions: Iterable[Awaitable[T]]) -> list[T]:
    """Like `gather`, but no question outlives the failure of another."""
    answers = await asyncio.gather(*questions, return_exceptions=True)
    for answer in answers:
        if isinstance(answer, BaseException):
            raise answer
    return answers  # type: ignore[return-value]


class Program:
    def __init__(self, bus: Bus, name: str, pid: int | None) -> None:
        self.name, self.pid = name, pid
        self.is_gtk4 = False
        """It knows places only within a window, and marks nothing but windows as showing."""
        self.is_gecko = False
        self.reports_changes = False
        self.bus = bus
        self._introduced = self._is_gtk2 = False

    async def top_levels(self) -> list[str]:
        if not self._introduced:
            with suppress(Declined):
                toolkit, version = await each(
                    self._get(ROOT, f"Application.{n}") for n in ("ToolkitName", "Version")
                )
                self.is_gtk4 = toolkit.lower() == "gtk" and not version.startswith(("2", "3"))
                self.is_gecko = toolkit.lower() == "gecko"
                self._is_gtk2 = toolkit.lower() == "gail" or (
                    toolkit.lower() == "gtk" and version.startswith("2")
                )
            self._introduced = True
        return await self.children(ROOT)

    def shows(self, states: int, *, in_popup: bool = False) -> bool:
        """GTK 2 never marks an open menu's items as showing; it gives those of a closed one no place."""
        flag = words.VISIBLE if self.is_gtk4 or (self._is_gtk2 and in_popup) else words.SHOWING
        return bool(states & flag) and not states & words.DEFUNCT

    async def states(self, path: str) -> int:
        low, high = await self._ask(path, "Accessible.GetState", otherwise=None) or (0, 0)
        return int(low | high << 32)

    async def role(self, path: str) -> int:
        return int(await self._ask(path, "Accessible.GetRole", otherwise=0))

    async def extents(self, path: str) -> Rect:
        rect = Rect(
            *await self._ask(path, "Component.GetExtents", "u", int(self.is_gtk4), otherwise=(0,) * 4)
        )
        return rect if rect.width > 0 and rect.height > 0 and rect.x > -(2**30) else NOWHERE

    async def child_count(self, path: str) -> int:
        return int(await self._property(path, "Accessible.ChildCount", 0))

    async def children(self, path: str) -> list[str]:
        refs = await self._ask(path, "Accessible.GetChildren", otherwise=())
        return [child for ref in refs if (child := self._path(ref))]

    async def child(self, path: str, index: int) -> str | None:
        return self._path(await self._ask(path, "Accessible.GetChildAtIndex", "i", index, otherwise=None))

    async def parent(self, path: str) -> str | None:
        return self._path(await self._property(path, "Accessible.Parent", None))

    async def index(self, path: str) -> int:
        return int(await self._ask(path, "Accessible.GetIndexInParent", otherwise=-1))

    async def at(self, path: str, point: Point) -> str | None:
        place = point.x, point.y, int(self.is_gtk4)
        return self._path(
            await self._ask(path, "Component.GetAccessibleAtPoint", "iiu", *place, otherwise=None)
        )

    async def own_name(self, path: str) -> str:
        name = str(await self._property(path, "Accessible.Name", ""))
        return "" if self.is_gtk4 and _CLASS_NAME.fullmatch(name) else name

    async def label(self, path: str) -> str:
        """The text of whatever labels the object."""
        relations = await self._ask(path, "Accessible.GetRelationSet", otherwise=())
        labels = [self._path(ref) for kind, refs in relations if kind == _LABELLED_BY for ref in refs]
        return " ".join(await each(self.own_name(label) for label in labels if label)).strip()

    async def text(self, path: str) -> str | None:
        """None rather than a part of it."""
        text = await self._own_text(path)
        return None if text is None or _EMBEDDED in text else text

    async def whole_text(self, path: str) -> str | None:
        """Of a field in a page, with what it holds: a date's segments, or the paragraphs of rich text."""
        text = await self._with_parts(path)
        return text and re.sub(f"{_OPENS}+|{_CLOSES}+{_OPENS}*", "\n", text.lstrip(_OPENS).rstrip(_CLOSES))

    async def _with_parts(self, path: str) -> str | None:
        text = await self._own_text(path)
        if text is None or _EMBEDDED not in text:
            return text
        if text.count(_EMBEDDED) > _MOST_PARTS:
            return None
        children = await self.children(path)
        roles = await each(map(self.role, children))
        inner = [(c, role) for c, role in zip(children, roles, strict=True) if role != words.STATIC]
        if len(inner) != text.count(_EMBEDDED):
            return None
        first, *rest = text.split(_EMBEDDED)
        for part, after in zip(await each(self._part(*one) for one in inner), rest, strict=True):
            if part is None:
                return None
            first += part + after
        return first

    async def _part(self, path: str, role: int) -> str | None:
        if words.ROLES.get(role) == "button":
            return ""
        attributes = await self._ask(path, "Accessible.GetAttributes", otherwise={})
        text = await self._with_parts(path)
        if role == words.SPIN_BUTTON and not text:  # Chromium says 0 of a blank segment, and 00 of midnight.
            shown: str = attributes.get("valuetext", "0")
            return attributes.get("placeholder", "--") if shown == "0" else shown
        is_paragraph = (
            attributes.get("display") in ("block", "list-item") and words.ROLES.get(role) != "textbox"
        )
        if text is None or not (is_paragraph and await self.states(path) & words.EDITABLE):
            return text
        return _OPENS + text.removesuffix("\n") + _CLOSES

    async def _own_text(self, path: str) -> str | None:
        length = await self._property(path, "Text.CharacterCount", None)
        if length is None or length > _LONGEST_VALUE:
            return None
        # Qt counts in UTF-16 units and GTK 4 takes no -1, so each is asked in its own terms.
        text = await self._ask(path, "Text.GetText", "ii", 0, length if self.is_gtk4 else -1, otherwise=None)
        return None if text is None else str(text)

    async def number(self, path: str) -> str | None:
        value = await self._property(path, "Value.CurrentValue", None)
        return None if value is None else f"{value:.15g}"

    async def text_part(self, path: str, depth: int = 0) -> str | None:
        """The text box inside a combo box or spin box that can be typed into, at most `depth` boxes down."""
        for child in (await self.children(path))[:4]:
            role = words.ROLES.get(await self.role(child))
            if role == "textbox":
                return child
            if depth and role in (None, "group") and (inner := await self.text_part(child, depth - 1)):
                return inner
        return None

    async def choice(self, path: str) -> str | None:
        """What a combo box shows: its own text, or the selected item of itself or of its list."""
        interfaces = await self._ask(path, "Accessible.GetInterfaces", otherwise=())
        if "org.a11y.atspi.Text" in interfaces and (text := await self.text(path)):
            return text
        for owner in [path, *(await self.children(path))[:1]]:
            if item := self._path(
                await self._ask(owner, "Selection.GetSelectedChild", "i", 0, otherwise=None)
            ):
                return await self.own_name(item)
        return None

    async def is_switch(self, path: str) -> bool:
        """Both the web's switch and GTK's pass for toggle buttons."""
        attributes = await self._ask(path, "Accessible.GetAttributes", otherwise={})
        if "tag" in attributes:
            return bool(attributes.get("xml-roles") == "switch")
        return bool(await self._ask(path, "Action.GetName", "i", 0, otherwise="") == "toggle")

    async def web_role(self, path: str) -> str | None:
        attributes: dict[str, str] = await self._ask(path, "Accessible.GetAttributes", otherwise={})
        return attributes.get("xml-roles")

    async def ask_everything(self, path: str) -> None:
        """One question of each kind."""
        kinds = (self.own_name, self.text, self.label, self.web_role, self._actions, self.extents)
        await each(ask(path) for ask in kinds)

    async def table_size(self, path: str) -> tuple[int, int]:
        rows, columns = await each(self._property(path, f"Table.N{what}", 0) for what in ("Rows", "Columns"))
        return rows, columns

    async def cell_at(self, table: str, row: int, column: int) -> str | None:
        """A negative row or column means the header."""
        if min(row, column) >= 0:
            ref = await self._ask(table, "Table.GetAccessibleAt", "ii", row, column, otherwise=None)
        else:
            method = "Table.GetColumnHeader" if row < 0 else "Table.GetRowHeader"
            ref = await self._ask(table, method, "i", max(row, column), otherwise=None)
        return self._path(ref)

    async def position(self, cell: str) -> tuple[int, int] | None:
        row, column = await self._property(cell, "TableCell.Position", (-1, -1))
        return (row, column) if min(row, column) >= 0 else None

    async def position_in(self, table: str, cell: str) -> tuple[int, int] | None:
        """Only browsers and some of GTK's cells know their own position."""
        if (index := await self.index(cell)) < 0:
            return None
        row, column = await each(
            self._ask(table, f"Table.Get{what}AtIndex", "i", index, otherwise=-1)
            for what in ("Row", "Column")
        )
        return (row, column) if min(row, column) >= 0 else None

    async def cell_text(self, path: str, in_page: bool) -> str:
        """LibreOffice names a cell by its address, so the name counts only if there is no text."""
        text = await self._ask(path, "Text.GetText", "ii", 0, -1, otherwise=None)
        if text is not None and _EMBEDDED not in text and not self.is_gtk4:
            return str(text)
        # A cell of GTK's may hold an icon and a text, and one of Writer's holds paragraphs.
        if not in_page and 0 < await self.child_count(path) < _MOST_CELL_PARTS:
            parts = await each(self.cell_text(part, in_page=True) for part in await self.children(path))
            return " ".join(filter(None, parts))
        return await self.own_name(path)

    async def scrolls(self, path: str) -> bool:
        """Only its actions tell a web element that scrolls from one whose content spills out."""
        return any(name.startswith("scroll") for name in await self._actions(path))

    async def default_action(self, path: str) -> int | None:
        names = await self._actions(path)
        return next((names.index(name) for name in _DEFAULT_ACTIONS if name in names), None)

    async def act(self, path: str, action: int) -> bool:
        return bool(await self._ask(path, "Action.DoAction", "i", action, otherwise=False))

    async def _actions(self, path: str) -> list[str]:
        count = min(await self._property(path, "Action.NActions", 0), 16)
        names = await each(self._ask(path, "Action.GetName", "i", n, otherwise="") for n in range(count))
        return [name.lower() for name in names]

    def _path(self, ref: Any) -> str | None:
        """None for no object, and for one embedded from another process."""
        return ref[1] if ref and ref[0] == self.name and ref[1] != NULL else None

    async def _ask(self, path: str, method: str, signature: str = "", *body: object, otherwise: Any) -> Any:
        try:
            return await self.bus.call(Ref(self.name, path), method, signature, *body)
        except Declined:
            return otherwise

    async def _get(self, path: str, name: str) -> Any:
        return await self.bus.get(Ref(self.name, path), name)

    async def _property(self, path: str, name: str, otherwise: Any) -> Any:
        try:
            return await self._get(path, name)
        except Declined:
            return otherwise
