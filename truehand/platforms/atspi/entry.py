"""One accessible object, and how its role, name, value and place are read."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from truehand.model.geometry import Rect
from truehand.platforms.atspi import vocabulary as words
from truehand.platforms.atspi.grid import Cell
from truehand.platforms.atspi.placement import PIXELS, Placement
from truehand.platforms.atspi.program import NOWHERE, Program

_WRAPPERS = 4
_LABELLED = {
    *("textbox", "combobox", "slider", "progressbar", "checkbox", "radio", "switch", "button"),
    *("list", "table"),
}


@dataclass(slots=True, eq=False)
class Entry:
    path: str
    parent: Entry | None = None
    in_page: bool = False
    number: int | None = None
    """The role as AT-SPI numbers it."""
    role: str | None = None
    bits: int = 0
    showing: bool = False
    rect: Rect = NOWHERE
    view: Rect = NOWHERE
    """The part of the desktop in which it can be seen."""
    inside: Rect = NOWHERE
    """The `view` that it has given its children."""
    placement: Placement = PIXELS
    scrolls: bool | None = None
    """Asked only of a web element that its content sticks out of."""
    name: str = ""
    value: str | None = None
    cell: tuple[int, int] | None = None
    children: list[Entry] = field(default_factory=list)
    crowded: bool = False
    """Only the children in view are listed, so they are others once it has moved."""
    cut: bool = False
    """It has more children than are kept."""
    cells: list[Cell] | None = field(default_factory=list)
    """Those of a widget's table that are in view; None if they are too many to keep."""
    size: tuple[int, int] = (0, 0)
    """How many rows and columns that table had."""
    editor: str | None = None
    """A field that a table has opened over a cell. It is not among the table's children."""
    opens: bool = False
    """Its children are drawn in a window of their own."""
    text_part: str | None = None
    """The text box inside a combo box or a spin box, which has the focus and the value in its stead."""

    @property
    def is_tool(self) -> bool:
        """A tool bar's button. LibreOffice's claims the focus while the pointer is over it."""
        in_bar = self.parent is not None and self.parent.number == words.TOOL_BAR
        return in_bar and self.role == "button" and not self.in_page

    def walk(self) -> Iterator[Entry]:
        stack = [self]
        while stack:
            yield (entry := stack.pop())
            stack += reversed(entry.children)

    def lineage(self) -> Iterator[Entry]:
        """Itself, then its ancestors."""
        entry: Entry | None = self
        while entry:
            yield entry
            entry = entry.parent

    def facts(self) -> tuple[object, ...]:
        own = self.showing, self.bits, self.role, self.name, self.value, self.cell, self.rect, self.view
        return *own, self.children, self.cells, self.cut

    def view_inside(self) -> Rect:
        """A widget clips its children. A tab's page lies outside the tab, and a web element may overflow."""
        overflows = self.in_page and self.role != "document" and not self.scrolls
        if self.role == "menubar" and not (self.in_page or self.rect.area):
            return NOWHERE  # LibreOffice keeps a second one, of no height, beside the one that shows.
        if overflows or self.number == words.PAGE_TAB or not self.rect.area:
            return self.view
        return self.view.clip(self.rect)


async def describe(program: Program, entry: Entry) -> None:
    path = entry.path
    entry.number = await program.role(path)
    role, name, value = await _role(program, entry), "", None
    if role in ("cell", "columnheader", "rowheader"):
        name, entry.cell = await program.cell_text(path, entry.in_page), await program.position(path)
    elif role:
        name = await program.own_name(path)
    if role == "group" and not name:
        role = None
    elif role == "textbox" and entry.number != words.PASSWORD:
        if entry.number == words.SPIN_BUTTON and not (entry.in_page or entry.bits & words.EDITABLE):
            entry.text_part = await program.text_part(path, _WRAPPERS)  # Swing's has the keyboard in there.
        value = await (program.whole_text if entry.in_page else program.text)(entry.text_part or path)
    elif role == "combobox":
        # Outside the web a combo box goes by the name of its choice.
        entry.text_part = await program.text_part(path, _WRAPPERS if entry.in_page else 0)
        value = await (program.text(entry.text_part) if entry.text_part else program.choice(path))
        value = name if value is None and name and not entry.in_page else value
    elif role == "image" and entry.bits & words.SELECTABLE and not entry.in_page:
        role, name = "listitem", name or await program.text(path) or ""  # A file in an icon view.
    elif role in ("slider", "progressbar"):
        value = await program.number(path)
    elif role == "label" and entry.number != words.STATIC and not entry.in_page:
        name = await program.text(path) or name
    if role in _LABELLED and (not name or (name == value and not entry.in_page)):
        name = await program.label(path) or name
    entry.role, entry.name, entry.value = role, name, value


async def _role(program: Program, entry: Entry) -> str | None:
    role = words.ROLES.get(entry.number or 0)
    if entry.number == words.TOGGLE and await program.is_switch(entry.path):
        return "switch"
    if role in (None, "group") and entry.in_page and entry.bits & words.EDITABLE:
        return "textbox"
    if entry.number == words.SPIN_BUTTON and entry.in_page and words.takes_no_keys(entry.bits):
        return None  # It only wraps an input and two buttons.
    if entry.number == words.SCROLL_PANE and entry.in_page:
        return "tabpanel" if await program.web_role(entry.path) == "tabpanel" else None
    return None if role == "group" and entry.parent is None else role
