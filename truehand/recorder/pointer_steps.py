"""The steps for what was done with the pointer."""

from __future__ import annotations

import math
from contextlib import suppress
from typing import Any

from truehand.engine.locate.content import read_field
from truehand.engine.locate.labels import says
from truehand.engine.locate.states import tick_state
from truehand.engine.run.endings import NotYet
from truehand.model.geometry import Point, Rect
from truehand.model.screen import Element, Node, Window, WindowKind
from truehand.observers.controls.fusion import TICK_ROLES, is_field
from truehand.observers.same_picture import same_but_for_caret
from truehand.recorder.drafts import Draft
from truehand.recorder.gestures import Click, Drag, Scroll
from truehand.recorder.hit_test import element_at, node_at
from truehand.recorder.script import Script
from truehand.recorder.scrollbars import as_wheel
from truehand.recorder.targets import Named, Namer
from truehand.recorder.timeline import Moment
from truehand.recorder.wording import title_parts

_REACTS_WITHIN = 1.5
_LARGEST_DRAG_PICTURE = 6000


async def click(steps: Script, namer: Namer, gesture: Click, until: float) -> None:
    window, at = namer.window, gesture.at
    if gesture.button not in ("left", "right"):
        steps.warnings.append("A click with the middle or a side button was left out: there is no such step.")
        return
    if not window.rect.contains(at):
        _on_frame(steps, namer, gesture, until)
        return
    if _only_switches(steps, namer, gesture, until):
        return
    if window.kind == WindowKind.MENU:
        await _open_submenus(steps, namer, gesture)
    named = await namer.point(at)
    plain = gesture.button == "left" and gesture.count == 1 and not gesture.modifiers
    if plain and (
        await _choice(steps, namer, gesture, named, until) or await _tick(steps, namer, gesture, named, until)
    ):
        return
    if plain and await _to_end_of_text(steps, namer, gesture):
        return
    if plain and named.element is None and _did_nothing(steps, namer, gesture, until):
        return
    node = await node_at(namer.look, window, at)
    # A button that is pressed several times over counts each press.
    repeated = gesture.count > 2 and not (node and is_field(node)) and node is not None
    for _ in range(gesture.count if repeated else 1):
        keys: dict[str, Any] = {"click" if repeated else verb_of(gesture): named.target}
        if gesture.modifiers:
            keys["modifiers"] = "+".join(gesture.modifiers)
        draft = steps.add(namer, gesture, keys, named.caveat)
        draft.at, draft.element = at, named.element
        draft.clicks = gesture.count if gesture.button == "left" else 0


def verb_of(gesture: Click) -> str:
    return "right_click" if gesture.button == "right" else "double_click" if gesture.count > 1 else "click"


async def drag(steps: Script, namer: Namer, gesture: Drag, until: float) -> None:
    window, start, end = namer.window, gesture.start, gesture.end
    after = _after(steps, end, until).window(window.id)
    if not window.rect.contains(gesture.at) or (after and after.rect != window.rect):
        return  # The window was moved or resized.
    released = steps.timeline.before(end)
    under = released.window_at(gesture.to)
    node = await node_at(namer.look, window, gesture.at)
    slipped = node and node.rect.contains(gesture.to) and node.role not in ("slider", "cell")
    if under and under.kind == WindowKind.MENU and _is_menu(steps, under, gesture):
        await click(steps, namer, Click(start, start, gesture.at), end)
        await click(steps, steps.namer(released, under), Click(end, end, gesture.to), until)
    elif node and slipped and "multiline" not in node.states:
        await click(steps, namer, Click(start, end, gesture.at), until)
    elif wheel := await as_wheel(gesture, window, namer.look, steps.playback.look(_after(steps, end, until))):
        await scroll(steps, namer, wheel, until)
    elif not (node and node.role == "slider" and await _slide(steps, namer, gesture, node, until)):
        await _carry(steps, namer, gesture)


async def _carry(steps: Script, namer: Namer, gesture: Drag) -> None:
    """Both ends are named from before the press, which is when a run looks for them.

    A run goes from the middle of one to the middle of the other, so each must be what the pointer was on.
    """
    grip = await namer.grip(gesture.at)
    there = steps.namer(namer.moment, namer.moment.window_at(gesture.to) or namer.window)
    drop = await there.point(gesture.to, whole_row=False)
    if drop.target == grip.target:  # Such as over some words of a line.
        grip, drop = await namer.place(gesture.at), await there.place(gesture.to)
    to = drop.target
    if there.scope != namer.scope and there.scope:
        to = {"window": there.scope, **({"text": to} if isinstance(to, str) else to)}
    held = "+".join(gesture.modifiers)
    lost = (
        f"You held {held}, which a `drag` cannot. It may do something else, such as move and not copy."
        * bool(held)
    )
    steps.add(
        namer, gesture, {"drag": grip.target, "to": to}, grip.caveat or drop.caveat, lost
    ).at = gesture.to


