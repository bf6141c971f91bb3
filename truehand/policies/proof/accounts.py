"""Findings as verdicts, in words for the user."""

from __future__ import annotations

from dataclasses import dataclass, replace

from truehand.model.outcome import LATER_STEP, Status, StepResult, Verification
from truehand.policies.proof.judge import Finding, Result
from truehand.policies.proof.verdict import Verdict

_LOOK_FIRST = "It may have happened: look before you repeat it."


@dataclass(frozen=True, slots=True)
class Account:
    done: str
    """What was sent, such as `Clicked "Book" once`."""
    read: Verification
    """What was expected, and what was seen."""
    hold: str = ""
    timeout: str = ""
    doubt: str | None = None
    blind: bool = False
    """The display was unavailable at the last look."""


def of_condition(finding: Finding, account: Account) -> Verdict:
    """For a condition that the user declared."""
    done, expected, seen = account.done, account.read.expected, account.read.seen
    read = replace(account.read, confirmed=finding.held)
    if finding.held:
        return Verdict(Status.VERIFIED, f"{done}; {seen}.", verification=read, vouches=finding.caused)
    if finding.result is Result.AGAINST:
        advice = "The program reported a failure. Mend its cause before you run this again."
        return Verdict(Status.FAILED, f"{done}; then {seen}.", "fail_if", advice, read)
    slow = f"{_LOOK_FIRST} If the program is only slow, raise `timeout`."
    detail = "" if seen == "it is not there" else f" ({seen})"
    reason, what, advice = {
        Result.OTHER_CAUSE: (
            "other_cause",
            f"{expected} came true, but that may be the doing of {finding.cause}",
            f"{_LOOK_FIRST} If that other input belongs to the work, make it a step of the job.",
        ),
        Result.WITHDRAWN: (
            "expectation_withdrawn",
            f"{expected} showed but did not stay for {account.hold}",
            "It may be a hover effect or a withdrawn message. If it is meant to be brief, lower `hold`.",
        ),
        Result.UNOBSERVED: (
            "hold_not_observed",
            f"{expected} showed, but no picture could be taken at the end of its hold of {account.hold},"
            " and it was gone by the next one",
            f"{_LOOK_FIRST} The machine was too busy or was paused; expect something that lasts.",
        ),
        Result.UNKNOWN: (
            "display_unavailable" if account.blind else "expectation_unknown",
            f"cannot tell whether {expected} holds: {seen}",
            slow,
        ),
        Result.NO_PROOF: (
            "expectation_not_proven",
            f"{expected} proves nothing: {account.doubt or seen}",
            slow,
        ),
        Result.UNMET: (
            "expectation_not_met",
            f"{expected} did not {'come true' if detail else 'appear'} within {account.timeout}{detail}",
            slow,
        ),
    }[finding.result]
    return Verdict(Status.UNVERIFIED, f"{done}; {what}.", reason, advice, read)


def of_value(finding: Finding, account: Account, advice: str) -> Verdict:
    """For a value that the step set and read back. That vouches for this step alone."""
    done, read = account.done, replace(account.read, confirmed=finding.held)
    if finding.held:
        shown = "" if read.seen == read.expected else f"; the program shows it as {read.seen}"
        return Verdict(Status.VERIFIED, f"{done} and read it back{shown}.", verification=read)
    if finding.witness is None or finding.witness.answer is not False:
        return Verdict.unread(done)
    return Verdict(Status.FAILED, f"{done}, but it holds {read.seen}.", "read_back_differs", advice, read)


def of_state(finding: Finding, message: str, read: Verification, *, already: bool = False) -> Verdict:
    """For a step that deals with a no itself, and says in `message` what a yes means."""
    if not finding.held:
        return Verdict(Status.UNVERIFIED, f"This could not be confirmed: {message}", "expectation_not_proven")
    confidence = 1.0 if read.confidence is None else read.confidence
    checked = replace(read, confirmed=True, confidence=confidence)
    return Verdict(Status.VERIFIED, message, verification=checked, already=already)


def assumed(result: StepResult, check: StepResult) -> StepResult:
    """An unchecked input, once `policies.attribution` has let a later check vouch for it."""
    read = check.verification
    return replace(
        result,
        status=Status.VERIFIED,
        reason=None,
        message=f"{result.message.rpartition('; ')[0]}; a later step, {check.summary}, was verified.",
        suggestion=None,
        verification=Verification(True, LATER_STEP, read.confidence, read.expected),
    )
