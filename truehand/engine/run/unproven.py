"""What is remembered of recent input: enough to settle it later, and to refuse a fruitless repeat."""

from __future__ import annotations

import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from truehand.engine.run.endings import Declined
from truehand.engine.run.watch import Watch
from truehand.engine.spec.condition import Condition
from truehand.engine.spec.settings import Job
from truehand.engine.spec.step import Step
from truehand.model.outcome import StepResult
from truehand.model.records import RunRequest
from truehand.model.screen import Window
from truehand.observers.sight import Look
from truehand.policies.repetition import RepeatCounter
from truehand.policies.scope import Scope

KEPT = 8
KEPT_SECONDS = 600
_ANSWER_SECONDS = 30


@dataclass(slots=True)
class Unsettled:
    """A run's last input, which nothing has proved."""

    summary: str
    before: Look
    sent_ns: int
    """The time of day, to compare with files' times."""
    window: Window | None
    scope: Scope
    """Confined to the application that was acted on."""
    fail_if: Watch | None
    hovering: Window | None
    run_id: str
    since: float
    """The time of its baseline, on the event loop's clock."""
    awaited: Condition | None
    """An answer that did not come in time, and may yet."""
    stopped_short: bool
    """Its run may have had more input to send."""
    overtaken_in: set[int | None] = field(default_factory=set)
    """The applications that have had input since; None stands for any."""


class UnprovenInputs:
    def __init__(self) -> None:
        self.repeats = RepeatCounter()
        self._unsettled: dict[str, Unsettled] = {}

    def unsettled(self, run_id: str) -> Unsettled | None:
        found = self._unsettled.get(run_id)
        return found if found and time.time_ns() - found.sent_ns < KEPT_SECONDS * 10**9 else None

    def note(self, request: RunRequest, client: int | None, unsettled: Unsettled | None) -> None:
        """A step has sent input to that application."""
        if not request.by_agent:
            self.repeats.reset()
        self._unsettled.pop(request.run_id, None)
        for earlier in self._unsettled.values():
            earlier.overtaken_in.add(client)
        if unsettled:
            self._unsettled[request.run_id] = unsettled
        if len(self._unsettled) > KEPT:
            del self._unsettled[next(iter(self._unsettled))]

    def set_aside(self, run_id: str, row: str) -> None:
        """The run goes on to the same action in another row, which this one's late answer must not prove."""
        if (last := self._unsettled.get(run_id)) and last.awaited:
            del self._unsettled[run_id]
            self._unsettled[f"{run_id} {row}"] = replace(last, summary=f"{row}: {last.summary}")

    def rivals(self, condition: Condition, step: Step, window: Window | None) -> bool:
        """Whether another action in that window has lately been left waiting for this very answer."""
        return any(
            each.awaited == condition
            and each.summary != (step.name or step.summary())
            and (each.window and each.window.id) == (window and window.id)
            and time.time_ns() - each.sent_ns < _ANSWER_SECONDS * 10**9
            for each in self._unsettled.values()
        )

    def answered(self, condition: Condition) -> None:
        for each in self._unsettled.values():
            each.awaited = None if each.awaited == condition else each.awaited

    @contextmanager
    def trying(self, request: RunRequest, job: Job, results: Collection[StepResult]) -> Iterator[None]:
        """Raises `Declined` if an agent has just done the same twice, to no effect."""
        if not request.by_agent or request.dry_run:
            yield
            return
        action = (*(step.summary() for step in job.walk()), *sorted(request.variables.items()))
        if self.repeats.refuses(action, time.monotonic()):
            raise Declined(
                "repeated_without_effect",
                "This action was just sent twice, and nothing showed that it worked. It was not sent again.",
                "Observe the screen: look for an error, a dialog or an empty field. Use `verify` if it may"
                " have worked after all. Otherwise try another way, or tell the user.",
            )
        try:
            yield
        finally:
            self.repeats.note(action, list(results), time.monotonic())
