"""`clipboard`: the clipboard's text contains this. An empty one stands for any text."""

from __future__ import annotations

from truehand.engine.screen.view import View
from truehand.engine.spec.condition import Condition, Reading
from truehand.model.errors import TruehandError

NO_CLIPBOARD = "the clipboard is within reach only in a step, on X11 or Windows"


class OnClipboard(Condition, keys=["clipboard"]):
    polled = True

    clipboard: str

    def describe(self) -> str:
        return (f'"{self.clipboard}"' if self.clipboard else "text") + " on the clipboard"

    async def check(self, view: View, previous: Reading | None) -> Reading:
        if view.clipboard is None:
            return Reading(None, "clipboard", NO_CLIPBOARD)
        try:
            text = await view.clipboard.text()
        except TruehandError as error:
            return Reading(None, "clipboard", error.message.rstrip("."))
        # What else it holds is not quoted, as it may be a person's password.
        found = bool(text) and self.clipboard in text
        return Reading(found, "clipboard", f"there is {self.describe()}" if found else "it is not there")
