"""A private desktop that shares no display, bus or home folder with the user's."""

from __future__ import annotations

import os
import secrets
import select
import shutil
import socket
import struct
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, Self
from xml.sax.saxutils import escape

from platformdirs import user_cache_path

from truehand.app.process_groups import ProcessGroups
from truehand.model.errors import TruehandError

_START_DEADLINE = 60.0
_PACKAGES = {
    "Xvfb": "xvfb",
    "dbus-daemon": "dbus",
    "gtk3-demo": "gtk-3-examples",
    "xrandr": "x11-xserver-utils",
}
_INHERITED = ("PATH", "USER", "LOGNAME", "TZ", "LD_LIBRARY_PATH")
_SETTINGS = {
    "LANG": "C.UTF-8",
    "LC_ALL": "C.UTF-8",
    "XDG_SESSION_TYPE": "x11",
    "GDK_BACKEND": "x11",
    "QT_QPA_PLATFORM": "xcb",
    "GSETTINGS_BACKEND": "memory",
    "GIO_USE_VFS": "local",
    "GTK_USE_PORTAL": "0",
    "GSK_RENDERER": "cairo",
}
_ACCESSIBLE = {
    "QT_LINUX_ACCESSIBILITY_ALWAYS_ON": "1",
    "ACCESSIBILITY_ENABLED": "1",
    "ATSPI_DBUS_IMPLEMENTATION": "dbus-daemon",
}
_INACCESSIBLE = {"NO_AT_BRIDGE": "1", "GTK_A11Y": "none"}
_HOME_FOLDERS = {
    "XDG_CONFIG_HOME": ".config",
    "XDG_CACHE_HOME": ".cache",
    "XDG_DATA_HOME": ".local/share",
    "XDG_STATE_HOME": ".local/state",
}
_ACCESSIBILITY_SERVICE = Path("/usr/share/dbus-1/services/org.a11y.Bus.service")
# The stock session bus would start the machine's portals and keyrings on demand.
_BUS_CONFIGURATION = """<busconfig>
  <type>session</type>
  <listen>unix:path={runtime}/bus</listen>
  <auth>EXTERNAL</auth>
  <servicedir>{runtime}/services</servicedir>
  <policy context="default">
    <allow send_destination="*" eavesdrop="true"/><allow eavesdrop="true"/><allow own="*"/>
  </policy>
</busconfig>
"""


