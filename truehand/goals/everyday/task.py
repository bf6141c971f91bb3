"""One thing that a goal asks for, as the rules understand it."""

from __future__ import annotations

from dataclasses import dataclass, field

from truehand.model.outcome import Json


@dataclass(frozen=True, slots=True)
class Task:
    intent: str
    step: Json
    """As in a job. `open`, `form`, `enter` and `submit` become steps once the screen has been seen."""
    variables: dict[str, str] = field(default_factory=dict)
    whole: bool = False
    """It is not done if any file is left, or if there was none."""

    @property
    def verb(self) -> str:
        return next(iter(self.step))


class Unclear(Exception):
    """The rules know what kind of goal this is, but not what these words of it mean."""
