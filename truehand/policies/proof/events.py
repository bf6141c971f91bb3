"""What a step claims, and what happened while it waited to see. Times are on one clock, in seconds."""

from __future__ import annotations

import math
from dataclasses import dataclass
from enum import StrEnum

from truehand.model.geometry import Rect

Programs = frozenset[int]
"""Running programs, as `Window.client` numbers them."""


@dataclass(frozen=True, slots=True)
class Claim:
    hold: float = 0.0
    deadline: float = -math.inf
    effect: bool = False
    """It must have come true through the step's input. Otherwise it need only be true."""
    programs: Programs = frozenset()
    """Where the input went."""
    hovering: bool = False
    """The input left the pointer on its target."""
    patience: float = math.inf
    """A wrong value that stays this long is not waited out."""


@dataclass(frozen=True, slots=True)
class Read:
    """One answer of the claim's condition, dated when its picture was taken, however late that was read."""

    time: float
    answer: bool | None
    doubtful: bool = False
    """A yes that means nothing, such as "Not saved", or a text that was only uncovered."""
    new: bool = True
    """False where the condition itself knows that this yes is no news, as for a change of pixels alone."""
    against: bool = False
    """The step's `fail_if` has fired."""
    value: str | None = None
    programs: Programs = frozenset()
    places: tuple[Rect, ...] = ()
    """Where the evidence is."""


@dataclass(frozen=True, slots=True)
class PointerLeft:
    time: float


class Cause(StrEnum):
    RECOVERY = "an `on_failure` step"
    POPUP_RULE = "a popup rule"
    PERSON = "the person at the desk"
    OTHER_RUN = "another run"
    EARLIER_INPUT = "an earlier input that was still waiting for the same answer"


@dataclass(frozen=True, slots=True)
class OtherInput:
    """Input that was not the step's own."""

    time: float
    cause: Cause
    programs: Programs | None
    """None if it may have reached any."""
    spent: float = math.inf
    """What is still false at this time was not made true by it."""
    cover: Rect | None = None
    """What the popup hid that it dismissed."""


Event = Read | PointerLeft | OtherInput
