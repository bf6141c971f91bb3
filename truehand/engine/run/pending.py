"""What a run has sent and not yet settled: inputs that wait for a later check, and values in a form."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass, field

from truehand.engine.run.watch import Watch
from truehand.engine.screen.view import View
from truehand.engine.spec.condition import Reading
from truehand.engine.spec.target import Target
from truehand.model.geometry import Rect
from truehand.model.screen import Element, Window, WindowId
from truehand.observers.sight import Look
from truehand.policies.attribution import Unchecked
from truehand.policies.proof.events import Programs

StepKey = tuple[str, tuple[int, ...]]
_MOST_VALUES = 200


@dataclass(slots=True, eq=False)
class Scenery:
    """The screen round an input, kept until the next one."""

    before: Look
    after: Look
    window: Window
    pressed: Element | None
    """What was clicked or dragged."""
    sets_value: bool
    must_react: bool
    moving: Sequence[Rect]
    """What was animated beforehand."""


@dataclass(slots=True, eq=False)
class UncheckedInput:
    key: StepKey
    sent: float
    facts: Unchecked
    waits: list[Watch]
    """Coming `wait` conditions, as they stood before it."""
    scenery: Scenery | None
    hovered: Window | None
    """The window in which it left the pointer on its target."""
    opened: set[WindowId] = field(default_factory=set)
    latest: bool = True
    """Nothing has been sent since."""


@dataclass(slots=True, eq=False)
class FormValue:
    """A value that was set and read back."""

    key: StepKey
    programs: Programs
    target: Target | None
    control: Element
    read: Callable[[View], Awaitable[Reading]]
    """Whether it is still there. If not, `seen` says what it has become."""
    provisional: bool = False
    """The job's next choice may rightly change it, as a suggestion does a text, or a row "Select all"."""
    used: bool = False
    """An input may have submitted it, after which the program is free to change it."""


@dataclass(frozen=True, slots=True)
class Typing:
    before: Look
    window: Window
    field: Rect | None


@dataclass(slots=True)
class Pending:
    unchecked: list[UncheckedInput] = field(default_factory=list)
    armed: list[Watch] = field(default_factory=list)
    """The `wait` conditions that directly follow the last unchecked input."""
    form: list[FormValue] = field(default_factory=list)
    before_last_input: Look | None = None
    typing: Typing | None = None
    """Where text was typed, if nothing has been clicked and no other step has sent input since."""
    unleft: Typing | None = None
    """Typing in a form's field, which the next click was to leave."""

    def note_unleft(self) -> None:
        self.unleft = self.typing

    def note_typing(self, typing: Typing | None) -> None:
        self.typing = typing

    def may_have_submitted(self, programs: Programs) -> None:
        for value in self.form:
            value.used |= bool(value.programs & programs)

    def enter(self, value: FormValue) -> None:
        others = [each for each in self.form if not _same_control(each, value)]
        self.form = [*others[-_MOST_VALUES:], value]


async def read_together(values: Iterable[FormValue], view: View) -> list[tuple[FormValue, Reading]]:
    """A tree answers several questions about one form in little more time than one."""
    values = list(values)
    return list(zip(values, await asyncio.gather(*(each.read(view) for each in values)), strict=True))


def _same_control(earlier: FormValue, later: FormValue) -> bool:
    one, other = earlier.control, later.control
    if one.node and other.node:
        return one.node.ref == other.node.ref
    same_window = (one.window and one.window.id) == (other.window and other.window.id)
    same_name = earlier.target is not None and earlier.target == later.target
    return same_window and (one.rect.contains(other.rect.center) or same_name)
