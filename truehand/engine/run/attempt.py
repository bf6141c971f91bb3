"""A step at its place in a run: its settings, its clock and its looks. Nothing here sends input."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from truehand.engine.conditions.file import File
from truehand.engine.run.state import Place, Run
from truehand.engine.run.trace import Trace, now
from truehand.engine.run.variables import STORED
from truehand.engine.screen.session import DesktopSession
from truehand.engine.screen.view import View
from truehand.engine.spec.base import resolve_path
from truehand.engine.spec.condition import Condition
from truehand.engine.spec.step import Step
from truehand.model.errors import DisplayUnavailable
from truehand.model.moves import MoveLog
from truehand.model.payloads import ProgressData
from truehand.model.screen import Window
from truehand.observers.sight import Look
from truehand.observers.stream import Snapshot
from truehand.policies.scope import Scope

TIMEOUT = 5.0
HOLD = 0.25
_DELAY_REASONS = {
    "a popup rule": "popup_rule",
    "the person at the desk": "person",
    "a person's approval": "approval",
}


def _first_given(*values: float | None) -> float:
    return next(value for value in values if value is not None)


class Attempt:
    def __init__(self, run: Run, place: Place, step: Step) -> None:
        self.run, self.place, self.settings = run, place, run.settings
        self.written, self.step = step, step.expanded(self.variables)
        self.trace = Trace(run, place, self.step, converges=self.step.converges)
        self.timeout = _first_given(step.timeout, place.job.timeout, step.default_timeout, TIMEOUT)
        self.hold = _first_given(step.hold, place.job.hold, HOLD)
        self.human = (step.pace or place.job.pace) == "human"
        self.scope = replace(self.scope_of(self.step), tooltips=step.sees_tooltips)
        self.approved: set[str] = set()
        self.looks_closely = False
        self._epoch = -1
        self.restart_clock()

    @property
    def run_id(self) -> str:
        return self.run.request.run_id

    @property
    def dry_run(self) -> bool:
        return self.run.request.dry_run

    @property
    def moves(self) -> MoveLog:
        return self.run.services.log.moves

    @property
    def variables(self) -> Mapping[str, str]:
        run, place = self.run, self.place
        return {
            **run.built_in,
            **run.settings.variables,
            **place.job.variables,
            **run.request.variables,
            **run.stored,
            **place.variables,
        }

    @property
    def desk(self) -> DesktopSession:
        if self.run.desk is None:
            raise self.run.no_desk or DisplayUnavailable(
                "This step needs a desktop, but its job was started without one."
            )
        return self.run.desk

    def path(self, text: str) -> Path:
        return resolve_path(text, self.settings.base_dir)

    def progress(self, message: str, done: int | None = None, total: int | None = None) -> None:
        job = self.run.request.job
        self.run.services.emit(
            "progress", ProgressData(self.run_id, job, message, done, total), job, self.run_id
        )

    def scope_of(self, step: Step) -> Scope:
        return (
            self.run.scope
            if self.run.is_rule
            else replace(self.run.scope, name=step.window or self.place.window)
        )

    def view(self, look: Look | None) -> View:
        services = self.run.services
        return View(
            self.settings.base_dir,
            look,
            self.scope,
            closely=self.looks_closely,
            listed=services.listed,
            settings=services.settings,
            redactor=services.redactor,
            clipboard=self.run.desk.desktop.clipboard if self.run.desk else None,
            variables=lambda: self.variables,
        )

    def restart_clock(self) -> None:
        self.deadline = now() + (min(self.timeout, 1.0) if self.dry_run else self.timeout)

    async def wait_out_hold(self) -> None:
        """Before a reading that takes input, and so is taken only once."""
        await asyncio.sleep(self.hold)

    def extend_clock(self, seconds: float) -> None:
        self.deadline += seconds

    @contextmanager
    def paused(self, waiting_for: str) -> Iterator[None]:
        """The step's timeout does not run meanwhile."""
        began = now()
        try:
            yield
        finally:
            self._make_up(began, waiting_for)

    async def take_turn(self) -> bool:
        """Wait while someone else has the input. True if anyone had it since the last turn."""
        lease, began = self.desk.lease, now()
        if waited_for := await lease.turn(rule=self.run.is_rule):
            self._make_up(began, waited_for)
        interrupted, self._epoch = self._epoch not in (-1, lease.epoch), lease.epoch
        return interrupted

    def excuse(self, since: float) -> bool:
        """For a step that only watches: stop its clock, not its eyes, while someone else has the input."""
        if holder := self.desk.lease.holder(rule=self.run.is_rule):
            self._make_up(since, holder)
        return holder is not None

    async def look(self, earlier: Snapshot | None = None) -> Look:
        look = await self.desk.look(earlier)
        self.trace.conceal_last_look()
        self.run.last_seen = (look, self.scope)
        if look.snapshot.windows is None and self.scope.known.first_frame is None:
            self.scope.known.first_frame = look.frame
        if self.run.acted_on:
            acted, open_then = self.run.acted_on
            self.scope.known.choose(look.stack, acted)
            self.scope.known.opened.update(
                w.id for w in look.stack if w.client == acted.client and w.id not in open_then
            )
        return look

    def awaited_next(
        self, steps: Sequence[Step] | None = None, *, past_input: bool = False
    ) -> Iterator[tuple[Condition, Scope]]:
        """What the `wait` steps await that come before the next check or, unless `past_input`, input."""
        for step in self.place.following if steps is None else steps:
            if step.expect:
                return
            for branch in step.branches:
                yield from self.awaited_next(branch, past_input=past_input)
            if step.awaited and (expanded := step.expanded(self.variables)).awaited:
                yield expanded.awaited, self.scope_of(expanded)
            elif step.sends_input and not (step.converges or past_input):
                return

    def expected_paths(self, condition: Condition | None) -> frozenset[str]:
        leaves = condition.leaves() if condition else ()
        return frozenset(str(self.path(leaf.file)) for leaf in leaves if isinstance(leaf, File))

    def acted_in(self, window: Window, look: Look) -> None:
        self.run.acted_on = (window, frozenset(each.id for each in look.stack))

    def store(self, name: str, value: str, **how: object) -> None:
        """Rows are stored as `formats.data.rows_text` writes them."""
        self.run.stored[name] = value
        self.run.assignments.append(entry := {"name": name, "value": value, **how})
        self.trace.details.setdefault(STORED, []).append(entry)

    def _make_up(self, began: float, waiting_for: str) -> None:
        self.deadline += now() - began
        self.trace.preempted += now() - began
        self.trace.note(f"Waited for {waiting_for}.")
        self.trace.delayed(began, _DELAY_REASONS.get(waiting_for, "paused"), f"Waited for {waiting_for}.")
