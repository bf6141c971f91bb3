"""Carries out a plan in batches, so that a thousand files share each commit and each sync.

    journal `planned` → rename, or else copy, sync and read back → journal `staged`
    → publish → sync → remove the unchanged source → sync → journal `done`

At every instant a file's content is whole in at least one place, and the journal says where to look.
"""

from __future__ import annotations

import errno
import os
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, suppress

from truehand.actors.files import disk, names, sources, trash, zips
from truehand.actors.files.faults import blame
from truehand.actors.files.folders import prepare_folders
from truehand.actors.files.plan import Plan
from truehand.actors.files.recover import settle
from truehand.actors.files.staging import Staging
from truehand.actors.files.work import Work
from truehand.actors.files.writers import Writers
from truehand.model.moves import Move

_BATCH_FILES = 1000
_BATCH_BYTES = 256 << 20


def transfer(plan: Plan, work: Work) -> None:
    """Afterwards, even if it raises, every move that is not `open` is in the journal with its true state."""
    work.add([move for move in plan.moves if not move.open])
    todo = [move for move in plan.moves if move.open]
    done = 0
    for moves in _batches(todo):
        work.doing = ("Moving files", done, len(todo))
        work.check()
        work.add(moves)
        try:
            prepare_folders(moves, plan.volumes, work)
            _Batch(plan, work).run(moves)
        except BaseException:
            settle([move for move in moves if move.open], plan.volumes)
            raise
        finally:
            work.update(moves)
        done += len(moves)
    _drop_emptied(todo)


def _drop_emptied(moves: list[Move]) -> None:
    """A saved page's folder goes with its files. `rmdir` takes no folder that holds anything."""
    tops = set()
    for move in moves:
        if move.lead and move.state == "done" and move.action != "copy":
            home = os.path.join(disk.parent(move.lead.source), "")
            tops.add(home + move.source[len(home) :].partition(os.sep)[0])
    for folder, _, _ in (each for top in tops for each in os.walk(top, topdown=False)):
        with suppress(OSError):
            os.rmdir(folder)


def _lead_stays(move: Move) -> bool:
    lead = move.lead
    return lead is not None and lead.state in ("left", "failed") and lead.reason != "already_copied"


def _groups(moves: list[Move]) -> list[list[Move]]:
    """Each file with its companions."""
    groups: dict[int, list[Move]] = {}
    for move in moves:
        groups.setdefault(id(move.lead or move), []).append(move)
    return list(groups.values())


def _stuck(group: list[Move]) -> Move | None:
    return next((m for m in group if m.state in ("left", "failed") and m.reason != "vanished"), None)


def keep_together(group: list[Move]) -> None:
    """If one of them stays, so do the others. Those that a rename has moved already come back."""
    if len(group) == 1 or not (stuck := _stuck(group)):
        return
    for move in (move for move in group if move.open or move.state == "done"):
        try:
            if move.state == "done" and move.packs:
                continue
            if move.state == "done":
                disk.rename_new(move.target, move.source, disk.claim(move))
                _drop_note(move)
            move.leave("with_companion", names.shown(os.path.basename(stuck.source)))
        except OSError:  # It stays moved, as the journal will say, and the step must not pass.
            stuck.fail(stuck.reason or "with_companion", f"{names.shown(move.target)} went without it")


def _drop_note(move: Move) -> None:
    if move.action == "trash":
        trash.drop_note(move.target, move.source)


def _drop_copies(moves: list[Move]) -> None:
    """Remove the scratch files of moves that came to nothing."""
    spent = {disk.incoming(move) for move in moves if move.target and move.state in ("left", "failed")}
    for path in spent and spent - {disk.incoming(move) for move in moves if move.open}:
        with suppress(OSError):
            disk.remove(path)


def _batches(moves: list[Move]) -> Iterator[list[Move]]:
    batch: list[Move] = []
    size = 0
    for move in moves:
        follows = bool(batch) and move.lead is not None and move.lead is (batch[-1].lead or batch[-1])
        if (
            batch
            and not follows
            and (
                move.target != batch[-1].target
                if move.packs or batch[-1].packs
                else move.action != batch[-1].action or len(batch) >= _BATCH_FILES or size >= _BATCH_BYTES
            )
        ):
            yield batch
            batch, size = [], 0
        batch.append(move)
        size += move.stamp.size
    if batch:
        yield batch


