"""Opens the PP-OCR models that come with rapidocr."""

from __future__ import annotations

import ctypes
import importlib.util
import subprocess
import sys
import tempfile
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from truehand.model.errors import TruehandError
from truehand.observers.networks import open_network, runtime

LINE_HEIGHT = 32


def open_recogniser() -> Any:
    """The model expects lines 48 pixels high. Screen text reads as well at 32, in 70% of the time.

    The changed model is made once, and kept in the user's cache folder.
    """
    runtime()  # If it cannot be loaded, neither can onnx, and that would be blamed.
    source = _path("PP-OCRv6_rec_small.onnx")
    kept = user_cache_path("truehand") / f"{source.stem}-rapidocr-{version('rapidocr')}-{LINE_HEIGHT}.onnx"
    with suppress(Exception):  # It is missing or damaged. onnxruntime's errors have no class in common.
        return open_network(str(kept))
    model = _lowered(source)
    with suppress(OSError):  # a home folder that cannot be written only makes each start slower
        kept.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=kept.parent) as folder:
            Path(folder, kept.name).write_bytes(model)
            Path(folder, kept.name).replace(kept)
    return open_network(model)


def _lowered(source: Path) -> bytes:
    program = [sys.executable, "-P", str(Path(__file__).with_name("line_height.py"))]
    done = subprocess.run([*program, str(source), str(LINE_HEIGHT)], capture_output=True, timeout=300)
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise TruehandError(
            f"The OCR model could not be prepared: {cause}", "Reinstall the rapidocr and onnx packages."
        )
    return done.stdout


def release_memory() -> None:
    """glibc keeps what a model or a large reading freed, some 60 MB, unless it is asked."""
    with suppress(OSError, AttributeError):
        ctypes.CDLL("libc.so.6").malloc_trim(0)


def open_detector() -> Any:
    return open_network(str(_path("PP-OCRv6_det_small.onnx")))


def _path(name: str) -> Path:
    package = importlib.util.find_spec("rapidocr")  # importing it would load much that is not needed
    path = Path(package.origin).parent / "models" / name if package and package.origin else None
    if path is None or not path.is_file():
        raise TruehandError(f"The OCR model {name} is missing.", "Reinstall the rapidocr package.")
    return path
