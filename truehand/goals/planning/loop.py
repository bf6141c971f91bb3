"""The loop: plan, and for each sub-goal propose, rate, act and look, until the final check is proven."""

from __future__ import annotations

import asyncio
from dataclasses import dataclass
from functools import partial

from truehand.engine.run.endings import Declined
from truehand.engine.run.watch import Watch
from truehand.goals.effort import Effort
from truehand.goals.models.client import Model
from truehand.goals.models.replies import Plan, Review, SubGoal, Turn
from truehand.goals.planning import checks, saving
from truehand.goals.planning.acting import Actor
from truehand.goals.planning.actions import step_for
from truehand.goals.planning.choosing import Chooser, reasons_of
from truehand.goals.planning.proof import Part, Proof, in_words
from truehand.goals.planning.recovery import go_back, look_further
from truehand.goals.planning.tracker import Tracker
from truehand.goals.scenes import Observation
from truehand.goals.verifier.case import Scene
from truehand.goals.words import demands_of
from truehand.model.errors import BadInput
from truehand.model.frame import Pixels
from truehand.model.outcome import Json, Status, Verification
from truehand.policies.proof import Verdict, at_once, of_state

_PLAN_ATTEMPTS, _RECOVERIES, _REVIEW_EVERY = 3, 2, 5
_ASK_AFTER, _SEARCH_AFTER, _GIVE_UP_AFTER = 1, 2, 5
"""Turns in a row that led to nothing."""
_PLAINEST_PLAN: Json = {
    "kind": {"enum": ["confirmed"]},
    **{name: {"maxLength": 0} for name in ("target", "value", "window")},
    **{name: {"minItems": 1, "maxItems": 1} for name in ("sub_goals", "final_check")},
}
"""All that is left to a model that finds no check of its own: work until the program confirms."""
_SAY_THE_CHECK = 'Say yourself what proves it, as with --expect "Saved", or `expect` on the step.'


@dataclass(slots=True)
class _Stage:
    intent: str
    milestone: Part
    was_false: bool = False


