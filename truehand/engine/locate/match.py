"""Finds everything in view that a target describes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import regex

from truehand.engine.locate.icons import after_icon, after_tick_box
from truehand.engine.run.endings import NotYet, Refusal
from truehand.engine.screen import unlisted
from truehand.engine.screen.view import View
from truehand.engine.spec.target import Target
from truehand.model.geometry import Point, Rect
from truehand.model.screen import Element, Wanted, WindowKind
from truehand.model.text import label_key, plain
from truehand.model.windows import top_at
from truehand.observers.controls import has_ink
from truehand.observers.controls.fusion import TICK_ROLES, is_control, is_field
from truehand.observers.sight import Look
from truehand.policies import layout
from truehand.policies.labels import has_part, likeness, same_label
from truehand.policies.popups import is_dialog

SURE = 0.95
DOUBTFUL = 0.8
NEAR_MISS = 0.6
_REGEX_SECONDS = 0.05
_CLEARLY_NEARER = 1.25
_ROLE_ALIASES = {"field": "textbox", "entry": "textbox", "input": "textbox", "pushbutton": "button"}


def search(pattern: str, text: str) -> regex.Match[str] | None:
    try:
        return regex.search(pattern, text, timeout=_REGEX_SECONDS)
    except TimeoutError:
        message = f"The pattern /{pattern}/ took more than {_REGEX_SECONDS * 1000:g} ms on one line."
        raise Refusal("regex_too_slow", message, "Simplify it; nested repeats are the usual cause.") from None


def says(target: Target, text: str) -> bool:
    if target.label:
        return same_label(text, target.label)
    if target.contains:
        return has_part(text, target.contains)
    return search(target.regex, text) is not None if target.regex else True


def names_text(target: Target) -> bool:
    return bool(target.label or target.contains or target.regex)


def wanted_for(target: Target) -> Wanted | None:
    """What must be read to find the target. None for everything."""
    if target.label:
        return Wanted(labels=(target.label,))
    return Wanted(parts=(target.contains,)) if target.contains else None


def names_dialog(target: Target) -> bool:
    return plain(target.role or "") == "dialog"


async def find_all(view: View, target: Target, *, titles: bool = False) -> list[Element]:
    """In reading order. With `titles`, a window's title counts as text in it."""
    view = view.named(target.window)
    view.check_one_program()
    if not view.proving and (unseen := await unlisted.unseen_window(view)):
        raise unseen
    return await narrow(view, target, await unlisted.confined(view, await _candidates(view, target, titles)))


async def dialog_windows(view: View, target: Target) -> list[Element]:
    """For `role: dialog`. A window is not one of its own controls, so no tree lists it."""
    if not names_dialog(target):
        return []
    view = view.named(target.window)
    dialogs = [w for w in view.windows if w.visible and is_dialog(w) and w.kind != WindowKind.NOTIFICATION]
    found = [Element(w.title, w.rect, 1.0, "window", w) for w in dialogs if says(target, w.title)]
    return await narrow(view, target, found) if found else []


async def narrow(view: View, target: Target, found: list[Element]) -> list[Element]:
    if target.region:
        found = [e for e in found if any(area.contains(e.rect.center) for area in _areas(view, target))]
    for relation, described in target.relations():
        found = _related(found, relation, await _anchor(view, described), target.index is None)
    found = layout.reading_order(found)
    if target.index is None:
        return found
    return [found[target.index]] if -len(found) <= target.index < len(found) else []


async def near_misses(view: View, target: Target) -> list[Element]:
    """The texts most like the target's, with their likeness as confidence."""
    wanted = target.label or target.contains
    if not wanted:
        return []
    texts = [e for e in await view.named(target.window).elements() if e.text]
    scored = [replace(e, confidence=round(likeness(e.text, wanted) * e.confidence, 3)) for e in texts]
    return sorted((e for e in scored if e.confidence >= 0.4), key=lambda e: -e.confidence)[:3]


