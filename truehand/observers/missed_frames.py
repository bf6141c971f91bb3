"""Pictures that were taken while their reader was busy, so that a short message is not missed."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from itertools import pairwise

from truehand.model.errors import DisplayUnavailable
from truehand.model.geometry import PixelBox
from truehand.observers.difference import same_pixels
from truehand.observers.stream import FrameStream, Snapshot

_TICK = 0.1
_MOST = 24
_RESTLESS = 3


class MissedFrames:
    """`span` is how long a thing must stay to matter. After each change, pictures are taken for that long."""

    def __init__(self, stream: FrameStream, span: float) -> None:
        self._stream, self._span = stream, span
        self._waiting: list[Snapshot] = []
        self._news = asyncio.Event()

    @asynccontextmanager
    async def gathering(self, first: Snapshot) -> AsyncIterator[None]:
        task = asyncio.create_task(self._gather(first))
        try:
            yield
        finally:
            task.cancel()

    async def after(self, last: Snapshot, until: float, watched: Sequence[PixelBox] | None) -> Snapshot:
        """The next picture worth reading, or a fresh one at `until`.

        `watched` are the places of something that is being held, which any change there may end.
        """
        with suppress(TimeoutError):
            async with asyncio.timeout_at(until):
                while (chosen := self._choose(last, until, watched)) is None:
                    self._news.clear()
                    await self._news.wait()
                return chosen
        return self._choose(last, until, watched) or await self._stream.fresh()

    def _choose(self, last: Snapshot, until: float, watched: Sequence[PixelBox] | None) -> Snapshot | None:
        waiting = self._waiting = [each for each in self._waiting if each.frame.time > last.frame.time]
        for each in waiting:
            if each.windows != last.windows or (each is waiting[-1] and not _same(each, last)):
                return each
            if watched is None:
                worth = self._brings_more_than_motion(each, last) or each is waiting[-1]
                if worth and (each.frame.time >= until or not _same(each, last)):
                    return each
            elif each.frame.time >= until or any(each.frame.changes_since(last.frame, b) for b in watched):
                return each
        return None

    def _brings_more_than_motion(self, each: Snapshot, last: Snapshot) -> bool:
        """Reading every frame of a video would leave the reader ever further behind."""
        later = [one.frame for one in self._waiting if one.frame.time >= each.frame.time]
        soon = [frame for frame in later if frame.time <= each.frame.time + self._span][-1]
        return any(
            not soon.changes_since(each.frame, box)
            or sum(bool(new.changes_since(old, box)) for old, new in pairwise(later)) < _RESTLESS
            for box in each.frame.changes_since(last.frame)
        )

    async def _gather(self, last: Snapshot) -> None:
        clock, changed_at = asyncio.get_running_loop().time, last.frame.time
        with suppress(DisplayUnavailable):  # The reader's own next picture says so.
            while True:
                left = changed_at + self._span - last.frame.time
                rest = min(_TICK, changed_at + self._span - clock()) if left > 0 else None
                newest = await self._stream.after(last, rest)
                changed_at = changed_at if _same(newest, last) else newest.frame.time
                self._keep(last := newest)

    def _keep(self, snapshot: Snapshot) -> None:
        waiting = self._waiting
        if len(waiting) > 1 and _same(waiting[-2], waiting[-1]) and _same(waiting[-1], snapshot):
            waiting.pop()
        waiting.append(snapshot)
        if len(waiting) > _MOST:
            gaps = {n: waiting[n + 1].frame.time - waiting[n - 1].frame.time for n in range(1, _MOST)}
            del waiting[min(gaps, key=gaps.__getitem__)]
        self._news.set()


def _same(one: Snapshot, other: Snapshot) -> bool:
    return one.windows == other.windows and same_pixels(one.frame, other.frame)
