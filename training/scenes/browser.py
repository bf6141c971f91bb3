"""Shows the pages of `web` in Chromium or Firefox, and captures the screen when a page asks."""

import json
import os
import re
import shutil
import subprocess
import threading
import time
from collections.abc import Sequence
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from unittest import mock

import mss
import numpy as np

from tests.support.programs import chromium_argv
from training.samples import save
from training.scenes.plans import TEXT_LIKE, WORDS
from truehand.app.sandbox import PrivateDesktop

_WEB = Path(__file__).with_name("web")
_SIZE = (1152, 776)
_SIGNAL_ROWS = 8
_FIREFOX = {
    "browser.aboutwelcome.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "termsofuse.bypassNotification": True,
    "browser.translations.enable": False,
    "security.insecure_field_warning.contextual.enabled": False,
    "signon.rememberSignons": False,
    "widget.gtk.overlay-scrollbars.enabled": False,
}


def install(folder: Path) -> Path:
    """The component libraries, in `folder`."""
    if not (folder / "node_modules").exists():
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copy(_WEB / "package.json", folder)
        subprocess.run(["npm", "install", "--ignore-scripts", "--legacy-peer-deps"], cwd=folder, check=True)
    return folder / "node_modules"


def _icons(modules: Path) -> dict[str, list[str]]:
    """Without those that look like a character or a tick box."""

    def named(sheet: str, pattern: str) -> list[str]:
        names = re.findall(pattern, (modules / sheet).read_text())
        return [name for name in names if not TEXT_LIKE.search(name)]

    silk = sorted((modules / "famfamfam-silk/dist/png").glob("*.png"))
    return {
        "bi": named("bootstrap-icons/font/bootstrap-icons.css", r"\.bi-([\w-]+)::before"),
        "ri": named("remixicon/fonts/remixicon.css", r"\.ri-([\w-]+):before"),
        "fa": named("@fortawesome/fontawesome-free/css/fontawesome.css", r"\.fa-([\w-]+) \{\s+--fa:"),
        "picture": [f"/npm/{path.relative_to(modules)}" for path in silk if not TEXT_LIKE.search(path.stem)],
    }


def capture(
    folder: Path, modules: Path, browser: str, scale: float, jobs: Sequence[tuple[str, Sequence[int]]]
) -> None:
    """Each job is a kit and the seeds of its pages."""
    shared = {"words": WORDS, "icons": _icons(modules)}
    waiting, finished, kit = list(jobs), threading.Event(), ""

    class Handler(SimpleHTTPRequestHandler):
        def translate_path(self, path: str) -> str:
            self.directory = str(modules if path.startswith("/npm/") else _WEB)
            return super().translate_path(path.removeprefix("/npm"))

        def do_GET(self) -> None:
            nonlocal kit
            if self.path != "/job":
                super().do_GET()
            elif waiting:
                kit, seeds = waiting.pop(0)
                self._answer({"kit": kit, "seeds": list(seeds), **shared})
            else:
                finished.set()

        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers["Content-Length"]))
            if self.path == "/error":
                print(kit, body.decode())
            else:
                shot = json.loads(body)
                if (pixels := _grab(desktop.env["DISPLAY"], shot["signal"])) is not None:
                    save(folder / f"{kit}-{browser}-{shot['number']}", pixels, shot["controls"])
            self._answer({})

        def _answer(self, value: object) -> None:
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(value).encode())

        def log_message(self, *_: object) -> None:
            pass

    with (
        PrivateDesktop(_SIZE, accessibility=False) as desktop,
        ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server,
        mock.patch.dict(os.environ, XAUTHORITY=desktop.env["XAUTHORITY"]),
    ):
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/index.html"
        desktop.start(_argv(browser, url, desktop.home / "profile", scale))
        if not finished.wait(120 + 10 * sum(len(seeds) for _, seeds in jobs)):
            raise TimeoutError(f"{browser} stopped at the kit {kit}")
        server.shutdown()


def _argv(browser: str, url: str, profile: Path, scale: float) -> list[str]:
    if browser == "chromium":
        argv = chromium_argv(url, profile, "--kiosk", f"--force-device-scale-factor={scale}", app=False)
        return [part for part in argv if "accessibility" not in part]
    profile.mkdir()
    settings = _FIREFOX | {"layout.css.devPixelsPerPx": str(scale)}
    lines = (f'user_pref("{name}", {json.dumps(value)});\n' for name, value in settings.items())
    (profile / "user.js").write_text("".join(lines))
    return ["firefox-esr", "--kiosk", "--profile", str(profile), url]


def _grab(display: str, signal: list[int]) -> np.ndarray | None:
    width, height = _SIZE
    with mss.MSS(display=display) as screen:
        for _ in range(150):
            time.sleep(0.02)
            if list(screen.grab((40, height - 3, 41, height - 2)).pixel(0, 0)) == signal:
                return np.asarray(screen.grab((0, 0, width, height - _SIGNAL_ROWS)))[..., :3]
    return None
