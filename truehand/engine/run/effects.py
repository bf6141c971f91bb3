"""What came of an unchecked input, as far as the screen showed by the next input or check."""

from __future__ import annotations

import asyncio
import re
from dataclasses import replace

from truehand.engine.run.complaints import complaint
from truehand.engine.run.context import StepContext
from truehand.engine.run.inputs import programs_of
from truehand.engine.run.pending import Scenery
from truehand.model.geometry import PixelBox, Rect
from truehand.model.screen import Element, Node, Wanted, Window, WindowId, WindowKind
from truehand.observers.click_effect import Click, reacted, stands_out
from truehand.observers.controls.fusion import is_control, is_field
from truehand.observers.same_picture import same_shape
from truehand.observers.sight import Look
from truehand.policies.attribution import Unchecked
from truehand.policies.proof.events import Programs

_PASSING = (WindowKind.TOOLTIP, WindowKind.NOTIFICATION)
_CHOICES = ("tab", "listitem", "cell", "radio", "document")
_CLOCK = re.compile(r"\d:\d\d:\d\d")
_LINE = 14
_NEIGHBOURS = 6


async def scenery_of(context: StepContext) -> Scenery | None:
    before, window, seen = context.baseline.look, context.trace.window, context.run.last_seen
    if before is None or window is None or seen is None:
        return None
    after = seen[0]
    if context.pressed and (current := after.window(window.id)):
        await after.nodes(current)
    sets_value, moving = context.step.checks_itself, context.desk.animations()
    must_react = context.pressed is not None and (not sets_value or context.step.verb == "select")
    return Scenery(before.frozen(), after.frozen(), window, context.pressed, sets_value, must_react, moving)


async def look_back(context: StepContext) -> None:
    """By the time of the next input or check, the program has had its say."""
    run, own_input = context.run, context.trace.input_sent
    latest = context.baseline.look if own_input else run.last_seen and run.last_seen[0]
    for sent in run.pending.unchecked:
        if scenery := sent.scenery:
            sent.scenery, others = None, run.services.inputs.others(sent.sent, context.run_id)
            disturbed = any(o.programs is None or o.programs & sent.facts.programs for o in others)
            looks = [scenery.after, *([latest] if latest else [])]
            sent.opened = {w.id for look in looks for w in _opened(scenery.before, look)}
            sent.facts = await _facts(context, sent.facts, scenery, looks, disturbed)
        if own_input and latest and (window := context.trace.window):
            menus = [w.id for w in latest.stack if w.kind == WindowKind.MENU and not context.pressed]
            if sent.opened & {window.id, *menus}:
                programs = sent.facts.programs and sent.facts.programs | context.programs
                sent.facts = replace(sent.facts, led_on=True, inert=False, programs=programs)


async def _facts(
    context: StepContext, facts: Unchecked, scenery: Scenery, looks: list[Look], disturbed: bool
) -> Unchecked:
    """`disturbed` means that the second of the `looks` may show someone else's doing."""
    before, pressed, target = scenery.before, scenery.pressed, context.pressed
    at_caret = context.step.verb == "type" and context.trace.input_sent and target is None
    button = (
        scenery.must_react and _is_button(context, scenery, at_caret) and not _was_chosen(scenery, looks[-1])
    )
    effects = [
        await _reacted(scenery, look, facts.programs, target) for look in looks[: 2 - disturbed] if button
    ]
    brought = target is not None and not same_shape(before.frame, looks[-1].frame, before.pixels(target.rect))
    if target and pressed and target.rect.overlaps(pressed.rect):
        brought = brought and any(effects)
    focused = pressed is not None and not button and context.trace.input_sent and target is None
    led_on = brought or focused or (at_caret and (pressed is None or any(effects)))
    opened_form = context.step.checks_itself and context.trace.input_sent and brought
    said = None
    for look in () if scenery.sets_value or opened_form or context.run.is_rule else looks:
        said = said or await complaint(before, look, facts.programs)
    return replace(facts, inert=button and not any(effects), complaint=said, led_on=led_on)