def listing(elements: Sequence[Element]) -> str:
    shown = [f'"{e.text}" at {e.rect.center.x}, {e.rect.center.y}' for e in elements[:6]]
    return "; ".join(shown) + (f"; and {len(elements) - 6} more" if len(elements) > 6 else "")


async def _candidates(view: View, target: Target, titles: bool) -> list[Element]:
    if target.image:
        pictures = await view.look.pictures(view.path(target.image), view.windows, any_theme=target.any_theme)
        return [picture for picture in pictures if view.admits(picture.window, picture.rect)]
    if target.at:
        return _at(view, target, Point(*target.at))
    if target.id:
        return await _listed(view, target.id)
    elements = await view.elements(wanted_for(target))
    if target.role:
        role = plain(target.role).replace(" ", "")
        return _controls(view, target, elements, _ROLE_ALIASES.get(role, role))
    if titles and view.scope.panel is None:
        elements += [
            Element(w.title, w.rect, 1.0, "window", w) for w in view.windows if w.visible and w.title
        ]
    found = [element for element in await _second_look(view, target, elements) if says(target, element.text)]
    if target.label and not titles:
        found += _after_marks(view.look, target, elements, found)
    if not found and names_text(target):
        found = _wrapped(target, elements)
    return [_matched_part(target, element) for element in found if element.text]


def _after_marks(
    look: Look, target: Target, elements: Sequence[Element], exact: Sequence[Element]
) -> list[Element]:
    """Lines that are the label behind a tick box or an icon."""
    found = []
    for line in (e for e in elements if says(target, e.text[1:]) and not says(target, e.text)):
        # An open menu's item must not lose to the same word in the bar behind it.
        rival = not exact or line.node or (line.window and line.window.kind == WindowKind.MENU)
        if own := after_tick_box(look, line) or (after_icon(line) if rival else None):
            found.append(own)
    return found


def _controls(view: View, target: Target, elements: Sequence[Element], role: str) -> list[Element]:
    found: dict[str, Element] = {}
    for element in elements:
        node = element.node
        if node and node.role == role and (says(target, node.name) or says(target, element.text)):
            found.setdefault(node.ref, replace(element, text=node.name or element.text, rect=node.rect))
    return list(found.values())


async def _second_look(view: View, target: Target, elements: Sequence[Element]) -> list[Element]:
    """Read again whatever was read doubtfully and is, or nearly is, the target."""

    def matters(element: Element) -> bool:
        wanted = target.label or target.contains
        return says(target, element.text) or bool(wanted and likeness(element.text, wanted) >= NEAR_MISS)

    return [
        await view.look.reread(e)
        if e.source == "ocr" and e.confidence < SURE and names_text(target) and matters(e)
        else e
        for e in elements
    ]


def _wrapped(target: Target, elements: Sequence[Element]) -> list[Element]:
    wanted = label_key(target.label or target.contains or "")
    if target.regex or not wanted:
        return []
    if target.label:
        firsts = [e for e in elements if wanted.startswith(label_key(e.text))]
    else:
        firsts = [
            e for e in elements if any(label_key(e.text).endswith(wanted[:n]) for n in range(1, len(wanted)))
        ]
    found: dict[tuple[int, int], Element] = {}
    for first in firsts:
        if whole := next((p for p in layout.paragraphs(elements, [first]) if says(target, p.text)), None):
            found[whole.rect.right, whole.rect.bottom] = whole
    return list(found.values())


def _matched_part(target: Target, element: Element) -> Element:
    """Aim at the words that matched, not at the middle of a long line."""
    pattern = target.regex or (target.contains and "(?i)" + regex.escape(target.contains))
    found = search(pattern, element.text) if pattern and len(element.centers) == len(element.text) else None
    if not found or not found[0]:
        return element
    rect, half = element.rect, element.rect.height // 3
    left, right = element.centers[found.start()] - half, element.centers[found.end() - 1] + half
    return replace(element, rect=Rect.from_edges(left, rect.y, right, rect.bottom))


