"""Conditions that are asked about without any input of the step's own."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from truehand.engine.input.focus import reveal
from truehand.engine.run import judging
from truehand.engine.run.context import StepContext
from truehand.engine.run.endings import NotYet, Refusal, Verdict
from truehand.engine.run.watch import Watch
from truehand.engine.spec.condition import Condition, Reading
from truehand.model.outcome import Status
from truehand.model.screen import WindowKind
from truehand.observers.sight import Look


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
        context.asking = Watch(condition, context.scope)
        try:
            return await context.prepare(ask)
        finally:
            context.asking = None
    return await ask(None)


async def wait_for(context: StepContext, condition: Condition) -> Verdict:
    """It vouches for unchecked input only if it was false before that input, or is seen to come true."""
    run, expected = context.run, condition.describe()
    if context.dry_run:
        return Verdict(Status.SKIPPED, f"Would wait for {expected}.", "dry_run")
    if _looks_into_scope(context, condition) and not (run.unchecked or context.trace.input_sent):
        await context.prepare(partial(reveal, context))
    armed = next(
        (w for w in run.armed if w.condition == condition and w.scope.name == context.scope.name), None
    )
    must_be_new = bool(armed and armed.first and armed.first.answer is False)
    watch = context.asking = armed or _unforeseen(context, condition)
    if fail_if := context.step.fail_if:
        # Nothing is sent here, so a failure that is already showing counts too.
        context.fail_if = Watch(fail_if, watch.scope, first=Reading(False, "ocr"))
    judgement = await judging.await_condition(context, watch, must_be_new=must_be_new)
    verdict = judging.verdict_of(context, watch, judgement, "Waited")
    if judgement.met and judgement.reading.only_supports:
        checked = replace(verdict.verification, confirmed=False)
        return replace(
            verdict, status=Status.UNVERIFIED, reason="expectation_not_proven", verification=checked
        )
    if judgement.met:
        proves = judgement.reading.proves
        return replace(verdict, already=not proves, vouches=proves)
    if judgement.against or run.unchecked:
        return verdict
    advice = "If the program is only slow, raise `timeout`."
    if judgement.reading.answer is None:
        raise Refusal(verdict.reason or "condition_unknown", verdict.message, advice)
    return replace(verdict, status=Status.FAILED, suggestion=advice)


def _looks_into_scope(context: StepContext, condition: Condition) -> bool:
    """Whether the answer lies in the step's own window, which would seem empty behind another program's."""
    if context.scope.name is None or getattr(condition, "window", None):
        return False
    return condition.on_screen or any(_looks_into_scope(context, c) for c in condition.inner_conditions())


def _unforeseen(context: StepContext, condition: Condition) -> Watch:
    """A wait that may vouch for input is held to the rules of an expectation, though it has no baseline."""
    run, scope = context.run, context.scope
    if not (run.unchecked and run.acted_on and condition.needs_desktop):
        return Watch(condition, scope)
    acted = run.acted_on[0]
    confined = scope.name is None and acted.kind not in (WindowKind.DESKTOP, WindowKind.DOCK)
    return Watch(condition, replace(scope, client=acted.client) if confined else scope, proving=True)
