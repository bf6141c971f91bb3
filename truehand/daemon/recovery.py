"""Closing the runs of processes that died. No input is sent again."""

from __future__ import annotations

import asyncio
from dataclasses import replace

from truehand.actors.files import recover, report
from truehand.engine.run.omission import Omission
from truehand.engine.run.pending import StepKey
from truehand.engine.run.repeats import covering_earlier_runs
from truehand.journal.journal import AbandonedRun, Journal
from truehand.model.events import Event, Publish, timestamp
from truehand.model.outcome import Outcome, Status, StepResult
from truehand.model.serial import to_json
from truehand.policies.proof import conclude


async def close_abandoned_runs(journal: Journal, publish: Publish) -> None:
    await recover(journal.moves)
    for run in await journal.abandoned_runs():
        steps, omission = dict[StepKey, StepResult](), Omission()
        async for page in journal.history.step_pages(run.request.run_id):
            steps |= {(step.path, step.turn): step for step in page}
            omission.trim(steps, last=True)
        outcome = replace(_outcome(run, list(steps.values())), steps_omitted=omission.counts.total())
        moves = [move for move in await journal.moves.of_run(outcome.run_id) if move.action != "folder"]
        if moves:
            moved = await asyncio.to_thread(report, moves)
            outcome = replace(
                outcome, message=f"{outcome.message} Until then: {journal.masked(moved.message)}"
            )
        # The journal keeps the run that was resumed as the parent.
        resumed = None if run.request.trigger in ("job", "popup") else run.request.parent
        outcome = await covering_earlier_runs(journal, replace(run.request, resume=resumed), outcome)
        event = Event("outcome", to_json(outcome), subject=outcome.job, cause=outcome.run_id)
        if await journal.close_run(outcome, event):
            publish(event)


async def close_if_abandoned(journal: Journal) -> None:
    """For a reader of the history, to which a killed run would otherwise seem to go on for ever."""
    if await journal.abandoned_runs():
        await close_abandoned_runs(journal, lambda event: None)


def _outcome(run: AbandonedRun, steps: list[StepResult]) -> Outcome:
    request = run.request
    missed = Outcome(
        run_id=request.run_id,
        job=request.job,
        status=Status.MISSED,
        reason="interrupted",
        message="Truehand was killed while this run waited for its turn.",
        trigger=request.trigger,
        parent=request.parent,
        dry_run=request.dry_run,
        started_at=run.started_at,
        finished_at=timestamp(),
    )
    if not run.began:
        return missed
    verdict = conclude(steps, interrupted=True)
    suggestion = verdict.suggestion
    if any(step.turn for step in steps):
        suggestion = (
            f"`--resume {request.run_id}` goes on after the last verified row. "
            "The next one may have been entered: if it was, first take it out."
        )
    return replace(
        missed,
        status=verdict.status,
        reason=verdict.reason,
        message=verdict.message,
        suggestion=suggestion,
        input_sent=verdict.input_sent,
        safe_to_retry=verdict.safe_to_retry,
        steps=tuple(steps),
    )
