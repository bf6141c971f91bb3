"""Ranks the texts that followed a step by how well each would prove it on another day."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from truehand.engine.locate.describe import Written
from truehand.model.geometry import Point, Rect
from truehand.model.screen import Element, WindowKind
from truehand.model.text import label_key, plain
from truehand.observers.controls.fusion import is_control, is_field
from truehand.policies import layout, steady_text
from truehand.policies.wording import complains
from truehand.recorder import wording
from truehand.recorder.drafts import Draft, Secrets
from truehand.recorder.playback import Playback
from truehand.recorder.timeline import Moment

USABLE, ORDINARY, CONVINCING, SUCCESS = 0.0, 2.0, 2.6, 4.5
"""Marks on the scale of scores."""
_ROLES = {"heading": 1.0, "status": 1.0, "alert": 1.5}
_LONGEST_LABEL = 48
_CALM_AFTER = 0.6
_MOVED_AWAY, _UNDER_POINTER = 60, 40
_LATER_MOMENTS = 30


@dataclass(slots=True)
class _Sighting:
    element: Element
    moments: list[Moment]


class NewText:
    """`samples` are the moments after the step, and `typed` is what the job has typed up to it."""

    def __init__(
        self,
        playback: Playback,
        secrets: Secrets,
        draft: Draft,
        samples: Sequence[Moment],
        typed: Sequence[str],
    ) -> None:
        self._playback, self._timeline, self._secrets = playback, playback.timeline, secrets
        self._draft, self._samples, self._typed = draft, samples, typed
        self._before = self._timeline.before(draft.start)

    async def appeared(self) -> list[tuple[float, Written]]:
        """Best first."""
        last = self._samples[-1]
        remaining = self._playback.look(last)
        old = [e.text for e in await self._texts(self._before) if e.window and remaining.window(e.window.id)]
        known = set(map(label_key, old))
        sightings: dict[str, _Sighting] = {}
        for moment in self._samples:
            for key, element in {label_key(each.text): each for each in await self._texts(moment)}.items():
                sightings[key] = _Sighting(
                    element, [*(sightings[key].moments if key in sightings else ()), moment]
                )
        ranked: list[tuple[float, Written]] = []
        for key, sighting in sightings.items():
            text = sighting.element.text
            if key in known:
                returned = sighting.moments[-1] is last and len(sighting.moments) < len(self._samples)
                if returned and wording.tells_of_success(text) and not self._secrets.given_away_by(text):
                    ranked.append((ORDINARY, {"again": steady_text.tidy(text)}))
            elif self._is_fit(sighting.element, old):
                ranked.append((self._score(sighting), self._phrase(text)))
        return sorted(ranked, key=lambda pair: -pair[0])

    async def vanished(self) -> list[str]:
        """Labels that went for good: what the job typed first, then those nearest to the click."""
        now = {steady_text.shape_of(element.text) for element in await self._texts(self._samples[-1])}
        gone = [
            element
            for element in await self._texts(self._before)
            if steady_text.shape_of(element.text) not in now
            and (element.window and element.window.kind) != WindowKind.MENU
            and self.is_steady(element.text)
            and self._is_fit(element, [])
            and await self._was_there_without_the_pointer(element)
        ]
        near = Rect.at(self._draft.at or self._draft.window.rect.center)
        gone.sort(key=lambda element: (element.text not in self._typed, layout.gap(element.rect, near)))
        return [steady_text.tidy(element.text) for element in gone]

    def is_steady(self, text: str) -> bool:
        """Whether its numbers, if it has any, are ones that the job types."""
        typed = {number for each in self._typed for number in steady_text.numbers_in(each)}
        return set(steady_text.numbers_in(text)) <= typed

    def is_counter(self, text: str, old: Sequence[str]) -> bool:
        return not self.is_steady(text) and steady_text.shape_of(text) in map(steady_text.shape_of, old)

    async def _texts(self, moment: Moment) -> list[Element]:
        view, draft = self._playback.view(moment, self._draft.scope), self._draft
        windows = [
            window
            for window in view.windows
            if window.kind != WindowKind.NOTIFICATION
            and (draft.scope or window.client == draft.window.client)
            and not self._playback.is_sensitive(moment, window)
        ]
        return [e for e in await view.look.elements(windows) if e.source != "accessibility" and e.text]

    async def _was_there_without_the_pointer(self, element: Element) -> bool:
        """A hover hint goes by itself when a run takes the pointer away, whatever the click did."""
        before = self._before
        away = (
            m
            for m in reversed(self._timeline.between(-math.inf, before.time))
            if _is_far(m.pointer, before.pointer)
        )
        if self._draft.at is None or (moment := next(away, None)) is None:
            return True
        return any(label_key(each.text) == label_key(element.text) for each in await self._texts(moment))

    def _is_fit(self, element: Element, old: Sequence[str]) -> bool:
        text, steady = element.text, self.is_steady(element.text)
        if element.cut or element.confidence < 0.9 or self._secrets.given_away_by(text):
            return False
        clock = steady_text.tells_time(text) and not (steady or wording.tells_of_success(text))
        passing = wording.tells_of_progress(text) and not (element.node and is_control(element.node))
        if clock or passing or self.is_counter(text, old):
            return False
        return steady_text.is_wordy(
            text if steady else steady_text.steady_part(text)
        ) and not self._is_restless(element.rect)

    def _is_restless(self, rect: Rect) -> bool:
        """Whether that place changes with nobody doing anything. A message may come, change and go."""
        timeline, box = self._timeline, self._playback.look(self._before).pixels(rect)
        as_at_start = timeline.moments[0].window_at(rect.center) == self._before.window_at(rect.center)
        for start, end in pairwise([-math.inf, *(item.time for item in timeline.inputs), math.inf]):
            changes = sum(
                sum(part.width for part in later.snapshot.frame.changes_since(earlier.snapshot.frame, box))
                > 4
                for earlier, later in pairwise(timeline.between(start + _CALM_AFTER, end))
                if (earlier.windows, earlier.pointer) == (later.windows, later.pointer)
            )
            if changes >= (1 if start == -math.inf and as_at_start else 3):
                return True
        return False

    def _outlasts_pointer(self, sighting: _Sighting) -> bool:
        """What the pointer brought up goes when it leaves."""
        first, last = sighting.moments[0], sighting.moments[-1]
        box = self._playback.look(last).pixels(sighting.element.rect)
        later = self._timeline.between(last.time, math.inf)[:_LATER_MOMENTS]
        same = (each for each in later if not each.snapshot.frame.changes_since(last.snapshot.frame, box))
        return any(_is_far(each.pointer, first.pointer) for each in (*sighting.moments, *same))

    def _score(self, sighting: _Sighting) -> float:
        element, first = sighting.element, sighting.moments[0]
        text, node, window = element.text, element.node, element.window
        success, stays = wording.tells_of_success(text), sighting.moments[-1] is self._samples[-1]
        score = ORDINARY + 4 * success - 3 * complains(text) - (not stays)
        outlasts = self._outlasts_pointer(sighting)
        if not outlasts:
            under = layout.gap(element.rect, Rect.at(first.pointer)) < _UNDER_POINTER
            index = self._samples.index(first)
            earlier = self._samples[index - 1] if index else self._before
            brought = first.pointer not in (earlier.pointer, self._draft.at)
            if not stays and (under or not success or self._went_with_pointer(sighting.moments[-1])):
                return -math.inf
            score -= 2 if under or brought else 0.5
        # A button's own new label shows that it was pressed, more than what came of it.
        score -= 0.5 * bool(self._draft.at and element.rect.grown(8).contains(self._draft.at))
        score += 1.5 * any(plain(each) in plain(text) for each in self._typed if len(each) > 2)
        score += _ROLES.get(node.role, 0) - 1.5 * is_field(node) if node else 0
        score -= 0.75 * (not self.is_steady(text)) + 0.5 * (element.confidence < 0.97)
        score -= 0.5 * (len(text) > _LONGEST_LABEL) + (len(text) < 4 and text.isascii())
        # Large text near the top is still in view in a smaller window.
        depth = (element.rect.y - window.rect.y) / window.rect.height if window else 0
        return (
            max(score, USABLE if stays and outlasts else -1)
            + min(element.rect.height, 30) / 100
            + (1 - depth) / 5
        )

    def _went_with_pointer(self, last_seen: Moment) -> bool:
        return _is_far(self._samples[self._samples.index(last_seen) + 1].pointer, last_seen.pointer)

    def _phrase(self, text: str) -> Written:
        if self.is_steady(text):
            start = text[:_LONGEST_LABEL].rpartition(" ")[0]
            fair = wording.tells_of_success(start) == wording.tells_of_success(text)
            return (
                {"contains": start}
                if len(text) > _LONGEST_LABEL and start and fair
                else steady_text.tidy(text)
            )
        part = steady_text.steady_part(text)
        success = wording.tells_of_success(part)
        telling = success or len(part.split()) > 1 or (len(part) > 3 and not part.isascii())
        if telling and success == wording.tells_of_success(text):
            return {"contains": part}
        return {"regex": steady_text.pattern_for(text)}


def _is_far(one: Point, other: Point) -> bool:
    return math.dist((one.x, one.y), (other.x, other.y)) > _MOVED_AWAY
