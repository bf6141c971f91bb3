"""From everything that matches a target to the one thing that is meant, or to the reason why not."""

from __future__ import annotations

from collections.abc import Sequence

from truehand.engine.locate.match import find_all, listing, near_misses, only_controls
from truehand.engine.run.endings import NotYet
from truehand.engine.screen.view import View
from truehand.engine.spec.target import Target
from truehand.model.screen import Element, Window, WindowKind
from truehand.model.windows import covers_of, is_dashboard, modal_over, window_name
from truehand.policies.popups import is_dialog

_FRAMED = (WindowKind.NORMAL, WindowKind.DIALOG)


class Missing(NotYet):
    """The target is not in view, perhaps only because its window is minimised or covered."""

    window: str | None = None


async def find_one(view: View, target: Target) -> Element:
    view = view.named(target.window)
    found = await find_all(view, target)
    if not found:
        raise await missing(view, target)
    return choose(view, target, only_controls(found))


def choose(view: View, target: Target, found: Sequence[Element]) -> Element:
    if len(found) > 1:
        found = _in_front(view, found) or found
        found = _spelled_alike(target, found) or found
    if len(found) > 1:
        raise NotYet(
            "ambiguous",
            f"{target.describe()} is on the screen {len(found)} times: {listing(found)}.",
            "Narrow it with `window`, `within`, `row`, `near`, `right_of`, `below`, `region` or `index`.",
            candidates=found,
        )
    return found[0]


async def missing(view: View, target: Target) -> NotYet:
    look, windows = view.look, view.windows
    if view.scope.name and not windows:
        titles = ", ".join(window_name(w) for w in look.stack if w.title and w.kind == WindowKind.NORMAL)
        return NotYet(
            "window_not_found",
            f'No window is named "{view.scope.name}". Open windows: {titles or "none"}.',
            "Start the program first, or use part of its title or its application's name.",
        )
    nearest = await near_misses(view, target)
    message = f"{target.describe()} is not on the screen."
    if nearest:
        message += f" The nearest: {listing(nearest)}."
    covers = [c for w in windows for c in covers_of(look.stack, w) if w.visible and c.kind != WindowKind.DOCK]
    # A menu that the job opened is where the target was sought, and not in its way.
    covers = [c for c in covers if not (c.kind == WindowKind.MENU and c.id in view.scope.known.opened)]
    cover = next((c for c in covers if c.kind != WindowKind.TOOLTIP), None) if view.scope.name else None
    if cover is not None:
        message += f" It may be under {window_name(cover)}."
        advice = "Close what covers the window, or add a popup rule for it."
        why = Missing("covered", message, advice, candidates=nearest, blocker=cover)
    elif view.scope.name is None and view.scope.only is None and (hidden := _hidden_programs(view)):
        advice = "If it is there, name its `window`, which is then brought to the front."
        why = Missing("not_found", message + hidden, advice, candidates=nearest)
    else:
        why = Missing(
            "not_found", message, "`truehand see` lists what can be read there.", candidates=nearest
        )
    why.window = view.scope.name
    return why


def _in_front(view: View, found: Sequence[Element]) -> list[Element]:
    """Matches in a menu or dialog that the job opened, or that blocked its window from the start.

    A person could mean no other. A dialog that has come by itself must not take a click by accident.
    """
    stack, known = view.look.stack, view.scope.known
    blockers = {modal_over(stack, element.window) for element in found if element.window}

    def leads(window: Window) -> bool:
        if window.id in known.opened:
            return (
                window.kind == WindowKind.MENU or window in blockers or (window.focused and is_dialog(window))
            )
        return window in blockers and window.focused and window.id in (known.at_start or ())

    front = [e for e in found if e.window and leads(e.window) and not modal_over(stack, e.window)]
    return [e for e in front if e.window and e.window.kind == WindowKind.MENU] or front


def _spelled_alike(target: Target, found: Sequence[Element]) -> list[Element]:
    """Those with the label's own capitals, such as the button "Export" under the heading "EXPORT"."""

    def letters(text: str) -> str:
        return "".join(filter(str.isalpha, text))

    return [e for e in found if letters(e.text) == letters(target.label)] if target.label else []


def _hidden_programs(view: View) -> str:
    """With no window named, nothing is raised. The program that the job has worked in is named alone."""
    stack, said = view.look.stack, dict[Window, str]()
    for window in (w for w in stack if w.kind == WindowKind.NORMAL and w.title and not is_dashboard(w)):
        others = [c for c in covers_of(stack, window) if c.client != window.client and c.kind in _FRAMED]
        if others or not window.visible:
            state = f"covered by {window_name(others[0])}" if window.visible else "minimised"
            said[window] = f" {window_name(window)} is {state}."
    own = [text for window, text in said.items() if window.id in view.scope.known.chosen]
    return "".join((own or list(said.values()))[:3])
