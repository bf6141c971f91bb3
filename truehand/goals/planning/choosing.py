"""One turn's candidates: each is rated and recorded, and the best that can be made into a step is chosen."""

from __future__ import annotations

import asyncio
import importlib
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace

from truehand.config import Configuration
from truehand.engine.guards import consent
from truehand.engine.run.endings import Refusal
from truehand.goals.effort import Effort
from truehand.goals.models.replies import Candidate
from truehand.goals.planning.tracker import Tracker
from truehand.goals.verifier import rate
from truehand.goals.verifier.case import THRESHOLD, Action, Case, Classifier, Rating, Scene
from truehand.model.errors import BadInput
from truehand.model.outcome import Json
from truehand.model.serial import to_json

Builder = Callable[[Case], Awaitable[tuple[Json, bool]]]
Second = Callable[[Case, Rating], Rating]


@dataclass(frozen=True, slots=True)
class Choice:
    candidate: Candidate
    case: Case
    step: Json
    lasting: bool


class Chooser:
    def __init__(self, effort: Effort, tracker: Tracker) -> None:
        self._effort, self._tracker = effort, tracker
        self._classifier: Classifier | None = None
        self._recorded: Scene | None = None

    async def open(self) -> None:
        settings = self._effort.context.settings
        if isinstance(settings, Configuration) and settings.verifier and self._classifier is None:
            learned = await asyncio.to_thread(importlib.import_module, "truehand.goals.learned")
            self._classifier = await asyncio.to_thread(
                learned.open_classifier, settings.verifier, settings.base_dir
            )

    def begin_turn(self, sub_goal: str, scene: Scene | None = None, note: str = "") -> Json:
        turn: Json = {"sub_goal": sub_goal, "candidates": [], "chosen": None, "step": None, "note": note}
        turn |= {"facts": list(self._tracker.facts.values()), "attempt": None}
        if scene is not None and scene != self._recorded:
            turn["scene"], self._recorded = to_json(scene), scene
        self._effort.record.setdefault("turns", []).append(turn)
        return turn

    async def choose(
        self,
        turn: Json,
        scene: Scene,
        candidates: Sequence[Candidate],
        build: Builder,
        *,
        may_ask: bool,
        second: Second = lambda case, rating: rating,
    ) -> Choice | None:
        """With `may_ask`, a person decides on the best of the doubtful ones. Their no ends the goal."""
        effort, tracker = self._effort, self._tracker
        rated: list[tuple[Rating, int, Candidate, Case]] = []
        for each in candidates:
            action = Action(each.do, each.element.strip(), each.text)
            facts, confirm = tuple(tracker.facts.values()), effort.context.settings.guards.confirm
            case = Case(effort.goal, turn["sub_goal"], scene, action, tracker.history, facts, confirm)
            rating = second(case, self._in_the_light_of_history(case, await rate(case, self._classifier)))
            entry = {"action": to_json(action), "summary": case.action_text, "why": each.why[:300]}
            turn["candidates"].append(entry | {"rating": to_json(rating), "person": None})
            rated.append((rating, len(rated), each, case))
        # Among those that pass, the model knows best which comes first.
        for rating, index, each, case in sorted(rated, key=lambda r: (r[0].confidence <= THRESHOLD, r[1])):
            if not rating.confidence or (rating.confidence <= THRESHOLD and not may_ask):
                continue
            try:
                step, lasting = await build(case)
            except BadInput as error:
                turn["candidates"][index]["rating"] = to_json(Rating(False, False, True, 0.0, error.message))
                continue
            if rating.confidence <= THRESHOLD:
                await self._ask_a_person(turn["candidates"][index], case, rating)
            turn["chosen"] = index
            return Choice(each, case, step | ({"irreversible": True} if rating.caution else {}), lasting)
        return None

    def _in_the_light_of_history(self, case: Case, rating: Rating) -> Rating:
        tracker = self._tracker
        if rating.confidence and case.action.do in tracker.worn_out:
            return Rating(
                True, False, True, 0.0, f"`{case.action.do}` has failed three times; use another method."
            )
        if (
            rating.confidence
            and tracker.wrong_values
            and case.action.do in ("click", "double_click", "press", "point")
        ):
            why = next(iter(tracker.wrong_values.values()))
            return replace(
                rating, reasonable=False, confidence=0.0, reason=f"A value must be mended first. {why}"
            )
        return rating

    async def _ask_a_person(self, entry: Json, case: Case, rating: Rating) -> None:
        context = self._effort.context
        where = f' in "{case.pane.title}"' if case.pane and case.pane.title else ""
        where = "" if case.scene.pane(case.action.element) else where
        context.approved.clear()
        try:
            await consent.approve(
                context, None, f"The model wants to {case.action_text}{where}. {rating.reason}"
            )
        except Refusal as refusal:
            entry["person"] = "denied" if refusal.verdict.reason == "approval_denied" else None
            raise Refusal(
                refusal.verdict.reason or "approval_denied",
                refusal.verdict.message,
                "Say in the goal exactly what is to be done, with its values in quotes.",
            ) from None
        entry["person"] = "approved"


def reasons_of(turn: Json) -> str:
    return " ".join(f"{each['summary']}: {each['rating']['reason']}" for each in turn["candidates"])
