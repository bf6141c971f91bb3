"""Office jobs on real programs, each judged by the program's own output. See docs/field.md."""

import argparse
import signal
import sys
import traceback
from collections import Counter
from pathlib import Path

from benchmarks.field import attempts, catalogue, looking, trial
from benchmarks.field.catalogue import Job
from benchmarks.field.judge import Verdict


def run(options: argparse.Namespace) -> int:
    jobs = catalogue.chosen(options.names)
    verdicts, broken = [], False
    for job in jobs:
        for mode in [options.mode] if options.mode else trial.MODES:
            first = attempts.counts_as_first(job, mode, options.mended)
            if options.new and not first:
                continue
            try:
                result = trial.run(job, mode, options.output / f"{job.name}.{mode}")
            except Exception:  # One scene that does not open must not end an hour's run.
                traceback.print_exc()
                broken = True
                continue
            if first:
                attempts.record(job, result, options.mended)
            verdicts.append((job, mode, result.verdict))
            print(f"{job.name:32}{mode:8}{result.verdict}{' (first attempt)' * first}", flush=True)
            if result.verdict != Verdict.DONE:
                print(
                    f"    {result.said}\n    missing: {result.missing}\n    not asked for: {result.unasked}",
                    flush=True,
                )
    _tabulate(verdicts)
    return broken or any(verdict != Verdict.DONE for *_, verdict in verdicts)


def look(options: argparse.Namespace) -> int:
    job = catalogue.planned(options.name)
    looking.look(job, options.actions, options.output / f"{job.name}.look")
    return 0


def report(_: argparse.Namespace) -> int:
    jobs = catalogue.all_jobs()
    programs, chinese = {job.program for job in jobs}, sum(job.chinese for job in jobs)
    print(
        f"{len(jobs)} jobs on {len(programs)} programs and libraries, {chinese} in Chinese. First attempts:"
    )
    _tabulate(
        [
            (Job(folder, name), mode, attempt["verdict"])
            for folder in {job.folder for job in jobs}
            for (name, mode), attempt in attempts.first_attempts(folder).items()
        ]
    )
    return 0


def packages(_: argparse.Namespace) -> int:
    print(*sorted({package for job in catalogue.all_jobs() for package in job.packages}), sep="\n")
    return 0


def _tabulate(verdicts: list[tuple[Job, str, Verdict]]) -> None:
    counts = Counter((job.round, mode, verdict) for job, mode, verdict in verdicts)
    print("\n| Round | Mode | Jobs |", " | ".join(map(str.capitalize, Verdict)), "|\n" + "|---" * 7 + "|")
    for number, mode in sorted({key[:2] for key in counts}):
        row = [counts[number, mode, verdict] for verdict in Verdict]
        print("|", " | ".join(map(str, [number, mode, sum(row), *row])), "|")


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.field", description=__doc__)
    parser.add_argument("--output", type=Path, default=Path("build/field"), help="for pictures and evidence")
    commands = parser.add_subparsers(required=True)

    running = commands.add_parser("run", help="run jobs and judge them")
    running.add_argument("names", nargs="*", help="jobs, programs or rounds, such as round1; all by default")
    running.add_argument("--mode", choices=trial.MODES, help="with or without a tree; both by default")
    running.add_argument(
        "--mended", metavar="FAULT", help="repeat a first attempt that a faulty set-up spoilt"
    )
    running.add_argument("--new", action="store_true", help="make only the first attempts that are lacking")
    running.set_defaults(command=run)

    viewing = commands.add_parser("look", help="open a job's scene, drive it by hand and take pictures")
    viewing.add_argument("name", help="PROGRAM-TASK")
    viewing.add_argument("actions", nargs="*", help=looking.ACTIONS)
    viewing.set_defaults(command=look)

    commands.add_parser("report", help="count the first attempts").set_defaults(command=report)
    commands.add_parser("packages", help="list the jobs' Debian packages").set_defaults(command=packages)
    options = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the desktop is closed
    return options.command(options)


if __name__ == "__main__":
    sys.exit(main())
