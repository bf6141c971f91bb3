"""Measures the daemon among windows full of text, beside an earlier release."""

import argparse
import json
import select
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import psutil

from truehand.app.sandbox import PrivateDesktop

ROOT = Path(__file__).parents[2]
_PATIENCE = 120
_JOBS = """
version: 1
state_dir: state
jobs:
  english: &english {window: Dense, timeout: 120, steps: [{click: Approve, expect: Order sent}]}
  table: *english
  chinese: {window: Dense, timeout: 120, steps: [{click: 批准, expect: 已经提交}]}
"""
_RULE = "popups: [{name: update, when: Update available, limit: 1000, timeout: 60, steps: [{click: Later}]}]"
_LOG = """
import itertools, random, time
for line in itertools.count():
    keys = random.choices(["user", "request", "status", "worker", "path"], k=14)
    print(line, *(f"{key}={random.getrandbits(24):x}" for key in keys), flush=True)
    time.sleep(0.5 * (line > 70))
"""


class Daemon:
    def __init__(self, desktop: PrivateDesktop, root: Path, configuration: str) -> None:
        (desktop.home / "truehand.yaml").write_text(configuration, "utf-8")
        self._desktop, self._env = desktop, desktop.env | {"PYTHONPATH": str(root)}
        self.process = psutil.Process(self.start("daemon").pid)
        while self.start("status").wait():
            time.sleep(0.5)
        self.start("see").wait()  # The models are loaded on first use.
        self.settle()

    def start(self, *arguments: str, **options) -> subprocess.Popen[bytes]:
        program = Path(sys.executable).with_name("truehand")
        return self._desktop.start([program, *arguments], env=self._env, **options)

    def cpu(self) -> float:
        return sum(self.process.cpu_times()[:2])

    def settle(self) -> None:
        while self.process.cpu_percent(1) > 3:
            pass


class Program:
    def __init__(self, desktop: PrivateDesktop, content: str) -> None:
        argv = [sys.executable, Path(__file__).with_name("program.py"), content]
        self.process = desktop.start(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._answer()

    def ask(self, command: str) -> dict[str, float]:
        self.process.stdin.write(f"{command}\n".encode())
        self.process.stdin.flush()
        return self._answer()

    def _answer(self) -> dict[str, float]:
        if not select.select([self.process.stdout], [], [], _PATIENCE)[0]:
            raise TimeoutError("The program did not answer")
        return json.loads(self.process.stdout.readline())


@contextmanager
def attended(root: Path, configuration: str) -> Iterator[tuple[PrivateDesktop, Daemon]]:
    with PrivateDesktop((1920, 1080), accessibility=False) as desktop:
        yield desktop, Daemon(desktop, root, configuration)


def first_steps(root: Path) -> Iterator[tuple[str, str]]:
    for content in ("english", "chinese", "table"):
        with attended(root, _JOBS) as (desktop, daemon):
            program = Program(desktop, content)
            before = daemon.cpu()
            outcome = json.load(daemon.start("run", content, "--json", stdout=subprocess.PIPE).stdout)
            spent = daemon.cpu() - before
            assert outcome["status"] == "verified" and program.ask("clicks") == {"clicks": 1}, outcome
            seconds = outcome["duration_ms"] / 1000
            yield f"First verified click, {content.title()}: elapsed, CPU", f"{seconds:.2f}, {spent:.2f} s"


def dismissals(program: Program, kind: str, pause: Callable[[], None]) -> str:
    times = []
    try:
        for _ in range(5):
            pause()
            times.append(program.ask(kind)["dismissed_after"])
    except TimeoutError:
        return f"Number {len(times) + 1} of 5 was not dismissed within {_PATIENCE} s"
    return f"{median(times) * 1000:.0f} ms, {times[0] * 1000:.0f} ms"


def popups(root: Path) -> Iterator[tuple[str, str]]:
    for kind in ("dialog", "overlay"):
        with attended(root, _JOBS + _RULE) as (desktop, daemon):
            result = dismissals(Program(desktop, "english"), kind, daemon.settle)
            yield f"{kind.title()} painted to dismissing click: median, first", result


def log(root: Path) -> Iterator[tuple[str, str]]:
    with attended(root, _JOBS + _RULE) as (desktop, daemon):
        program = Program(desktop, "log")
        time.sleep(30)
        yield (
            "One rule beside a scrolling log of words, share of a core",
            f"{daemon.process.cpu_percent(15):.1f}%",
        )
        for kind in ("dialog", "overlay"):
            result = dismissals(program, kind, lambda: time.sleep(10.1))
            yield f"{kind.title()} over that log, to dismissing click: median, first", result


def scrolling(root: Path) -> Iterator[tuple[str, str]]:
    with attended(root, _JOBS + _RULE) as (desktop, daemon):
        font = ["-fa", "DejaVu Sans Mono", "-fs", "10"]
        desktop.start(["xterm", *font, "-geometry", "230x60+0+0", "-e", sys.executable, "-c", _LOG])
        time.sleep(20)
        share = daemon.process.cpu_percent(15)
        yield "One rule beside a scrolling terminal, share of a core", f"{share:.1f}%"


def main() -> None:
    parts = {"steps": first_steps, "popups": popups, "scrolling": scrolling, "log": log}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--released", type=Path, help="a checkout of an earlier release, to measure too")
    options = parser.parse_args()
    roots = {"Truehand": ROOT} | ({"Released": options.released.absolute()} if options.released else {})
    print(f"| Work | {' | '.join(roots)} |", "|---" * (len(roots) + 1) + "|", sep="\n")
    for part in options.only:
        columns = [dict(parts[part](root)) for root in roots.values()]
        for work in columns[0]:
            print(f"| {work} | {' | '.join(column[work] for column in columns)} |", flush=True)


main()
