"""A step's life, as tables.

    PREPARING --JOURNAL--> SENDING --SEND--> SENT --JUDGE--> JUDGED
        ^                     ^--DECLINED-----'                |
        '---------------------------RETRY----------------------'

While PREPARING, the step looks, finds its target, passes the guards and reads its baseline, as often as it
takes. SENDING means that the journal says so on disk: a crash from here on leaves the step `unverified`.
Only then may input go out, and from SENT the baseline is fixed. An adapter that declines the first gesture
has pressed nothing. A step may be judged in any phase, and `SEQUELS` says what the run does next.
"""

from __future__ import annotations

from enum import Enum, auto

from truehand.model.outcome import Status
from truehand.policies.proof.verdict import ANSWERED, UNCHECKED


class Phase(Enum):
    PREPARING = auto()
    SENDING = auto()
    SENT = auto()
    JUDGED = auto()


class Move(Enum):
    JOURNAL = auto()
    SEND = auto()
    DECLINED = auto()
    JUDGE = auto()
    RETRY = auto()


TRANSITIONS = {
    Phase.PREPARING: {Move.JOURNAL: Phase.SENDING, Move.JUDGE: Phase.JUDGED},
    Phase.SENDING: {Move.JOURNAL: Phase.SENDING, Move.SEND: Phase.SENT, Move.JUDGE: Phase.JUDGED},
    Phase.SENT: {
        Move.JOURNAL: Phase.SENT,
        Move.SEND: Phase.SENT,
        Move.DECLINED: Phase.SENDING,
        Move.JUDGE: Phase.JUDGED,
    },
    Phase.JUDGED: {Move.RETRY: Phase.PREPARING},
}


class Ending(Enum):
    DONE = auto()
    UNCHECKED = auto()
    """Sent, and left to a later check."""
    HARMLESS = auto()
    """It ended badly, and sent nothing, or only what is `repeatable`."""
    IN_DOUBT = auto()
    """It ended badly after input that must not be sent twice."""
    ANSWERED = auto()
    """A person said no, or nothing, and is not asked again."""


class Sequel(Enum):
    GO_ON = auto()
    RETRY = auto()
    """If it has retries left, and its `on_failure` steps went well."""
    HALT = auto()


SEQUELS = {
    Ending.DONE: Sequel.GO_ON,
    Ending.UNCHECKED: Sequel.GO_ON,
    Ending.HARMLESS: Sequel.RETRY,
    Ending.IN_DOUBT: Sequel.HALT,
    Ending.ANSWERED: Sequel.HALT,
}


def advance(phase: Phase, move: Move) -> Phase:
    try:
        return TRANSITIONS[phase][move]
    except KeyError:
        raise RuntimeError(f"a step that is {phase.name} cannot {move.name}") from None


def ending_of(status: Status, reason: str | None, *, sent: bool, repeatable: bool) -> Ending:
    if status.good:
        return Ending.DONE
    if reason == UNCHECKED:
        return Ending.UNCHECKED
    if reason in ANSWERED:
        return Ending.ANSWERED
    return Ending.IN_DOUBT if sent and not repeatable else Ending.HARMLESS
