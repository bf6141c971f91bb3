"""How the conditions that will judge an input stood just before it."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field, replace

from truehand.engine.conditions.file import File
from truehand.engine.run.attempt import Attempt
from truehand.engine.run.endings import NotYet, StepEnded
from truehand.engine.run.inputs import programs_of
from truehand.engine.run.watch import Watch
from truehand.engine.spec.condition import Condition
from truehand.model.errors import BadInput
from truehand.model.screen import Window
from truehand.observers.sight import Look
from truehand.policies.scope import Scope


@dataclass(frozen=True, slots=True)
class Baseline:
    look: Look | None = None
    expect: Watch | None = None
    fail_if: Watch | None = None
    coming: list[Watch] = field(default_factory=list)
    """The `wait` steps that follow directly."""
    later: list[Watch] = field(default_factory=list)
    """Those that follow after more input."""

    @classmethod
    async def take(cls, attempt: Attempt, look: Look | None, window: Window | None) -> Baseline:
        step, view = attempt.step, replace(attempt.view(look), variables=None)

        async def read(condition: Condition, scope: Scope) -> Watch:
            if window and programs_of((), window) and scope.name == attempt.scope.name:
                scope = replace(scope, client=window.client)
            watch = Watch(condition, scope, proving=True)
            await watch.read(view)
            return watch

        next_waits = [] if step.expect else list(attempt.awaited_next())
        baseline = cls(
            look,
            await read(step.expect, attempt.scope) if step.expect else None,
            await read(step.fail_if, attempt.scope) if step.fail_if else None,
            [await read(*awaited) for awaited in next_waits],
        )
        for condition, scope in attempt.awaited_next(past_input=True) if look and not step.expect else ():
            harmless = all(leaf.replayable or isinstance(leaf, File) for leaf in condition.leaves())
            if harmless and (condition, scope) not in next_waits:
                with suppress(BadInput, StepEnded):  # Its own step will say so.
                    baseline.later.append(await read(condition, scope))
        return baseline

    def watches(self) -> list[Watch]:
        return [watch for watch in (self.expect, self.fail_if, *self.coming) if watch]

    def confine_to(self, window: Window) -> None:
        for watch in (self.expect, self.fail_if):
            if watch and watch.scope.name is None:
                watch.scope = replace(watch.scope, client=window.client)

    def require_provable(self) -> None:
        first = self.expect.first if self.expect else None
        if self.expect is None or first is None or first.answer is False:
            return
        expected = self.expect.condition.describe()
        if first.answer:
            raise NotYet(
                "already_true",
                f"The expectation, {expected}, is already true, so it could prove nothing.",
                "Expect something new, use `again` if it goes and comes back,"
                " or `skip_if` if the work is done.",
            )
        raise NotYet(
            "expectation_unknown",
            f"Cannot tell whether the expectation, {expected}, is false before the input: {first.seen}.",
            "Expect something that can be read both before and after.",
        )
