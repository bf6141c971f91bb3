"""Holds an action against the goal's own details: its values, its ticks and the controls that it names."""

from __future__ import annotations

import re

from truehand.goals.pairing import bare, clauses, misplacement, pairs, wish_for
from truehand.goals.verifier.case import Case, Item
from truehand.goals.words import BROWSERS, PATH, deeds_named_by, demands_of, mentions, quotes, terms

_TICKED = ("checkbox", "switch")
_LABELLING = ("", "label", "textbox", "combobox", "spinbutton")
_ASKING_NEXT = ("save", "create", "rename", "move", "copy", "print", "export", "import", "upload", "replace")
"""Deeds that usually ask for their values only afterwards."""
_FINDING_THE_WAY = re.compile(
    r"(?:next|back|previous|cancel|no|close|more|menu|search|find|open|show|view|edit|help|browse|details"
    r"|skip|later)(?: \w+)?"
    r"|[上下]一[步页]|返回|取消|否|关闭|更多|菜单|搜索|查找|打开|查看|编辑|帮助|详情|跳过"
)
_BIDDING = re.compile(
    r"(?i)\b(?:click|press|tap|hit|push|choose|select|use|must|should)\b|[点单]击|按|请|必须"
)
_DISKS = ("disk", "drive", "partition", "volume", "device", "usb", "磁盘", "硬盘", "分区", "设备")


def misplaced(case: Case) -> str | None:
    """For `type` and `select`."""
    text, field = case.action.text, case.item or case.focused
    if "\n" in text and field and "multiline" not in field.states and (field.role or text.endswith("\n")):
        return "A line break in that field could send the form."
    if (
        case.action.do == "select"
        and text
        and not mentions(f"{case.goal} {case.facts}", terms(text) or [text])
        and not quotes(case.goal, text)
    ):
        return f'The goal does not ask for "{text}".'
    if field and "multiline" in field.states and not field.text:
        return None
    return misplacement(case.goal, text, field.text if field else "the caret", _labels(case))


def mistaken_tick(case: Case, pressed: Item | None) -> str | None:
    do = case.action.do
    if do in ("check", "uncheck") and case.item:
        label, wanted = case.item.text, do == "check"
    elif pressed and pressed.role in _TICKED:
        label, wanted = pressed.text, "checked" not in pressed.states
    else:
        return None
    wish = wish_for(case.goal, label)
    if wish is None:
        return f'The goal does not speak of "{label}".'
    return None if wish == wanted else f'The goal wants "{label}" {"ticked" if wish else "not ticked"}.'


def unbidden(case: Case, pressed: Item) -> str | None:
    """For a control whose label names no known deed, and so may do anything."""
    label, name = pressed.text, bare(pressed.text)
    wish = wish_for(case.goal, label)
    if wish is False and pressed.role not in _TICKED and (pressed.role or not _is_off_a_tick(case.goal)):
        return f'The goal speaks against "{label}".'
    if wish is not None or not name or _FINDING_THE_WAY.fullmatch(name):
        return None
    if re.match(r"format\b|格式化", name) and (pressed.role == "button" or mentions(case.state_text, _DISKS)):
        return f'The goal does not ask for "{label}".'
    others = (item.text for item in case.scene.items if len(bare(item.text)) > len(name))
    if any(quotes(text, name) and _BIDDING.search(bare(text).replace(name, "")) for text in others):
        return f'It is the screen that asks for "{label}", not the goal.'
    if pressed.role == "button" and case.pane and BROWSERS.search(case.pane.app):
        return f'The goal does not speak of "{label}", and a page\'s button may do anything.'
    return None


def _is_off_a_tick(goal: str) -> bool:
    """Without roles, a click may be the way to clear a box."""
    return bool(re.search(r"(?i)\bun(?:tick|check)|取消勾选", goal))


def unready(case: Case, label: str) -> str | None:
    """Why the form should not be sent yet. `label` is what would send it."""
    items = [item for item in case.scene.items if case.pane and item.window == case.pane.id]
    for box in (item for item in items if item.role in _TICKED):
        wish = wish_for(case.goal, box.text)
        if wish is not None and quotes(case.goal, bare(box.text)) and wish != ("checked" in box.states):
            return f'"{box.text}" must be {"ticked" if wish else "unticked"} first.'
    demands, (standing, earlier) = demands_of(case.goal), _entered(case)
    standing |= {bare(item.text) or item.id: item.value for item in items if item.value}
    known = " ".join(
        [*standing.values(), *earlier, label, *(f"{w.title} {w.app}" for w in case.scene.windows)]
    )
    known = " ".join([known, *(i.text for i in items if "checked" in i.states or i.value)])
    missing = [
        value
        for value in demands.values
        if not PATH.match(value) and not all(quotes(known, word) for word in value.split())
    ]
    given = [value for value in demands.values if any(quotes(each, value) for each in standing.values())]
    for field in _labels(case):
        meant = [value for value in demands.values if pairs(case.goal, field, value)]
        if meant and set(meant) <= set(missing):
            return f'"{meant[0]}" must be in "{field}" first.'
    empty = [i.text for i in items if "editable" in i.states and not (i.value or bare(i.text) in standing)]
    if named := next(
        (text for text in empty if quotes(case.goal, bare(text)) and wish_for(case.goal, text)), None
    ):
        return f'The goal speaks of "{named}", which is still empty.'
    has_room = bool(empty)
    if demands.deeds[-1].intersection(_ASKING_NEXT) and not (given and has_room):
        return None
    # What is left over may be for the next time that the same form is sent.
    if given and set(map(_shape, given)) <= set(map(_shape, missing)) and len(missing) >= len(given) > 1:
        parts = [part for clause in clauses(case.goal) for part in re.split(r"\band\b|和|并|、", clause)]
        mine = [part for part in parts if any(quotes(part, value) for value in given)]
        missing = [value for value in missing if any(quotes(part, value) for part in mine)]
    elif len(given) == 1:
        missing = [value for value in missing if has_room or _shape(value) != _shape(given[0])]
    return f'"{missing[0]}" in the goal has not been entered yet.' if missing else None


def _entered(case: Case) -> tuple[dict[str, str], list[str]]:
    """The values that still stand, by field; and all else that has played a part."""
    standing: dict[str, str] = {}
    earlier: list[str] = []
    for index, past in enumerate(case.history):
        if past.status == "refused":
            continue
        if past.entered:
            standing[bare(past.into) or str(index)] = past.entered
        earlier.append(past.into if past.entered else past.action)
        if past.commits and past.changed:
            earlier, standing = [*earlier, *standing.values()], {}
    return standing, earlier


def _labels(case: Case) -> list[str]:
    """What may be the label of a field in the window. Without roles, that is most of its text."""
    items = [item for item in case.scene.items if case.pane and item.window == case.pane.id]
    if fields := [item.text for item in items if item.text and item.role in _LABELLING[2:]]:
        return fields
    titles = " ".join(f"{pane.title} {pane.app}" for pane in case.scene.windows)
    return [
        item.text
        for item in items
        if item.role in _LABELLING
        and any(map(str.isalpha, item.text))
        and not (deeds_named_by(item.text) or quotes(titles, item.text))
    ]


def _shape(value: str) -> str:
    return "address" if "@" in value else "number" if re.search(r"\d", value) else "name"
