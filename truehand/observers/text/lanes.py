"""Takes strips to the networks on worker threads, and remembers what they read."""

from __future__ import annotations

import asyncio
import os
from collections import OrderedDict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

import numpy as np

from truehand.model.frame import Frame, window_on
from truehand.model.geometry import PixelBox
from truehand.observers.text.ink import textured
from truehand.observers.text.models import release_memory
from truehand.observers.text.ppocr import Detector
from truehand.observers.text.recognition import Piece, Reading, Recogniser, confidence_of, without_icons
from truehand.observers.text.strips import Strip

T = TypeVar("T")
LANES = min(os.cpu_count() or 1, 4)
"""How many strips one reading recognises at once."""
_REMEMBERED_STRIPS = 3000
_TIDY_AFTER = 2.0


class Lanes:
    def __init__(self, recogniser: Recogniser, threads: ThreadPoolExecutor) -> None:
        self._recogniser, self._threads, self._detector = recogniser, threads, Detector()
        self._tidying: asyncio.TimerHandle | None = None
        self._readings: OrderedDict[bytes, Reading] = OrderedDict()

    def knows(self, strip: Strip) -> bool:
        return strip.key in self._readings

    async def recognise(self, strips: Sequence[Strip]) -> list[Piece]:
        """An icon upsets the letters beside it, so doubtful words are read again without it."""
        pieces = await self.pieces(strips)
        upset = [
            index
            for index, piece in enumerate(pieces)
            if piece.box != strips[index].box and confidence_of(piece.reading) < 0.95
        ]
        if upset:
            for index, piece in zip(upset, await self.pieces([pieces[i].strip for i in upset]), strict=True):
                pieces[index] = piece if piece.reading and not piece.stray else pieces[index]
        return [line for pair in zip(strips, pieces, strict=True) for line in await self._in_parts(*pair)]

    async def _in_parts(self, strip: Strip, piece: Piece) -> list[Piece]:
        """A short label may read as nothing if it is wrapped on a narrow button, or has a list's arrow."""
        if piece.reading and confidence_of(piece.reading) >= 0.95:
            return [piece]
        parts = strip.halves() or (strip.before_arrow() if piece.stray else [])
        lines = await self.pieces(parts) if parts else []
        legible = all(len(x.reading) >= len(parts) and confidence_of(x.reading) >= 0.9 for x in lines)
        return lines if lines and legible else [piece]

    async def pieces(self, strips: Sequence[Strip]) -> list[Piece]:
        """Strips are handed over a few at a time, so cancelling stops the work and readings take turns."""
        keys = [strip.key for strip in strips]
        known = {key: self._readings[key] for key in keys if key in self._readings}
        waiting = {key: strip for key, strip in zip(keys, strips, strict=True) if key not in known}
        queue = sorted(waiting, key=lambda key: waiting[key].box.width)

        async def lane() -> None:
            while queue:
                batch = [queue.pop() for _ in range(min(self._recogniser.batch, len(queue)))]
                known.update((key, self._readings[key]) for key in batch if key in self._readings)
                if batch := [key for key in batch if key not in known]:
                    readings = await self.off_loop(self._recogniser.read, [waiting[key] for key in batch])
                    known.update(zip(batch, readings, strict=True))
                    self._remember({key: known[key] for key in batch})

        try:
            await asyncio.gather(*(lane() for _ in range(min(LANES, len(queue)))))
        finally:
            queue.clear()
            if waiting and not self._tidying:
                self._tidying = asyncio.get_running_loop().call_later(_TIDY_AFTER, self._tidy)
        self._remember(known)
        return await self.off_loop(
            lambda: [without_icons(strip, known[key]) for strip, key in zip(strips, keys, strict=True)]
        )

    def _tidy(self) -> None:
        self._tidying = None
        with suppress(RuntimeError):  # the reader has been closed
            self._threads.submit(release_memory)

    def _remember(self, readings: dict[bytes, Reading]) -> None:
        for key, reading in readings.items():
            self._readings[key] = reading
            self._readings.move_to_end(key)
        while len(self._readings) > _REMEMBERED_STRIPS:
            self._readings.popitem(last=False)

    async def detect(
        self, frame: Frame, area: PixelBox, hidden: frozenset[PixelBox], pieces: list[Piece]
    ) -> list[Piece]:
        """Add the lines that the neural detector finds in `area`, where the fast path did worse."""
        pixels = await self.off_loop(frame.crop, area)
        for cover in hidden:
            window_on(pixels, area, cover.clip(area))[:] = 128
        likelihood = np.zeros(pixels.shape[:2], np.uint8)
        for tile in Detector.tiles(area):
            part = window_on(likelihood, area, tile)
            found = await self.off_loop(self._detector.likelihood, window_on(pixels, area, tile))
            np.maximum(part, found, out=part)
        sound = [piece.box for piece in pieces if piece.reading and confidence_of(piece.reading) >= 0.8]

        def unread() -> list[Strip]:
            boxes = (box.moved(area.x, area.y).clip(area) for box in Detector.lines(likelihood))
            return [
                replace(textured(pixels, box.moved(-area.x, -area.y)), box=box)
                for box in boxes
                if sum(b.clip(box).width for b in sound if same_line(b, box)) < box.width - 2 * box.height
                or not any(same_line(b, box) for b in sound)
            ]

        for new in await self.recognise(await self.off_loop(unread)):
            rivals = [p for p in pieces if not p.strip.textured and same_line(p.box, new.box)]
            if new.reading and not new.stray and (not rivals or confidence_of(new.reading) >= 0.8):
                pieces = [*(piece for piece in pieces if piece not in rivals), new]
        return pieces

    async def off_loop(self, work: Callable[..., T], *arguments: object) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._threads, work, *arguments)


def same_line(a: PixelBox, b: PixelBox) -> bool:
    return a.overlaps(b) and a.clip(b).height > 0.5 * min(a.height, b.height)
