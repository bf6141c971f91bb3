"""What the engine needs from a desktop and from a text reader.

Every method is a coroutine that never blocks the event loop, ends within a deadline of its own, and
raises `DisplayUnavailable` once the desktop is lost. A cancelled gesture ends whole or not at all.
"""

from __future__ import annotations

from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol, runtime_checkable

from truehand.model.abilities import ABILITIES, Ability
from truehand.model.frame import Frame
from truehand.model.geometry import PixelBox, Point, Rect
from truehand.model.screen import BoxText, Listing, Node, PersonInput, TextLine, Wanted, Window, WindowId

Button = Literal["left", "middle", "right"]
Gesture = Callable[[], Awaitable[None]]


class Capture(Protocol):
    async def frame(self) -> Frame:
        """The screen as it is after this call began. It shares unchanged tiles with the previous frame."""

    async def changed(self) -> None:
        """Return once the pixels or the windows may differ from what the last `frame` call saw."""

    async def obstacle(self) -> str | None:
        """Why the desktop cannot be used although it answers, such as "the screen is locked"."""


class Input(Protocol):
    """`over` and `into` are checked in one breath with the press; a mismatch raises `Misdirected`.

    Keys are lower-case names from `truehand.model.keys`, or single characters.
    """

    async def position(self) -> Point: ...

    async def move(self, to: Point) -> None: ...

    async def click(
        self,
        at: Point,
        button: Button = "left",
        *,
        count: int = 1,
        holding: Sequence[str] = (),
        over: WindowId | None,
    ) -> None: ...

    async def button_down(self, at: Point, button: Button = "left", *, over: WindowId | None) -> None:
        """Begin a drag, which `release_all` ends."""

    async def scroll(self, at: Point, right: int, down: int, *, over: WindowId | None) -> None: ...

    async def chord(self, keys: Sequence[str], *, into: WindowId | None) -> None:
        """Press the keys in order and release them in reverse."""

    async def prepare(self, text: str) -> None:
        """Get ready to type `text`, or raise `InputRefused` naming a character that cannot arrive exactly."""

    async def type_character(self, character: str, *, into: WindowId | None) -> None:
        """Type exactly this character, whatever the layout and Caps Lock."""

    async def release_all(self) -> None:
        """Release every key and button that this adapter holds."""


class Windows(Protocol):
    async def stack(self) -> tuple[Window, ...]:
        """Every window, menus and notifications too, topmost first; hidden ones last."""

    async def activate(self, window: WindowId) -> None:
        """Ask for the window to be shown, raised and focused."""

    async def close(self, window: WindowId) -> None:
        """Ask the window to close, as its close button would."""

    async def responds(self, window: WindowId, timeout: float) -> bool | None:
        """Whether its program has worked through all input sent so far; None if it cannot be asked."""


class Accessibility(Protocol):
    async def nodes(
        self, window: Window, *, fresh: bool = False, within: Rect | None = None
    ) -> Listing | None:
        """The window's showing controls that have arrived. None only if its program has no tree for it.

        It waits briefly, and the reading goes on afterwards. An area `within` is read first and waited for
        longer; the rest may then be unread. A program that does not answer gives an empty, unread listing.
        Cheap while the program reports no change; `fresh` distrusts that.
        """

    async def focus(self, window: Window) -> Listing | None:
        """The control that has the keyboard now, last, after its ancestors. Cheap however large the tree.

        Where a paragraph has it, the line ends with what holds that. Empty if none has it,
        and also unread if that cannot be told. None with no tree.
        """

    async def cells(self, table: Node, window: Window, within: Rect | None = None) -> Listing | None:
        """The table's cells and headers that show, empty ones too, read now and sorted by row and column.

        The cost is that of the cells `within` the area. None if the table is gone.
        """

    async def cell(self, table: Node, window: Window, row: int, column: int) -> Node | None:
        """One cell, read now. Out of view its `rect` has no area. None if the program does not give it."""

    async def refresh(self, node: Node, window: Window) -> Node | None:
        """Read one control again now; None if it is gone, hidden or silent."""

    async def on_top(self, node: Node, window: Window, at: Point) -> bool | None:
        """Whether the program's own hit test at that point reaches the control; None if it cannot say."""

    async def invoke(self, node: Node) -> bool:
        """Perform the control's default action once. False only if certainly nothing was done."""


