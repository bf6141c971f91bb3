"""The state of one run, and of a place in it."""

from __future__ import annotations

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from truehand.engine.run.resume import Resumption
from truehand.engine.run.services import Services
from truehand.engine.run.watch import Watch
from truehand.engine.screen.session import DesktopSession
from truehand.engine.spec.settings import Job, Settings
from truehand.engine.spec.step import Step
from truehand.model.errors import TruehandError
from truehand.model.outcome import Status, StepResult, Verification
from truehand.model.records import RunRequest, StepRecord
from truehand.model.screen import Element, Window, WindowId
from truehand.observers.sight import Look
from truehand.policies.scope import Scope

StepKey = tuple[str, tuple[int, ...]]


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
    results: dict[StepKey, StepResult] = field(default_factory=dict)
    steps_begun: int = 0
    unchecked: list[StepKey] = field(default_factory=list)
    """Inputs that no condition has vouched for yet."""
    armed: list[Watch] = field(default_factory=list)
    """Coming `wait` conditions, as they stood before the last unchecked input."""
    acted_on: tuple[Window, frozenset[WindowId]] | None = None
    """The window of the last input, and the windows that were open then."""
    expected: deque[Element] = field(default_factory=lambda: deque(maxlen=16))
    """Evidence that steps waited for. A popup rule leaves alone a dialog that shows any."""
    last_seen: tuple[Look, Scope] | None = None
    cancelled_for: tuple[Status, str, str] = (Status.CANCELLED, "cancelled", "Cancelled.")

    @property
    def is_rule(self) -> bool:
        return self.scope.only is not None

    async def record(self, result: StepResult, phase: Literal["sending", "judged"] = "judged") -> None:
        clean = self.services.redactor.value(result)
        self.results[result.path, result.turn] = clean
        await self.services.log.step_recorded(StepRecord(self.request.run_id, phase, clean))

    async def vouch(self, proof: StepResult) -> None:
        """A declared condition went from false to true, so the inputs that led up to it did their work."""
        unchecked, self.unchecked, self.armed = self.unchecked, [], []
        for key in unchecked:
            result = self.results[key]
            verification = Verification(
                True, "later_step", proof.verification.confidence, proof.verification.expected
            )
            message = f"{result.message.partition('; ')[0]}; a later step, {proof.summary}, was verified."
            await self.record(
                replace(
                    result,
                    status=Status.VERIFIED,
                    reason=None,
                    message=message,
                    suggestion=None,
                    verification=verification,
                )
            )