async def _slide(steps: Script, namer: Namer, gesture: Drag, slider: Node, until: float) -> bool:
    """Its handle may be elsewhere next time, so the step sets the value that it came to."""
    later = steps.timeline.readings(namer.window, gesture.end, until + _REACTS_WITHIN)
    value = next((n.value for each in later[::-1] for n in each.nodes if n.ref == slider.ref), None)
    into = await namer.field(slider.rect, slider) if value and value != slider.value else None
    if into:
        steps.add(namer, gesture, {"type": value, "into": into.target}, into.caveat).sure = True
    return into is not None


async def scroll(steps: Script, namer: Namer, gesture: Scroll, until: float) -> None:
    notches = max(gesture.right, gesture.down, key=abs)
    window, frame = namer.window, _after(steps, gesture.end, until).snapshot.frame
    changes = frame.changes_since(namer.look.frame, namer.look.pixels(window.rect))
    if not notches or not changes:
        return
    way = (
        ("up", "down")[notches > 0]
        if abs(gesture.down) >= abs(gesture.right)
        else ("left", "right")[notches > 0]
    )
    keys: dict[str, Any] = {"scroll": way}
    moved = Rect.around(map(namer.look.layout.to_desktop, changes))
    if window.kind != WindowKind.MENU and not moved.grown(-8).contains(window.rect.center):
        element = await element_at(namer.look, window, gesture.at)
        keys["over"] = (await (namer.point(gesture.at) if element else namer.place(gesture.at))).target
    steps.add(namer, gesture, {**keys, "amount": min(100, abs(notches))}).at = gesture.at


def _after(steps: Script, end: float, until: float) -> Moment:
    return steps.timeline.before(min(until, end + _REACTS_WITHIN))


async def _to_end_of_text(steps: Script, namer: Namer, gesture: Click) -> bool:
    """A click below a document's last line means its end, wherever that is next time."""
    node = await node_at(namer.look, namer.window, gesture.at)
    if not (node and node.value and {"multiline", "editable"} <= node.states):
        return False
    lines = [
        line.rect for line in await namer.look.lines(namer.window) if node.rect.contains(line.rect.center)
    ]
    if not lines or gesture.at.y < max(line.bottom + 2 * line.height for line in lines):
        return False
    if "focused" not in node.states:
        if not (named := await namer.control(node)):
            return False
        steps.add(namer, gesture, {"click": named.target}, named.caveat)
    steps.add(namer, gesture, {"press": "ctrl+end"})
    return True


def _on_frame(steps: Script, namer: Namer, gesture: Click, until: float) -> None:
    """Of all that a title bar does, only closing matters to a job."""
    window = namer.window
    later = steps.timeline.between(gesture.start, min(until + 0.2, gesture.end + 2 * _REACTS_WITHIN))
    closed = any(all(each.id != window.id for each in moment.windows) for moment in later)
    asked = later and any(w.parent == window.id and not namer.moment.window(w.id) for w in later[-1].windows)
    name = next(iter(title_parts(window.title)), None) if window.parent else namer.scope
    if name and (closed or (asked and gesture.button == "left" and gesture.count == 1)):
        steps.add(namer, gesture, {"close": name}).sure = closed


def _only_switches(steps: Script, namer: Namer, gesture: Click, until: float) -> bool:
    """A click on a task bar that opened nothing."""
    after = _after(steps, gesture.end, until)
    opened = {window.id for window in after.windows} - {window.id for window in namer.moment.windows}
    return namer.window.kind == WindowKind.DOCK and not opened and after.focused != namer.moment.focused


def _did_nothing(steps: Script, namer: Namer, gesture: Click, until: float) -> bool:
    """A click on a bare place that at most gave its window the focus."""
    before, after = namer.moment, _after(steps, gesture.end, until)
    if after.time < gesture.end + 0.1 or after.lasting != before.lasting:
        return False
    box = namer.look.pixels(namer.window.rect)
    return not before.snapshot.frame.changes_since(after.snapshot.frame, box) or (
        not namer.window.focused and same_but_for_caret(before.snapshot.frame, after.snapshot.frame, box)
    )


def _is_menu(steps: Script, window: Window, gesture: Drag) -> bool:
    """Unlike the picture that follows a dragged thing, a menu stays where it opened."""
    places = {
        w.rect for m in steps.timeline.between(gesture.start, gesture.end) if (w := m.window(window.id))
    }
    return len(places) == 1 and window.rect.area > _LARGEST_DRAG_PICTURE


