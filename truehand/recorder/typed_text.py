"""Works out where a run of keys went and what it wrote. Text counts as secret unless it was seen to show."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from truehand.model.geometry import Point, Rect
from truehand.model.screen import Element, Node
from truehand.model.text import squeezed
from truehand.observers.controls import has_ink, is_masked
from truehand.observers.controls.fusion import is_field
from truehand.observers.frame_cache import merged
from truehand.observers.sight import Look
from truehand.recorder import edit_keys, wording
from truehand.recorder.gestures import Typing
from truehand.recorder.playback import Playback
from truehand.recorder.targets import Namer
from truehand.recorder.timeline import Moment

_PAINTS_WITHIN, _TREE_LAGS, _SETTLES = 0.7, 2.0, 0.02
_BUSY_FOR = 10.0
_SHORTEST_PASSWORD = 4
_MOST_AREAS, _MOST_LOOKS = 12, 4


@dataclass(frozen=True, slots=True)
class TypingContext:
    until: float
    """When the next gesture began."""
    clicked: Point | None = None
    selected: bool = False
    """The caret came by Tab or a triple click, which select what a field holds."""
    taken: Rect | None = None
    """The field that the keys before went to and have left, which may still be catching up."""


@dataclass(frozen=True, slots=True)
class Entry:
    field: Element | None = None
    value: str | None = None
    """The field's whole value afterwards, if that is certain."""
    composed: str | None = None
    """What an input method made of the keys."""
    secret: bool = False
    caveat: str | None = None


