"""Chooses the files of a folder that a step applies to, and says why others must stay."""

from __future__ import annotations

import fnmatch
import os
import re
import stat
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from truehand.actors.files import companions, disk, names
from truehand.actors.files.faults import blame
from truehand.actors.files.rules import Rules
from truehand.actors.files.work import Work
from truehand.model.moves import Move, Stamp

_WATCH = 1.0  # however short `quiet_for` is, a file must have been still for this long
_CLOCK_SKEW = 60.0


@dataclass(frozen=True, slots=True)
class _Folder:
    base: str
    """Its path, with a separator at the end."""
    below: str
    awaited: dict[str, bool]
    locks: dict[str, str]


class Scan:
    def __init__(self, root: str, rules: Rules, work: Work) -> None:
        self.ignored: list[tuple[str, str]] = []
        """The files that the filters did not ask for, each with the reason."""
        self._root = root
        self._mode = rules.mode
        self._filters = filters = rules.filters
        self._work = work
        self._now = time.time()
        self._settled = filters.settled and os.path.realpath(filters.settled)
        self._wanted = _matcher(filters.match)
        self._excluded = _matcher(filters.exclude)
        self._wanted_hidden = _matcher(tuple(glob for glob in filters.match if glob.startswith(".")))

    def files(self, *, only: str | None, avoid: str | None) -> list[Move]:
        """A move with no target yet for each file, or for the `only` one; `avoid` is not entered.

        A file's companions come directly after it.
        """
        moves: list[Move] = []
        folders = [self._root]
        while folders:
            folder = folders.pop()
            if folder == avoid and folder != self._root:
                continue
            try:
                moves += self._folder(folder, only, folders)
            except OSError as error:
                if folder == self._root:
                    raise
                moves.append(blame(Move(action="move", source=folder), error))
        self._watch([move for move in moves if move.open])
        return moves

    def _folder(self, folder: str, only: str | None, folders: list[str]) -> Iterator[Move]:
        listing = sorted(os.listdir(folder))
        base = os.path.join(folder, "")
        below = base[len(os.path.join(self._root, "")) :].replace(os.sep, "/")
        locks = {} if self._mode == "copy" else companions.locks(listing)
        here = _Folder(base, below, names.awaited(listing), locks | {lock: lock for lock in locks.values()})
        groups = self._groups(here, listing, only)
        led = {name for group in groups.values() for name in group}
        for name in (name for name in (listing if only is None else [only]) if name not in led):
            self._work.check()
            quiet_for = 0 if base + name == self._settled else self._filters.quiet_for
            move = self._file(here, name, only, folders, quiet_for)
            others = (base + other for other in groups.get(name, ()))
            following = [each for path in others for each in self._companion(path, quiet_for)]
            if move is None:
                self.ignored += [(each.source, "with_companion") for each in following]
                continue
            for each in following:
                each.lead = move
            yield from (move, *following)

    def _groups(self, here: _Folder, listing: list[str], only: str | None) -> dict[str, list[str]]:
        """Each file's companions. One that the step names apart from its file is taken or left by itself."""
        if not self._filters.companions:
            return {}

        def is_folder(name: str) -> bool:
            return os.path.isdir(here.base + name) and not os.path.islink(here.base + name)

        groups = defaultdict(list)
        for name, lead in companions.leads(listing, is_folder).items():
            deep = self._filters.recursive and is_folder(name)
            named = name == only or deep or self._wanted(name, here.below)
            apart = named and (name == only or not self._wanted(lead, here.below))
            if not apart and not self._excluded(name, here.below):
                groups[lead].append(name)
        return groups

    def _file(
        self, here: _Folder, name: str, only: str | None, folders: list[str], quiet_for: float
    ) -> Move | None:
        path, unwanted = here.base + name, self._unwanted(name, here.below)
        if names.reserved(name):  # Made elsewhere. Here, this path leads to a device or another file.
            return None if unwanted else Move(action="move", source=path, state="left", reason="bad_name")
        stamp = disk.stamp_of(path)
        if stamp is None or name.startswith(disk.SCRATCH_PREFIX):
            return None
        hidden = name.startswith(".") or (sys.platform != "linux" and disk.marked_hidden(path))
        hidden = hidden and not (self._filters.hidden or only)
        if stat.S_ISDIR(stamp.mode):
            skipped = hidden or unwanted == "excluded" or names.unfinished(name) or name == "lost+found"
            if self._filters.recursive and not skipped:
                folders.append(path)
            return None
        move = Move(action="move", source=path, stamp=stamp)
        if not unwanted:
            if hidden and not self._wanted_hidden(name, here.below):
                move.leave("hidden")
            elif reason := _unfinished(name, stamp, here.awaited) or self._unready(stamp, quiet_for):
                move.leave(reason)
            elif not (unwanted := self._misfit(stamp)) and name in here.locks:
                move.leave("locked", names.shown(here.locks[name]))
        if unwanted:
            self.ignored.append((path, unwanted))
        return None if unwanted else move

    def _companion(self, path: str, quiet_for: float) -> Iterator[Move]:
        """A sidecar, or all the files in a saved page's folder, where finished scripts end in `.download`."""
        self._work.check()
        name = os.path.basename(path)
        if (stamp := disk.stamp_of(path)) is None or name.startswith(disk.SCRATCH_PREFIX):
            return
        move = Move(action="move", source=path, stamp=stamp)
        if stat.S_ISDIR(stamp.mode):
            try:
                inside = sorted(os.listdir(path))
            except OSError as error:
                yield blame(move, error)
                return
            for name in inside:
                yield from self._companion(os.path.join(path, name), quiet_for)
            return
        if reason := "bad_name" if names.reserved(name) else self._unready(stamp, quiet_for):
            move.leave(reason)
        elif self._mode == "trash" and self._misfit(stamp) == "too_new":
            move.leave("too_new")
        yield move

    def _unwanted(self, name: str, below: str) -> str | None:
        categories = self._filters.categories
        if self._excluded(name, below):
            return "excluded"
        if not self._wanted(name, below):
            return "no_match"
        return "other_category" if categories and names.category(name) not in categories else None

    def _unready(self, stamp: Stamp, quiet_for: float) -> str | None:
        if not stat.S_ISREG(stamp.mode):
            return "link" if stat.S_ISLNK(stamp.mode) else "special_file"
        return "recently_modified" if quiet_for and self._now - _written_at(stamp) < quiet_for else None

    def _misfit(self, stamp: Stamp) -> str | None:
        wanted = self._filters
        dated = _arrived_at(stamp) if wanted.by_arrival else stamp.mtime_ns / 1e9
        if wanted.modified_before is not None and dated > wanted.modified_before:
            return "too_new"
        if wanted.modified_after is not None and dated < wanted.modified_after:
            return "too_old"
        if wanted.larger_than is not None and stamp.size <= wanted.larger_than:
            return "too_small"
        return "too_large" if wanted.smaller_than is not None and stamp.size >= wanted.smaller_than else None

    def _watch(self, moves: list[Move]) -> None:
        """Catch a program that opens its file anew for every write."""
        fresh = [move for move in moves if self._now - _written_at(move.stamp) < _WATCH]
        if fresh:
            newest = max(_written_at(move.stamp) for move in fresh)
            self._work.pause(min(_WATCH, newest + _WATCH - time.time()))
        for move in fresh:
            if not disk.alike(disk.stamp_of(move.source), move.stamp):
                move.leave("growing")


