"""Fields that have no outline, as on pages made for phones. They are known by what they show."""

from __future__ import annotations

from collections.abc import Sequence

from truehand.model.geometry import Rect
from truehand.model.screen import Element
from truehand.observers.controls.ink import looks_like_a_hint
from truehand.observers.sight import Look
from truehand.policies import layout


def frameless_field(look: Look, label: Element, texts: Sequence[Element]) -> Rect | None:
    """The placeholder that comes next on the label's right, or the number before a stepper's plus."""
    row = sorted((e for e in texts if layout.stands(e.rect, "right_of", label.rect)), key=lambda e: e.rect.x)
    row = [e for e in row if e.text.strip("-−–—*＊")]
    if not row:
        return None
    first, unit = row[0].rect, label.rect.height
    if len(row) > 1 and layout.is_figure(row[0]) and row[1].text in "+十":
        reach = row[1].rect.x - unit // 2 - first.center.x
        if first.width / 2 < reach < 3 * unit:
            return Rect(first.center.x - reach, first.center.y - unit, 2 * reach, 2 * unit).grown(0, -2)
    # A label that is as pale belongs to a disabled row.
    pale = [looks_like_a_hint(look.frame, look.pixels(rect)) for rect in (first, label.rect)]
    return first.grown(unit // 4, unit // 3) if pale == [True, False] else None
