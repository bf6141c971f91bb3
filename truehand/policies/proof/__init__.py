"""The only place that says `verified`. It is pure: events go in, and a verdict comes out."""

from truehand.policies.proof.accounts import Account, assumed, of_condition, of_state, of_value
from truehand.policies.proof.conclusion import Conclusion, conclude, counted_as
from truehand.policies.proof.events import Cause, Claim, Event, OtherInput, PointerLeft, Read
from truehand.policies.proof.judge import Finding, Result, at_once, judge
from truehand.policies.proof.verdict import UNCHECKED, UNREAD, Verdict

__all__ = [
    "UNCHECKED",
    "UNREAD",
    "Account",
    "Cause",
    "Claim",
    "Conclusion",
    "Event",
    "Finding",
    "OtherInput",
    "PointerLeft",
    "Read",
    "Result",
    "Verdict",
    "assumed",
    "at_once",
    "conclude",
    "counted_as",
    "judge",
    "of_condition",
    "of_state",
    "of_value",
]
