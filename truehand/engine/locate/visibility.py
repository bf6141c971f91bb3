"""Not seeing a thing is not the same as its being gone, and seeing it is not the same as its being new."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from truehand.engine.screen import unlisted
from truehand.engine.screen.view import View
from truehand.model.geometry import PixelBox, Rect
from truehand.model.screen import Element, Wanted, Window, WindowKind
from truehand.model.windows import covers_of, place_in, window_name
from truehand.observers import inferred_windows, processes
from truehand.observers.controls import panel_around
from truehand.observers.controls.fusion import STATIC_ROLES
from truehand.observers.sight import Look
from truehand.observers.stream import Snapshot
from truehand.policies.wording import tells_of_crash


def crash_of(window: Window, then: Look, now: Look, *, meant_to_close: Sequence[Window] = ()) -> str | None:
    """Why a window that has vanished seems to have gone down with its program."""
    if window.pid is None:
        ended = not any(other.client == window.client for other in now.stack)
    else:
        ended = not processes.is_running(window.pid)
    if ended and window.pid is not None and processes.was_killed(window.pid):
        return f"the program behind {window_name(window)} crashed"
    lost = [w for w in then.stack if w.client == window.client and w.kind == WindowKind.NORMAL and w.visible]
    if ended and any(each not in meant_to_close for each in lost):
        return f"the program behind {window_name(window)} has ended, perhaps in a crash"
    return None


async def hidden_now(view: View, element: Element, then: Look) -> str | None:
    """Why something seen earlier may still be there although it cannot be seen."""
    now, may_close = view.look, view.scope.only is not None
    if element.window is None:
        return None
    if now.snapshot.windows is None and (why := await unlisted.hidden_now(view, element, then)):
        return why
    window = now.window(element.window.id)
    if window is None or not window.visible:
        if window is not None:
            return f"{window_name(window)} is minimised or on another workspace"
        return None if may_close else crash_of(element.window, then, now)
    if element.source == "window":
        return None
    place = place_in(element.rect, element.window, window)
    if cover := now.cover_of(window, place):
        return f"{window_name(cover)} covers where it was"
    if not window.covers_listed and await _unlisted_cover(then, now, window, place):
        return "something has opened over where it was"
    if not now.layout.shows(place.center):
        return "its place is off the screen"
    shown = await now.elements([window], Wanted(areas=await now.changes_since(then, window)))
    if notice := next((e.text for e in shown if tells_of_crash(e.text)), None):
        return f'its window says "{notice}"'
    tree, nodes = now.sight.accessibility, await now.nodes(window)
    if tree and nodes and element.node:
        node = next(
            (node for node in nodes if (node.ref, node.name) == (element.node.ref, element.node.name)), None
        )
        overlaid = node is not None and await tree.on_top(node, window, place.center) is False
    else:
        overlaid = _panel_appeared(then, element.window, element.rect, now, window)
        overlaid = overlaid and not (may_close and _panel_lay_beneath(then, now, window, place))
        if overlaid and may_close and now.snapshot.windows is None:
            # Its parent brightens as it closes, so no corner stays the same; but its own outline has gone.
            overlaid = not any(
                box.encloses(place) for box in await inferred_windows.came(now.frame, then.frame)
            )
    return "something in its window covers where it was" if overlaid else None


async def listed_under_cover(view: View, says: Callable[[str], bool]) -> str | None:
    """Why something that was never seen may be there: the tree lists it where another window lies."""
    look = view.look
    for window in (each for each in view.windows if each.visible and covers_of(look.stack, each)):
        for node in await look.nodes(window) or ():
            if node.name and says(node.name) and (cover := look.cover_of(window, Rect.at(node.rect.center))):
                return f'{window_name(cover)} covers "{node.name}"'
    return None


async def hidden_then(
    element: Element, then: Look, views: Sequence[Snapshot], says: Callable[[str], bool]
) -> str | None:
    """Why something that has come into view may have been there before. `views` are from before `then`."""
    window = then.window(element.window.id) if element.window else None
    if element.window is None or window is None or element.source in ("window", "image"):
        return None
    place = place_in(element.rect, element.window, window)
    nodes = await then.nodes(window)
    listed = any(says(node.name) and node.rect.overlaps(place) for node in nodes or ())
    stale = "it was there before, hidden from view"
    if then.shows(window, place):
        return stale if listed and _panel(then, window, place) else None
    # A tree may leave out a whole part of its window, such as the names in an icon view.
    in_tree = nodes and nodes.covers(place) and element.source == "both"
    if listed or (in_tree and element.node and element.node.role in STATIC_ROLES):
        return stale if listed else None
    for snapshot in views:
        earlier = then.sight.look(snapshot)
        if (old := earlier.window(window.id)) and earlier.shows(old, spot := place_in(place, window, old)):
            lines = await earlier.lines(old, wanted=Wanted(areas=(spot,)))
            return stale if any(says(line.text) and line.rect.overlaps(spot) for line in lines) else None
    return None if in_tree else "its place was hidden until now, so it may have been there before"


async def _unlisted_cover(then: Look, now: Look, window: Window, place: Rect) -> bool:
    """What a closing menu or panel uncovers looks new too."""

    async def came(before: Look, after: Look, *, perhaps: bool = False) -> bool:
        boxes = await inferred_windows.came(before.frame, after.frame, perhaps=perhaps)
        return any(box.overlaps(place) and not box.grown(8).encloses(window.rect) for box in boxes)

    return await came(then, now, perhaps=True) and not await came(now, then)


def _panel(look: Look, window: Window, rect: Rect) -> Rect | None:
    box = panel_around(look.frame, look.pixels(rect), look.pixels(window.rect))
    return None if box is None else look.layout.to_desktop(box).moved(-window.rect.x, -window.rect.y)


def _panel_appeared(then: Look, old: Window, rect: Rect, now: Look, window: Window) -> bool:
    panel = _panel(now, window, place_in(rect, old, window))
    if panel is None or panel == _panel(then, old, rect):
        return False
    # A bare corner of the new panel shows whether that area was a panel before.
    corner = Rect(panel.x + 6, panel.y + 6, 4, 4).moved(old.rect.x, old.rect.y)
    return panel != _panel(then, old, corner)


def _panel_lay_beneath(then: Look, now: Look, window: Window, rect: Rect) -> bool:
    """A popup that closes uncovers what it lay on, whose corners were in view all along."""
    box = panel_around(now.frame, now.pixels(rect), now.pixels(window.rect))
    corners = (
        [PixelBox(x - 4, y - 4, 8, 8) for x in (box.x, box.right) for y in (box.y, box.bottom)] if box else []
    )
    return sum(not now.frame.changes_since(then.frame, corner) for corner in corners) >= 2
