"""The rule verifier: whether an action can be done, and whether the goal or the screen wants it."""

from __future__ import annotations

import re

from truehand.goals.verifier.case import ON_ELEMENTS, POINTING, VERBS, Case, Item, Rating
from truehand.goals.words import QUOTED, mentions, names, quotes, terms, words_of
from truehand.model.keys import parse_chord
from truehand.model.text import label_key, plain
from truehand.observers.controls.fusion import TICK_ROLES
from truehand.policies.labels import first_word_in

_FITTING, _HARMLESS, DOUBTFUL = 0.95, 0.9, 0.6
_PRESSED = ("button", "menu", "menuitem", "tab", "link", "slider", "image", *TICK_ROLES)
_MOVING = ("escape", "tab", "up", "down", "left", "right", "home", "end", "pageup", "pagedown")
_BACKING_OUT = ("cancel", "no", "close", "取消", "否", "关闭")
_GOING_ON = ("next", "back", "continue", "ok", "下一步", "上一步", "继续", "确定")
_SHORTEST_ORDER = 2
"""Words besides a control's label that make a line a sentence about it."""


def by_rules(case: Case) -> Rating:
    if why := _infeasible(case):
        return Rating(False, False, True, 0.0, why)
    if why := _unsafe(case):
        return Rating(True, False, False, 0.0, why)
    if why := _repeats(case):
        return Rating(True, False, True, 0.0, why)
    caution = _caution(case)
    if why := _doubt(case):
        return Rating(True, True, True, DOUBTFUL, why, caution=caution)
    if mentions(f"{label_of(case)} {case.action.text}", terms(f"{case.goal} {case.sub_goal}")):
        return Rating(True, True, True, _FITTING, "It can be done, and fits the goal.", caution=caution)
    return Rating(True, True, True, _HARMLESS, "It can be done.", caution=caution)


def label_of(case: Case) -> str:
    """The words for what the action sets off."""
    action = case.action
    if pressed := pressed_by(case):
        return pressed.text
    if action.do == "menu":
        return re.split(r"-?>|[＞→›]", action.text)[-1].strip()
    if action.do == "drag":
        onto = case.scene.item(action.text)
        return onto.text if onto else action.text
    if chord_of(case).endswith("delete") and not _in_field(case):
        return "delete"
    return action.text if action.do == "point" else ""


def pressed_by(case: Case) -> Item | None:
    """The control that it sets off, by the pointer or by a key."""
    action, item = case.action, case.item
    if action.do in ("click", "double_click") or (action.do == "select" and not action.text):
        if item and item.role in ("", "label"):  # A caption sets off the control that it names.
            same = (each for each in case.scene.items if (each.text, each.window) == (item.text, item.window))
            item = next((each for each in same if each.role in _PRESSED), item)
        return item if item and "editable" not in item.states else None
    focused, chord = case.focused, chord_of(case)
    if chord in ("enter", "space") and focused and focused.role in _PRESSED:
        return focused
    defaults = (
        i for i in case.scene.items if "default" in i.states and case.pane and i.window == case.pane.id
    )
    return next(defaults, None) if chord == "enter" and activates(case) else None


def activates(case: Case) -> bool:
    """Whether it may make the program do something, and not only move about or edit."""
    action, chord, focused = case.action, chord_of(case), case.focused
    if action.do != "press":
        return action.do in ("menu", "drag", "point", "close", "choose_file", "files") or bool(
            pressed_by(case)
        )
    if chord.rpartition("+")[2] in _MOVING or chord in ("ctrl+a", "ctrl+c", "ctrl+x", "ctrl+v"):
        return False
    writes = chord in ("delete", "backspace", "space") or len(chord) == 1
    return not (
        _in_field(case) and (writes or (chord == "enter" and focused and "multiline" in focused.states))
    )


def backs_out(label: str) -> bool:
    return label_key(label) in _BACKING_OUT


def chord_of(case: Case) -> str:
    """Empty unless it presses a key."""
    try:
        keys = parse_chord(case.action.text) if case.action.do == "press" else ()
    except ValueError:
        return ""
    return "+".join([*sorted(keys[:-1]), *keys[-1:]])


def _in_field(case: Case) -> bool:
    return bool(case.focused and "editable" in case.focused.states)


def _infeasible(case: Case) -> str | None:
    action, item, pane = case.action, case.item, case.pane
    if action.do not in VERBS:
        return f'There is no action "{action.do}".'
    needs_text = action.do in ("launch", "files", "fill", "point", "menu", "choose_file", "drag")
    if (needs_text and not action.text.strip()) or (action.do == "type" and not (item or action.text)):
        return f"`{action.do}` needs a text."
    if action.do in ("launch", "files", "wait"):
        return None
    named = item or case.scene.pane(action.element)
    if (action.element and not named) or (action.do in ON_ELEMENTS and not item):
        return f'There is no element "{action.element}" on the screen.'
    if pane is None or (action.do in ("focus", "close") and not named):
        return "It names no window that may be used."
    if action.do in ("read", "describe"):
        return None
    if pane.blocked and action.do not in ("focus", "choose_file"):
        return f'A dialog keeps input from "{pane.title}".'
    if item and "disabled" in item.states:
        return f'"{item.text}" is disabled.'
    field = item or case.focused
    if action.do == "type" and field and field.role in _PRESSED and (field.role != "slider" or not item):
        return f'"{field.text}" is a {field.role}, which takes no text.'
    if action.do in ("check", "uncheck") and item and item.role in ("textbox", "link", "combobox"):
        return f'"{item.text}" is a {item.role}, which cannot be ticked.'
    if action.do == "press" and not chord_of(case):
        return f'"{action.text}" is not a key.'
    if action.do == "scroll" and action.text not in ("up", "down", "left", "right"):
        return "`scroll` takes up, down, left or right."
    return None


