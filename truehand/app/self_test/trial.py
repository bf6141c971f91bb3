"""Opens the window and runs a small job for each ability. One passes only if the window agrees."""

from __future__ import annotations

import asyncio
import contextlib
import os
import random
import shutil
import subprocess
import sys
import tempfile
from collections.abc import AsyncIterator
from pathlib import Path

from truehand.app.self_test import form
from truehand.app.wiring import open_service
from truehand.config import Configuration
from truehand.daemon.addresses import StopFile
from truehand.daemon.service import Service
from truehand.model.checks import Check
from truehand.model.errors import TruehandError
from truehand.model.outcome import Json, Outcome
from truehand.model.records import RunRequest

_PLAIN, _UNICODE = "Harbour 42", "Zoë 你好 €5"
_STARTING, _PATIENCE = 60.0, "20s"


async def self_test(users: Configuration) -> AsyncIterator[Check]:
    """Its journal is its own, and is kept only if something went wrong."""
    folder, failed = Path(tempfile.mkdtemp(prefix="truehand-self-test-")), False
    try:
        async for check in _checks(users, folder):
            failed |= check.level == "problem"
            yield check
    except TruehandError as error:
        yield Check("self-test", "problem", error.message, error.suggestion)
    finally:
        if not failed:
            shutil.rmtree(folder, ignore_errors=True)
    if failed:
        look = "Look at them before you share them: they may show other windows."
        yield Check("evidence", "warning", f"The pictures and the journal are in {folder}.", look)


async def _checks(users: Configuration, folder: Path) -> AsyncIterator[Check]:
    if users.remote:
        raise TruehandError(
            "The self-test's window would open on this machine, not on the VNC desktop.",
            "`truehand see` shows what is read there.",
        )
    if source := StopFile(users.state_dir).source():
        raise TruehandError(f"Truehand was stopped by {source}.", "`truehand resume` lets it go on.")
    # No other window, such as this command's terminal, can have the title.
    title, log = f"Truehand check {random.randrange(1000, 10000)}", folder / "window.log"
    async with open_service(_configuration(users, folder, title)) as service:
        await service.desk.ready()
        if problem := service.desk.problem:
            raise TruehandError(problem.message, problem.suggestion)
        async with _window(title, log):
            async for check in _Trial(service, title, log).checks():
                yield check


def _configuration(users: Configuration, folder: Path, title: str) -> Configuration:
    """None of the user's jobs, popup rules or brokers; but their stop hotkey."""
    rule = {"name": "self-test", "window": title, "when": form.POPUP_TEXT, "timeout": _PATIENCE}
    return Configuration.model_validate(
        {
            "state_dir": folder / "state",
            "desktop": users.desktop,
            "notifications": False,
            "guards": {"stop": users.guards.stop},
            "popups": [{**rule, "steps": [{"click": form.DISMISS}]}],
        }
    )


@contextlib.asynccontextmanager
async def _window(title: str, log: Path) -> AsyncIterator[None]:
    argv = [sys.executable, "-P", "-m", "truehand.app.self_test", title, str(log), str(os.getpid())]
    errors = log.with_name("window-errors.log")
    with errors.open("wb") as file:
        process = subprocess.Popen(argv, stdin=subprocess.DEVNULL, stdout=file, stderr=file)
    try:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_STARTING):
                while not log.exists() and process.poll() is None:
                    await asyncio.sleep(0.05)
        if not log.exists():
            last_words = errors.read_text("utf-8", "replace").strip().rpartition("\n")[2]
            raise TruehandError(f"The window did not open: {last_words or 'it gave no reason.'}")
        yield
    finally:
        process.kill()
        await asyncio.to_thread(process.wait)


