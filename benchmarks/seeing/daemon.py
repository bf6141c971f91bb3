"""Times the running daemon on the scene: a verified click, a dismissed dialog, and doing nothing."""

import asyncio
import os
import sys
import time
from pathlib import Path
from statistics import median, quantiles
from unittest.mock import patch

import psutil

from benchmarks.seeing.scene import LABEL, BusyDesktop
from truehand import config
from truehand.interfaces.client import connect
from truehand.model.outcome import Status
from truehand.model.records import RunRequest

HOLD = 0.25
_CONFIGURATION = f"""
version: 1
state_dir: state
popups:
  - name: update
    when: Update available
    limit: 1000
    steps:
      - click: Later
jobs:
  approve:
    variables: {{number: "0"}}
    steps:
      - click: {LABEL}
        expect: "Order {{number}} sent"
"""


async def measure(scene: BusyDesktop) -> dict[str, float]:
    path = scene.desktop.home / "truehand.yaml"
    path.write_text(_CONFIGURATION, "utf-8")
    daemon = scene.desktop.start([Path(sys.executable).with_name("truehand"), "daemon", "--config", path])
    process = psutil.Process(daemon.pid)
    try:
        with patch.dict(os.environ, scene.desktop.env):
            async with connect(config.load(path)) as client, asyncio.timeout(180):
                while not await client.daemon_status():
                    await asyncio.sleep(0.2)
                await client.see()
                clicks = [await _click(scene, client) for _ in range(11)][1:]
        dialogs = []
        for number in range(21):
            await asyncio.sleep(0.8)
            dialogs.append(scene.ask(f"dialog {number}")["dismissed_after"])
        scene.ask("reset")
        idle = await _share_of_a_core(process, 20)
        memory = process.memory_info().rss / 1e6
        scene.ask("video")
        return {
            "click": median(clicks),
            "first dialog": dialogs[0],
            "dialog median": median(dialogs),
            "dialog p95": quantiles(dialogs, n=20, method="inclusive")[-1],
            "idle": idle,
            "memory": memory,
            "video": await _share_of_a_core(process, 10),
            "memory with video": process.memory_info().rss / 1e6,
        }
    finally:
        daemon.terminate()
        daemon.wait(30)


async def _click(scene: BusyDesktop, client) -> float:
    await asyncio.sleep(0.5)
    number = scene.ask("count")["count"] + 1
    start = time.perf_counter()
    outcome = await client.run(RunRequest(job="approve", variables={"number": str(number)}))
    seconds = time.perf_counter() - start
    assert outcome.status == Status.VERIFIED and scene.ask("count")["count"] == number, outcome
    return seconds


async def _share_of_a_core(process: psutil.Process, seconds: float) -> float:
    await asyncio.sleep(5)
    before = sum(process.cpu_times()[:2])
    await asyncio.sleep(seconds)
    return (sum(process.cpu_times()[:2]) - before) / seconds