def _unfinished(name: str, stamp: Stamp, awaited: dict[str, bool]) -> str | None:
    if names.unfinished(name):
        return "unfinished_download"
    return "placeholder" if name in awaited and (awaited[name] or stamp.size == 0) else None


def _written_at(stamp: Stamp) -> float:
    """A date in the future was set, not earned, and would keep the file waiting for ever."""
    if sys.platform == "win32" and stamp.mtime_ns / 1e9 <= time.time() + _CLOCK_SKEW:
        return stamp.mtime_ns / 1e9  # Its ctime is when the file was made.
    return min(stamp.mtime_ns, stamp.ctime_ns) / 1e9


def _arrived_at(stamp: Stamp) -> float:
    """No program can set the ctime, and downloading, unpacking, copying or moving a file renews it."""
    return max(_written_at(stamp), stamp.ctime_ns / 1e9)


def _matcher(globs: tuple[str, ...]) -> Callable[[str, str], bool]:
    """A glob with a slash is for the path below the source; any other is for the name."""

    def either(chosen: list[str]) -> re.Pattern[str]:
        literal = [re.escape(glob) + r"\Z" for glob in chosen]  # `a[1].txt` also names itself
        return re.compile("|".join([*map(fnmatch.translate, chosen), *literal]) or "(?!)")

    folded = [names.folded(glob).rstrip("/") for glob in globs]
    deep = [glob for glob in folded if "/" in glob]
    by_name = either([glob.removeprefix("**/") for glob in folded if "/" not in glob.removeprefix("**/")])
    by_path = either(deep)
    if not globs or "*" in globs:
        return lambda name, below: bool(globs)
    return lambda name, below: bool(
        by_name.match(names.folded(name)) or (deep and by_path.match(names.folded(below + name)))
    )
