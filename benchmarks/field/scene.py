"""A private desktop on which a job's set-up puts files and starts its program."""

import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from unittest import mock

import psutil
from PIL import Image, ImageGrab

from benchmarks.field import supplies
from benchmarks.field.site import Site
from tests.support.programs import chromium_argv
from truehand.app.sandbox import PrivateDesktop

SCREEN = (1280, 900)
DEADLINE = 120


class Scene:
    def __init__(self, desktop: PrivateDesktop, stack: ExitStack, *, tree: bool, chinese: bool) -> None:
        self.home, self.tree, self.chinese = desktop.home, tree, chinese
        self._desktop, self._stack = desktop, stack
        self._programs: list[psutil.Process] = []
        language = "zh_CN" if chinese else "en_US"
        java = f"-Duser.home={self.home}"
        if tree:
            java += " -Djavax.accessibility.assistive_technologies=org.GNOME.Accessibility.AtkWrapper"
            java += " -Xbootclasspath/a:/usr/share/java/java-atk-wrapper.jar"  # A program sets its own path.
        self.env = desktop.env | {
            "LOCPATH": str(supplies.locale(language)),
            "LANG": f"{language}.UTF-8",
            "LC_ALL": f"{language}.UTF-8",
            "LANGUAGE": language,
            "JAVA_TOOL_OPTIONS": java,
            **({"GTK_MODULES": "gail:atk-bridge", "GNOME_ACCESSIBILITY": "1"} if tree else {}),
        }

    def write(self, name: str, content: str | bytes) -> Path:
        """Make a file in the home folder."""
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def text(self, name: str) -> str:
        """A file of the home folder, which is empty if it is not there."""
        path = self.home / name
        return path.read_text("utf-8-sig") if path.exists() else ""

    def texts(self, pattern: str) -> dict[str, str]:
        """The text of each file in the home folder that matches, by its path there."""
        names = (str(path.relative_to(self.home)) for path in self.home.glob(pattern) if path.is_file())
        return {name: self.text(name) for name in names}

    def run(self, *argv: object) -> str:
        """Run a command in the home folder to its end, and give its output."""
        words = list(map(str, argv))
        return subprocess.check_output(words, env=self.env, cwd=self.home, text=True, timeout=DEADLINE)

    def start(self, *argv: object, title: str) -> None:
        """Start a program, and wait until a window has `title` in its own and the program is at rest."""
        started = self._desktop.start(list(map(str, argv)), env=self.env, cwd=self.home)
        self._programs.append(psutil.Process(started.pid))
        deadline = time.monotonic() + DEADLINE
        while not any(title in shown for shown in self.titles()):
            if started.poll() or time.monotonic() > deadline:
                raise RuntimeError(f"{argv[0]} shows no window with {title!r} in its title: {self.titles()}")
            time.sleep(0.3)
        self.settle()

    def serve(self, page: Path, npm: list[str]) -> Site:
        """Serve a page on loopback, with these npm packages under /lib/."""
        return self._stack.enter_context(Site(page, supplies.npm(npm)))

    def browse(self, page: Path, npm: list[str], *, title: str) -> Site:
        """Serve a page, and show it in Chromium."""
        site = self.serve(page, npm)
        self.write(".chromium/Default/Preferences", '{"translate": {"enabled": false}}')
        argv = chromium_argv(site.url, self.home / ".chromium", "--start-maximized")
        if not self.tree:
            argv[argv.index("--force-renderer-accessibility")] = "--disable-renderer-accessibility"
        self.start(*argv, title=title)
        return site

    def titles(self) -> list[str]:
        listed = "xdotool search --onlyvisible --name . getwindowname %@"
        shown = subprocess.run(listed.split(), env=self.env, capture_output=True, timeout=DEADLINE)
        return shown.stdout.decode(errors="replace").splitlines()

    def picture(self) -> Image.Image:
        with mock.patch.dict(os.environ, XAUTHORITY=self.env["XAUTHORITY"]):
            return ImageGrab.grab(xdisplay=self.env["DISPLAY"])

    def settle(self) -> None:
        """Wait until the programs have nothing to do, however busy the machine is, or for 20 s."""
        deadline, calm = time.monotonic() + 20, 0
        while calm < 6 and time.monotonic() < deadline:
            time.sleep(0.1)
            calm = 0 if self._working() else calm + 1

    def _working(self) -> bool:
        with suppress(psutil.NoSuchProcess):
            family = [one for first in self._programs for one in (first, *first.children(recursive=True))]
            threads = (psutil.Process(thread.id) for one in family for thread in one.threads())
            return any(t.status() in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP) for t in threads)
        return False


@contextmanager
def open_scene(*, tree: bool, chinese: bool) -> Iterator[Scene]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        desktop = stack.enter_context(PrivateDesktop(SCREEN, folder, accessibility=tree))
        scene = Scene(desktop, stack, tree=tree, chinese=chinese)
        scene.run("xset", "s", "off")
        yield scene
