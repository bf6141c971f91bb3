"""The one loop that gathers readings for `policies.proof`, until it has a finding."""

from __future__ import annotations

import asyncio
import math
from collections.abc import Awaitable, Callable, Iterable
from contextlib import AsyncExitStack
from dataclasses import dataclass, replace
from functools import partial

from truehand.engine.run.context import StepContext
from truehand.engine.run.endings import NotYet
from truehand.engine.run.trace import now
from truehand.engine.run.watch import Watch
from truehand.engine.spec.condition import Reading
from truehand.model.geometry import Point
from truehand.model.screen import WindowKind
from truehand.model.windows import WHOLE_SCREEN, top_at
from truehand.observers.missed_frames import MissedFrames
from truehand.observers.sight import Look
from truehand.policies.proof import Claim, Event, Finding, OtherInput, PointerLeft, Read, Result, judge

POLL, BACKSTOP = 0.1, 0.5


@dataclass(frozen=True, slots=True)
class ReadBack:
    """What a step reads, again and again, to see whether its claim holds."""

    read: Callable[[Look | None], Awaitable[Reading]]
    on_screen: bool = True
    replayable: bool = False
    """The picture alone decides, so it can be read late."""
    poll: float = POLL
    fail_if: Watch | None = None
    baseline: Read | None = None
    others: Callable[[], Iterable[OtherInput]] = tuple


@dataclass(frozen=True, slots=True)
class Held:
    finding: Finding
    reading: Reading
    """The one that the finding rests on."""
    look: Look | None
    blind: bool = False


def as_event(reading: Reading, time: float) -> Read:
    windows = [element.window for element in reading.evidence if element.window]
    return Read(
        time,
        reading.answer,
        doubtful=reading.doubt is not None,
        new=reading.was_false,
        value=reading.seen,
        programs=frozenset(window.client for window in windows),
        places=tuple(element.rect for element in reading.evidence if element.source != "window"),
    )


async def hold(context: StepContext, claim: Claim, back: ReadBack, *, patience: float | None = None) -> Held:
    """Every reading is from after this call. It waits `patience`, or else until the step's own deadline."""
    slack = 0.0 if patience is None else now() + patience - context.deadline
    events: list[Event] = [back.baseline] if back.baseline else []
    taken: dict[Read, Held] = {}
    began, look = now(), await context.look() if back.on_screen else None
    backlog = MissedFrames(context.desk.stream, claim.hold) if look and back.replayable else None
    async with AsyncExitStack() as stack:
        if backlog and look:
            await stack.enter_async_context(backlog.gathering(look.snapshot))
        while True:
            if claim.hovering and context.hovering and look and await leave_target(context, look):
                events.append(PointerLeft(now()))
            event, last = await _read(context, back, look, look.time if backlog and look else began)
            _append(events, event)
            taken = {each: held for each, held in taken.items() if each in events[-3:]} | {event: last}
            preempted = back.on_screen and context.excuse(began)
            began, others = now(), list(back.others())
            deadline = math.inf if preempted else context.deadline + slack
            finding = judge(replace(claim, deadline=deadline), [*others, *events])
            if finding.held and backlog and back.fail_if and look and now() - look.time > POLL:
                event, late = await _read(context, back, await context.look(), now())
                if event.against:
                    return replace(late, finding=judge(claim, [event]))
            given_more_time = finding.timed_out and look and await context.make_way(look)
            if finding.result is not Result.PENDING and not given_more_time:
                return replace(taken.get(finding.witness or event, last), finding=finding)
            moments = (deadline if finding.due is None else finding.due, *(each.spent for each in others))
            wake = min([now() + back.poll, *(moment for moment in moments if moment > event.time)])
            wake = min(wake, now() + POLL) if preempted or finding.due == math.inf else wake
            if backlog and look:
                places = [look.pixels(place) for place in event.places] or [look.frame.box]
                watched = None if finding.due is None else places
                look = await context.look(await backlog.after(look.snapshot, wake, watched))
                continue
            rest = max(0.0, wake - now())
            await (context.desk.stream.after(look.snapshot, rest) if look else asyncio.sleep(rest))
            if look:
                context.excuse(began)
            began, look = now(), await context.look() if look else None


async def _read(context: StepContext, back: ReadBack, look: Look | None, time: float) -> tuple[Read, Held]:
    pending = Finding(Result.PENDING)
    if trouble := look and await context.desk.trouble(look):
        reading = Reading(None, "ocr", f"the display is unavailable: {trouble}")
        return Read(time, None), Held(pending, reading, look, blind=True)
    reading = await back.read(look)
    if back.fail_if:
        against = await back.fail_if.read(context.view(look))
        if back.fail_if.fired:
            return Read(time, reading.answer, against=True), Held(pending, against, look)
    return as_event(reading, time), Held(pending, reading, look)


def _append(events: list[Event], event: Read) -> None:
    """Of like readings in a row, the first and the last say all, however long the wait."""
    if len(events) > 1 and all(replace(each, time=event.time) == event for each in events[-2:]):
        events.pop()
    events.append(event)


async def leave_target(context: StepContext, look: Look) -> bool:
    """What shows only under the pointer goes when the pointer does. False if it cannot be moved just now."""
    hovered, desk = context.hovering, context.desk
    if desk.lease.holder(rule=context.run.is_rule):
        return False
    if await context.take_turn():
        look = await context.look()
    own = [w for w in look.stack if w.visible and hovered and w.client == hovered.client]
    for window in (window for window in own if window.kind not in (WindowKind.MENU, WindowKind.TOOLTIP)):
        inner, outer = window.rect, window.outer
        spots = [Point(inner.center.x, (outer.y + inner.y) // 2)] if inner.y - outer.y > 4 else []
        if window.id == WHOLE_SCREEN:  # Its corners are the desktop's shortcuts.
            spots = [Point(each.bounds.right - 3, each.bounds.center.y) for each in look.layout.monitors]
        spots += [
            Point(x, y) for y in (inner.bottom - 3, inner.y + 2) for x in (inner.right - 3, inner.x + 2)
        ]
        if spot := next((s for s in spots if look.layout.shows(s) and top_at(look.stack, s) == window), None):
            try:
                await context.send(partial(desk.move, spot), counts=False)
            except NotYet:
                return False
            await desk.caught_up(window, 1.0)
            break
    context.pointer_rests_in(None)
    return True
