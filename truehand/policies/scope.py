"""Which windows a step may look at."""

from __future__ import annotations

from collections import deque
from collections.abc import Container, Sequence
from dataclasses import dataclass, field

from truehand.model.frame import Frame
from truehand.model.geometry import Rect
from truehand.model.screen import Window, WindowId, WindowKind
from truehand.model.windows import WHOLE_SCREEN, is_dashboard, lineage, program_of
from truehand.policies.window_names import Fit, fit, outranked


@dataclass(slots=True)
class KnownWindows:
    """What one run has learnt about the windows."""

    at_start: frozenset[WindowId] | None = None
    named: dict[str, set[WindowId]] = field(default_factory=dict)
    """A window keeps a name that it once had, because titles change as a job goes on."""
    fits: dict[tuple[str, WindowId], Fit] = field(default_factory=dict)
    """The best that each of those has fitted its name."""
    look_alikes: dict[tuple[str, WindowId], Fit] = field(default_factory=dict)
    """Windows that a better one has outranked. They do not inherit the name when it closes."""
    chosen: set[WindowId] = field(default_factory=set)
    """The windows that the run launched, focused or acted in, with those that they are dialogs of."""
    opened: set[WindowId] = field(default_factory=set)
    """Windows of the application acted on that appeared after the job's own input."""

    # Where windows cannot be listed, they are told from the pixels.
    first_frame: Frame | None = None
    baselines: deque[Frame] = field(default_factory=lambda: deque(maxlen=6))
    """The screen before each of the latest inputs."""
    titles: dict[str, dict[Rect, Rect]] = field(default_factory=dict)
    """For each name, where it was last read as a title, and the window under it."""
    outlined: dict[str, tuple[Frame, list[Rect]]] = field(default_factory=dict)
    acted_in: str | None = None
    """The name of the window that had the last input, and is taken to have the focus."""

    def note_start(self, stack: Sequence[Window]) -> frozenset[WindowId]:
        if self.at_start is None:
            self.at_start = frozenset(window.id for window in stack)
        return self.at_start

    def choose(self, stack: Sequence[Window], window: Window) -> None:
        self.chosen.update(owner.id for owner in lineage(stack, window))

    def hand_name_to(self, name: str, stack: Sequence[Window], window: Window) -> None:
        """A window that the job starts under a name takes it from any that fits no better."""
        if any(each.id == window.id for each in self.best(name, stack, self.named.get(name, ()))):
            self.named[name] = {window.id}

    def best(self, name: str, stack: Sequence[Window], kept: Container[WindowId] = ()) -> list[Window]:
        """The windows that the name fits best, hidden ones too. `kept` count as at their best so far."""
        at_start = self.note_start(stack)
        fits: dict[Window, Fit] = {}
        for window in stack:
            key, now = (name, window.id), fit(name, window)
            if window.id in kept:
                fits[window] = self.fits[key] = max(now, self.fits.get(key, Fit.FRAGMENT))
            elif now > self.look_alikes.get(key, Fit.NONE) and not _is_aside(window):
                fits[window] = now
        beaten = outranked(stack, fits)
        # A window that came later may be what a launcher or a login window gives way to.
        self.look_alikes.update({(name, w.id): fits[w] for w in beaten if w.id in at_start})
        return [window for window in fits if window not in beaten]


def _is_aside(window: Window) -> bool:
    return window.kind == WindowKind.TOOLTIP or is_dashboard(window)


@dataclass(frozen=True, slots=True)
class Scope:
    name: str | None = None
    client: int | None = None
    """Only the application that was acted on."""
    only: WindowId | None = None
    """Only this window: a popup rule's steps may not leave it."""
    panel: Rect | None = None
    """Only this part of that window, counted from its corner."""
    tooltips: bool = False
    known: KnownWindows = field(default_factory=KnownWindows, compare=False)

    def members(self, stack: Sequence[Window]) -> list[Window]:
        """Topmost first, hidden ones too. A tooltip is a hover effect, and counts only for `hover`."""
        self.known.note_start(stack)
        windows = [window for window in stack if self.tooltips or window.kind != WindowKind.TOOLTIP]
        windows = [window for window in windows if not is_dashboard(window)]
        if self.only is not None:
            return [window for window in windows if window.id == self.only]
        if self.name is not None and not any(window.id == WHOLE_SCREEN for window in stack):
            heads = self.heads(stack)
            windows = [window for window in windows if self._belongs(stack, window, heads)]
        if self.client is not None:
            windows = [w for w in windows if any(owner.client == self.client for owner in lineage(stack, w))]
        return windows

    def heads(self, stack: Sequence[Window]) -> list[Window]:
        """The windows that the scope's name means: those of one program, unless there are `rivals`."""
        if self.name is None:
            return []
        name, known = self.name, self.known
        known.note_start(stack)
        pinned = known.named.setdefault(name, set())
        holders = {program_of(stack, window) for window in stack if window.id in pinned}
        # Once the run has worked in a window under this name, no other program can take it.
        settled = any(window.id in pinned and window.id in known.chosen for window in stack)
        among = [w for w in stack if w.kind != WindowKind.NOTIFICATION]
        best = known.best(name, [w for w in among if not settled or program_of(stack, w) in holders], pinned)
        proper = [window for window in best if window.kind != WindowKind.SPLASH]
        if not proper:
            return best
        programs = {program_of(stack, window) for window in proper}
        chosen = {program_of(stack, window) for window in proper if window.id in known.chosen}
        meant = chosen or programs & holders or programs
        heads = [window for window in proper if program_of(stack, window) in meant]
        if len(meant) == 1:
            heads = [w for w in stack if w in heads or (w.id in pinned and w.id in known.chosen)]
            known.named[name] = {window.id for window in heads}
            for window in heads:
                known.fits.setdefault((name, window.id), fit(name, window))
        return heads

    def rivals(self, stack: Sequence[Window]) -> list[Window]:
        """The windows of different programs that the name fits equally, if the run has not settled which."""
        heads = self.heads(stack) if self.only is None and self.client is None else []
        return heads if len({program_of(stack, window) for window in heads}) > 1 else []

    def _belongs(self, stack: Sequence[Window], window: Window, heads: Sequence[Window]) -> bool:
        owners = lineage(stack, window)
        if any(owner in heads for owner in owners):
            return True
        root = owners[-1]
        # Many toolkits never say whose dialog or menu a window is.
        unclaimed = root.kind != WindowKind.NORMAL or root.id not in (self.known.at_start or ())
        return unclaimed and any(head.client == root.client for head in heads)
