"""What a goal leaves in its step's `details`."""

from __future__ import annotations

from collections.abc import Iterator

from truehand.engine.spec.settings import DESTRUCTIVE_WORDS
from truehand.goals.verifier.case import Action, Attempt, Case, Outline
from truehand.model.outcome import Json
from truehand.model.serial import from_json

VERSION = 1


def cases_in(details: Json) -> Iterator[tuple[Case, Json, Json]]:
    """Each case that the verifier rated, with the records of its candidate and its turn."""
    scene, history = Outline(), list[Attempt]()
    for turn in details.get("turns", ()) if details.get("version") == VERSION else ():
        scene = from_json(Outline, turn["scene"]) if "scene" in turn else scene
        for candidate in turn.get("candidates", ()):
            action, facts = from_json(Action, candidate["action"]), tuple(turn.get("facts", ()))
            case = Case(
                details["goal"], turn["sub_goal"], scene, action, tuple(history), facts, DESTRUCTIVE_WORDS
            )
            yield case, candidate, turn
        if turn.get("attempt"):
            history.append(from_json(Attempt, turn["attempt"]))
