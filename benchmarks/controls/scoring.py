"""Matches detections with the truth."""

from collections.abc import Iterator, Sequence

from training.samples import Control, overlap
from truehand.model.screen import Detection

TICKS = ("checkbox", "radio", "switch")
MAIN = ("button", "textbox", "combobox", "list", *TICKS)
"""The roles that steps act on."""


def pairs(
    truth: Sequence[Control], found: Sequence[Detection]
) -> Iterator[tuple[Control | None, Detection | None]]:
    """A pair has one role and shares half its area. A miss or a false box has None for its partner."""
    left = list(found)
    for control in (control for control in truth if not control.optional):
        box = control.area
        same = (one for one in left if one.role == control.role and overlap(one.box, box) >= 0.5)
        if best := max(same, key=lambda one: overlap(one.box, box), default=None):
            left.remove(best)
        yield control, best
    for one in left:
        roles = ("textbox", "combobox") if one.role == "textbox" else (one.role,)  # Its arrow may be cut off.
        excuses = (control.area for control in truth if control.optional and control.role in roles)
        if not any(2 * one.box.clip(box).area >= one.box.area for box in excuses):
            yield None, one


def verdict(control: Control, detection: Detection, state: str) -> str:
    """Right, wrong, or none if the detector is unsure."""
    if state in detection.unsure:
        return "none"
    return "right" if control.degree(state) == (state in detection.states) else "wrong"
