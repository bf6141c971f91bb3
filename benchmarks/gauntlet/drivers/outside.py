"""What happens round a job while it runs: the person at the desk, their answers, and a stalled machine."""

from __future__ import annotations

import asyncio
import signal
import subprocess
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from benchmarks.gauntlet.plot import Act
from benchmarks.gauntlet.scene import Scene
from benchmarks.gauntlet.stage import Stage
from truehand.interfaces.client import Client

POLL = 0.02
THINKING = 0.3  # long enough for the scene to change under a question, and well within the approval's second
PERSON_IDLE = 2.0


@asynccontextmanager
async def outside_world(
    stage: Stage, scene: Scene, client: Client, daemon: subprocess.Popen[bytes]
) -> AsyncIterator[None]:
    tasks = [asyncio.create_task(_act(stage, scene, act, daemon)) for act in scene.acts]
    if scene.answers:
        tasks.append(asyncio.create_task(_answer(stage, scene, client)))
    try:
        yield
    finally:
        for task in tasks:
            task.cancel()
        for task in tasks:
            with suppress(asyncio.CancelledError):
                await task
    if any(act.verb != "suspend" for act in scene.acts):
        await asyncio.sleep(PERSON_IDLE)  # or the next trial would begin by waiting for the person


async def _act(stage: Stage, scene: Scene, act: Act, daemon: subprocess.Popen[bytes]) -> None:
    while not stage.has_logged(act.cue):
        await asyncio.sleep(POLL)
    await asyncio.sleep(act.after / 1000)
    match act.verb, *act.arguments:
        case "suspend", milliseconds:
            daemon.send_signal(signal.SIGSTOP)
            try:
                await asyncio.sleep(milliseconds / 1000)
            finally:
                daemon.send_signal(signal.SIGCONT)
        case "point" | "click", name:
            if point := stage.centre(scene, name):
                stage.xdotool("mousemove", *point, *(("click", 1) if act.verb == "click" else ()))
        case "key" | "type", text:
            stage.xdotool(act.verb, "--", text)
        case _:
            raise ValueError(f"Nobody can do {act}")


async def _answer(stage: Stage, scene: Scene, client: Client) -> None:
    answers = iter(scene.answers)
    while True:
        for question in await client.approvals():
            stage.announce("asked", effect=question.effect)
            await asyncio.sleep(THINKING)
            await client.answer(question.id, next(answers, False))
        await asyncio.sleep(POLL)
