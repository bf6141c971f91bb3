"""The clicks that go down a menu to a command become one `menu` step."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

from truehand.engine.locate import menus
from truehand.engine.locate.describe import Written, finds
from truehand.model.screen import Element, WindowKind
from truehand.policies.steady_text import tidy
from truehand.recorder.drafts import Draft, joined
from truehand.recorder.playback import Playback

_CLOSES_WITHIN = 1.5


async def join_menus(playback: Playback, drafts: Sequence[Draft]) -> list[Draft]:
    done: list[Draft] = []
    rest = list(drafts)
    while rest:
        path = await _path(playback, rest)
        walked, following = rest[: len(path)], rest[len(path) :]
        # A lone item is one of a menu that the step before opened, such as a context menu.
        opened = bool(done) and done[-1].verb in ("right_click", "press") and _is_item(rest[0])
        until = following[0].start if following else math.inf
        if len(path) > (not opened) and await _closes_menu(playback, walked[-1], until):
            done.append(joined(walked, {"menu": _written(path)}))
            rest = following
        else:
            done.append(rest.pop(0))
    return done


async def _path(playback: Playback, drafts: Sequence[Draft]) -> list[Written]:
    """As far as the drafts go down one menu, with each item found as the `menu` step finds it."""
    path: list[Written] = []
    for index, draft in enumerate(drafts):
        item = draft.element
        if item is None or list(draft.keys) not in (["click"], ["hover"]) or item.role == "combobox":
            break
        view, find = playback.view_before(draft), menus.first_item
        if path and not _is_item(draft):
            break
        if path and draft.window.kind == WindowKind.MENU:
            if draft.window.id == drafts[index - 1].window.id:
                break
            view = replace(view, scope=replace(view.scope, only=draft.window.id))
        elif path and (parent := drafts[index - 1].element):
            find = menus.Opening(parent, playback.view_before(drafts[0]).look).find
        names = _names(draft, item)
        name = await anext((name for name in names if await finds(view, name, item, find)), None)
        if name is None:
            break
        path.append(name)
    return path


def _is_item(draft: Draft) -> bool:
    in_page = draft.element is not None and draft.element.role in ("menu", "menuitem")
    return draft.window.kind == WindowKind.MENU or in_page


def _names(draft: Draft, item: Element) -> list[Written]:
    """A twin outside the menu does not count, so the bare label may do where a click needed more."""
    own = draft.keys[draft.verb]
    is_steady = isinstance(own, str) or own.keys() & {"text", "name"}
    return [tidy(item.text), own] if is_steady and item.text.strip() else [own]


async def _closes_menu(playback: Playback, last: Draft, until: float) -> bool:
    """An item that leaves its menu open may be only another menu, which the step would fail at."""
    later = playback.timeline.between(last.start, min(until + 0.2, last.end + _CLOSES_WITHIN))
    if last.verb != "click" or last.element is None or not later:
        return False
    return not await menus.still_shows(playback.look(later[-1]), last.element) or (
        last.window.kind == WindowKind.MENU and any(not each.window(last.window.id) for each in later)
    )


def _written(path: Sequence[Written]) -> str | list[Written]:
    labels = [item for item in path if isinstance(item, str) and ">" not in item]
    return " > ".join(labels) if len(labels) == len(path) else list(path)
