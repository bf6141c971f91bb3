"""Installed programs by the names that their menu entries give them."""

from __future__ import annotations

import configparser
import os
import shlex
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

import platformdirs

from truehand.model.text import plain


def application(name: str) -> list[str] | None:
    """The command of the one desktop application with this name, in any language. It may block."""
    choices = applications(name)
    return choices[0] if len(choices) == 1 else None


def applications(name: str) -> list[list[str]]:
    """The commands of all that have this name, or else are of this kind, such as "text editor"."""
    by_name: list[list[str]] = []
    by_kind: list[list[str]] = []
    for entry in _entries():
        try:
            command = [word for word in shlex.split(entry.get("exec", "")) if not word.startswith("%")]
        except ValueError:
            continue
        if not command or not shutil.which(command[0]):
            continue
        if plain(name) == plain(Path(command[0]).name) and len(command) == 1:
            return [[Path(command[0]).name if shutil.which(Path(command[0]).name) else command[0]]]
        for key, found in (("name", by_name), ("genericname", by_kind)):
            names = {plain(value) for each, value in entry.items() if each.partition("[")[0] == key}
            if plain(name) in names and command not in found:
                found.append(command)
    return by_name or by_kind


def executable(name: str) -> list[str] | None:
    return next(([each] for each in (name, name.lower()) if shutil.which(each)), None)


def opener(path: Path) -> list[str]:
    """The command that opens a file or a folder in its usual program."""
    return [{"win32": "explorer", "darwin": "open"}.get(sys.platform, "xdg-open"), str(path)]


def _entries() -> Iterator[dict[str, str]]:
    folders = [platformdirs.user_data_dir(), *platformdirs.site_data_dir(multipath=True).split(os.pathsep)]
    for path in (
        each for folder in folders for each in sorted(Path(folder, "applications").glob("*.desktop"))
    ):
        parser = configparser.ConfigParser(interpolation=None, strict=False, delimiters=("=",))
        try:
            parser.read(path, "utf-8")
            entry = dict(parser["Desktop Entry"])
        except (configparser.Error, KeyError, UnicodeDecodeError):
            continue
        if "true" not in (entry.get("terminal"), entry.get("hidden"), entry.get("nodisplay")):
            yield entry
