"""Run the gauntlet, or merge earlier results, and print a Markdown table."""

from __future__ import annotations

import argparse
import asyncio
import itertools
import json
import re
import sys
import tempfile
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from pathlib import Path

from benchmarks.busy import busy_core
from benchmarks.gauntlet import report
from benchmarks.gauntlet.drivers import BASELINES, DRIVERS
from benchmarks.gauntlet.hosts.player import Json
from benchmarks.gauntlet.scene import Timing
from benchmarks.gauntlet.stage import open_stage
from benchmarks.gauntlet.traps import TOOLKITS, TRAPS
from benchmarks.gauntlet.trials import Trial, rounds, run_trials


def _some_of(choices: Iterable[str]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        if unknown := set(text.split(",")) - set(choices):
            raise argparse.ArgumentTypeError(f"{', '.join(unknown)} is not one of {', '.join(choices)}")
        return text.split(",")

    return parse


def _shard(text: str) -> slice:
    if not (match := re.fullmatch(r"(\d+)/(\d+)", text)) or not 1 <= int(match[1]) <= int(match[2]):
        raise argparse.ArgumentTypeError("write it like 1/2")
    return slice(int(match[1]) - 1, None, int(match[2]))


def _trial(text: str) -> Trial:
    match = re.fullmatch(r"([a-z-]+)\.([a-z]+)\.(\d+)", text)
    if not match or match[1] not in TRAPS or match[2] not in TRAPS[match[1]].toolkits:
        raise argparse.ArgumentTypeError(f"{text} names no trial; write one like dead-button.tk.1")
    return Trial(match[1], match[2], int(match[3]))


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks.gauntlet", description=__doc__)
    add = parser.add_argument
    add("trials", nargs="*", type=_trial, metavar="KIND.TOOLKIT.SEED", help="run just these trials")
    add("--drivers", type=_some_of(DRIVERS), default=["truehand"], help=",".join(DRIVERS))
    add("--kinds", type=_some_of(TRAPS), default=list(TRAPS), help="separated by commas; see --list")
    add("--toolkits", type=_some_of(TOOLKITS), default=TOOLKITS, help=",".join(TOOLKITS))
    add("--seed", type=int, default=1, help="of the first round")
    add("--count", type=int, help="how many trials (default: one of each kind)")
    add("--shard", type=_shard, default="1/1", help="run part I of N, as I/N")
    add("--timeout", type=float, default=Timing.timeout, help="seconds a step, in trials that are not doable")
    add("--patience", type=float, default=Timing.patience, help="seconds a step, in doable trials")
    add("--busy", action="store_true", help="keep one core busy for the whole run")
    add("--output", type=Path, help="folder for results and misses (default: a new temporary one)")
    add("--merge", type=Path, nargs="+", metavar="JSONL", help="only print the table of these results")
    add("--list", action="store_true", help="only print the kinds of trap")
    options = parser.parse_args()
    kinds = [kind for kind in options.kinds if set(TRAPS[kind].toolkits) & set(options.toolkits)]
    if not kinds:
        parser.error("none of these kinds runs on these toolkits")
    planned = itertools.islice(rounds(kinds, options.toolkits, options.seed), options.count or len(kinds))
    options.trials = (options.trials or list(planned))[options.shard]
    return options


async def _run(options: argparse.Namespace) -> list[Json]:
    output = (options.output or Path(tempfile.mkdtemp(prefix="gauntlet-"))).absolute()
    timing, results = Timing(options.timeout, options.patience), []
    print(f"Results and misses go to {output}", file=sys.stderr)
    for driver in options.drivers:
        with open_stage(output / driver) as stage, (output / f"{driver}.jsonl").open("w", 1) as lines:
            async for result in run_trials(stage, DRIVERS[driver], options.trials, timing):
                results.append({"driver": driver, **result})
                print(json.dumps(results[-1]), file=lines)
                words = (driver, report.name(result), result["status"] or "", report.faults(result))
                print(*filter(None, words), file=sys.stderr)
    return results


def main() -> int:
    options = _options()
    if options.list:
        print(report.kinds())
        return 0
    if options.merge:
        results = [json.loads(line) for path in options.merge for line in path.read_text().splitlines()]
    else:
        with busy_core() if options.busy else nullcontext():
            results = asyncio.run(_run(options))
    print(*filter(None, (report.summary(results), report.misses(results))), sep="\n\n")
    ours = [result for result in results if result["driver"] not in BASELINES]
    return int(any(result.get(key) for result in ours for key in report.HARMS))


if __name__ == "__main__":
    sys.exit(main())
