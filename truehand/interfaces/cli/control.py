"""Commands for whatever is running: its status, the emergency stop, cancelling and approvals."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from truehand.interfaces.cli.options import ConfigOption, JsonOption, complete, configuration, reachable
from truehand.interfaces.cli.output import Part, counted, local_time, print_json, say, table
from truehand.model.errors import BadInput, TruehandError
from truehand.model.outcome import Json

if TYPE_CHECKING:
    from truehand.config import Configuration
    from truehand.daemon.status import ServiceStatus
    from truehand.interfaces.client import Client

T = TypeVar("T")

ApprovalId = Annotated[str, typer.Argument(metavar="ID", help="From `truehand approvals`.")]


def status(config: ConfigOption = None, as_json: JsonOption = False) -> None:
    """Show how the daemon stands. Exits 1 if none is running."""
    from truehand.daemon.addresses import StopFile

    loaded = reachable(config)
    found = _ask(loaded, lambda client: client.daemon_status())
    if found is None:
        stopped = StopFile(loaded.state_dir).source() is not None
        which = f"with {loaded.path}" if loaded.path else "here"
        message = f"No daemon is running {which}." + (" The emergency stop holds." if stopped else "")
        _tell(as_json, {"daemon": False, "stopped": stopped}, message)
        raise typer.Exit(1)
    if as_json:
        print_json(asdict(found))
    else:
        table(None, [((label, "bold"), text) for label, text in _standing(found)])


def stop(config: ConfigOption = None, as_json: JsonOption = False) -> None:
    """Emergency stop: nothing runs until `resume`."""
    complete(_stop_this_display())
    _ask(reachable(config, urgent=True), lambda client: client.stop())
    _tell(as_json, {"stopped": True}, "Stopped. Nothing will run until `truehand resume`.")


def resume(config: ConfigOption = None, as_json: JsonOption = False) -> None:
    """Lift the emergency stop."""
    _ask(reachable(config), lambda client: client.resume())
    _tell(as_json, {"stopped": False}, "Resumed.")


def cancel(
    run: Annotated[str, typer.Argument(metavar="RUN", help="A run's id, or a job's name.")],
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """End a run, or every run of a job."""
    ended = _ask(reachable(config), lambda client: client.cancel(run))
    if not ended:
        raise TruehandError(f'"{run}" is not running.', "`truehand status` lists what is.")
    _tell(as_json, {"cancelled": ended}, f"Cancelled {', '.join(ended)}.")


def approvals(config: ConfigOption = None, as_json: JsonOption = False) -> None:
    """List the steps that wait for a person."""
    waiting = _ask(reachable(config), lambda client: client.approvals())
    if as_json:
        print_json([asdict(each) for each in waiting])
    elif waiting:
        rows = [(each.id, each.job, local_time(each.expires_at, "%H:%M:%S"), each.effect) for each in waiting]
        table(("Id", "Job", "Until", "Effect"), rows)
        say(("Answer with `truehand approve ID` or `truehand deny ID`. No answer means no.", "dim"))
    else:
        say("Nothing waits for approval.")


def approve(approval: ApprovalId, config: ConfigOption = None, as_json: JsonOption = False) -> None:
    """Let a waiting step go ahead."""
    _answer(approval, True, config, as_json)


def deny(approval: ApprovalId, config: ConfigOption = None, as_json: JsonOption = False) -> None:
    """Refuse a waiting step."""
    _answer(approval, False, config, as_json)


def clear(
    job: Annotated[str, typer.Argument(metavar="JOB")],
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Release a job that an unverified run has put on hold."""
    run_id = _ask(configuration(config, required=True), lambda client: client.clear(job))
    message = f"{job} may run again; run {run_id} had held it." if run_id else f"{job} was not on hold."
    _tell(as_json, {"job": job, "cleared": run_id}, message)


async def _stop_this_display() -> None:
    """Loading a configuration takes most of a second, and the hands must not go on meanwhile."""
    from truehand.daemon.addresses import display_owner
    from truehand.interfaces.remote import NotListening, call

    with suppress(NotListening, TruehandError, OSError):
        for socket in display_owner("auto"):
            await call(socket, "stop", source="the command line")


def _ask(loaded: Configuration, question: Callable[[Client], Awaitable[T]]) -> T:
    from truehand.interfaces.client import connect

    async def answer() -> T:
        async with connect(loaded) as client:
            return await question(client)

    return complete(answer())


def _tell(as_json: bool, document: Json, message: str) -> None:
    if as_json:
        print_json(document)
    else:
        say(message)


def _answer(approval: str, approved: bool, config: Path | None, as_json: bool) -> None:
    if not _ask(reachable(config), lambda client: client.answer(approval, approved)):
        raise BadInput(
            f'No approval "{approval}" is waiting; it may have expired.', "`truehand approvals` lists them."
        )
    _tell(as_json, {"id": approval, "approved": approved}, "Approved." if approved else "Denied.")


def _standing(found: ServiceStatus) -> Iterator[tuple[str, Part]]:
    yield "Daemon", f"process {found.pid}, with {found.configuration}"
    if found.configuration_error:
        yield "Bad edit", (f"{found.configuration_error} (the version before is in force)", "yellow")
    if found.journal_problem:
        yield "Journal", (f"{found.journal_problem} Nothing begins until that is mended.", "bold red")
    if found.stopped:
        yield "Stopped", ("The emergency stop holds until `truehand resume`.", "bold red")
    yield "Display", "attached" if found.display else (found.display_problem or "not attached yet", "yellow")
    if broker := found.broker:
        connected = f"{broker.url}, as node {broker.node}"
        problem = broker.problem or (None if broker.connected else "not connected yet")
        yield "Broker", (problem, "yellow") if problem else connected
    if found.outbox:
        yield "Outbox", f"{counted(found.outbox, 'event')} to deliver"
    for run in found.runs:
        yield "Waiting" if run.waiting else "Running", f"{run.job} ({run.run_id}, {run.trigger})"
    for job, run_id in found.held.items():
        yield "On hold", (f"{job}, since run {run_id}; `truehand clear {job}` releases it", "yellow")
    for job, time in found.next_runs.items():
        yield "Next", f"{local_time(time, '%Y-%m-%d %H:%M:%S %Z')}  {job}"