class EntryReader:
    def __init__(self, playback: Playback, namer: Namer, typing: Typing, around: TypingContext) -> None:
        self._playback, self._namer, self._typing, self._around = playback, namer, typing, around
        self._timeline, self._window = playback.timeline, namer.window
        self._typed = edit_keys.characters(typing.strokes)

    async def read(self) -> Entry:
        entry = await self._from_tree() or await self._by_eye()
        if self._typed and self._playback.is_sensitive(self._namer.moment, self._window):
            return replace(entry, secret=True, caveat="This window is one of `guards.sensitive`.")
        return entry

    async def _from_tree(self) -> Entry | None:
        start, until = self._typing.start, self._around.until
        before = {n.ref: n for n in await self._namer.look.nodes(self._window) or () if is_field(n)}
        during = self._timeline.readings(self._window, start, until)
        focused = [n for each in during[-1:] for n in each.nodes if is_field(n) and "focused" in n.states]
        for node in reversed(focused):
            if "masked" in node.states and self._is_free(node.rect):
                return Entry(self._element(node), secret=bool(self._typed), value=None if self._typed else "")
        later = self._timeline.readings(self._window, start, until + _TREE_LAGS)
        ways = [(node, True) for node in reversed(focused)]
        ways += [(node, False) for each in later for node in each.nodes if is_field(node)]
        # A busy program may be far slower. In the field that was clicked, even a late match is no chance.
        much_later = self._timeline.readings(self._window, until, until + _BUSY_FOR)
        ways += [
            (n, False)
            for each in much_later
            for n in each.nodes
            if n.ref in before and self._was_clicked(n.rect)
        ]
        for node, has_focus in ways:
            old = before[node.ref].value if node.ref in before else None
            if node.value is None or "masked" in node.states or not self._is_free(node.rect):
                continue
            written = edit_keys.difference(old or "", node.value)
            shown = written and (self._typed in node.value or wording.echoes(written, self._typed))
            chosen = node.role == "combobox" and "editable" not in node.states
            if shown or (has_focus and node.value != old and (chosen or self._is_composed(written))):
                return self._entry_in(before.get(node.ref, node), old)
            if has_focus and (not self._typed or node.value == self._typed):
                return self._entry_in(before.get(node.ref, node), old)
        return None

    def _entry_in(self, node: Node, old: str | None) -> Entry:
        seen = self._last_value(node)
        if "multiline" in node.states:
            written = edit_keys.difference(old or "", seen or "")
            composed = written if self._is_composed(written) else None
            plain = old == "" and all(len(each) == 1 for each in edit_keys.condensed(self._typing.strokes))
            return Entry(self._element(node), (composed or self._typed) if plain else None, composed)
        history = edit_keys.states(self._typing.strokes, old, selected=self._around.selected)
        afresh = edit_keys.states(self._typing.strokes, "") or [""]
        if history and (seen is None or seen in history or seen == old):
            value: str | None = history[-1]
        elif seen and seen != old and seen in afresh:  # What it held was selected.
            value = afresh[-1]
        else:
            whole = seen is not None and seen != old and self._has_settled()
            value = seen if whole or seen == self._typed else None
        return Entry(self._element(node), value)

    def _last_value(self, node: Node) -> str | None:
        """The last reading before the next gesture; if there was no time for one, the first after it."""
        until = self._around.until
        during = self._timeline.readings(self._window, self._typing.start, until)[::-1]
        later = self._timeline.readings(self._window, self._typing.end, until + _PAINTS_WITHIN)
        for reading in during if self._has_settled() else (*later, *during):
            value = next((each.value for each in reading.nodes if each.ref == node.ref), None)
            if value or (value == "" and reading.ended <= until):  # Enter may have emptied it.
                return value
        return None

    def _has_settled(self) -> bool:
        return bool(self._timeline.readings(self._window, self._typing.end + _SETTLES, self._around.until))

    async def _by_eye(self) -> Entry:
        until = self._around.until
        last = self._timeline.before(until)
        later = self._timeline.between(until, until + _PAINTS_WITHIN)
        during = self._timeline.between(self._typing.end, until)[:2]
        moments = [m for m in dict.fromkeys([last, *during, *later]) if self._in_place(m)][:_MOST_LOOKS]
        for moment in moments:
            fields = [
                f for f in await self._namer.fields_near(self._changed(moment)) if self._is_free(f.rect)
            ]
            if moment.time <= until and (masked := self._masked(moment, fields)):
                return masked
            if entry := await self._echo(moment, fields):
                return entry
            if masked := self._masked(moment, fields):
                return masked
        return await self._unseen()

    def _masked(self, moment: Moment, fields: Sequence[Element]) -> Entry | None:
        look = self._playback.look(moment)
        for field in sorted(fields, key=lambda field: not self._was_clicked(field.rect)):
            hidden = (
                "masked" in field.node.states
                if field.node
                else is_masked(look.frame, look.pixels(field.rect))
            )
            if hidden and self._typed and self._has_grown(look, field):
                return Entry(field, secret=True)
        return None

    def _has_grown(self, look: Look, field: Element) -> bool:
        """By more than a caret."""
        inside = look.pixels(field.rect.grown(-3) if field.node else field.rect)
        return sum(box.width for box in look.frame.changes_since(self._namer.look.frame, inside)) > 6

    async def _echo(self, moment: Moment, fields: Sequence[Element]) -> Entry | None:
        look, window = self._playback.look(moment), self._window
        old = await self._namer.look.lines(window)
        begun = self._changed(self._timeline.before(self._around.until))
        for line in await look.lines(look.window(window.id) or window):
            prompt = wording.asks_for_secret(line.text) and line.text.rstrip().endswith((":", "："))
            if prompt or not self._is_free(line.rect):
                continue
            field = next((field for field in fields if field.rect.contains(line.rect.center)), None)
            was = next((each.text for each in old if each.rect.overlaps(line.rect)), "")
            written = edit_keys.difference(was, line.text)
            if wording.is_mask(written) and not wording.is_mask(self._typed):
                return Entry(field, secret=True)
            # What shows elsewhere after the next gesture is the program's answer, and may quote a password.
            if field is None and moment.time > self._around.until and not any(map(line.rect.overlaps, begun)):
                continue
            anew = field is not None and (written or self._was_clicked(field.rect))
            if (anew and wording.echoes(line.text, self._typed)) or wording.echoes(written, self._typed):
                return Entry(field, self._value_by_eye(field, line.text) if field else None)
            if self._is_composed(written) and line.confidence >= 0.9 and self._is_sole_change(moment, line):
                caveat = "An input method made this, and it was read from the screen: check it."
                return Entry(field, line.text if field else None, written, caveat=caveat)
        return None

    def _value_by_eye(self, field: Element, seen: str) -> str | None:
        if field.node and "multiline" in field.node.states:
            return None
        look, strokes = self._namer.look, self._typing.strokes
        empty = not has_ink(look.frame, look.pixels(field.rect))
        if history := edit_keys.states(strokes, "" if empty else None, selected=self._around.selected):
            return history[-1]
        afresh = edit_keys.states(strokes, "")
        alone = afresh and len(squeezed(seen)) <= len(squeezed(afresh[-1])) + (len(seen) > 8)
        return afresh[-1] if afresh and alone else None

    async def _unseen(self) -> Entry:
        clicked = self._around.clicked
        fields = await self._namer.fields_near([Rect.at(clicked)]) if clicked else []
        if not self._typed.strip():
            history = edit_keys.states(self._typing.strokes, None, selected=self._around.selected)
            return Entry(fields[0], history[-1]) if fields and history else Entry()
        texts = [line.text for line in await self._namer.look.lines(self._window)]
        if len(self._typed) < _SHORTEST_PASSWORD and not any(map(wording.asks_for_secret, texts)):
            node = next((field.node for field in fields if field.node), None)
            return self._entry_in(node, node.value) if node and "masked" not in node.states else Entry()
        caveat = "What was typed did not show on the screen, so it is taken for a password."
        look = self._playback.look(self._timeline.before(self._around.until + _PAINTS_WITHIN / 2))
        filled = (field for field in fields if self._has_grown(look, field))
        return Entry(next(filled, None), secret=True, caveat=caveat)

    def _changed(self, moment: Moment) -> list[Rect]:
        look = self._namer.look
        boxes = moment.snapshot.frame.changes_since(look.frame, look.pixels(self._window.rect))
        areas = [look.layout.to_desktop(box).grown(-2) for box in merged(box.grown(2) for box in boxes)]
        clicked = [Rect.at(self._around.clicked)] if self._around.clicked else []
        return [*clicked, *sorted(areas, key=lambda area: -area.width)[:_MOST_AREAS]]

    def _is_sole_change(self, moment: Moment, line: Element) -> bool:
        """So that a page which merely changed while a password was typed is not taken for its text."""
        near = line.rect.grown(40 * line.rect.height, 2 * line.rect.height)
        far = [area for area in self._changed(moment) if not near.overlaps(area)]
        return moment.time <= self._around.until and sum(area.area for area in far) < 4000

    def _is_composed(self, written: str) -> bool:
        """Whether Latin keys have turned into other letters."""
        foreign = any(each.isalpha() and not each.isascii() and each not in self._typed for each in written)
        latin = any(each.isascii() and each.isalpha() for each in self._typed)
        return foreign and latin and squeezed(self._typed) not in squeezed(written)

    def _in_place(self, moment: Moment) -> bool:
        window = self._playback.look(moment).window(self._window.id)
        return window is not None and window.rect == self._window.rect and moment.time > self._typing.start

    def _is_free(self, rect: Rect) -> bool:
        return not (self._around.taken and self._around.taken.contains(rect.center))

    def _was_clicked(self, rect: Rect) -> bool:
        return self._around.clicked is not None and rect.grown(4).contains(self._around.clicked)

    def _element(self, node: Node) -> Element:
        return Element(node.name, node.rect, 1.0, "accessibility", self._window, node)
