"""The Windows adapter on the desktop that this process runs on, with Tk as the program."""

import json
import os
import subprocess
import sys
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager
from unittest import mock

from tests.contract.stage import ALL_WORKS, PROGRAMS, Workplace
from tests.contract.tk_stage import TkStage
from truehand.model.ports import Desktop
from truehand.platforms.desktops import open_desktop
from truehand.platforms.desktops.windows import keys, session
from truehand.platforms.desktops.windows.api import is_down, user32

_MOVE_TO = 0x8001
_TK = (sys.executable, PROGRAMS / "wine_tk.py")


@contextmanager
def running(*argv: object, **options: object) -> Iterator[subprocess.Popen]:
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(list(map(str, argv)), **{**pipes, **options}) as process:
        try:
            yield process
        finally:
            process.kill()


class WineStage(TkStage):
    lacks = frozenset({"accessibility"})

    def __init__(self, probe: subprocess.Popen, desktop: Desktop, stack: ExitStack) -> None:
        self.probe, self.desktop, self._stack = probe, desktop, stack
        self.names: dict[int, str] = {}

    def tcl(self, script: str) -> str:
        print(json.dumps(script), file=self.probe.stdin, flush=True)
        reply = json.loads(self.probe.stdout.readline() or self.probe.stderr.read())
        assert "error" not in reply, reply
        return reply["result"]

    def anything_pressed(self) -> bool:
        return any(map(is_down, range(1, 255)))

    def person_presses(self, *names: str) -> None:
        codes = [keys.CODES.get(name) or ord(name.upper()) for name in names]
        self.tcl(";".join([*(f"key {code} 0" for code in codes), *(f"key {code} 2" for code in codes[::-1])]))

    def person_moves(self, x: int, y: int) -> None:
        across, down = (
            int((at + 0.5) * 65536 / user32.GetSystemMetrics(way)) for way, at in enumerate((x, y))
        )
        self.tcl(f"mouse {_MOVE_TO} {across} {down} 0")

    def unplug(self) -> None:
        """A stand-in for Windows' answer: a session that is really taken away takes this process along."""
        self._stack.enter_context(mock.patch.object(session, "is_disconnected", lambda: True))


@asynccontextmanager
async def wine_stage() -> AsyncIterator[WineStage]:
    with ExitStack() as stack:
        probe = stack.enter_context(running(*_TK, PROGRAMS / "windows_probe.py", text=True))
        async with open_desktop() as desktop:
            yield WineStage(probe, desktop, stack)


@contextmanager
def wine_workplace() -> Iterator[Workplace]:
    with ExitStack() as stack:
        yield Workplace(
            os.environ,
            lambda log: stack.enter_context(running(*_TK, PROGRAMS / "tk_ledger.py", log)),
            self_test={name: level for name, level in ALL_WORKS.items() if name != "tree"},  # Wine has none.
        )
