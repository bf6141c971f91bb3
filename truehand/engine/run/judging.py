"""Reads the world after the input until a condition has held, or the time is up."""

from __future__ import annotations

import asyncio
from dataclasses import dataclass, replace
from functools import partial

from truehand.engine.run.context import StepContext
from truehand.engine.run.endings import NotYet, Verdict
from truehand.engine.run.trace import now
from truehand.engine.run.watch import Watch
from truehand.engine.spec.base import seconds_text
from truehand.engine.spec.condition import Reading
from truehand.model.geometry import Point
from truehand.model.outcome import Status, Verification
from truehand.model.screen import Window, WindowKind
from truehand.model.windows import WHOLE_SCREEN, top_at
from truehand.observers.sight import Look

_POLL = 0.1
_BACKSTOP = 0.5
_HOVER_FADES = 0.15
_FIRST_REACTION, _LONGEST_SETTLING = 0.3, 1.2


@dataclass(frozen=True, slots=True)
class Judgement:
    met: bool
    reading: Reading
    against: Reading | None = None
    """The `fail_if` reading, if that is what ended the wait."""
    withdrawn: bool = False
    look: Look | None = None
    blind: bool = False
    """The display was unavailable at the last look."""


async def await_condition(context: StepContext, watch: Watch, *, must_be_new: bool) -> Judgement:
    """Every reading comes from a look begun after this call. The last one begins after the deadline."""
    watches = [each for each in (watch, context.fail_if) if each]
    on_screen = any(each.condition.needs_desktop for each in watches)
    poll = _POLL if any(each.condition.needs_polling for each in watches) else _BACKSTOP
    due: float | None = None
    withdrawn, began = False, now()
    while True:
        preempted = on_screen and context.excuse(began)
        began = now()
        look = await context.look() if on_screen else None
        if trouble := look and await context.desk.trouble(look):
            reading = Reading(None, "ocr", f"the display is unavailable: {trouble}")
        else:
            reading = await watch.read(context.view(look))
            if against := await _evidence_against(context, look):
                return Judgement(False, reading, against, look=look)
        if reading.proves if must_be_new else reading.holds:
            if due is None:
                due = began + context.hold
                if look and context.pointer_used:
                    await _take_pointer_away(context, look)
                    due = max(due, now() + _HOVER_FADES)
            if began >= due:
                context.run.expected.extend(reading.evidence)
                return Judgement(True, reading, look=look)
        else:
            withdrawn, due = withdrawn or (due is not None and reading.answer is False), None
            if began >= context.deadline and not preempted and not (look and await context.make_way(look)):
                return Judgement(False, reading, withdrawn=withdrawn, look=look, blind=bool(trouble))
        rest = max(
            _POLL if preempted and due is None else 0.0,
            min(poll, (context.deadline if due is None else due) - now()),
        )
        await (context.desk.stream.after(look.snapshot, rest) if look else asyncio.sleep(rest))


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


async def settle(context: StepContext) -> Reading | None:
    """After input with no expectation. Returns evidence against the step, if any."""
    if context.trace.window and context.before:
        await come_to_rest(context, context.before, context.trace.window)
    if context.fail_if is None:
        return None
    await asyncio.sleep(context.hold)
    return await _evidence_against(context, await context.look() if context.run.desk else None)


def verdict_of(context: StepContext, watch: Watch, judgement: Judgement, done: str) -> Verdict:
    """`done` says what was sent, such as `Clicked "Book" once`."""
    reading, expected = judgement.reading, watch.condition.describe()
    if judgement.against:
        return failure(context, judgement.against, done, expected)
    checked = verification(context, reading, expected, confirmed=judgement.met)
    if judgement.met:
        return Verdict(Status.VERIFIED, f"{done}; {reading.seen}.", verification=checked)
    within = seconds_text(context.timeout)
    advice = "It may have happened: look before you repeat it. If the program is only slow, raise `timeout`."
    if judgement.withdrawn:
        reason, account = (
            "expectation_withdrawn",
            f"{expected} showed but did not stay for {seconds_text(context.hold)}",
        )
        advice = "It may be a hover effect or a withdrawn message. If it is meant to be brief, lower `hold`."
    elif reading.answer is None:
        reason = "display_unavailable" if judgement.blind else "expectation_unknown"
        account = f"cannot tell whether {expected} holds: {reading.seen}"
    elif reading.answer:
        reason, account = (
            "expectation_not_proven",
            f"{expected} proves nothing: {reading.doubt or reading.seen}",
        )
    else:
        detail = "" if reading.seen == "it is not there" else f" ({reading.seen})"
        verb = "come true" if detail else "appear"
        reason, account = "expectation_not_met", f"{expected} did not {verb} within {within}{detail}"
    return Verdict(Status.UNVERIFIED, f"{done}; {account}.", reason, advice, checked)


def failure(context: StepContext, against: Reading, done: str, expected: str | None) -> Verdict:
    checked = replace(verification(context, against, "", confirmed=False), expected=expected)
    advice = "The program reported a failure. Mend its cause before you run this again."
    return Verdict(Status.FAILED, f"{done}; then {against.seen}.", "fail_if", advice, checked)


def verification(context: StepContext, reading: Reading, expected: str, *, confirmed: bool) -> Verification:
    seen = context.run.last_seen
    evidence = context.trace.sightings(seen[0], reading.evidence) if seen else ()
    confidence = round(reading.confidence, 3) if reading.answer is not None else None
    return Verification(confirmed, reading.method, confidence, expected, reading.seen, evidence)


async def _evidence_against(context: StepContext, look: Look | None) -> Reading | None:
    if context.fail_if is None:
        return None
    reading = await context.fail_if.read(context.view(look))
    return reading if context.fail_if.fired else None


async def _take_pointer_away(context: StepContext, look: Look) -> None:
    """What shows only under the pointer is a hover effect, and goes when the pointer does."""
    context.pointer_used = False
    trace, desk = context.trace, context.desk
    if await context.take_turn():
        look = await context.look()
    own = [w for w in look.stack if w.visible and trace.window and w.client == trace.window.client]
    for window in (window for window in own if window.kind not in (WindowKind.MENU, WindowKind.TOOLTIP)):
        inner, outer = window.rect, window.outer
        spots = [Point(inner.center.x, (outer.y + inner.y) // 2)] if inner.y - outer.y > 4 else []
        if window.id == WHOLE_SCREEN:  # Its corners are the desktop's shortcuts.
            spots = [Point(each.bounds.right - 3, each.bounds.center.y) for each in look.layout.monitors]
        spots += [
            Point(x, y) for y in (inner.bottom - 3, inner.y + 2) for x in (inner.right - 3, inner.x + 2)
        ]
        for spot in spots:
            if look.layout.shows(spot) and top_at(look.stack, spot) == window:
                try:
                    await context.send(partial(desk.move, spot), counts=False)
                except NotYet:
                    return await _take_pointer_away(context, await context.look())
                await desk.caught_up(window, 1.0)
                return None
    return None
