"""Installs each peer in a throwaway environment, and times it on the scene."""

import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from statistics import median

from benchmarks.seeing.scene import LABEL, BusyDesktop
from truehand.model.geometry import PixelBox

_HERE = Path(__file__).parent
_INSTALL = {
    "pyautogui": ["uv venv pyautogui", "uv pip install -p pyautogui pyautogui pillow opencv-python-headless"],
    "rpa": ["uv venv rpa", "uv pip install -p rpa rpaframework rpaframework-recognition"],
    "sikuli": ["uv pip install --no-deps --target sikuli robotframework-SikuliLibrary"],
    "java": ["micromamba create -y -p ./java -c conda-forge openjdk=17 tesseract=4.1"],
}


def install(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, commands in _INSTALL.items():
        for command in [] if (folder / name).exists() else commands:
            subprocess.run(command.split(), cwd=folder, check=True)


def measure(scene: BusyDesktop, folder: Path) -> dict[str, dict[str, float | None]]:
    """Median seconds for each kind of work and each peer; None where it found the wrong place."""
    script = _HERE / "peer.py"
    commands = {
        "PyAutoGUI": [folder / "pyautogui/bin/python", "-P", script, "pyautogui"],
        "pytesseract": [sys.executable, "-P", script, "pytesseract"],
        "rapidocr": [sys.executable, "-P", script, "rapidocr"],
        "RPA.Desktop": [folder / "rpa/bin/python", "-P", script, "rpa"],
        "SikuliX": [
            folder / "java/bin/java",
            f"-Djna.library.path={folder / 'java/lib'}",
            f"-Duser.home={scene.desktop.home}",
            f"--class-path={folder / 'sikuli/SikuliLibrary/lib/SikuliLibrary.jar'}",
            _HERE / "Sikuli.java",
        ],
    }
    results: dict[str, dict[str, float | None]] = defaultdict(dict)
    for peer, command in commands.items():
        print(f"Timing {peer}", file=sys.stderr)
        # A hovered or focused button no longer looks like its picture.
        scene.ask("reset")
        scene.desktop.start(["xdotool", "mousemove", "0", "0"]).wait()
        environment = scene.desktop.env | {"OMP_THREAD_LIMIT": "1"}  # Tesseract is faster so
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        process = scene.desktop.start([*command, scene.template, LABEL], env=environment, text=True, **pipes)
        output, errors = process.communicate(timeout=300)
        if process.returncode:
            print(f"{peer} failed: {errors.strip()[-600:]}", file=sys.stderr)
        samples = [json.loads(line) for line in output.splitlines() if line.startswith('{"work"')]
        for work in {sample["work"] for sample in samples}:
            own = [sample for sample in samples if sample["work"] == work]
            points = [PixelBox(*sample["point"], 1, 1) for sample in own if sample["point"]]
            right = all(scene.button.encloses(point) for point in points)
            results[work][peer] = median(sample["seconds"] for sample in own) if right else None
    return results
