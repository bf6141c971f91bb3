"""What one step came to."""

from __future__ import annotations

from dataclasses import dataclass, field

from truehand.model.outcome import Json, Status, Verification

UNCHECKED = "no_expectation"
"""The reason of an input that waits for a later condition to vouch for it."""
UNREAD = "read_back_unknown"
ANSWERED = ("approval_denied", "approval_expired", "approval_outdated")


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
    """A declared condition went from false to true, so it may vouch for unchecked input before it."""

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
        """For a plug-in that read the world back itself. Built-in steps bring a `Finding` instead."""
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
        return self.reason in ANSWERED
