"""Three common ways to check a click.

They are told where each widget is in the scene, so that finding it costs them nothing and never fails, and
the keyword check reads with Truehand's own OCR. What is left to compare is the method.
"""

from __future__ import annotations

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass

import mss
import numpy as np

from benchmarks.gauntlet.judge import Claim
from benchmarks.gauntlet.scene import Scene
from benchmarks.gauntlet.stage import Stage
from benchmarks.gauntlet.wording import LANGUAGES
from truehand.model.frame import Frame
from truehand.model.ports import TextReader
from truehand.observers.text import open_reader

PAUSE = 0.5
POLL = 0.1


@dataclass
class Baseline:
    stage: Stage
    camera: mss.MSS
    reader: TextReader

    async def blind(self, scene: Scene, button: str) -> bool:
        """Click, pause, and call it done."""
        self.click(scene, button)
        await asyncio.sleep(PAUSE)
        return True

    async def pixel_change(self, scene: Scene, button: str) -> bool:
        """Done when the screen differs from the one before the click."""
        before = self._look()
        self.click(scene, button)

        async def changed() -> bool:
            return bool(self._look().changes_since(before))

        await asyncio.sleep(PAUSE)
        return await _within(scene.timeout, changed)

    async def keyword(self, scene: Scene, button: str) -> bool:
        """Done when the word is anywhere on the screen. If it is not, click once more."""

        async def found() -> bool:
            frame = self._look()
            lines = await self.reader.read(frame, frame.box)
            return any(_squeezed(scene.keyword) in _squeezed(line.text) for line in lines)

        for _ in range(2):
            self.click(scene, button)
            if await _within(scene.timeout, found):
                return True
        return False

    def click(self, scene: Scene, name: str) -> None:
        if point := self.stage.centre(scene, name):
            self.stage.xdotool("mousemove", *point, "click", "--delay", 0, 1)

    def _look(self) -> Frame:
        return Frame.of(np.asarray(self.camera.grab(self.camera.monitors[0]))[:, :, :3])


Method = Callable[[Baseline, Scene, str], Awaitable[bool]]


@asynccontextmanager
async def open_baseline(method: Method, stage: Stage) -> AsyncIterator[Callable[[Scene], Awaitable[Claim]]]:
    async def run(scene: Scene) -> Claim:
        *lead_up, (last, _) = scene.script
        for name, text in lead_up:
            baseline.click(scene, name)
            if text:
                select_all = "ctrl+slash" if scene.toolkit == "tk" else "ctrl+a"
                stage.xdotool("sleep", POLL, "key", select_all, "type", "--", text)
            await asyncio.sleep(PAUSE)
        return Claim(await method(baseline, scene, last))

    with mss.MSS() as camera:
        async with open_reader(LANGUAGES) as reader:
            baseline = Baseline(stage, camera, reader)
            yield run


async def _within(seconds: float, probe: Callable[[], Awaitable[bool]]) -> bool:
    deadline = time.monotonic() + seconds
    while not await probe():
        if time.monotonic() > deadline:
            return False
        await asyncio.sleep(POLL)
    return True


def _squeezed(text: str) -> str:
    return "".join(text.casefold().split())
