"""The X11 adapter on a private desktop, with Tk as the program."""

import json
import subprocess
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, closing, contextmanager

from tests.contract.stage import PROGRAMS, Workplace
from tests.contract.tk_stage import TkStage
from tests.support import TK_PYTHON
from tests.support.person import PersonAtDesk, connect
from truehand.app.sandbox import PrivateDesktop
from truehand.model.ports import Desktop
from truehand.platforms.desktops import open_desktop


class TkProgram:
    def __init__(self, private: PrivateDesktop) -> None:
        argv = [TK_PYTHON, PROGRAMS / "tk_probe.py"]
        self.process = private.start(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def __call__(self, script: str) -> str:
        print(json.dumps(script), file=self.process.stdin, flush=True)
        reply = json.loads(self.process.stdout.readline())
        assert "error" not in reply, reply
        return reply["result"]


class X11Stage(TkStage):
    lacks = frozenset({"accessibility"})

    def __init__(self, private: PrivateDesktop, tcl: TkProgram, desktop: Desktop) -> None:
        self.private, self.tcl, self.desktop = private, tcl, desktop
        self.names: dict[int, str] = {}

    def anything_pressed(self) -> bool:
        with closing(connect(self.private.env)) as x:
            return any(x.query_keymap()) or x.root.query_pointer().mask > 0xFF

    def person_presses(self, key: str) -> None:
        with PersonAtDesk(self.private.env) as person:
            person.press(key)

    def person_moves(self, x: int, y: int) -> None:
        with PersonAtDesk(self.private.env) as person:
            person.move(x, y)

    def unplug(self) -> None:
        self.private.server.terminate()

    def run(self, *argv: str, **options: object) -> bytes:
        return subprocess.run(
            argv, env=self.private.env, check=True, stdout=subprocess.PIPE, timeout=60, **options
        ).stdout


@asynccontextmanager
async def x11_stage(*server_options: str, window_manager: bool = True) -> AsyncIterator[X11Stage]:
    options = ("-extension", "GLX", *server_options)  # Loading OpenGL is most of Xvfb's start.
    with PrivateDesktop(
        accessibility=False, window_manager=window_manager, server_options=options
    ) as private:
        tcl = TkProgram(private)
        async with open_desktop(env=private.env) as desktop:
            yield X11Stage(private, tcl, desktop)


def x11_bare_stage():
    return x11_stage("-extension", "DAMAGE", "-extension", "X-Resource", window_manager=False)


@contextmanager
def x11_workplace() -> Iterator[Workplace]:
    with PrivateDesktop() as private:
        yield Workplace(private.env, lambda log: private.start([TK_PYTHON, PROGRAMS / "tk_ledger.py", log]))
