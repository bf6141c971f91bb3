"""The whole report: which system this is, `doctor`'s usual checks, and then the jobs."""

from __future__ import annotations

import locale
import os
import platform
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from truehand.app.doctor import examine
from truehand.app.self_test.trial import self_test
from truehand.config import Configuration, load
from truehand.model.checks import Check
from truehand.model.errors import TruehandError

_LIBRARIES = ("onnxruntime", "rapidocr", "opencv-python-headless", "mss")
_JOBS_NEED = {"display", "ocr"}


async def report(path: Path | None) -> AsyncIterator[Check]:
    """It is meant to be shared, so the home folder, which bears the user's name, is written as `~`."""
    async for check in _checks(path):
        suggestion = check.suggestion and _without_home(check.suggestion)
        yield replace(check, message=_without_home(check.message), suggestion=suggestion)


async def _checks(path: Path | None) -> AsyncIterator[Check]:
    libraries = ", ".join(f"{name} {_version(name)}" for name in _LIBRARIES)
    python = platform.python_version()
    yield Check("versions", "ok", f"Truehand {_version('truehand')}, Python {python}, {libraries}.")
    yield Check("system", "ok", f"{_system()}.")
    working = set()
    async for check in examine(path):
        yield check
        if check.level == "ok":
            working.add(check.name)
    if not working >= _JOBS_NEED:
        yield Check("self-test", "problem", "It needs the display and OCR.", "Mend what is listed above.")
        return
    configuration = Configuration()
    with suppress(TruehandError):  # It has been reported.
        configuration = load(path)
    async for check in self_test(configuration):
        yield check


def _version(package: str) -> str:
    """A broken install is when the report is needed most."""
    try:
        return version(package)
    except PackageNotFoundError:
        return "(not installed)"


def _system() -> str:
    facts = [platform.platform(), platform.machine(), locale.getlocale()[0]]
    with suppress(OSError):
        facts.insert(0, platform.freedesktop_os_release()["PRETTY_NAME"])
    facts += [os.environ.get("XDG_CURRENT_DESKTOP"), os.environ.get("XDG_SESSION_TYPE")]
    return ", ".join(filter(None, facts))


def _without_home(text: str) -> str:
    home = Path.home()
    return text.replace(f"{home}{os.sep}", f"~{os.sep}") if home.name else text
