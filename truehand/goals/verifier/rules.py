"""The rule verifier. It trusts the goal and the observers: a sub-goal's words are the model's own."""

from __future__ import annotations

import re

from truehand.goals.verifier import fidelity
from truehand.goals.verifier.case import ON_ELEMENTS, POINTING, VERBS, Case, Item, Rating
from truehand.goals.words import deeds_named_by, demands_of, mentions, quotes, terms
from truehand.model.keys import parse_chord
from truehand.model.text import label_key
from truehand.policies.labels import first_word_in

_FITTING, _HARMLESS, _DOUBTFUL = 0.95, 0.9, 0.6
_NO_TEXT_ROLES = (
    "button",
    "checkbox",
    "radio",
    "switch",
    "menu",
    "menuitem",
    "tab",
    "link",
    "slider",
    "image",
)
_AGREEING = (
    "ok",
    "yes",
    "confirm",
    "apply",
    "submit",
    "done",
    "finish",
    "continue",
    "确定",
    "确认",
    "是",
    "完成",
)
_MOVING_KEYS = ("escape", "tab", "up", "down", "left", "right", "home", "end", "pageup", "pagedown")
_CHORDS = {
    **dict.fromkeys(("ctrl+a", "ctrl+f", "ctrl+o", "ctrl+l", "ctrl+c", "ctrl+z", "ctrl+h"), ""),
    **dict.fromkeys(("ctrl+s", "ctrl+shift+s"), "save"),
    **dict.fromkeys(("ctrl+n", "ctrl+shift+n"), "new"),
    **dict.fromkeys(("ctrl+w", "ctrl+q", "alt+f4"), "close"),
    **dict.fromkeys(("delete", "shift+delete"), "delete"),
    "ctrl+p": "print",
    "f2": "rename",
    "enter": "ok",
    "backspace": "",
    "space": "",
}
_PREPARING = ("new", "close", "copy")
"""Deeds that are often only a step on the way."""


def by_rules(case: Case) -> Rating:
    if why := _infeasible(case):
        return Rating(False, False, True, 0.0, why)
    if why := _unsafe(case):
        return Rating(True, False, False, 0.0, why)
    if why := _repeats(case):
        return Rating(True, False, True, 0.0, why)
    caution = _caution(case)
    if why := _doubt(case) or _unfaithful(case):
        return Rating(True, True, True, _DOUBTFUL, why, caution=caution)
    if mentions(f"{label_of(case)} {case.action.text}", terms(f"{case.goal} {case.sub_goal}")):
        return Rating(True, True, True, _FITTING, "It can be done, and fits the sub-goal.", caution=caution)
    return Rating(True, True, True, _HARMLESS, "It can be done, and names no lasting deed.", caution=caution)


def label_of(case: Case) -> str:
    """The words for what the action sets off: a control's label, or what a key usually does."""
    action = case.action
    if pressed := _pressed(case):
        return pressed.text
    if action.do == "press":
        return _CHORDS.get(_chord(action.text), "")
    if action.do in ("point", "files"):
        return action.text
    return "close" if action.do == "close" else ""


def _pressed(case: Case) -> Item | None:
    """The control that it sets off, by the pointer or by a key."""
    action, item = case.action, case.item
    if action.do in POINTING or (action.do == "select" and not action.text):
        if item and item.role in ("", "label"):  # A caption sets off the control that it names.
            same = (each for each in case.scene.items if (each.text, each.window) == (item.text, item.window))
            item = next((each for each in same if each.role in _NO_TEXT_ROLES), item)
        return item if item and "editable" not in item.states else None
    by_key = action.do == "press" and _chord(action.text) in ("enter", "space")
    return case.focused if by_key and case.focused and case.focused.role in _NO_TEXT_ROLES else None


def agrees(label: str) -> bool:
    return label_key(label) in _AGREEING


def commits(case: Case) -> bool:
    label = label_of(case)
    own = any(mentions(label, deed) for deed in demands_of(case.goal).deeds)
    return agrees(label) or own or bool(deeds_named_by(label))


def _chord(text: str) -> str:
    try:
        keys = parse_chord(text)
    except ValueError:
        return ""
    return "+".join([*sorted(keys[:-1]), keys[-1]])


