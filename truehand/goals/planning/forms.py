"""Reads what a program's fields, tick boxes and lists of attachments hold at one look."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePath

from truehand.engine.locate.choose import find_one
from truehand.engine.locate.content import read_field
from truehand.engine.locate.fields import find_field
from truehand.engine.locate.states import tick_state
from truehand.engine.run.endings import NotYet
from truehand.engine.screen.view import View
from truehand.engine.spec.condition import Reading
from truehand.engine.spec.target import Target
from truehand.goals.models.replies import Check
from truehand.goals.observing import Observation
from truehand.goals.planning.history import SETTING, Entry, History, Taken, new_items
from truehand.goals.run import GoalRun
from truehand.goals.words import mentions, quotes, terms, words_of
from truehand.model.ports import Options
from truehand.model.screen import Element, Node, Window, WindowKind
from truehand.model.text import label_key, squeezed
from truehand.model.windows import is_browser
from truehand.observers.controls.fusion import TICK_ROLES, is_field
from truehand.policies import layout
from truehand.policies.scope import Scope
from truehand.policies.values import same_value
from truehand.policies.wording import complains

CELL = re.compile(r"[A-Z]{1,2}[1-9]\d{0,5}")
_MOST_FIELDS = 80
_UNSEEN = Reading(None, "ocr", "it does not show")


@dataclass(slots=True)
class _Addition:
    entry: Entry
    by: Taken
    neighbour: str
    """The text before it. While that shows and this does not, it has been taken out again."""
    times: int
    """How often its name showed with it. A list of recent files may have that name too."""
    present: bool = True


class Forms:
    def __init__(self, run: GoalRun, history: History) -> None:
        self._run, self._history = run, history
        self._added: list[_Addition] = []
        self._options: dict[tuple[str | None, ...], tuple[str, ...]] = {}

    async def entries(self, seen: Observation, windows: Sequence[Window]) -> list[Entry]:
        """A file dialog is no form: what is typed or listed there counts for nothing."""
        windows = [w for w in windows if w.kind != WindowKind.MENU and not seen.is_file_dialog(w)]
        found = [entry for window in windows for entry in await self._entries_in(seen, window)]
        ids = {window.id for window in windows}
        return found + [each.entry for each in self._added if each.present and each.entry.window in ids]

    async def read(self, check: Check, seen: Observation, windows: Sequence[Window]) -> Reading:
        """Whether a state holds. It is unknown where its control does not show."""
        windows = [window for window in windows if not seen.is_file_dialog(window)]
        if check.kind == "added":
            ids, name = {window.id for window in windows}, PurePath(check.target).name
            own = [
                a for a in self._added if a.present and a.entry.window in ids and quotes(a.entry.value, name)
            ]
            # A name that is still in its field has not become a tag yet, and is sent all the same.
            typed = [
                e for e in await self.entries(seen, windows) if e.kind == "field" and quotes(e.value, name)
            ]
            is_file = "@" not in name and bool(PurePath(name).suffix)
            there = any(each.entry.kind == "file" for each in own) if is_file else bool(own or typed)
            return Reading(there, "ocr", f'"{name}" has {"" if there else "not "}been added')
        if check.kind in ("field", "field_has"):
            return await self._field(check, seen, windows)
        elements = [e for window in windows for e in seen.elements_in(window) if e.text.strip()]
        states = [
            (e, state)
            for e in _labelled(check.target, elements)
            if (state := await _state(check, seen, e)) is not None
        ]
        states = [pair for pair in states if pair[0].role in TICK_ROLES] or states
        if len({state for _, state in states}) != 1:
            return _UNSEEN
        element, state = states[0]
        word = ("" if state else "not ") + ("selected" if check.kind == "selected" else "ticked")
        method = "accessibility" if element.node else "image"
        return Reading(
            state == (check.kind != "unchecked"), method, f'"{element.text}" is {word}', (element,)
        )

    def note_additions(self, seen: Observation) -> None:
        """An attachment or a tag is a line that came when its file was chosen, or its name was given."""
        inputs = self._history.inputs
        if inputs and not seen.choosing_file:
            last = inputs[-1]
            clear = next(
                (t.before for t in reversed(inputs) if t.before and not t.before.choosing_file), None
            )
            chose = last.do == "choose_file" or bool(last.before and last.before.choosing_file)
            self._added = [each for each in self._added if each.by is not last or not _shows(seen, each)]
            for item in new_items(clear.scene, seen.scene) if clear and not last.sends else ():
                window, index = seen.window(item.window), seen.scene.items.index(item)
                name = _file_in(item.text) if chose or last.do == "drag" else self._name_in(item.text, last)
                # With no tree, the text in a field looks like any other.
                in_field = not item.role and last.do in SETTING
                if window and name and not (in_field or complains(item.text)):
                    entry = Entry("", name, "file" if chose or last.do == "drag" else "added", window.id)
                    neighbour = seen.scene.items[max(index - 1, 0)].text
                    self._added.append(_Addition(entry, last, neighbour, _times(seen, entry)))
        for each in self._added:
            beside = [
                e.text for e in seen.seen.elements.values() if e.window and e.window.id == each.entry.window
            ]
            if _shows(seen, each) or (each.neighbour in beside and not seen.choosing_file):
                each.present = _shows(seen, each)

    def sent(self, taken: Taken) -> None:
        """The next form begins empty."""
        self._added = [each for each in self._added if each.entry not in taken.form]

    def _name_in(self, line: str, last: Taken) -> str | None:
        typed = self._history.typed[-1:] if last.do in ("type", "select", "press", "click") else []
        given = [*typed, *([last.label] if last.do != "type" and last.label.strip() else [])]
        return line if any(quotes(line, each) for each in given) and "/" not in line else None

    async def _entries_in(self, seen: Observation, window: Window) -> list[Entry]:
        look, elements = seen.look, seen.elements_in(window)
        nodes = list(await look.nodes(window) or ())
        # The address bar is no part of a page's form.
        pages = [node.rect for node in nodes if node.role == "document" and is_browser(window.app)]
        nodes = [node for node in nodes if not pages or any(page.overlaps(node.rect) for page in pages)]
        found: list[Entry] = []
        for node in [n for n in nodes if is_field(n) or n.role == "slider"][:_MOST_FIELDS]:
            content = await read_field(look, Element("", node.rect, 1.0, "accessibility", window, node))
            if content.text is not None and content.method == "accessibility":
                kind = "text" if "multiline" in node.states else "field"
                label, options = node.name or _caption(node, elements), await self._offers(seen, node, nodes)
                found.append(Entry(label, content.text, kind, window.id, options))
        self._history.lists |= {entry.label: entry for entry in found if entry.options}
        for element in (each for each in elements if each.role in TICK_ROLES and each.text):
            if (state := await _state(Check(kind="checked"), seen, element)) is not None:
                found.append(Entry(element.text, "ticked" if state else "not ticked", "tick", window.id))
        known = {label_key(entry.label) for entry in found}
        for label, (value, taken) in self._entered_in(window).items():
            if label_key(label) not in known and (
                entry := await self._again(seen, window, label, value, taken)
            ):
                found += [] if any(value and value in each.value for each in found) else [entry]
        return list(dict.fromkeys(found))

    async def _offers(self, seen: Observation, node: Node, nodes: Sequence[Node]) -> tuple[str, ...] | None:
        """It is asked again only when a list has changed, on whose choice its options may depend."""
        if node.role != "combobox" or "editable" in node.states:
            return None
        tree = seen.look.sight.accessibility
        key = node.ref, *(each.value for each in nodes if each.role == "combobox")
        if not self._options.get(key) and isinstance(tree, Options):
            self._options[key] = tuple(await tree.options(node))
        return self._options.get(key, ())

    def _entered_in(self, window: Window) -> dict[str, tuple[str, Taken]]:
        own = (t for t in self._history.actions if t.window and t.window.id == window.id and t.went_well)
        return {label: (value, taken) for taken in own for label, value in taken.entered.items()}

    async def _again(
        self, seen: Observation, window: Window, label: str, value: str, by: Taken
    ) -> Entry | None:
        """A value that the tree does not tell. Its step read it back, and the engine watches it from then."""
        later = self._history.actions[self._history.actions.index(by) + 1 :]
        untouched = not any(each.activates and each.window == by.window for each in later)
        if not by.case.item and by.do == "type":
            return Entry("", value, "text", window.id) if untouched and by.result.status.good else None
        with suppress(NotYet):
            content = await read_field(seen.look, await self._find(seen, window, label))
            if content.masked:
                return Entry(label, value, "secret", window.id)
            # OCR has slips of its own, so only an empty field outweighs an exact read-back.
            stands = untouched and content.text != ""
            return Entry(label, value if stands else content.text or "", "field", window.id)
        return None

    async def _find(self, seen: Observation, window: Window, label: str) -> Element:
        view = View(self._run.cwd, seen.look, Scope(only=window.id))
        if CELL.fullmatch(label):
            with suppress(NotYet):
                return await find_one(view, Target(cell=label))
        return await find_field(view, Target(text=label))

    async def _field(self, check: Check, seen: Observation, windows: Sequence[Window]) -> Reading:
        entries = [e for e in await self.entries(seen, windows) if e.kind in ("field", "text", "secret")]
        if check.target.strip():
            labels = _fitting(check.target, [entry.label for entry in entries])
            entries = [entry for entry in entries if entry.label in labels]
        for window in () if entries or not check.target.strip() else windows:
            shown = _fitting(check.target, [element.text for element in seen.elements_in(window)])
            for label in [check.target] if CELL.fullmatch(check.target) else shown[:1]:
                with suppress(NotYet):
                    content = await read_field(seen.look, await self._find(seen, window, label))
                    entries += [] if content.text is None else [Entry(label, content.text, window=window.id)]
        right = next((entry for entry in entries if holds(check, entry.value)), None)
        entry = right or (entries[0] if entries and check.target.strip() else None)
        window_of = entry and seen.look.window(entry.window)
        if not (entry and window_of):
            return Reading(False, "ocr", "no field has it") if entries else _UNSEEN
        place = Element(entry.label, window_of.rect, 1.0, "window", window_of)
        method = "accessibility" if seen.look.known_nodes(window_of) else "ocr"
        return Reading(right is not None, method, str(entry), (place,))


def holds(check: Check, value: str) -> bool:
    if check.kind == "field_has":
        return quotes(value, check.value)
    return same_value(check.value, value) or check.value.strip() == value.strip()


def _fitting(wanted: str, labels: Sequence[str]) -> list[str]:
    """The label itself; else the one that has all its words, since a plan is made before it shows."""
    if exact := [label for label in labels if label_key(label) == label_key(wanted)]:
        return exact
    words = terms(wanted)
    longer = [label for label in labels if words and all(mentions(label, [word]) for word in words)]
    return longer if len(set(map(label_key, longer))) == 1 else []


def _labelled(wanted: str, elements: Sequence[Element]) -> list[Element]:
    controls = [e for e in elements if e.role in (*TICK_ROLES, "menuitem", "tab", "listitem")]
    labels = _fitting(wanted, [e.text for e in controls]) or _fitting(wanted, [e.text for e in elements])
    return [element for element in elements if element.text in labels]


async def _state(check: Check, seen: Observation, element: Element) -> bool | None:
    tree, node = seen.look.sight.accessibility, element.node
    node = await tree.refresh(node, element.window) if tree and node and element.window else node
    if check.kind == "selected" and element.role not in (None, "label", *TICK_ROLES):
        return bool({"selected", "checked"} & (node.states if node else element.states))
    return await tick_state(seen.look, element, node)


def _caption(node: Node, elements: Sequence[Element]) -> str:
    texts = [e for e in elements if e.source != "accessibility" and not node.rect.contains(e.rect.center)]
    texts = [e for e in texts if e.role in (None, "label")]
    left = [e for e in texts if layout.stands(node.rect, "right_of", e.rect)]
    above = [
        e
        for e in texts
        if layout.same_column(e.rect, node.rect) and 0 <= node.rect.y - e.rect.bottom <= 2 * e.rect.height
    ]
    nearest = min(left or above, key=lambda e: layout.gap(e.rect, node.rect), default=None)
    return nearest.text if nearest else ""


def _file_in(line: str) -> str | None:
    """A line that is a file's name, with at most a caption, a size or one word. More is a message."""
    after_caption = re.split(r"[:：] ?(?![/\\])", line)[-1]
    found = re.fullmatch(r"(.*\w\.[A-Za-z]\w{1,4})\b(.*)", after_caption)
    if not found or "://" in line:
        return None
    remark = [word for word in words_of(found[2]) if not re.fullmatch(r"\d*(?:[kmg]i?b|bytes?)?", word)]
    return found[1].strip() if len(remark) <= (1 if found[2].isascii() else 0) else None


def _shows(seen: Observation, addition: _Addition) -> bool:
    return _times(seen, addition.entry) >= addition.times


def _times(seen: Observation, entry: Entry) -> int:
    own = (e for e in seen.seen.elements.values() if e.window and e.window.id == entry.window)
    return sum(squeezed(entry.value) in squeezed(e.text) for e in own if "editable" not in e.states)
