"""Which names in a folder belong to another file there: its sidecars, its folder of parts and its lock."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import PurePath

from truehand.actors.files import names

_RAW = "raw dng cr2 cr3 nef arw orf raf rw2"
_KINDS = {  # Sidecars' extensions, and the categories or extensions of the files that they describe.
    "xmp aae pp3 dop thm lrv": f"{_RAW} Images Videos pdf",
    "mov": "heic heif jpg jpeg",  # a live photo
    "srt vtt ass ssa sub idx nfo": "Videos",
    "lrc cue": "Audio bin",
    "shx dbf prj cpg sbn sbx qix": "shp",
    "md5 sha1 sha256 sha512 sha256sum sig asc": " ".join(names.CATEGORIES),
}
_LEADS = {ext: leads.split() for extensions, leads in _KINDS.items() for ext in extensions.split()}
_SUBTITLE_TAGS = re.compile(r"(\.[\w&+-]{2,12}){1,2}\Z")  # a language, and perhaps `forced`
_AFTER_A_WHOLE_NAME = re.compile(r"-(wal|shm|journal)\Z|(\.supplemental-metadata)?\.(json|xml)\Z")
_PARTS = re.compile(r"[_.-](files|dateien|fichiers|archivos|arquivos|bestanden|file|filer|pliki|fld)\Z")
_LOCKS = re.compile(r"\.~lock\.(.+)#|\.#(.+)|\.(.+)\.sw[op]|(.+\..+)\.(?:lock|lck)", re.DOTALL)
_LOCKED_BY_STEM = {"laccdb": "accdb", "ldb": "mdb", "dwl": "dwg"}


def leads(listing: Sequence[str], is_folder: Callable[[str], bool]) -> dict[str, str]:
    """For each companion, the name of the file that it goes with."""
    whole = {names.folded(name): name for name in listing}
    by_stem = defaultdict(list)
    for folded, name in whole.items():
        by_stem[folded.rpartition(".")[0]].append(name)

    def candidates(name: str) -> Iterator[str]:
        base, _, ext = name.rpartition(".")
        if kinds := _LEADS.get(ext):
            bases = [base]
            if kinds == ["Videos"] and (tags := _SUBTITLE_TAGS.search(base)):
                bases += [base.rpartition(".")[0], base[: tags.start()]]
            for each in bases:
                near = [*([whole[each]] if each in whole else []), *by_stem.get(each, ())]
                near = [other for other in near if _extension(other) not in _LEADS.keys() - {"mov"}]
                yield from (o for kind in kinds for o in near if kind in (names.category(o), _extension(o)))
        elif (end := _AFTER_A_WHOLE_NAME.search(name)) and (lead := whole.get(name[: end.start()])):
            yield from [lead] if end[1] or names.category(lead) in ("Images", "Videos") else []
        elif (end := _PARTS.search(name)) and is_folder(whole[name]):
            pages = by_stem.get(name[: end.start()], ())
            yield from (page for page in pages if _extension(page) in ("html", "htm", "xhtml"))

    found = {name: lead for folded, name in whole.items() for lead in _first(candidates(folded), is_folder)}
    return {name: lead for name, lead in found.items() if lead not in found}


def groups(paths: Sequence[str]) -> list[list[str]]:
    """Among files that may no longer be there, each that has companions, followed by them."""
    inside: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for path in paths:
        for entry in (each := PurePath(path), *each.parents[:-1]):
            inside[str(entry.parent)][entry.name].append(path)
    files, found = set(paths), dict[str, list[str]]()
    for folder, entries in inside.items():
        folders = {name for name in entries if os.path.join(folder, name) not in files}
        for name, lead in leads(list(entries), folders.__contains__).items():
            found.setdefault(entries[lead][0], [entries[lead][0]]).extend(entries[name])
    return list(found.values())


def locks(listing: Sequence[str]) -> dict[str, str]:
    """For each document that some program has open, the name of its lock file."""
    present, found = set(listing), {}
    owners = {name for name in listing if name.startswith("~$")}
    for name in listing:
        stem, _, ext = name.rpartition(".")
        if lock := _LOCKS.fullmatch(name):
            found[lock[lock.lastindex or 0]] = name
        elif ext in _LOCKED_BY_STEM:
            found[f"{stem}.{_LOCKED_BY_STEM[ext]}"] = name
        elif owners and name not in owners:
            # Word writes the mark over the first letters of a long name, unless that is another file's name.
            cut = 2 if len(stem) > 7 else 1 if len(stem) == 7 else 0
            marks = [f"~${name}", *([f"~${name[cut:]}"] if name[cut:] not in present else [])]
            found.update((name, mark) for mark in marks if mark in owners)
    return {name: lock for name, lock in found.items() if name in present}


def renamed(companion: str, lead: str, new_lead: str) -> str:
    """The name under which a companion goes with its file's new name."""
    if lead == new_lead:
        return companion
    for old, new in ((lead, new_lead), (lead.rpartition(".")[0], new_lead.rpartition(".")[0] or new_lead)):
        for length in range(len(companion), 0, -1):
            if names.folded(companion[:length]) == names.folded(old):
                return new + companion[length:]
    return companion


def _extension(name: str) -> str:
    return name.rpartition(".")[2].lower()


def _first(candidates: Iterator[str], is_folder: Callable[[str], bool]) -> list[str]:
    return next(([name] for name in candidates if not is_folder(name)), [])
