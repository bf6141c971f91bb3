"""Reads what the runs of a chain did, for a run that resumes one of them."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import takewhile

from truehand.engine.guards.redaction import MASK
from truehand.engine.run import unidentified
from truehand.engine.run.endings import Declined
from truehand.engine.run.outline import Outliner
from truehand.engine.run.unidentified import unclear
from truehand.engine.run.variables import STORED, spellings
from truehand.model.errors import BadInput
from truehand.model.outcome import Json, Status, StepResult
from truehand.model.records import RunLog, RunRequest
from truehand.observers import processes
from truehand.policies.resumption import Record, State

RESUMED, LEFT_OUT = "done_before", "left_out"
REJECTED = ("fail_if", "exit_code", "read_back_differs")
"""Evidence against a step. One that is `failed` for a time limit may well have worked."""
PASSED_OVER = "passed_over"
"""In a row's details: it ended badly, and its loop went on."""


@dataclass(slots=True)
class Earlier:
    runs: list[list[Record]] = field(default_factory=list)
    results: dict[Record, StepResult] = field(default_factory=dict)
    stored: dict[str, str] = field(default_factory=dict)
    unrecorded_values: dict[Record, float] = field(default_factory=dict)
    """Records that do not say what they took from files, each with the time at which it ran."""
    rows_elsewhere: dict[tuple[str, str], str] = field(default_factory=dict)
    open_rows: set[str] = field(default_factory=set)
    """The contents of the rows that sent input and were not verified."""
    ended_loops: dict[str, int] = field(default_factory=dict)
    """The turns that each `while` took, if it came to its end."""
    loaded: dict[str, Json] = field(default_factory=dict)
    """What `load` found in each file."""


async def history_of(log: RunLog, request: RunRequest, outliner: Outliner) -> Earlier:
    """Raises `BadInput` or `Declined`."""
    chain = await log.chains.of(request.job, request.resume or "")
    named = await log.outcome(request.resume or "")
    others = [run for run in chain.runs if run.run_id != request.run_id]
    if not (named and named.job == request.job) and all(run.run_id != request.resume for run in others):
        raise BadInput(
            f'"{request.resume}" is not a finished run of {request.job}.', "`truehand runs` lists them."
        )
    if not chain.whole:
        raise unclear("The run that this chain began with has left the history, with what it did.")
    # Of two that resume at once, the later sees the earlier and gives way.
    for run in takewhile(lambda run: run.run_id != request.run_id, chain.runs):
        if run.alive:
            raise Declined("overlap", f"Run {run.run_id} is doing this work now.", "Wait until it has ended.")
    earlier = Earlier(rows_elsewhere=await log.chains.rows_verified_since(request.job, chain))
    reached_a_loop = False
    for run in others:
        outcome = await log.outcome(run.run_id)
        steps = await log.chains.steps(run.run_id)
        for details in (step.details for step in steps):
            _remember(earlier, details)
        earlier.stored |= outcome.variables if outcome else {}
        began = next((step.details["from"] for step in steps if step.reason == LEFT_OUT), None)
        if began and request.first is None:
            advice = f"Add --from {began} to leave the steps before it out again, or --from 1 to run them."
            raise Declined("resume_unclear", f"Run {run.run_id} began at step {began}.", advice)
        results = _own_work(steps)
        old = not any(result.identity for result in results)
        if old and any(result.input_sent or result.status == Status.VERIFIED for result in results):
            then, now = await log.chains.source(run.run_id), await log.chains.source(request.run_id)
            results = await asyncio.to_thread(
                unidentified.identified, results, outliner, request.job, then, now, earlier.stored
            )
        reached_a_loop |= any(result.turn for result in results)
        _add(earlier, results, old=old, reached_a_loop=reached_a_loop)
    # What held a secret was not kept, and its mask must not be used in its place.
    earlier.stored = {name: value for name, value in earlier.stored.items() if MASK not in value}
    return earlier


def _remember(earlier: Earlier, details: Json) -> None:
    """From the steps, because a run that was killed has no variables in its outcome."""
    earlier.stored |= {each["name"]: each["value"] for each in details.get(STORED, ())}
    if "series" in details:
        earlier.ended_loops[details["series"]] = details["turns"]
    if loaded := details.get("loaded"):
        earlier.loaded[details["file"]] = loaded
        earlier.stored |= {loaded["as"]: loaded["whole"], **spellings(loaded["as"], loaded["pairs"])}


def _own_work(results: Sequence[StepResult]) -> list[StepResult]:
    """Recovery is for one failure, and runs again after the next. A goal answers for its own steps."""
    goals = tuple({f"{result.path}/" for result in results if result.action == "goal"})
    return [
        result
        for result in results
        if result.reason not in (RESUMED, LEFT_OUT)
        and "on_failure" not in result.path.split("/")
        and not result.path.startswith(goals)
    ]


def _add(earlier: Earlier, results: Sequence[StepResult], *, old: bool, reached_a_loop: bool) -> None:
    records = []
    running = {pid: processes.is_running(pid) for pid in {each.details.get("pid") for each in results} if pid}
    for result in results:
        verified = result.status == Status.VERIFIED
        label = result.summary + (f" in row {result.turn[-1] + 1}" if result.turn else "")
        if result.identity is None:
            if verified and not result.safe_to_retry and result.action != "launch":
                raise unclear(f"An earlier run did {label}, which cannot be placed in the job.")
            continue
        state = State.DONE if verified else State.SENT if result.input_sent else State.UNSENT
        forgotten = reached_a_loop and not result.turn and running.get(result.details.get("pid")) is False
        rejected, passed_over = result.reason in REJECTED, PASSED_OVER in result.details
        record = Record(
            result.identity, state, result.turn, label, result.safe_to_retry, forgotten, rejected, passed_over
        )
        records.append(record)
        contents = [row.content for row in result.identity.rows]
        earlier.open_rows.update(contents if result.input_sent else ())
        earlier.open_rows.difference_update(contents[-1:] if verified and not result.identity.key else ())
        earlier.results[record] = result
        if old:
            earlier.unrecorded_values[record] = datetime.fromisoformat(result.started_at).timestamp()
    earlier.runs.append(records)
