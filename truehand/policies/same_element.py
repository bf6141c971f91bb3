"""Whether an element is the one that was listed earlier."""

from __future__ import annotations

from truehand.model.geometry import Point
from truehand.model.screen import Element
from truehand.model.windows import place_in
from truehand.policies.labels import same_label


def is_same(old: Element, new: Element) -> bool:
    """The same text at the same place in the same window. The tree may have come to name it since."""
    if not (old.window and new.window and old.window.id == new.window.id):
        return False
    place = place_in(old.rect, old.window, new.window)
    if old.node:
        return bool(new.node and new.node.ref == old.node.ref and _in_place(old.text, new, place.center))
    if old.source == "shape":
        same_kind = new.source in ("shape", "accessibility") and new.role == old.role
        same_kind = same_kind and (not old.text or same_label(new.text, old.text))
        return same_kind and new.rect.contains(place.center) and place.contains(new.rect.center)
    corrected = new.source == "both" and new.rect == place
    return corrected or any(_in_place(old.text, each, place.center) for each in (new, *new.parts))


def _in_place(text: str, element: Element, point: Point) -> bool:
    return element.rect.contains(point) and same_label(element.text, text)
