"""Decides where every file goes. Planning only reads, so a dry run is a plan that is not carried out."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from truehand.actors.files import companions, disk, names, trash
from truehand.actors.files.faults import blame
from truehand.actors.files.patterns import variables_of
from truehand.actors.files.rules import FileRefusal, Rules
from truehand.actors.files.scan import Scan
from truehand.actors.files.shelf import Shelf
from truehand.actors.files.volumes import Volumes, nearest_existing
from truehand.actors.files.work import Work
from truehand.actors.files.writers import Writers
from truehand.model.moves import Move

_SORTED = "sorted"  # by an earlier run, into a folder inside the source: not worth a line every night


@dataclass(frozen=True, slots=True)
class Plan:
    moves: list[Move]
    volumes: Volumes
    ignored: Sequence[tuple[str, str]] = ()
    """The files that were not asked for, each with the reason."""
    rename_on_conflict: bool = False
    one_file: bool = False
    """The step named a file, and not a folder."""


def plan(rules: Rules, work: Work, *, dry_run: bool) -> Plan:
    """Raises `FileRefusal` if the step as a whole cannot be done."""
    try:
        result = _Planner(rules, work).plan()
    except OSError as error:
        raise FileRefusal("unreadable", f"Cannot read {error.filename}: {error.strerror}.") from error
    if dry_run:
        _foresee(result, work)
    return result


def _foresee(plan: Plan, work: Work) -> None:
    """What a real run finds out at the last moment."""
    writers = Writers(plan.volumes)
    writable = cache(lambda folder: os.access(nearest_existing(folder), os.W_OK))
    for move in (move for move in plan.moves if move.open):
        work.check()
        changed = [move.target] if move.action == "copy" else [move.target, move.source]
        try:
            if closed := [folder for folder in map(disk.parent, changed) if not writable(folder)]:
                move.fail("permission_denied", names.shown(f"{closed[0]} is read-only"))
            elif writers.busy(move.source):
                move.leave("open_for_writing")
        except OSError as error:
            blame(move, error)


class _Planner:
    def __init__(self, rules: Rules, work: Work) -> None:
        self._rules = rules
        self._work = work
        self._volumes = Volumes(work.call(work.log.mounts()), rules.mount and os.path.realpath(rules.mount))
        self._root = os.path.realpath(rules.source)
        self._leaving: set[str] = set()
        self._resolved: dict[str, str] = {}
        self._shelves: dict[str, Shelf] = {}
        self._zips: dict[tuple[str, str], str] = {}
        self._members: dict[str, set[str]] = defaultdict(set)
        self._following: dict[str, list[Move]] = defaultdict(list)
        self._writers = Writers(self._volumes)

    def plan(self) -> Plan:
        rules, only = self._rules, None
        if os.path.isfile(self._root):
            folder, only = os.path.split(rules.source)
            self._root = os.path.realpath(folder)
        rules.guard.require(self._root)
        self._require_mounted(self._root)
        if not os.path.lexists(rules.source) and any(to.could_give(rules.source) for to in rules.filled_by):
            return Plan([], self._volumes)
        if not os.path.isdir(self._root):
            raise FileRefusal(
                "not_found", f"There is no folder or file {rules.source}.", "Check the path after `archive:`."
            )

        scan = Scan(self._root, rules, self._work)
        moves = scan.files(only=only, avoid=self._fixed_destination())
        self._leaving = {move.source for move in moves}
        for move in moves:
            if move.lead:
                self._following[move.lead.source].append(move)
        for done, move in enumerate(moves):
            self._work.doing = ("Planning", done, len(moves))
            self._work.check()
            try:
                if move.lead:
                    if move.open and not move.target:  # Its file stays.
                        move.leave(_SORTED if move.lead.reason == _SORTED else "with_companion")
                elif move.open and self._whole(move):
                    self._route(move)
            except OSError as error:
                blame(move, error)
            except FileRefusal as refusal:
                if refusal.reason not in ("not_a_folder", "bad_name"):  # which stop only that folder's files
                    raise
                move.fail(refusal.reason, refusal.message)
        ignored = [*scan.ignored, *((move.source, _SORTED) for move in moves if move.reason == _SORTED)]
        moves = [move for move in moves if move.reason != _SORTED]
        # A zip is written in one go, and a duplicate goes only after its twin has arrived.
        moves.sort(key=lambda move: (move.action == "trash", move.target if move.packs else ""))
        return Plan(moves, self._volumes, ignored, rules.on_conflict == "rename", one_file=only is not None)

    def _whole(self, move: Move) -> bool:
        """Whether all of a file's companions can go. If not, it is left with them."""
        for each in self._following.get(move.source, ()):
            if each.open and self._writers.busy(each.source):
                each.leave("open_for_writing")
            if not each.open:
                move.leave("with_companion", names.shown(os.path.basename(each.source)))
        return move.open

    def _fixed_destination(self) -> str | None:
        """The part of `to` that is the same for every file, checked even when there is none to move."""
        to = self._rules.to
        if to is None:
            return None
        fixed = to.start if to.constant else os.path.dirname(to.start)
        resolved = os.path.realpath(fixed)
        # Variables may yet lead into an allowed folder.
        allowed = self._rules.guard.folders or ()
        if not to.constant and any(each != resolved and names.inside(each, resolved) for each in allowed):
            return resolved
        return self._destination(fixed)

    def _destination(self, folder: str) -> str:
        """The folder with links and `..` resolved, if files may be put there."""
        if folder not in self._resolved:
            for part in filter(
                names.reserved, os.path.splitdrive(folder)[1].replace("/", os.sep).split(os.sep)
            ):
                raise FileRefusal(
                    "bad_name", f'Windows allows no folder to be called "{part}".', "Change `to`."
                )
            resolved, mount = os.path.realpath(folder), self._rules.mount
            self._rules.guard.require(resolved)
            self._require_mounted(resolved)
            if mount and not names.inside(resolved, os.path.realpath(mount)):
                raise FileRefusal("not_mounted", f"{resolved} is not below `mount: {mount}`.")
            existing = nearest_existing(folder)
            if not os.path.exists(existing):
                message = f"{existing} is a link to {os.path.realpath(existing)}, which is not there."
                raise FileRefusal("not_mounted", message, "Mount the disk, or mend the link.")
            if not os.path.isdir(existing):
                message = f"{existing} is a file, so {folder} cannot be a folder."
                raise FileRefusal("not_a_folder", message, "Rename that file, or change `to`.")
            self._resolved[folder] = resolved
        return self._resolved[folder]

    def _require_mounted(self, folder: str) -> None:
        if mount := self._volumes.absent(folder):
            raise FileRefusal(
                "not_mounted",
                f"No disk is mounted at {mount}, where {folder} belongs.",
                "Connect it."
                if os.name == "nt"
                else "Mount it. If the folder is meant to be on the system disk, say `mount: /` in the step.",
            )

    def _route(self, move: Move) -> None:
        rules = self._rules
        home, name = disk.parent(move.source), move.source.rpartition(os.sep)[2]
        if rules.mode == "trash":
            return self._to_trash(move)
        move.action = rules.mode
        variables = variables_of(name, move.stamp.mtime_ns, rules.now)
        below = "" if rules.flatten else home[len(self._root) :].lstrip(os.sep)
        folder = self._root if rules.zip else home
        if rules.to:
            folder = self._destination(rules.to.folder(variables))
            if folder != self._root and names.inside(folder, self._root) and names.inside(home, folder):
                return move.leave(_SORTED)
            if below and not rules.zip:
                folder = self._destination(os.path.join(folder, below))
        wanted = rules.rename.fill(variables) if rules.rename else name
        if rules.rename and not variables["ext"] and not name.endswith("."):
            wanted = wanted.removesuffix(".")
        if not _is_name(wanted):
            return move.fail("bad_name", f'`rename` gives "{names.shown(wanted)}"')
        if rules.zip:
            if folder == home and name.lower().endswith(".zip"):  # perhaps last night's
                return move.leave("in_place")
            zip_name = rules.zip.fill(variables)
            self._to_zip(move, folder, zip_name, os.path.join(below, wanted))
            for each, path in (
                self._beside(move, os.path.basename(move.member or ""), wanted) if move.open else ()
            ):
                each.action = move.action
                self._to_zip(each, folder, zip_name, os.path.join(below, path))
            return None
        # A name that the pattern could have given gets no second prefix.
        if folder == home and (not rules.rename or rules.rename.could_give(name, ext=variables["ext"])):
            self._leaving.discard(move.source)
            return move.leave("in_place")
        return self._to_folder(move, folder, wanted)

    def _to_folder(self, move: Move, folder: str, name: str) -> None:
        rules, shelf = self._rules, self._shelf(folder)

        def needed(new_name: str) -> set[str]:
            return {path.partition(os.sep)[0] for _, path in self._beside(move, new_name, name)}

        copies = shelf.earlier_copies(move, name) if move.action == "copy" else ()
        if earlier := next(
            (each for each in copies if self._all_there(move, each, name, or_free=True)), None
        ):
            move.twin = earlier
            self._bring_along(move, earlier, name)
            return move.leave("already_copied")
        try:
            move.twin = shelf.twin(move)
        except PermissionError:  # an unreadable file can still be renamed
            move.twin = None
        if move.twin and rules.on_duplicate != "keep" and self._all_there(move, move.twin, name):
            return move.leave("duplicate") if rules.on_duplicate == "skip" else self._to_trash(move)
        if rules.on_conflict == "skip" and any(map(shelf.taken, (name, *needed(name)))):
            return move.leave("conflict")
        move.target = shelf.reserve_together(name, needed) if needed(name) else shelf.reserve(name)
        self._bring_along(move, move.target, name)
        return shelf.expect(move)

    def _beside(self, move: Move, new_name: str, wanted: str) -> list[tuple[Move, str]]:
        """Each companion with its path beside the file, which asked for one name and gets another."""
        home, name = os.path.split(move.source)
        places = []
        for each in self._following.get(move.source, ()):
            top, inside, rest = each.source[len(os.path.join(home, "")) :].partition(os.sep)
            new_top = companions.renamed(top, name, new_name)
            # A page finds its folder by the name that it was saved with.
            places.append((each, (top if inside and new_name == wanted else new_top) + inside + rest))
        return places

    def _bring_along(self, move: Move, target: str, wanted: str) -> None:
        folder, new_name = os.path.split(target)
        for each, path in self._beside(move, new_name, wanted):
            inner, name = os.path.split(os.path.join(folder, path))
            shelf, each.action = self._shelf(self._destination(inner)), move.action
            if each.action == "copy" and (earlier := next(shelf.earlier_copies(each, name), None)):
                each.twin = earlier
                each.leave("already_copied")
            else:
                each.target = shelf.reserve(name)
            self._shelf(folder).promise(path.partition(os.sep)[0])

    def _all_there(self, move: Move, twin: str, wanted: str, *, or_free: bool = False) -> bool:
        """A file is no duplicate while a companion, such as its edits, is not beside its twin."""
        folder, name = os.path.split(twin)
        for each, path in self._beside(move, name, wanted):
            there = os.path.join(folder, path)
            if or_free and not os.path.lexists(there):
                continue
            each.digest = disk.digest_of(each.source, self._work.check)
            if not (os.path.isfile(there) and disk.holds(there, each, self._work.check)):
                return False
        for each, path in () if or_free else self._beside(move, name, wanted):
            each.twin = os.path.join(folder, path)
        return True

    def _to_trash(self, move: Move) -> None:
        for each in (move, *self._following.get(move.source, ())):
            home, name = os.path.split(each.source)
            shelf = self._shelf(trash.folder_for(home, self._volumes), len(trash.NOTE_SUFFIX))
            each.action, each.target = "trash", shelf.reserve(trash.name_for(name))

    def _to_zip(self, move: Move, folder: str, name: str, member: str) -> None:
        name = name if name.lower().endswith(".zip") else f"{name}.zip"
        if not _is_name(name):
            return move.fail("bad_name", f'`zip` gives "{names.shown(name)}"')
        if (folder, name) not in self._zips:
            if self._rules.on_conflict == "skip" and self._shelf(folder).taken(name):
                return move.leave("conflict")
            self._zips[folder, name] = self._shelf(folder).reserve(name)
        move.target = self._zips[folder, name]
        members = self._members[move.target]
        text = os.fsencode(member).decode("utf-8", "replace").replace(os.sep, "/")
        move.member = names.first_free(names.variants(text, 4096), members.__contains__)
        return members.add(move.member)

    def _shelf(self, folder: str, spare: int = 0) -> Shelf:
        if folder not in self._shelves:
            self._shelves[folder] = Shelf(folder, self._leaving, self._work.check, spare)
        return self._shelves[folder]


def _is_name(text: str) -> bool:
    return text not in ("", ".", "..") and os.sep not in text and "/" not in text and not names.reserved(text)
