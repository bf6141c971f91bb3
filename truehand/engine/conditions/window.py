"""`window`: a window of that name is open."""

from __future__ import annotations

from truehand.engine.locate.visibility import crash_of
from truehand.engine.screen.view import View
from truehand.engine.spec.base import Text
from truehand.engine.spec.condition import Condition, Reading
from truehand.model.screen import Element, WindowKind
from truehand.model.windows import is_named, window_name
from truehand.policies.wording import only_negated


class WindowOpen(Condition, keys=["window"]):
    replayable = True

    window: Text

    def describe(self) -> str:
        return f'the window "{self.window}"'

    async def check(self, view: View, previous: Reading | None) -> Reading:
        look, memory = view.look, previous and previous.memory
        if look.snapshot.windows is None:
            return Reading(None, "window", "this desktop cannot list its windows")
        among = view.windows if view.scope.only is not None else look.stack
        named = [w for w in among if w.kind != WindowKind.TOOLTIP and is_named(w, [self.window])]
        if showing := [window for window in named if window.visible]:
            evidence = tuple(Element(w.title, w.rect, 1.0, "window", w) for w in showing)
            negated = view.proving and all(only_negated(window.title, self.window) for window in showing)
            doubt = f"{window_name(showing[0])} says the opposite" if negated else None
            seen = f"{window_name(showing[0])} is open"
            return Reading(True, "window", seen, evidence, doubt=doubt, memory=(look, showing))
        then, earlier = memory or (look, [])
        for window in earlier:
            if any(other.id == window.id for other in named):
                return Reading(None, "window", f"{window_name(window)} is only hidden", memory=memory)
            if not look.window(window.id) and (crash := crash_of(window, then, look, meant_to_close=earlier)):
                return Reading(None, "window", crash, memory=memory)
        return Reading(False, "window", "there is no such window", memory=memory)
