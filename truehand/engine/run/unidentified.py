"""Identities for the steps of a run from before they were stored, worked out from its job as it then was."""

from __future__ import annotations

import textwrap
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from pydantic import ValidationError

from truehand.engine.guards.redaction import MASK
from truehand.engine.run.endings import Declined
from truehand.engine.run.outline import Item, Outliner, content_of
from truehand.engine.run.pending import StepKey
from truehand.engine.spec.settings import Job
from truehand.formats.yaml import parse_yaml
from truehand.model.errors import BadInput
from truehand.model.outcome import Status, StepResult
from truehand.policies.resumption import identify

_LONGEST_LINE, _MOST_LINES = 300, 2000
"""Such a run kept no more of its job than this."""


def unclear(why: str) -> Declined:
    return Declined(
        "resume_unclear",
        f"{why} Nothing was resumed.",
        "Put the job, its files and its variables back as they were. "
        "Or check the program, take out what is done, and run the rest without `--resume`.",
    )


def identified(
    results: Sequence[StepResult],
    current: Outliner,
    name: str,
    lines_then: Sequence[str],
    lines_now: Sequence[str],
    stored: Mapping[str, str],
) -> list[StepResult]:
    """Raises `Declined` if the job as it was cannot be had, or does not fit the results."""
    settings, job = current.settings, current.job
    if lines_then != lines_now:
        jobs = _jobs_in(lines_then, current)
        if name not in jobs:
            raise unclear("The job has been edited, and the earlier run did not keep all of it as it was.")
        settings, job = settings.model_copy(update={"jobs": jobs}), jobs[name]
    old = Outliner(settings, job, current.variables, current.secrets)
    known: dict[str, Item] = {}

    def rows_now(loop: StepKey) -> Sequence[Item]:
        items = current.items(loop, stored)
        known.update((content_of(item, {}), item) for item in items)
        return items

    digests = {(each.path, each.turn): each.details["digest"] for each in results if "digest" in each.details}
    turns: dict[StepKey, int] = {}
    for each in results:
        loops = each.path.split("/steps/")
        for depth, index in enumerate(each.turn):
            loop = ("/steps/".join(loops[: depth + 1]), each.turn[:depth])
            turns[loop] = max(turns.get(loop, 0), index + 1)
    gone: set[StepKey] = set()

    def rows_then(loop: StepKey) -> Sequence[Item]:
        """A row that was cut short has no digest, and is taken to be where it was."""
        items, rows = old.items(loop, stored), list[Item]()
        known.update((content_of(item, {}), item) for item in items)
        for index in range(turns.get(loop, 0)):
            row = (loop[0], (*loop[1], index))
            in_place = items[index] if index < len(items) else None
            item = known.get(digests[row]) if row in digests else in_place
            gone.update([row] if item is None else [])
            rows.append({"gone": digests.get(row, "")} if item is None else item)
        return rows

    current.outline(rows_now)
    identities = identify(old.outline(rows_then))
    cut = len(lines_then) >= _MOST_LINES or any(len(line) >= _LONGEST_LINE for line in lines_then)
    for each in results:
        part = old.parts.get((each.path, each.turn))
        lost = any(each.path.startswith(path) and each.turn[: len(turn)] == turn for path, turn in gone)
        comparable = part and not (lost or part.late or MASK in each.summary)
        if part and comparable and each.status == Status.VERIFIED:
            if cut and not each.turn and (part.step.name or each.action == "fill"):
                raise unclear(f"An earlier run did {each.summary}, and did not keep with which values.")
            now = part.step.name or part.step.summary()
            if now != each.summary:
                raise unclear(f"An earlier run did {each.summary}, where the job would now {now}.")
    return [replace(each, identity=identities.get((each.path, each.turn))) for each in results]


def _jobs_in(lines: Sequence[str], current: Outliner) -> dict[str, Job]:
    """The lines are those of some entries of `jobs`, or of a whole file that is written on one line."""
    blocks: list[str] = []
    for line in textwrap.dedent("\n".join(lines)).split("\n"):
        if line[:1] not in " #" or not blocks:
            blocks.append("")
        blocks[-1] += f"{line}\n"
    jobs = {}
    for block in blocks:
        for text in (block.rstrip(",\n"), f"{block}}}"):  # A closing brace on a line of its own was not kept.
            with suppress(BadInput, ValidationError, AttributeError):
                entries = parse_yaml(text, "an earlier run")
                for name, raw in entries.get("jobs", entries).items():
                    own = {key: value for key, value in raw.items() if key in Job.keys()}  # noqa: SIM118
                    jobs[name] = Job.model_validate(own, context={"base_dir": current.settings.base_dir})
                break
    return jobs
