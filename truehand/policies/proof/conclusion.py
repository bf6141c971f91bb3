"""What a run comes to, given what its steps came to."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from truehand.model.outcome import Status, StepResult
from truehand.policies.proof.verdict import UNCHECKED

_WORDS = ("verified", "assumed from a later check", "skipped")


@dataclass(frozen=True, slots=True)
class Conclusion:
    status: Status
    reason: str | None
    message: str
    suggestion: str | None
    input_sent: bool
    safe_to_retry: bool


def counted_as(result: StepResult) -> str:
    """For one that went well."""
    return _WORDS[2 if result.status == Status.SKIPPED else result.assumed]


def conclude(
    results: Sequence[StepResult], *, interrupted: bool = False, omitted: Counter[str] | None = None
) -> Conclusion:
    """`interrupted` is for a run whose process died: it is never better than `unverified`.

    `omitted` counts further results that went well, each like one of those given.
    """
    sent = any(result.input_sent for result in results)
    safe = all(result.safe_to_retry for result in results)

    def conclusion(
        status: Status, reason: str | None, message: str, suggestion: str | None = None
    ) -> Conclusion:
        return Conclusion(status, reason, message, suggestion, sent, safe)

    if interrupted:
        last = f" Its last recorded step was {results[-1].summary}." if results else ""
        advice = "Run it again." if safe else "Check what the program did before you run it again."
        return conclusion(
            Status.UNVERIFIED, "interrupted", f"Truehand ended before the run did.{last}", advice
        )

    results = _without_attempts(results)
    bad = [result for result in results if not result.status.good]
    stopper = next((r for r in bad if r.status == Status.CANCELLED), None) or next(
        (r for r in bad if r.reason != UNCHECKED), None
    )
    if stopper is not None:
        if stopper.status == Status.REFUSED and sent:
            message = f"Stopped part-way. {stopper.message}"
            return conclusion(Status.FAILED, stopper.reason, message, stopper.suggestion)
        return conclusion(stopper.status, stopper.reason, stopper.message, stopper.suggestion)
    if bad:
        return conclusion(Status.UNVERIFIED, UNCHECKED, bad[-1].message, bad[-1].suggestion)

    verified = [result for result in results if result.status == Status.VERIFIED]
    if not verified:
        last_result = results[-1] if results else None
        # A row's message repeats those of its steps.
        steps = [result for result in results if "digest" not in result.details] or results
        message = " ".join(result.message for result in steps[:5]) or "There was nothing to do."
        return conclusion(Status.SKIPPED, last_result.reason if last_result else None, message)
    counts = Counter(map(counted_as, results)) + (omitted or Counter())
    tally = ", ".join(f"{counts[word]} {word}" for word in _WORDS if counts[word])
    tally = f"All {counts.total()} steps verified" if counts["verified"] == counts.total() else tally
    return conclusion(
        Status.VERIFIED, None, (f"{tally}. " if len(results) > 1 else "") + verified[-1].message
    )


def _without_attempts(results: Sequence[StepResult]) -> Sequence[StepResult]:
    """A goal answers for the steps that it tried: it may have reached its end by another way."""
    goals = {(f"{result.path}/", result.turn) for result in results if result.action == "goal"}
    return [
        result
        for result in results
        if not any(result.path.startswith(path) and result.turn[: len(turn)] == turn for path, turn in goals)
    ]
