"""Has a host build each plan, and captures the screen.

A host is given a look, a scale and a size. It reads one plan from each line of its input, and answers with
a line of JSON: the window's box and the controls, in the screen's pixels.
"""

import json
import os
import subprocess
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any
from unittest import mock

import mss
import numpy as np

from training.samples import save
from training.scenes.plans import Plan
from truehand.app.sandbox import PrivateDesktop

_HOSTS = Path(__file__).with_name("hosts")
_SIZE = (960, 680)

Job = tuple[str, str, float, Sequence[int]]
"""A toolkit, a look, a scale and the seeds of the windows."""


def capture(folder: Path, jobs: Iterable[Job]) -> None:
    with (
        PrivateDesktop((1200, 900), accessibility=False) as desktop,
        mock.patch.dict(os.environ, XAUTHORITY=desktop.env["XAUTHORITY"]),
        mss.MSS(display=desktop.env["DISPLAY"]) as screen,
    ):
        desktop.start(["xdotool", "mousemove", "1199", "899"]).wait()
        for toolkit, look, scale, seeds in jobs:
            size = [round(side / scale) for side in _SIZE]
            argv = [*_command(toolkit, desktop, folder.with_name("wine")), look, *map(str, (scale, *size))]
            with desktop.start(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as host:
                for seed in seeds:
                    print(Plan(seed).xml(*size), file=host.stdin, flush=True)
                    if not (line := host.stdout.readline()):
                        log = (desktop.home.parent / "desktop.log").read_text()
                        raise RuntimeError(f"The {toolkit} host ended with the look {look}:\n{log[-1500:]}")
                    answer = json.loads(line)
                    controls = [_placed(control, answer["window"]) for control in answer["controls"]]
                    save(
                        folder / f"{toolkit}-{look.replace(':', '-')}-{seed}",
                        _settled(screen, answer["window"]),
                        controls,
                    )


def _command(toolkit: str, desktop: PrivateDesktop, wine: Path) -> list[str]:
    home = desktop.home
    if toolkit == "wine":
        if not (wine / "python").exists():
            python = ["--platform", "win-64", "-c", "conda-forge", "python=3.11"]
            subprocess.run(["micromamba", "create", "-qy", "-p", wine / "python", *python], check=True)
        settings = [
            f"WINEPREFIX={wine}/prefix",
            "WINEDEBUG=-all",
            "WINEDLLOVERRIDES=mscoree,mshtml,winemenubuilder.exe=",
        ]
        piped = ["bash", "-c", 'exec "$@" 2> >(cat >&2)', "bash"]  # Under Wine, Python refuses the log file.
        return [*piped, "env", *settings, "wine", f"{wine}/python/python.exe", str(_HOSTS / "wine_host.py")]
    if toolkit != "swing":
        return ["/usr/bin/python3", str(_HOSTS / f"{toolkit}_host.py")]
    if not (home / "SwingHost.class").exists():
        subprocess.run(["javac", "-d", home, _HOSTS / "SwingHost.java"], check=True)
    return ["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", str(home), "SwingHost"]


def _settled(screen: Any, window: list[int]) -> np.ndarray:
    x, y, width, height = window
    before = None
    for _ in range(10):
        time.sleep(0.08)
        pixels = np.asarray(screen.grab((x, y, x + width, y + height)))
        if np.array_equal(pixels, before):
            break
        before = pixels
    return pixels[..., :3]


def _placed(control: dict[str, Any], window: list[int]) -> dict[str, Any]:
    x, y, width, height = control["box"]
    left, top = x - window[0], y - window[1]
    shown = min(width, window[2] - left) * min(height, window[3] - top)
    cut = shown < (0.3 if control["role"] in ("list", "table") else 0.85) * width * height
    return control | {
        "box": [left, top, left + width, top + height],
        "optional": cut or control.get("optional", False),
    }
