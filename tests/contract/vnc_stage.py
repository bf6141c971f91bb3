"""The VNC adapter against TigerVNC. The stage looks at that server from the inside, as X11."""

import socket
import subprocess
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import replace

from tests.contract.stage import PROGRAMS, Workplace
from tests.contract.x11_stage import TkProgram, X11Stage
from tests.support import TK_PYTHON
from truehand.app.sandbox import PrivateDesktop
from truehand.model.ports import Desktop
from truehand.model.screen import Window
from truehand.platforms.desktops import open_desktop

PASSWORD = "s3same!x"


class TigerVnc(PrivateDesktop):
    """A private desktop whose X server is TigerVNC, on a free port of loopback."""

    def __init__(self, *options: str, port: int = 0, **settings) -> None:
        super().__init__(**{"accessibility": False, **settings})
        with socket.create_server(("127.0.0.1", port)) as free:
            self.port = free.getsockname()[1]
        self.url, self._options = f"vnc://127.0.0.1:{self.port}", options

    def start(self, argv, **options):
        if argv[0] == "Xvfb":
            file = self.home / "passwd"
            file.write_bytes(subprocess.check_output(["tigervncpasswd", "-f"], input=PASSWORD.encode()))
            argv = [
                *("Xtigervnc", *argv[1:3], "-auth", argv[argv.index("-auth") + 1], "-nolisten", "tcp"),
                *("-geometry", "{}x{}".format(*self.size), "-depth", "24", "-dpi", "96", "-s", "0"),
                *("-localhost", "-UseIPv6=0", "-rfbport", str(self.port), "-rfbauth", str(file)),
                *("-extension", "GLX", *self._options),
            ]
        return super().start(argv, **options)

    @property
    def client_env(self) -> dict[str, str]:
        """With no way to the desktop but VNC."""
        kept = {name: self.env[name] for name in ("PATH", "LANG", "HOME", "XDG_RUNTIME_DIR")}
        return kept | {"TRUEHAND_SECRET_VNC_PASSWORD": PASSWORD}

    def connect(self):
        return open_desktop(self.url, password=lambda: PASSWORD)


class VncStage(X11Stage):
    lacks = frozenset({"windows", "accessibility", "person", "this_machine"})
    announces_only_new_selections = True

    def __init__(self, server: TigerVnc, inside: Desktop, desktop: Desktop) -> None:
        super().__init__(server, TkProgram(server), desktop)
        self._inside = X11Stage(server, self.tcl, inside)

    async def show(self, title: str = "Pad", x: int = 100, y: int = 100) -> Window:
        window = await self._inside.show(title, x, y)
        self.names[-window.id] = self._inside.names[window.id]
        return replace(window, id=-window.id)


@asynccontextmanager
async def vnc_stage(*options: str) -> AsyncIterator[VncStage]:
    with TigerVnc(*options) as server:
        async with open_desktop(env=server.env) as inside, server.connect() as desktop:
            yield VncStage(server, inside, desktop)


@contextmanager
def vnc_workplace() -> Iterator[Workplace]:
    with TigerVnc() as server:
        yield Workplace(
            server.client_env,
            lambda log: server.start([TK_PYTHON, PROGRAMS / "tk_ledger.py", log]),
            {"desktop": server.url},
            self_test={"display": "ok", "self-test": "problem"},  # Its window would open on this machine.
        )
