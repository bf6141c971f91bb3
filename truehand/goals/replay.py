"""Runs a saved job in a goal's place. A model is asked only when a step's target is no longer there."""

from __future__ import annotations

import asyncio
import difflib
from dataclasses import replace

from truehand.config.writing import render_job
from truehand.engine.spec.step import Step
from truehand.goals import library
from truehand.goals.library import Saved
from truehand.goals.models.replies import Turn
from truehand.goals.observing import Observation, observe
from truehand.goals.planning.actions import target_of
from truehand.goals.planning.choosing import Chooser, reasons_of, refuse
from truehand.goals.planning.coverage import submits
from truehand.goals.planning.history import History
from truehand.goals.run import GoalRun
from truehand.goals.verifier.case import THRESHOLD, Case, Rating
from truehand.goals.verifier.rules import DOUBTFUL
from truehand.goals.words import mentions, names, terms
from truehand.model.errors import BadInput
from truehand.model.outcome import Json, Status
from truehand.model.serial import to_json
from truehand.model.text import label_key
from truehand.policies.proof import Verdict

_NO_LONGER_FITS = ("not_found", "ambiguous", "window_not_found")
_TARGET_KEYS = {"type": "into", "select": "from"} | {
    verb: verb for verb in ("click", "double_click", "right_click", "check")
}
_ATTEMPTS = 2
_AFRESH = "`--no-replay` plans the goal afresh."


async def replay(run: GoalRun, saved: Saved) -> Verdict:
    steps, written = list(saved.job.steps), list(saved.written["steps"])
    filled_in = [step.expanded(saved.variables) for step in steps]
    await run.announce(
        "replay", [(s.summary(), s.expect.describe() if s.expect else None) for s in filled_in]
    )
    run.record |= {"saved": str(saved.path), "job": {**saved.written, "variables": saved.variables}}
    if run.context.dry_run:
        return Verdict(Status.SKIPPED, f"Would replay {saved.path}.")
    replaced: list[str] = []
    for index, step in enumerate(steps):
        result = await run.do(step, saved.variables, steps[index + 1 :])
        misfit = result.reason in _NO_LONGER_FITS and not result.input_sent
        if misfit and run.model and (mended := await _repair(run, filled_in[index], written, index)):
            replaced.append(result.path)
            written[index] = mended
            result = await run.do(mended, saved.variables, steps[index + 1 :])
        run.mark(index, result.status.good or result.reason == "no_expectation")
        if run.record["plan"][index]["state"] == "missed":
            verdict = run.as_a_job(replaced)
            advice = "" if run.model or not misfit else "With a model configured, the step could be repaired."
            return replace(verdict, suggestion=" ".join(filter(None, [verdict.suggestion, advice, _AFRESH])))
    verdict = run.as_a_job(replaced)
    if replaced and verdict.status == Status.VERIFIED:
        await _offer(run, saved, written)
    return verdict


async def _repair(run: GoalRun, step: Step, written: list[Json], index: int) -> Json | None:
    """Only the target may change. The verb, the value and the expectation stay as they were verified."""
    key, model = _TARGET_KEYS.get(step.verb), run.need_model("")
    if key is None or key not in written[index]:
        return None
    await model.open()
    history, old = History(run.goal), _label(written[index][key])
    chooser = Chooser(run, history)
    await chooser.open()
    taken = {label_key(_label(each[k])) for each in written for k in _TARGET_KEYS.values() if k in each}
    value = vars(step)[step.verb]
    option = getattr(value, "label", None) if step.verb == "select" else None
    text = value if isinstance(value, str) else option or ""
    intent = f"{step.summary()}. That target is no longer on the screen: find what has taken its place."
    for attempt in range(_ATTEMPTS):
        seen = await observe(run.context)
        reply = await model.ask(Turn, history.briefing(seen.scene) | {"sub_goal": intent})
        turn = chooser.begin_turn(intent, seen.scene, "Repair.")
        for number, move in enumerate(reply.actions[:1] or reply.candidates):
            same = move.model_copy(update={"do": step.verb, "text": text})
            case = chooser.case_of(same, intent, seen.scene, seen.scene)
            rating, entry = await chooser.rated(turn, case, move.why)
            entry["rating"] = to_json(rating := _as_the_same_control(old, taken, case, rating))
            if not rating.confidence or (rating.confidence <= THRESHOLD and not attempt):
                continue
            if (mended := await _retargeted(run, seen, written[index], key, case)) is None:
                refuse(entry, "It has no lasting name.")
                continue
            if rating.confidence <= THRESHOLD:
                question = f"The model wants to {case.action_text}. {rating.reason}"
                await chooser.ask(entry, question, bound=False)
            turn["chosen"] = number
            return mended | ({"irreversible": True} if rating.caution else {})
        history.note = reasons_of(turn)
    return None


async def _retargeted(run: GoalRun, seen: Observation, step: Json, key: str, case: Case) -> Json | None:
    element = seen.seen.elements.get(case.action.element)
    if element and element.window:
        target, lasting = await target_of(run, seen, element, case.action.element)
        name = seen.name_of(element.window)
        if lasting:
            return {**step, key: target} | ({"window": name} if name else {})
    return None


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
    alike = mentions(item.text, terms(old)) or only_field or (names(case.goal, old) and submits(item.text))
    if alike or rating.confidence <= THRESHOLD:
        return rating
    return replace(
        rating, confidence=DOUBTFUL, reason=f'Nothing shows that "{item.text}" is what "{old}" was.'
    )


def _label(target: object) -> str:
    return str(target.get("text") or target.get("name") or "") if isinstance(target, dict) else str(target)


async def _offer(run: GoalRun, saved: Saved, steps: list[Json]) -> None:
    """The job itself changes only when a person takes the repair."""
    job = {**saved.written, "steps": steps}
    text = saved.text[: saved.text.index("\njobs:") + 1] + render_job(saved.name, job)
    proposed = saved.path.with_name(f"{saved.path.name}.new")
    diff = difflib.unified_diff(
        saved.text.splitlines(True), text.splitlines(True), str(saved.path), str(proposed)
    )
    run.record["repair"] = {"diff": "".join(diff), "file": str(saved.path)}
    run.record["job"] = {**job, "variables": saved.variables}
    try:
        await asyncio.to_thread(library.write, proposed, text)
        run.record["repair"]["proposed"] = str(proposed)
    except (OSError, BadInput) as error:
        run.record["not_saved"] = f"{proposed} could not be written: {error}"
