"""An outcome's message speaks of all the files that the run moved, and not only of its last step's."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace

from truehand.actors import files
from truehand.model.outcome import Json, Status, StepResult
from truehand.policies.proof import Conclusion


def moves_files(result: StepResult) -> bool:
    return result.action in ("archive", "undo") and result.status == Status.VERIFIED


def with_files(ended: Conclusion, results: Collection[StepResult], omitted: Sequence[Json]) -> Conclusion:
    moving = [result for result in results if moves_files(result)]
    total = files.sum_up([*omitted, *(result.details for result in moving)])
    if total is None:
        return ended
    if ended.status != Status.VERIFIED:
        return replace(ended, message=f"{ended.message} In its other steps: {total}")
    last = next(result for result in reversed(list(results)) if result.status == Status.VERIFIED)
    if moving == [last]:
        return ended
    told = moves_files(last) or last.message.endswith(
        moving[-1].message
    )  # A row ends in its last step's words.
    parts = (ended.message.removesuffix(last.message).strip(), total, "" if told else last.message)
    return replace(ended, message=" ".join(filter(None, parts)))
