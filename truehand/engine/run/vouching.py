"""Keeps the run's unchecked inputs, and records those that `policies.attribution` lets a check vouch for."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from truehand.engine.run import effects
from truehand.engine.run.context import StepContext
from truehand.engine.run.inputs import programs_of
from truehand.engine.run.pending import UncheckedInput
from truehand.model.outcome import StepResult, Verification
from truehand.observers.controls.fusion import TICK_ROLES, is_field
from truehand.policies import attribution, proof
from truehand.policies.attribution import Check, Unchecked
from truehand.policies.proof import Verdict


async def account_for(context: StepContext, verdict: Verdict, result: StepResult) -> None:
    """After each step: what it tells of the inputs before it, and what it leaves to later ones."""
    pending, own_input = context.run.pending, context.trace.input_sent
    if own_input or verdict.vouches:
        await effects.look_back(context)
    if verdict.vouches:
        await _vouch(context, result)
    if own_input:
        for earlier in pending.unchecked:
            earlier.latest = False
        _leave_form(context)
        pending.before_last_input = context.baseline.look
    if verdict.unchecked:
        baseline, sent = context.baseline, context.trace.last_sent or 0.0
        waits, facts = [*baseline.coming, *baseline.later], Unchecked(context.programs)
        key = (result.path, result.turn)
        scenery = await effects.scenery_of(context)
        pending.unchecked.append(UncheckedInput(key, sent, facts, waits, scenery, context.hovering))
        pending.armed[:] = baseline.coming


async def doubt(context: StepContext, verdict: Verdict) -> str | None:
    """Why the step's check would leave some input unchecked."""
    await effects.look_back(context)
    return next((why for _, why in _objections(context, verdict.verification) if why), None)


def _leave_form(context: StepContext) -> None:
    """Once a button or a key may have submitted the form, the program is free to change it."""
    form, step, pressed = context.run.pending.form, context.step, context.pressed
    node = pressed and pressed.node
    tabs = vars(step).get("press") in (("tab",), ("shift+tab",))
    edits = step.converges or step.verb in ("scroll", "type") or tabs
    if not (edits or (node and (node.role in TICK_ROLES or is_field(node)))):
        context.run.pending.may_have_submitted(context.programs)
    if step.verb not in ("type", "fill") and not tabs:
        own = (context.place.path, context.place.turn)
        form[:] = [value for value in form if value.key == own or not value.provisional]


def _objections(context: StepContext, read: Verification) -> Iterator[tuple[UncheckedInput, str | None]]:
    run, watch, is_wait = context.run, context.awaiting, not context.trace.input_sent
    programs = context.programs
    if is_wait and watch and run.last_seen and watch.condition.needs_desktop:
        stack = run.last_seen[0].stack
        evidence = [e.window for each in (watch.first, watch.last) if each for e in each.evidence]
        programs = frozenset().union(*(programs_of(stack, window) for window in evidence))
    if is_wait and not (programs and watch not in run.pending.armed) and run.acted_on:
        programs |= programs_of((), run.acted_on[0])
    texts = tuple(sighting.text for sighting in read.evidence)
    for sent in list(run.pending.unchecked):
        foreseen = is_wait and any(
            watch and each.is_like(watch) and each.first and each.first.answer is False for each in sent.waits
        )
        check = Check(programs, foreseen, is_wait and sent.latest, texts, context.place.strict)
        # Whatever the program said on the way, such as a warning about the format, it has saved the file.
        saved = watch and run.results[sent.key].details.get("saves") in context.expected_paths(
            watch.condition
        )
        facts = replace(sent.facts, complaint=None, led_on=True) if saved else sent.facts
        yield sent, attribution.objection(facts, check)


async def _vouch(context: StepContext, check: StepResult) -> None:
    run = context.run
    for sent, why in _objections(context, check.verification):
        result = run.results[sent.key]
        message = f"{result.message.rpartition('; ')[0]}; no later check can vouch for it, as {why}."
        if why is None:
            run.pending.unchecked.remove(sent)
            await run.record(proof.assumed(result, check))
        elif message != result.message:
            await run.record(replace(result, message=message))
    run.pending.armed.clear()