class Planner:
    def __init__(self, effort: Effort, model: Model) -> None:
        self._effort, self._model, self._tracker = effort, model, Tracker(effort.goal)
        self._proof = Proof(effort, self._tracker)
        self._chooser = Chooser(effort, self._tracker)
        self._actor = Actor(effort, self._tracker, self._proof)
        self._seen: Observation | None = None
        self._stages: list[_Stage] = []
        self._reached = self._turns = self._recoveries = 0

    @property
    def _scene(self) -> Scene:
        return self._seen.scene if self._seen else Scene()

    async def pursue(self) -> Verdict:
        effort = self._effort
        if demands_of(effort.goal).sweeping and not effort.step.expect:
            message = "A model's check cannot prove that all of something is done, or a text well made up."
            raise Declined("check_needed", message, _SAY_THE_CHECK)
        await self._model.open()
        await self._chooser.open()
        self._seen = await self._actor.observe()
        await self._plan()
        if effort.context.dry_run:
            return Verdict(Status.SKIPPED, f"Would work until {self._proof.describe()} is read back.")
        for last_chance in (False, True):
            while self._reached < len(self._stages) and self._proof.objection():
                await self._work_on_stage()
            if self._proof.objection():  # The program may only be slow.
                await effort.do({"wait": self._proof.written})
                self._seen = await self._actor.observe()
            objection = self._proof.objection()
            if objection is None:
                return await self._conclude()
            if last_chance or not await self._review(
                f"The plan is at its end, and the goal is not reached. {objection}"
            ):
                break
        return effort.stopped(
            "goal_not_proven", f"The goal is not proven. {objection}", f"Look at the screen. {_SAY_THE_CHECK}"
        )

    async def _plan(self) -> None:
        effort, message = self._effort, self._tracker.briefing(self._scene)
        if effort.step.expect:
            message["final_check_is_given"] = effort.step.expect.describe()
        shown = Plan.model_validate(effort.shown["proposal"]) if effort.shown else None
        limits = self._tracker.limits(self._scene)
        for attempt in range(1, 2 if shown else _PLAN_ATTEMPTS + 1):
            if attempt == _PLAN_ATTEMPTS and demands_of(effort.goal).deeds:
                limits = limits | _PLAINEST_PLAN
            plan = shown or await self._model.ask(Plan, message, await self._picture(), limits=limits)
            try:
                self._stages = self._staged(plan.sub_goals)
                await self._proof.fix(plan.final_check, self._seen.look if self._seen else None)
            except BadInput as error:
                message["objection"] = error.message
                continue
            effort.record["proposal"] = plan.model_dump(mode="json")
            steps = [(stage.intent, in_words(stage.milestone)) for stage in self._stages]
            return await effort.announce("model", steps, self._proof.describe())
        raise Declined(
            "plan_refused",
            f"{self._model.name} gave no plan that could be proven. {message['objection']}",
            _SAY_THE_CHECK,
        )

    def _staged(self, sub_goals: list[SubGoal]) -> list[_Stage]:
        return [_Stage(each.intent[:300], self._proof.part_of(each.milestone)) for each in sub_goals]

    async def _work_on_stage(self) -> None:
        """Returns once the milestone is reached, the goal is proven or the plan has changed."""
        effort, tracker, stage = self._effort, self._tracker, self._stages[self._reached]
        effort.context.progress(stage.intent, self._reached + 1, len(self._stages))
        good_state, fruitless = self._seen, 0
        tracker.failures.clear()
        for _ in range(effort.step.max_sub_goal_steps):
            # A message that was there all along may be the last sub-goal's.
            if await self._holds(stage) and (
                stage.was_false or stage.milestone.kind in (*checks.STATES, "window")
            ):
                return await self._advance()
            if not self._proof.objection():
                return None
            if self._turns >= effort.step.max_steps:
                raise Declined("step_limit", f"The goal used its {self._turns} steps.", "Raise `max_steps`.")
            self._turns += 1
            if self._turns % _REVIEW_EVERY == 0 and await self._review(tracker.note):
                return None
            finished, worked = await self._take_turn(stage, fruitless)
            if finished and await self._holds(stage):
                return await self._advance()
            if finished:
                return await self._recover(stage, good_state, "The model said that it had finished")
            fruitless = 0 if worked else fruitless + 1
            if fruitless >= _GIVE_UP_AFTER:
                effort.mark(self._reached, False)
                raise Declined(
                    "no_progress",
                    f'"{stage.intent}" makes no progress. {tracker.note}',
                    "Use a stronger model, or a smaller goal.",
                )
            if fruitless >= _SEARCH_AFTER and self._seen:
                self._seen = await look_further(
                    effort, tracker, self._chooser, self._actor, self._seen, stage.milestone
                )
        if await self._holds(stage) and stage.was_false:
            return await self._advance()
        effort.mark(self._reached, False)
        limit = effort.step.max_sub_goal_steps
        raise Declined(
            "step_limit", f'"{stage.intent}" was not reached in {limit} steps.', "Raise `max_sub_goal_steps`."
        )

    async def _take_turn(self, stage: _Stage, fruitless: int) -> tuple[bool, bool]:
        """Whether the model claims to have finished, and whether anything came of the turn."""
        tracker, scene = self._tracker, self._scene
        message = tracker.briefing(scene) | {"sub_goal": stage.intent, "milestone": in_words(stage.milestone)}
        reply = await self._model.ask(Turn, message, await self._picture(), limits=tracker.limits(scene))
        turn = self._chooser.begin_turn(stage.intent, scene)
        build = partial(step_for, self._effort, observation=self._seen)
        candidates = [] if reply.finished else reply.candidates
        choice = await self._chooser.choose(turn, scene, candidates, build, may_ask=fruitless >= _ASK_AFTER)
        if choice is None:
            said = "The model says that it has finished." if reply.finished else "No candidate passed."
            turn["note"] = tracker.note = f"{said} {reasons_of(turn)}".strip()
            self._seen = await self._actor.observe()
            return reply.finished, False
        self._seen = await self._actor.act(choice, self._seen, turn, stage.milestone)
        attempt: Json = turn["attempt"] or {}
        return False, bool(attempt.get("changed") or attempt.get("status") == "verified")

    async def _holds(self, stage: _Stage) -> bool:
        context, condition = self._effort.context, stage.milestone.condition
        if condition.needs_desktop and self._seen is None:
            _ = context.desk
        await self._effort.permit({"wait": stage.milestone.written})
        reading = await Watch(condition, context.scope).read(
            context.view(self._seen.look if self._seen else None)
        )
        stage.was_false |= not reading.holds
        return reading.holds

    async def _advance(self) -> None:
        self._effort.mark(self._reached, True)
        self._reached += 1

    async def _recover(self, stage: _Stage, good_state: Observation | None, claim: str) -> None:
        missed = f"{claim}, but {in_words(stage.milestone)} does not hold."
        self._recoveries += 1
        if self._recoveries > _RECOVERIES:
            self._effort.mark(self._reached, False)
            raise Declined("milestone_missed", f'"{stage.intent}": {missed}', "Look at the screen.")
        undone = await go_back(self._effort, self._tracker, good_state) if good_state else ""
        self._seen = await self._actor.observe()
        self._chooser.begin_turn(stage.intent, note=f"Recovery. {missed} {undone}".strip())
        await self._review(f"{missed} {undone}".strip())

    async def _review(self, why: str) -> bool:
        """True if the rest of the plan has changed. The final check never does."""
        remaining = self._stages[self._reached :]
        self._tracker.note = why
        message = self._tracker.briefing(self._scene) | {
            "remaining": [
                {"intent": stage.intent, "milestone": in_words(stage.milestone)} for stage in remaining
            ],
            "final_check": self._proof.describe(),
        }
        review = await self._model.ask(Review, message, limits=self._tracker.limits(self._scene))
        try:
            stages = [] if review.keep else self._staged(review.sub_goals)
        except BadInput:
            stages = []
        changed = bool(stages) and [s.milestone.written for s in stages] != [
            s.milestone.written for s in remaining
        ]
        self._chooser.begin_turn(
            remaining[0].intent if remaining else "",
            note=f"Review: the plan {'changes' if changed else 'stands'}.",
        )
        if changed:
            self._stages[self._reached :] = stages
            self._effort.record["plan"][self._reached :] = [
                {"intent": stage.intent, "milestone": in_words(stage.milestone), "state": "waiting"}
                for stage in stages
            ]
        return changed

    async def _conclude(self) -> Verdict:
        """The engine has the last word: the whole check must be read back, and hold."""
        effort = self._effort
        lasting = [part.written for part in self._proof.parts if "again" not in part.written]
        result = (
            await effort.do({"wait": {"all": lasting} if len(lasting) > 1 else lasting[0]})
            if lasting
            else None
        )
        self._seen = await self._actor.observe()
        if objection := self._proof.objection() or (result and not result.status.good and result.message):
            return effort.stopped(
                "goal_not_proven", f"The final check did not last. {objection}", "Look at the screen."
            )
        for index in range(self._reached, len(self._stages)):
            if await self._holds(self._stages[index]):
                effort.mark(index, True)
        await saving.save(effort, self._tracker, self._proof)
        seen = (result and result.verification.seen) or self._proof.describe()
        message = f"Reached the goal in {len(self._tracker.deeds)} actions; {seen}."
        read = result.verification if result else Verification(method="ocr")
        return of_state(at_once(self._proof.objection() is None), message, read)

    async def _picture(self) -> Pixels | None:
        if not (self._seen and self._model.settings.vision):
            return None
        return (await asyncio.to_thread(self._seen.picture, marked=True)).frame.crop()
