"""A goal's actions as the steps of a job."""

from __future__ import annotations

from truehand.goals import library
from truehand.goals.effort import Effort
from truehand.goals.planning.proof import Proof
from truehand.goals.planning.tracker import Tracker
from truehand.goals.words import quotes
from truehand.model.outcome import Json


async def save(effort: Effort, tracker: Tracker, proof: Proof) -> None:
    """What had no effect is left out. Each part of the final check goes with the action that earned it."""
    earned, steps = proof.as_expectations(), list[Json]()
    read = {value: name for name, value in tracker.facts.items()}
    for deed in tracker.deeds:
        if not (deed.attempt.changed or deed.attempt.status == "verified" or deed in earned):
            continue
        if deed.attempt.sets and deed.attempt.status == "failed":
            continue
        step = dict(deed.step or {})
        text = step.get("type", "")
        if text in read and not quotes(effort.goal, text):
            step["type"] = f"{{{read[text]}}}"
        elif not step or (text and not all(quotes(effort.goal, line) for line in text.split("\n") if line)):
            effort.record["not_saved"] = f"There is no lasting way to say {deed.attempt.action}."
            return
        if deed.secret:
            effort.record["not_saved"] = "It types a password."
            return
        if parts := earned.get(deed):
            step["expect"] = {"all": parts} if len(parts) > 1 else parts[0]
        steps.append(step)
    steps += [{"wait": part.written} for part in proof.parts if not part.is_answer]
    steps, variables, template = library.parametrised(effort.goal, steps)
    await library.keep(effort, steps, variables, template)
