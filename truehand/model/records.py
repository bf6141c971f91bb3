"""What is asked of the engine, and what it writes down as it goes."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, Protocol

from truehand.model.events import Event, new_run_id
from truehand.model.frame import Pixels
from truehand.model.moves import MoveLog
from truehand.model.outcome import Outcome, StepResult


@dataclass(frozen=True, slots=True, kw_only=True)
class RunRequest:
    job: str
    run_id: str = field(default_factory=new_run_id)
    trigger: str = "manual"
    """manual, schedule, catch_up, popup, screen, file, job, mqtt, dashboard, api, mcp or http."""
    variables: dict[str, str] = field(default_factory=dict)
    dry_run: bool = False
    stepwise: bool = False
    """Ask for approval before every step."""
    resume: str | None = None
    """The run whose verified loop turns are not done again."""
    key: str | None = None
    """An idempotency key: a second request with it gets the first one's outcome and sends nothing."""
    parent: str | None = None

    @property
    def by_agent(self) -> bool:
        return self.trigger in ("mcp", "http")


@dataclass(frozen=True, slots=True)
class StepRecord:
    """One line of a run's history. It supersedes any earlier one with the same path and turn.

    `result` is what would be true of the step if nothing were ever written after it.
    """

    run_id: str
    phase: Literal["sending", "judged"]
    result: StepResult


class RunLog(Protocol):
    """The journal, as the engine sees it."""

    @property
    def moves(self) -> MoveLog: ...

    async def run_started(self, request: RunRequest, started_at: str) -> None: ...

    async def step_recorded(self, record: StepRecord) -> None:
        """A `sending` record is on disk, with all before it, when this returns."""

    def keep_picture(self, run_id: str, name: str, pixels: Pixels) -> str:
        """Return the picture's path at once. It is written in the background, before the run's outcome."""

    async def run_finished(self, outcome: Outcome, event: Event) -> None:
        """Commit the outcome together with its outbox row."""

    async def outcome(self, run_id: str) -> Outcome | None: ...

    async def outcome_for_key(self, key: str) -> Outcome | None: ...
