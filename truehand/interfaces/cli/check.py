"""`truehand check`."""

from __future__ import annotations

from datetime import datetime, tzinfo
from typing import Annotated

import typer

from truehand.interfaces.cli.options import ConfigOption, JsonOption, configuration
from truehand.interfaces.cli.output import counted, print_json, say, table
from truehand.model.errors import BadInput


def check(
    start: Annotated[
        str | None, typer.Option("--from", metavar="TIME", help="Count from this ISO time, not from now.")
    ] = None,
    count: Annotated[
        int, typer.Option("--next", metavar="N", min=0, max=10_000, help="Run times to list for each job.")
    ] = 3,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Validate the configuration, point out input that nothing will check, and show when jobs run next."""
    from truehand.config.service import next_times
    from truehand.engine.spec.unchecked import unchecked_input

    loaded = configuration(config, required=True)
    moment = _moment(start, loaded.zone)
    due = {name: next_times(job, loaded.zone, moment, count) for name, job in loaded.jobs.items()}
    warnings = [
        {"job": name, "line": step.line, "step": step.summary(), "message": f"{step.summary()}: {why}"}
        for name in loaded.jobs
        for step, why in unchecked_input(loaded, name)
    ]
    if as_json:
        jobs = {name: {"next": [time.isoformat() for time in times]} for name, times in due.items()}
        facts = {"valid": True, "file": loaded.path, "timezone": str(loaded.zone), "jobs": jobs}
        print_json(facts | {"warnings": warnings, "notes": loaded.notes})
        return
    contents = f"{counted(len(loaded.jobs), 'job')}, {counted(len(loaded.popups), 'popup rule')}"
    say(("✓ ", "bold green"), f"{loaded.path} is valid: {contents}.")
    for note in loaded.notes:
        say(("note: ", "bold"), note)
    for each in warnings:
        say(("warning: ", "bold yellow"), f"{each['job']}, line {each['line']}: {each['message']}")
    rows = []
    for name, job in loaded.jobs.items():
        first, *later = [f"{time:%a %Y-%m-%d %H:%M:%S %Z}" for time in due[name]] or ["-"]
        rows.append((name, str(len(job.steps)), "desktop" if job.needs_desktop else "no display", first))
        rows += [("", "", "", time) for time in later]
    if rows:
        say()
        table(("Job", "Steps", "Needs", "Next"), rows, indent=2)


def _moment(text: str | None, zone: tzinfo) -> datetime:
    try:
        moment = datetime.fromisoformat(text) if text else datetime.now(zone).replace(microsecond=0)
    except ValueError:
        moment = None
    if moment is None or not 1970 <= moment.year < 9000:
        raise BadInput(f'--from "{text}" is not a time.', "Write one like 2026-03-28T12:00 or 2026-03-28.")
    return moment
