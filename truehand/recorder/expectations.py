"""Infers what proves a step from what newly appeared, and lets the engine's own conditions confirm it."""

from __future__ import annotations

import math
import time
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from truehand.engine.locate.describe import Written
from truehand.engine.run.attempt import HOLD
from truehand.engine.run.watch import Watch
from truehand.engine.screen.view import View
from truehand.model.screen import Window, WindowKind
from truehand.model.text import plain
from truehand.observers.difference import same_pixels
from truehand.policies import steady_text
from truehand.recorder import wording
from truehand.recorder.cancelling import WayBack, way_back_from
from truehand.recorder.drafts import Draft, Secrets
from truehand.recorder.new_text import CONVINCING, SUCCESS, USABLE, NewText
from truehand.recorder.playback import Playback
from truehand.recorder.timeline import Moment

_LASTING = (WindowKind.NORMAL, WindowKind.DIALOG)
_MOST_SAMPLES, _MOST_TRIES = 6, 6
_PATIENT_FROM = 2.0


@dataclass(frozen=True, slots=True)
class Proof:
    condition: Written
    timeout: int | None = None
    """Seconds, where the program was too slow for the default."""


class CheckFinder:
    """For the last of `drafts`. With `needed`, nothing later vouches for it, so weaker evidence will do."""

    def __init__(
        self, playback: Playback, secrets: Secrets, drafts: Sequence[Draft], until: float, needed: bool
    ) -> None:
        self._playback, self._timeline, self._secrets = playback, playback.timeline, secrets
        self._drafts, self._draft, self._until, self._needed = drafts, drafts[-1], until, needed
        self._typed = [text for draft in drafts for text in draft.texts]
        self._before = self._timeline.before(self._draft.start)
        self._samples = self._choose_samples()
        self._new_text = NewText(playback, secrets, self._draft, self._samples, self._typed)

    async def proof(self) -> Proof | None:
        if not self._samples:
            return None
        if file := self._written_file():
            return Proof({"file": file})
        sight = self._playback.look(self._before).sight
        for moment in {
            each.lasting: each for each in self._timeline.between(-math.inf, self._before.time)
        }.values():
            sight.remember(moment.snapshot)
        way_back = await way_back_from(self._playback, self._drafts, self._samples[-1])
        async for condition in self._candidates():
            if way_back and await self._passes_if_cancelled(condition, way_back):
                continue
            if (proven := await self._proven_at(condition)) is not None:
                took = proven.time - self._draft.end
                return Proof(condition, 5 * math.ceil(3 * took / 5) if took > _PATIENT_FROM else None)
        return None

    def _choose_samples(self) -> list[Moment]:
        """Those that differ, without the ones in which the person has gone to another program."""
        moments: list[Moment] = []
        for moment in self._timeline.between(self._draft.acted, self._until):
            own = [w for w in moment.windows if w.id in self._timeline.ignored and w.focused]
            if any(window.outer.overlaps(self._draft.window.rect) for window in own) and moments:
                break
            if not (moments and _is_same(moments[-1], moment)):
                moments.append(moment)
        if len(moments) <= _MOST_SAMPLES:
            return moments
        early, stride = moments[:-2], (len(moments) - 2) / (_MOST_SAMPLES - 2)
        return [*(early[int((index + 0.5) * stride)] for index in range(_MOST_SAMPLES - 2)), *moments[-2:]]

    async def _candidates(self) -> AsyncIterator[Written]:
        before, after = self._before, self._samples[-1]
        opened = [w for w in after.windows if w.visible and not before.window(w.id) and self._concerns(w)]
        closed = [w for w in before.windows if w.visible and not after.window(w.id) and self._concerns(w)]
        menus = [
            w for w in after.windows if w.kind == WindowKind.MENU and w.visible and not before.window(w.id)
        ]
        if menus and not (self._needed or opened):
            return
        ranked = (await self._new_text.appeared())[:_MOST_TRIES]
        # Before a new window, because a message box has the same title whatever it says.
        for score, condition in ranked:
            if score >= SUCCESS and not (closed and self._was_typed(condition)):
                yield condition
        for name in filter(None, map(self._title, opened)):
            yield {"window": name}
        for condition in self._new_titles(after):
            yield condition
        gone: list[Written] = [{"gone": {"window": name}} for name in filter(None, map(self._title, closed))]
        for score, condition in ranked:
            if score >= (USABLE if self._needed else CONVINCING):
                if not (closed and self._was_typed(condition)):
                    yield condition
                for closing in gone:
                    yield {"all": [closing, condition]}
        for closing in gone:
            yield closing
        for text in (await self._new_text.vanished())[:_MOST_TRIES] if self._needed else ():
            yield {"gone": text}

    def _was_typed(self, condition: Written) -> bool:
        """A run sees it in the dialog beforehand, even if a quick hand closed that before it was drawn."""
        words = condition if isinstance(condition, str) else condition.get("contains")
        return isinstance(words, str) and any(plain(words) in plain(text) for text in self._typed)

    def _concerns(self, window: Window) -> bool:
        """Another program's window is a coincidence, unless the step was what starts programs."""
        draft = self._draft
        starts = draft.verb == "double_click" or draft.window.kind != WindowKind.NORMAL
        related = window.client == draft.window.client or window.parent == draft.window.id
        wanted = related or (window.focused and (starts or self._needed))
        return window.kind in _LASTING and wanted and window.id not in self._timeline.ignored

    def _title(self, window: Window) -> str | None:
        part = next(iter(wording.title_parts(window.title)), "")
        name = part if self._new_text.is_steady(part) else steady_text.steady_part(part)
        return (
            steady_text.tidy(name)
            if steady_text.is_wordy(name) and not self._secrets.given_away_by(name)
            else None
        )

    def _new_titles(self, after: Moment) -> list[Written]:
        found: list[Written] = []
        for window in self._playback.view(after, self._draft.scope).windows:
            old = self._before.window(window.id)
            if old is None or old.title == window.title or window.client != self._draft.window.client:
                continue
            for part in wording.title_parts(window.title):
                fresh = plain(part) not in plain(old.title) and not self._new_text.is_counter(
                    part, wording.title_parts(old.title)
                )
                if fresh and (name := self._title(replace(window, title=part))):
                    found.append({"window": name})
            if wording.is_marked_unsaved(old.title) and not wording.is_marked_unsaved(window.title):
                name, mark = wording.title_parts(window.title)[-1], old.title.strip()[0]
                if not mark.isalnum() and old.title.endswith(name):
                    found.append({"gone": {"regex": f"^[{mark}].*{steady_text.pattern_for(name)}$"}})
                elif not self._secrets.given_away_by(window.title):
                    found.append(window.title)
        return found

    def _written_file(self) -> str | None:
        """A path that the person typed, if this step wrote it."""
        offset = time.time() - time.monotonic()
        for text in reversed(self._typed):
            try:
                path = Path(text).expanduser()
                status = path.stat() if path.is_absolute() and path.is_file() else None
            except (OSError, ValueError, RuntimeError):
                continue
            if (
                status
                and status.st_size
                and self._draft.acted - 0.02 <= status.st_mtime - offset < self._until
            ):
                return text if not set(text) & set("*?[") else None
        return None

    async def _passes_if_cancelled(self, written: Written, way_back: WayBack) -> bool:
        if way_back.moment is None:  # All that is known of it is that the dialog would go.
            return isinstance(written, dict) and "gone" in written
        watch = await self._watch(written)
        return watch is not None and (await watch.read(self._view(way_back.moment))).holds

    async def _proven_at(self, written: Written) -> Moment | None:
        """The first sample at which a run would take the condition as proof, and then see it hold."""
        watch = await self._watch(written)
        for moment in self._samples if watch else ():
            if watch and (await watch.read(self._view(moment))).proves:
                held = self._timeline.between(moment.time, min(moment.time + HOLD, self._until))
                if all([(await watch.read(self._view(each))).holds for each in held]):
                    return moment
        return None

    async def _watch(self, written: Written) -> Watch | None:
        """With its baseline read. None if a run would refuse it, as not false beforehand."""
        first = self._view(self._before)
        watch = Watch(self._playback.condition(written), first.scope, proving=True)
        return watch if (await watch.read(first)).answer is False else None

    def _view(self, moment: Moment) -> View:
        return self._playback.view(moment, self._draft.scope)


def _is_same(one: Moment, other: Moment) -> bool:
    alike = (one.windows, one.pointer) == (other.windows, other.pointer)
    return alike and same_pixels(one.snapshot.frame, other.snapshot.frame)
