"""Who has lately sent input to which program, so that no step takes the credit for another's."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from truehand.model.geometry import Rect
from truehand.model.keys import MODIFIERS
from truehand.model.screen import PersonInput, Window, WindowKind
from truehand.model.windows import lineage, top_at
from truehand.policies.proof import Cause, OtherInput
from truehand.policies.proof.events import Programs

PROMPT = 0.6
"""A program that is going to react to a click at once has done so by then."""
_KEPT = 512
_ONE_BURST = 2.0


def programs_of(stack: Sequence[Window], window: Window | None) -> Programs:
    """A dialog counts as its parent's too, even if another process draws it."""
    if window is None or window.kind in (WindowKind.DESKTOP, WindowKind.DOCK):
        return frozenset()
    return frozenset(each.client for each in lineage(stack, window))


@dataclass(slots=True, eq=False)
class Burst:
    """The input of one attempt at a step, or of a person without a pause."""

    cause: Cause
    """What it is to a step of another run, or for `RECOVERY` of its own."""
    run_id: str | None
    programs: Programs | None
    first: float
    last: float
    cover: Rect | None = None
    words: frozenset[str] = frozenset()
    """For input that goes to no program: the paths that it may write."""


class InputLog:
    def __init__(self) -> None:
        self._bursts: deque[Burst] = deque(maxlen=_KEPT)

    def add(self, burst: Burst) -> None:
        self._bursts.append(burst)

    def discard(self, burst: Burst) -> None:
        if burst in self._bursts:
            self._bursts.remove(burst)

    def add_person(self, event: PersonInput, stack: Sequence[Window] | None, time: float) -> None:
        if event.kind not in ("key", "button", "wheel") or event.key in MODIFIERS:
            return
        focused = next((window for window in stack or () if window.focused), None)
        window = top_at(stack or (), event.position) if event.position else focused
        programs = None if stack is None else programs_of(stack, window)
        last = self._bursts[-1] if self._bursts else None
        if last and (last.cause, last.programs) == (Cause.PERSON, programs) and time - last.last < _ONE_BURST:
            last.last = time
        else:
            self.add(Burst(Cause.PERSON, None, programs, time, time))

    def others(
        self, since: float, run_id: str, *, recovering: bool = False, paths: frozenset[str] = frozenset()
    ) -> Iterator[OtherInput]:
        """`paths` are the files that the step expects. A recovering step answers for recovery itself."""
        for burst in self._since(since):
            if burst.run_id == run_id and (recovering or burst.cause != Cause.RECOVERY):
                continue
            cause = (
                Cause.OTHER_RUN if burst.cause == Cause.RECOVERY and burst.run_id != run_id else burst.cause
            )
            # A rule only dismisses its popup, whereas anyone else may have set slow work going.
            spent = burst.last + PROMPT if cause == Cause.POPUP_RULE else math.inf
            programs = None if burst.words & paths else burst.programs
            yield OtherInput(burst.first, cause, programs, spent, burst.cover)

    def _since(self, time: float) -> Iterator[Burst]:
        if (
            len(self._bursts) == _KEPT and self._bursts[0].first > time
        ):  # What is forgotten could be anything.
            yield Burst(Cause.OTHER_RUN, None, None, time, time)
        yield from (burst for burst in self._bursts if burst.last >= time)
