"""The steps that have been drafted from a film so far."""

from __future__ import annotations

from typing import Any

from truehand.model.screen import Window
from truehand.recorder.drafts import Draft, Secrets
from truehand.recorder.film import Moment
from truehand.recorder.gestures import Gesture
from truehand.recorder.naming import Namer
from truehand.recorder.recall import Recall


class Script:
    def __init__(self, recall: Recall, secrets: Secrets) -> None:
        self.recall, self.film, self.secrets = recall, recall.film, secrets
        self.drafts: list[Draft] = []
        self.warnings: list[str] = []

    @property
    def last(self) -> Draft | None:
        return self.drafts[-1] if self.drafts else None

    def namer(self, moment: Moment, window: Window) -> Namer:
        return Namer(self.recall, moment, window, self.secrets.given_away_by)

    def add(self, namer: Namer, gesture: Gesture, keys: dict[str, Any], *notes: str | None) -> Draft:
        draft = Draft(keys, namer.window, namer.scope, gesture.start, gesture.end)
        draft.notes = [note for note in notes if note]
        self.drafts.append(draft)
        return draft
