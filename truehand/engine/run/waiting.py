"""Conditions that are asked about without any input of the step's own."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from truehand.engine.conditions.test import ExpressionHolds
from truehand.engine.input.focus import reveal
from truehand.engine.run import judging
from truehand.engine.run.context import StepContext
from truehand.engine.run.endings import NotYet, Refusal
from truehand.engine.run.inputs import programs_of
from truehand.engine.run.trace import now
from truehand.engine.run.watch import Watch
from truehand.engine.spec.condition import Condition, Reading
from truehand.model.outcome import Status
from truehand.observers.sight import Look
from truehand.policies.proof import Verdict


async def decide(context: StepContext, condition: Condition) -> bool:
    """Yes or no, for `if` and `skip_if`. A guess could repeat an input, so unknown is a refusal."""

    async def ask(look: Look | None) -> bool:
        if look and await context.make_way(look):
            raise NotYet("preempted", "A popup was dismissed.", passing=True)
        if look and _looks_into_scope(context, condition):
            await reveal(context, look)
        reading = await condition.read(context.view(look))
        if reading.answer is None:
            raise NotYet(
                "condition_unknown", f"Cannot tell whether {condition.describe()} holds: {reading.seen}."
            )
        context.run.expected.extend(reading.evidence if reading.answer else ())
        return reading.answer

    if condition.needs_desktop:
        context.ask(Watch(condition, context.scope))
        try:
            return await context.prepare(ask)
        finally:
            context.ask(None)
    return await ask(None)


async def wait_for(context: StepContext, condition: Condition) -> Verdict:
    """It vouches for unchecked input only if it was false before that input, or is seen to come true."""
    pending, expected = context.run.pending, condition.describe()
    if context.dry_run:
        return Verdict(Status.SKIPPED, f"Would wait for {expected}.", "dry_run")
    follows = [sent for sent in pending.unchecked if sent.latest or pending.armed]
    if _looks_into_scope(context, condition) and not (follows or context.trace.input_sent):
        await context.prepare(partial(reveal, context))
    unforeseen = _unforeseen(context, condition, bool(follows))
    armed = next((watch for watch in pending.armed if watch.is_like(unforeseen)), None)
    watch, fail_if = armed or unforeseen, context.step.fail_if
    effect = bool(armed and armed.first and armed.first.answer is False)
    context.ask(watch)
    if effect and follows and follows[-1].latest and not context.run.is_rule:
        context.pointer_rests_in(follows[-1].hovered)
    # No variable changes while a step waits.
    settled = not fail_if and all(isinstance(leaf, ExpressionHolds) for leaf in condition.leaves())
    verdict = await judging.await_condition(
        context,
        watch,
        "Waited",
        effect=effect,
        # Nothing is sent here, so a failure that is already showing counts too.
        fail_if=Watch(fail_if, watch.scope, first=Reading(False, "ocr")) if fail_if else None,
        programs=follows[-1].facts.programs if follows else frozenset(),
        patience=0.0 if settled else None,
    )
    if verdict.status.good:
        return replace(verdict, already=not (watch.last and watch.last.was_false))
    if follows or verdict.reason == "fail_if" or (watch.last and watch.last.holds):
        return verdict
    advice = "If the program is only slow, raise `timeout`."
    if settled and watch.last:
        advice = "Check the values, and the steps that stored them."
        if watch.last.answer is False:
            verdict = replace(verdict, message=f"{expected} is false: {watch.last.seen}.")
    if verdict.reason in ("expectation_unknown", "display_unavailable", "hold_not_observed"):
        raise Refusal(verdict.reason, verdict.message, advice)
    return replace(verdict, status=Status.FAILED, suggestion=advice)


def _looks_into_scope(context: StepContext, condition: Condition) -> bool:
    """Whether the answer lies in the step's own window, which would seem empty behind another program's."""
    if context.scope.name is None or getattr(condition, "window", None):
        return False
    return condition.on_screen or any(_looks_into_scope(context, c) for c in condition.inner_conditions())


def _unforeseen(context: StepContext, condition: Condition, may_vouch: bool) -> Watch:
    """A wait that may vouch for input is held to the rules of an expectation, though it has no baseline."""
    run, scope = context.run, context.scope
    since = run.pending.unchecked[-1].sent if run.pending.unchecked else now()
    if not (may_vouch and run.acted_on and condition.needs_desktop):
        return Watch(condition, scope, since=since)
    acted = run.acted_on[0]
    confined = scope.name is None and programs_of((), acted)
    return Watch(condition, replace(scope, client=acted.client) if confined else scope, True, since=since)
