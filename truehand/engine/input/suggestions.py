"""The list or calendar that a field opens by itself, which would hide or swallow the next click."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

from truehand.engine.run.context import StepContext
from truehand.engine.run.endings import NotYet
from truehand.engine.run.judging import come_to_rest
from truehand.engine.run.pending import Typing
from truehand.engine.screen.view import View
from truehand.model.geometry import PixelBox, Rect
from truehand.model.screen import Element, Window, WindowKind
from truehand.model.windows import real_id
from truehand.observers import inferred_windows
from truehand.observers.same_picture import same_shape
from truehand.observers.sight import Look

_LISTS = (WindowKind.MENU, WindowKind.NOTIFICATION)
"""Chromium declares its suggestions a notification."""
_HANGS_WITHIN, _ROWS_HIDDEN = 16, 3
_CLOSES_WITHIN = 1.0


def popup_of(typing: Typing, look: Look) -> Window | None:
    """A list in a window of its own that has opened at the field."""
    for window in look.stack:
        own = window.kind in _LISTS and window.client == typing.window.client
        near = typing.field and typing.field.grown(_HANGS_WITHIN)
        hangs = window.rect.overlaps(near) if near else window.kind == WindowKind.MENU
        if own and hangs and window.visible and not typing.before.window(window.id):
            return window
    return None


async def panels(before: Look, look: Look, window: Window) -> list[Rect]:
    """What has opened in the window's own page."""
    came = await inferred_windows.came(before.frame, look.frame, perhaps=True)
    return [box for box in came if window.rect.contains(box.center)]


def hides_much(before: Look, look: Look, window: Window, field: Rect) -> bool:
    """A panel with a soft shadow has no outline to be known by, but it changes several rows of the page."""
    rows = before.pixels(field).height * _ROWS_HIDDEN
    changes = look.frame.changes_since(before.frame, look.pixels(window.rect))
    others = [box for box in changes if not look.pixels(field.grown(8)).encloses(box)]
    return (
        bool(others) and PixelBox.around(others).height > rows and sum(box.area for box in others) > rows**2
    )


async def close_popup(context: StepContext, typing: Typing) -> bool:
    """Such a list holds the keyboard, so Escape reaches it and not its dialog. It is tried once."""
    look = await context.look()
    if (popup := popup_of(typing, look)) is None:
        return False
    escape = partial(context.desk.desktop.input.chord, ("escape",), into=real_id(typing.window))
    await context.send(escape, counts=False)
    context.run.pending.note_typing(None)
    await context.desk.caught_up(typing.window, context.timeout)
    if (look := await context.look()).window(popup.id):
        await context.desk.stream.after(look.snapshot, _CLOSES_WITHIN)
    return True


async def leave_field(context: StepContext) -> None:
    """For a target that is covered: a page may draw its list some time after the last key."""
    pending = context.run.pending
    if (typing := pending.typing) is None or typing is not pending.unleft:
        return
    if (focused := (look := await context.look()).focused()) and focused.id != typing.window.id:
        return
    # Tab would choose from the list, and Escape might close the form.
    back = partial(context.desk.desktop.input.chord, ("shift", "tab"), into=real_id(typing.window))
    await context.send(back, counts=False)
    pending.note_typing(None)
    await come_to_rest(context, look, typing.window)


def may_hide(context: StepContext, look: Look, field: Element) -> bool:
    """By eye, a calendar or a list passes for the field that it lies over, so any change there is suspect."""
    typing = context.run.pending.typing
    if field.node or not (typing and typing.field and typing is context.run.pending.unleft):
        return False
    if typing.field.overlaps(field.rect) or typing.before.layout != look.layout:
        return False
    return not same_shape(typing.before.frame, look.frame, look.pixels(field.rect))


async def make_way(context: StepContext, look: Look, find: Callable[[View], Awaitable[Element]]) -> None:
    """Closes the list that the last typing opened, unless the target may be one of its entries."""
    typing = context.run.pending.typing
    if context.dry_run or typing is None or (popup := popup_of(typing, look)) is None:
        return
    for each in (look, typing.before):  # The list may be hiding the target.
        with suppress(NotYet):
            if (await find(context.view(each))).window == popup:
                return
            break
    else:
        return
    if await close_popup(context, typing):
        raise NotYet("covered", "A list of suggestions was closed.", passing=True)