async def _open_submenus(steps: Script, namer: Namer, gesture: Click) -> None:
    """A submenu that opened because the pointer rested on its item."""
    last, timeline = steps.last, steps.timeline
    chain: list[tuple[Namer, Point]] = []
    menu, moment = namer.window, namer.moment
    while last and len(chain) < 6:
        earlier = [each for each in timeline.between(last.start, moment.time) if each.time < moment.time]
        closed = next((each for each in reversed(earlier) if not each.window(menu.id)), None)
        if closed is None:
            break
        opened = timeline.between(closed.time, math.inf)[0]
        pointer = next((p for p in (opened.pointer, closed.pointer) if closed.window_at(p)), closed.pointer)
        parent = closed.window_at(pointer)
        replaced = any(w.kind == WindowKind.MENU and not opened.window(w.id) for w in closed.windows)
        moved_on = last.at is None or max(abs(pointer.x - last.at.x), abs(pointer.y - last.at.y)) > 10
        if parent is None or not moved_on or not (parent.kind == WindowKind.MENU or replaced):
            break
        chain.insert(0, (steps.namer(closed, parent), pointer))
        if parent.kind != WindowKind.MENU:
            break
        menu, moment = parent, closed
    for above, point in chain:
        named = await above.point(point)
        if last and named.element and named.target not in last.keys.values():
            rest = Click(above.moment.time, above.moment.time, point)
            draft = steps.add(above, rest, {"hover": named.target}, named.caveat)
            draft.at, draft.element = point, named.element


async def _tick(steps: Script, namer: Namer, gesture: Click, named: Named, until: float) -> bool:
    element = named.element
    if element is None or element.source == "image" or namer.window.kind == WindowKind.MENU:
        return False
    nodes = await namer.look.nodes(namer.window) or ()
    ticks = [node for node in nodes if node.role in TICK_ROLES]
    node = next((n for n in ticks if n.rect.contains(gesture.at)), None) or next(
        (n for n in ticks if n.name == element.text and n.rect.grown(40, 4).overlaps(element.rect)), None
    )
    if nodes and node is None:
        return False
    was = await tick_state(namer.look, element, node)
    if node is None:
        after = steps.playback.look(_after(steps, gesture.end, until + 0.2))
        now = await tick_state(after, element, None) if after.window(namer.window.id) else None
        if was is None or now is None or now == was:
            return False
    elif was is None:
        return False
    else:
        later = steps.timeline.readings(namer.window, gesture.end + 0.1, until)
        seen = next((n for each in later[::-1] for n in each.nodes if n.ref == node.ref), None)
        now = "checked" in seen.states if seen else node.role == "radio" or not was
    draft = steps.add(namer, gesture, {"check": named.target, "to": None if now else False}, named.caveat)
    draft.at, draft.element, draft.sure = gesture.at, element, True
    return True


async def _choice(steps: Script, namer: Namer, gesture: Click, named: Named, until: float) -> bool:
    """A click that opened a drop-down list and a click in that list are one `select`."""
    earlier = [draft for draft in steps.drafts[-4:] if draft.verb != "scroll"]
    opener = earlier[-1] if earlier else None
    if not (opener and opener.at and opener.clicks == 1 and named.element and named.element.text):
        return False
    then = steps.timeline.before(opener.start)
    node = named.element.node
    listed = namer.window.kind == WindowKind.MENU or (node and node.role in ("listitem", "menuitem"))
    if not listed or opener.window.kind == WindowKind.MENU or named.element.source == "image":
        return False
    owner = steps.namer(then, opener.window)
    for field in await owner.fields_near([Rect.at(opener.at).grown(24, 0)]):
        source = await owner.field(field.rect, field.node)
        option = named.target if isinstance(named.target, str) else named.element.text
        if source and await _shows_choice(steps, field, opener, option, gesture, until):
            del steps.drafts[steps.drafts.index(opener) :]
            draft = steps.add(owner, gesture, {"select": option, "from": source.target}, source.caveat)
            draft.start, draft.element, draft.sure = opener.start, field, True
            return True
    return False


async def _shows_choice(
    steps: Script, field: Element, opener: Draft, option: str, gesture: Click, until: float
) -> bool:
    """`select` reads the choice back, so it is only written where that works."""
    if node := field.node:
        later = steps.timeline.readings(opener.window, gesture.start, math.inf)
        values = {each.value for reading in later for each in reading.nodes if each.ref == node.ref}
        if node.role != "combobox" or any(
            value and says(steps.playback.target(option), value) for value in values
        ):
            return node.role == "combobox"
    for moment in reversed(
        steps.timeline.between(gesture.end, min(until + 0.5, gesture.end + _REACTS_WITHIN))[-3:]
    ):
        look = steps.playback.look(moment)
        if window := look.window(opener.window.id):
            with suppress(NotYet):
                shown = await read_field(look, Element("", field.rect, 1.0, "both", window, field.node))
                if shown.text is not None and says(steps.playback.target(option), shown.text):
                    return True
    return False
