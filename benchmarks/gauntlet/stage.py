"""The private desktop, the programs on it, and their log."""

from __future__ import annotations

import json
import os
import shlex
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from unittest import mock

from benchmarks.gauntlet.hosts.player import Json
from benchmarks.gauntlet.scene import SCREEN, Scene
from truehand.app.sandbox import PrivateDesktop

ROOT = Path(__file__).parents[2]
DEADLINE = 60.0
_SYSTEM_PYTHON = "/usr/bin/python3"  # a virtual environment's Python often lacks Tk
_COMMANDS = {
    "tk": (_SYSTEM_PYTHON, "-m", "benchmarks.gauntlet.hosts.tk", "Tkdesk"),
    "qt": (sys.executable, "-m", "benchmarks.gauntlet.hosts.qt", "Qtdesk"),
    "chromium": (sys.executable, "-m", "benchmarks.gauntlet.hosts.chromium"),
    "other": (_SYSTEM_PYTHON, "-m", "benchmarks.gauntlet.hosts.tk", "Neighbour"),
}


class Host:
    def __init__(self, desktop: PrivateDesktop, name: str, record: Callable[[Host, Json], None]) -> None:
        self.name, self._record = name, record
        self.process = desktop.start(_COMMANDS[name], cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.crashed = False
        self._answered = threading.Event()
        self._answer: Json = {}
        threading.Thread(target=self._read, daemon=True).start()

    def tell(self, **command: object) -> None:
        with suppress(BrokenPipeError):
            self.process.stdin.write(json.dumps(command).encode() + b"\n")
            self.process.stdin.flush()

    def ask(self, **command: object) -> Json:
        self._answered.clear()
        self.tell(**command)
        if not self.crashed and not self._answered.wait(DEADLINE):
            raise RuntimeError(f"The {self.name} host does not answer; see desktop.log.")
        return self._answer

    def kill(self) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def _read(self) -> None:
        for line in self.process.stdout:
            event = json.loads(line)
            if event["event"] in ("shown", "located", "closed"):
                self._answer = event
                self._answered.set()
                continue
            self._record(self, event)
            if event["event"] in ("crash", "tab-crash"):
                self.crashed = True
                self._answered.set()
            if event["event"] == "crash":
                self.kill()


class Stage:
    def __init__(self, desktop: PrivateDesktop, folder: Path) -> None:
        self.desktop, self.folder = desktop, folder
        self._hosts: dict[str, Host] = {}
        self._playing: list[Host] = []
        self._log: list[Json] = []

    @contextmanager
    def showing(self, scene: Scene) -> Iterator[list[Json]]:
        """Show the scene. The log that this gives is complete once the block has ended."""
        self.xdotool("mousemove", 10, SCREEN[1] // 2)
        parts = {} if scene.launched else {self._host(scene.toolkit): scene.app}
        parts[self._host("other")] = scene.other
        self._log, self._playing = [], list(parts)
        try:
            for host, program in parts.items():
                host.ask(show=scene.program(program))
            with self._launchable(scene) if scene.launched else nullcontext():
                yield self._log
        finally:
            for host in reversed(self._playing):
                host.ask(close=True)
                if host.crashed:
                    self._hosts.pop(host.name).kill()

    @contextmanager
    def _launchable(self, scene: Scene) -> Iterator[None]:
        """Write the script that starts a host of its own. That host ends when its pipe is closed."""
        pipe, log = scene.folder / "commands", scene.folder / "launched.jsonl"
        os.mkfifo(pipe)
        log.touch()
        root, source, sink = (shlex.quote(str(path)) for path in (ROOT, pipe, log))
        command = shlex.join((*_COMMANDS[scene.toolkit][:-1], "Newcomer"))
        scene.starter.write_text(f"cd {root} && exec {command} < {source} >> {sink}\n")
        try:
            with pipe.open("r+b", buffering=0) as commands:
                commands.write(json.dumps({"show": scene.program(scene.app)}).encode() + b"\n")
                yield
        finally:
            pipe.unlink()
            self._log += map(json.loads, log.read_text().splitlines())

    def centre(self, scene: Scene, name: str) -> tuple[int, int] | None:
        """Where a widget is on the screen now, if its window is open."""
        x, y, width, height = scene.pixels(name, scene.spec(name)["box"])
        host = self._playing[0 if scene.owner(name) is scene.app else -1]
        origin = host.ask(locate=scene.spec(name)["parent"]).get("origin")
        return (origin[0] + x + width // 2, origin[1] + y + height // 2) if origin else None

    def announce(self, cue: str, **details: object) -> None:
        """Log something that the driver did, and let the programs react to it."""
        self._log.append({"event": cue, "id": "", "at": time.time(), **details})
        for host in self._playing:
            host.tell(hear=cue)

    def has_logged(self, cue: str) -> bool:
        return any(cue in (event["event"], f"{event['event']}:{event['id']}") for event in self._log)

    def xdotool(self, *words: object) -> None:
        subprocess.run(["xdotool", *map(str, words)], env=self.desktop.env, check=True, timeout=DEADLINE)

    def _host(self, name: str) -> Host:
        if name not in self._hosts:
            self._hosts[name] = Host(self.desktop, name, self._record)
        return self._hosts[name]

    def _record(self, source: Host, event: Json) -> None:
        self._log.append(event)
        for host in self._playing:
            if host is not source and event["id"]:
                host.tell(hear=f"{event['event']}:{event['id']}")


@contextmanager
def open_stage(folder: Path) -> Iterator[Stage]:
    """This process joins the private desktop too, so that no driver can reach the user's."""
    folder.mkdir(parents=True, exist_ok=True)
    with PrivateDesktop(SCREEN, folder) as desktop, mock.patch.dict(os.environ, desktop.env, clear=True):
        desktop.start(["xsetroot", "-solid", "#56687a"]).wait(DEADLINE)
        yield Stage(desktop, folder)
