"""Locales and npm packages for the scenes, made once and kept in the user's cache."""

import subprocess
from pathlib import Path

import platformdirs
from filelock import FileLock

_UNPACK = 'tar -xzf "$(npm pack --silent --ignore-scripts "$0")" --strip-components=1'


def locale(language: str) -> Path:
    """A folder for LOCPATH, so that the system's own locales stay as they are."""
    return _made(language, ["localedef", "-i", language, "-f", "UTF-8", f"./{language}.UTF-8"])


def npm(packages: list[str]) -> dict[str, Path]:
    """The folder of each package, which is written NAME@VERSION. What it depends on is not fetched."""
    return {one.rpartition("@")[0]: _made(one, ["sh", "-c", _UNPACK, one]) for one in packages}


def _made(name: str, command: list[str]) -> Path:
    folder = platformdirs.user_cache_path("truehand-field") / name
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".lock"):
        if not (folder / "made").exists():
            subprocess.run(command, cwd=folder, check=True)
            (folder / "made").touch()
    return folder
