"""Turns the gestures of a timeline into steps."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from truehand.model.geometry import Rect
from truehand.model.screen import Window, WindowKind
from truehand.model.windows import WHOLE_SCREEN
from truehand.recorder import edit_keys, pointer_steps, wording
from truehand.recorder.drafts import Draft, Secrets
from truehand.recorder.gestures import Chord, Click, Drag, Gesture, Scroll, Typing
from truehand.recorder.playback import Playback
from truehand.recorder.script import Script
from truehand.recorder.targets import Namer
from truehand.recorder.timeline import Moment
from truehand.recorder.typed_text import Entry, EntryReader, TypingContext

_TABS = ("tab", "shift+tab")
# Every step names its window, so getting from one to another is no step.
_SWITCHING = ("alt+tab", "shift+alt+tab", "super+tab", "shift+super+tab", "super+space")
_FOCUS_ARRIVES = 0.5


class StepWriter(Script):
    def __init__(self, playback: Playback, secrets: Secrets) -> None:
        super().__init__(playback, secrets)
        self._last_field: Rect | None = None
        self._pasted = False

    async def compose(self, gestures: Sequence[Gesture]) -> list[Draft]:
        ends = [*(gesture.start for gesture in gestures[1:]), math.inf]
        for gesture, until in zip(gestures, ends, strict=False):
            moment = self.timeline.before(gesture.start)
            window = self._window_of(gesture, moment, until)
            if window.id in self.timeline.ignored or window.kind == WindowKind.NOTIFICATION:
                continue
            if not moment.window(window.id) and moment.windows:
                moment = next(
                    (m for m in self.timeline.between(moment.time, until) if m.window(window.id)), moment
                )
            namer = self.namer(moment, window)
            try:
                await self._translate(namer, gesture, until)
            except Exception as error:  # One action that cannot be read must not cost all the others.
                self._as_it_was(namer, gesture, error)
        return self.drafts

    async def _translate(self, namer: Namer, gesture: Gesture, until: float) -> None:
        if isinstance(gesture, Typing):
            await self._typing(namer, gesture, until)
        elif isinstance(gesture, Chord):
            self._chord(namer, gesture)
        elif isinstance(gesture, Click):
            await pointer_steps.click(self, namer, gesture, until)
        elif isinstance(gesture, Drag):
            await pointer_steps.drag(self, namer, gesture, until)
        else:
            await pointer_steps.scroll(self, namer, gesture, until)

    def _as_it_was(self, namer: Namer, gesture: Gesture, error: Exception) -> None:
        why = f"The screen could not be read ({type(error).__name__})"
        if isinstance(gesture, Typing):
            name = self.secrets.name_for(edit_keys.characters(gesture.strokes))
            self.add(namer, gesture, {"type": {"secret": name}}, f"{why}, so this may have been a password.")
        elif isinstance(gesture, Click):
            keys = {pointer_steps.verb_of(gesture): {"at": [gesture.at.x, gesture.at.y]}}
            self.add(namer, gesture, keys, f"{why}, so this is a position on the desktop.")
        else:
            self.warnings.append(f"{why}, so a {type(gesture).__name__.lower()} was left out.")

    def _window_of(self, gesture: Gesture, moment: Moment, until: float) -> Window:
        stack = self.playback.look(moment).stack
        if isinstance(gesture, Click | Drag | Scroll):
            return moment.window_at(gesture.at) or stack[-1]
        # A click gives the focus a moment after a quick hand has begun to type.
        soon = self.timeline.between(gesture.start, min(until, gesture.start + _FOCUS_ARRIVES))
        last, focused = self.last, moment.focused
        if last and last.at and last.end > moment.time - _FOCUS_ARRIVES and isinstance(gesture, Typing):
            focused = next((each.focused for each in reversed(soon) if each.focused), focused)
        focused = focused or next((each.focused for each in soon if each.focused), None)
        if focused is None and last and stack[-1].id != WHOLE_SCREEN:
            focused = moment.window(last.window.id)
        return focused or stack[-1]

    def _chord(self, namer: Namer, chord: Chord) -> None:
        if chord.keys in _SWITCHING:
            return
        last, self._pasted = self.last, chord.keys in ("ctrl+v", "super+v", "shift+insert")
        if chord.keys == "enter" and last and self._is_prose(last, namer.window):
            last.keys["type"] += "\n"
            last.end = chord.end
        else:
            self.add(namer, chord, {"press": chord.keys})

    async def _typing(self, namer: Namer, typing: Typing, until: float) -> None:
        last = self.last if self.last and self.last.window.id == namer.window.id else None
        tabbed = last is not None and last.keys.get("press") in _TABS
        clicked = last.at if last and last.clicks and "modifiers" not in last.keys else None
        left = tabbed or (clicked and self._last_field and not self._last_field.grown(4).contains(clicked))
        selected = tabbed or bool(last and last.clicks > 2)
        around = TypingContext(until, clicked, selected, self._last_field if left else None)
        entry = await EntryReader(self.playback, namer, typing, around).read()
        field, typed = entry.field, edit_keys.characters(typing.strokes)
        self._last_field = field.rect if field else None
        if self._pasted and last and last.verb == "press":  # The next run will paste something else.
            entry = replace(entry, value=None)
        if last and self._is_prose(last, namer.window) and not entry.secret:
            return self._at_caret(namer, typing, entry)

        multiline = bool(field and field.node and "multiline" in field.node.states)
        # Whatever stands above an editor's page is no label of it.
        document = field and multiline and not field.text and field.rect.area > namer.window.rect.area / 3
        into = await namer.field(field.rect, field.node) if field and not document else None
        label = _label_of(into.target) if into else ""
        asked = wording.asks_for_secret(label) and not multiline
        if typed and (entry.secret or asked or typed in self.secrets):
            whole = (edit_keys.states(typing.strokes, "") or [typed])[-1]
            text: Any = {"secret": self.secrets.name_for(whole, label)}
        elif into and entry.value is not None:
            text = entry.value
        else:
            self._drop_needless_click(namer, entry)
            return self._at_caret(namer, typing, entry)
        if not (field and into):
            self.add(namer, typing, {"type": text}, entry.caveat)
            return None
        self._drop_way_into(field.rect, namer.window)
        node = field.node
        chosen = node and node.role == "combobox" and "editable" not in node.states and isinstance(text, str)
        keys = {"select": text, "from": into.target} if chosen else {"type": text, "into": into.target}
        draft = self.add(namer, typing, keys, entry.caveat, into.caveat)
        draft.element, draft.sure = field, isinstance(text, str)
        return None

    def _at_caret(self, namer: Namer, typing: Typing, entry: Entry) -> None:
        strokes = list(entry.composed) if entry.composed else edit_keys.condensed(typing.strokes)
        if strokes == [" "] and not entry.field:
            strokes = ["space"]
        for stroke in strokes:
            last = self.last
            if len(stroke) > 1:
                self.add(namer, typing, {"press": stroke})
            elif last and (
                self._is_prose(last, namer.window) or (last.verb, last.start) == ("type", typing.start)
            ):
                last.keys["type"] += stroke
                last.end = typing.end
            else:
                draft = self.add(namer, typing, {"type": stroke}, entry.caveat)
                draft.element, draft.sure = entry.field, bool(entry.field and entry.field.node)

    @staticmethod
    def _is_prose(draft: Draft, window: Window) -> bool:
        """Whether it types into a field where Enter only begins a new line."""
        node = draft.element.node if draft.element else None
        plain = isinstance(draft.keys.get("type"), str) and draft.window.id == window.id
        return plain and node is not None and "multiline" in node.states and node.role != "terminal"

    def _drop_way_into(self, field: Rect, window: Window) -> None:
        """`into` finds the field by itself, and replaces whatever was typed there before."""
        while (last := self.last) and last.window.id == window.id:
            inside = last.at is not None and last.clicks and field.grown(4).contains(last.at)
            redone = "into" in last.keys and last.element and field.contains(last.element.rect.center)
            if not (inside or redone or last.keys.get("press") in _TABS):
                break
            self.drafts.pop()

    def _drop_needless_click(self, namer: Namer, entry: Entry) -> None:
        """A click in an empty text area that had the keyboard anyway."""
        last, node = self.last, entry.field.node if entry.field else None
        if not (last and last.at and last.clicks and node and node.rect.contains(last.at)):
            return
        nodes = self.timeline.nodes(namer.window, last.start) or ()
        fields = [each for each in nodes if "editable" in each.states]
        if len(fields) == 1 and fields[0].value == "" and "focused" in fields[0].states:
            self.drafts.pop()


def _label_of(target: str | dict[str, Any]) -> str:
    return target if isinstance(target, str) else str(target.get("text", ""))