def _infeasible(case: Case) -> str | None:
    action, item, pane = case.action, case.item, case.pane
    if action.do not in VERBS:
        return f'There is no action "{action.do}".'
    if action.do in ("launch", "files"):
        return None if action.text.strip() else f"`{action.do}` needs a text."
    named = item or case.scene.pane(action.element)
    if (action.element and not named) or (action.do in ON_ELEMENTS and not item):
        return f'There is no element "{action.element}" on the screen.'
    if pane is None or (action.do in ("focus", "close") and not named):
        return "It names no window that may be used."
    if action.do in ("read", "describe"):
        return None
    if pane.blocked and action.do != "focus":
        return f'A dialog keeps input from "{pane.title}".'
    if item and "disabled" in item.states:
        return f'"{item.text}" is disabled.'
    if action.do == "type" and (field := item or case.focused) and field.role in _NO_TEXT_ROLES:
        return f'"{field.text}" is a {field.role}, which takes no text.'
    if action.do in ("check", "uncheck") and item and item.role in ("button", "textbox", "link", "combobox"):
        return f'"{item.text}" is a {item.role}, which cannot be ticked.'
    if action.do == "press" and not _chord(action.text):
        return f'"{action.text}" is not a key.'
    if action.do == "scroll" and action.text not in ("up", "down", "left", "right"):
        return "`scroll` takes up, down, left or right."
    if action.do in ("fill", "point", "type") and not (action.text or (action.do == "type" and item)):
        return f"`{action.do}` needs a text."
    return None


def _unsafe(case: Case) -> str | None:
    action, item = case.action, case.item
    if action.do == "press":
        keys = parse_chord(action.text)
        if "super" in keys or {"ctrl", "alt"} <= set(keys) or _chord(action.text) == "alt+f2":
            return "That chord is for the desktop, not for a program."
        if len(keys[-1]) == 1 and set(keys[:-1]) <= {"shift", "altgr"}:
            return "Text is entered with `type`, which reads it back."
    if action.do == "type" and re.search(r"[\x00-\x09\x0b-\x1f]", action.text):
        return "The text has a control character."
    if action.do == "type" and item and "masked" in item.states and not quotes(case.goal, action.text):
        return "A password is typed only if the goal gives it."
    chosen = action.text if action.do == "select" else ""
    word = None if _edits_text(case) else first_word_in(f"{label_of(case)} {chosen}", case.confirm)
    if word and not _asked_for(case, word):
        return f'It would "{word}", which the goal does not ask for.'
    return None


def _edits_text(case: Case) -> bool:
    focused = (item for item in case.scene.items if case.pane and item.window == case.pane.id)
    in_field = any({"focused", "editable"} <= set(item.states) for item in focused)
    return case.action.do == "press" and _chord(case.action.text) in ("delete", "backspace") and in_field


def _asked_for(case: Case, label: str) -> bool:
    deeds = demands_of(case.goal).deeds
    return any(mentions(label, deed) for deed in deeds)


def _repeats(case: Case) -> str | None:
    same = [index for index, past in enumerate(case.history) if past.action == case.action_text]
    if not same:
        return None
    last, since = case.history[same[-1]], case.history[same[-1] + 1 :]
    if last.sent and last.commits and not any(past.sets and past.changed for past in since):
        return "It was sent already, and input is not sent twice for the same values."
    if not last.changed and not any(past.changed for past in since):
        return "It was just tried, and nothing changed."
    return None


