"""What a condition or a target is judged against."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from truehand.engine.guards.redaction import Redactor
from truehand.engine.run.endings import NotYet
from truehand.engine.screen import unlisted
from truehand.engine.spec.base import Spec, resolve_path
from truehand.model.errors import DisplayUnavailable
from truehand.model.geometry import Rect
from truehand.model.ports import Clipboard
from truehand.model.screen import Element, Wanted, Window, WindowKind
from truehand.model.windows import window_name
from truehand.observers.sight import Look
from truehand.policies.popups import is_own_notice
from truehand.policies.scope import Scope


def several_windows(name: str, windows: Sequence[Window]) -> NotYet:
    listed = ", ".join(f"{window_name(w)} of {w.app}" if w.app else window_name(w) for w in windows)
    advice = "Use the whole title of the one that is meant, or close the others."
    return NotYet("ambiguous", f'{len(windows)} windows are named "{name}": {listed}.', advice)


@dataclass(frozen=True, slots=True)
class View:
    base_dir: Path
    screen: Look | None = None
    scope: Scope = field(default_factory=Scope)
    proving: bool = False
    """The reading is to prove an action, so what was already there does not count."""
    closely: bool = False
    """A target that is not found is sought in a second, slower reading too."""
    listed: Mapping[str, Element] = field(default_factory=dict)
    """Elements by the ids that `see` gave them."""
    moment_ns: int | None = None
    """For a look from the past, its time of day: a file written since is not there yet."""
    settings: Spec | None = None
    redactor: Redactor | None = None
    """These two only in a step."""
    clipboard: Clipboard | None = None
    variables: Callable[[], Mapping[str, str]] | None = None
    """A baseline has none, so that a change of a variable never passes for the effect of an input."""

    @property
    def look(self) -> Look:
        if self.screen is None:
            raise DisplayUnavailable("This step looks at the screen, but its job was started without one.")
        return self.screen

    @property
    def windows(self) -> list[Window]:
        return self.scope.members(self.look.stack)

    def named(self, window: str | None) -> View:
        """The same moment, in another window's scope. A popup rule never leaves its popup."""
        if window is None or self.scope.only is not None:
            return self
        return replace(self, scope=Scope(name=window, known=self.scope.known))

    def check_one_program(self) -> None:
        """Raises `NotYet` while the scope's name could mean either of two programs."""
        if rivals := self.scope.rivals(self.look.stack):
            raise several_windows(self.scope.name or "", rivals)

    def path(self, text: str) -> Path:
        return resolve_path(text, self.base_dir)

    def admits(self, window: Window | None, rect: Rect) -> bool:
        panel = self.scope.panel
        return panel is None or not window or panel.moved(window.rect.x, window.rect.y).contains(rect.center)

    async def elements(self, wanted: Wanted | None = None) -> list[Element]:
        windows = [window for window in self.windows if not await self.is_own_notice(window)]
        if windows and (panel := self.scope.panel):
            places = tuple(panel.moved(window.rect.x, window.rect.y) for window in windows)
            wanted = replace(wanted or Wanted(areas=places), within=Rect.around(places))
        elements = [e for e in await self.look.elements(windows, wanted) if self.admits(e.window, e.rect)]
        return await unlisted.confined(self, elements)

    async def is_own_notice(self, window: Window) -> bool:
        elements = await self.look.elements([window]) if window.kind == WindowKind.NOTIFICATION else []
        return is_own_notice(window, (element.text for element in elements))
