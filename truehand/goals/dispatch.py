"""Chooses the way to a goal: the rules, else a job that was learnt, else a model."""

from __future__ import annotations

import asyncio
import re
from dataclasses import replace

from truehand.engine.run.context import StepContext
from truehand.engine.run.endings import Declined, Refusal
from truehand.engine.run.resume import Resumption
from truehand.goals import library
from truehand.goals.everyday import understand
from truehand.goals.everyday.running import can_begin, run_tasks
from truehand.goals.goal import Goal
from truehand.goals.models.client import HOW_TO_SET
from truehand.goals.planning.loop import reach_by_model
from truehand.goals.replay import replay
from truehand.goals.run import GoalRun
from truehand.model.errors import TruehandError
from truehand.model.outcome import Status
from truehand.policies.proof import Verdict

_UNNAMED_DOCUMENT = re.compile(
    r"(?i)\bfill\b.*\b(?:th(?:at|is|e)|my) (?:document|file)\W*$|[那这][个份](?:文档|文件)[^/.]*填[^/.]*$"
)


async def reach(context: StepContext, step: Goal) -> Verdict:
    job, run = context.run, GoalRun(context, step)
    # A goal's own checks prove nothing of the input before it, and its steps differ from run to run.
    outer, job.resumption = job.resumption, Resumption()
    try:
        with job.aside():
            return await _by_the_best_way(run)
    except Refusal as refusal:
        verdict = refusal.verdict
        return run.stopped(verdict.reason or "error", verdict.message, verdict.suggestion)
    except TruehandError as error:
        return run.stopped(error.reason, error.message, error.suggestion)
    finally:
        job.resumption = outer
        if run.model and run.model.calls:
            run.record |= {
                "model": run.model.name,
                "model_calls": run.model.calls,
                "tokens": run.model.tokens,
            }


async def _by_the_best_way(run: GoalRun) -> Verdict:
    await run.recall_preview()
    understood = await asyncio.to_thread(understand, run.goal, run.cwd)
    tasks, shown = understood.tasks, run.shown.get("way")
    if tasks and run.model and not (shown == "rules" or (not shown and await can_begin(run, tasks[0]))):
        tasks = ()  # "Open the settings" has a form that the rules know, but names nothing.
    replays = run.step.replay and not tasks and shown != "model"
    saved = await asyncio.to_thread(library.find, run) if replays else None
    if shown not in (None, "rules" if tasks else "replay" if saved else "model"):
        raise Declined("plan_refused", "The plan that was shown no longer applies.", "Ask again.")
    if tasks:
        verdict = await run_tasks(run, tasks)
    elif saved:
        verdict = await replay(run, saved)
    else:
        doubt = f' They cannot place "{understood.unclear}".' if understood.unclear else ""
        if run.model is None and _UNNAMED_DOCUMENT.search(run.goal):
            advice = 'Give its path, as in "fill this form from ~/order.txt". Otherwise it needs a model.'
            raise Declined("needs_model", "The goal does not say which document.", f"{advice} {HOW_TO_SET}")
        model = run.need_model(f"The built-in rules do not understand this goal.{doubt}")
        verdict = await reach_by_model(run, model)
    if run.context.dry_run and verdict.status.good:
        return replace(verdict, status=Status.SKIPPED, reason="dry_run")
    return verdict
