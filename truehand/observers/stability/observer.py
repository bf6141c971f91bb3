"""Feeds the stillness machine from the stream, and asks for a frame only when one could settle something."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Sequence

from truehand.model.geometry import Rect
from truehand.model.screen import StateChange
from truehand.observers.stability.debounce import Debouncer
from truehand.observers.stream import FrameStream


class StabilityObserver:
    def __init__(
        self, stream: FrameStream, frames: int, duration: float, ignore: Sequence[Rect] = ()
    ) -> None:
        self._stream = stream
        self._stillness = Debouncer(frames, duration, ignore)

    @property
    def animations(self) -> tuple[Rect, ...]:
        """Boxes round whatever moves without end right now."""
        return self._stillness.animations

    @property
    def restless(self) -> tuple[Rect, ...]:
        """The parts of those that are not worth reading: all but what has been laid on them."""
        return self._stillness.restless

    async def changes(self) -> AsyncIterator[StateChange]:
        """For one reader, while the stream runs. What is on the screen at the start is not a change."""
        clock = asyncio.get_running_loop().time
        snapshot = self._stream.latest or await self._stream.fresh()
        while True:
            if change := self._stillness.see(snapshot):
                yield change
            due = self._stillness.due
            snapshot = await self._stream.after(snapshot, None if due is None else due - clock())
