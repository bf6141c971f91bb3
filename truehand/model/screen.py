"""What observers report: windows, lines of text, picture matches and accessibility nodes."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from time import monotonic
from typing import Literal, Self

from truehand.model.geometry import PixelBox, Point, Rect
from truehand.model.text import unwrapped

WindowId = int


class WindowKind(StrEnum):
    NORMAL = "normal"
    DIALOG = "dialog"
    NOTIFICATION = "notification"
    MENU = "menu"
    """Menus, drop-down lists and any other window that the window manager does not manage."""
    TOOLTIP = "tooltip"
    DOCK = "dock"
    DESKTOP = "desktop"
    SPLASH = "splash"
    """A window that declares itself a sign that its program is starting."""


@dataclass(frozen=True, slots=True)
class Window:
    id: WindowId
    title: str
    app: str
    """The application's name, such as `Mousepad`."""
    client: int
    """Equal for the windows of one running program, even where there is no process id."""
    rect: Rect
    """What the program draws, without title bar, border or shadow."""
    outer: Rect
    """What the window hides: `rect` with its title bar and border."""
    kind: WindowKind = WindowKind.NORMAL
    pid: int | None = None
    parent: WindowId | None = None
    """The window that this one is a dialog or menu of."""
    modal: bool = False
    focused: bool = False
    visible: bool = True
    """False when minimised or on another workspace."""
    covers_listed: bool = True
    """False where menus and notifications can lie over it without being in the stack."""
    framed: bool = True
    """False where it is known to have no title bar or border from the desktop."""


@dataclass(frozen=True, slots=True)
class TextLine:
    """One label as a person would see it: wide gaps and borders separate labels, spaces do not."""

    text: str
    box: PixelBox
    """Tight round the ink, without any icon, tick box or caret beside it."""
    confidence: float
    """From 0 to 1; low if any one character is doubtful."""
    centers: tuple[int, ...] = ()
    """The x of each character's middle, in capture coordinates."""


@dataclass(frozen=True, slots=True)
class BoxText:
    """All that is written in one box, such as a table cell or a field."""

    lines: tuple[TextLine, ...]
    """From top to bottom. A blank box has none, and is `sure`."""
    sure: bool
    """The ink and agreeing readings account for every character, sign and point. Never true with `cut`."""
    cut: bool = False
    """Not all of the text shows: it has an ellipsis, is clipped by the box's edge, or is shown as ###."""

    @property
    def text(self) -> str:
        return unwrapped(line.text for line in self.lines)


@dataclass(frozen=True, slots=True)
class ImageMatch:
    box: PixelBox
    confidence: float
    scale: float
    margin: float
    """How far this match scores above the best place that was rejected."""


State = Literal[
    "disabled",
    "checked",
    "mixed",
    "selected",
    "focused",
    "editable",
    "readonly",
    "masked",
    "multiline",
    "expanded",
    "modal",
    "default",
    "invalid",
]


@dataclass(frozen=True, slots=True)
class Node:
    """A control that its program says is showing."""

    ref: str
    """Names this control to the accessibility port for as long as it exists."""
    role: str
    """One vocabulary on every platform: button, checkbox, radio, switch, textbox, combobox, listitem,
    menu, menuitem, tab, link, label, heading, cell, slider, image, dialog, alert, tooltip, document,
    table, row, columnheader, rowheader, group, tabpanel, scrollbar, ..."""
    name: str
    """Its own name, or else the text of the label that it is labelled by. A cell's is its exact text."""
    rect: Rect
    """Clipped to what its scrolling ancestors show."""
    states: frozenset[State] = frozenset()
    value: str | None = None
    """The text of a field, the choice of a combo box or the number of a slider."""
    parent: str | None = None
    """The `ref` of the nearest ancestor that is itself reported."""
    cell: tuple[int, int] | None = None
    """For a table's cell or header, its row and column as the program counts them, from 0.

    Headers that the program does not count are in row -1 or column -1. A spreadsheet's C5 is (4, 2).
    """


CONTAINER_ROLES = frozenset({"group", "row", "table", "tabpanel"})
"""They hold other controls, and need not show their own name."""
CELL_ROLES = frozenset({"cell", "columnheader", "rowheader"})
_PRIVATE_USE = re.compile("[\ue000-\uf8ff\U000f0000-\U0010fffd]")


def name_in_words(role: str | None, name: str) -> str:
    """An icon font draws its pictures for characters of no meaning. In a cell, one may be a rare letter."""
    return (name if role in CELL_ROLES else _PRIVATE_USE.sub("", name)).strip()


