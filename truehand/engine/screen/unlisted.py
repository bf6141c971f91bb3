"""What a step's `window` means on a desktop that has no list of windows.

A named window is the outline under its title, with whatever has opened over it since the run began.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Protocol

from truehand.engine.run.endings import NotYet
from truehand.model.geometry import Rect
from truehand.model.screen import Element, Wanted
from truehand.model.text import plain
from truehand.observers.inferred_windows import (
    came,
    crosses,
    is_same,
    outline_under,
    outlines,
    restacked,
    within,
)
from truehand.observers.sight import Look
from truehand.observers.stream import Snapshot
from truehand.policies.scope import Scope


class Scoped(Protocol):
    @property
    def look(self) -> Look: ...

    @property
    def scope(self) -> Scope: ...


async def confined(view: Scoped, elements: list[Element]) -> list[Element]:
    """Those that lie in the scope's window."""
    if view.scope.name is None or view.look.snapshot.windows is not None:
        return elements
    areas = await areas_of(view)
    inside = [element for element in elements if any(area.contains(element.rect.center) for area in areas)]
    others = [
        box
        for box in (await outlines(view.look.frame) if inside else ())
        if any(crosses(box, area) for area in areas) and not any(within(box, area) for area in areas)
    ]
    return [element for element in inside if not any(box.contains(element.rect.center) for box in others)]


async def areas_of(view: Scoped) -> list[Rect]:
    """Where the scope's window is; nowhere if its title cannot be seen."""
    look, name, known = view.look, view.scope.name or "", view.scope.known
    frame, earlier = look.frame, known.outlined.get(name)
    if earlier and earlier[0].tiles is frame.tiles:
        return earlier[1]
    elements = await look.elements(look.stack, Wanted(parts=(name,)))
    titles = [e.rect for e in elements if plain(name) in plain(e.text)]
    found = {title: outline for title in titles if (outline := await outline_under(look, title))}
    if not found:
        # A window keeps a name that it once had, for as long as it stays where it was.
        for title, was in known.titles.get(name, {}).items():
            if (outline := await outline_under(look, title)) and is_same(outline, was):
                found[title] = outline
    areas = list(found.values())
    if found:
        known.titles[name] = found
        opened = await came(known.first_frame, frame) if known.first_frame else []
        areas += [box for box in opened if any(map(box.overlaps, found.values()))]
    known.outlined[name] = (frame, areas)
    return areas


async def unseen_window(view: Scoped) -> NotYet | None:
    name = view.scope.name
    if name is None or view.look.snapshot.windows is not None or await areas_of(view):
        return None
    return NotYet(
        "window_not_found",
        f'This desktop cannot list its windows, and no title bar with "{name}" is in view.',
        "Bring it to the front and use words of its title, or leave out `window` to use the whole screen.",
    )


async def hidden_now(view: Scoped, element: Element, then: Look) -> str | None:
    """Why something that is no longer seen may be covered, or have gone down with its program."""
    before, frame, place = then.frame, view.look.frame, element.rect
    if before.box != frame.box:
        return "the screen has changed its size"
    went = [box for box in await came(frame, before) if box.overlaps(place)]
    # What a closing dialog uncovers looks new too.
    if not went and any(map(place.overlaps, await came(before, frame, perhaps=True))):
        return "something has opened over where it was"
    if not went and await restacked(then, view.look, place):
        return "another window has come in front of where it was"
    if view.scope.name or view.scope.only is not None:
        return None
    first = view.scope.known.first_frame
    passing = await came(first, before) if first else []
    lost = [box for box in went if not any(is_same(box, own) for own in passing)]
    replaced = sum(box.area for box in frame.changes_since(before)) > 0.75 * frame.box.area
    return (
        "its whole window has gone, and this desktop cannot tell that from a crash"
        if lost or replaced
        else None
    )


async def hidden_then(view: Scoped, element: Element, then: Look, says: Callable[[str], bool]) -> str | None:
    """Why something that has come into view may have lain under a dialog or a menu all along."""
    frame, place = view.look.frame, element.rect
    if then.frame.box != frame.box:
        return "the screen has changed its size, so it may have been there before"
    covers = [box for box in await came(frame, then.frame) if box.overlaps(place)]
    if any(box.encloses(Rect.around([place, *covers])) for box in await came(then.frame, frame)):
        return None
    covered = any(map(place.overlaps, await came(frame, then.frame, perhaps=True)))
    # A click raises its window, and shows what another had covered.
    if not (covered or await restacked(then, view.look, place)):
        return None
    for older in reversed(list(view.scope.known.baselines)):
        if any(map(place.overlaps, await came(older, then.frame, perhaps=True))):
            earlier = then.sight.look(Snapshot(older, None))
            lines = await earlier.lines(earlier.stack[0], wanted=Wanted(areas=(place,)))
            stale = any(says(line.text) and line.rect.overlaps(place) for line in lines)
            return "it was there before, hidden from view" if stale else None
    return "its place was hidden until now, so it may have been there before"
