"""The detector beside the hand-written rules, on the fields and tick boxes whose label was read."""

from collections.abc import Iterator, Sequence

from benchmarks.controls.scoring import TICKS, verdict
from training.samples import Control, overlap
from truehand.model.frame import Frame
from truehand.model.geometry import PixelBox
from truehand.model.screen import Detection
from truehand.observers.controls import field_beside, tick_box

_FIELDS = ("textbox", "combobox")


def outcomes(
    frame: Frame, truth: Sequence[Control], found: Sequence[Detection], lines: Sequence[PixelBox]
) -> Iterator[tuple[str, str, str]]:
    """The work, who did it, and whether the answer was right, wrong or none."""
    solid = [control for control in truth if not control.optional]
    free = [
        line for line in lines if not any(_mostly_in(line, one.area) for one in solid if one.role != "icon")
    ]
    for control in solid:
        box = control.area
        if control.role in _FIELDS and (label := _field_label(box, free, solid)):
            answer = field_beside(frame, label, frame.box, lines)
            yield "field", "rule", "none" if not answer else "right" if _mostly_in(answer, box) else "wrong"
            there = [one.box for one in found if one.role in _FIELDS and _mostly_in(one.box, box)]
            yield (
                "field",
                "detector",
                "none" if not there else "right" if overlap(there[0], box) >= 0.5 else "wrong",
            )
        if control.role in TICKS and "mixed" not in control.states and (label := _tick_label(box, free)):
            mark, on = tick_box(frame, label, frame.box) or (box, None)
            right = mark.overlaps(box) and on == ("checked" in control.states)
            yield "tick state", "rule", "none" if on is None else "right" if right else "wrong"
            seen = next((one for one in found if one.role in TICKS and _mostly_in(one.box, box)), None)
            yield "tick state", "detector", verdict(control, seen, "checked") if seen else "none"


def _mostly_in(inner: PixelBox, outer: PixelBox) -> bool:
    return 2 * inner.clip(outer).area > inner.area


def _level(line: PixelBox, box: PixelBox) -> bool:
    return box.y < line.y + line.height / 2 < box.bottom


def _tick_label(mark: PixelBox, lines: Sequence[PixelBox]) -> PixelBox | None:
    return next(
        (line for line in lines if _level(line, mark) and 0 <= line.x - mark.right < 1.5 * mark.height), None
    )


def _field_label(field: PixelBox, lines: Sequence[PixelBox], controls: Sequence[Control]) -> PixelBox | None:
    """The text just before it or else just above it, unless another control is nearer."""
    things = [*lines, *(control.area for control in controls if control.role != "icon")]
    before = (one for one in things if _level(one, field) and 0 <= field.x - one.right < 9 * one.height)
    above = (
        one
        for one in things
        if abs(one.x - field.x) < one.height and 0 <= field.y - one.bottom < 1.2 * one.height
    )
    nearest = max(before, key=lambda one: one.right, default=None) or max(
        above, key=lambda one: one.bottom, default=None
    )
    return nearest if nearest in lines else None
