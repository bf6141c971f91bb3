"""Whether starting a job from the top would repeat what earlier runs did."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import dropwhile

from truehand.engine.run.endings import Declined
from truehand.model.errors import TruehandError
from truehand.model.outcome import Outcome
from truehand.model.records import Caution, PastRun, RunLog, RunRequest

WOULD_REPEAT = "would_repeat"


@dataclass(frozen=True, slots=True)
class Repeat:
    run: PastRun
    """The job's last run that sent something that must not be sent twice, or that may yet."""
    unfinished: bool
    """Whether its chain has work left."""


async def at_stake(log: RunLog, job: str, caution: Caution, run_id: str | None = None) -> Repeat | None:
    """What the run `run_id` would repeat without its person having meant it."""
    last = await log.chains.last_to_act(job, run_id)
    if last is None:
        return None
    chain = await log.chains.of(job, last.run_id)
    since = dropwhile(lambda run: run.run_id != last.run_id, chain.runs)
    unfinished = not any(run.status and run.status.good for run in since)
    # A page about a failure says nothing of the run that has made up for it since.
    again = await log.outcome(caution.again) if caution.again else None
    outdated = (
        again is not None
        and not again.status.good
        and (last.finished_at >= again.finished_at or not again.safe_to_retry)
    )
    unseen = last.finished_at > caution.asked_at
    return Repeat(last, unfinished) if unfinished or outdated or unseen else None


async def check(log: RunLog, request: RunRequest) -> None:
    """Raises `Declined`. A request without `caution` means the whole job, whatever went before."""
    if request.caution is None or request.resume or request.dry_run:
        return
    repeat = await at_stake(log, request.job, request.caution, request.run_id)
    if repeat is None or repeat.run.run_id == request.caution.despite:
        return
    run = repeat.run
    did = f"sent input and ended {run.status}" if run.status else "has not ended"
    resume = f"`--resume {run.run_id}` goes on after what was verified. " if repeat.unfinished else ""
    raise Declined(
        WOULD_REPEAT,
        f"Run {run.run_id} {did}, so starting from the top could repeat what it did.",
        f"{resume}To do it all once more, press Run again and choose that.",
    )


async def covering_earlier_runs(log: RunLog, request: RunRequest, outcome: Outcome) -> Outcome:
    """A run that itself sent nothing is not safe to start afresh if those that it took over from did."""
    if not outcome.safe_to_retry:
        return outcome
    if outcome.reason == WOULD_REPEAT:
        return replace(outcome, safe_to_retry=False)
    try:
        acted = await _earlier_to_act(log, request)
    except TruehandError:  # The outcome must still be told.
        return replace(outcome, safe_to_retry=False)
    if acted is None:
        return outcome
    if outcome.status.good:
        return replace(outcome, safe_to_retry=False)
    own = (outcome.suggestion or "").removesuffix("Run it again.")
    resume = "" if "--resume" in own else f" `--resume {acted.run_id}` does not."
    advice = f"{own} Starting from the top would repeat what run {acted.run_id} sent.{resume}"
    return replace(outcome, safe_to_retry=False, suggestion=advice.strip())


async def _earlier_to_act(log: RunLog, request: RunRequest) -> PastRun | None:
    if request.caution and not (request.resume or request.dry_run):
        repeat = await at_stake(log, request.job, request.caution, request.run_id)
        return repeat.run if repeat and repeat.unfinished else None
    if request.resume is None:
        return None
    runs = (await log.chains.of(request.job, request.resume)).runs
    return next((run for run in runs if not run.safe_to_retry and run.run_id != request.run_id), None)
