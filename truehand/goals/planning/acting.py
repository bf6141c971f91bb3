"""Takes the chosen action, and notes what the observers saw of it."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from dataclasses import replace

from truehand.engine.run.endings import Refusal
from truehand.engine.run.watch import Watch
from truehand.goals.effort import Effort
from truehand.goals.everyday.forms import fill_form
from truehand.goals.models import vision
from truehand.goals.planning.choosing import Choice
from truehand.goals.planning.proof import Part, Proof
from truehand.goals.planning.tracker import Deed, Tracker, differences
from truehand.goals.scenes import Observation, observe
from truehand.goals.verifier.case import Attempt, Scene
from truehand.goals.verifier.rules import commits, label_of
from truehand.model.errors import BadInput
from truehand.model.outcome import Json, Status, StepResult
from truehand.model.screen import WindowKind
from truehand.model.serial import to_json

_SETTING = ("type", "check", "uncheck", "select", "fill")
_UNCHECKED = ("click", "double_click", "right_click", "press", "point", "scroll")
_FINAL = (
    "approval_denied",
    "approval_expired",
    "approval_outdated",
    "outside_hours",
    "too_many_steps",
    "display_unavailable",
)
_REGION = 120


class Actor:
    def __init__(self, effort: Effort, tracker: Tracker, proof: Proof) -> None:
        self._effort, self._tracker, self._proof = effort, tracker, proof

    async def observe(self) -> Observation | None:
        """None where there is no desktop, which a goal about files does without."""
        observation = await observe(self._effort.context) if self._effort.context.run.desk else None
        await self._proof.read(observation.look if observation else None)
        return observation

    async def act(
        self, choice: Choice, before: Observation | None, turn: Json, milestone: Part
    ) -> Observation | None:
        effort, tracker, case, step = self._effort, self._tracker, choice.case, dict(choice.step)
        do, item, pane = case.action.do, case.item, case.pane
        if do == "describe":
            turn["note"] = tracker.note = await self._describe(choice, before)
            return before
        window = before.window(pane.id) if before and pane and do not in ("launch", "files") else None
        if before and window and window.kind == WindowKind.NORMAL and not window.focused and do != "focus":
            # Else what raising it uncovers would pass for the action's doing.
            await effort.do({"focus": window.title or window.app})
            before = await observe(effort.context)
        if do != "read":
            await self._proof.baseline(before.look if before else None)
        if do in _UNCHECKED and before and (expect := await self._expectation(choice, milestone, before)):
            step["expect"] = expect
        field = (item.text or item.id) if item else f"caret {len(tracker.deeds)}"
        entered = {field: case.action.text} if do in ("type", "select") else {}
        if do == "fill":
            filled = await fill_form(effort, step)
            result, entered, step = filled.result, filled.values, filled.step
        else:
            result = await effort.do(step)
        after = await observe(effort.context) if before else None
        changed, appeared = differences(
            before.scene if before else Scene(), after.scene if after else Scene()
        )
        verified = result.status == Status.VERIFIED
        changed = changed or (verified and result.input_sent)
        if not verified:
            step.pop("expect", None)
        attempt = Attempt(
            case.action_text, result.status.value, result.input_sent, changed, do in _SETTING, commits(case)
        )
        if do in ("type", "select"):
            attempt = replace(attempt, entered=case.action.text, into=item.text if item else "")
        good = verified or result.reason == "no_expectation"
        about = [item.text if item else "", *(entered if do == "fill" else ())]
        about += [case.action.text] if do in ("launch", "fill", "files", "press", "point") else []
        about += [window.title, window.app] if window else []
        deed = Deed(do, attempt, step if choice.lasting and step else None, label_of(case), " ".join(about))
        deed.entered, deed.appeared, deed.client = (
            entered if result.status != Status.REFUSED else {},
            appeared,
            window.client if window else None,
        )
        deed.message = result.message + (
            "" if changed or verified or not result.input_sent else " Nothing changed."
        )
        deed.secret = bool(item and "masked" in item.states)
        tracker.add(deed, worked=verified or changed)
        if do in _SETTING and good:
            tracker.wrong_values.pop(field, None)
        elif do in _SETTING and result.input_sent:
            tracker.wrong_values[field] = result.message
        if do == "read" and verified:
            tracker.facts[step["as"]] = effort.context.run.stored[step["as"]]
        tracker.note = "" if verified or (changed and good) else deed.message
        turn |= {"step": result.path, "attempt": to_json(attempt), "note": deed.message}
        await self._proof.read(after.look if after else None)
        _end_if_final(result)
        return after

    async def _expectation(self, choice: Choice, milestone: Part, before: Observation) -> Json | None:
        """The model's, if it is false now. A deed may take its time, so that waits for the milestone."""
        parts = []
        with suppress(BadInput):
            parts += [self._proof.part_of(choice.candidate.expect)] if choice.candidate.expect else []
        context = self._effort.context
        for part in (*parts, *([milestone] if commits(choice.case) else [])):
            reading = await Watch(part.condition, context.scope, proving=True).read(context.view(before.look))
            if reading.answer is False:
                return part.written
        return None

    async def _describe(self, choice: Choice, observation: Observation | None) -> str:
        model = self._effort.model
        if not (observation and model and model.settings.vision):
            self._tracker.failures["describe"] += 1
            return "`describe` needs a model with `vision: true`."
        area = observation.seen.elements[choice.case.action.element].rect.grown(_REGION)
        picture = await asyncio.to_thread(observation.picture, marked=False)
        said = (
            f"Round {choice.case.action.element}: "
            f"{', '.join(await vision.describe(model, picture, area)) or 'nothing sure'}."
        )
        self._tracker.impressions.append(said)
        return said


def _end_if_final(result: StepResult) -> None:
    if result.reason in (*_FINAL, "fail_if"):
        raise Refusal(result.reason or "", result.message, result.suggestion)
