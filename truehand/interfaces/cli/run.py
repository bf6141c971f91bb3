"""`truehand run` and `truehand try`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any, NoReturn

import typer

from truehand.interfaces.cli.history import ask
from truehand.interfaces.cli.options import ConfigOption, JsonOption, complete, configuration
from truehand.interfaces.cli.outcomes import print_outcome
from truehand.interfaces.cli.output import print_json
from truehand.model.errors import BadInput

if TYPE_CHECKING:
    from truehand.config import Configuration
    from truehand.journal.history import History
    from truehand.model.outcome import Outcome
    from truehand.model.records import RunRequest

_DryRun = Annotated[bool, typer.Option("--dry-run", help="Send nothing; show what would be done.")]
_Settings = Annotated[
    list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Set a variable. May be repeated.")
]


def run(
    job: Annotated[str, typer.Argument(metavar="JOB", help="A job in the configuration.")],
    dry_run: _DryRun = False,
    step: Annotated[bool, typer.Option("--step", help="Ask before each step.")] = False,
    settings: _Settings = None,
    first: Annotated[
        int | None, typer.Option("--from", metavar="N", min=1, help="Begin with this step. The first is 1.")
    ] = None,
    last: Annotated[
        int | None, typer.Option("--until", metavar="N", min=1, help="End after this step.")
    ] = None,
    resume: Annotated[
        str | None, typer.Option(metavar="RUN", help="Do what is left of that run, or of `last`.")
    ] = None,
    key: Annotated[
        str | None, typer.Option(metavar="KEY", help="Run once only: a repeat gets the first outcome.")
    ] = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Run one job, and print its outcome. The exit code tells its status."""
    from truehand.engine.spec.base import did_you_mean
    from truehand.model.records import RunRequest

    loaded = configuration(config, required=True)
    if job not in loaded.jobs:
        raise BadInput(f'{loaded.path} has no job "{job}"; {did_you_mean(job, loaded.jobs)}')
    if key == "":  # an unset shell variable, most likely
        raise BadInput("--key is empty.", "Give it a value, or leave it out.")
    request = RunRequest(
        job=job,
        variables=dict(map(_variable, settings or ())),
        dry_run=dry_run,
        stepwise=step,
        resume=None if resume is None else _earlier_run(loaded, job, resume),
        key=key,
        first=first,
        last=last,
    )
    perform(loaded, request, as_json=as_json)


def try_(
    step: Annotated[
        str, typer.Argument(metavar="STEP", help="As in a job, such as 'click: Save, expect: Saved'.")
    ],
    window: Annotated[str | None, typer.Option(metavar="NAME", help="The window to work in.")] = None,
    dry_run: _DryRun = False,
    settings: _Settings = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Run one step now, or a list of them, and print the outcome."""
    from truehand.model.records import RunRequest

    request = RunRequest(job="try", variables=dict(map(_variable, settings or ())), dry_run=dry_run)
    job = {"steps": _steps(step), **({"window": window} if window else {})}
    perform(configuration(config), request, job, as_json=as_json)


def _steps(text: str) -> list[Any]:
    """On one line, the braces round several keys may be left out."""
    from truehand.formats.yaml import parse_yaml

    try:
        written = parse_yaml(text, "the step")
    except BadInput as error:
        try:
            written = parse_yaml(f"{{{text}}}", "the step")
        except BadInput:
            raise error from None
    return written if isinstance(written, list) else [written]


def perform(
    loaded: Configuration, request: RunRequest, job: Mapping[str, Any] | None = None, *, as_json: bool
) -> NoReturn:
    """Run with progress, approvals and Ctrl-C, print the outcome, and exit with its code."""
    from truehand.interfaces.cli.progress import run_with_progress
    from truehand.model.serial import to_json

    outcome = complete(run_with_progress(loaded, request, job))
    if as_json:
        print_json(to_json(outcome))
    else:
        print_outcome(outcome)
    raise typer.Exit(outcome.status.exit_code)


def _variable(setting: str) -> tuple[str, str]:
    name, equals, value = setting.partition("=")
    if not equals or not name.strip():
        raise BadInput(f'--set "{setting}" is not NAME=VALUE.', 'For example: --set payee="Harbour Freight"')
    if any("\ud800" <= character <= "\udfff" for character in setting):
        raise BadInput(f"--set {name} is not valid text in this terminal's encoding.")
    return name.strip(), value


def _earlier_run(loaded: Configuration, job: str, reference: str) -> str:
    if reference == "last":

        async def latest(history: History) -> Outcome | None:
            # A dry run, or one that never began, has no rows to go on from.
            return await anext(
                (each async for each in history.each(job=job) if each.steps and not each.dry_run), None
            )

        earlier = ask(loaded, latest)
        if earlier is None:
            raise BadInput(f"{job} has not run yet, so there is nothing to resume.")
    else:
        earlier = ask(loaded, lambda history: history.find(reference))
    if earlier.job != job:
        raise BadInput(f"Run {earlier.run_id} was of {earlier.job}, not of {job}.")
    return earlier.run_id