def _origins(view: View, target: Target) -> list[Point]:
    if target.window is None:
        return [Point(0, 0)]
    if view.look.snapshot.windows is None:
        raise NotYet(
            "window_not_found",
            "This desktop cannot list its windows, so a place counted from a window's corner is not known.",
            "Leave out the target's `window`, and count from the corner of the screen.",
        )
    heads = view.scope.heads(view.look.stack) or view.windows
    return [Point(window.rect.x, window.rect.y) for window in heads]


def _areas(view: View, target: Target) -> list[Rect]:
    return [Rect(*target.region).moved(o.x, o.y) for o in _origins(view, target)] if target.region else []


def _at(view: View, target: Target, offset: Point) -> list[Element]:
    found = []
    for origin in _origins(view, target):
        point = Point(origin.x + offset.x, origin.y + offset.y)
        rect = Rect.at(point)
        window = top_at(view.windows, point)
        if window and view.admits(window, rect):
            found.append(Element("", rect, 1.0, "position", window))
    return found


async def _listed(view: View, element_id: str) -> list[Element]:
    """An id stands for the same text at the same place in the same window, or for nothing."""
    old = view.listed.get(element_id)
    window = view.look.window(old.window.id) if old and old.window else None
    if old and old.window and window in view.windows and window:
        place = old.rect.moved(window.rect.x - old.window.rect.x, window.rect.y - old.window.rect.y)
        same = [
            element
            for element in await view.look.elements([window])
            if same_label(element.text, old.text)
            and element.rect.contains(place.center)
            and (element.node and element.node.ref) == (old.node and old.node.ref)
        ]
        if same and (old.node or has_ink(view.look.frame, view.look.pixels(place))):
            return same[:1]
    raise Refusal(
        "stale_element",
        f"Element {element_id} is not on the screen as it was when it was listed.",
        "Look at the screen again and use a new id, or name the element by its label.",
    )


async def _anchor(view: View, described: Target) -> Element:
    anchors = await find_all(view, described)
    read = [anchor for anchor in anchors if anchor.source != "accessibility"]
    anchors = read or anchors
    if len(anchors) == 1:
        return anchors[0]
    if anchors:
        message = f"The landmark {described.describe()} is there {len(anchors)} times: {listing(anchors)}."
        raise NotYet("ambiguous", message, "Choose a landmark that appears once.", candidates=anchors)
    raise NotYet("not_found", f"The landmark {described.describe()} is not on the screen.")


def _related(found: Sequence[Element], relation: str, anchor: Element, nearest: bool) -> list[Element]:
    standing = [
        e for e in found if e.window == anchor.window and layout.stands(e.rect, relation, anchor.rect)
    ]
    if not nearest or not standing:
        return standing
    distances = [layout.distance(e.rect, relation, anchor.rect) for e in standing]
    reach = min(distances) * _CLEARLY_NEARER + 0.2
    return [element for element, distance in zip(standing, distances, strict=True) if distance <= reach]


def _captions(text: Element, control: Element) -> bool:
    """A tick box or a field takes its name from text beside it, which the tree may not list."""
    node = control.node
    labelled = node is not None and (node.role in TICK_ROLES or is_field(node))
    near = (
        layout.same_row(text.rect, control.rect)
        or layout.gap(text.rect, control.rect) <= 2 * text.rect.height
    )
    return labelled and near and control.source == "accessibility" and text.window == control.window


def only_controls(found: Sequence[Element]) -> list[Element]:
    """Drop captions and typed text that repeat a control's name, and second sightings of one control."""
    named = [e for e in found if not (e.source == "ocr" and e.node and is_field(e.node))] or found
    controls = {e.node.ref: e for e in reversed(named) if e.node and is_control(e.node)}
    if controls and all(e.node or any(_captions(e, control) for control in controls.values()) for e in found):
        return layout.reading_order(controls.values())
    return list(found)
