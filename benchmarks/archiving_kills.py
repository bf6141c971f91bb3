"""Kills cross-device archiving at random instants and counts lost and duplicated files.

python -m benchmarks.archiving_kills [--kills 500] [--seed 1]
"""

from __future__ import annotations

import argparse
import asyncio
import hashlib
import os
import random
import shutil
import signal
import sys
import tempfile
import time
import traceback
from collections import Counter
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Any

from truehand.actors.files import recover
from truehand.engine.core import Engine
from truehand.engine.spec.settings import Settings
from truehand.journal.journal import Journal
from truehand.model.records import RunRequest

FILES = 40
SIZES = (16, 900, 20_000, 20_000, 150_000)
Task = Callable[[Journal], Coroutine[Any, Any, None]]


class Trial:
    def __init__(self, home: Path, source: Path, target: Path, chance: random.Random) -> None:
        self.home, self.source, self.target = home, source, target
        step = {"archive": str(source), "to": f"{target}/{{category}}"}
        self.settings = Settings.model_validate(
            {"jobs": {"sort": {"steps": [step]}}}, context={"base_dir": home}
        )
        for folder in (source, target):
            shutil.rmtree(folder, ignore_errors=True)
        source.mkdir()
        (target / "Documents").mkdir(parents=True)
        paths = [source / f"{n}.{('pdf', 'png', 'tar.gz')[n % 3]}" for n in range(FILES)]
        for path in (*paths, target / "Documents" / "0.pdf"):  # the last is in the way of the first
            path.write_bytes(chance.randbytes(1_500_000 if path is paths[1] else chance.choice(SIZES)))
            os.utime(path, (1e9, 1e9))
        self.expected = self.census()

    def census(self) -> Counter[tuple[bytes, float]]:
        """Every file in both trees, scratch files too, by content and time."""
        files = (path for top in (self.source, self.target) for path in top.rglob("*") if path.is_file())
        return Counter((hashlib.sha256(path.read_bytes()).digest(), path.stat().st_mtime) for path in files)

    async def archive(self, journal: Journal) -> None:
        outcome = await Engine(self.settings, journal, lambda _: None).run(RunRequest(job="sort"))
        assert outcome.success, outcome.message

    async def recover(self, journal: Journal) -> None:
        await recover(journal.moves)

    def here(self, task: Task, ready: Callable[[], object] = lambda: None) -> int:
        """Returns how many moves were half done beforehand."""

        async def run() -> int:
            async with Journal(self.home / "state") as journal:
                half_done = len(await journal.moves.unsettled())
                ready()
                await task(journal)
                return half_done

        return asyncio.run(run())

    def in_child(self, task: Task, kill_after: float | None) -> tuple[bool, float]:
        """Whether the kill came in time, and how long the child worked."""
        readable, writable = os.pipe()
        if (child := os.fork()) == 0:
            try:
                self.here(task, lambda: os.write(writable, b"."))
            except BaseException:
                traceback.print_exc()
                os._exit(1)
            os._exit(0)
        os.close(writable)
        os.read(readable, 1)
        os.close(readable)
        began = time.monotonic()
        if kill_after is not None:
            time.sleep(kill_after)
            os.kill(child, signal.SIGKILL)
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert code in (0, -signal.SIGKILL), "the child failed"
        return code != 0, time.monotonic() - began


async def nothing(_: Journal) -> None:
    pass


def measure(home: Path, far: Path, kills: int, chance: random.Random) -> Counter[str]:
    def trial(number: int) -> Trial:
        return Trial(home, *(home / "files", far / "files")[:: 1 if number % 2 else -1], chance)

    warm = trial(0)
    warm.here(warm.archive)
    lasts = [(each := trial(n)).in_child(each.archive, None)[1] for n in range(2)]
    tally: Counter[str] = Counter()
    while tally["kills with moves half done"] < kills:
        tally["runs"] += 1
        one = trial(tally["runs"])
        killed, _ = one.in_child(one.archive, chance.uniform(0, lasts[tally["runs"] % 2]))
        tally["kills"] += killed
        tally["kills with moves half done"] += one.here(nothing) > 0
        tally["lost"] += (one.expected - one.census()).total()
        if chance.random() < 0.25:
            tally["kills of the recovery"] += one.in_child(one.recover, chance.uniform(0, 0.015))[0]
        for task in (one.recover, one.archive):
            one.here(task)
            found = one.census()
            tally["lost"] += (one.expected - found).total()
            tally["duplicated or stray"] += (found - one.expected).total()
        tally["never archived"] += len(list(one.source.iterdir()))
    return tally


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=500)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--other-device", default="/dev/shm")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home, tempfile.TemporaryDirectory(dir=options.other_device) as far:
        if Path(home).stat().st_dev == Path(far).stat().st_dev:
            parser.error("--other-device is on the same file system as the temporary folder")
        tally = measure(Path(home), Path(far), options.kills, random.Random(options.seed))
    for name, number in tally.items():
        print(f"{number:6} {name}")
    return int(any(tally[name] for name in ("lost", "duplicated or stray", "never archived")))


if __name__ == "__main__":
    sys.exit(main())
