"""Finds what the screen would have shown if a step had been cancelled, so that no check passes on that."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from truehand.engine.locate.menus import still_shows
from truehand.model.screen import Element, WindowKind
from truehand.policies.popups import is_dialog
from truehand.recorder import wording
from truehand.recorder.drafts import Draft
from truehand.recorder.playback import Playback
from truehand.recorder.timeline import Moment


@dataclass(frozen=True, slots=True)
class WayBack:
    moment: Moment | None
    """From before the step's dialog, menu or page opened. None if it was open from the start."""


def is_backing_out(draft: Draft) -> bool:
    return draft.verb == "close" or draft.keys.get("press") == "escape" or wording.backs_out(draft.label)


async def way_back_from(playback: Playback, drafts: Sequence[Draft], after: Moment) -> WayBack | None:
    """None if the last step had no way back, or is one itself."""
    draft, timeline = drafts[-1], playback.timeline
    if is_backing_out(draft):
        return None
    window, look = draft.window, playback.view_before(draft).look
    earlier = [timeline.before(each.start) for each in reversed(drafts[:-1])]
    buttons = [each for each in await look.elements([window]) if wording.backs_out(each.text)]
    if window.kind == WindowKind.MENU or is_dialog(window):
        if is_dialog(window) and not buttons and _only_acknowledges(drafts):
            return None
        return WayBack(next((each for each in earlier if not each.window(window.id)), None))

    async def shows(moment: Moment, button: Element) -> bool:
        return await still_shows(playback.look(moment), button)

    for button in buttons:  # A dialog or a form inside the window is known by its Cancel button.
        if not await shows(after, button):
            return WayBack(await anext((each for each in earlier if not await shows(each, button)), None))
    return None


def _only_acknowledges(drafts: Sequence[Draft]) -> bool:
    draft = drafts[-1]
    worked_in_it = any(each.window.id == draft.window.id for each in drafts[:-1])
    return not worked_in_it and (wording.acknowledges(draft.label) or draft.keys.get("press") == "enter")
