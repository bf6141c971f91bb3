"""Times Truehand's observers on the scene, capture included."""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from statistics import median

from benchmarks.seeing.scene import LABEL, BusyDesktop
from truehand.model.ports import Desktop, TextReader
from truehand.observers.images import ImageFinder, Template
from truehand.observers.text import open_reader
from truehand.platforms.desktops import open_desktop
from truehand.policies.labels import same_label


class Timings:
    def __init__(self) -> None:
        self.samples: dict[str, list[float]] = defaultdict(list)

    @contextmanager
    def of(self, work: str, clock=time.perf_counter) -> Iterator[None]:
        start = clock()
        yield
        self.samples[work].append(clock() - start)


@asynccontextmanager
async def _stalls() -> AsyncIterator[list[float]]:
    """How late the event loop is for a timer that is due every 2 ms."""
    late = []

    async def tick() -> None:
        while True:
            due = time.perf_counter() + 0.002
            await asyncio.sleep(0.002)
            late.append(time.perf_counter() - due)

    ticking = asyncio.create_task(tick())
    yield late
    ticking.cancel()


async def measure(scene: BusyDesktop, rounds: int = 3) -> dict[str, float]:
    """Median seconds for each kind of work."""
    timings = Timings()
    await _images(scene, timings)
    for _ in range(rounds):
        await _text(scene, timings)
    async with _stalls() as late:  # a run of its own, for the timer costs CPU time
        await _images(scene, Timings())
        await _text(scene, Timings())
    return {work: median(samples) for work, samples in timings.samples.items()} | {"stall": max(late)}


async def _images(scene: BusyDesktop, timings: Timings) -> None:
    for _ in range(5):
        template, finder = Template.load(scene.template), ImageFinder()
        async with open_desktop("x11", scene.desktop.env) as desktop:
            for work in ["image, connecting", "image", *["image again", "image after a change"] * 3]:
                if work == "image":
                    template, finder = Template.load(scene.template), ImageFinder()
                if work == "image after a change":
                    await asyncio.to_thread(scene.ask, "change")
                with timings.of(work):
                    frame = await desktop.capture.frame()
                    matches = await finder.find(frame, template, frame.box)
                assert [match.box for match in matches] == [scene.button], matches
    absent = Template(template.pixels[::-1].copy())
    with timings.of("image absent"):
        assert not await finder.find(frame, absent, frame.box)


async def _text(scene: BusyDesktop, timings: Timings) -> None:
    async with open_desktop("x11", scene.desktop.env) as desktop, open_reader(["en"]) as reader:
        with timings.of("text"):
            frame = await desktop.capture.frame()
            line = await reader.find_first(frame, frame.box, LABEL, lambda text: same_label(text, LABEL))
        assert line and scene.button.encloses(line.box), line
    async with open_desktop("x11", scene.desktop.env) as desktop, open_reader(["en"]) as reader:
        with timings.of("screen", time.process_time), timings.of("screen, elapsed"):
            await _prove_unique(scene, desktop, reader)
        for _ in range(5):
            with timings.of("text again"):
                await _prove_unique(scene, desktop, reader)
            await asyncio.to_thread(scene.ask, "change")
            with timings.of("text after a change"):
                await _prove_unique(scene, desktop, reader)


async def _prove_unique(scene: BusyDesktop, desktop: Desktop, reader: TextReader) -> None:
    frame = await desktop.capture.frame()
    found = [line for line in await reader.read(frame, frame.box) if same_label(line.text, LABEL)]
    assert len(found) == 1 and scene.button.encloses(found[0].box), found
