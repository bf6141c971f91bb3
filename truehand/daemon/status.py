"""How a Truehand process stands."""

from __future__ import annotations

from dataclasses import dataclass

from truehand.model.payloads import PopupData


@dataclass(frozen=True, slots=True)
class ActiveRun:
    run_id: str
    job: str
    trigger: str
    waiting: bool


@dataclass(frozen=True, slots=True)
class BrokerStatus:
    url: str
    """With the real port, for a private broker."""
    node: str
    connected: bool
    problem: str | None


@dataclass(frozen=True, slots=True, kw_only=True)
class ServiceStatus:
    daemon: bool
    pid: int
    configuration: str | None
    configuration_error: str | None
    """Why the file as it is now was not taken up."""
    stopped: bool
    display: bool
    display_problem: str | None
    broker: BrokerStatus | None
    outbox: int
    runs: tuple[ActiveRun, ...]
    held: dict[str, str]
    """Each job that waits for `truehand clear`, and the `unverified` run that holds it."""
    next_runs: dict[str, str]
    unknown_popups: tuple[PopupData, ...] = ()
    journal_problem: str | None = None
    """Why the journal cannot be written. Nothing begins until it can."""
