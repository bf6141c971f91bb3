"""What is asked of the engine, and what it writes down as it goes."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, Protocol

from truehand.model.events import Event, new_run_id, timestamp
from truehand.model.frame import Pixels
from truehand.model.moves import MoveLog
from truehand.model.outcome import Outcome, Status, StepResult


@dataclass(frozen=True, slots=True, kw_only=True)
class Caution:
    asked_at: str = field(default_factory=timestamp)
    again: str | None = None
    """The run that this one is to repeat."""
    despite: str | None = None
    """The run whose work a person has agreed to repeat."""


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
    """A run of the chain whose verified steps and rows are not done again."""
    first: int | None = None
    last: int | None = None
    """The first and the last of the job's own steps to run, from 1."""
    caution: Caution | None = None
    """Refuse, rather than repeat work that whoever asked may not know of."""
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


@dataclass(frozen=True, slots=True, kw_only=True)
class PastRun:
    """A run that was not a dry run, in brief."""

    run_id: str
    status: Status | None
    """None if it has no outcome."""
    alive: bool = False
    """It is going on now."""
    safe_to_retry: bool = True
    started_at: str = ""
    finished_at: str = ""
    message: str = ""


@dataclass(frozen=True, slots=True)
class Chain:
    """A run and all that resumed it, directly or not, in the order in which they began."""

    runs: tuple[PastRun, ...] = ()
    whole: bool = True
    """False if the first of them has left the history."""


class Chains(Protocol):
    async def of(self, job: str, run_id: str) -> Chain:
        """The chain that this run of the job is in, wherever in it the run stands."""

    async def steps(self, run_id: str) -> list[StepResult]:
        """The last record of each step, in the order in which the steps began, even after a crash."""

    async def source(self, run_id: str) -> list[str]:
        """The lines of its job, and of those that it calls, as they were."""

    async def last_to_act(self, job: str, before: str | None = None) -> PastRun | None:
        """The last run to send what is not safe to send twice, or else one that may have.

        That is a run that died without an outcome, or that began before `before` and goes on.
        """

    async def rows_verified_since(self, job: str, chain: Chain) -> dict[tuple[str, str], str]:
        """By later runs outside the chain: each row's `content` and `body`, with the run."""


class RunLog(Protocol):
    """The journal, as the engine sees it."""

    @property
    def moves(self) -> MoveLog: ...

    @property
    def publishes(self) -> bool:
        """Whether there is a broker for outcomes and messages to go to."""

    @property
    def chains(self) -> Chains: ...

    async def run_started(self, request: RunRequest, started_at: str) -> None: ...

    async def step_recorded(self, record: StepRecord) -> None:
        """A `sending` record is on disk, with all before it, when this returns."""

    def keep_picture(self, run_id: str, name: str, pixels: Pixels) -> str:
        """Return the picture's path at once. It is written in the background, before the run's outcome."""

    async def run_finished(self, outcome: Outcome, event: Event) -> None:
        """Commit the outcome together with its outbox row."""

    async def outcome(self, run_id: str) -> Outcome | None: ...

    async def outcome_for_key(self, key: str) -> Outcome | None: ...
