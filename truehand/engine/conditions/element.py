"""`element`: a control is showing, perhaps in a certain state."""

from __future__ import annotations

from truehand.engine.locate.labels import names_text
from truehand.engine.locate.match import dialog_windows, find_all, names_dialog, only_controls
from truehand.engine.locate.roles import role_of
from truehand.engine.locate.shapes import ROLES
from truehand.engine.locate.states import is_disabled, tick_state
from truehand.engine.locate.visibility import hidden_now
from truehand.engine.run.endings import NotYet
from truehand.engine.screen.view import View
from truehand.engine.spec.base import Text
from truehand.engine.spec.condition import Condition, Reading
from truehand.engine.spec.target import Target
from truehand.model.screen import Element


class ElementState(Condition, keys=["element"]):
    polled = True

    element: Target
    enabled: bool | None = None
    checked: bool | None = None
    selected: bool | None = None
    focused: bool | None = None
    value: str | None = None
    window: Text | None = None

    def describe(self) -> str:
        states = [("" if wanted else "not ") + name for name, wanted in self._states().items()]
        states += [] if self.value is None else [f'holding "{self.value}"']
        return " ".join([self.element.describe(), " and ".join(states)]).strip()

    def _states(self) -> dict[str, bool]:
        states = {name: getattr(self, name) for name in ("enabled", "checked", "selected", "focused")}
        return {name: wanted for name, wanted in states.items() if wanted is not None}

    async def check(self, view: View, previous: Reading | None) -> Reading:
        view = view.named(self.window)
        look = view.look
        try:
            found = only_controls(await find_all(view, self.element))
        except NotYet as lost:
            return Reading(None, "accessibility", lost.message.rstrip("."))
        found += await dialog_windows(view, self.element)
        if not found:
            scoped = view.named(self.element.window).windows
            silent = self.element.role and scoped and not any([await look.nodes(window) for window in scoped])
            listings = [await look.nodes(window, window.rect) for window in scoped if self.element.role]
            in_sheet = role_of(self.element) == "cell" and not self.element.in_table
            if any(nodes is not None and (nodes.unread or (in_sheet and nodes.sheets)) for nodes in listings):
                return Reading(None, "accessibility", "the program has not listed all its controls yet")
            if silent and not (self._window_list_tells(view, previous) or await self._has_no_label(view)):
                return Reading(None, "accessibility", "the program offers no accessibility tree")
            if previous and previous.memory:
                return await self._vanished(view, previous)
            return Reading(False, "accessibility", "it is not there")
        answers = [await self._fits(view, element) for element in found]
        evidence = tuple(element for element, answer in zip(found, answers, strict=True) if answer)
        method = "accessibility" if found[0].node else "window" if found[0].source == "window" else "ocr"
        if evidence:
            return Reading(True, method, f"{self.describe()} is there", evidence, memory=(look, found))
        if None in answers:
            return Reading(None, method, "its state cannot be told", memory=(look, found))
        return Reading(False, method, "it is in another state", memory=(look, found))

    async def _has_no_label(self, view: View) -> bool:
        """The detector may miss a control, but not one whose words are on the screen."""
        words = self.element.model_copy(update={"role": None})
        try:
            return role_of(self.element) in ROLES and names_text(words) and not await find_all(view, words)
        except NotYet:
            return False

    def _window_list_tells(self, view: View, previous: Reading | None) -> bool:
        """It shows a dialog's window come and go, but not that none is drawn inside a window."""
        seen = previous.memory[1] if previous and previous.memory else ()
        listed = names_dialog(self.element) and view.look.snapshot.windows is not None
        return listed and (view.proving or any(element.source == "window" for element in seen))

    async def _vanished(self, view: View, previous: Reading) -> Reading:
        then, elements = previous.memory
        for element in elements:
            if why := await hidden_now(view, element, then):
                return Reading(None, "accessibility", why, memory=previous.memory)
        return Reading(False, "accessibility", "it is not there", memory=previous.memory)

    async def _fits(self, view: View, element: Element) -> bool | None:
        look, node = view.look, element.node
        if node and element.window and look.sight.accessibility:
            node = await look.sight.accessibility.refresh(node, element.window)
            if node is None:
                return None
        actual: dict[str, bool | None] = {}
        for name in self._states():
            if name == "enabled":
                actual[name] = not is_disabled(look, element, node)
            elif name == "checked":
                actual[name] = await tick_state(look, element, node)
            elif name == "focused" and element.source == "window" and element.window:
                actual[name] = element.window.focused
            else:
                actual[name] = name in node.states if node else None
        if None in actual.values() or (self.value is not None and (node is None or node.value is None)):
            return None
        return actual == self._states() and (
            self.value is None or (node is not None and node.value == self.value)
        )
