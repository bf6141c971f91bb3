"""What a run and each of its steps came to. These fields are the public JSON."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

Json = dict[str, Any]
BoxJson = tuple[int, int, int, int]
LATER_STEP = "later_step"


class Status(StrEnum):
    VERIFIED = "verified"
    SKIPPED = "skipped"
    FAILED = "failed"
    UNVERIFIED = "unverified"
    REFUSED = "refused"
    CANCELLED = "cancelled"
    MISSED = "missed"

    @property
    def good(self) -> bool:
        return self in (Status.VERIFIED, Status.SKIPPED)

    @property
    def exit_code(self) -> int:
        return {"failed": 1, "unverified": 3, "refused": 4, "cancelled": 5, "missed": 6}.get(self.value, 0)


@dataclass(frozen=True, slots=True)
class Sighting:
    """A thing on the screen that a step acted on, took as evidence or nearly matched."""

    text: str
    box: BoxJson
    confidence: float
    source: str
    window: str | None = None
    target: str | Json | None = None
    """In a refusal, what to write to find this thing and no other."""


@dataclass(frozen=True, slots=True)
class Verification:
    confirmed: bool = False
    method: str | None = None
    """How the world was read back: ocr, accessibility, selection, image, window, process, file, hash,
    command or later_step; several are joined by `+`."""
    confidence: float | None = None
    expected: str | None = None
    seen: str | None = None
    evidence: tuple[Sighting, ...] = ()


@dataclass(frozen=True, slots=True)
class Changes:
    """How the screen differed after the input. It explains a verdict and never makes one."""

    share: float = 0.0
    regions: tuple[BoxJson, ...] = ()
    appeared: tuple[str, ...] = ()
    disappeared: tuple[str, ...] = ()
    opened: tuple[str, ...] = ()
    closed: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Delay:
    """A time in which a step could not go on, counted from the step's start."""

    reason: str
    """popup_rule, person, approval, paused, or why the target was not ready, such as not_found."""
    message: str
    start_ms: float
    duration_ms: float


@dataclass(frozen=True, slots=True)
class RowIdentity:
    """What a resumed run knows a row by. The texts are digests."""

    content: str
    nth: int
    """How many rows before it have the same content."""
    columns: str
    body: str
    """What its steps do."""
    under: str
    """The values that were set for its loop."""
    among: str
    """All the rows of its loop."""


@dataclass(frozen=True, slots=True)
class Identity:
    """What a resumed run knows a step by. The texts are digests, and no secret goes into them."""

    key: str = ""
    """What it does, and the values that it submits. A row has none."""
    effect: bool = False
    """Whether it must not happen twice."""
    nth: int = 0
    """How many steps before it have the same key."""
    after: str = ""
    """The effect before it."""
    among: str = ""
    """All the effects of its job or row."""
    values: str = ""
    """What it took from files, and from the variables that steps stored."""
    rows: tuple[RowIdentity, ...] = ()
    """The rows that it is in, from the outside in."""


@dataclass(frozen=True, slots=True, kw_only=True)
class StepResult:
    action: str
    status: Status
    path: str = ""
    """The step's position in its job, such as `2/steps/0`."""
    turn: tuple[int, ...] = ()
    """The turn of each loop that the step is inside, from 0."""
    line: int | None = None
    summary: str = ""
    """The step in words, such as `click "Save"`."""
    reason: str | None = None
    message: str = ""
    suggestion: str | None = None
    input_sent: bool = False
    safe_to_retry: bool = True
    already: bool = False
    verification: Verification = Verification()
    target: Sighting | None = None
    point: tuple[int, int] | None = None
    candidates: tuple[Sighting, ...] = ()
    changes: Changes | None = None
    attempts: int = 1
    started_at: str = ""
    timings: dict[str, float] = field(default_factory=dict)
    """Milliseconds: prepare, send, verify, preempted and total."""
    delays: tuple[Delay, ...] = ()
    log: tuple[str, ...] = ()
    """What was tried and waited for, with repeats folded."""
    pictures: dict[str, str] = field(default_factory=dict)
    """Paths of the `before` and `after` pictures."""
    picture_boxes: dict[str, BoxJson] = field(default_factory=dict)
    """The part of the desktop that each picture shows."""
    details: Json = field(default_factory=dict)
    """What only this kind of step reports, such as the files that were moved."""
    identity: Identity | None = None

    @property
    def assumed(self) -> bool:
        """It was accepted only because a later check held."""
        return self.status == Status.VERIFIED and self.verification.method == LATER_STEP


@dataclass(frozen=True, slots=True, kw_only=True)
class Outcome:
    run_id: str
    job: str
    status: Status
    success: bool = False
    """Derived: true exactly when the status is `verified`."""
    reason: str | None = None
    message: str = ""
    suggestion: str | None = None
    input_sent: bool = False
    safe_to_retry: bool = True
    screen_text: tuple[str, ...] = ()
    steps: tuple[StepResult, ...] = ()
    steps_omitted: int = 0
    """How many steps of a long loop went well and are not in `steps`. The journal has them."""
    assumed: tuple[str, ...] = ()
    """Derived: the paths of the input steps that were accepted only because a later check held."""
    caveats: tuple[str, ...] = ()
    """The checks that this run's desktop could not make, and what it had to guess."""
    part: str | None = None
    """If only some of the job's steps were asked for, which."""
    variables: dict[str, str] = field(default_factory=dict)
    """What steps such as `read` and `let` stored."""
    trigger: str = "manual"
    parent: str | None = None
    dry_run: bool = False
    started_at: str = ""
    finished_at: str = ""
    duration_ms: float = 0.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "success", self.status == Status.VERIFIED)
        if self.steps:  # An outcome may travel without its steps.
            paths = dict.fromkeys(step.path for step in self.steps if step.assumed)
            object.__setattr__(self, "assumed", tuple(paths))
