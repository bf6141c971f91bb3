"""One recording, from the sign going up to the finished job."""

from __future__ import annotations

import asyncio
import os
import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from truehand.engine.run.trace import now
from truehand.engine.spec.settings import Guards
from truehand.model.errors import DisplayUnavailable
from truehand.model.geometry import Rect
from truehand.model.keys import parse_chord
from truehand.model.ports import Desktop, Person, TextReader
from truehand.model.screen import PersonInput, WindowKind
from truehand.model.witness import ExactPerson, SignBearer
from truehand.platforms.notifications import Notice, open_notifier
from truehand.recorder.collector import Collector
from truehand.recorder.gestures import chord_of, gestures
from truehand.recorder.job import Recording, write_job
from truehand.recorder.playback import Playback
from truehand.recorder.timeline import Timeline

_STRAGGLERS = 0.15
_INTERRUPT_TAKES = 1.0


@dataclass(frozen=True, slots=True)
class Controls:
    stop: asyncio.Event
    stop_key: str
    began: Callable[[], None] = lambda: None
    counted: Callable[[int], None] = lambda actions: None
    ended: Callable[[], None] = lambda: None
    is_robot: Callable[[int], bool] = lambda process: False
    """Whether that process is a Truehand, whose input is not the person's."""
    in_terminal: bool = False


def person_of(desktop: Desktop) -> Person:
    if desktop.person is None or not desktop.can("person"):
        why = desktop.lacks.get("person", "It does not let a program follow the keyboard and the pointer.")
        raise DisplayUnavailable(
            f"Nothing can be recorded on this {desktop.name} desktop. {why}",
            "Record on another kind of desktop, such as X11, or write the job with `truehand see`.",
        )
    return desktop.person


async def record(
    desktop: Desktop, reader: TextReader, name: str, guards: Guards, controls: Controls
) -> Recording:
    person, timeline = person_of(desktop), Timeline()
    collector = Collector(desktop, timeline)
    if obstacle := await desktop.capture.obstacle():
        raise DisplayUnavailable(f"Display unavailable: {obstacle}.", "Unlock or wake the screen.")
    with tempfile.TemporaryDirectory(prefix="truehand-") as folder:
        try:
            await _collect(collector, person, controls)
        except* DisplayUnavailable as lost:
            if not timeline.inputs:
                raise lost.exceptions[0] from None
            timeline.cut_short = f"The recording ended early. {lost.exceptions[0]}"
        return await write_job(
            Playback(timeline, reader, Path(folder), guards.sensitive), name, guards.confirm
        )


async def _collect(collector: Collector, person: Person, controls: Controls) -> None:
    timeline, stop_keys = collector.timeline, set(parse_chord(controls.stop_key))
    ended_at, by_hotkey = float("inf"), False

    def wanted(item: PersonInput) -> bool:
        nonlocal by_hotkey
        if item.kind == "key" and {*item.modifiers, item.key} == stop_keys:
            by_hotkey = True
            controls.stop.set()
            return False
        if item.time > ended_at or (item.sender is not None and controls.is_robot(item.sender)):
            return False
        if item.kind != "key" or not item.text:
            asyncio.get_running_loop().call_soon(lambda: controls.counted(len(gestures(timeline.inputs))))
        return True

    sign = f"Truehand is recording. {controls.stop_key.title()} stops it."
    async with _inputs(person) as inputs, asyncio.TaskGroup() as tasks, _sign(person, sign) as timeline.sign:
        await collector.begin()
        timeline.ignored |= _own_windows(timeline) if controls.in_terminal else set()
        listening = tasks.create_task(collector.listen(inputs, wanted))
        watching = [tasks.create_task(work) for work in (collector.watch_screen(), collector.watch_trees())]
        controls.began()
        waits = [tasks.create_task(event.wait()) for event in (controls.stop, collector.full)]
        await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
        ended_at = now()
        if collector.full.is_set():
            timeline.cut_short = "The recording ended early, because too much of the screen kept changing."
        await asyncio.sleep(_STRAGGLERS)
        if controls.in_terminal and not by_hotkey:
            _forget_interrupt(timeline, ended_at)
        controls.ended()
        await collector.let_finish()
        for task in (listening, *watching, *waits):
            task.cancel()


def _inputs(person: Person) -> AbstractAsyncContextManager[AsyncIterator[PersonInput]]:
    return person.exact_inputs() if isinstance(person, ExactPerson) else nullcontext(person.inputs())


@asynccontextmanager
async def _sign(person: Person, text: str) -> AsyncIterator[Rect | None]:
    if isinstance(person, SignBearer):
        async with person.recording_sign(text) as hidden:
            yield hidden
    else:
        async with open_notifier(os.environ) as notifier:
            await notifier.show(Notice("recording", "Truehand is recording", text, lasting=True))
            try:
                yield None
            finally:
                await notifier.withdraw("recording")


def _own_windows(timeline: Timeline) -> set[int]:
    """The terminal that the command was typed in has the focus, and is among its ancestors."""
    ancestors: set[int | None] = set()
    with suppress(psutil.Error):
        ancestors = {process.pid for process in psutil.Process().parents()}
    return {
        window.id
        for window in timeline.moments[0].windows
        if window.kind == WindowKind.NORMAL
        and ((window.focused and window.pid in ancestors) or str(window.id) == os.environ.get("WINDOWID"))
    }


def _forget_interrupt(timeline: Timeline, ended_at: float) -> None:
    """Behind tmux or ssh, the terminal gives itself away only by taking the Ctrl+C that ends it all."""
    keys = [
        item for item in timeline.inputs if item.kind == "key" and item.time > ended_at - _INTERRUPT_TAKES
    ]
    if interrupts := [item for item in keys if chord_of(item) == "ctrl+c"]:
        timeline.inputs[:] = [item for item in timeline.inputs if item.time < interrupts[-1].time]
        if terminal := timeline.moments[-1].focused:
            timeline.ignored.add(terminal.id)
