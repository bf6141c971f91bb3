"""Finds an open file dialog, and the button that opens one."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass

from truehand.engine.locate.choose import choose, missing
from truehand.engine.locate.fields import find_field
from truehand.engine.locate.match import find_all, only_controls
from truehand.engine.run.endings import NotYet
from truehand.engine.screen.view import View
from truehand.engine.spec.target import Target
from truehand.model.geometry import Rect
from truehand.model.screen import Element, Wanted, Window, WindowKind
from truehand.model.windows import modal_over, window_name
from truehand.observers import inferred_windows
from truehand.observers.sight import Look
from truehand.policies import file_dialogs, layout
from truehand.policies.file_dialogs import Mode
from truehand.policies.popups import is_dialog


@dataclass(frozen=True, slots=True)
class FileDialog:
    window: Window
    mode: Mode | None
    """None if it does not say."""
    name_label: str | None


async def find_dialog(view: View) -> FileDialog:
    view.check_one_program()
    look, focused = view.look, view.look.focused()
    framed = [w for w in view.windows if w.visible and w.kind in (WindowKind.NORMAL, WindowKind.DIALOG)]
    # With no window named, only the one in front can be meant.
    windows = [w for w in framed if w == focused or (view.scope.name and is_dialog(w))]
    for window in (each for each in windows if not modal_over(look.stack, each)):
        if file_dialogs.is_file_dialog(lines := await lines_of(look, window)):
            mode, label = file_dialogs.mode_of(window.title, lines), file_dialogs.name_label(lines)
            return FileDialog(window, mode, label)
    other = next(filter(is_dialog, windows), None)
    raise NotYet(
        "not_found",
        f"{window_name(other)} is no file dialog." if other else "No file dialog is open.",
        "Open it in the step before, or name the control that opens it with `from`.",
    )


async def lines_of(look: Look, window: Window) -> list[Element]:
    """Where windows cannot be listed, those of the outline round a Cancel button."""
    lines = await look.elements([window])
    if look.snapshot.windows is not None:
        return lines
    for box in sorted(await inferred_windows.outlines(look.frame), key=lambda box: box.area):
        if file_dialogs.is_file_dialog(inside := [line for line in lines if box.encloses(line.rect)]):
            return inside
    return []


async def accept_button(view: View, dialog: FileDialog) -> Element:
    window = view.look.window(dialog.window.id)
    if button := window and file_dialogs.accept_button(await lines_of(view.look, window)):
        return button
    raise NotYet("not_found", f"{window_name(dialog.window)} shows no button to confirm with.")


async def opener(view: View, target: Target) -> Element:
    """The Browse button that the target labels, or else the target itself."""
    view = view.named(target.window)
    found = only_controls(await find_all(view, target))
    if not found:
        raise await missing(view, target)
    named = choose(view, target, found)
    if file_dialogs.is_browse_button(named.text) or (named.source == "both" and named.role == "button"):
        return named
    return await _browse_button(view.look, named) or named


async def is_upload(view: View, label: Target) -> bool:
    """Whether the label names a Browse button, with no field of its own to type a path into."""
    try:
        button = await opener(view, label)
    except NotYet:
        return False
    if not file_dialogs.is_browse_button(button.text):
        return False
    with suppress(NotYet):
        field = (await find_field(view, label)).rect
        return not (layout.same_row(field, button.rect) and field.right <= button.rect.x)
    return True


async def row_of(look: Look, control: Element) -> list[Element]:
    """The lines beside a control, and just under it."""
    window, rect = look.window(control.window.id) if control.window else None, control.rect
    if window is None:
        return []
    area = Rect(window.rect.x, rect.y, window.rect.width, 3 * rect.height)
    return [e for e in await look.elements([window], Wanted(areas=(area,))) if e.rect.overlaps(area)]


async def _browse_button(look: Look, label: Element) -> Element | None:
    """The next words right of the label, or else under it, or those inside the control that it names."""
    lines = [e for e in await row_of(look, label) if e.source != "accessibility" and e.rect != label.rect]
    inside = [e for e in lines if label.rect.contains(e.rect.center)]
    right = [e for e in lines if layout.stands(e.rect, "right_of", label.rect)]
    below = [e for e in lines if layout.same_column(e.rect, label.rect) and e.rect.y >= label.rect.bottom]
    nearest = min(
        inside or right or below, key=lambda e: (layout.gap(e.rect, label.rect), e.rect.x), default=None
    )
    return nearest if nearest and file_dialogs.is_browse_button(nearest.text) else None
