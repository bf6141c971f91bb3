"""Follows docs/tutorial.md on a private desktop. `python -m tests.docs.tutorial` remakes its pictures."""

import json
import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

from tests.docs.pages import PAGES, ROOT, blocks
from tests.support import chromium_argv, eventually_sync
from truehand.app.sandbox import PrivateDesktop

_PORT = "18830"


class Reader:
    """Pastes each block into one shell, and waits between them as a person would."""

    def __init__(self, desktop: PrivateDesktop, *, hurried: bool) -> None:
        self.folder = desktop.home / "first-job"
        self.printed: list[tuple[str, Path]] = []
        self._desktop, self._hurried = desktop, hurried
        path = f"{Path(sys.executable).parent}{os.pathsep}{desktop.env['PATH']}"
        environment = {**desktop.env, "PATH": path, "COLUMNS": "120"}
        self._shell = desktop.start(["bash"], stdin=subprocess.PIPE, env=environment, text=True)

    def follow(self) -> None:
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = str(free.getsockname()[1])
        page = PAGES["docs/tutorial.md"].partition("\n## What next")[0]
        _install, *rest = blocks(page.replace(_PORT, port))
        for language, text, line in rest:
            if language == "yaml":
                (self.folder / "truehand.yaml").write_text(text)
            elif language == "sh":
                self._paste(text, line)
            else:
                self._compare(language, text)

    def output_of(self, words: str) -> str:
        return next(path for text, path in self.printed if words in text).read_text()

    def _paste(self, text: str, line: int) -> None:
        script, output, ended = (self._desktop.home / f"{line}.{kind}" for kind in ("sh", "out", "code"))
        script.write_text(text)
        output.touch()
        self.printed.append((text, output))
        print(
            f". {script} < /dev/null >> {output} 2>&1; echo $? > {ended}", file=self._shell.stdin, flush=True
        )
        if self._hurried and "truehand watch" in text:
            eventually_sync(lambda: "Following" in output.read_text())
            self._bring_the_schedule_forward()
        code = int(eventually_sync(lambda: ended.exists() and ended.read_text(), 150))
        assert code == (3 if "truehand try" in text else 0), f"{text}\n{output.read_text()}"

        if "mousepad diary.txt &" in text:
            search = ["xdotool", "search", "--sync", "--onlyvisible", "--name", "diary.txt"]
            assert self._desktop.start(search).wait(60) == 0
        elif "truehand daemon" in text:
            log = self.folder / "daemon.log"
            eventually_sync(lambda: log.exists() and "daemon ready" in log.read_text())
        elif "zenity" in text:
            eventually_sync(lambda: "\nRemind me later\n" in output.read_text())
            eventually_sync(lambda: "dismissed" in (self.folder / "daemon.log").read_text())

    def _bring_the_schedule_forward(self) -> None:
        path, draft = self.folder / "truehand.yaml", self.folder / "draft"
        draft.write_text(path.read_text().replace("every 1m", "every 2s\n    overlap: queue"))
        draft.replace(path)

    def _compare(self, language: str, shown: str) -> None:
        """The page shows only a part of what was printed, and `…` stands for whatever varies."""
        output = self.printed[-1][1].read_text()
        if language == "json":
            printed = json.loads(next(line for line in output.splitlines() if line.startswith("{")))
            assert _part_like(json.loads(shown), printed) == json.loads(shown), output
            return
        for line in shown.splitlines():
            for piece in line.split("…"):
                assert " ".join(piece.split()) in " ".join(output.split()), output


def _part_like(pattern, whole):
    if not isinstance(pattern, dict):
        return whole
    return {key: _part_like(value, whole[key]) for key, value in pattern.items()}


# The popup shows only for a moment, in the middle of the screen, where the editor's page is white.
_CATCH_THE_POPUP = """
import sys, time
from PIL import ImageGrab
while not time.sleep(0.1):
    screen = ImageGrab.grab()
    if screen.getpixel((screen.width // 2, screen.height // 2)) not in ((0, 0, 0), (255, 255, 255)):
        screen.save(sys.argv[1])
"""


def _photograph_the_report(desktop: PrivateDesktop, reader: Reader) -> None:
    run_id, page = reader.output_of("truehand try").splitlines()[0].split()[-1], reader.folder / "report.html"
    camera = (
        "--headless",
        "--window-size=960,700",
        "--timeout=20000",
        f"--screenshot={page.with_suffix('.png')}",
    )
    for command in (
        [sys.executable, "-m", "truehand", "report", run_id, "--output", page],
        chromium_argv(page, desktop.home / "browser", *camera, app=False),
    ):
        assert desktop.start(command, cwd=reader.folder).wait(180) == 0


def remake_pictures() -> None:
    """Not as root, or the editor shows a warning."""
    with tempfile.TemporaryDirectory() as folder, PrivateDesktop((800, 560), Path(folder)) as desktop:
        reader = Reader(desktop, hurried=False)
        desktop.start([sys.executable, "-c", _CATCH_THE_POPUP, reader.folder / "popup.png"])
        reader.follow()
        _photograph_the_report(desktop, reader)
        for name, height in {"seen": 120, "report": 520, "popup": 350}.items():
            picture = Image.open(reader.folder / f"{name}.png").convert("RGB")
            left, top, right, _ = picture.getbbox()
            small = picture.crop((left, top, right, top + height)).quantize(64)
            small.save(ROOT / f"docs/tutorial/{name}.png", optimize=True)


if __name__ == "__main__":
    remake_pictures()
