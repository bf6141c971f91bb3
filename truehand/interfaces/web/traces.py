"""One run as the trace viewer takes it."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path, PureWindowsPath

from truehand.actors import files
from truehand.actors.files.faults import PASSED_OVER, WORDS
from truehand.actors.files.names import shown
from truehand.journal.journal import Journal
from truehand.journal.summaries import Summaries
from truehand.model.moves import Move
from truehand.model.outcome import Json, Outcome
from truehand.model.serial import to_json

_MOST_FILES = 20_000
_FILES_A_REPORT = 100
_STEPS_OF_A_LIVE_RUN = 2000


async def trace_of(journal: Journal, reference: str) -> Json:
    """A run that has not ended has the status `running` or `queued`, and the steps known so far."""
    summaries = Summaries(journal.database)
    if unfinished := await summaries.unfinished(reference):
        steps = await journal.history.steps(reference, _STEPS_OF_A_LIVE_RUN)
        run: Json = unfinished | {
            "status": "running" if unfinished["began"] else "queued",
            "steps": await asyncio.to_thread(lambda: [to_json(step) for step in steps]),
        }
        opens_at = len(steps) - 1
    else:
        outcome = await journal.history.find(reference)
        run, opens_at = await asyncio.to_thread(to_json, outcome), _first_bad(outcome)
    for step in run["steps"]:
        step["pictures"] = {name: file_name(path) for name, path in step["pictures"].items()}
    if any(step["details"].get("files_omitted") for step in run["steps"]) and not run["dry_run"]:
        await asyncio.to_thread(_list_all_files, run["steps"], await journal.moves.of_run(run["run_id"]))
    run["started_with"] = await journal.history.variables(run["run_id"])
    return {
        "run": run,
        "opens_at": opens_at,
        "words": PASSED_OVER | WORDS,
        **await summaries.surroundings(run["run_id"]),
    }


def file_name(path: str) -> str:
    """Pictures are looked up by run and name, so a moved state folder still has them."""
    return PureWindowsPath(path).name


def read_picture(evidence: Path, run_id: str, name: str) -> bytes | None:
    """None once retention has removed it."""
    if not name.endswith(".png") or any(file_name(part) != part or part == ".." for part in (run_id, name)):
        return None
    try:
        return (evidence / run_id / name).read_bytes()
    except (OSError, ValueError):
        return None


def _first_bad(outcome: Outcome) -> int:
    """The step that the outcome tells of: not an attempt that a goal got over, nor a mere unchecked input."""
    bad = [
        (at, step) for at, step in enumerate(outcome.steps) if not (step.status.good or outcome.status.good)
    ]
    deciding = [at for at, step in bad if step.reason == outcome.reason and step.message in outcome.message]
    return next(iter(deciding or [at for at, _ in bad]), 0)


def _list_all_files(steps: Sequence[Json], moves: Sequence[Move]) -> None:
    """An outcome lists a step's first files, and the journal has them all."""
    kept = [replace(m, state="done") if m.state == "undone" else m for m in moves if m.action != "folder"]
    operations = [list(group) for _, group in groupby(kept, lambda move: move.operation)]
    for details in (step["details"] for step in steps if step["details"].get("files_omitted")):
        count, first = len(details["files"]) + details["files_omitted"], details["files"][0]["source"]
        for group in operations:
            if len(group) == count and any(shown(move.source) == first for move in group):
                ranked = sorted(group, key=lambda move: (move.state != "failed", move.state == "done"))
                starts = range(0, min(count, _MOST_FILES), _FILES_A_REPORT)
                reports = (files.report(ranked[at : at + _FILES_A_REPORT]) for at in starts)
                details["files"] = [entry for report in reports for entry in report.details["files"]]
                details["files_omitted"] = count - len(details["files"])
                operations.remove(group)
                break
