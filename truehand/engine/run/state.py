"""The state of one run, and of a place in it."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Literal

from truehand.engine.guards.approvals import Consents
from truehand.engine.run.omission import Omission
from truehand.engine.run.pending import Pending, StepKey
from truehand.engine.run.resume import Resumption
from truehand.engine.run.services import Services
from truehand.engine.run.variables import STORED, replayed
from truehand.engine.screen.session import DesktopSession
from truehand.engine.spec.settings import Job, Settings
from truehand.engine.spec.step import Step
from truehand.model.errors import TruehandError
from truehand.model.outcome import Json, Status, StepResult
from truehand.model.records import RunRequest, StepRecord
from truehand.model.screen import Element, Window, WindowId
from truehand.observers.sight import Look
from truehand.policies.scope import Scope


@dataclass(frozen=True, slots=True)
class Place:
    """Where a step stands in its job, and what it inherits there."""

    job: Job
    window: str | None
    path: str = ""
    turn: tuple[int, ...] = ()
    variables: Mapping[str, str] = field(default_factory=dict)
    following: tuple[Step, ...] = ()
    """The steps that come next in the same loop turn."""
    strict: bool = False
    """Whether its job, or one that called it, is strict."""

    @property
    def recovering(self) -> bool:
        return "on_failure" in self.path.split("/")

    def below(self, name: str | int) -> Place:
        return replace(self, path=f"{self.path}/{name}".lstrip("/"))


@dataclass(slots=True, eq=False)
class Run:
    request: RunRequest
    services: Services
    settings: Settings
    """As they were when the run began."""
    desk: DesktopSession | None = None
    no_desk: TruehandError | None = None
    """Why a run that might have used the desktop has none."""
    scope: Scope = field(default_factory=Scope)
    resumption: Resumption = field(default_factory=Resumption)
    secrets: dict[str, str] = field(default_factory=dict)
    stored: dict[str, str] = field(default_factory=dict)
    assignments: list[Json] = field(default_factory=list)
    """How `stored` came about, in order."""
    built_in: dict[str, str] = field(default_factory=dict)
    notes: dict[str, None] = field(default_factory=dict)
    """What the outcome must say besides its status, such as a guess about a file."""
    part: str | None = None
    results: dict[StepKey, StepResult] = field(default_factory=dict)
    omission: Omission = field(default_factory=Omission)
    steps_begun: int = 0
    pending: Pending = field(default_factory=Pending)
    acted_on: tuple[Window, frozenset[WindowId]] | None = None
    """The window of the last input, and the windows that were open then."""
    expected: deque[Element] = field(default_factory=lambda: deque(maxlen=16))
    """Evidence that steps waited for. A popup rule leaves alone a dialog that shows any."""
    consents: Consents = field(default_factory=Consents)
    last_seen: tuple[Look, Scope] | None = None
    cancelled_for: tuple[Status, str, str] = (Status.CANCELLED, "cancelled", "Cancelled.")

    @property
    def is_rule(self) -> bool:
        return self.scope.only is not None

    def note(self, *notes: str) -> None:
        self.notes |= dict.fromkeys(notes)

    def restore(self, details: Json) -> None:
        """Store what a step or a row did in an earlier run."""
        self.assignments += replayed(details.get(STORED, ()), self.stored)

    async def record(self, result: StepResult, phase: Literal["sending", "judged"] = "judged") -> None:
        clean = self.services.redactor.value(self.resumption.identified(result))
        self.results[result.path, result.turn] = clean
        await self.services.log.step_recorded(StepRecord(self.request.run_id, phase, clean))

    async def retract(self, key: StepKey, message: str) -> None:
        """A value that was read back has changed before it was used."""
        if result := self.results.get(key):
            read = replace(result.verification, confirmed=False)
            await self.record(
                replace(
                    result,
                    status=Status.FAILED,
                    reason="read_back_differs",
                    message=message,
                    verification=read,
                )
            )

    @contextmanager
    def aside(self) -> Iterator[Pending]:
        """For steps whose checks say nothing of the input before them."""
        outer, self.pending = self.pending, Pending()
        try:
            yield outer
        finally:
            self.pending = outer

    def interrupt(self, status: Status, reason: str, message: str) -> None:
        """Say why the run's task is being cancelled."""
        self.cancelled_for = (status, reason, message)
