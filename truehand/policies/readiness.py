"""What must be so of a target before any pointer input, in the order in which it is asked."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from truehand.model.geometry import Rect
from truehand.model.screen import Window
from truehand.model.windows import window_name

_SMALLEST = 4
_MAKE_WAY = "Close what is in the way, or add a popup rule for it."


@dataclass(frozen=True, slots=True)
class Situation:
    rect: Rect
    window: Window
    on_screen: bool = True
    modal: Window | None = None
    """A dialog that keeps input from the window."""
    covered: bool = False
    cover: Window | None = None
    """What covers it, unless that is the screen's edge."""
    showing: bool = True
    overlaid: bool = False
    dimmed: bool = False
    disabled: bool = False


@dataclass(frozen=True, slots=True)
class Obstacle:
    reason: str
    clause: str
    """What is said of the target, such as `is disabled`."""
    advice: str | None = None
    blocker: Window | None = None


def _covered(s: Situation) -> Obstacle:
    by = window_name(s.cover) if s.cover else "the screen's edge"
    return Obstacle("covered", f"is covered by {by}", _MAKE_WAY, s.cover)


CHECKS: tuple[tuple[Callable[[Situation], object], Callable[[Situation], Obstacle]], ...] = (
    (
        lambda s: not s.on_screen,
        lambda _: Obstacle("off_screen", "is off the screen", "Move its window into view."),
    ),
    (
        lambda s: min(s.rect.width, s.rect.height) < _SMALLEST,
        lambda s: Obstacle("implausible", f"is only {s.rect.width}×{s.rect.height} pixels"),
    ),
    (
        lambda s: s.modal,
        lambda s: Obstacle(
            "covered", f"is blocked by {window_name(s.modal or s.window)}", _MAKE_WAY, s.modal
        ),
    ),
    (lambda s: s.covered, _covered),
    (lambda s: not s.showing, lambda _: Obstacle("not_found", "is no longer showing")),
    (
        lambda s: s.overlaid,
        lambda s: Obstacle("covered", "is covered by something in its window", _MAKE_WAY, s.window),
    ),
    (lambda s: s.dimmed, lambda s: Obstacle("covered", "is dimmed by an overlay", _MAKE_WAY, s.window)),
    (lambda s: s.disabled, lambda _: Obstacle("disabled", "is disabled", "An earlier step may be missing.")),
)


def obstacle(situation: Situation) -> Obstacle | None:
    return next((describe(situation) for fails, describe in CHECKS if fails(situation)), None)
