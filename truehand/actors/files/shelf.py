"""A destination folder as it will be once the moves planned so far are made."""

from __future__ import annotations

import os
import stat
import sys
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import takewhile

from truehand.actors.files import disk, names
from truehand.actors.files.volumes import nearest_existing
from truehand.model.moves import Move


class Shelf:
    def __init__(self, folder: str, leaving: Collection[str], check: disk.Check, spare: int = 0) -> None:
        """`leaving` are files that the step may take away; `spare` is room to leave in every name."""
        self._base = os.path.join(folder, "")
        self._leaving = leaving
        self._check = check
        self._limit = disk.name_limit(nearest_existing(folder)) - spare
        self._exists = os.path.isdir(folder)
        self._promised: set[str] = set()
        self._variants: dict[str, Iterator[str]] = {}
        self._read: dict[str, str] = {}

    def taken(self, name: str) -> bool:
        return self._taken(names.fitted(name, self._limit))

    def reserve(self, name: str) -> str:
        """The path of the first free variant of the name."""
        free = names.fitted(name, self._limit)
        if self._taken(free):
            variants = self._variants.setdefault(name, names.variants(name, self._limit))
            free = names.first_free(variants, self._taken)
        self.promise(free)
        return self._base + free

    def promise(self, name: str) -> None:
        self._promised.add(_same_file(name))

    def reserve_together(self, name: str, companions: Callable[[str], Collection[str]]) -> str:
        """`reserve`, for a variant under which the names of the file's companions are free too."""
        variants = names.variants(name, self._limit)
        free = names.first_free(variants, lambda each: any(map(self.taken, (each, *companions(each)))))
        return self.reserve(free)

    def earlier_copies(self, move: Move, name: str) -> Iterator[str]:
        """The same content under this name, or under one that a conflict gave it."""
        paths = (self._base + variant for variant in names.variants(name, self._limit))
        for path in takewhile(os.path.lexists, paths):
            there = disk.stamp_of(path)
            if there and there.size == move.stamp.size:
                self._hash(move)
                with suppress(OSError):
                    if disk.holds(path, move, self._check):
                        yield path

    def twin(self, move: Move) -> str | None:
        """A file here with the same content, under any name. Only files of equal size are ever read."""
        unread = self._unread.get(move.stamp.size)
        if unread is None or move.stamp.size == 0:
            return None
        wanted = self._hash(move)
        while wanted not in self._read and unread:
            content, path = unread.pop()
            with suppress(OSError):
                self._read.setdefault(disk.digest_of(content, self._check), path)
        return self._read.get(wanted)

    def expect(self, move: Move) -> None:
        """Count a planned arrival among the files that others may be twins of."""
        unread = self._unread[move.stamp.size]
        if move.digest:
            self._read.setdefault(move.digest, move.target)
        else:
            unread.append((move.source, move.target))

    @cached_property
    def _unread(self) -> dict[int, list[tuple[str, str]]]:
        """By size: where each file's content is now, and where it will be."""
        sizes = defaultdict(list)
        with suppress(OSError):
            for name in os.listdir(self._base):
                self._check()
                path = self._base + name
                if path in self._leaving or name.startswith(disk.SCRATCH_PREFIX) or names.unfinished(name):
                    continue
                if (found := disk.stamp_of(path)) and stat.S_ISREG(found.mode):
                    sizes[found.size].append((path, path))
        return sizes

    def _hash(self, move: Move) -> str:
        move.digest = move.digest or disk.digest_of(move.source, self._check)
        return move.digest

    def _taken(self, name: str) -> bool:
        if _same_file(name) in self._promised:
            return True
        return self._exists and (os.path.lexists(self._base + name) or _same_file(name) in self._logged)

    @cached_property
    def _logged(self) -> set[str]:
        """The names that a database's log waits for. SQLite would replay it into whatever took one."""
        with suppress(OSError):
            logs = (name for name in os.listdir(self._base) if name.endswith(("-wal", "-journal")))
            return {_same_file(name.rpartition("-")[0]) for name in logs}
        return set()


def _same_file(name: str) -> str:
    """Equal for the names that the system's usual disks take for one."""
    return name if sys.platform == "linux" else names.folded(name)