class PrivateDesktop:
    """Xvfb, a window manager and a session bus, for the length of a `with` block.

    The home folder and `desktop.log` go in `folder` and stay there; without one they are removed.
    """

    env: dict[str, str]
    """The whole environment for a program on this desktop."""
    home: Path
    server: subprocess.Popen[bytes]

    def __init__(
        self,
        size: tuple[int, int] = (1280, 800),
        folder: Path | None = None,
        accessibility: bool = True,
        window_manager: bool = True,
        server_options: Sequence[str] = (),
    ) -> None:
        self.size = size
        self._folder = folder
        self._accessibility = accessibility
        self._window_manager = window_manager
        self._server_options = server_options

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            # Never inside `folder`: a socket's path may be only about 100 bytes long.
            scratch = tempfile.TemporaryDirectory(prefix="truehand-", ignore_cleanup_errors=True)
            self._runtime = Path(stack.enter_context(scratch))
            self._make_home(Path(self._folder or self._runtime).absolute())
            self._log = stack.enter_context(self._log_path.open("ab"))
            self._programs = ProcessGroups()
            stack.callback(self._programs.close)
            self._start_server()
            self._start_bus()
            if self._window_manager:
                self._start_window_manager()
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def start(self, argv: Sequence[str | os.PathLike[str]], **popen_options: Any) -> subprocess.Popen[Any]:
        """Start a program here. It and its children end with the desktop."""
        defaults = {
            "env": self.env,
            "cwd": self.home,
            "stdin": subprocess.DEVNULL,
            "stdout": self._log,
            "stderr": self._log,
        }
        try:
            return self._programs.start(argv, **{**defaults, **popen_options})
        except FileNotFoundError as error:
            if os.fspath(error.filename) != os.fspath(argv[0]):
                raise
            name = Path(argv[0]).name
            raise _missing(name, _PACKAGES.get(name, name)) from None

    def screenshot(self, path: str | os.PathLike[str]) -> None:
        # In a child, because X libraries take their authority file from the process's environment.
        code = "import sys; from PIL import ImageGrab; ImageGrab.grab().save(sys.argv[1])"
        if self.start([sys.executable, "-c", code, Path(path).absolute()]).wait(_START_DEADLINE):
            raise self._failure("The screenshot failed")

    def _make_home(self, folder: Path) -> None:
        self.home = folder / "home"
        self._log_path = folder / "desktop.log"
        self.env = {
            **{name: os.environ[name] for name in _INHERITED if name in os.environ},
            **_SETTINGS,
            **(_ACCESSIBLE if self._accessibility else _INACCESSIBLE),
            "HOME": str(self.home),
            "XDG_RUNTIME_DIR": str(self._runtime),
        }
        for name, relative in _HOME_FOLDERS.items():
            (self.home / relative).mkdir(parents=True, exist_ok=True)
            self.env[name] = str(self.home / relative)
        with suppress(OSError):  # Or each one would prepare the OCR model again.
            shared = user_cache_path("truehand", ensure_exists=True)
            Path(self.env["XDG_CACHE_HOME"], "truehand").symlink_to(shared)

    def _start_server(self) -> None:
        authority, cookie = self._runtime / "Xauthority", secrets.token_bytes(16)
        authority.touch(0o600)
        authority.write_bytes(_authority_entry("", cookie))
        screen = ("-screen", "0", "{}x{}x24".format(*self.size), "-dpi", "96", "-s", "0")
        private = ("-noreset", "-nolisten", "tcp", "-auth", str(authority))
        self.server, number = self._start_and_listen(
            lambda pipe: ["Xvfb", "-displayfd", str(pipe), *screen, *private, *self._server_options]
        )
        with authority.open("ab") as entries:
            entries.write(_authority_entry(number, cookie))
        self.env |= {"DISPLAY": f":{number}", "XAUTHORITY": str(authority)}

    def _start_bus(self) -> None:
        services, configuration = self._runtime / "services", self._runtime / "bus.conf"
        services.mkdir()
        if self._accessibility:
            if not _ACCESSIBILITY_SERVICE.exists():
                raise _missing("The accessibility bus", "at-spi2-core")
            shutil.copy(_ACCESSIBILITY_SERVICE, services)
        configuration.write_text(_BUS_CONFIGURATION.format(runtime=escape(str(self._runtime))), "utf-8")
        _, self.env["DBUS_SESSION_BUS_ADDRESS"] = self._start_and_listen(
            lambda pipe: [
                "dbus-daemon",
                "--nofork",
                f"--config-file={configuration}",
                f"--print-address={pipe}",
            ]
        )

    def _start_window_manager(self) -> None:
        ready = self._runtime / "ready"
        os.mkfifo(ready)
        with ready.open("r+b", buffering=0) as pipe:
            announce = """sh -c 'echo ready > "$XDG_RUNTIME_DIR/ready"'"""
            manager = self.start(["openbox", "--sm-disable", "--startup", announce])
            self._read_line(pipe.fileno(), manager, "openbox")

    def _start_and_listen(self, command: Callable[[int], list[str]]) -> tuple[subprocess.Popen[bytes], str]:
        """Start a server that writes one line to a pipe when it is ready."""
        reading, writing = os.pipe()
        try:
            argv = command(writing)
            server = self.start(argv, pass_fds=[writing])
            return server, self._read_line(reading, server, argv[0])
        finally:
            os.close(reading)
            os.close(writing)

    def _read_line(self, pipe: int, writer: subprocess.Popen[bytes], name: str) -> str:
        line, poller = b"", select.poll()
        poller.register(pipe, select.POLLIN)
        for _ in range(int(_START_DEADLINE * 10)):
            if poller.poll(100):
                line += os.read(pipe, 4096)
            if line.endswith(b"\n"):
                return line.decode().strip()
            if writer.poll() is not None:
                break
        raise self._failure(f"{name} did not start")

    def _failure(self, what: str) -> TruehandError:
        last_words = self._log_path.read_text("utf-8", "replace").strip()[-600:]
        return TruehandError(f"{what} on the private desktop: {last_words or 'it gave no reason'}")


def _missing(what: str, package: str) -> TruehandError:
    return TruehandError(f"{what} is not installed.", f"On Debian or Ubuntu: sudo apt-get install {package}")


def _authority_entry(number: str, cookie: bytes) -> bytes:
    local_family = struct.pack(">H", 256)
    fields = (socket.gethostname().encode(), number.encode(), b"MIT-MAGIC-COOKIE-1", cookie)
    return local_family + b"".join(struct.pack(">H", len(field)) + field for field in fields)
