"""A person who shows a task to `truehand record` with xdotool, and then has it replayed."""

import asyncio
import contextlib
import json
import os
import re
import signal
import sys
from pathlib import Path

from tests.support.waiting import eventually
from truehand.engine.locate.choose import find_one
from truehand.engine.locate.fields import find_field
from truehand.engine.run.endings import NotYet
from truehand.engine.screen.session import DesktopSession
from truehand.engine.screen.view import View
from truehand.engine.spec.target import Target
from truehand.model.geometry import Point
from truehand.model.windows import is_named
from truehand.observers.text import open_reader
from truehand.platforms.desktops import open_desktop
from truehand.policies.scope import Scope

PATIENCE = 120


class Studio:
    def __init__(self, desktop, desk: DesktopSession, folder: Path) -> None:
        self.desktop, self.desk, self.folder = desktop, desk, folder
        self.path = folder / "truehand.yaml"
        self.report: dict = {}
        self.said = ""

    async def xdotool(self, *words) -> None:
        process = await asyncio.create_subprocess_exec("xdotool", *map(str, words), env=self.desktop.env)
        assert await process.wait() == 0

    async def open(self, argv, name: str, **env):
        process = self.desktop.start(argv, env={**self.desktop.env, **env})
        await self.window(name)
        return process

    async def close(self, process) -> None:
        os.killpg(process.pid, signal.SIGKILL)

        async def gone():
            return not any(window.visible and window.title for window in (await self.desk.look()).stack)

        await eventually(gone)

    async def window(self, name: str):
        async def find():
            stack = (await self.desk.look()).stack
            return next((each for each in stack if each.visible and is_named(each, [name])), None)

        return await eventually(find, PATIENCE)

    async def reshape(self, name: str, x: int, y: int, width: int, height: int) -> None:
        window = (await self.window(name)).id
        await self.xdotool("windowsize", window, width, height, "windowmove", window, x, y)

        async def done():
            return (await self.window(name)).rect.width == width

        await eventually(done)

    async def find(self, target, *, field: bool = False) -> Point:
        """Where it is, once it has come to rest."""
        if isinstance(target, Point):
            return target
        places, why = [], []

        async def look():
            view = View(self.folder, await self.desk.look(), Scope())
            view.scope.known.opened.update(window.id for window in view.look.stack)
            try:
                found = await (find_field if field else find_one)(view, Target.model_validate(target))
                places.append(found.rect.center)
                await asyncio.sleep(0.1)
                return places[-2:] == [found.rect.center] * 2
            except NotYet as missing:
                why[:] = [missing.message]

        try:
            await eventually(look, PATIENCE / 2)
        except AssertionError:
            self.desktop.screenshot(self.folder / "missing.png")
            raise AssertionError(f"{why} See {self.folder / 'missing.png'}") from None
        return places[-1]

    async def click(self, target, *options, field: bool = False, button: int = 1) -> None:
        """With no pause between arriving and pressing."""
        at = await self.find(target, field=field)
        await self.xdotool("mousemove", at.x, at.y, "click", *options, button)

    async def double_click(self, target) -> None:
        await self.click(target, "--repeat", 2, "--delay", 40)

    async def drag(self, source, destination) -> None:
        start, end = await self.find(source), await self.find(destination)
        path = [
            word
            for n in (*range(1, 11), 9.9, 10)
            for word in (
                "mousemove",
                *(round(a + (b - a) * n / 10) for a, b in ((start.x, end.x), (start.y, end.y))),
                "sleep",
                0.08,
            )
        ]
        await self.xdotool("mousemove", start.x, start.y, "mousedown", 1, *path, "mouseup", 1)

    async def type(self, text: str) -> None:
        # A program must read a borrowed key before xdotool takes it back.
        await self.xdotool("type", "--delay", 30 if text.isascii() else 500, text)

    async def type_surely(self, text: str) -> None:
        """On keys that stay borrowed, for a program that may be too busy to read xdotool's in time."""
        await self.desk.desktop.input.prepare(text)
        for character in text:
            await self.desk.desktop.input.type_character(character, into=None)

    async def press(self, *keys: str) -> None:
        await self.xdotool("key", *keys)

    async def truehand(self, *words, env=None, **options):
        return await asyncio.create_subprocess_exec(
            *(sys.executable, "-m", "truehand", *map(str, words)),
            env={**self.desktop.env, **(env or {})},
            cwd=self.folder,
            stdin=asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
            **options,
        )

    @contextlib.asynccontextmanager
    async def recording(self, *options, end=signal.SIGINT, code: int = 0):
        """`end` is a signal or xdotool's name of a chord."""
        process = await self.truehand("record", "task", "--json", *options)
        try:
            while "Recording" not in self.said:
                line = (await process.stderr.readline()).decode()
                assert line, self.said
                self.said += line
            yield
            await self.press(end) if isinstance(end, str) else process.send_signal(end)
            out, err = await process.communicate()
        finally:
            if process.returncode is None:
                process.kill()
                await process.wait()
        self.said += err.decode()
        assert process.returncode == code, self.said
        self.report = json.loads(out)
        print(self.report.get("yaml"))

    async def replay(self, **env) -> None:
        """With more patience than the recording had need of, as the machine may be busy."""
        text = re.sub(r"(?m)^ +timeout: .*\n", "", self.path.read_text("utf-8"))
        self.path.write_text(text.replace("  task:\n", "  task:\n    timeout: 40s\n"), "utf-8")
        out, err = await (await self.truehand("run", "task", "--json", env=env)).communicate()
        outcome = json.loads(out)
        if outcome.get("status") != "verified":
            self.desktop.screenshot(self.folder / "replay.png")
        assert outcome.get("status") == "verified", (outcome.get("message"), self.folder, err)


@contextlib.asynccontextmanager
async def studio_on(desktop, folder: Path):
    async with open_desktop("x11", desktop.env) as ports, open_reader(["en", "zh-Hans"]) as reader:
        yield Studio(desktop, DesktopSession(ports, reader), folder)
