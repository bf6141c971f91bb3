"""Asks a person, and holds their yes to what they were shown."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace

from truehand.engine.guards.approvals import Yes
from truehand.engine.guards.shown import Difference, Moment, difference
from truehand.engine.run.attempt import Attempt
from truehand.engine.run.endings import NotYet, Refusal
from truehand.engine.run.trace import now
from truehand.engine.spec.base import seconds_text
from truehand.model.geometry import Rect
from truehand.model.screen import Window
from truehand.model.windows import lineage, window_name
from truehand.observers import inferred_windows
from truehand.observers.sight import Look

_MOST_QUESTIONS = 3
_MOST_WAITS = 6
_FLICKER, _COVER_LASTS = 1.5, 15.0
"""How long the screen may take to be as it was, before the person is troubled again."""


async def approve(
    context: Attempt,
    look: Look | None,
    question: str,
    timeout: float | None = None,
    window: Window | None = None,
) -> None:
    """With a look, raises `NotYet` after the yes, because the screen has had time to change.

    With a window too, the yes stands only while that window shows the same.
    """
    if question in context.approved:
        return
    seen = await _witness(context, look, lineage(look.stack, window)) if look and window else None
    await _ask(context, look, question, timeout)
    context.approved.add(question)
    if seen and window:
        context.run.consents.of(context).append(
            Yes(question, seen, window, seen.target, context.trace.last_sent)
        )
    if look:
        raise NotYet("approved", "A person approved.", passing=True)


async def approve_ahead(context: Attempt, look: Look, question: str, timeout: float | None) -> None:
    """For a later step, which is yet to find its window."""
    seen = await _witness(context, look, look.stack)
    await _ask(context, look, question, timeout)
    context.approved.add(question)
    context.run.consents.give_ahead(Yes(question, seen, timeout=timeout))


def awaits_use(context: Attempt) -> bool:
    consents = context.run.consents
    return bool(consents.ahead or consents.of(context)) and not context.trace.input_sent


async def last_look(context: Attempt) -> None:
    """For a step that takes none of its own just before its input."""
    if context.run.consents.of(context):
        await review(context, await context.look())


async def review(
    context: Attempt, look: Look, window: Window | None = None, question: str | None = None
) -> None:
    """Raises `NotYet` if a yes that no input has used yet was given for something else than is there now.

    `question` is the one that the coming input needs a yes to. It is aimed at `window`.
    """
    consents, trace = context.run.consents, context.trace
    given = consents.of(context)
    if consents.ahead and window:
        given.append(replace(consents.ahead, window=window, sent=trace.last_sent, of_another_step=True))
        consents.ahead = None
    for yes in list(given):
        needed = yes.question == question
        if not (yes.of_another_step or yes.question in context.approved):
            given.remove(yes)
        elif needed or yes.sent == trace.last_sent:
            if needed:
                yes.target = _target(context)
            await _hold_to(context, look, yes, window if needed or yes.of_another_step else None)
            yes.sent = trace.last_sent


async def _hold_to(context: Attempt, look: Look, yes: Yes, window: Window | None) -> None:
    consents, used = context.run.consents, yes.sent != context.trace.last_sent
    if window and yes.window and window.id != yes.window.id:
        change: Difference | None = Difference(f"the input would go to another window, {window_name(window)}")
    elif (change := await _change(context, look, yes)) is None:
        return
    elif not used and consents.waits < _MOST_WAITS:
        consents.waits += 1
        if await _passes(context, look, yes, change):
            raise NotYet("approved", "The window shows again what was approved.", passing=True)
    consents.of(context).remove(yes)
    context.approved.discard(yes.question)
    consents.outdated = 0 if used else consents.outdated + 1
    what = change.what if change else ""
    if consents.outdated >= _MOST_QUESTIONS:
        raise Refusal(
            "approval_outdated",
            f"The window changed after each of {_MOST_QUESTIONS} approvals; the last time, {what}.",
            "Wait until it rests, or list the part that keeps changing under `stability.ignore`.",
        )
    context.trace.note(f"The approval no longer applies: {what}.")
    if yes.of_another_step:
        await approve_ahead(context, await context.look(), yes.question, yes.timeout)
        context.approved.discard(yes.question)  # It does not answer this step's own questions.
    raise NotYet("approved", "What was approved has changed.", passing=True)


async def _passes(context: Attempt, look: Look, yes: Yes, change: Difference) -> bool:
    """A notification comes and goes, and is no reason to ask twice."""
    began, left = now(), change
    with context.paused("what was approved to show again"):
        while now() < began + (_COVER_LASTS if left.hidden else _FLICKER):
            await context.desk.stream.after(look.snapshot, _FLICKER / 3)
            look = await context.look()
            if (still := await _change(context, look, yes)) is None:
                return True
            left = still
    return False


async def _change(context: Attempt, look: Look, yes: Yes) -> Difference | None:
    """The record that a dialog or a menu is about is often in the window behind it."""
    then = yes.seen.look
    window = then.window(yes.window.id) if yes.window else None
    if window is None or not window.visible:
        return Difference("its window was not showing")
    unlisted = then.snapshot.windows is None
    within = await inferred_windows.around(then, yes.seen.target) if unlisted and yes.seen.target else None
    ignore = [Rect(*region) for region in context.settings.stability.ignore]
    moment = Moment(look, yes.target, await context.desk.desktop.input.position())
    for owner in lineage(then.stack, window):
        if owner.visible and (found := await difference(yes.seen, moment, owner, within, ignore)):
            return found
    return None


async def _witness(context: Attempt, look: Look, windows: Sequence[Window]) -> Moment:
    """The tree knows only the present, so it is read now. Pixels can be read later."""
    for window in windows:
        if window.visible and not context.run.services.redactor.is_sensitive(look, window):
            await look.all_nodes(window)
    return Moment(look.frozen(), _target(context), await context.desk.desktop.input.position())


def _target(context: Attempt) -> Rect | None:
    return Rect(*context.trace.target.box) if context.trace.target else None


async def _ask(context: Attempt, look: Look | None, question: str, timeout: float | None) -> None:
    services, timeout = context.run.services, timeout or context.settings.guards.approval.timeout
    trace = context.trace
    picture = await trace.keep_picture("approval", look, context.view(look).windows) if look else None
    boxes = (trace.pictures["approval"][1], trace.target.box if trace.target else None) if picture else ()
    with context.paused("a person's approval"):
        async with context.desk.popups.standing_by(context.run_id) if context.run.is_rule else nullcontext():
            answer = await services.approvals.ask(
                context.run.request, services.redactor.value(question), timeout, picture, *boxes
            )
    trace.explain_last_delay(f"{answer.capitalize()}: {question}")
    if answer == "denied":
        raise Refusal("approval_denied", f"A person said no to: {question}")
    if answer == "expired":
        raise Refusal(
            "approval_expired",
            f"Nobody approved within {seconds_text(timeout)}: {question}",
            "Answer with `truehand approve ID` while it waits, or give the step `approved: true`.",
        )