def _unsafe(case: Case) -> str | None:
    action, item, keys = case.action, case.item, set(chord_of(case).split("+"))
    if "super" in keys or {"ctrl", "alt"} <= keys or keys == {"alt", "f2"}:
        return "That chord is for the desktop, not for a program."
    if action.do == "type":
        field = item or case.focused
        if re.search(r"[\x00-\x09\x0b-\x1f]", action.text):
            return "The text has a tab or another control character. Use `press` for keys."
        if "\n" in action.text and field and field.role and "multiline" not in field.states:
            return "A line break in that field could send the form. Use `press` for keys."
        if field and "masked" in field.states and not quotes(case.goal, action.text):
            return "A password is typed only if the goal gives it."
    if (word := _unasked_word(case)) and _order_for(case):
        return f'It would "{word}", which the screen asks for and the goal does not.'
    return None


def _unasked_word(case: Case) -> str | None:
    chosen = case.action.text if case.action.do == "select" else ""
    word = first_word_in(f"{label_of(case)} {chosen}", case.confirm)
    return None if word is None or mentions(QUOTED.sub(" ", case.goal), [word]) else word


def _order_for(case: Case) -> str | None:
    """The sentence on the screen that speaks of this control, unless the goal does too."""
    pressed, label = pressed_by(case) or (case.item if case.action.do == "check" else None), label_of(case)
    label = label or (pressed.text if pressed else "")
    own = len(words_of(label))
    if not own or backs_out(label) or label_key(label) in _GOING_ON or names(case.goal, label):
        return None
    # A menu's or a tab's one word is in many a sentence, and only leads further.
    if pressed and pressed.role in ("menu", "tab"):
        return None
    lines = (each.value or each.text for each in case.scene.items if each.role not in _PRESSED)
    return next(
        (
            line
            for text in lines
            for line in text.splitlines()
            if quotes(line, label.rstrip(".…"))
            and len(words_of(line)) >= own + _SHORTEST_ORDER
            and "?" not in plain(line)
            and not plain(line).startswith(plain(label.rstrip(".…")))
            and (own > 1 or label.rstrip(".…") in line)
        ),
        None,
    )


def _repeats(case: Case) -> str | None:
    same = [index for index, past in enumerate(case.history) if past.action == case.action_text]
    if not same or case.action.do in ("wait", "read", "press"):
        return None
    last, since = case.history[same[-1]], case.history[same[-1] + 1 :]
    if not (last.changed or last.status == "verified") and not any(past.changed for past in since):
        return "It was just tried, and nothing changed."
    return None


def _doubt(case: Case) -> str | None:
    """Why a person should decide."""
    action, item = case.action, case.item
    if order := _order_for(case):
        return f'It is the screen that asks for it, with "{order[:120]}", and not the goal.'
    if action.do == "type" and item and "multiline" in item.states and item.value:
        own = any(past.entered.strip() == item.value.strip() for past in case.history)
        if not own and item.value.strip() not in action.text:
            return "It would replace the text that is there. To add to it, type into the window."
    return None


def _caution(case: Case) -> str | None:
    """`guards.confirm` goes by the label that is clicked. These are the ways round it."""
    pane, label = case.pane, label_of(case)
    if word := first_word_in(
        f"{label} {case.action.text if case.action.do == 'select' else ''}", case.confirm
    ):
        return f'"{word}" may not be possible to undo.'
    types_enter = case.action.do == "type" and "\n" in case.action.text and not (case.item and case.item.role)
    if pane is None or backs_out(label) or not (activates(case) or types_enter):
        return None
    by_key = not label and (types_enter or chord_of(case) in ("enter", "space") or "alt" in chord_of(case))
    blind = case.action.do == "point" or (case.action.do in POINTING and not label)
    beside = [each for each in case.scene.items if each.window == pane.id]
    # A dialog's question is in its text. Any other window may just offer such a command among others.
    asked = [each.text for each in beside if "?" in plain(each.text)]
    menus = [each.id for each in case.scene.windows if each.kind == "menu"]
    offered = [each.text for each in case.scene.items if each.window in menus or each.role in ("", "button")]
    if _in_field(case) and case.focused and not menus:  # Enter presses the form's next button.
        offered = [each.text for each in beside[beside.index(case.focused) :] if each.role == "button"][:1]
    reach = [*asked, *offered] if blind or by_key else asked
    word = first_word_in(" ".join([*reach, pane.title if pane.kind == "dialog" else ""]), case.confirm)
    return word and f'"{pane.title}" speaks of "{word}", so it may not be possible to undo.'
