"""What a program said against an input."""

from __future__ import annotations

from collections.abc import Sequence

from truehand.engine.run.inputs import programs_of
from truehand.model.geometry import Rect
from truehand.model.screen import Element, Wanted, Window, WindowKind
from truehand.model.text import label_key
from truehand.observers.controls import panel_around
from truehand.observers.controls.fusion import is_control
from truehand.observers.sight import Look
from truehand.policies.popups import MOST_LINES, may_be_popup
from truehand.policies.proof.events import Programs
from truehand.policies.wording import complains, complaint_among


async def _in_dialogs(before: Look, after: Look, programs: Programs) -> str | None:
    """In the programs' windows that have opened between the two looks."""
    for window in _windows(after, programs):
        if not before.window(window.id) and may_be_popup(window, after.layout.bounds):
            lines = [line.text for line in await after.lines(window)]
            if len(lines) <= MOST_LINES and (said := complaint_among([*lines, window.title])):
                return said
    return None


async def complaint(
    before: Look, after: Look, programs: Programs, went: Sequence[Element] = ()
) -> str | None:
    """In a new dialog, or among a few new lines. Many are a new page, which may speak of anything.

    What lay under the panel of something that `went` is not new.
    """
    if said := await _in_dialogs(before, after, programs):
        return said
    for window in _windows(after, programs):
        old = before.window(window.id)
        if old is None or not after.frame.changes_since(before.frame, after.pixels(window.rect)):
            continue
        changes = await after.changes_since(before, window)
        read = await after.elements([window], Wanted(areas=changes))
        shown = [element for element in read if element.source != "accessibility"]
        if not after.is_read(window):
            shown = [element for element in shown if any(map(element.rect.overlaps, changes))]
        if not any(complains(element.text) for element in shown):
            continue
        # A line that stood anywhere before is not new, and one that has moved may have stood anywhere.
        earlier = Wanted(labels=tuple(element.text for element in shown))
        known = {label_key(line.text) for line in await before.lines(old, wanted=earlier)}
        known |= {label_key(element.text) for element in before.already_read([old])}
        area = before.pixels(old.rect)
        panels = [panel_around(before.frame, before.pixels(each.rect), area) for each in went if each.centers]
        new = [
            element.text
            for element in shown
            if label_key(element.text) not in known
            and before.shows(old, Rect.at(element.rect.center))
            and not any(panel and panel.overlaps(after.pixels(element.rect)) for panel in panels)
            and not (element.node and is_control(element.node))
        ]
        if len(new) <= MOST_LINES and (said := complaint_among(new)):
            return said
    return None


def _windows(look: Look, programs: Programs) -> list[Window]:
    speaking = [w for w in look.stack if w.visible and w.kind not in (WindowKind.MENU, WindowKind.TOOLTIP)]
    return [window for window in speaking if programs_of(look.stack, window) & programs]
