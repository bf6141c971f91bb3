"""The `data` of each kind of event. An outcome event carries an `Outcome`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from truehand.model.outcome import BoxJson, Sighting, Status


@dataclass(frozen=True, slots=True)
class WindowInfo:
    id: int
    title: str
    app: str
    kind: str
    box: BoxJson
    focused: bool = False


@dataclass(frozen=True, slots=True)
class ScreenData:
    regions: tuple[BoxJson, ...]
    animations: tuple[BoxJson, ...]
    opened: tuple[WindowInfo, ...]
    closed: tuple[WindowInfo, ...]
    focused: WindowInfo | None
    text: tuple[str, ...] = ()
    """What the changed regions say. Empty unless `stability.text` asks for it."""


@dataclass(frozen=True, slots=True)
class PopupData:
    state: Literal["seen", "dismissed", "failed", "unknown", "escalated"]
    message: str
    rule: str | None = None
    window: WindowInfo | None = None
    box: BoxJson | None = None
    text: tuple[str, ...] = ()
    nearly_matched: str | None = None
    """For an unknown popup, the rule whose words came close."""
    run_id: str | None = None


@dataclass(frozen=True, slots=True)
class ActionData:
    run_id: str
    job: str
    path: str
    action: str
    summary: str
    status: Status
    input_sent: bool
    target: Sighting | None
    confidence: float | None
    message: str


@dataclass(frozen=True, slots=True)
class ApprovalData:
    id: str
    state: Literal["waiting", "approved", "denied", "expired", "withdrawn"]
    """`withdrawn`: its run was stopped before anybody answered."""
    run_id: str
    job: str
    effect: str
    expires_at: str
    picture: str | None = None
    picture_box: BoxJson | None = None
    """The part of the desktop that the picture shows."""
    target_box: BoxJson | None = None


@dataclass(frozen=True, slots=True)
class ProgressData:
    run_id: str
    job: str
    message: str
    done: int | None = None
    total: int | None = None


@dataclass(frozen=True, slots=True)
class StateData:
    """Sent whenever one of these changes."""

    stopped: bool
    display: bool
    message: str
