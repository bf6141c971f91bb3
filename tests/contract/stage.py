"""What the contract needs in order to test an adapter: a program to look at, seen from the inside."""

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from tests.support import eventually
from truehand.model.abilities import Ability
from truehand.model.ports import Desktop
from truehand.model.screen import Window
from truehand.model.windows import real_id

PROGRAMS = Path(__file__).parent / "programs"
ALL_WORKS = dict.fromkeys(("seeing", "clicking", "typing", "unicode", "tree", "popup", "dead button"), "ok")


@dataclass(frozen=True)
class Workplace:
    """A desktop on which `truehand run` can drive the ledger program."""

    env: Mapping[str, str]
    """The whole environment for the `truehand` command."""
    open_ledger: Callable[[Path], object]
    """Start `tk_ledger.py` or `gtk_ledger.py` with this log file, until the workplace ends."""
    settings: Mapping[str, object] = field(default_factory=dict)
    """Added to the configuration, such as `desktop` or `state_dir`."""
    truehand: Sequence[str] = (sys.executable, "-m", "truehand")
    self_test: Mapping[str, str] = field(default_factory=lambda: ALL_WORKS)
    """The levels that `doctor --self-test` must report."""


class Stage(Protocol):
    desktop: Desktop
    lacks: frozenset[Ability]
    """What the adapter may lack here. It must have everything else."""

    async def show(self, title: str, x: int, y: int) -> Window:
        """Open a focused window of 300 by 200 that is one white text field, and wait until it is there.

        Without a window list, give it a negative id, its own among the stage's windows, and its true `rect`.
        """

    def paint(self, window: Window, colour: str) -> None: ...

    def retitle(self, window: Window, title: str) -> None: ...

    def text(self, window: Window) -> str: ...

    def received(self) -> list[str]:
        """Such as `down 1 X Y`, `up 1 X Y`, `ctrl+down 1 X Y` and `ctrl+s`; the wheel is buttons 4 and 5."""

    def anything_pressed(self) -> bool: ...

    def person_presses(self, key: str) -> None: ...

    def person_moves(self, x: int, y: int) -> None: ...

    def unplug(self) -> None:
        """Take the whole desktop away."""


async def window_where(desktop: Desktop, **wanted: object) -> Window:
    async def find() -> Window | None:
        stack = await desktop.windows.stack()
        return next(
            (w for w in stack if all(getattr(w, key) == value for key, value in wanted.items())), None
        )

    return await eventually(find)


async def type_text(desktop: Desktop, text: str, window: Window) -> None:
    await desktop.input.prepare(text)
    for character in text:
        await desktop.input.type_character(character, into=real_id(window))


async def read_selection(
    desktop: Desktop, window: Window, select: tuple[str, ...] = ("ctrl", "a")
) -> str | None:
    return await desktop.selection.read(
        window.id,
        lambda: desktop.input.chord(select, into=real_id(window)),
        lambda: desktop.input.chord(("ctrl", "c"), into=real_id(window)),
    )
