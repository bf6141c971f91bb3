"""`verify`: settle the unverified action of the parent run, against the look from before its input."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from truehand.engine.conditions.file import File
from truehand.engine.run import judging
from truehand.engine.run.context import StepContext
from truehand.engine.run.endings import Refusal, StepEnded
from truehand.engine.run.unproven import KEPT, KEPT_SECONDS, Unsettled
from truehand.engine.run.watch import Watch
from truehand.engine.spec.condition import AnyCondition, Condition
from truehand.engine.spec.step import Step
from truehand.model.outcome import Status
from truehand.policies.proof import Verdict

_STILL_OPEN = "The action is still unverified. It may have happened, so do not repeat it."


class Verify(Step, verb="verify"):
    sends_input = False

    verify: AnyCondition

    def summary(self) -> str:
        return f"verify {self.verify.describe()}"

    async def perform(self, context: StepContext) -> Verdict:
        if context.dry_run:
            return Verdict(Status.SKIPPED, f"Would {self.summary()}.", "dry_run")
        action = await _action_of(context)
        _check_attributable(action, self.verify)
        context.take_over(action)
        context.ask(watch := await _as_before(context, action, self.verify))
        if watch.first and watch.first.answer is not False:
            was = "was already true" if watch.first.answer else f"could not be read ({watch.first.seen})"
            message = f"{self.verify.describe()} {was} before {action.summary}, so it proves nothing."
            raise _unsettled("already_true" if watch.first.answer else "expectation_unknown", message)
        fail_if = await _as_before(context, action, self.fail_if) if self.fail_if else action.fail_if
        context.restart_clock()
        done = f"Looked again after {action.summary}"
        verdict = await judging.await_condition(context, watch, done, fail_if=fail_if, run_id=action.run_id)
        if verdict.status.good:
            context.run.services.unproven.repeats.reset()
        if verdict.status.good and action.stopped_short:
            rest = "That settles this one step. Its run stopped there, and any later steps were not done."
            return replace(verdict, message=f"{verdict.message} {rest}")
        return replace(verdict, suggestion=_STILL_OPEN) if verdict.status == Status.UNVERIFIED else verdict


async def _action_of(context: StepContext) -> Unsettled:
    services, run_id = context.run.services, context.run.request.parent
    outcome = await services.log.outcome(run_id) if run_id else None
    if run_id is None or outcome is None:
        raise Refusal("nothing_to_verify", "There is no earlier action to verify.", "`wait` checks a state.")
    if outcome.status != Status.UNVERIFIED:
        raise Refusal("nothing_to_verify", f"Run {run_id} is settled already: it was {outcome.status}.")
    if action := services.unproven.unsettled(run_id):
        return action
    raise _unsettled(
        "no_baseline",
        f"There is no picture from before run {run_id}. One is kept of a run's last input if that is"
        f" unproven, for {KEPT} runs and {KEPT_SECONDS // 60} minutes.",
    )


def _check_attributable(action: Unsettled, condition: Condition) -> None:
    parts = list(_walk(condition))
    leaves = [part for part in parts if not part.inner_conditions()]
    if live := next((part for part in leaves if not part.on_screen and not isinstance(part, File)), None):
        message = f"Nothing tells whether {live.describe()} held before {action.summary}."
        raise _unsettled("expectation_unknown", message)
    confined = action.scope.client is not None and not any(
        isinstance(part, File) or getattr(part, "window", None) for part in parts
    )
    if action.overtaken_in & {action.scope.client, None} if confined else action.overtaken_in:
        message = f"Other input has followed {action.summary}, and what shows now may be its doing."
        raise _unsettled("overtaken", message)


async def _as_before(context: StepContext, action: Unsettled, condition: Condition) -> Watch:
    watch = Watch(condition, action.scope, proving=True, since=action.since)
    await watch.read(replace(context.view(action.before), moment_ns=action.sent_ns))
    return watch


def _walk(condition: Condition) -> Iterator[Condition]:
    yield condition
    for part in condition.inner_conditions():
        yield from _walk(part)


def _unsettled(reason: str, message: str) -> StepEnded:
    return StepEnded(Verdict(Status.UNVERIFIED, message, reason, _STILL_OPEN))
