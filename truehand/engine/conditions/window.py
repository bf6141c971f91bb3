"""`window`: a window of that name is open."""

from __future__ import annotations

from truehand.engine.locate.visibility import crash_of
from truehand.engine.screen.splashes import is_splash
from truehand.engine.screen.view import View
from truehand.engine.spec.base import Text
from truehand.engine.spec.condition import Condition, Reading
from truehand.model.screen import Element
from truehand.model.windows import window_name
from truehand.policies.window_names import fit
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
        if view.scope.only is None:
            named = view.scope.known.best(self.window, look.stack)
        else:
            named = [window for window in view.windows if fit(self.window, window)]
        visible = [window for window in named if window.visible]
        if showing := [w for w in visible if view.scope.only is not None or not await is_splash(look, w)]:
            evidence = tuple(Element(w.title, w.rect, 1.0, "window", w) for w in showing)
            negated = view.proving and all(only_negated(window.title, self.window) for window in showing)
            doubt = f"{window_name(showing[0])} says the opposite" if negated else None
            seen = f"{window_name(showing[0])} is open"
            return Reading(True, "window", seen, evidence, doubt=doubt, memory=(look, showing))
        if visible:
            return Reading(
                None, "window", f"{window_name(visible[0])} is only a splash screen", memory=memory
            )
        then, earlier = memory or (look, [])
        for window in earlier:
            if (still := look.window(window.id)) and fit(self.window, still):
                state = "still open" if still.visible else "only hidden"
                return Reading(None, "window", f"{window_name(window)} is {state}", memory=memory)
            if not look.window(window.id) and (crash := crash_of(window, then, look, meant_to_close=earlier)):
                return Reading(None, "window", crash, memory=memory)
        return Reading(False, "window", "there is no such window", memory=memory)
