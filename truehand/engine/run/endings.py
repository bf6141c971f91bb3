"""How a step ends, or why it cannot begin yet."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from truehand.model.errors import TruehandError
from truehand.model.outcome import Json, Status, Verification
from truehand.model.screen import Element, Window
from truehand.policies.verdict import UNCHECKED

UNREAD = "read_back_unknown"


@dataclass(frozen=True, slots=True)
class Verdict:
    status: Status
    message: str
    reason: str | None = None
    suggestion: str | None = None
    verification: Verification = field(default_factory=Verification)
    already: bool = False
    details: Json = field(default_factory=dict)
    vouches: bool = False
    """A declared condition went from false to true, which also proves the unchecked input before it."""

    @classmethod
    def verified(
        cls,
        message: str,
        method: str,
        *,
        already: bool = False,
        seen: str | None = None,
        confidence: float = 1.0,
    ) -> Verdict:
        """The step read the world back itself. That vouches for this step alone."""
        checked = Verification(confirmed=True, method=method, confidence=confidence, seen=seen)
        return cls(Status.VERIFIED, message, verification=checked, already=already)

    @classmethod
    def sent(cls, done: str) -> Verdict:
        """Input went out, and only this step's `expect` or a later condition can say what it did.

        `done` is a clause such as `Clicked "Book" once`.
        """
        return cls(Status.UNVERIFIED, done, UNCHECKED)

    @classmethod
    def unread(cls, done: str) -> Verdict:
        """A value was set and cannot be read back. The form must not be sent with it: a later "Saved"
        would not say what was saved. Only the step's own `expect` can make up for that.
        """
        advice = "Look at the control. If it is right but hard to read, give this step an `expect`."
        return cls(Status.UNVERIFIED, f"{done}, but could not read it back.", UNREAD, advice)

    @property
    def unchecked(self) -> bool:
        return self.reason == UNCHECKED

    @property
    def final(self) -> bool:
        """A person has answered, and is not asked again."""
        return self.reason in ("approval_denied", "approval_expired")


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
