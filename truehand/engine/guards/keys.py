"""What a key would press. Only an accessibility tree tells."""

from __future__ import annotations

from collections.abc import Sequence

from truehand.engine.guards import consent
from truehand.engine.input.focus import activate
from truehand.engine.run.context import StepContext
from truehand.engine.run.endings import NotYet, Refusal
from truehand.model.screen import Node, Window
from truehand.model.windows import window_name
from truehand.observers.controls.fusion import TICK_ROLES, is_field
from truehand.observers.sight import Look
from truehand.policies.labels import first_word_in

_PRESSABLE = ("button", "link", "menuitem")
_TAKE_NO_TEXT = ("button", *TICK_ROLES)
_KEYS = {" ": "space", "\n": "enter"}


async def caution(context: StepContext, look: Look, window: Window, keys: Sequence[str]) -> str | None:
    """Why a person should be asked before this chord."""
    if keys[-1] not in _KEYS.values() or not {"shift", "ctrl"}.issuperset(keys[:-1]):
        return None
    return _caution(context, await _nodes(look, window), keys[-1])


class TypingGuard:
    """Stands before each character of one text. The tree is asked only when the focus may have moved."""

    def __init__(self, context: StepContext, window: Window, field: Node | None, text: str) -> None:
        self._context, self._window, self._has_spaces = context, window, " " in text
        self._focus = field if field and is_field(field) else None
        self._nodes: Sequence[Node] = ()
        self._asked_at: Look | None = None
        self._moved = self._focus is None
        self._begun = False

    async def clear(self, look: Look, character: str) -> None:
        key = _KEYS.get(character)
        if character != "\t" and look.sight.accessibility:
            if self._moved or (key and self._may_press(look)):
                self._nodes, self._asked_at = await _nodes(look, self._window), look
                self._focus, self._moved = _focus_of(self._nodes), False
            if key is None:
                self._check_takes_text()
            elif _caution(self._context, self._nodes, key):
                await self._get_a_yes(key)
        self._begun = True
        self._moved |= character == "\t" or (key is not None and not _types(self._focus, key))

    def _may_press(self, look: Look) -> bool:
        """A full field can pass the focus on by itself. The button that gets it then looks different."""
        then = self._asked_at
        if then is None or not _types(self._focus, "space"):
            return True
        risky = (node for node in self._nodes if _is_risky(self._context, node))
        return any(look.frame.changes_since(then.frame, look.pixels(node.rect.grown(3))) for node in risky)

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


async def _nodes(look: Look, window: Window) -> Sequence[Node]:
    """A program may report a moved focus later than it acts on a key."""
    tree = look.sight.accessibility
    return (await tree.nodes(window, fresh=True) if tree and window.id >= 0 else None) or ()


def _focus_of(nodes: Sequence[Node]) -> Node | None:
    focused = [node for node in reversed(nodes) if "focused" in node.states]
    return next(filter(is_field, focused), focused[0] if focused else None)


def _types(focus: Node | None, key: str) -> bool:
    return focus is not None and is_field(focus) and (key == "space" or "multiline" in focus.states)


def _is_risky(context: StepContext, node: Node) -> bool:
    return node.role in _PRESSABLE and first_word_in(node.name, context.settings.guards.confirm) is not None


def _caution(context: StepContext, nodes: Sequence[Node], key: str) -> str | None:
    """Enter and Space press the button that has the keyboard. Elsewhere, Enter presses the default button."""
    pressed = [node for node in nodes if "focused" in node.states and node.role in _PRESSABLE]
    if not pressed and key == "enter" and not _types(_focus_of(nodes), key):
        pressed = [node for node in nodes if "default" in node.states and "disabled" not in node.states]
    risky = next((node for node in pressed if _is_risky(context, node)), None)
    return f'That presses "{risky.name}", which it may not be possible to undo.' if risky else None
