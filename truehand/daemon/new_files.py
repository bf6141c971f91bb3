"""Telling which files in a folder are new and finished."""

from __future__ import annotations

import contextlib
import os
import time
import unicodedata
from collections.abc import Generator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

import watchfiles

from truehand.actors.files.times import born_ns

_UNFINISHED = (".crdownload", ".part", ".partial", ".download", ".tmp", ".aria2", ".!qb", ".opdownload")
_COARSEST_TIME = 2.0  # File systems date a folder's changes only this exactly.

_Changes = Generator[set[tuple[watchfiles.Change, str]], None, None]
Known = dict[str, list[int]]
"""Each file's inode, modification time and birth time, by name.

Without the last, whatever has that name is known: its job may have been at work on it.
"""


class NewFiles:
    """With nothing `known`, the files that are there at first are not new. Its methods block."""

    def __init__(
        self,
        folder: Path,
        globs: Sequence[str],
        quiet_for: float,
        known: Known | None,
        *,
        edits: bool = False,
    ) -> None:
        self.known = known
        """Replaced, never altered, whenever it changes."""
        self._folder = folder
        self._globs = [_folded(glob) for glob in globs]
        self._quiet_for = quiet_for
        self._edits = edits
        self._arriving: dict[str, tuple[tuple[int, int], float]] = {}
        self._listed: float | None = None
        self._in_hand: tuple[str, _Changes] | None = None

    def next(self) -> Path | None:
        """One new file that has stopped changing, which from now on is known. Call again after its job."""
        left = self._left_meanwhile()
        try:
            changed = self._folder.stat().st_mtime
            if changed == self._listed and not (self._arriving or self._edits):
                return None
            self._listed = changed if abs(time.time() - changed) > _COARSEST_TIME else None
            files = self._list()
        except OSError:  # An unmounted folder's files are not new when it comes back.
            self.known = {} if self.known is None else self.known
            return None
        known = self._still_known(files, left)
        now = time.monotonic()
        before, self._arriving = self._arriving, {}
        for name in sorted(files.keys() - known.keys(), key=lambda name: (files[name].st_mtime_ns, name)):
            look = (files[name].st_size, files[name].st_mtime_ns)
            self._arriving[name] = before[name] if name in before and before[name][0] == look else (look, now)
        ready = next((n for n, (_, since) in self._arriving.items() if now - since >= self._quiet_for), None)
        if ready:
            known[ready] = [files[ready].st_ino, files[ready].st_mtime_ns]
            changes = watchfiles.watch(
                self._folder,
                watch_filter=None,
                recursive=False,
                step=10,
                rust_timeout=1,
                yield_on_timeout=True,
            )
            _gathered(changes)  # The first call begins the watch.
            self._in_hand = (ready, changes)
        if known != self.known:
            self.known = known
        return self._folder / ready if ready else None

    def _left_meanwhile(self) -> str | None:
        """The last file's name, if that was free at any moment. A job that saves over it never frees it."""
        if self._in_hand is None:
            return None
        (name, changes), self._in_hand = self._in_hand, None
        with contextlib.closing(changes):
            gone = {Path(path).name for kind, path in _gathered(changes) if kind == watchfiles.Change.deleted}
        return name if name in gone else None

    def _still_known(self, files: dict[str, os.stat_result], left: str | None) -> Known:
        """A file that was edited or renamed where it lies is not new. Another one under its name is."""
        now = {
            name: [found.st_ino, found.st_mtime_ns, born_ns(self._folder / name, found) or 0]
            for name, found in files.items()
        }
        if self.known is None:
            return now
        unchanged = {tuple(each[:2]) for each in self.known.values()}

        def is_same(name: str, inode: int, modified: int, born: int) -> bool:
            if (inode, modified) in unchanged:
                return True
            match (self.known or {}).get(name):
                case [_, _]:
                    return name != left
                case [old_inode, old_modified, old_born]:  # Some disks number their files anew at each mount.
                    edited = (inode, born) == (old_inode, old_born)
                    return modified == old_modified or (edited and not self._edits)
            return False

        return {name: each for name, each in now.items() if is_same(name, *each)}

    def _list(self) -> dict[str, os.stat_result]:
        with os.scandir(self._folder) as listing:
            entries = {entry.name: entry for entry in listing}
        unfinished = {name for name in entries if name.lower().endswith(_UNFINISHED)}
        placeholders = {name.rpartition(".")[0] for name in unfinished}
        files = {}
        for name in entries.keys() - unfinished - placeholders:
            hidden = name.startswith((".", "~$"))
            if not hidden and any(fnmatchcase(_folded(name), glob) for glob in self._globs):
                with contextlib.suppress(OSError):
                    if entries[name].is_file(follow_symlinks=False):
                        # On Windows a listing has no inodes, and the old size of a file that is growing.
                        files[name] = os.lstat(entries[name])
        return files


def unwatched(folder: Path, globs: Sequence[str]) -> Known:
    """The files that are there now, and that these patterns do not match."""
    every, matching = (NewFiles(folder, each, 0, None) for each in (["*"], globs))
    every.next()
    matching.next()
    return {name: each for name, each in (every.known or {}).items() if name not in (matching.known or {})}


def _gathered(changes: _Changes) -> set[tuple[watchfiles.Change, str]]:
    try:
        return next(changes, set())
    except (OSError, RuntimeError):  # The system has no watch to spare, or a name is not Unicode.
        return set()


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
