"""The only place where a user's file is removed."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from contextlib import suppress

from truehand.actors.files import disk, names
from truehand.actors.files.faults import blame
from truehand.actors.files.writers import Writers
from truehand.model.moves import Move


def retire(moves: Sequence[Move], writers: Writers) -> None:
    """Remove sources whose content is proven to be elsewhere: all of them, or none if one must stay.

    Each is first renamed aside, so that a new file saved under its name cannot be the one removed.
    """
    aside: list[Move] = []
    try:
        for move in moves:
            if reason := _set_aside(move, writers, aside):
                move.leave(reason)
                return
        while aside:
            disk.unlink(disk.outgoing(move := aside[-1]))
            aside.pop().state = "done"
        for move in moves:
            move.state = "done"
    except OSError as error:
        blame(move, error)
    finally:
        for each in aside:
            put_back(each)


def _set_aside(move: Move, writers: Writers, aside: list[Move]) -> str | None:
    now = disk.stamp_of(move.source)
    if now is None:
        return None
    if now != move.stamp and not (
        disk.alike(now, move.stamp) and move.digest and disk.holds(move.source, move)
    ):
        return "changed"
    path = disk.outgoing(move)
    if sys.platform == "win32":
        disk.rename_new(move.source, path, disk.claim(move))  # which waits for a virus scanner
    else:
        os.rename(move.source, path)
    aside.append(move)
    if writers.busy(path):
        return "open_for_writing"
    return None if disk.alike(disk.stamp_of(path), move.stamp) else "changed"


def put_back(move: Move) -> None:
    """Return a source that was set aside to its name, or to the nearest that is free."""
    home, name = os.path.split(move.source)
    for variant in names.variants(name, disk.name_limit(home)):
        with suppress(FileExistsError):
            disk.rename_new(disk.outgoing(move), os.path.join(home, variant), disk.claim(move))
            return
