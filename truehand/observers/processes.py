"""Which programs are running, and how one ended."""

from __future__ import annotations

import os
import sys
import time
from contextlib import suppress
from pathlib import Path, PurePath

import psutil


def is_running(pid: int) -> bool:
    with suppress(psutil.Error):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


def was_killed(pid: int) -> bool:
    """Whether the process is known to have died of a signal. Linux tells until its parent asks."""
    if sys.platform == "win32":
        return _died_of_an_exception(pid)
    with suppress(OSError, ValueError, IndexError):
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        return fields[0] == "Z" and int(fields[49]) & 0x7F != 0
    return False


def _died_of_an_exception(pid: int) -> bool:
    """Windows tells for as long as a handle is open, and the desktop keeps one for each window's program."""
    if sys.platform == "win32":
        import _winapi

        with suppress(OSError):
            handle = _winapi.OpenProcess(0x1000, False, pid)  # PROCESS_QUERY_LIMITED_INFORMATION
            try:
                return 0x80000000 <= _winapi.GetExitCodeProcess(handle) < 0xF0000000
            finally:
                _winapi.CloseHandle(handle)
    return False


def age(pid: int) -> float | None:
    """In seconds."""
    with suppress(psutil.Error):
        return time.time() - psutil.Process(pid).create_time()
    return None


def command_line(pid: int) -> list[str]:
    with suppress(psutil.Error):
        return psutil.Process(pid).cmdline()
    return []


def descends_from(pid: int, ancestor: int) -> bool:
    """A launched program leads its own session, which its children keep even after it has left."""
    with suppress(psutil.Error, OSError):
        if pid == ancestor or (hasattr(os, "getsid") and os.getsid(pid) == ancestor):
            return True
        return any(parent.pid == ancestor for parent in psutil.Process(pid).parents())
    return False


def named(name: str) -> list[int]:
    """Processes of the program, or of an interpreter running the script, with this name."""
    wanted = {name.casefold(), f"{name}.exe".casefold()}
    found = []
    for process in psutil.process_iter(["name", "cmdline", "status"]):
        info = process.info
        words = info["cmdline"] or []
        interpreted = (info["name"] or "").startswith(
            ("python", "sh", "bash", "perl", "ruby", "node", "wish")
        )
        names = [info["name"] or "", *(PurePath(word).name for word in words[: 2 if interpreted else 1])]
        if info["status"] != psutil.STATUS_ZOMBIE and wanted & {each.casefold() for each in names}:
            found.append(process.pid)
    return found