class Listing(tuple[Node, ...]):
    """Controls in tree order, as far as their program has told of them."""

    unread: tuple[Rect, ...]
    """Where there may be more. Only with none does the list prove that a control is absent."""
    sheets: tuple[Node, ...]
    """The tables among them with too many cells to list. `Accessibility.cells` reads those."""

    def __new__(
        cls, nodes: Iterable[Node] = (), unread: Iterable[Rect] = (), sheets: Iterable[Node] = ()
    ) -> Self:
        listing = super().__new__(cls, nodes)
        listing.unread, listing.sheets = tuple(unread), tuple(sheets)
        return listing

    def covers(self, area: Rect) -> bool:
        """Whether all of this area has been read."""
        return not any(area.overlaps(rect) for rect in self.unread)

    def or_no_tree(self) -> Listing | None:
        """A program that draws everything itself offers a bare frame, which proves nothing absent."""
        return self if self.unread or any(node.role not in ("group", "scrollbar") for node in self) else None

    def line_to(self, node: Node) -> Listing:
        """The node's ancestors from the outermost, and then the node."""
        by_ref, line = {each.ref: each for each in self}, [node]
        while parent := by_ref.pop(line[-1].parent or "", None):
            line.append(parent)
        return Listing(reversed(line))

    def is_in_page(self, node: Node) -> bool:
        return any(each.role == "document" for each in self.line_to(node)[:-1])

    def focus(self) -> Listing:
        """What `Accessibility.focus` gives. A current tab or cell may claim it without having it."""
        claims = [node for node in reversed(self) if "focused" in node.states]
        claims.sort(key=lambda node: (node.role in (*CELL_ROLES, "tab"), "editable" not in node.states))
        return self.line_to(claims[0]) if claims else Listing((), self.unread)

    def cells(self, table: Node, within: Rect | None = None) -> Listing:
        """The listed cells and headers of this table, without those of a table inside it."""
        area, inside, found = within or table.rect, {table.ref}, []
        for node in self:
            if node.parent in inside and node.cell:
                found += [node] if node.rect.overlaps(area) else []
            elif node.parent in inside and node.role != "table":
                inside.add(node.ref)
        found.sort(key=lambda node: node.cell or ())
        return Listing(found, (rect for rect in self.unread if rect.overlaps(area)))


@dataclass(frozen=True, slots=True)
class Detection:
    """A control as the detector sees it. It proposes; only a read-back proves."""

    role: str
    """button, textbox, combobox, list, checkbox, radio, switch, tab, slider, table, scrollbar or icon."""
    box: PixelBox
    """Its outer edge. For a tick box, a radio button or a switch, without the label."""
    confidence: float
    states: frozenset[State] = frozenset()
    """Those of checked, disabled, focused, masked and selected that it surely has."""
    unsure: frozenset[State] = frozenset()
    """Those that could not be told either way."""


@dataclass(frozen=True, slots=True)
class Wanted:
    """What a reading is for, so that the rest of a dense window need not be read."""

    labels: tuple[str, ...] = ()
    """Each line that may be one of these, or one line of it wrapped, with the lines that touch it."""
    areas: tuple[Rect, ...] = ()
    """Each line that overlaps one of these."""
    parts: tuple[str, ...] = ()
    """Like `labels`, but also where they are only some words of a longer line."""
    within: Rect | None = None
    """Nothing is wanted outside this panel."""


@dataclass(frozen=True, slots=True)
class Shape:
    """A control or a cell as the pixels show it."""

    role: str
    rect: Rect
    states: frozenset[State] = frozenset()
    unsure: frozenset[State] = frozenset()
    fixed: bool = False
    """Its width was not chosen to fit its text."""

    @classmethod
    def of(cls, found: Detection, rect: Rect) -> Self:
        """An open tab is selected, as in a tree."""
        states = found.states
        if found.role == "tab" and "checked" in states:
            states = states.difference(["checked"]).union(frozenset[State](["selected"]))
        return cls(found.role, rect, states, found.unsure)


@dataclass(frozen=True, slots=True)
class Element:
    """One thing that a person would point at, from the pixels, the accessibility tree or both."""

    text: str
    rect: Rect
    confidence: float
    source: Literal["ocr", "accessibility", "both", "image", "window", "position", "shape"]
    window: Window | None = None
    node: Node | None = None
    centers: tuple[int, ...] = ()
    """The desktop x of each character's middle, where known."""
    cut: bool = False
    """Another window or the screen's edge may hide part of the text."""
    shape: Shape | None = None
    parts: tuple[Element, ...] = ()
    """The lines of a wrapped label."""

    @property
    def role(self) -> str | None:
        return self.node.role if self.node else self.shape.role if self.shape else None

    @property
    def states(self) -> frozenset[State]:
        return self.node.states if self.node else self.shape.states if self.shape else frozenset()

    @property
    def is_cell(self) -> bool:
        """Whether it stands for a whole cell, and not for something in one."""
        return self.shape is not None and self.shape.role == "cell"


@dataclass(frozen=True, slots=True)
class StateChange:
    """One change of the screen that has come to rest, or an animation that will not."""

    regions: tuple[Rect, ...] = ()
    opened: tuple[Window, ...] = ()
    closed: tuple[Window, ...] = ()
    focused: Window | None = None
    """The window that gained the focus, if the focus moved."""
    animations: tuple[Rect, ...] = ()
    """Regions newly found to move without end."""


@dataclass(frozen=True, slots=True)
class PersonInput:
    """The person at the desk used the keyboard or the pointer. Never our own input.

    `key` and `button` are presses, and `release` is a button's: a key's release is not reported.
    """

    kind: Literal["key", "button", "release", "wheel", "motion"]
    key: str | None = None
    """For a key press, its lower-case name as `press` spells it, whatever Shift makes of it."""
    position: Point | None = None
    """Where the pointer was at that moment; for every kind but `key`."""
    button: Literal["left", "middle", "right"] | None = None
    """For `button` and `release`; None for any other button."""
    wheel: tuple[int, int] = (0, 0)
    """Notches to the right and down."""
    text: str | None = None
    """What the key gives under the layout, Shift, AltGr and Caps Lock, leaving Ctrl, Alt and Super aside.

    None for Enter, Tab and other keys that give no character. Empty for a dead key, whose accent is then
    in the next key's text.
    """
    modifiers: frozenset[str] = frozenset()
    """Those of `keys.MODIFIERS` that were already held."""
    repeat: bool = False
    """Made by holding the key down. An adapter need not report these."""
    sender: int | None = None
    """The process that made it, where a program did and that is known."""
    time: float = field(default_factory=monotonic, compare=False)
    """On the clock of `time.monotonic`."""
