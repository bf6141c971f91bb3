"""Chooses the way to a goal: the rules, else a job that was learnt, else a model."""

from __future__ import annotations

import asyncio
import re
from dataclasses import replace

from truehand.engine.run.context import StepContext
from truehand.engine.run.endings import Declined, Refusal
from truehand.engine.run.resume import Resumption
from truehand.goals import library
from truehand.goals.effort import Effort
from truehand.goals.everyday import understand
from truehand.goals.everyday.running import can_begin, run_errands
from truehand.goals.goal import Goal
from truehand.goals.models.client import HOW_TO_SET
from truehand.goals.planning.loop import Planner
from truehand.goals.replay import replay
from truehand.model.errors import BadInput, DisplayUnavailable, TruehandError
from truehand.model.outcome import Status
from truehand.policies.proof import Verdict

_REASONS = {DisplayUnavailable: "display_unavailable", BadInput: "bad_input"}
_UNNAMED_DOCUMENT = re.compile(
    r"(?i)\bfill\b.*\b(?:th(?:at|is|e)|my) (?:document|file)\W*$|[那这][个份](?:文档|文件)[^/.]*填[^/.]*$"
)


async def pursue(context: StepContext, step: Goal) -> Verdict:
    run, effort = context.run, Effort(context, step)
    # A goal's own checks prove nothing of the input before it, and its steps differ from run to run.
    outer, run.resumption = run.resumption, Resumption()
    try:
        with run.aside():
            return await _by_the_best_way(effort)
    except Refusal as refusal:
        verdict = refusal.verdict
        return effort.stopped(verdict.reason or "error", verdict.message, verdict.suggestion)
    except TruehandError as error:
        reason = next((reason for kind, reason in _REASONS.items() if isinstance(error, kind)), "error")
        return effort.stopped(
            error.reason if isinstance(error, Declined) else reason, error.message, error.suggestion
        )
    finally:
        run.resumption = outer
        if effort.model and effort.model.calls:
            effort.record |= {
                "model": effort.model.name,
                "model_calls": effort.model.calls,
                "tokens": effort.model.tokens,
            }


async def _by_the_best_way(effort: Effort) -> Verdict:
    await effort.recall_preview()
    understood = await asyncio.to_thread(understand, effort.goal, effort.cwd)
    errands, shown = understood.errands, effort.shown.get("way")
    if (
        errands
        and effort.model
        and not (shown == "rules" or (not shown and await can_begin(effort, errands[0])))
    ):
        errands = ()  # "Open the settings" has a form that the rules know, but names nothing.
    replays = effort.step.replay and not errands and shown != "model"
    saved = await asyncio.to_thread(library.find, effort) if replays else None
    if shown not in (None, "rules" if errands else "replay" if saved else "model"):
        raise Declined("plan_refused", "The plan that was shown no longer applies.", "Ask again.")
    if errands:
        verdict = await run_errands(effort, errands)
    elif saved:
        verdict = await replay(effort, saved)
    else:
        doubt = f' They cannot place "{understood.unclear}".' if understood.unclear else ""
        if effort.model is None and _UNNAMED_DOCUMENT.search(effort.goal):
            advice = 'Give its path, as in "fill this form from ~/order.txt". Otherwise it needs a model.'
            raise Declined("needs_model", "The goal does not say which document.", f"{advice} {HOW_TO_SET}")
        model = effort.need_model(f"The built-in rules do not understand this goal.{doubt}")
        verdict = await Planner(effort, model).pursue()
    if effort.context.dry_run and verdict.status.good:
        return replace(verdict, status=Status.SKIPPED, reason="dry_run")
    return verdict
