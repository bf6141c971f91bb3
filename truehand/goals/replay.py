"""Runs a saved job in a goal's place. A model is asked only when a step's target is no longer there."""

from __future__ import annotations

import asyncio
import difflib
from dataclasses import replace
from functools import partial

from truehand.config.writing import render_job
from truehand.engine.spec.step import Step
from truehand.goals import library
from truehand.goals.effort import Effort
from truehand.goals.library import Saved
from truehand.goals.models.replies import Turn
from truehand.goals.planning.actions import target_of
from truehand.goals.planning.choosing import Chooser, reasons_of
from truehand.goals.planning.tracker import Tracker
from truehand.goals.scenes import Observation, observe
from truehand.goals.verifier.case import THRESHOLD, Case, Rating
from truehand.goals.verifier.rules import commits
from truehand.goals.words import deeds_named_by, mentions, terms
from truehand.model.errors import BadInput
from truehand.model.outcome import Json, Status
from truehand.model.text import label_key
from truehand.policies.proof import Verdict

_NO_LONGER_FITS = ("not_found", "ambiguous", "window_not_found")
_TARGET_KEYS = {"type": "into", "select": "from"} | {
    verb: verb for verb in ("click", "double_click", "right_click", "check")
}
_ATTEMPTS = 2
_AFRESH = "`--no-replay` plans the goal afresh."


async def replay(effort: Effort, saved: Saved) -> Verdict:
    steps, written = list(saved.job.steps), list(saved.written["steps"])
    filled_in = [step.expanded(saved.variables) for step in steps]
    await effort.announce(
        "replay", [(s.summary(), s.expect.describe() if s.expect else None) for s in filled_in]
    )
    effort.record |= {"saved": str(saved.path), "job": {**saved.written, "variables": saved.variables}}
    if effort.context.dry_run:
        return Verdict(Status.SKIPPED, f"Would replay {saved.path}.")
    replaced: list[str] = []
    for index, step in enumerate(steps):
        result = await effort.do(step, saved.variables, steps[index + 1 :])
        misfit = result.reason in _NO_LONGER_FITS and not result.input_sent
        if misfit and effort.model and (mended := await _repair(effort, filled_in[index], written, index)):
            replaced.append(result.path)
            written[index] = mended
            result = await effort.do(mended, saved.variables, steps[index + 1 :])
        effort.mark(index, result.status.good or result.reason == "no_expectation")
        if effort.record["plan"][index]["state"] == "missed":
            verdict = effort.as_a_job(replaced)
            advice = (
                "" if effort.model or not misfit else "With a model configured, the step could be repaired."
            )
            return replace(verdict, suggestion=" ".join(filter(None, [verdict.suggestion, advice, _AFRESH])))
    verdict = effort.as_a_job(replaced)
    if replaced and verdict.status == Status.VERIFIED:
        await _offer(effort, saved, written)
    return verdict


async def _repair(effort: Effort, step: Step, written: list[Json], index: int) -> Json | None:
    """Only the target may change. The verb, the value and the expectation stay as they were verified."""
    key, model = _TARGET_KEYS.get(step.verb), effort.need_model("")
    if key is None or key not in written[index]:
        return None
    await model.open()
    tracker, old = Tracker(effort.goal), _label(written[index][key])
    chooser = Chooser(effort, tracker)
    await chooser.open()
    taken = {label_key(_label(each[k])) for each in written for k in _TARGET_KEYS.values() if k in each}
    value = vars(step)[step.verb]
    option = getattr(value, "label", None) if step.verb == "select" else None
    text = value if isinstance(value, str) else option or ""
    for attempt in range(_ATTEMPTS):
        seen = await observe(effort.context)

        build = partial(_retargeted, effort, seen, written[index], key)
        intent = f"{step.summary()}. That target is no longer on the screen: find what has taken its place."
        reply = await model.ask(Turn, tracker.briefing(seen.scene) | {"sub_goal": intent})
        candidates = [each.model_copy(update={"do": step.verb, "text": text}) for each in reply.candidates]
        turn = chooser.begin_turn(intent, seen.scene, "Repair.")
        choice = await chooser.choose(
            turn,
            seen.scene,
            candidates,
            build,
            may_ask=attempt > 0,
            second=partial(_as_the_same_control, old, taken),
        )
        if choice:
            return choice.step
        tracker.note = reasons_of(turn)
    return None


async def _retargeted(
    effort: Effort, seen: Observation, step: Json, key: str, case: Case
) -> tuple[Json, bool]:
    element = seen.seen.elements.get(case.action.element)
    if element and element.window:
        target, lasting = await target_of(effort, seen, element, case.action.element)
        name = seen.name_of(element.window)
        if lasting:
            return {**step, key: target} | ({"window": name} if name else {}), True
    raise BadInput("It has no lasting name.")


def _as_the_same_control(old: str, taken: set[str], case: Case, rating: Rating) -> Rating:
    """`taken` are the labels that the job's steps use."""
    item = case.item
    if item is None or not rating.confidence:
        return rating
    if label_key(item.text) in taken - {label_key(old)}:
        return Rating(True, False, True, 0.0, f'"{item.text}" is the target of another step.')
    peers = [each for each in case.scene.items if (each.role, each.window) == (item.role, item.window)]
    only_field = (
        case.action.do in ("type", "select") and sum(label_key(p.text) not in taken for p in peers) == 1
    )
    alike = mentions(item.text, terms(old)) or only_field or (bool(deeds_named_by(old)) and commits(case))
    if alike or rating.confidence <= THRESHOLD:
        return rating
    return replace(rating, confidence=0.6, reason=f'Nothing shows that "{item.text}" is what "{old}" was.')


def _label(target: object) -> str:
    return str(target.get("text") or target.get("name") or "") if isinstance(target, dict) else str(target)


async def _offer(effort: Effort, saved: Saved, steps: list[Json]) -> None:
    """The job itself changes only when a person takes the repair."""
    job = {**saved.written, "steps": steps}
    text = saved.text[: saved.text.index("\njobs:") + 1] + render_job(saved.name, job)
    proposed = saved.path.with_name(f"{saved.path.name}.new")
    diff = difflib.unified_diff(
        saved.text.splitlines(True), text.splitlines(True), str(saved.path), str(proposed)
    )
    effort.record["repair"] = {"diff": "".join(diff), "file": str(saved.path)}
    effort.record["job"] = {**job, "variables": saved.variables}
    try:
        await asyncio.to_thread(library.write, proposed, text)
        effort.record["repair"]["proposed"] = str(proposed)
    except (OSError, BadInput) as error:
        effort.record["not_saved"] = f"{proposed} could not be written: {error}"
