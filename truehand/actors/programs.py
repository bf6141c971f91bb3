"""Starts other programs from an argument list, never through a shell."""

from __future__ import annotations

import asyncio
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from truehand.model.errors import TruehandError

_OUTPUT_KEPT = 64 * 1024
_MEANS_SOMETHING_TO_CMD = re.compile(r'[&|<>^%!"\r\n]')
_WINDOWS_PROGRAMS = (".com", ".exe", ".bat", ".cmd")
_APP_PATHS = r"Software\Microsoft\Windows\CurrentVersion\App Paths"


@dataclass(frozen=True, slots=True)
class Ended:
    code: int | None
    """None if it was stopped at the timeout."""
    output: str
    errors: str


def resolve(arguments: Sequence[str], folder: Path) -> list[str]:
    """The arguments with the program's full path, and `~/` expanded."""
    words = [str(Path(word).expanduser()) if word.startswith("~/") else word for word in arguments]
    if sys.getfilesystemencoding() == "ascii":  # as under cron; UTF-8 is what programs will expect
        words = [os.fsdecode(word.encode(errors="surrogateescape")) for word in words]
    local = Path(words[0]).name != words[0]
    wanted = str(folder / words[0]) if local else words[0]
    program = _find_on_windows(wanted) if sys.platform == "win32" else shutil.which(wanted)
    if program is None or any("\0" in word for word in words):
        raise TruehandError(
            f'The program "{arguments[0]}" was not found, or cannot be run.',
            "Install it, or give its full path.",
        )
    if sys.platform == "win32":
        check_batch_arguments(program, words[1:])
    return [program, *words[1:]]


def check_batch_arguments(program: str, arguments: Sequence[str]) -> None:
    """Windows runs a batch file through cmd.exe, for which no quoting keeps an argument text."""
    if program.rstrip(". ").lower().endswith((".bat", ".cmd")):
        for found in filter(None, map(_MEANS_SOMETHING_TO_CMD.search, arguments)):
            raise TruehandError(
                f"An argument for the batch file {program} holds {found[0]!r}, which cmd.exe would act on.",
                "Run the program that the batch file starts.",
            )


def _find_on_windows(wanted: str) -> str | None:
    """As the Run dialog does: any of the usual suffixes, then programs that registered their name."""
    suffixes = [""] if wanted.lower().endswith(_WINDOWS_PROGRAMS) else _WINDOWS_PROGRAMS
    # Not `which`, which would look in the current folder first.
    folders = [each.strip('"') for each in os.get_exec_path() if each]
    places = [Path(wanted)] if Path(wanted).is_absolute() else [Path(each, wanted) for each in folders]
    for candidate in (f"{place}{suffix}" for place in places for suffix in suffixes):
        if os.path.lexists(candidate) and not Path(candidate).is_dir():
            return candidate
    if sys.platform == "win32":
        import winreg

        key = rf"{_APP_PATHS}\{wanted.lower().removesuffix('.exe')}.exe"
        for hive in (winreg.HKEY_CURRENT_USER, winreg.HKEY_LOCAL_MACHINE):
            with suppress(OSError), winreg.OpenKey(hive, key) as entry:
                path = os.path.expandvars(str(winreg.QueryValueEx(entry, "")[0])).strip('"')
                if Path(path).is_file():
                    return path
    return None


def start_program(arguments: Sequence[str], folder: Path) -> subprocess.Popen[bytes]:
    """Start a program that outlives Truehand."""
    apart: dict[str, Any]
    if sys.platform == "win32":  # A console program gets a window, and reads and writes there.
        apart = {"creationflags": subprocess.CREATE_NEW_CONSOLE}
    else:
        apart = {
            "start_new_session": True,
            **dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL),
        }
    try:
        return subprocess.Popen(resolve(arguments, folder), cwd=folder, env=_environment(), **apart)
    except OSError as error:
        raise TruehandError(f'"{arguments[0]}" could not be started: {error.strerror}.') from error


async def run_program(arguments: Sequence[str], folder: Path, timeout: float) -> Ended:
    """Run a program to its end. A timeout or a cancellation ends it and its children."""
    pipe = subprocess.PIPE
    try:
        process = await asyncio.create_subprocess_exec(
            *resolve(arguments, folder),
            cwd=folder,
            env=_environment(),
            stdin=subprocess.DEVNULL,
            stdout=pipe,
            stderr=pipe,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except OSError as error:
        raise TruehandError(f'"{arguments[0]}" could not be started: {error.strerror}.') from error
    output, errors = bytearray(), bytearray()
    draining = asyncio.gather(_drain(process.stdout, output), _drain(process.stderr, errors))
    try:
        # `wait` would also wait for any background child that keeps the pipes open.
        with suppress(TimeoutError):
            async with asyncio.timeout(timeout):
                while process.returncode is None:
                    await (
                        asyncio.sleep(0.005) if draining.done() else asyncio.wait([draining], timeout=0.05)
                    )
        code = process.returncode
        await asyncio.wait([draining], timeout=0.1)
    finally:
        if process.returncode is None:
            _kill_tree(process.pid)
        draining.cancel()
        await asyncio.gather(draining, return_exceptions=True)
    return Ended(code, _text(output), _text(errors))


def _text(output: bytearray) -> str:
    if sys.platform == "win32":  # Its own programs write in the console's code page, such as GBK.
        try:
            return output.decode()
        except UnicodeDecodeError:
            return output.decode("oem", "replace")
    return output.decode(errors="replace")


async def _drain(stream: asyncio.StreamReader | None, kept: bytearray) -> None:
    while stream and (chunk := await stream.read(_OUTPUT_KEPT)):
        kept += chunk
        del kept[:-_OUTPUT_KEPT]


def _kill_tree(pid: int) -> None:
    with suppress(psutil.Error):
        parent = psutil.Process(pid)
        for process in (*parent.children(recursive=True), parent):
            with suppress(psutil.Error):
                process.kill()


def _environment() -> dict[str, str]:
    private = ("TRUEHAND_SECRET_", "NOTIFY_SOCKET", "WATCHDOG_")
    return {name: value for name, value in os.environ.items() if not name.startswith(private)}
