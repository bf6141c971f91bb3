"""`truehand record`."""

from __future__ import annotations

import shlex
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from truehand.interfaces.cli.options import ConfigOption, JsonOption, complete, configuration
from truehand.interfaces.cli.output import Part, counted, print_json, say
from truehand.model.errors import BadInput, TruehandError

if TYPE_CHECKING:
    from truehand.config import Configuration
    from truehand.recorder.job import Recording
    from truehand.recorder.saving import Saved

_ERASE_LINE = "\r\x1b[K"


def record(
    name: Annotated[str | None, typer.Argument(help="The new job's name. Default: recorded.")] = None,
    named: Annotated[str | None, typer.Option("--name", hidden=True)] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="Add the job to this file. With -, only print it."
        ),
    ] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Replace a job of that name.")] = False,
    stop_key: Annotated[
        str, typer.Option("--stop-key", metavar="KEYS", help="The hotkey that ends the recording.")
    ] = "ctrl+shift+f12",
    duration: Annotated[
        str | None,
        typer.Option("--duration", metavar="TIME", help="End by itself after this long, as in 2m."),
    ] = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> int:
    """Do a task once, and get a job that repeats it."""
    from truehand.config.writing import free_name
    from truehand.engine.spec.base import parse_duration
    from truehand.model.keys import parse_chord

    try:
        parse_chord(stop_key)
        seconds = parse_duration(duration) if duration else None
    except ValueError as error:
        raise BadInput(f"{error}.") from None
    settings, path = _destination(config, output)
    wanted = free_name(name or named or "", fallback="recorded")
    own = free_name(wanted, () if replace or path != settings.path else settings.jobs)
    if own != (name or named or own):
        why = "is taken (--replace would replace it)" if own != wanted else "cannot be a job's name"
        _tell(f'"{name or named}" {why}, so this job will be "{own}".')
    return complete(_record(settings, own, path, replace, stop_key, seconds, as_json))


def _destination(config: Path | None, output: Path | None) -> tuple[Configuration, Path | None]:
    """A file that is named but not there yet is made."""
    from truehand.config import FILE_NAME, Configuration

    def file(path: Path) -> Path:
        return path.expanduser() / FILE_NAME if path.expanduser().is_dir() else path.expanduser()

    fresh = config is not None and not (file(config).exists() and file(config).stat().st_size)
    if config and fresh and not any(config.expanduser().glob("truehand.yml")):
        settings, usual = Configuration(), file(config)
    else:
        settings = configuration(config)
        usual = settings.path or Path(FILE_NAME)
    return settings, None if str(output) == "-" else file(output) if output else usual


async def _record(
    settings: Configuration,
    name: str,
    path: Path | None,
    replace: bool,
    stop_key: str,
    seconds: float | None,
    as_json: bool,
) -> int:
    import asyncio
    import os

    from truehand.daemon.addresses import display_lock
    from truehand.daemon.logs import ensure_logging
    from truehand.observers.text import open_reader
    from truehand.platforms.desktops import open_desktop
    from truehand.platforms.hosts.services import on_termination
    from truehand.recorder import saving, session

    ensure_logging()
    stop, lock, live = asyncio.Event(), display_lock(settings.desktop), sys.stderr.isatty()

    def began() -> None:
        if seconds is not None:
            asyncio.get_running_loop().call_later(seconds, stop.set)
        _tell(
            ("● Recording", "bold red"),
            f' "{name}". Do the task, then press {stop_key.title()}, or Ctrl+C here.',
        )

    def count(actions: int) -> None:
        if live and not stop.is_set():
            print(f"{_ERASE_LINE}  {counted(actions, 'action')} so far ", end="", file=sys.stderr, flush=True)

    def ended() -> None:
        with suppress(OSError):
            print(_ERASE_LINE * live, end="", file=sys.stderr)
        _tell("Stopped. Writing the job…")

    controls = session.Controls(
        stop,
        stop_key,
        began,
        count,
        ended,
        lambda pid: bool(lock and lock.note().get("pid") == pid),
        live or sys.stdin.isatty(),
    )
    # Until it is saved, so that an impatient second Ctrl+C loses nothing.
    with on_termination(stop.set):
        async with open_desktop(settings.desktop, os.environ) as desktop:
            session.person_of(desktop)
            async with open_reader(settings.ocr.languages, settings.ocr.engine) as reader:
                recording = await session.record(desktop, reader, name, settings.guards, controls)
        if not recording.job["steps"]:
            advice = " ".join(recording.warnings) or "Click or type in another window before you stop it."
            raise TruehandError("Nothing was recorded, so nothing was written.", advice)
        if path is None:
            saving.save_pictures(recording, Path())
            saved = saving.Saved(name)
        else:
            saved = saving.save(recording, name, path, replace=replace, spare=[Path(), settings.state_dir])
    _report(recording, saved, as_json)
    return 1 if saved.trouble else 0


def _report(recording: Recording, saved: Saved, as_json: bool) -> None:
    from truehand.config.loading import load
    from truehand.config.writing import render_job
    from truehand.engine.guards.secrets import KEYRING_SERVICE, variable_for

    text = render_job(saved.name, recording.job)
    if as_json:
        file = saved.path and str(saved.path.absolute())
        where = {
            "job": saved.name,
            "file": file,
            "line": saved.line,
            "error": saved.trouble and saved.trouble.message,
        }
        lists = {
            "pictures": list(recording.pictures),
            "secrets": recording.secrets,
            "warnings": recording.warnings,
        }
        print_json({**where, **recording.job, "yaml": text, **lists})
    else:
        print(text, end="", flush=True)
    for warning in recording.warnings:
        _tell(("check: ", "bold yellow"), warning)
    for secret in recording.secrets:
        ways = f"run `keyring set {KEYRING_SERVICE} {secret}`, or set {variable_for(secret)}"
        _tell(("secret: ", "bold cyan"), f"What you typed was not stored. Before a run, {ways}.")
    if saved.trouble:
        _tell(("error: ", "bold red"), saved.trouble.message)
    if saved.path:
        usual = None
        with suppress(TruehandError):
            usual = load().path
        option = "" if usual == saved.path.absolute() else f" --config {shlex.quote(str(saved.path))}"
        steps = counted(len(recording.job["steps"]), "step")
        _tell(
            f'Saved "{saved.name}", {steps}, in {saved.path}:{saved.line}{" instead" * bool(saved.trouble)}.'
        )
        _tell(("  next: ", "cyan"), f"truehand run {saved.name}{option}")
    elif saved.trouble:
        _tell("It could not be saved anywhere else either. Copy it from above.")


def _tell(*parts: Part) -> None:
    with suppress(OSError):  # Closing the terminal ends a recording, which is still saved.
        say(*parts, stderr=True)
