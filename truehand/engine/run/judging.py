"""Holds a condition that the user declared against what followed the input."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator
from dataclasses import replace

from truehand.engine.run.complaints import complaint
from truehand.engine.run.context import StepContext
from truehand.engine.run.hold import BACKSTOP, POLL, Held, ReadBack, as_event, hold
from truehand.engine.run.inputs import PROMPT
from truehand.engine.run.trace import now
from truehand.engine.run.watch import Watch
from truehand.engine.spec.base import seconds_text
from truehand.engine.spec.condition import Reading
from truehand.model.outcome import Verification
from truehand.model.screen import Window
from truehand.observers.sight import Look
from truehand.policies import proof
from truehand.policies.proof import Account, Cause, Claim, Finding, OtherInput, Result, Verdict
from truehand.policies.proof.events import Programs

_FIRST_REACTION, _LONGEST_SETTLING = 0.3, 1.2
_SLOWEST_ANSWER = 1.5


async def await_condition(
    context: StepContext,
    watch: Watch,
    done: str,
    *,
    effect: bool = True,
    fail_if: Watch | None = None,
    programs: Programs | None = None,
    run_id: str | None = None,
    patience: float | None = None,
) -> Verdict:
    """`done` says what was sent, such as `Clicked "Book" once`.

    If an earlier step sent it, `programs` and `run_id` say where and in which run.
    """
    programs = context.programs if programs is None else programs
    conditions = [each.condition for each in (watch, fail_if) if each]
    first, since = watch.first, watch.since

    def others() -> Iterator[OtherInput]:
        services, trace = context.run.services, context.trace
        paths = context.expected_paths(watch.condition) if programs else frozenset()
        yield from services.inputs.others(
            since, run_id or context.run_id, recovering=context.place.recovering, paths=paths
        )
        if trace.last_sent and services.unproven.rivals(watch.condition, context.step, trace.window):
            yield OtherInput(trace.last_sent + PROMPT, Cause.EARLIER_INPUT, None)

    async def read(look: Look | None) -> Reading:
        reading = await watch.read(context.view(look))
        before = context.baseline.look
        # A dialog also goes when the program gives up.
        was_there = first.evidence if first else ()
        went = effect and reading.holds and not reading.evidence and watch.condition.needs_desktop
        said = await complaint(before, look, programs, was_there) if went and before and look else None
        return replace(reading, doubt=f'the program says "{said}"') if said else reading

    back = ReadBack(
        read,
        on_screen=any(each.needs_desktop for each in conditions),
        replayable=all(leaf.replayable for each in conditions for leaf in each.leaves()),
        poll=POLL if any(each.needs_polling for each in conditions) else BACKSTOP,
        fail_if=fail_if,
        baseline=as_event(first, since) if first and first.answer is False else None,
        others=others,
    )
    claim = Claim(
        context.hold,
        effect=effect,
        programs=programs,
        hovering=back.on_screen and context.hovering is not None,
    )
    held = await hold(context, claim, back, patience=patience)
    if held.finding.held:
        context.run.expected.extend(held.reading.evidence)
    if held.finding.held and held.reading.only_supports:
        held = replace(held, finding=Finding(Result.NO_PROOF))
    return _verdict(context, held, done, watch.condition.describe())


async def come_to_rest(context: StepContext, before: Look, window: Window) -> None:
    """Give the program time to react, so that the next input meets the screen that this one made."""
    desk = context.desk
    await desk.caught_up(window, context.timeout)
    await desk.stream.after(before.snapshot, _FIRST_REACTION)
    limit, quiet = now() + _LONGEST_SETTLING, max(context.settings.stability.duration, 0.05)
    while now() < limit:
        look = await context.look()
        boxes = [
            look.pixels(each.rect) for each in look.stack if each.client == window.client and each.visible
        ]
        stillness = min((desk.stream.still_for(box) for box in boxes if box.area), default=quiet)
        if stillness >= quiet:
            return
        await asyncio.sleep(max(0.01, quiet - stillness))


async def _await_answer(context: StepContext, before: Look) -> None:
    """A program that has only just started may take its time over the first sign of a click."""
    limit = now() + min(context.timeout, _SLOWEST_ANSWER)
    while (look := await context.look()).time < limit:
        if look.layout != before.layout or look.frame.changes_since(before.frame, look.frame.box):
            return
        await context.desk.stream.after(look.snapshot, limit - look.time)


async def settle(context: StepContext, done: str) -> Verdict | None:
    """After input with no expectation. Returns a verdict only if there is evidence against the step."""
    before, fail_if = context.baseline.look, context.baseline.fail_if
    if context.trace.window and before:
        if context.pressed:
            await _await_answer(context, before)
        await come_to_rest(context, before, context.trace.window)
    if fail_if is None:
        return None

    async def nothing_amiss(_: Look | None) -> Reading:
        return Reading(True, "ocr")

    back = ReadBack(nothing_amiss, on_screen=context.run.desk is not None, fail_if=fail_if)
    held = await hold(context, Claim(context.hold), back)
    return _verdict(context, held, done, None) if held.finding.result is Result.AGAINST else None


def _verdict(context: StepContext, held: Held, done: str, expected: str | None) -> Verdict:
    reading = held.reading
    evidence = context.trace.sightings(held.look, reading.evidence) if held.look and reading.answer else ()
    confidence = round(reading.confidence, 3) if reading.answer is not None else None
    read = Verification(False, reading.method, confidence, expected, reading.seen, evidence)
    times = seconds_text(context.hold), seconds_text(context.timeout)
    return proof.of_condition(held.finding, Account(done, read, *times, reading.doubt, held.blind))
