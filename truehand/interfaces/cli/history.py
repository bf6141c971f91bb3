"""`truehand runs` and `truehand show`."""

from __future__ import annotations

import sys
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from truehand.interfaces.cli.options import ConfigOption, JsonOption, complete, reachable
from truehand.interfaces.cli.outcomes import badge, print_outcome, print_steps
from truehand.interfaces.cli.output import (
    Part,
    duration,
    json_text,
    local_time,
    print_json,
    print_json_list,
    say,
    table,
)
from truehand.model.outcome import Status

if TYPE_CHECKING:
    from truehand.config import Configuration
    from truehand.journal.history import History

T = TypeVar("T")

_SCREENFUL = 20


def runs(
    job: Annotated[str | None, typer.Option(metavar="NAME", help="Only this job's.")] = None,
    status: Annotated[Status | None, typer.Option(metavar="STATUS", help="Only those that ended so.")] = None,
    limit: Annotated[
        int | None,
        typer.Option("--limit", "-n", metavar="N", min=1, max=10**9, help="Default: 20, or all with --json."),
    ] = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """List past runs, newest first."""
    from truehand.model.serial import to_json

    async def print_all(history: History) -> None:
        outcomes = history.each(job=job, status=status, limit=limit or sys.maxsize)
        await print_json_list(to_json(outcome) async for outcome in outcomes)
        print(flush=True)

    async def lines(history: History) -> list[tuple[Part, ...]]:
        return [
            (
                (outcome.run_id, "dim"),
                local_time(outcome.started_at),
                outcome.job,
                badge(outcome.status),
                duration(outcome.duration_ms),
                outcome.message,
            )
            async for outcome in history.each(job=job, status=status, limit=limit or _SCREENFUL, steps=False)
        ]

    if as_json:
        ask(reachable(config), print_all)
    elif not (rows := ask(reachable(config), lines)):
        say("No run fits." if job or status else "Nothing has run yet. Start a job with `truehand run JOB`.")
    else:
        table(("Run", "Started", "Job", "Status", "Took", "Message"), rows)


def show(
    run: Annotated[
        str, typer.Argument(metavar="RUN", help="A run's id, its start or end, or `last`.")
    ] = "last",
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show one run: its steps, what was tried and its pictures."""
    from truehand.model.serial import to_json

    async def print_whole(history: History) -> None:
        """An outcome that leaves steps out gets them from the journal, a page at a time."""
        outcome = await history.find(run)
        pages = history.step_pages(outcome.run_id)
        if not outcome.steps_omitted:
            print_json(to_json(outcome)) if as_json else print_outcome(outcome, everything=True)
        elif as_json:
            rest = {key: value for key, value in to_json(outcome).items() if key != "steps"}
            print(json_text(rest | {"steps_omitted": 0}).removesuffix("\n}"), end=',\n  "steps": ')
            await print_json_list((to_json(step) async for page in pages for step in page), margin="  ")
            print("\n}", flush=True)
        else:
            print_outcome(outcome, steps=False)
            async for page in pages:
                print_steps(page, outcome, everything=True)

    ask(reachable(config), print_whole)


def ask(configuration: Configuration, question: Callable[[History], Awaitable[T]]) -> T:
    """A run whose process was killed is closed first, so that it is not missing from the answer."""
    from truehand.daemon.addresses import Addresses
    from truehand.journal.journal import Journal

    async def answer() -> T:
        origin, publishes = Addresses.of(configuration).origin, configuration.mqtt is not None
        async with Journal(configuration.state_dir, origin, publishes=publishes) as journal:
            if await journal.abandoned_runs():
                from truehand.daemon.recovery import close_abandoned_runs

                await close_abandoned_runs(journal, lambda event: None)
            return await question(journal.history)

    return complete(answer())