class _Batch:
    def __init__(self, plan: Plan, work: Work) -> None:
        self._plan = plan
        self._work = work
        self._writers = Writers(plan.volumes)
        self._staging = Staging(plan.volumes, self._writers, work.check)
        self._apart: set[tuple[str, str]] = set()  # pairs of folders that a rename cannot join
        self._archives: dict[str, zipfile.ZipFile] = {}
        self._opened = ExitStack()

    def run(self, moves: list[Move]) -> None:
        groups = _groups(moves)
        if not (moves := [move for move in moves if move.open]):
            return
        try:
            self._stage(moves)
            for group in groups:
                keep_together(group)
        finally:
            _drop_copies(moves)
        if staged := [move for move in moves if move.open]:
            self._work.update([move for move in moves if move.state != "done"])
            for group in [staged] if staged[0].packs else [[move] for move in staged]:
                self._publish(group)
            _drop_copies(staged)
        disk.sync_folders({disk.parent(move.target) for move in moves if move.target})
        for group in groups:
            self._finish(group)
        disk.sync_folders({disk.parent(move.source) for move in moves})

    def _stage(self, moves: list[Move]) -> None:
        if not moves[0].packs:
            with self._opened:
                for move in moves:
                    self._start(move)
            self._staging.prove([move for move in moves if move.open])
            return
        try:
            self._staging.pack(moves)
        except OSError as error:
            for move in moves:
                if move.open:
                    blame(move, error)

    def _start(self, move: Move) -> None:
        """Do all of a move that needs no copy; for any other, write the copy."""
        self._work.check()
        try:
            if _lead_stays(move):
                move.leave("with_companion")
            elif move.twin and move.action in ("trash", "discard") and not self._twin_stands(move):
                move.leave("only_copy")
            elif move.action == "discard":
                self._finish([move])
            elif move.member is not None:
                if move.source not in self._archives:
                    self._archives[move.source] = self._opened.enter_context(zipfile.ZipFile(move.source))
                self._staging.unpack(move, self._archives[move.source])
            elif move.action == "copy" or not self._rename(move):
                self._staging.copy(move)
        except (OSError, *zips.DAMAGE) as error:
            if isinstance(error, FileNotFoundError) and not os.path.lexists(move.source):
                move.leave("vanished")
            else:
                blame(move, error)
        if move.state == "failed":
            _drop_copies([move])  # at once: the next file may need the room

    def _twin_stands(self, move: Move) -> bool:
        return move.twin is not None and disk.holds(move.twin, move, self._work.check)

    def _rename(self, move: Move) -> bool:
        """False if the target is on another file system."""
        pair = disk.parent(move.source), disk.parent(move.target)
        if pair in self._apart:
            return False
        if self._writers.busy(move.source):
            move.leave("open_for_writing")
        elif not disk.alike(disk.stamp_of(move.source), move.stamp):
            move.leave("changed")
        else:
            try:
                if self._place(move.source, [move]):
                    move.state = "done"
            except OSError as error:
                if error.errno != errno.EXDEV:
                    raise
                self._apart.add(pair)
                return False
        return True

    def _publish(self, group: list[Move]) -> None:
        """Give a proven copy its name. Only a zip has several moves."""
        try:
            self._place(disk.incoming(group[0]), group)
        except OSError as error:
            for move in group:
                blame(move, error)

    def _place(self, path: str, group: list[Move]) -> bool:
        """Rename to the target and see it there. Someone may have taken the name since the plan."""
        first = group[0]
        wanted = first.target
        before = os.lstat(path)
        while not self._take_name(path, first):
            if not (self._plan.rename_on_conflict or first.action == "trash"):
                for move in group:
                    move.leave("conflict")
                return False
            self._retarget(group, *os.path.split(wanted))
        after = os.lstat(first.target)
        if not os.path.samestat(before, after) and after.st_size != before.st_size:
            for move in group:
                move.fail("hash_mismatch", f"{names.shown(first.target)} changed as it arrived")
            return False
        return True

    def _take_name(self, path: str, move: Move) -> bool:
        try:
            if move.action == "trash":
                trash.write_note(move)
        except FileExistsError:
            return False
        try:
            disk.rename_new(path, move.target, disk.claim(move))
        except OSError as error:
            _drop_note(move)
            if isinstance(error, FileExistsError):
                return False
            raise
        return True

    def _retarget(self, group: list[Move], folder: str, wanted: str) -> None:
        taken = trash.taken if group[0].action == "trash" else os.path.lexists
        limit = disk.name_limit(folder) - (len(trash.NOTE_SUFFIX) if group[0].action == "trash" else 0)
        target = names.first_free(
            (os.path.join(folder, name) for name in names.variants(wanted, limit)), taken
        )
        for move in group:
            move.target = target
        self._work.update(group)

    def _finish(self, group: list[Move]) -> None:
        """Remove the sources. If one has to stay, the copies go instead: the files are in one place."""
        published = [move for move in group if move.open]
        if not _stuck(group):
            sources.retire([move for move in published if move.action != "copy"], self._writers)
        keep_together(group)
        for move in published:
            if move.open:
                move.state = "done"
            elif move.state != "done" and move.target and not move.packs and os.path.lexists(move.source):
                disk.remove(move.target)
                _drop_note(move)
