"""The guards that stand between a step and its first effect."""

from __future__ import annotations

from datetime import datetime

from truehand.engine.guards import consent
from truehand.engine.run.attempt import Attempt
from truehand.engine.run.endings import NotYet, Refusal, StepEnded
from truehand.model.geometry import Point, Rect
from truehand.model.outcome import Status
from truehand.model.screen import Window
from truehand.model.windows import DASHBOARD_TITLE, belongs_to, window_name
from truehand.observers.inferred_windows import may_reach
from truehand.observers.sight import Look
from truehand.policies.guards import within_hours
from truehand.policies.proof import Verdict


def check_hours(context: Attempt) -> None:
    hours = context.settings.guards.hours
    if hours is not None and not within_hours(datetime.now(context.settings.zone).time(), hours):
        message = f"It is outside the allowed hours ({', '.join(hours)})."
        raise Refusal("outside_hours", message, "Run it then, or change `guards.hours`.")


def check_place(context: Attempt, look: Look, window: Window, point: Point | None = None) -> None:
    guards = context.settings.guards
    if (guards.windows is not None or guards.sensitive) and look.snapshot.windows is None:
        raise Refusal(
            "window_not_allowed", "This desktop cannot list its windows, so their guards cannot be kept."
        )
    if context.run.services.redactor.is_sensitive(look, window) or may_reach(look, DASHBOARD_TITLE, point):
        raise Refusal("sensitive_window", "That window is marked sensitive, and is never touched.")
    if guards.windows is not None and not belongs_to(look.stack, window, guards.windows):
        message = f"{window_name(window)} is not among the allowed windows."
        raise Refusal("window_not_allowed", message, "Add it to `guards.windows` if it may be driven.")
    if not context.run.is_rule and context.desk.popups.awaits_answer(window):
        raise NotYet(
            "covered", f"A popup rule is asking a person about {window_name(window)}.", blocker=window
        )
    if point and guards.regions is not None and not any(Rect(*r).contains(point) for r in guards.regions):
        message = f"The point {point.x}, {point.y} is outside the allowed regions."
        raise Refusal("region_not_allowed", message, "Move the window, or change `guards.regions`.")


async def clear_effect(
    context: Attempt, look: Look | None, effect: str, caution: str | None, window: Window | None = None
) -> None:
    """End a dry run here, and get a person's yes where one is needed. `effect` is like `click "Pay"`."""
    check_hours(context)
    step = context.step
    caution = None if step.approved else "The step is marked irreversible." if step.irreversible else caution
    if context.dry_run:
        asking = " It would first ask for approval." if caution else ""
        raise StepEnded(Verdict(Status.SKIPPED, f"Would {effect}.{asking}", "dry_run"))
    question = f"{effect[0].upper()}{effect[1:]}. {caution or ''}".strip()
    # A yes to an irreversible step covers all its input, and that input is bound to change the window.
    covered = step.irreversible and context.trace.input_sent
    if look:
        await consent.review(context, look, window, None if covered else question)
    if caution or (context.run.request.stepwise and not context.approved):
        await consent.approve(context, look, question, window=window)
