"""The Wayland adapter on a headless GNOME, with its real portals and PipeWire."""

import shutil
import subprocess
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from tests.contract.stage import PROGRAMS, Workplace
from tests.contract.wayland_stage import THROUGH_THE_PORTAL, PrivateWayland, WaylandStage
from tests.support import TK_PYTHON, eventually, eventually_sync
from truehand.model.geometry import PixelBox
from truehand.model.screen import Window
from truehand.platforms.desktops import open_desktop

_SERVICES = (
    "org.freedesktop.portal.Desktop",
    "org.freedesktop.impl.portal.desktop.gnome",
    "org.freedesktop.impl.portal.PermissionStore",
)
_SETTINGS = """
[org/gnome/desktop/interface]
enable-animations=false
enable-hot-corners=false
[org/gnome/shell]
welcome-dialog-last-shown-version='999'
[org/gnome/desktop/notifications]
show-banners=false
[org/gnome/mutter]
experimental-features=['scale-monitor-framebuffer']
"""
_SHELL = ("--session", "--dest", "org.gnome.Shell", "--object-path", "/org/gnome/Shell")


class PrivateGnome(PrivateWayland):
    def __init__(self, monitors: tuple[str, ...] = ("1280x800",), **options) -> None:
        super().__init__(**options)
        self._monitors = monitors

    def _start_server(self) -> None:
        """The shell needs the buses, so it starts in the window manager's place."""
        self.env |= {"XDG_CURRENT_DESKTOP": "GNOME", "WAYLAND_DISPLAY": "wayland-0"}
        self.env |= {
            "GSETTINGS_BACKEND": "keyfile",
            "DBUS_SYSTEM_BUS_ADDRESS": f"unix:path={self._runtime}/system",
        }
        self.env["DBUS_SESSION_BUS_ADDRESS"] = f"unix:path={self._runtime}/bus"
        settings = Path(self.env["XDG_CONFIG_HOME"], "glib-2.0/settings/keyfile")
        settings.parent.mkdir(parents=True, exist_ok=True)
        settings.write_text(_SETTINGS)

    def _start_window_manager(self) -> None:
        empty = self._runtime / "system.conf"
        listening = (self._runtime / "bus.conf").read_text().replace("/bus<", "/system<")
        empty.write_text("\n".join(line for line in listening.splitlines() if "servicedir" not in line))
        self._start_and_listen(
            lambda pipe: ["dbus-daemon", "--nofork", f"--config-file={empty}", f"--print-address={pipe}"]
        )
        self.pipewire = self.start(["pipewire"])
        eventually_sync((self._runtime / "pipewire-0").exists)
        self.start(["wireplumber"])
        monitors = [f"--virtual-monitor={size}" for size in self._monitors]
        self.server = self.start(["gnome-shell", "--headless", "--wayland", "--no-x11", *monitors])
        eventually_sync(lambda: self._has_started() or self.server.poll() is not None, 170)
        if self.server.poll() is not None:
            raise self._failure("GNOME Shell did not start")
        overview = ("--method", "org.freedesktop.DBus.Properties.Set", "org.gnome.Shell", "OverviewActive")
        self.run("gdbus", "call", *_SHELL, *overview, "<false>")
        for name in _SERVICES:
            shutil.copy(f"/usr/share/dbus-1/services/{name}.service", self._runtime / "services")

    def _has_started(self) -> bool:
        return "GNOME Shell started" in self._log_path.read_text("utf-8", "replace")

    def answer_consent(self, answer: str = "allow") -> subprocess.Popen:
        """Play the person who answers every request for consent; each answer is a line of its output."""
        return self.start(
            [TK_PYTHON, PROGRAMS / "gnome_consent.py", answer], stdout=subprocess.PIPE, text=True
        )


class GnomeStage(WaylandStage):
    lacks = frozenset({"windows", "accessibility", "selection", "person", "any_text"})

    async def show(self, title: str = "Pad", x: int = 100, y: int = 100) -> Window:
        """Nothing tells where GNOME has put it, so it is looked for."""
        number = len(self.pads)
        self.ask(f"pad({number}, {title!r})")
        await eventually(lambda: self.ask(f"pads[{number}][1].has_focus()"))
        self.ask(f"paint({number}, '#ff00ff')")
        rect = await eventually(self._magenta)
        self.ask(f"paint({number}, 'white')")
        self.pads.append(Window(-10 - number, title, "", 0, rect, rect))
        return self.pads[-1]

    async def _magenta(self):
        frame = await self.desktop.capture.frame()
        rows, columns = np.nonzero((frame.crop() == (255, 0, 255)).all(axis=2))
        if not rows.size:
            return None
        edges = columns.min(), rows.min(), columns.max() + 1, rows.max() + 1
        rect = frame.layout.to_desktop(PixelBox.from_edges(*map(int, edges)))
        return rect if (rect.width, rect.height) == (300, 200) else None


@asynccontextmanager
async def gnome_stage() -> AsyncIterator[GnomeStage]:
    with PrivateGnome() as private:
        private.answer_consent()
        async with open_desktop("auto", private.env) as desktop:
            yield GnomeStage(private, desktop)


@contextmanager
def gnome_workplace() -> Iterator[Workplace]:
    with PrivateGnome() as private:
        private.answer_consent()
        yield replace(private.workplace(), self_test=THROUGH_THE_PORTAL)
