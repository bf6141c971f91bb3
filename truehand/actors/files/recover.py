"""Finishes or reverses half-done moves, judging by what is on disk. Doing it twice does no harm."""

from __future__ import annotations

import asyncio
import os
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import replace

from truehand.actors.files import disk, sources, trash, zips
from truehand.actors.files.volumes import Volumes
from truehand.actors.files.work import Progress, Work
from truehand.actors.files.writers import Writers
from truehand.model.moves import Move, MoveLog

_POLL = 0.1


async def recover(log: MoveLog) -> None:
    """Settle what a dead process left. If files are being moved, whoever moves them has done that."""
    if await log.unsettled():
        async with log.exclusive() as mine:
            if mine:
                await _settle_all(log)


@asynccontextmanager
async def sole_mover(log: MoveLog, progress: Progress) -> AsyncIterator[None]:
    """Wait for the right to move files, and start from a settled journal."""
    told = False
    while True:
        async with log.exclusive() as mine:
            if mine:
                await _settle_all(log)
                yield
                return
        if not told:
            progress("Waiting for another run to finish moving files", None, None)
            told = True
        await asyncio.sleep(_POLL)


async def _settle_all(log: MoveLog) -> None:
    if moves := await log.unsettled():
        used = await log.mounts()
        await Work(log).run(lambda: settle(moves, Volumes(used)))
        await log.update(moves)


def settle(moves: list[Move], volumes: Volumes) -> None:
    """A move whose disk is away or failing stays open, for a later start to settle."""
    volumes.refresh()
    writers = Writers(volumes)
    folders = {disk.parent(path) for move in moves for path in (move.source, move.target) if path}
    away = {folder for folder in folders if volumes.absent(folder) or not disk.is_resolved(folder)}
    groups = defaultdict(list)
    for move in moves:
        if not any(path and disk.parent(path) in away for path in (move.source, move.target)):
            groups[move.operation, move.target if move.packs else move.number].append(move)
    with suppress(OSError):
        disk.sync_folders(folders - away)  # a published name must be on disk before its source goes
        for group in groups.values():
            with suppress(OSError):
                _settle(group, writers)
        disk.sync_folders(folders - away)


def _settle(group: list[Move], writers: Writers) -> None:
    """One file, or all that go into one zip."""
    first = group[0]
    if first.target:
        _release_claim(first.target, first)
    arrived = _arrived(group)
    for move in group:
        if os.path.lexists(aside := disk.outgoing(move)):
            _release_claim(move.source, move)
            if _linked(aside, move.source):
                os.unlink(aside)
            else:
                sources.put_back(move)
        if arrived and move.state == "staged" and move.action != "copy":
            # A source that differs may be a new file under the old name, so both are kept.
            sources.retire([attempt := replace(move)], writers)
            if attempt.state == "failed":
                return
        elif arrived and _linked(move.source, move.target):
            os.unlink(move.source)
    if first.target:
        disk.remove(disk.incoming(first))
    if first.action == "trash":
        trash.drop_note(first.target, first.source)
    for move in group:
        if arrived or (move.action == "discard" and not os.path.lexists(move.source)):
            move.state = "done"
        else:
            move.leave("interrupted")


def _arrived(group: list[Move]) -> bool:
    move = group[0]
    if not move.target:
        return False
    if move.state == "staged":
        copy = disk.incoming(move)
        if os.path.lexists(copy) and not _linked(copy, move.target):
            return False
        return zips.proven(move.target, group) if move.packs else disk.holds(move.target, move)
    if move.action == "copy" or move.packs or not disk.alike(disk.stamp_of(move.target), move.stamp):
        return False
    # Only a rename can have put it there, unless the source is still at home.
    return _linked(move.source, move.target) or not disk.alike(disk.stamp_of(move.source), move.stamp)


def _linked(one: str, other: str) -> bool:
    """Two names of one file: a rename by way of a hard link that was cut short."""
    try:
        status = os.lstat(one)
        return status.st_nlink > 1 and os.path.samestat(status, os.lstat(other))
    except (FileNotFoundError, NotADirectoryError):
        return False


def _release_claim(path: str, move: Move) -> None:
    """Remove the marker that reserved a name on a disk with no better way."""
    claim = disk.claim(move)
    if (found := disk.stamp_of(path)) and found.size == len(claim):
        with suppress(OSError), disk.Opened(path) as file:
            if os.read(file, len(claim)) == claim:
                os.unlink(path)
