"""What the `archive` and `undo` steps share."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, nullcontext
from dataclasses import replace
from typing import TYPE_CHECKING

from truehand.actors import files
from truehand.engine.guards import agent_limits
from truehand.engine.run.endings import Refusal, StepEnded
from truehand.engine.spec.base import resolve_path
from truehand.model.moves import Move
from truehand.model.outcome import Status, Verification
from truehand.policies import proof
from truehand.policies.proof import Verdict

if TYPE_CHECKING:
    from truehand.engine.run.context import StepContext

_ADVICE = {
    "disk_full": "Free some space and run it again.",
    "not_mounted": "Mount the disk and run it again.",
    "hash_mismatch": "Check the destination disk. The sources were kept.",
}
_RETRY = "Mend the cause and run it again: what was not moved is still where it was."


def guard(context: StepContext, *, fenced: bool = True) -> files.Guard:
    folders, base_dir = context.settings.guards.folders, context.settings.base_dir
    allowed = None if folders is None else [str(resolve_path(each, base_dir)) for each in folders]
    return agent_limits.fence(context, files.Guard(allowed)) if fenced else files.Guard(allowed)


@asynccontextmanager
async def begun(context: StepContext) -> AsyncIterator[files.Work]:
    """A dry run neither waits for other runs nor settles what a crash left."""
    try:
        async with nullcontext() if context.dry_run else files.sole_mover(context.moves, context.progress):
            yield files.Work(context.moves, context.run_id, context.progress)
    except files.FileRefusal as refusal:
        raise Refusal(refusal.reason, refusal.message, refusal.suggestion) from refusal


async def carry_out(
    context: StepContext, work: files.Work, moves: list[Move], task: Callable[[], None]
) -> None:
    try:
        await work.run(task)
    except asyncio.CancelledError:
        report = await work.run(lambda: files.report(moves))
        status, reason, message = context.run.cancelled_for
        context.run.interrupt(status, reason, f"{message} Until then: {report.message}")
        context.trace.details.update(report.details)
        raise
    except OSError as error:
        report = await work.run(lambda: files.report(moves))
        message = f"A disk failed: {error.strerror}. {report.message}"
        raise StepEnded(
            Verdict(Status.FAILED, message, "io_error", _RETRY, details=report.details)
        ) from error


def verdict(report: files.Report, *, dry_run: bool) -> Verdict:
    if report.first_failure:
        status = Status.REFUSED if dry_run else Status.FAILED
        advice = _ADVICE.get(report.first_failure, _RETRY)
        return Verdict(status, report.message, report.first_failure, advice, details=report.details)
    if dry_run:
        return Verdict(Status.SKIPPED, report.message, "dry_run", details=report.details)
    finding, read = proof.at_once(report.first_failure is None), Verification(method=report.method)
    return replace(
        proof.of_state(finding, report.message, read, already=not report.done), details=report.details
    )
