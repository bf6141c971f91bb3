"""One turn of a loop: its steps, and the result that stands for them all."""

from __future__ import annotations

import asyncio
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile

from truehand.engine.run.context import StepContext
from truehand.engine.run.earlier import PASSED_OVER, RESUMED
from truehand.engine.run.endings import Halted
from truehand.engine.run.omission import is_inside
from truehand.engine.run.outline import Item, content_of
from truehand.engine.run.state import Place, Run
from truehand.engine.run.step import run_steps
from truehand.engine.run.trace import Trace
from truehand.engine.run.variables import STORED
from truehand.engine.spec.step import Steps
from truehand.model.outcome import Json, Status, StepResult, Verification
from truehand.policies.proof import Conclusion, Verdict, conclude

_ENDS_THE_RUN = ("display_unavailable", "too_many_steps", "outside_hours", "not_allowed", "resume_unclear")
"""The next row would fare no better."""


class Turn:
    def __init__(self, context: StepContext, index: int, item: Item, variables: Mapping[str, str]) -> None:
        outer, self._run, self._step = context.place, context.run, context.step
        self.place: Place = replace(
            outer,
            window=context.scope.name,
            turn=(*outer.turn, index),
            variables={**outer.variables, **variables},
            following=(),
        )
        self._name = f"{'Turn' if context.step.verb == 'while' else 'Row'} {index + 1}"
        self._details: Json = {"row": index + 1, "digest": content_of(item, self._run.secrets)}

    async def take(self, steps: Steps, *, go_on: bool = False) -> StepResult:
        """With `go_on`, a row that ends badly is marked as passed over, and leaves nothing to the next."""
        run, row = self._run, (self.place.path, self.place.turn)
        run.omission.trim(run.results, {each.key for each in run.pending.form})
        if len(self.place.turn) == 1:
            run.assignments.clear()  # Only rows that are under way need them.
        await run.resumption.enter_row(*row)
        with run.omission.during(row) as omitted:
            return await self._take(steps, go_on, omitted)

    async def _take(self, steps: Steps, go_on: bool, omitted: Counter[str]) -> StepResult:
        run, place = self._run, self.place
        trace, assigned = Trace(run, place, self._step), len(run.assignments)
        if settled := settled_before(run, place.path, place.turn):
            details = self._details | {PASSED_OVER: True} if go_on else self._details
            if settled.status.good:
                run.restore(settled.details)
                details = self._details | _stored_since(run, assigned)
            result = trace.result(
                replace(settled, message=f"{self._name} {settled.message}", details=details)
            )
            await run.record(result)
            return result
        before = dict(run.stored)

        async def record(ended: Conclusion, passed_over: bool) -> StepResult:
            details = (
                self._details | _stored_since(run, assigned) | ({PASSED_OVER: True} if passed_over else {})
            )
            message = f"{self._name}: {ended.message}"
            verdict = Verdict(ended.status, message, ended.reason, ended.suggestion, details=details)
            confirmed = ended.status == Status.VERIFIED and any(each.verification.confirmed for each in own)
            result = replace(
                trace.result(verdict, sent=ended.input_sent),
                safe_to_retry=ended.safe_to_retry,
                verification=Verification(confirmed, "steps"),
            )
            await run.record(result)
            return result

        try:
            with suppress(Halted):
                await run_steps(run, place.below("steps"), steps)
        except asyncio.CancelledError:
            status, reason, message = run.cancelled_for
            own = _results_in(run, place)
            await record(replace(conclude(own), status=status, reason=reason, message=message), False)
            raise
        ended = conclude(own := _results_in(run, place), omitted=omitted)
        passed_over = go_on and not ended.status.good and ended.reason not in _ENDS_THE_RUN
        result = await record(ended, passed_over)
        if passed_over:
            run.stored.clear()
            run.stored.update(before)
            del run.assignments[assigned:]
            self.leave()
        return result

    def leave(self) -> None:
        """The next row's check must neither vouch for this row's input nor be met by its late answer."""
        pending, turn = self._run.pending, self.place.turn
        pending.unchecked[:] = [each for each in pending.unchecked if each.key[1][: len(turn)] != turn]
        pending.form[:] = [each for each in pending.form if each.key[1][: len(turn)] != turn]
        pending.armed.clear()
        self._run.services.unproven.set_aside(self._run.request.run_id, self._name)


def settled_before(run: Run, path: str, turn: tuple[int, ...]) -> Verdict | None:
    """For a row that a resumed run leaves alone. The message goes on from the row's name."""
    if done := run.resumption.row_done(path, turn):
        message = "was verified in the run that this one resumes."
        return Verdict(Status.SKIPPED, message, RESUMED, details=done.details)
    if (held := run.resumption.row_held(path, turn)) is None:
        return None
    advice = "See what the program has. Finish the row by hand, and take it out of the file."
    if held.status == Status.VERIFIED:
        message = f"was left half done by an earlier run, after {held.summary}, and was not begun again."
        return Verdict(Status.FAILED, message, "row_half_done", advice)
    message = (
        f"was not sent again: an earlier run did {held.summary}, and could not tell whether that worked."
    )
    return Verdict(Status.UNVERIFIED, message, "row_in_doubt", advice)


def _stored_since(run: Run, first: int) -> Json:
    return {STORED: run.assignments[first:]} if len(run.assignments) > first else {}


def _results_in(run: Run, row: Place) -> Sequence[StepResult]:
    """From the end, so that a row costs the same however many came before it."""
    keys = takewhile(lambda key: is_inside(key, (row.path, row.turn)), reversed(run.results))
    return [run.results[key] for key in keys][::-1]
