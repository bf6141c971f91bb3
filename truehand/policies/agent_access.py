"""Which programs and paths an agent may name."""

from __future__ import annotations

import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import PurePath, PureWindowsPath

_SYSTEM = ("/proc", "/sys", "/dev", "/etc", "/run/user")
_OPTION = ("-", "/") if sys.platform == "win32" else ("-",)
_CONFIGURATIONS = ("truehand.yaml", "truehand.yml")


def allows_program(allowed: Sequence[Sequence[str]], words: Sequence[str]) -> bool:
    """The program is named exactly, and each argument fits its pattern."""
    return any(
        len(entry) == len(words) and entry[0] == words[0] and all(map(_fits, words[1:], entry[1:]))
        for entry in allowed
    )


def _fits(word: str, pattern: str) -> bool:
    """A wildcard never stands for an option, or for a way out of a folder."""
    slips = (word.startswith(_OPTION) and not pattern.startswith(_OPTION)) or ".." in re.split(
        r"[/\\=]", word
    )
    return word == pattern or (fnmatchcase(word, pattern) and not slips)


@dataclass(frozen=True, slots=True)
class AllowedPaths:
    """Every path here has its links resolved."""

    folders: Sequence[PurePath] | None
    """None is everywhere but the system's folders and the hidden ones at home, where keys are kept."""
    own: Sequence[PurePath]
    """Truehand's configuration and state."""
    base_dir: PurePath
    home: PurePath
    system: str = sys.platform

    def may_read(self, path: PurePath) -> bool:
        if self.system == "win32" and any(":" in part for part in path.parts[1:]):
            return False  # `truehand.yaml::$DATA` is the file too.
        given, path, home = path, self._folded(path), self._folded(self.home)
        if path.name in _CONFIGURATIONS or any(path.is_relative_to(self._folded(own)) for own in self.own):
            return False
        if self.folders is not None:
            return any(map(given.is_relative_to, self.folders))
        at_home = path.relative_to(home).parts if path.is_relative_to(home) else ()
        return not any(part.startswith(".") for part in at_home) and not self._is_the_systems(path, home)

    def _is_the_systems(self, path: PurePath, home: PurePath) -> bool:
        if self.system == "win32":  # A path that starts with two backslashes can name any place again.
            top = PureWindowsPath(path.anchor)
            closed = [home / "appdata", top / "windows", top / "programdata"]
            return path.drive.startswith("\\") or any(map(path.is_relative_to, closed))
        apple = [home / "library", "/library", "/system", "/private/etc"] if self.system == "darwin" else []
        return any(path.is_relative_to(str(each)) for each in (*_SYSTEM, *apple))

    def _folded(self, path: PurePath) -> PurePath:
        """Only Linux takes names that differ in case for different files."""
        return path if self.system == "linux" else type(path)(str(path).casefold())

    def may_rearrange(self, folder: PurePath, *, deep: bool = False) -> bool:
        """Not where a file could be made into, or taken for, a configuration or a login script."""
        kept = [self.base_dir, *self.own, *([self.home] if self.folders is None else [])]
        kept, place = [*map(self._folded, kept)], self._folded(folder)
        endangers = any(each.is_relative_to(place) for each in kept) if deep else place in kept
        return self.may_read(folder) and not endangers
