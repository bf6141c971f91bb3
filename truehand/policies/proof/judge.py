"""Whether a claim has been proven by the events so far.

The readings fall into stretches in which the condition said yes without a break. A stretch proves the
claim when it passes every one of `TESTS`, and proves an effect when it also has no `OBJECTIONS`.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from truehand.policies.proof.events import Cause, Claim, Event, OtherInput, PointerLeft, Read

HOVER_FADES = 0.15
_PUNCTUAL = 0.1
"""A picture this soon after the end of a hold still tells what became of it."""


class Result(Enum):
    PENDING = auto()
    HELD = auto()
    AGAINST = auto()
    OTHER_CAUSE = auto()
    WITHDRAWN = auto()
    UNOBSERVED = auto()
    """It showed, and the next picture came too late to tell how long it had stayed."""
    UNKNOWN = auto()
    NO_PROOF = auto()
    """It says yes, but that is doubtful or no news."""
    UNMET = auto()


@dataclass(frozen=True, slots=True)
class Finding:
    result: Result
    caused: bool = False
    """It went from false to true, and nothing but the job's own input can have done that."""
    cause: Cause | None = None
    due: float | None = None
    """While a stretch is under way, when a further yes would complete it."""
    witness: Read | None = None
    """The reading that the result rests on."""

    @property
    def held(self) -> bool:
        return self.result is Result.HELD

    @property
    def timed_out(self) -> bool:
        return self.result not in (Result.PENDING, Result.HELD, Result.AGAINST, Result.OTHER_CAUSE)


@dataclass(frozen=True, slots=True)
class Stretch:
    claim: Claim
    events: Sequence[Event]
    last_no: Read | None
    first: Read
    last: Read
    end: Read | None


def _sure(stretch: Stretch) -> float:
    return math.inf if stretch.last.doubtful else -math.inf


def _held(stretch: Stretch) -> float:
    return stretch.first.time + stretch.claim.hold


def _not_a_hover_effect(stretch: Stretch) -> float:
    """Such an effect goes when the pointer does, and not before."""
    left = next((e.time for e in stretch.events if isinstance(e, PointerLeft)), math.inf)
    went_by_itself = stretch.end is not None and stretch.end.answer is False and stretch.end.time < left
    return -math.inf if went_by_itself or not stretch.claim.hovering else left + HOVER_FADES


TESTS: tuple[Callable[[Stretch], float], ...] = (_sure, _held, _not_a_hover_effect)
"""Each gives the time until which the stretch must last."""


def _no_news(stretch: Stretch) -> Finding | None:
    return None if stretch.last_no and stretch.last.new else Finding(Result.NO_PROOF)


def _other_cause(stretch: Stretch) -> Finding | None:
    first, last_no = stretch.first, stretch.last_no
    concerned = stretch.claim.programs | first.programs | (last_no.programs if last_no else frozenset())
    established = max(first.time, _not_a_hover_effect(stretch))  # It could take over from such an effect.
    for other in (event for event in stretch.events if isinstance(event, OtherInput)):
        in_time = other.time <= established and not (last_no and last_no.time >= other.spent)
        in_reach = other.programs is None or other.programs & concerned
        uncovered = other.cover and first.places and all(map(other.cover.overlaps, first.places))
        if in_time and in_reach and not uncovered:
            return Finding(Result.OTHER_CAUSE, cause=other.cause)
    return None


OBJECTIONS: tuple[Callable[[Stretch], Finding | None], ...] = (_no_news, _other_cause)


def judge(claim: Claim, events: Sequence[Event]) -> Finding:
    """`events` have the baseline, if there is one, and then at least one reading from after the input."""
    reads = [event for event in events if isinstance(event, Read)]
    last, broken = reads[-1], None
    if last.against:
        return Finding(Result.AGAINST, witness=last)
    for stretch in _stretches(claim, events, reads):
        objection = next((found for rule in OBJECTIONS if (found := rule(stretch))), None)
        if claim.effect and objection and objection.result is Result.NO_PROOF:
            continue
        due = max(test(stretch) for test in TESTS)
        if stretch.last.time >= due:
            result = objection.result if objection and claim.effect else Result.HELD
            return Finding(
                result, objection is None, objection.cause if objection else None, witness=stretch.last
            )
        if stretch.last.doubtful:
            continue
        if stretch.end is None:
            return Finding(Result.PENDING, due=due)
        if stretch.end.answer is False:
            seen_to_go = stretch.end.time <= due + _PUNCTUAL
            broken = Result.WITHDRAWN if seen_to_go else Result.UNOBSERVED
    *_, unchanged = itertools.takewhile(lambda read: read.value == last.value, reversed(reads))
    if last.time < min(claim.deadline, unchanged.time + claim.patience):
        return Finding(Result.PENDING)
    unmet = {None: Result.UNKNOWN, True: Result.NO_PROOF, False: Result.UNMET}[last.answer]
    return Finding(broken or unmet, witness=last)


def at_once(answer: bool | None) -> Finding:
    """For what one reading settles: a state that was found right, or a record such as a file's hash."""
    return judge(Claim(), [Read(0.0, answer)])


def _stretches(claim: Claim, events: Sequence[Event], reads: Sequence[Read]) -> Iterator[Stretch]:
    groups = [list(g) for _, g in itertools.groupby(reads, lambda read: (read.answer, read.doubtful))]
    last_no = None
    for group, following in itertools.zip_longest(groups, groups[1:]):
        if group[0].answer:
            yield Stretch(claim, events, last_no, group[0], group[-1], following[0] if following else None)
        elif group[0].answer is False:
            last_no = group[-1]
