"""What the stages for sway and GNOME share, with GTK 3 as the program."""

import json
import subprocess
from pathlib import Path

from tests.contract.stage import ALL_WORKS, PROGRAMS, Workplace
from tests.support import TK_PYTHON
from truehand.app.sandbox import PrivateDesktop
from truehand.model.ports import Desktop
from truehand.model.screen import Window

THROUGH_THE_PORTAL = ALL_WORKS | {"unicode": "warning", "tree": "warning"}


class PrivateWayland(PrivateDesktop):
    """The private desktop's home and session bus, round a compositor instead of an X server."""

    def _make_home(self, folder: Path) -> None:
        super()._make_home(folder)
        self.env |= {"XDG_SESSION_TYPE": "wayland", "GDK_BACKEND": "wayland", "QT_QPA_PLATFORM": "wayland"}

    def run(self, *argv: str) -> str:
        done = subprocess.run(argv, env=self.env, capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def workplace(self) -> Workplace:
        return Workplace(self.env, lambda log: self.start([TK_PYTHON, PROGRAMS / "gtk_ledger.py", log]))


class WaylandStage:
    def __init__(self, private: PrivateWayland, desktop: Desktop) -> None:
        self.private, self.desktop = private, desktop
        self.pads: list[Window] = []
        argv = [TK_PYTHON, PROGRAMS / "gtk_probe.py"]
        self._probe = private.start(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def ask(self, expression: str):
        print(json.dumps(expression), file=self._probe.stdin, flush=True)
        reply = json.loads(self._probe.stdout.readline())
        assert "error" not in reply, reply
        return reply["result"]

    def number(self, window: Window) -> int:
        return [pad.id for pad in self.pads].index(window.id)

    def paint(self, window: Window, colour: str) -> None:
        self.ask(f"paint({self.number(window)}, {colour!r})")

    def retitle(self, window: Window, title: str) -> None:
        self.ask(f"pads[{self.number(window)}][0].set_title({title!r})")

    def text(self, window: Window) -> str:
        return self.ask(f"text({self.number(window)})")

    def received(self) -> list[str]:
        def on_desktop(number: int, x: int, y: int) -> str:
            return f" {self.pads[number].rect.x + x} {self.pads[number].rect.y + y}"

        return [what + (on_desktop(*place) if place else "") for what, *place in self.ask("log")]

    def anything_pressed(self) -> bool:
        return self.ask("bool(pressed)")

    def unplug(self) -> None:
        self.private.server.kill()
        self.private.server.wait()
