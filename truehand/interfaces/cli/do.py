"""`truehand do`."""

from __future__ import annotations

import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from truehand.interfaces.cli.options import ConfigOption, JsonOption, complete, configuration
from truehand.interfaces.cli.outcomes import print_outcome
from truehand.interfaces.cli.output import print_json, say
from truehand.model.errors import BadInput
from truehand.model.outcome import Json, Outcome, Status

if TYPE_CHECKING:
    from truehand.config import Configuration

_PIPE_PATIENCE = 5.0
_PART_STATUSES = {
    "reached": ("proven", "green"),
    "missed": ("not proven", "yellow"),
    "unprovable": ("cannot be proven", "yellow"),
}


def do(
    words: Annotated[
        list[str], typer.Argument(metavar="GOAL", help="What is to be done, in English or Chinese.")
    ],
    yes: Annotated[
        bool, typer.Option("--yes", "-y", help="Accept the plan. Sending, paying and deleting still ask.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the plan, and send nothing.")] = False,
    expect: Annotated[
        str | None,
        typer.Option(metavar="CONDITION", help="What proves it: a label, or a condition in braces."),
    ] = None,
    save: Annotated[
        str | None, typer.Option(metavar="JOB", help="Once it is verified, add it to the configuration.")
    ] = None,
    replay: Annotated[bool, typer.Option(help="Use the job that was saved for a goal like it.")] = True,
    max_steps: Annotated[
        int, typer.Option(metavar="N", min=1, help="The most steps that a model gets.")
    ] = 100,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Reach a goal: show a plan, carry it out, and prove the result."""
    from truehand.model.serial import to_json

    loaded, goal = configuration(config), " ".join(words).strip()
    if not goal or any("\ud800" <= character <= "\udfff" for character in goal):
        cause = "is not valid text in this terminal's encoding" if goal else "is empty"
        raise BadInput(f"The goal {cause}.", 'For example: truehand do "sort ~/Downloads by type"')
    if save is not None:
        _check_name(save, loaded)
    step: Json = {"goal": goal, "folder": str(Path.cwd()), "replay": replay, "max_steps": max_steps}
    step |= {} if expect is None else {"expect": _condition(expect)}
    outcome = complete(_reach(loaded, {"steps": [step]}, yes=yes, dry_run=dry_run))
    if as_json:
        print_json(to_json(outcome))
    else:
        print_outcome(outcome)
        _show_parts(outcome)
    _keep(outcome, loaded, save, may_ask=not (yes or as_json))
    raise typer.Exit(outcome.status.exit_code)


async def _reach(loaded: Configuration, job: Json, *, yes: bool, dry_run: bool) -> Outcome:
    """The plan is a dry run's. The run after it names that as its parent, and so keeps to it."""
    import asyncio

    from truehand.daemon.tasks import race
    from truehand.interfaces.cli.progress import show_progress
    from truehand.interfaces.client import connect
    from truehand.model.records import RunRequest
    from truehand.platforms.hosts.services import on_termination

    interrupted = asyncio.Event()
    with on_termination(interrupted.set):
        async with connect(loaded) as client:
            preview = await show_progress(client, RunRequest(job="do", dry_run=True), job, interrupted)
            if preview.status != Status.SKIPPED:
                return replace(preview, dry_run=dry_run, input_sent=False)
            _show_plan(preview)
            if dry_run:
                return preview
            accepted = yes or await race(_accepts("Go ahead?"), interrupted.wait())
            if accepted and not interrupted.is_set():
                return await show_progress(
                    client, RunRequest(job="do", parent=preview.run_id), job, interrupted
                )
    return replace(
        preview,
        status=Status.CANCELLED if interrupted.is_set() else Status.REFUSED,
        reason="plan_not_accepted",
        message="The plan was not accepted, so nothing was done.",
        suggestion="--yes accepts it unasked.",
        dry_run=False,
    )


def _details(outcome: Outcome) -> Json:
    return next((step.details for step in outcome.steps if step.action == "goal"), {})


def _show_plan(preview: Outcome) -> None:
    details = _details(preview)
    source = {"rules": "the built-in rules", "replay": details.get("saved")}.get(
        details["way"], details.get("model")
    )
    say(("Plan", "bold"), (f"  from {source}", "dim"), stderr=True)
    for number, step in enumerate(details["plan"], 1):
        milestone = f"  checked by: {step['milestone']}" if step["milestone"] else ""
        say(f"  {number}. {step['intent']}", (milestone, "dim"), stderr=True)
    if passed_over := details.get("not_values"):
        say(("  Not checked as values: ", "bold"), ", ".join(passed_over), stderr=True)
    if details["final_check"]:
        say(("  Final check: ", "bold"), details["final_check"], stderr=True)
    if len(preview.steps) > 1:
        say((f"  {preview.message}", "dim"), stderr=True)


def _show_parts(outcome: Outcome) -> None:
    details = _details(outcome)
    for number, part in enumerate(details.get("plan", ()) if details.get("way") == "model" else (), 1):
        if status := _PART_STATUSES.get(part["state"]):
            say(f"  {number}. {part['intent']}: ", status, (f"  {part.get('seen', '')}".rstrip(), "dim"))


async def _accepts(question: str) -> bool:
    """With no terminal the answer may come through a pipe. Silence is no."""
    import asyncio
    import select

    from truehand.platforms.hosts.terminal import has_keyboard, prompt

    def piped() -> str:
        try:
            return sys.stdin.readline() if select.select([sys.stdin], [], [], _PIPE_PATIENCE)[0] else ""
        except (OSError, ValueError, TypeError):
            return ""

    answer = await prompt(f"{question} [y/N] ") if has_keyboard() else await asyncio.to_thread(piped)
    return answer.strip().lower() in ("y", "yes", "是", "好")


def _condition(text: str) -> object:
    from truehand.formats.yaml import parse_yaml

    return parse_yaml(text, "--expect") if text.lstrip().startswith("{") else text


def _check_name(name: str, loaded: Configuration) -> None:
    from truehand.config.writing import free_name

    if (free := free_name(name, loaded.jobs)) != name:
        cause = "is taken" if name in loaded.jobs else "cannot be a job's name"
        raise BadInput(f'"{name}" {cause}.', f"Try --save {free}")


def _keep(outcome: Outcome, loaded: Configuration, name: str | None, *, may_ask: bool) -> None:
    """Trouble here is only a warning, as the exit code must say what became of the goal."""
    from truehand.config import FILE_NAME
    from truehand.config.writing import add_job

    details = _details(outcome)
    for why in details.get("unreadable", ()):
        say(("warning: ", "bold yellow"), f"A saved goal was passed over. {why}", stderr=True)
    if not outcome.success:
        return
    try:
        if repair := details.get("repair"):
            _offer(repair, may_ask)
        if name and "job" in details:
            written = add_job(loaded.path or Path(FILE_NAME), name, details["job"])
            say(
                f"Added the job {name} at {written.path}:{written.line}. Give it a `schedule` to repeat it.",
                stderr=True,
            )
        elif details.get("way") != "replay" and "saved" in details:
            say((f"Saved as a job: {details['saved']}", "dim"), stderr=True)
    except (BadInput, OSError) as error:
        details = {"not_saved": str(error)}
    if "not_saved" in details:
        say(("warning: ", "bold yellow"), f"It was not saved as a job. {details['not_saved']}", stderr=True)


def _offer(repair: Json, may_ask: bool) -> None:
    say(("A step no longer fitted, and was repaired:", "bold"), stderr=True)
    for line in repair["diff"].splitlines():
        say((line, {"+": "green", "-": "red"}.get(line[:1], "dim")), stderr=True)
    if "proposed" not in repair:
        return
    if may_ask and complete(_accepts("Keep the change?")):
        Path(repair["proposed"]).replace(repair["file"])
    else:
        say(f"To keep the change, rename {repair['proposed']} to {Path(repair['file']).name}", stderr=True)
