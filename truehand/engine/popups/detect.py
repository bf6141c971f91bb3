"""Recognises the popups that rules describe, and where each begins and ends."""

from __future__ import annotations

from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass, replace

from truehand.engine.conditions.seen import Seen
from truehand.engine.run.context import StepContext
from truehand.engine.screen import unlisted
from truehand.engine.screen.view import View
from truehand.engine.spec.condition import Condition
from truehand.engine.spec.settings import PopupRule, Settings
from truehand.model.geometry import Rect
from truehand.model.screen import Element, Node, Wanted, Window, WindowKind
from truehand.model.text import plain
from truehand.model.windows import belongs_to
from truehand.observers import inferred_windows
from truehand.observers.controls import panel_around
from truehand.observers.sight import Look
from truehand.policies.popups import MOST_LINES, is_dialog
from truehand.policies.scope import Scope


@dataclass(frozen=True, slots=True)
class Popup:
    rule: PopupRule
    window: Window
    view: View
    """Confined to the dialog, or to the overlay inside the window."""

    @property
    def key(self) -> tuple[int, str]:
        return (self.window.id, self.rule.name)

    @property
    def rect(self) -> Rect:
        panel = self.view.scope.panel
        return panel.moved(self.window.rect.x, self.window.rect.y) if panel else self.window.rect


async def popups_in(
    settings: Settings, look: Look, window: Window, rules: Sequence[PopupRule], panel: Rect | None = None
) -> AsyncIterator[Popup]:
    """`panel` is where an overlay was a moment ago. If its words are still there, no more is read."""
    if not window.visible or window.kind in (WindowKind.TOOLTIP, WindowKind.DESKTOP):
        return
    view = View(settings.base_dir, look, Scope(only=window.id))
    for rule in rules:
        unlisted_owner = rule.window is not None and look.snapshot.windows is None
        if rule.window is None or unlisted_owner or belongs_to(look.stack, window, [rule.window]):
            there = replace(view, scope=replace(view.scope, panel=panel))
            reading = await rule.when.read(there) if panel and _is_plain(rule.when) else None
            reading = reading if reading and reading.holds else await rule.when.read(view)
            owner = replace(view, scope=Scope(name=rule.window))
            if unlisted_owner and not (reading.holds and await unlisted.confined(owner, [*reading.evidence])):
                continue
            if reading.holds and (confined := await confine(view, window, reading.evidence)):
                yield Popup(rule, window, confined)


def _is_plain(when: Condition) -> bool:
    """Whether nothing outside the popup can bear on it."""
    return isinstance(when, Seen) and not when.is_narrowed


async def confine(view: View, window: Window, evidence: Sequence[Element]) -> View | None:
    """None if the words are only part of a document."""
    look = view.look
    inside = [element for element in evidence if element.source != "window"]
    if not evidence or any(e.node and "editable" in e.node.states for e in inside):
        return None
    if is_dialog(window) or window.kind == WindowKind.MENU or len(inside) < len(evidence):
        return view
    marked = Rect.around(element.rect for element in inside)
    panels = _enclosing_dialogs(inside[0].node, await look.nodes(window) or ())
    if look.snapshot.windows is None and (outline := await inferred_windows.around(look, marked)):
        panels.append(outline)
    if drawn := panel_around(look.frame, look.pixels(marked), look.pixels(window.rect)):
        panels.append(look.layout.to_desktop(drawn))
    for panel in panels:
        elements = await look.elements([window], Wanted(areas=(panel,), within=panel))
        if any(panel.contains(e.rect.center) and not e.rect.overlaps(marked) for e in elements):
            return replace(view, scope=replace(view.scope, panel=panel.moved(-window.rect.x, -window.rect.y)))
    elements = await look.elements([window], Wanted())
    if look.is_read(window) and len(elements) <= MOST_LINES:
        return view
    # A bar that is drawn on the window's own background: the rows round its words.
    band = Rect(0, marked.y - window.rect.y, window.rect.width, marked.height).grown(0, marked.height)
    return replace(view, scope=replace(view.scope, panel=band))


def _enclosing_dialogs(node: Node | None, nodes: Sequence[Node]) -> list[Rect]:
    by_ref, dialogs = {each.ref: each for each in nodes}, []
    while node is not None:
        if node.role in ("dialog", "alert"):
            dialogs.append(node.rect)
        node = by_ref.pop(node.parent or "", None)
    return dialogs


async def is_expected(step: StepContext | None, window: Window, view: View) -> bool:
    """Whether the running job is waiting for this very dialog, or has just seen it come."""
    if step is None:
        return False
    whole = view.scope.panel is None
    own_name = step.step.window if step.step.window != step.place.job.window else None
    if whole and own_name and plain(own_name) in plain(window.title):
        return True

    def inside(element: Element) -> bool:
        there = element.window is not None and element.window.id == window.id
        return there and (
            whole and is_dialog(window)
            if element.source == "window"
            else view.admits(element.window, element.rect)
        )

    if any(map(inside, step.run.expected)) and await _still_shows(view, step.run.expected):
        return True
    for watch in step.watches():
        for part in watch.sights():
            named = getattr(part, "window", None)
            if (
                belongs_to(view.look.stack, window, [named])
                if named
                else window in watch.scope.members(view.look.stack)
            ):
                reading = await part.read(view)
                if reading.answer and any(map(inside, reading.evidence)):
                    return True
    return False


async def _still_shows(view: View, expected: Sequence[Element]) -> bool:
    shown = await view.elements(Wanted(labels=tuple(element.text for element in expected)))
    texts = {element.text for element in shown} | {window.title for window in view.windows}
    return any(element.text in texts for element in expected)
