"""How a step ends, or why it cannot begin yet."""

from __future__ import annotations

from collections.abc import Sequence

from truehand.model.errors import TruehandError
from truehand.model.outcome import Status
from truehand.model.screen import Element, Window
from truehand.policies.proof import Verdict


class StepEnded(Exception):
    """Ends the step at once with this verdict."""

    def __init__(self, verdict: Verdict) -> None:
        super().__init__(verdict.message)
        self.verdict = verdict


class Refusal(StepEnded):
    """Waiting would not help."""

    def __init__(self, reason: str, message: str, suggestion: str | None = None) -> None:
        super().__init__(Verdict(Status.REFUSED, message, reason, suggestion))


class Declined(TruehandError):
    """Refuses a step, or a whole run before its first step."""

    def __init__(self, reason: str, message: str, suggestion: str) -> None:
        super().__init__(message, suggestion)
        self.reason = reason


class NotYet(Exception):
    """Why input cannot be sent now. The step looks again until its timeout, then refuses for this reason."""

    def __init__(
        self,
        reason: str,
        message: str,
        suggestion: str | None = None,
        *,
        candidates: Sequence[Element] = (),
        blocker: Window | None = None,
        passing: bool = False,
    ) -> None:
        super().__init__(message)
        self.reason, self.message, self.suggestion = reason, message, suggestion
        self.candidates, self.blocker = tuple(candidates), blocker
        self.passing = passing
        """The cause is expected to be gone by the next look, which is taken even if time is up."""


class Halted(Exception):
    """A step inside this one ended badly, and its result is already recorded."""