@runtime_checkable
class Options(Protocol):
    """What some `Accessibility` ports can also tell."""

    async def options(self, node: Node) -> Sequence[str]:
        """What a drop-down list offers, without opening it. Empty if its program does not say."""


class Selection(Protocol):
    async def read(self, window: WindowId, select: Gesture, copy: Gesture) -> str | None:
        """Run `select` and return the text that it selected in the window; None if it selected nothing.

        `copy` runs only if there is no other way, and the clipboard is then restored.
        """


@runtime_checkable
class Clipboard(Protocol):
    async def text(self) -> str:
        """Empty if it holds none."""

    async def set_text(self, text: str) -> None: ...


class Person(Protocol):
    def inputs(self) -> AsyncIterator[PersonInput]: ...


@dataclass(frozen=True, slots=True)
class Desktop:
    """A desktop is several ports. A check that needs a missing one answers unknown."""

    name: str
    capture: Capture
    input: Input
    windows: Windows | None = None
    accessibility: Accessibility | None = None
    selection: Selection | None = None
    person: Person | None = None
    lacks: Mapping[Ability, str] = field(default_factory=dict)
    """Why not, as a sentence, for each ability that it lacks. A missing port is lacking in any case."""
    hide_pointer: Gesture | None = None
    """Gets the pointer out of the picture before a job, where only moving it does that."""
    pointer_shows: bool = False
    """The pointer is always part of the picture, so a target cannot be read from under it."""
    select_all: tuple[str, ...] | None = None
    """The chord that selects a field's text, where Home and End do not move the caret."""

    @property
    def clipboard(self) -> Clipboard | None:
        """It belongs to the port that also borrows it to read a selection."""
        return self.selection if isinstance(self.selection, Clipboard) else None

    def can(self, ability: Ability) -> bool:
        return ability not in self.lacks and getattr(self, ability, True) is not None

    @property
    def lacking(self) -> tuple[Ability, ...]:
        return tuple(ability for ability in ABILITIES if not self.can(ability))


class TextReader(Protocol):
    async def read(
        self, frame: Frame, box: PixelBox, hidden: Sequence[PixelBox] = ()
    ) -> tuple[TextLine, ...]:
        """Every label in `box` outside the `hidden` parts, completely enough to prove absence.

        Costs what changed since those pixels were last read.
        """

    async def skim(
        self, frame: Frame, box: PixelBox, hidden: Sequence[PixelBox], wanted: Wanted
    ) -> tuple[tuple[TextLine, ...], bool]:
        """Whole lines, among them all that are `wanted`, and whether these are all the lines in `box`."""

    async def find_first(
        self, frame: Frame, box: PixelBox, label: str, accept: Callable[[str], bool]
    ) -> TextLine | None:
        """Any one line that `accept` takes, reading those shaped like `label` first."""

    async def read_box(self, frame: Frame, box: PixelBox, fixed: bool = False) -> BoxText:
        """The whole text in one cell or field. Borders, a caret and a highlight may be in the box too.

        A `fixed` box, as a field is, does not grow with its text. Text that fills it counts as cut.
        """

    async def leftovers(self, frame: Frame, box: PixelBox) -> tuple[TextLine, ...]:
        """Slower readings of the ink that the last reading of `box` made nothing sure of."""

    async def reread(self, frame: Frame, line: TextLine) -> TextLine:
        """A slower, independent second reading of one doubtful line; agreement raises its confidence."""