class _Trial:
    def __init__(self, service: Service, title: str, log: Path) -> None:
        self._service, self._title, self._log = service, title, log

    async def checks(self) -> AsyncIterator[Check]:
        """Nothing is sent to a window that cannot be seen, or after the person has stopped the test."""
        seen = await self._seeing()
        yield seen
        parts = {
            "clicking": self._clicking,
            "typing": self._typing,
            "unicode": self._unicode,
            "tree": self._tree,
            "popup": self._popup,
            "dead button": self._dead_button,
        }
        for name, part in parts.items():
            if self._service.engine.stopped:
                raise TruehandError("The test was stopped.", "Keep the pointer out of the corners, too.")
            if seen.level != "ok":
                yield Check(name, "skipped", "Needs to see the window.")
            else:
                yield await part(name)

    async def _seeing(self) -> Check:
        outcome = await self._run({"wait": form.READY})
        return _judged("seeing", outcome, "The window was captured and read.", [], [])

    async def _clicking(self, name: str) -> Check:
        outcome, presses = await self._pressing({"click": form.GREET, "expect": form.GREETED})
        return _judged(name, outcome, "A click arrived once, and was verified.", presses, [form.GREET])

    async def _typing(self, name: str, text: str = _PLAIN) -> Check:
        outcome = await self._run({"type": text, "into": form.FIELD})
        if outcome.reason == "cannot_type" and not text.isascii():
            return Check(name, "warning", f"It is refused here: {outcome.message}", outcome.suggestion)
        arrived = form.received(self._log, "text")[-1:]
        return _judged(name, outcome, f'"{text}" arrived, and was read back.', arrived, [text])

    async def _unicode(self, name: str) -> Check:
        return await self._typing(name, _UNICODE)

    async def _tree(self, name: str) -> Check:
        try:
            survey = await self._service.see(self._title)
        except TruehandError as error:
            return Check(name, "warning", f"It was not read: {error.message}")
        nodes = [element.node for element in survey.elements.values() if element.node]
        if not nodes:
            return Check(name, "warning", "The window has no accessibility tree here, so pixels are used.")
        placed = {
            each.text for each in survey.elements.values() if each.source == "both" and each.role == "button"
        }
        if missing := [button for button in form.BUTTONS if button not in placed]:
            return Check(
                name, "problem", f"The tree does not have these where they show: {', '.join(missing)}."
            )
        return Check(name, "ok", "The accessibility tree has the buttons where they show.")

    async def _popup(self, name: str) -> Check:
        steps = {"click": form.INTERRUPT}, {"click": form.CONTINUE, "expect": form.CONTINUED}
        outcome, presses = await self._pressing(*steps)
        wanted = [form.INTERRUPT, form.DISMISS, form.CONTINUE]
        return _judged(name, outcome, "A rule dismissed a popup, and the job went on.", presses, wanted)

    async def _dead_button(self, name: str) -> Check:
        step = {"click": form.DEAD, "expect": "Something happened", "timeout": "2s"}
        outcome, presses = await self._pressing({"wait": form.DEAD}, step)
        good = "A button that does nothing was pressed once, and was not verified."
        if outcome.success:
            return Check(name, "problem", "A button that does nothing was verified.")
        return _judged(
            name, outcome, good, presses, [form.DEAD], as_meant=outcome.reason == "expectation_not_met"
        )

    async def _pressing(self, *steps: Json) -> tuple[Outcome, list[str]]:
        earlier = len(form.received(self._log, "press"))
        return await self._run(*steps), form.received(self._log, "press")[earlier:]

    async def _run(self, *steps: Json) -> Outcome:
        job = {"window": self._title, "timeout": _PATIENCE, "steps": steps}
        return await self._service.run(RunRequest(job="self-test"), job)


def _judged(
    name: str, outcome: Outcome, good: str, got: list[str], wanted: list[str], *, as_meant: bool = False
) -> Check:
    if (outcome.success or as_meant) and got == wanted:
        return Check(name, "ok", good)
    message = f"{outcome.status} ({outcome.reason or 'no reason'}): {outcome.message}"
    if wanted:
        message += f" The window got {_listed(got)}" + ("." if got == wanted else f", not {_listed(wanted)}.")
    return Check(name, "problem", message, outcome.suggestion)


def _listed(things: list[str]) -> str:
    return ", ".join(f'"{each}"' for each in things) or "nothing"
