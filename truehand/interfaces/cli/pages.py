"""`truehand report` and `truehand ui`."""

from __future__ import annotations

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from truehand.interfaces.cli.options import ConfigOption, JsonOption, complete, reachable
from truehand.interfaces.cli.output import print_json, say
from truehand.model.errors import BadInput
from truehand.model.outcome import Json


def report(
    run: Annotated[
        str, typer.Argument(metavar="RUN", help="A run's id, its start or end, or `last`.")
    ] = "last",
    output: Annotated[
        str | None,
        typer.Option("--output", "-o", metavar="FILE", help="Default: trace-RUN.html here. `-` is stdout."),
    ] = None,
    show: Annotated[bool, typer.Option("--open", help="Open it in the browser.")] = False,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write a run's trace: one HTML file with its steps, pictures and evidence."""
    from truehand.daemon.addresses import Addresses
    from truehand.daemon.recovery import close_if_abandoned
    from truehand.interfaces.web.report import render
    from truehand.interfaces.web.traces import trace_of
    from truehand.journal.journal import Journal

    loaded = reachable(config)

    async def gather() -> tuple[Json, Path]:
        origin, publishes = Addresses.of(loaded).origin, loaded.mqtt is not None
        async with Journal(loaded.state_dir, origin, publishes=publishes) as journal:
            await close_if_abandoned(journal)
            return await trace_of(journal, run), journal.evidence.folder

    trace, evidence = complete(gather())
    run_id, page = trace["run"]["run_id"], render(trace, evidence)
    if output == "-":
        if as_json or show:
            raise BadInput("`--output -` goes with neither --json nor --open.")
        sys.stdout.buffer.write(page)
        return
    path = Path(os.path.expanduser(output or ".")).absolute()  # noqa: PTH111 (it leaves an unknown ~name alone)
    is_folder = path.is_dir() or (output or "").endswith(("/", os.sep))
    path = path / f"trace-{run_id}.html" if is_folder else path
    _write_privately(path, page)
    if as_json:
        print_json(
            {"run_id": run_id, "status": trace["run"]["status"], "file": str(path), "bytes": len(page)}
        )
    else:
        say(str(path))
    if show:
        _browse(path.as_uri())


def ui(
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="0 takes any free one.")] = 8738,
    browser: Annotated[
        bool | None,
        typer.Option("--open/--no-open", help="Open it in the browser. Default: when run on a terminal."),
    ] = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Serve the dashboard: history, the live screen, approvals and the stop."""
    loaded = reachable(config)

    from truehand.interfaces.web.dashboard import server

    def announce(link: str, single_use: str) -> None:
        # A terminal is on the screen, and an agent can read the screen.
        on_terminal = sys.stdout.isatty() and not as_json
        if as_json:
            print_json({"url": link}, one_line=True)
        else:
            print(single_use if on_terminal else link, flush=True)
            care = "It lets one browser in." if on_terminal else "Keep it to yourself."
            say(f"The dashboard is at this link. {care} Ctrl-C ends this.", stderr=True)
        if on_terminal if browser is None else browser:
            _browse(single_use)

    complete(server.serve(loaded, port, announce))


def _write_privately(path: Path, page: bytes) -> None:
    """It has pictures of the screen, which the journal keeps from other users too."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            if path.is_file():  # One that was there keeps its mode when it is opened.
                path.chmod(0o600)
            file.write(page)
    except OSError as error:
        raise BadInput(f"{path} cannot be written: {error.strerror}.", "Give another --output.") from None


def _browse(url: str) -> None:
    """In a process of its own: some browsers do not return, and one for the terminal would take it over."""
    import subprocess

    environment = {name: value for name, value in os.environ.items() if name != "TERM"}
    quiet = subprocess.DEVNULL
    argv = [sys.executable, "-m", "webbrowser", "-t", url]
    subprocess.Popen(argv, env=environment, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)
