"""The steps that have been drafted from a timeline so far."""

from __future__ import annotations

from typing import Any

from truehand.model.screen import Window
from truehand.recorder.drafts import Draft, Secrets
from truehand.recorder.gestures import Gesture
from truehand.recorder.playback import Playback
from truehand.recorder.targets import Namer
from truehand.recorder.timeline import Moment


class Script:
    def __init__(self, playback: Playback, secrets: Secrets) -> None:
        self.playback, self.timeline, self.secrets = playback, playback.timeline, secrets
        self.drafts: list[Draft] = []
        self.warnings: list[str] = []

    @property
    def last(self) -> Draft | None:
        return self.drafts[-1] if self.drafts else None

    def namer(self, moment: Moment, window: Window) -> Namer:
        return Namer(self.playback, moment, window, self.secrets.given_away_by)

    def add(self, namer: Namer, gesture: Gesture, keys: dict[str, Any], *notes: str | None) -> Draft:
        draft = Draft(keys, namer.window, namer.scope, gesture.start, gesture.end)
        draft.notes = [note for note in notes if note]
        self.drafts.append(draft)
        return draft
