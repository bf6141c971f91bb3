"""One goal of the suite."""

from collections.abc import Callable
from dataclasses import dataclass, field

from benchmarks.goals.programs import World
from benchmarks.goals.scripted import Stage


@dataclass(frozen=True)
class Task:
    name: str
    goal: str
    arrange: Callable[[World], object]
    reached: Callable[[World], bool]
    """Judged by the programs' own state."""
    needs_model: bool = True
    possible: bool = True
    expect: str | None = None
    script: list[Stage] = field(default_factory=list)
    """For the hostile scripted models. A real one sees only the goal and the screen."""
    by_hand: list[dict] = field(default_factory=list)
    """A job that does it, with which the judge is checked. What it reads as `answer` is the answer."""
    held_out: bool = False
