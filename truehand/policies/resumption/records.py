"""What earlier runs did."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from truehand.model.outcome import Identity, RowIdentity


class State(Enum):
    DONE = auto()
    SENT = auto()
    """Input went out, and was not verified."""
    UNSENT = auto()


@dataclass(frozen=True, slots=True, eq=False)
class Record:
    """What a step or a row came to. Leave out what a run skipped as done before, and `on_failure` steps."""

    identity: Identity
    state: State
    turn: tuple[int, ...] = ()
    """It tells apart the rows of one run."""
    label: str = ""
    repeatable: bool = False
    forgotten: bool = False
    """The program that it acted on has been restarted since."""
    rejected: bool = False
    """There is evidence that it did not work."""
    passed_over: bool = False
    """It is a row that ended badly, and its loop went on."""


@dataclass(slots=True, eq=False)
class Past:
    """What one run did at the top of its job, or in one row."""

    ended: Record | None = None
    steps: list[Record] = field(default_factory=list)
    inner: dict[tuple[int, RowIdentity], Past] = field(default_factory=dict)
    trail: list[Record] = field(default_factory=list)
    """Its records and those of its rows, in order."""

    @classmethod
    def of(cls, run: Sequence[Record]) -> Past:
        top = cls()
        for record in run:
            past = top
            for place in zip(record.turn, record.identity.rows, strict=True):
                past.trail.append(record)
                past = past.inner.setdefault(place, cls())
            past.trail.append(record)
            if record.identity.key:
                past.steps.append(record)
            else:
                past.ended = record
        return top

    @property
    def finished(self) -> bool:
        return self.ended is not None and self.ended.state == State.DONE

    def effects(self) -> Iterator[Record]:
        """Those that were done, at any depth."""
        return (each for each in self.trail if each.identity.effect and each.state == State.DONE)

    def attempts(self) -> Iterator[Record]:
        """The effects that were sent and not verified, at any depth."""
        return (each for each in self.trail if each.identity.effect and each.state == State.SENT)