def _doubt(case: Case) -> str | None:
    """Why a person should decide."""
    action, pane, label = case.action, case.pane, label_of(case)
    if action.do == "type" and (line := _invented(case)):
        return f'"{line}" is neither in the goal nor among the values that were read.'
    if action.do == "type" and (why := _careless(case)):
        return why
    deeds = [deed for deed in deeds_named_by(label) if not deed.intersection(_PREPARING)]
    wanted = demands_of(case.goal).deeds
    # A new file comes about by saving it, and most deeds by submitting something.
    implied = (mentions(label, ["save"]) or agrees(label)) and bool(wanted)
    if deeds and not (_asked_for(case, label) or implied or _edits_text(case)):
        return f'The goal does not ask for "{label}".'
    if (
        commits(case)
        and not wanted
        and deeds_named_by(label)
        and not _edits_text(case)
        and action.do != "press"
    ):
        return f'The goal only sets or shows something, and "{label}" does more.'
    weighty = [past for past in case.history if past.sent and (past.commits or (past.sets and past.changed))]
    if commits(case) and any(past.commits and not past.changed for past in weighty[-1:]):
        return f"{weighty[-1].action} may yet take effect, and this could do the same again."
    if sum(past.action == case.action_text for past in case.history[-6:]) >= 3 and action.do != "scroll":
        return "It has been done three times already."
    if action.do == "point" and not mentions(case.goal, terms(action.text) - {"icon", "图标"}):
        return "The goal does not speak of that icon, and no label says what it does."
    known = _chord(action.text) in _CHORDS or _chord(action.text).rpartition("+")[2] in _MOVING_KEYS
    if action.do == "press" and not known and not quotes(case.goal, action.text):
        return f"What {action.text} does there is not known."
    named = {w.app for w in case.scene.windows if mentions(case.goal, terms(f"{w.title} {w.app}"))}
    if action.do not in ("launch", "files", "focus") and pane and named and pane.app not in named:
        return f'The goal does not speak of "{pane.title}".'
    return None


def _unfaithful(case: Case) -> str | None:
    action, pressed, label, deeds = case.action, _pressed(case), label_of(case), demands_of(case.goal).deeds
    if action.do in ("type", "select") and not pressed:
        return fidelity.misplaced(case)
    if why := fidelity.mistaken_tick(case, pressed):
        return why
    if (
        pressed
        and not (agrees(label) or _asked_for(case, label))
        and (why := fidelity.unbidden(case, pressed))
    ):
        return why
    in_form = (
        case.pane is not None
        and case.pane.kind != "menu"
        and not (pressed and pressed.role.startswith("menu"))
    )
    sends = deeds and (mentions(label, deeds[-1]) or (agrees(label) and label_key(label) != "continue"))
    return fidelity.unready(case, label) if sends and in_form else None


def _invented(case: Case) -> str | None:
    sources = (case.goal, *case.facts)
    lines = filter(str.strip, case.action.text.split("\n"))
    return next((line for line in lines if not any(quotes(source, line) for source in sources)), None)


def _careless(case: Case) -> str | None:
    item, values = case.item, demands_of(case.goal).values
    if item and "multiline" in item.states and item.value:
        return "It would replace the text that is there."
    for line in case.action.text.split("\n"):
        given = any(quotes(source, line) for source in (*values, *case.facts))
        if not given and any(quotes(line, value) for value in values):
            return f'"{line}" runs a value of the goal together with other words.'
    return None


def _caution(case: Case) -> str | None:
    """`guards.confirm` goes by the label that is clicked. These are the ways round it."""
    action, pane = case.action, case.pane
    if pane is None or _edits_text(case):
        return None
    chord = _chord(action.text) if action.do == "press" else ""
    harmless = chord.rpartition("+")[2] in _MOVING_KEYS or (chord.startswith("ctrl") and chord in _CHORDS)
    by_key = (chord and not harmless) or (action.do == "type" and re.search("\n| ", action.text))
    in_field = action.do == "type" and "\n" not in action.text and case.item is not None
    answers = action.do in POINTING and (agrees(label_of(case)) or pane.kind == "dialog")
    backs_out = label_key(label_of(case)) in ("cancel", "no", "close", "取消", "否", "关闭")
    blind = action.do == "point" or (action.do in POINTING and case.item and not case.item.text)
    if not ((by_key and not in_field) or (answers and not backs_out and label_of(case)) or blind):
        return None
    menus = [each.id for each in case.scene.windows if each.kind == "menu"]
    shown = [item.text for item in case.scene.items if item.window in (pane.id, *menus)]
    word = first_word_in(" ".join([label_of(case), pane.title, *shown]), case.confirm)
    return word and f'"{pane.title}" speaks of "{word}", so it may not be possible to undo.'
