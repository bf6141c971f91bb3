"""Reverses a run's moves, newest step first. What has changed since is never overwritten or removed."""

from __future__ import annotations

import os
import zipfile
from collections import defaultdict
from collections.abc import Callable, Coroutine
from contextlib import suppress
from functools import cached_property
from itertools import groupby
from typing import Any

from truehand.actors.files import companions, disk, trash, zips
from truehand.actors.files.faults import blame
from truehand.actors.files.plan import Plan
from truehand.actors.files.rules import Guard
from truehand.actors.files.transfer import keep_together, transfer
from truehand.actors.files.volumes import Volumes
from truehand.actors.files.work import Work
from truehand.model.moves import Move


class Undo:
    def __init__(self, history: list[Move], guard: Guard, work: Work, *, dry_run: bool) -> None:
        self.moves: list[Move] = []
        """The reverse moves so far."""
        self._history = history
        self._guard = guard
        self._work = work
        self._dry_run = dry_run
        self._begin: Callable[[], Coroutine[Any, Any, object]] | None = None
        # In a dry run, where the content of a path would by now have come from; None if it would be gone.
        self._imagined: dict[str, str | None] = {}
        self._unpacked: set[str] = set()

    @cached_property
    def _volumes(self) -> Volumes:
        return Volumes(self._work.call(self._work.log.mounts()))

    def pointless(self) -> str | None:
        """Why there is nothing to do, to follow the run's name."""
        states = {move.state for move in self._history if move.action != "folder"}
        if any(move.undoes is not None or move.action == "discard" for move in self._history):
            return "was itself an undo; run the job again instead"
        done = [move for move in self._history if move.state == "done" and move.action != "folder"]
        # A zip that left its sources in place is undone by being gone.
        if any(not (move.packs and move.action == "copy") or os.path.lexists(move.target) for move in done):
            return None
        return "has been undone already" if states & {"done", "undone"} else "moved no files"

    def run(self, begin: Callable[[], Coroutine[Any, Any, object]]) -> None:
        """`begin` is awaited before the first effect."""
        self._begin = begin
        for _, moves in groupby(reversed(self._history), lambda move: move.operation):
            step = list(moves)
            made = [move for move in step if move.state == "done" and move.action != "folder"]
            pairs = [
                (move, self._reverse(move)) for move in made if not (move.packs and move.action == "copy")
            ]
            by_first_path = {move.source: reverse for move, reverse in pairs}
            for paths in companions.groups(list(by_first_path)):
                keep_together([by_first_path[path] for path in paths])
            self._perform([reverse for _, reverse in pairs])
            stuck = {move.target for move, reverse in pairs if reverse.state in ("left", "failed")}
            self._perform(self._spent_zips(step, stuck))
            if not self._dry_run:
                self._tidy(step)

    def _perform(self, moves: list[Move]) -> None:
        self.moves += moves
        if not self._dry_run:
            if self._begin and any(move.open for move in moves):
                self._work.ask(self._begin())
                self._begin = None
            transfer(Plan(moves, self._volumes), self._work)
            return
        for move in moves:
            if move.open and move.member is not None:
                self._imagined[move.target] = move.source
                self._unpacked.add(move.target)
            elif move.open:
                self._imagined[move.target] = self._real(move.source)
                self._imagined[move.source] = None

    def _real(self, path: str) -> str | None:
        return self._imagined.get(path, path if os.path.lexists(path) else None)

    def _reverse(self, move: Move) -> Move:
        self._work.check()
        reverse = Move(
            action="move", source=move.target, target=move.source, digest=move.digest, undoes=move.row
        )
        reverse.stamp = reverse.restore = move.stamp
        if move.packs:
            reverse.action, reverse.member = "copy", move.member
        elif move.action == "copy":
            reverse.action, reverse.target, reverse.twin = "discard", "", move.source
        try:
            if reason := self._obstacle(move, reverse):
                reverse.leave(reason)
        except OSError as error:
            blame(reverse, error)
        return reverse

    def _obstacle(self, move: Move, reverse: Move) -> str | None:
        if not self._guard.allows(move.source) or not (
            move.action == "trash" or self._guard.allows(move.target)
        ):
            return "guarded"
        archived, original = self._real(move.target), self._real(move.source)
        if archived is None:
            return "not_mounted" if self._volumes.absent(move.target) else "vanished"
        if move.action != "copy" and original is not None:
            return "conflict"
        if move.packs:
            return None
        reverse.stamp = disk.stamp(os.lstat(archived))
        if not (move.target in self._unpacked or disk.holds(archived, move, self._work.check)):
            return "changed"
        if move.action == "copy" and not (original and disk.holds(original, move, self._work.check)):
            return "only_copy"
        return None

    def _spent_zips(self, step: list[Move], stuck: set[str]) -> list[Move]:
        """Discard each zip that holds nothing but what is back in its place."""
        archives = defaultdict(list)
        for move in step:
            if move.packs and move.digest and move.target not in stuck:
                archives[move.target].append(move)
        discards = []
        for path, members in archives.items():
            packed = [move for move in members if move.state in ("done", "undone")]
            if packed and (real := self._real(path)):
                discard = Move(action="discard", source=path, stamp=disk.stamp(os.lstat(real)))
                try:
                    if reason := self._zip_obstacle(path, members, packed):
                        discard.leave(reason)
                except (OSError, *zips.DAMAGE) as error:
                    blame(discard, error)
                discards.append(discard)
        return discards

    def _zip_obstacle(self, path: str, members: list[Move], packed: list[Move]) -> str | None:
        check = self._work.check
        if not self._guard.allows(path):
            return "guarded"
        real = self._real(path) or path
        with zipfile.ZipFile(real) as archive:
            added = set(archive.namelist()) - {move.member for move in members}
        if added or not zips.proven(real, packed, check):
            return "changed"
        for move in packed:
            unpacked_now = move.action == "move" and move.state == "done"
            if not unpacked_now and not disk.holds(self._real(move.source) or "", move, check):
                return "only_copy"
        return None

    def _tidy(self, step: list[Move]) -> None:
        for move in step:
            if move.action == "trash" and move.target:
                trash.drop_note(move.target, move.source)
        for folder in sorted((move.source for move in step if move.action == "folder"), reverse=True):
            if self._guard.allows(folder) and disk.is_resolved(folder):
                with suppress(OSError):  # it holds something else by now
                    os.rmdir(folder)
