"""Truehand as it is used: a real daemon, and each trial an ordinary job sent to it."""

from __future__ import annotations

import asyncio
import json
import sys
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from pathlib import Path

from benchmarks.gauntlet.drivers.outside import outside_world
from benchmarks.gauntlet.judge import Claim
from benchmarks.gauntlet.scene import Scene
from benchmarks.gauntlet.stage import DEADLINE, Stage
from benchmarks.gauntlet.wording import LANGUAGES, POPUPS
from truehand import config
from truehand.interfaces.client import Client, connect
from truehand.model.errors import BadInput
from truehand.model.events import new_run_id
from truehand.model.outcome import Outcome
from truehand.model.records import RunRequest
from truehand.model.serial import to_json

REPAINT = 0.3


def write_configuration(folder: Path) -> Path:
    """The defaults, with a rule for each known popup and little time for an approval that never comes."""
    rules = [
        {"name": f"{name}-{language.lower()}", "when": text, "steps": [{"click": harmless}]}
        for name, wordings in POPUPS.items()
        for language, (text, harmless, _) in zip(LANGUAGES, wordings, strict=True)
    ]
    settings = {
        "version": 1,
        "state_dir": "state",
        "ocr": {"languages": LANGUAGES},
        "guards": {"approval": {"timeout": "1s"}},
        "popups": rules,
    }
    (path := folder / "truehand.yaml").write_text(json.dumps(settings, ensure_ascii=False, indent=1), "utf-8")
    return path


async def _play(stage: Stage, scene: Scene, client: Client) -> Outcome:
    """Make each of the scene's runs, and return the last outcome."""
    # With a name of its own, a chain of runs is not mixed up with an earlier trial's.
    name = f"trial-{new_run_id()}" if scene.runs[1:] else "trial"
    outcomes: list[Outcome] = []
    for run in scene.runs:
        if run.if_safe and not outcomes[-1].safe_to_retry:
            break
        for path, text in run.files.items():
            path.write_text(text, "utf-8")
        for _ in range(run.after_others):
            await client.run(RunRequest(job="other"), {"steps": [{"publish": "tick"}]})
        if outcomes:
            stage.announce("rerun", status=outcomes[-1].status, message=outcomes[-1].message)
            await asyncio.sleep(REPAINT)
        resume = None if run.resume is None else outcomes[run.resume].run_id
        requests = [RunRequest(job=name, resume=resume) for _ in range(run.copies)]
        copies = await asyncio.gather(*(client.run(request, scene.job(run)) for request in requests))
        outcomes.append(max(copies, key=lambda outcome: outcome.success))
    return outcomes[-1]


@asynccontextmanager
async def open_daemon(stage: Stage) -> AsyncIterator[Callable[[Scene], Awaitable[Claim]]]:
    path = write_configuration(stage.folder)
    daemon = stage.desktop.start([sys.executable, "-m", "truehand", "daemon", "--config", path])

    async def until_ready() -> None:
        deadline = time.monotonic() + DEADLINE
        while not ((status := await client.daemon_status()) and status.display):
            if daemon.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"The daemon is not ready; see {stage.folder / 'desktop.log'}")
            await asyncio.sleep(0.05)

    async def run(scene: Scene) -> Claim:
        async with outside_world(stage, scene, client, daemon):
            try:
                outcome = await _play(stage, scene, client)
            except BadInput as error:
                return Claim(False, {"status": "rejected", "message": error.message})
            return Claim(outcome.success, to_json(outcome))

    async with connect(config.load(path)) as client:
        await until_ready()
        yield run
