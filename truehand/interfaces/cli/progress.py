"""Showing a run's progress on stderr, and asking its questions there."""

from __future__ import annotations

import asyncio
import contextlib
import sys
from collections.abc import Mapping
from typing import Any

from truehand.config import Configuration
from truehand.daemon.tasks import Tasks
from truehand.interfaces.cli.outcomes import step_badge
from truehand.interfaces.cli.output import local_time, say
from truehand.interfaces.client import Client, connect
from truehand.model.events import Event
from truehand.model.outcome import Outcome
from truehand.model.payloads import ApprovalData
from truehand.model.records import RunRequest
from truehand.platforms.hosts.services import on_termination
from truehand.platforms.hosts.terminal import has_keyboard, prompt


async def run_with_progress(
    loaded: Configuration, request: RunRequest, job: Mapping[str, Any] | None
) -> Outcome:
    """The outcome of a run that shows its progress, asks its questions and heeds Ctrl-C."""
    interrupted = asyncio.Event()
    with on_termination(interrupted.set):
        async with connect(loaded) as client:
            return await show_progress(client, request, job, interrupted)


async def show_progress(
    client: Client, request: RunRequest, job: Mapping[str, Any] | None, interrupted: asyncio.Event
) -> Outcome:
    async with Tasks() as tasks:
        tasks.start("progress", _follow(client, request.run_id))
        tasks.start("Ctrl-C", _cancel_when(interrupted, client, request.run_id))
        return await client.run(request, job)


async def _cancel_when(interrupted: asyncio.Event, client: Client, run_id: str) -> None:
    """By asking, not by leaving, so that the run's own outcome says how far it came."""
    await interrupted.wait()
    with contextlib.suppress(OSError):  # the terminal may be gone
        say(("Cancelling…", "dim"), stderr=True)
    while not await client.cancel(run_id):  # it may not have arrived yet
        await asyncio.sleep(0.02)


async def _follow(client: Client, run_id: str) -> None:
    asked: str | None = None
    async with contextlib.aclosing(client.events()) as events, contextlib.AsyncExitStack() as question:
        async for event in events:
            # A `state` event comes first, and an approval may have been asked for before it.
            if event.kind in ("state", "approval"):
                waiting = next((each for each in await client.approvals() if each.run_id == run_id), None)
                if asked != (waiting and waiting.id):
                    await question.aclose()
                    asked = waiting.id if waiting else None
                    if waiting:
                        (await question.enter_async_context(Tasks())).start("question", _ask(client, waiting))
            elif sys.stderr.isatty() and (event.cause == run_id or event.kind == "popup"):
                _show(event)


def _show(event: Event) -> None:
    data = event.data
    if event.kind == "action":
        say("  ", step_badge(data["status"], True), (f"  {data['summary']}", "dim"), stderr=True)
    elif event.kind in ("progress", "popup"):
        share = f" ({data['done']:,} of {data['total']:,})" if data.get("total") and data.get("done") else ""
        say((f"  … {data['message']}{share}", "dim"), stderr=True)


async def _ask(client: Client, approval: ApprovalData) -> None:
    until = local_time(approval.expires_at, "%H:%M:%S")
    say(("Approval needed: ", "bold yellow"), approval.effect, stderr=True)
    if approval.picture:
        say((f"  {approval.picture}", "dim"), stderr=True)
    if not has_keyboard():
        say(f"  By {until}: truehand approve {approval.id}, or truehand deny {approval.id}", stderr=True)
        return
    answer = await prompt(f"  Go ahead? No answer by {until} means no. [y/N] ")
    await client.answer(approval.id, answer.strip().lower() in ("y", "yes"))
