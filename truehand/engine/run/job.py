"""Takes one run from its request to its outcome."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime

from truehand.engine.guards import agent_limits, remote, secrets
from truehand.engine.run import part, repeats
from truehand.engine.run.earlier import PASSED_OVER, history_of
from truehand.engine.run.endings import Halted
from truehand.engine.run.outline import Outliner
from truehand.engine.run.resume import Resumption
from truehand.engine.run.state import Place, Run
from truehand.engine.run.step import recover, run_steps
from truehand.engine.run.variables import built_in
from truehand.engine.screen.session import DesktopSession
from truehand.engine.spec.base import seconds_text
from truehand.engine.spec.settings import Job, Settings
from truehand.model.abilities import ABILITIES
from truehand.model.errors import TruehandError
from truehand.model.events import timestamp
from truehand.model.outcome import Outcome, Status, StepResult
from truehand.policies.guards import within_hours
from truehand.policies.layout import reading_order
from truehand.policies.proof import Conclusion, conclude

_SCREEN_LINES = 200
_ROWS_NAMED = 10


class Stopped(TruehandError):
    """The emergency stop is on."""

    reason = "stopped"


def jobs_in(settings: Settings, job: Job) -> Iterator[Job]:
    """The job and those that it calls."""
    jobs, seen = [job], set[str]()
    for each in jobs:
        yield each
        new = [name for name in dict.fromkeys(each.calls()) if name in settings.jobs and name not in seen]
        seen.update(new)
        jobs += [settings.jobs[name] for name in new]


async def gather_inputs(run: Run, job: Job) -> None:
    """Whatever is missing is found out before the first input. Raises `BadInput`."""
    await agent_limits.admit(run, job)
    for called in jobs_in(run.settings, job) if run.settings.remote else ():
        remote.refuse_local_parts(called)
    for name in sorted({name for each in jobs_in(run.settings, job) for name in secrets.secrets_in(each)}):
        run.secrets[name] = await asyncio.to_thread(secrets.lookup, name)
        run.services.redactor.learn(run.secrets[name])


async def _recall(run: Run, job: Job) -> None:
    """Only now, after every queue, is it known what earlier runs did. Raises `Declined` or `BadInput`."""
    request, log = run.request, run.services.log
    await repeats.check(log, request)
    outliner = Outliner(run.settings, job, request.variables, run.secrets)
    run.resumption = Resumption(outliner, run.stored)
    await run.resumption.begin(await history_of(log, request, outliner) if request.resume else None)


async def hide_pointer(run: Run, desk: DesktopSession) -> None:
    hide, hours = desk.desktop.hide_pointer, run.settings.guards.hours
    allowed = hours is None or within_hours(datetime.now(run.settings.zone).time(), hours)
    if hide and allowed and not run.request.dry_run:
        await desk.lease.turn(rule=False)
        await hide()


async def perform(run: Run, job: Job) -> None:
    run.built_in = built_in(run.settings)
    await _recall(run, job)
    await part.record_start(run, job, steps := part.chosen(run, job))
    limits = [limit for limit in (job.max_time, run.settings.guards.max_time) if limit is not None]
    task, place = asyncio.current_task(), Place(job, job.window)

    def time_is_up() -> None:
        run.cancelled_for = (
            Status.FAILED,
            "time_limit",
            f"The run reached its limit of {seconds_text(min(limits))}.",
        )
        if task:
            task.cancel()

    timer = asyncio.get_running_loop().call_later(min(limits), time_is_up) if limits else None
    try:
        with run.services.unproven.trying(run.request, job, run.results.values()):
            await run_steps(run, place, job.steps[: steps.stop], steps.start)
        if any(PASSED_OVER in result.details for result in run.results.values()):
            raise Halted
    except Halted:
        await recover(run, place, job.on_failure)
    finally:
        if timer:
            timer.cancel()


def conclusion_of(run: Run, *, cancelled: bool) -> Conclusion:
    results = list(run.results.values())
    passed_over = [result for result in results if PASSED_OVER in result.details]
    ended = _conclusion(run, _outside(results, passed_over), cancelled=cancelled)
    if passed_over:
        ended = _with_bad_rows(run, ended, passed_over, conclude(results))
    return replace(ended, message=f"Ran only {run.part}. {ended.message}") if run.part else ended


def _outside(results: list[StepResult], rows: list[StepResult]) -> list[StepResult]:
    inside = {(row.path, row.turn) for row in rows}
    loops = {(row.path, len(row.turn)) for row in rows}
    return [
        each
        for each in results
        if not any(
            f"{each.path}/".startswith(f"{path}/") and (path, each.turn[:n]) in inside for path, n in loops
        )
    ]


def _with_bad_rows(run: Run, rest: Conclusion, rows: list[StepResult], whole: Conclusion) -> Conclusion:
    """A row in doubt decides, because that is what a person must look at first."""
    worst = next((row for row in rows if row.status == Status.UNVERIFIED), rows[0])
    status, reason = worst.status, worst.reason
    if status == Status.REFUSED and whole.input_sent:
        status = Status.FAILED
    if not rest.status.good and (status != Status.UNVERIFIED or rest.status == Status.CANCELLED):
        status, reason = Status.FAILED if rest.status == Status.REFUSED else rest.status, rest.reason
    numbers = ", ".join(str(row.details["row"]) for row in rows[:_ROWS_NAMED]) + ", …" * (
        len(rows) > _ROWS_NAMED
    )
    count = f"{len(rows)} rows were" if len(rows) > 1 else "1 row was"
    message = f"{count} not verified ({numbers}). {worst.message} {'' if rest.status.good else rest.message}"
    resume = f"`--resume {run.request.run_id}` tries them again, except those that may have been entered."
    advice = f"{worst.suggestion or ''} {resume}".strip()
    return replace(whole, status=status, reason=reason, message=message.strip(), suggestion=advice)


def _conclusion(run: Run, results: list[StepResult], *, cancelled: bool) -> Conclusion:
    ended = conclude(results, omitted=run.omission.counts)
    if cancelled:
        status, reason, message = run.cancelled_for
        ended = replace(ended, status=status, reason=reason, message=message, suggestion=None)
    row = next((result for result in results if "digest" in result.details and not result.status.good), None)
    if row is not None:
        caution = (
            ""
            if row.safe_to_retry
            else f" Row {row.details['row']} may have been entered: if it was, first take it out."
        )
        resume = f"`--resume {run.request.run_id}` goes on after the last verified row."
        advice = f"{ended.suggestion or ''} {resume}{caution}"
        name = f"{'Turn' if row.action == 'while' else 'Row'} {row.details['row']}"
        message = ended.message if ended.message.startswith(f"{name} ") else f"{name}: {ended.message}"
        return replace(ended, message=message, suggestion=advice.strip())
    if run.request.dry_run and ended.status == Status.VERIFIED:
        return replace(ended, status=Status.SKIPPED, reason="dry_run")
    return ended


def cut_short(ended: Conclusion, error: BaseException) -> Conclusion:
    """For an error outside any step, which nearly always comes before the first."""
    known = error if isinstance(error, TruehandError) else TruehandError(f"The run crashed with {error!r}.")
    status = Status.UNVERIFIED if ended.input_sent else Status.REFUSED
    return replace(
        ended, status=status, reason=known.reason, message=known.message, suggestion=known.suggestion
    )


def _caveats(run: Run) -> Iterator[str]:
    """What else a desktop lacks shows in each step's method, or ends the step."""
    lacking = run.desk.desktop.lacking if run.desk else ()
    for ability in ("windows", "person"):
        if ability in lacking:
            yield f"This desktop has no {ABILITIES[ability].name}. {ABILITIES[ability].without}"
    for rule in run.settings.popups if "windows" in lacking else ():
        if rule.needs_window_list:
            yield f'The popup rule "{rule.name}" names a window in `when`, which cannot be seen here.'


def outcome_of(run: Run, ended: Conclusion, started_at: str, seconds: float) -> Outcome:
    request, screen_text = run.request, []
    if run.last_seen:
        look, scope = run.last_seen
        elements = [
            e for window in scope.members(look.stack) for e in reading_order(look.already_read([window]))
        ]
        screen_text = run.services.redactor.texts(look, [e for e in elements if e.source != "accessibility"])
    outcome = Outcome(
        run_id=request.run_id,
        job=request.job,
        status=ended.status,
        reason=ended.reason,
        message=ended.message,
        suggestion=ended.suggestion,
        input_sent=ended.input_sent,
        safe_to_retry=ended.safe_to_retry,
        screen_text=tuple(screen_text[:_SCREEN_LINES]),
        steps=tuple(run.results.values()),
        steps_omitted=run.omission.counts.total(),
        caveats=(*_caveats(run), *run.settings.notes, *run.notes),
        part=run.part,
        variables=run.stored,
        trigger=request.trigger,
        parent=request.parent,
        dry_run=request.dry_run,
        started_at=started_at,
        finished_at=timestamp(),
        duration_ms=round(seconds * 1000, 1),
    )
    return run.services.redactor.value(outcome)
