"""What a key would press. Only an accessibility tree tells."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from functools import partial

from truehand.engine.guards import consent
from truehand.engine.input.focus import activate
from truehand.engine.run.context import StepContext
from truehand.engine.run.endings import NotYet, Refusal
from truehand.engine.run.trace import now
from truehand.model.screen import Listing, Node, Window
from truehand.model.windows import window_name
from truehand.observers.controls.fusion import TICK_ROLES, is_field
from truehand.observers.sight import Look
from truehand.policies.labels import first_word_in

_PRESSABLE = ("button", "link", "menuitem")
_TAKE_NO_TEXT = ("button", *TICK_ROLES)
_KEYS = {" ": "space", "\n": "enter"}
_UNTOLD = "The program does not say what that key would press."
_ASK_AGAIN = 0.05


async def caution(context: StepContext, look: Look, window: Window, keys: Sequence[str]) -> str | None:
    """Why a person should be asked before this chord."""
    if keys[-1] not in _KEYS.values() or not {"shift", "ctrl"}.issuperset(keys[:-1]):
        return None
    line = await _told(context, partial(look.focus, window))
    return await _caution(context, look, window, line, keys[-1])


class TypingGuard:
    """Stands before each character of one text. The focus is asked for where it may have moved."""

    def __init__(self, context: StepContext, window: Window, field: Node | None, text: str) -> None:
        self._context, self._window, self._has_spaces = context, window, " " in text
        self._focus = field if field and is_field(field) else None
        self._moved = self._focus is None
        self._begun = False

    async def clear(self, look: Look, character: str) -> None:
        key = _KEYS.get(character)
        if character != "\t" and look.sight.accessibility:
            line = None
            if self._moved or key:  # A full field can pass the focus on by itself.
                line = await _told(self._context, partial(look.focus, self._window))
                self._focus, self._moved = line[-1] if line else None, False
            if key is None:
                self._check_takes_text()
            elif await _caution(self._context, look, self._window, line, key):
                await self._get_a_yes(key)
        self._begun = True
        self._moved |= character == "\t" or (key is not None and not _types(self._focus, key))

    def _check_takes_text(self) -> None:
        """A calculator takes digits wherever the focus is, but a space would press the button."""
        focus = self._focus
        if focus and focus.role in _TAKE_NO_TEXT and (self._has_spaces or _is_risky(self._context, focus)):
            message = f'The {focus.role} "{focus.name}" has the keyboard, and takes no text.'
            advice = "Name the field with `into`, or use `press` for keys that are commands."
            raise (Refusal if self._begun else NotYet)("no_focus", message, advice)

    async def _get_a_yes(self, key: str) -> None:
        """Text with keys in it cannot be begun again, so the typing waits here for the answer."""
        context = self._context
        if context.step.approved or context.step.irreversible:
            return

        async def attempt(look: Look) -> None:
            window = look.window(self._window.id)
            if window is None:
                raise Refusal("window_closed", f"{window_name(self._window)} has closed.")
            if not window.focused:
                await activate(context, look, window)
                raise NotYet("no_focus", f"{window_name(window)} does not get the focus.")
            why = await caution(context, look, window, [key])
            await context.clear(look, window, f"{context.step.summary()} in {window_name(window)}", why)
            await consent.last_look(context)

        context.restart_clock()
        await context.prepare(attempt)


async def _told(context: StepContext, ask: Callable[[], Awaitable[Listing | None]]) -> Listing | None:
    """A slow program gets the step's timeout to give its whole answer."""
    limit = now() + context.timeout
    while (answer := await ask()) is not None and answer.unread and now() < limit:
        await asyncio.sleep(_ASK_AGAIN)
    return answer


def _types(focus: Node | None, key: str) -> bool:
    return focus is not None and is_field(focus) and (key == "space" or "multiline" in focus.states)


def _is_risky(context: StepContext, node: Node) -> bool:
    return node.role in _PRESSABLE and first_word_in(node.name, context.settings.guards.confirm) is not None


async def _caution(
    context: StepContext, look: Look, window: Window, line: Listing | None, key: str
) -> str | None:
    """Enter and Space press the button that has the keyboard. Elsewhere, Enter presses the default button."""
    tree = look.sight.accessibility
    if tree is None or line is None or not context.settings.guards.confirm:
        return None
    if line.unread:
        return _UNTOLD
    pressed = [node for node in line if "focused" in node.states and node.role in _PRESSABLE]
    in_document = any(node.role == "document" and is_field(node) for node in line)  # Such as a spreadsheet.
    if not pressed and key == "enter" and not (in_document or _types(line[-1] if line else None, key)):
        nodes = await _told(context, partial(tree.nodes, window, within=window.rect))
        if nodes is not None and nodes.unread:
            return _UNTOLD
        risky = (node for node in nodes or () if node.role == "button" and _is_risky(context, node))
        # A program need not announce that another button has become the default.
        buttons = [await tree.refresh(node, window) for node in risky]
        pressed = [node for node in buttons if node and node.states & {"default", "disabled"} == {"default"}]
    name = next((node.name for node in pressed if _is_risky(context, node)), None)
    return f'That presses "{name}", which it may not be possible to undo.' if name else None
