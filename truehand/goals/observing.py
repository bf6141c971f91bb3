"""The screen as a goal may know it: without sensitive windows, terminals and Truehand's own."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from truehand.engine.run.context import StepContext
from truehand.engine.screen.inspect import Survey, annotate, survey
from truehand.goals.verifier.case import Item, Outline, Pane
from truehand.model.errors import DisplayUnavailable
from truehand.model.frame import Frame, Pixels, window_on
from truehand.model.screen import Element, Window, WindowKind
from truehand.model.text import plain
from truehand.model.windows import BACKDROP, belongs_to, lineage, modal_over
from truehand.observers.controls.fusion import TICK_ROLES, is_field
from truehand.observers.sight import Look
from truehand.policies import file_dialogs

_TERMINALS = re.compile(
    r"(?i)term|console|konsole|alacritty|kitty|^foot|tilix|rxvt|^st(?:-|$)|ghostty|ptyxis|kgx|guake|yakuake"
    r"|tilda|sakura|powershell|pwsh|^cmd(?:\.exe)?$|conhost|mintty|putty"
)
_OURS = re.compile(r"(?:^|[-–—·|] )Truehand(?![\w/-])")
_PASSING = (WindowKind.TOOLTIP, WindowKind.NOTIFICATION)


def off_limits(window: Window) -> bool:
    """Keys in a terminal are commands, and there or in the dashboard a goal could approve its own steps."""
    return bool(_TERMINALS.search(window.app) or _OURS.search(window.title))


@dataclass(frozen=True, slots=True)
class Observation:
    look: Look
    seen: Survey
    scene: Outline

    def window(self, pane_id: str) -> Window | None:
        return next((window for window in self.look.stack if pane_id_of(window) == pane_id), None)

    def elements_in(self, window: Window) -> list[Element]:
        return [e for e in self.seen.elements.values() if e.window and e.window.id == window.id]

    def is_file_dialog(self, window: Window | None) -> bool:
        """Where windows cannot be listed, the one that stands for the whole screen never is."""
        return bool(window and window.id >= 0 and file_dialogs.is_file_dialog(self.elements_in(window)))

    @property
    def choosing_file(self) -> bool:
        return any(map(self.is_file_dialog, self.seen.windows))

    def name_of(self, window: Window) -> str | None:
        """For a step's `window`: its program's main window, by the part of the title that lasts."""
        stack = self.look.stack
        mains = [w for w in stack if w.kind == WindowKind.NORMAL and w.parent is None and w.title]
        owner = lineage(stack, window)[-1]
        owner = owner if owner in mains else next((w for w in mains if w.client == window.client), owner)
        ending = re.split(r" [-–—] ", owner.title)[-1]
        alone = sum(plain(ending) in plain(each.title) for each in mains) == 1
        return (ending if alone and plain(ending) in plain(owner.app) else owner.title.lstrip("*")) or None

    def picture(self, *, marked: bool) -> Survey:
        """Blank but for the windows of the scene."""
        source, layout = self.seen.frame, self.seen.frame.layout
        pixels: Pixels = source.crop()
        whole, pixels[:] = pixels.copy(), 40
        for window in reversed([w for w in self.look.stack if w.visible and w.id != BACKDROP]):
            box = layout.to_pixels(window.outer).clip(source.box)
            if box.area:
                shown = self.scene.pane(pane_id_of(window))
                window_on(pixels, source.box, box)[:] = window_on(whole, source.box, box) if shown else 40
        blanked = replace(self.seen, frame=Frame.of(pixels, layout))
        return replace(blanked, frame=Frame.of(annotate(blanked), layout)) if marked else blanked


async def observe(context: StepContext) -> Observation:
    await context.take_turn()
    look = await context.look()
    if await context.make_way(look):
        look = await context.look()
    if trouble := await context.desk.trouble(look):
        raise DisplayUnavailable(f"Display unavailable: {trouble}.", "Unlock or wake the screen.")
    return await observation_of(context, look)


async def observation_of(context: StepContext, look: Look) -> Observation:
    services, allowed = context.run.services, context.settings.guards.windows
    usable = {
        window.id
        for window in context.view(look).windows
        if window.kind not in _PASSING
        and window.id != BACKDROP
        and not any(map(off_limits, lineage(look.stack, window)))
        and not services.redactor.is_sensitive(look, window)
        and (allowed is None or belongs_to(look.stack, window, allowed))
    }
    everything = await survey(look, None, services.redactor, services.listed)
    # A field that only the detector sees is named by its label, which is listed.
    listed = {key: e for key, e in everything.elements.items() if e.source != "shape"}
    elements = {key: e for key, e in listed.items() if e.window and e.window.id in usable}
    seen = Survey(everything.frame, tuple(w for w in everything.windows if w.id in usable), elements)
    drawn = [e for e in everything.elements.values() if e.source == "shape"]
    return Observation(look, seen, outline_of(seen, drawn))


def outline_of(seen: Survey, drawn: Sequence[Element] = ()) -> Outline:
    """`drawn` are the fields that only the detector sees."""
    captions = {(e.text, e.window): e.role or "" for e in drawn if e.text}
    unlisted = {e.window.id: e.window for e in seen.elements.values() if e.window and e.window.id < 0}
    panes = tuple(
        Pane(pane_id_of(w), w.title, w.app, w.kind.value, w.focused, bool(modal_over(seen.windows, w)))
        for w in (*seen.windows, *unlisted.values())
    )
    fields = {e.node.ref for e in seen.elements.values() if e.node and e.source != "ocr" and is_field(e.node)}
    items = [
        _item(element_id, element, captions.get((element.text, element.window), ""))
        for element_id, element in seen.elements.items()
        if not (
            element.source == "ocr" and element.node and element.node.ref in fields and element.node.value
        )
    ]
    return Outline(panes, tuple(items))


def _item(element_id: str, element: Element, caption_of: str) -> Item:
    node, window = element.node, pane_id_of(element.window) if element.window else ""
    if node is None:
        pressed = element.role in ("button", "tab", *TICK_ROLES)
        role, states = (element.role or "", tuple(sorted(element.states))) if pressed else ("", ())
        return Item(element_id, element.text, role, states, window=window, caption_of=caption_of)
    value = None if "masked" in node.states else node.value
    return Item(element_id, element.text, node.role, tuple(sorted(node.states)), value, window)


def pane_id_of(window: Window) -> str:
    return f"w{window.id}" if window.id >= 0 else "screen"
