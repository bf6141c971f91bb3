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
from truehand.recorder.film import Film
from truehand.recorder.filming import Filming
from truehand.recorder.finishing import Recording, finish
from truehand.recorder.gestures import chord_of, gestures
from truehand.recorder.recall import Recall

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
    person, film = person_of(desktop), Film()
    filming = Filming(desktop, film)
    if obstacle := await desktop.capture.obstacle():
        raise DisplayUnavailable(f"Display unavailable: {obstacle}.", "Unlock or wake the screen.")
    with tempfile.TemporaryDirectory(prefix="truehand-") as folder:
        try:
            await _film(filming, person, controls)
        except* DisplayUnavailable as lost:
            if not film.inputs:
                raise lost.exceptions[0] from None
            film.cut_short = f"The recording ended early. {lost.exceptions[0]}"
        return await finish(Recall(film, reader, Path(folder), guards.sensitive), name, guards.confirm)


async def _film(filming: Filming, person: Person, controls: Controls) -> None:
    film, stop_keys = filming.film, set(parse_chord(controls.stop_key))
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
            asyncio.get_running_loop().call_soon(lambda: controls.counted(len(gestures(film.inputs))))
        return True

    sign = f"Truehand is recording. {controls.stop_key.title()} stops it."
    async with _inputs(person) as inputs, asyncio.TaskGroup() as tasks, _sign(person, sign) as film.sign:
        await filming.begin()
        film.ignored |= _own_windows(film) if controls.in_terminal else set()
        listening = tasks.create_task(filming.listen(inputs, wanted))
        watching = [tasks.create_task(work) for work in (filming.watch_screen(), filming.watch_trees())]
        controls.began()
        waits = [tasks.create_task(event.wait()) for event in (controls.stop, filming.full)]
        await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
        ended_at = now()
        if filming.full.is_set():
            film.cut_short = "The recording ended early, because too much of the screen kept changing."
        await asyncio.sleep(_STRAGGLERS)
        if controls.in_terminal and not by_hotkey:
            _forget_interrupt(film, ended_at)
        controls.ended()
        await filming.let_finish()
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


def _own_windows(film: Film) -> set[int]:
    """The terminal that the command was typed in has the focus, and is among its ancestors."""
    ancestors: set[int | None] = set()
    with suppress(psutil.Error):
        ancestors = {process.pid for process in psutil.Process().parents()}
    return {
        window.id
        for window in film.moments[0].windows
        if window.kind == WindowKind.NORMAL
        and ((window.focused and window.pid in ancestors) or str(window.id) == os.environ.get("WINDOWID"))
    }


def _forget_interrupt(film: Film, ended_at: float) -> None:
    """Behind tmux or ssh, the terminal gives itself away only by taking the Ctrl+C that ends it all."""
    keys = [item for item in film.inputs if item.kind == "key" and item.time > ended_at - _INTERRUPT_TAKES]
    if interrupts := [item for item in keys if chord_of(item) == "ctrl+c"]:
        film.inputs[:] = [item for item in film.inputs if item.time < interrupts[-1].time]
        if terminal := film.moments[-1].focused:
            film.ignored.add(terminal.id)
