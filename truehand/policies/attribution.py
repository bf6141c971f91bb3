"""Which unchecked inputs a later check may vouch for.

A check shows that its own input worked. Of the inputs before it, it shows only that none was in the way, so
each is accepted, and listed as assumed, unless one of `OBJECTIONS` speaks against it.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from truehand.policies.proof.events import Programs


@dataclass(frozen=True, slots=True)
class Unchecked:
    programs: Programs
    """Where it went. A command goes to none, and neither does a click on the desktop."""
    inert: bool = False
    """It pressed a button, and nothing changed."""
    complaint: str | None = None
    led_on: bool = False
    """It opened the menu or dialog of a later input, or gave that one's field the focus."""


@dataclass(frozen=True, slots=True)
class Check:
    """A condition that went from false to true, as it relates to one unchecked input."""

    programs: Programs
    foreseen: bool = False
    """It is a `wait` that was read to be false before the input."""
    direct: bool = False
    """It is a `wait`, and nothing else was sent in between, so it is as good as the input's own `expect`."""
    evidence: tuple[str, ...] = ()
    strict: bool = False


def _elsewhere(sent: Unchecked, check: Check) -> str | None:
    within_reach = check.foreseen or not sent.programs or sent.programs & check.programs
    return None if within_reach else "the later check is in another program"


def _did_nothing(sent: Unchecked, check: Check) -> str | None:
    return "nothing on the screen changed" if sent.inert and not check.direct else None


def _drew_complaint(sent: Unchecked, check: Check) -> str | None:
    awaited = sent.complaint in check.evidence
    return f'the program said "{sent.complaint}"' if sent.complaint and not awaited else None


def _taken_on_trust(sent: Unchecked, check: Check) -> str | None:
    loose = check.strict and not (sent.led_on or check.direct)
    return "the job is strict, and this step did not lead to the checked one" if loose else None


OBJECTIONS: tuple[Callable[[Unchecked, Check], str | None], ...] = (
    _drew_complaint,
    _did_nothing,
    _elsewhere,
    _taken_on_trust,
)


def objection(sent: Unchecked, check: Check) -> str | None:
    """Why the check may not vouch for the input, as a clause."""
    return next((why for rule in OBJECTIONS if (why := rule(sent, check))), None)
