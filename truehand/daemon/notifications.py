"""Tells the person at the desk of approvals and failed runs, but never while a job is using the screen."""

from __future__ import annotations

import asyncio
import os
from contextlib import suppress
from time import monotonic

import structlog

from truehand.daemon.bus import Subscription
from truehand.daemon.reloading import LiveConfiguration
from truehand.engine.core import Engine
from truehand.model.events import Event
from truehand.model.geometry import Point
from truehand.model.outcome import Json, Status
from truehand.platforms.notifications import Notice, Notifier, open_notifier
from truehand.platforms.notifications.notice import SECONDS_SHOWN

log = structlog.get_logger()

_FAILURES = "failures"
_ENDINGS = {
    Status.FAILED: "failed",
    Status.UNVERIFIED: "could not be verified",
    Status.REFUSED: "was refused",
    Status.MISSED: "was missed",
}
_BUTTONS = {"deny": "Deny", "approve": "Approve"}
_POLL = 0.05
_CALM = 1.5
"""Jobs often come in a row, so the screen must have been left alone for this long."""
_SEEN_AFTER = 4.0
_LONGEST_TEXT, _MOST_JOBS, _MOST_APPROVALS = 300, 5, 3


class Notices:
    """A run that was started from a terminal tells its own result, so only a daemon tells of failures."""

    def __init__(self, engine: Engine, live: LiveConfiguration, *, daemon: bool) -> None:
        self._engine, self._live, self._daemon = engine, live, daemon
        self._approvals: dict[str, Json] = {}
        self._failures: dict[str, Json] = {}
        """The latest of each job, until they have been seen."""
        self._failed = 0
        self._shown: dict[str, tuple[Notice, float]] = {}
        self._busy_at = 0.0
        self._complaint: str | None = None

    async def serve(self, events: Subscription) -> None:
        while True:
            self._take(await anext(events))
            if self._approvals or self._failures:
                await self._show_all(events)

    async def _show_all(self, events: Subscription) -> None:
        """Until there is nothing left to tell, so that an idle daemon keeps no connection."""
        async with open_notifier(os.environ, self._answered) as notifier:
            try:
                while self._approvals or self._failures or self._shown:
                    await self._bring_up_to_date(notifier)
                    with suppress(TimeoutError):
                        async with asyncio.timeout(_POLL):
                            self._take(await anext(events))
            finally:
                for key in self._shown.keys() - {_FAILURES}:  # Nobody is left to take an answer.
                    await notifier.withdraw(key)
                self._shown.clear()

    def _take(self, event: Event) -> None:
        data, configuration = event.data, self._live.value
        if event.kind == "approval":
            self._approvals.pop(data["id"], None)
            if data["state"] == "waiting" and configuration.notifications.approvals:
                self._approvals[data["id"]] = data
        elif data["status"] in _ENDINGS and configuration.notifications.failures and self._daemon:
            # An agent's single action is answered to the agent, and a person's "no" is no news to them.
            own = data["job"] in configuration.jobs or data["trigger"] == "popup"
            if own and not data["dry_run"] and data["reason"] != "approval_denied":
                self._failures.pop(data["job"], None)
                self._failures[data["job"]] = data
                self._failed += 1
                self._busy_at = self._busy_at if _FAILURES in self._shown else monotonic()

    async def _bring_up_to_date(self, notifier: Notifier) -> None:
        driving, now = self._engine.driving, monotonic()
        self._busy_at = now if driving else self._busy_at
        # A job that waits for its own approval is not using the screen.
        asking = [each for each in self._approvals.values() if not driving or each["run_id"] in driving]
        wanted = [_asking(approval) for approval in asking[:_MOST_APPROVALS]]
        if _FAILURES in self._shown and now - self._shown[_FAILURES][1] >= (
            _SEEN_AFTER if driving else SECONDS_SHOWN
        ):
            if self._shown[_FAILURES][0] == _failed(list(self._failures.values()), self._failed):
                self._forget_failures()
            if not driving:  # It goes by itself, into the desktop's list of what was missed.
                del self._shown[_FAILURES]
        if self._failures and now - self._busy_at >= _CALM:
            wanted.append(_failed(list(self._failures.values()), self._failed))
        for key in self._shown.keys() - {notice.key for notice in wanted}:
            del self._shown[key]
            await notifier.withdraw(key)
        for notice in wanted:
            earlier, since = self._shown.get(notice.key, (None, 0.0))
            if earlier != notice and (earlier is None or now - since >= _CALM):
                self._shown[notice.key] = (notice, now)
                if complaint := await notifier.show(notice):
                    self._give_up(notice.key, complaint)

    def _answered(self, key: str, button: str | None) -> None:
        """Closing a question answers nothing: it still waits, in `truehand approvals`."""
        if key == _FAILURES:
            self._forget_failures()
        elif button in _BUTTONS:
            self._engine.approvals.answer(key, button == "approve")
        elif button is None:
            self._approvals.pop(key, None)

    def _give_up(self, key: str, complaint: str) -> None:
        self._answered(key, None)
        if self._daemon and complaint != self._complaint:
            log.info("no desktop notification was shown", why=complaint)
        self._complaint = complaint

    def _forget_failures(self) -> None:
        self._failures.clear()
        self._failed = 0


def _asking(approval: Json) -> Notice:
    body = (
        f"{_short(approval['effect'])}\ntruehand approve {approval['id']}, or truehand deny {approval['id']}"
    )
    title = f"Truehand: {_short(approval['job'])} needs your approval"
    return Notice(approval["id"], title, body, _BUTTONS, lasting=True, near=_clear_of(approval))


def _clear_of(approval: Json) -> Point | None:
    """The person must be able to see what they are asked about."""
    if not (target := approval.get("target_box")) or not (area := approval.get("picture_box")):
        return None
    upper_half = target[1] < area[1] + area[3] // 2
    return Point(area[0] + area[2] // 2, area[1] + area[3] if upper_half else area[1])


def _failed(outcomes: list[Json], runs: int) -> Notice:
    if runs == 1:
        (outcome,) = outcomes
        title = f"Truehand: {outcome['job']} {_ENDINGS[outcome['status']]}"
        return Notice(_FAILURES, title, f"{_short(outcome['message'])}\ntruehand report {outcome['run_id']}")
    lines = [f"{outcome['job']} {_ENDINGS[outcome['status']]}" for outcome in outcomes[-_MOST_JOBS:]]
    return Notice(_FAILURES, f"Truehand: {runs} runs ended badly", "\n".join([*lines, "truehand runs"]))


def _short(text: str) -> str:
    """One line, without the characters that would reorder or end it."""
    line = " ".join("".join(each if each.isprintable() else " " for each in text).split())
    return line if len(line) <= _LONGEST_TEXT else f"{line[:_LONGEST_TEXT]}…"
