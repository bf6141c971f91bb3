"""What the window says and does, whichever toolkit shows it."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Protocol

FIELD = "Message"
GREET, INTERRUPT, DEAD, DISMISS, CONTINUE = "Greet", "Interrupt", "Nothing", "Dismiss", "Continue"
BUTTONS = (GREET, INTERRUPT, DEAD)
READY, GREETED, CONTINUED = "Please keep your hands off", "Hello there", "Carried on"
POPUP_TITLE, POPUP_TEXT = "Interruption", "This popup is part of the test"


class Toolkit(Protocol):
    """A field labelled `FIELD`, a row of `BUTTONS`, and a line that says `READY`."""

    def run(self) -> None:
        """Show the window, call `Form.shown`, and handle events until it is closed."""

    def say(self, text: str) -> None: ...

    def relabel(self, button: str, label: str) -> None: ...

    def open_popup(self) -> None:
        """A modal dialog with `POPUP_TEXT`. Its `DISMISS` button closes it, and calls `Form.pressed`."""


class Form:
    """It writes down what reached it, so that the test does not rest on Truehand's own eyes alone."""

    def __init__(self, title: str, log: Path) -> None:
        self.title, self._log = title, log
        self._dismissed = False

    def shown(self) -> None:
        self._log.touch()

    def typed(self, text: str) -> None:
        self._write("text", text)

    def pressed(self, window: Toolkit, button: str) -> None:
        if button == INTERRUPT and self._dismissed:
            button = CONTINUE
        self._write("press", button)
        if button == INTERRUPT:
            window.open_popup()
        elif button == DISMISS:
            self._dismissed = True
            window.relabel(INTERRUPT, CONTINUE)
        elif button != DEAD:
            window.say(GREETED if button == GREET else CONTINUED)

    def _write(self, kind: str, what: str) -> None:
        with self._log.open("a", encoding="ascii") as file:
            file.write(json.dumps([kind, what]) + "\n")


def received(log: Path, kind: str) -> list[str]:
    """Each `press`, or each `text` that the field has had."""
    whole_lines = log.read_text("ascii").split("\n")[:-1]
    return [what for its_kind, what in map(json.loads, whole_lines) if its_kind == kind]
