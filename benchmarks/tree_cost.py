"""The same jobs with an accessibility tree and without. With one, a job may take 1.3 times as long."""

import argparse
import asyncio
import json
import multiprocessing
import os
import statistics
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager

from tests.support import calc_argv, real_jobs
from tests.support.real_jobs import RealJob
from truehand import config
from truehand.app.sandbox import PrivateDesktop
from truehand.interfaces.client import connect
from truehand.model.outcome import Outcome
from truehand.model.records import RunRequest
from truehand.platforms.atspi.bus import Bus

TARGET = 1.3
ROWS = ("Item\t1\n", "Paper\t12.5\n", "Toner\t80\n", "Stamps\t7.25\n", "Ink\t3\n")
SETTLES = 3.0


@contextmanager
def calc(desktop: PrivateDesktop) -> Iterator[RealJob]:
    desktop.env["SAL_USE_VCLPLUGIN"] = "gtk3"
    real_jobs.open_program(desktop, calc_argv(desktop.home / "profile"), "LibreOffice Calc")
    yield RealJob("LibreOffice Calc", [{"type": row} for row in ROWS], lambda: None, None)


@contextmanager
def editor(desktop: PrivateDesktop) -> Iterator[RealJob]:
    (note := desktop.home / "note.txt").touch()
    real_jobs.open_program(desktop, ["mousepad", "--disable-server", str(note)], "Mousepad")
    steps = [{"type": real_jobs.NOTE}, {"click": "File"}, {"click": "Save", "expect": {"file": str(note)}}]
    yield RealJob("Mousepad", steps, lambda: note.read_text("utf-8"), real_jobs.NOTE)


JOBS = {"calc": calc, "editor": editor, "form": real_jobs.web_form_from_document}


def measure(name: str, tree: bool) -> tuple[float, float, int]:
    """Seconds, Truehand's CPU seconds and its D-Bus calls. It runs in a new process, so nothing is cached."""
    calls, call = [], Bus.call
    Bus.call = lambda *args: calls.append(args[2]) or call(*args)
    with PrivateDesktop((1920, 1080), accessibility=tree) as desktop, JOBS[name](desktop) as job:
        os.environ.clear()
        os.environ.update(desktop.env)
        outcome, took, cpu = asyncio.run(run(desktop, job, calls))
        if outcome.status not in ("verified", "unverified") or job.result() != job.wanted:
            raise SystemExit(f"The job {name} was not done (tree: {tree}): {outcome.message}")
    return took, cpu, len(calls)


async def run(desktop: PrivateDesktop, job: RealJob, calls: list[str]) -> tuple[Outcome, float, float]:
    jobs = {"start": {"steps": [{"wait": {"window": job.window}}]}, "job": job.as_job()}
    path = desktop.home / "truehand.yaml"
    path.write_text(json.dumps({"version": 1, "state_dir": "state", "jobs": jobs}))
    async with connect(config.load(path)) as client:
        await client.run(RunRequest(job="start"))
        await asyncio.sleep(SETTLES)
        calls.clear()
        began, cpu = time.monotonic(), time.process_time()
        outcome = await client.run(RunRequest(job="job"))
        return outcome, time.monotonic() - began, time.process_time() - cpu


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=JOBS, default=list(JOBS))
    parser.add_argument("--repeat", type=int, default=1, help="runs of each, of which the median counts")
    options, worst = parser.parse_args(), 0.0
    print(
        "| Job | Without a tree | With | Ratio | CPU without | CPU with | D-Bus calls |\n" + "|---" * 7 + "|"
    )
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        for name in options.only:
            medians = []
            for tree in (False, True):
                runs = [pool.submit(measure, name, tree).result() for _ in range(options.repeat)]
                columns = zip(*runs, strict=True)
                medians.append([statistics.median(column) for column in columns])
            (plain, plain_cpu, _), (listed, listed_cpu, calls) = medians
            worst = max(worst, listed / plain)
            print(
                f"| {name} | {plain:.1f} s | {listed:.1f} s | {listed / plain:.2f} "
                f"| {plain_cpu:.1f} s | {listed_cpu:.1f} s | {calls:,.0f} |",
                flush=True,
            )
    sys.exit(worst > TARGET)


if __name__ == "__main__":
    main()
