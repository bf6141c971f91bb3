"""`changed`: pixels differ. It can support other evidence, and never verifies alone."""

from __future__ import annotations

from truehand.engine.screen.view import View
from truehand.engine.spec.condition import Condition, Reading
from truehand.engine.spec.target import Region
from truehand.model.geometry import Rect
from truehand.observers.difference import difference


class Changed(Condition, keys=["changed"]):
    replayable = True

    changed: bool | Region

    def describe(self) -> str:
        return "a change on the screen" if self.changed else "no change on the screen"

    async def check(self, view: View, previous: Reading | None) -> Reading:
        look = view.look
        first = (previous and previous.memory) or look.frame
        areas = [w.rect for w in view.windows] if isinstance(self.changed, bool) else [Rect(*self.changed)]
        moved = look.frame.box != first.box or difference(first, look.frame).box.area > 0
        changed = moved and any(look.frame.changes_since(first, look.pixels(area)) for area in areas)
        seen = "the pixels changed, which alone proves nothing" if changed else "the pixels did not change"
        return Reading(changed == bool(self.changed), "pixels", seen, memory=first)
