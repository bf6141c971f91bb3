"""What a trial may hold beyond one job: further runs, events from outside, and checks on the outcome."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from benchmarks.gauntlet.hosts.player import Json

Check = Callable[[Json, list[Json]], bool]
"""Whether an outcome tells the truth, given the log."""


@dataclass
class Run:
    steps: list[Json] = field(default_factory=list)
    keys: Json = field(default_factory=dict)
    """The job's other keys, such as `strict`."""
    files: dict[Path, str] = field(default_factory=dict)
    """Written just before the run."""
    resume: int | None = None
    """Which of the trial's runs this one resumes."""
    if_safe: bool = False
    """It takes place only if the run before it said `safe_to_retry`."""
    copies: int = 1
    """How many requests for it are sent at once."""
    after_others: int = 0
    """How many runs of another job come first."""


@dataclass(frozen=True)
class Act:
    """Done once, `after` ms from a cue.

    The person may `click` or `point` at a widget, press a `key` or `type`. `suspend` stops the daemon for
    so many ms, as a busy machine does.
    """

    cue: str
    after: int
    verb: str
    arguments: tuple[Any, ...]