def _is_button(context: StepContext, scenery: Scenery, at_caret: bool) -> bool:
    """Whether the click was meant to do something, and not only to place the focus."""
    pressed, window = scenery.pressed, scenery.window
    assert pressed is not None
    under = pressed
    if pressed.source == "position":
        there = (e for e in scenery.before.already_read([window]) if _covers(e, pressed.rect))
        if (found := next(there, None)) is None:
            return False
        under = found
    if node := under.node:
        activates = node.role in ("label", "heading") and not window.focused
        return not (is_field(node) or node.role in _CHOICES or activates)
    keys_follow = context.trace.input_sent and context.pressed is None
    only_way_in = keys_follow and scenery.before.snapshot.windows is None and context.scope.name
    return not (at_caret or only_way_in)


def _covers(element: Element, spot: Rect) -> bool:
    return (element.node.rect if element.node else element.rect.grown(element.rect.height)).contains(
        spot.center
    )


async def _reacted(scenery: Scenery, after: Look, programs: Programs, next_target: Element | None) -> bool:
    before, window, pressed = scenery.before, scenery.window, scenery.pressed
    assert pressed is not None

    def arrangement(look: Look) -> set[tuple[WindowId, str, Rect]]:
        own = (w for w in look.stack if w.visible and programs_of(look.stack, w) & programs)
        return {(w.id, w.title, w.rect) for w in own if w.kind != WindowKind.TOOLTIP}

    foreign = [] if programs else _opened(before, after)
    if foreign or arrangement(before) != arrangement(after):
        return True
    old, new, told = before.known_nodes(window), after.known_nodes(window), []
    if old and new and not (old.unread or new.unread):
        states = [
            {(n.role, n.name, n.value, n.states - {"focused", "default"}) for n in nodes if _tells(n)}
            for nodes in (old, new)
        ]
        if states[0] != states[1]:
            return True
        told = [before.pixels(node.rect) for node in old if _shows_only_its_state(node)]
    if before.has_read([window]) and not before.is_read(window):
        # A clock that ticks, and the labels round the one pressed, bear on what counts as a reaction.
        near = pressed.rect.grown(_NEIGHBOURS * pressed.rect.height)
        await before.elements([window], Wanted(areas=(near, *await after.changes_since(before, window))))
    ignored = [e.rect.grown(e.rect.height) for e in before.already_read([window]) if _CLOCK.search(e.text)]
    ignored += [
        w.outer.grown(8)
        for look in (before, after)
        for w in look.stack
        if w.visible and (w.kind in _PASSING or look.cover_of(window, w.outer) == w)
        if w.kind == WindowKind.TOOLTIP or not programs_of(look.stack, w) & programs
    ]
    label = before.pixels(pressed.rect)
    line = max(label.height, before.pixels(Rect(0, 0, _LINE, _LINE)).height) if pressed.centers else _LINE
    icon = pressed.node is None and (pressed.source != "ocr" or len(pressed.text) < 2)
    click = Click(
        label, line, may_toggle=icon, activates=not window.focused, others=_other_labels(scenery), told=told
    )
    if after is not scenery.after:
        passed = [pressed, *([next_target] if next_target else [])]
        click = replace(click, hovered=[before.pixels(each.rect) for each in passed])
    own = [w for w in after.stack if w.visible and (w.id == window.id or w.client in programs)]
    boxes = [before.pixels(rect) for rect in (*ignored, *scenery.moving)]
    return await asyncio.to_thread(
        lambda: any(reacted(before.frame, after.frame, after.pixels(w.rect), click, boxes) for w in own)
    )


def _other_labels(scenery: Scenery) -> list[PixelBox]:
    before, own = scenery.before, scenery.pressed
    shown = (e for e in before.already_read([scenery.window]) if e.source != "accessibility")
    return [before.pixels(e.rect) for e in shown if not (own and e.rect.overlaps(own.rect))]


def _was_chosen(scenery: Scenery, look: Look) -> bool:
    """A click on the row or tab that is chosen already has nothing to do. A button must not pass for one."""
    pressed = scenery.pressed
    if pressed is None or pressed.node or not pressed.centers or look.frame.box != scenery.before.frame.box:
        return False
    return stands_out(
        look.frame, look.pixels(pressed.rect), _other_labels(scenery), plainly=not scenery.sets_value
    )


def _shows_only_its_state(node: Node) -> bool:
    return is_control(node) and "multiline" not in node.states


def _tells(node: Node) -> bool:
    return node.role not in ("tooltip", "scrollbar") and not _CLOCK.search(node.name)


def _opened(before: Look, after: Look) -> list[Window]:
    was_showing = {window.id for window in before.stack if window.visible}
    return [w for w in after.stack if w.visible and w.id not in was_showing and w.kind not in _PASSING]
