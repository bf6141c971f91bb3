"""From a sentence about renaming or zipping files to an `archive` step."""

from __future__ import annotations

import glob
import re
from collections.abc import Callable
from pathlib import Path, PurePath

from truehand.goals.everyday.files import files_meant
from truehand.goals.everyday.places import place_of
from truehand.goals.everyday.sentence import MARK, Sentence
from truehand.goals.everyday.task import Task, Unclear
from truehand.goals.words import HAN
from truehand.model.outcome import Json

_Parts = dict[str, str]
_FILE = rf"(?:{MARK}|[\w.-]+?\.[A-Za-z0-9]{{1,8}})"
_NAME = rf"(?:{MARK}|[\w.-]+)"
_AFFIX = rf"(?P<affix>{MARK}|[A-Za-z0-9_-]+)"
_END = r"(?P<end>prefix|suffix)"
_IN_FOLDER = r"\s+(?:in|from|inside|under|on)\s+(?:(?:the|my)\s+)?(?P<folder>.+?)(?:\s+(?:folder|directory))?"
_AT_FOLDER = r"(?:(?P<folder>.+?)\s*(?:文件夹|目录)?[里中下上]面?的\s*)?"
_HAN_RENAME = r"(?:的?(?:名字|名称|文件名))?(?:重命名|改名|更名|命名|改)[为成]"
_ZIP = r"(?:zip(?:\s+up)?|compress|pack)"
_ZIP_FILE = r"(?:an?\s+|one\s+|the\s+)?(?:single\s+|new\s+)?(?:zip(?:\s+(?:file|archive))?|archive)"
_HAN_ZIP = r"(?:压缩|打包){1,2}(?:一下)?"
_HAN_ZIP_FILE = r"(?:一个)?\s*(?:zip\s*)?(?:压缩包|压缩文件|文件|包)?"


def naming_task(text: str, sentence: Sentence) -> Task | None:
    """None if it is no such sentence. Raises `Unclear` if it is, but says more than can be done."""
    for pattern, read in _FORMS:
        found = re.fullmatch(pattern, text.strip(), re.IGNORECASE)
        if found and (task := read(found.groupdict(""), sentence)):
            return task
    return None


def _renaming(parts: _Parts, sentence: Sentence) -> Task | None:
    old, new = (sentence.restored(parts[key]) for key in ("old", "new"))
    folder = parts.get("folder") or parts.get("late")
    source = place_of(sentence.restored(folder), sentence) / old if folder else sentence.path(old)
    is_path = bool(set(new) & set("/\\"))
    if sentence.cwd is not None and not (
        source.is_file() or (re.search(r"[/\\]|\.\w+$", old) and not source.is_dir())
    ):
        return None  # It may be a sheet, a tab or a folder, which `archive` does not rename.
    if not PurePath(new).name.strip(" .") or (folder and not source.parent.is_dir() and sentence.cwd):
        raise Unclear(new)
    # Whoever says "to final" means the same kind of file.
    name = PurePath(new).name + ("" if PurePath(new).suffix else source.suffix)
    variables = {"source": str(source), "new_name": name}
    step: Json = {"archive": "{source}", "rename": "{new_name}", "companions": False, "hidden": True}
    if is_path and sentence.path(new).parent != source.parent:
        variables["destination"], step["to"] = str(sentence.path(new).parent), "{destination}"
    return _task(f"Rename {source} to {new if is_path else name}", step, variables)


def _affixing(parts: _Parts, sentence: Sentence) -> Task | None:
    affix = sentence.restored(parts["affix"])
    is_word = not sentence.piece(parts["affix"]) and re.fullmatch("(?i)date|day|time|number|a|the", affix)
    if is_word or set(affix) & set("/\\") or not (meant := files_meant(parts["files"], sentence)):
        return None
    before = parts["end"].lower() in ("prefix", "前缀")
    pattern = "{new_name}{name}" if before else "{stem}{new_name}.{ext}"
    intent = f'Put "{affix}" {"before" if before else "after"} the names of {_in_words(*meant)}'
    step = {"archive": "{source}", **meant[1], "rename": pattern}
    return _task(intent, step, {"source": str(meant[0]), "new_name": affix})


def _changing_extension(parts: _Parts, sentence: Sentence) -> Task | None:
    if not (meant := files_meant(parts["files"], sentence)) or "match" not in meant[1]:
        return None
    extension = parts["new"].lower()
    matches = [each for each in meant[1]["match"] if each != f"*.{extension}"]
    step = {"archive": "{source}", **meant[1], "match": matches, "rename": f"{{stem}}.{extension}"}
    intent = f"Rename {', '.join(matches)} in {meant[0]} to .{extension}"
    return _task(intent, step, {"source": str(meant[0])}) if matches else None


def _zipping(parts: _Parts, sentence: Sentence) -> Task | None:
    meant = _listed(parts["files"], sentence) or files_meant(parts["files"], sentence)
    if meant is None:
        return None
    source, filters = meant
    single = bool(source.suffix) and not source.is_dir()
    if not (filters or single):  # A folder is zipped with all that is in it.
        filters = {"recursive": True, "hidden": True}
    beside = source if filters.keys() & {"match", "category"} else source.parent
    given, place = sentence.restored(parts.get("name", "")), sentence.restored(parts.get("place", ""))
    if given and not given.lower().endswith(".zip") and (set(given) & set("/\\~") or sentence.exists(given)):
        given, place = "", given
    if any(
        PurePath(each).suffix.lower() in (".rar", ".7z", ".tar", ".gz", ".tgz") for each in (given, place)
    ):
        raise Unclear(given or place)
    is_path = bool(set(given) & set("/\\"))
    folder = place_of(place, sentence) if place else sentence.path(given).parent if is_path else beside
    name = re.sub(r"(?i)\.zip$", "", PurePath(given).name) or (source.stem if single else source.name)
    variables = {"source": str(source), "destination": str(folder), "new_name": f"{name}.zip"}
    step = {"archive": "{source}", **filters, "to": "{destination}", "zip": "{new_name}", "mode": "copy"}
    return _task(
        f"Zip {_in_words(source, filters)} into {folder / name}.zip, and keep the originals", step, variables
    )


def _listed(text: str, sentence: Sentence) -> tuple[Path, Json] | None:
    """Files by their names, all in one folder."""
    found = re.fullmatch(rf"(?:the files?\s+)?(?P<names>.+?)(?:{_IN_FOLDER})?", text, re.IGNORECASE)
    names = re.split(r"\s*(?:,\s*and\s|,|\sand\s|[、，和与])\s*", found["names"]) if found else []
    if not (
        found and all(re.fullmatch(_FILE, name) and not re.search(f"[{HAN}]的|^\\.", name) for name in names)
    ):
        return None
    folder = place_of(sentence.restored(found["folder"]), sentence) if found["folder"] else None
    paths = [folder / sentence.restored(n) if folder else sentence.path(sentence.restored(n)) for n in names]
    if len(paths) == 1:
        return (paths[0], {}) if paths[0].suffix else None
    if len({path.parent for path in paths}) > 1 or (sentence.cwd and not all(map(Path.is_file, paths))):
        raise Unclear(sentence.restored(text))
    return paths[0].parent, {"match": [glob.escape(path.name) for path in paths]}


def _task(intent: str, step: Json, variables: dict[str, str]) -> Task:
    return Task(intent, step | {"on_conflict": "skip", "quiet_for": "0s"}, variables, whole=True)


def _in_words(source: Path, filters: Json) -> str:
    kinds = ", ".join([*filters.get("category", ()), *filters.get("match", ())])
    ages = [
        f"{key.replace('_', ' ')} {filters[key]}"
        for key in ("newer_than", "older_than", "since")
        if key in filters
    ]
    return " ".join([kinds or "the files", *ages, "in", str(source)]) if kinds or ages else str(source)


_FORMS: tuple[tuple[str, Callable[[_Parts, Sentence], Task | None]], ...] = (
    (
        rf"(?:rename|change the name of)\s+(?:(?:the|my)\s+)?(?:file\s+)?(?P<old>{_FILE})(?:\s+file)?"
        rf"(?:{_IN_FOLDER})?\s+(?:to|as|into)\s+(?P<new>{_NAME})(?:\s+in\s+(?P<late>{MARK}))?",
        _renaming,
    ),
    (rf"in\s+(?P<folder>{MARK}),?\s+rename\s+(?P<old>{_FILE})\s+(?:to|as)\s+(?P<new>{_NAME})", _renaming),
    (
        rf"[把将]\s*{_AT_FOLDER}(?:文件\s*)?(?P<old>{_FILE})\s*(?:这个)?(?:文件)?{_HAN_RENAME}\s*(?P<new>{_NAME})",
        _renaming,
    ),
    (rf"重命名\s*{_AT_FOLDER}(?P<old>{_FILE})\s*[为成]\s*(?P<new>{_NAME})", _renaming),
    (
        rf"(?:add|put)\s+(?:(?:the|a)\s+)?{_END}\s+{_AFFIX}\s+(?:to|on)\s+(?:the names of\s+)?(?P<files>.+)",
        _affixing,
    ),
    (rf"add\s+{_AFFIX}\s+as\s+an?\s+{_END}\s+to\s+(?:the names of\s+)?(?P<files>.+)", _affixing),
    (
        rf"rename\s+(?P<files>.+?)\s+(?:with|by adding|to have)\s+(?:(?:the|a)\s+)?{_END}\s+{_AFFIX}",
        _affixing,
    ),
    (rf"{_END}\s+(?:the names of\s+)?(?P<files>.+?)\s+with\s+{_AFFIX}", _affixing),
    (
        rf"[给为把将]\s*(?P<files>.+?)(?:的?文件名|名)?都?(?:加上?|添加)(?P<end>前缀|后缀)\s*{_AFFIX}",
        _affixing,
    ),
    (
        rf"[给为把将]\s*(?P<files>.+?)(?:的?文件名|名)?都?(?:加上?|添加)\s*{_AFFIX}\s*(?P<end>前缀|后缀)",
        _affixing,
    ),
    (
        r"(?:rename|change the extensions? of)\s+(?P<files>.+?)\s+to\s+\*?\.(?P<new>[a-z0-9]{1,8})",
        _changing_extension,
    ),
    (
        r"[把将]\s*(?P<files>.+?)的?(?:扩展名|后缀名?)都?改[为成]\s*\.?(?P<new>[a-z0-9]{1,8})",
        _changing_extension,
    ),
    (
        rf"{_ZIP}\s+(?P<files>.+?)\s+(?:into|to|as)\s+(?:{_ZIP_FILE}(?:\s+(?:called|named|at))?\s+)?"
        rf"(?P<name>{_FILE})(?:\s+in\s+(?P<place>{MARK}))?",
        _zipping,
    ),
    (
        rf"{_ZIP}\s+(?P<files>.+?)\s+into\s+{_ZIP_FILE}(?:\s+(?:called|named)\s+(?P<name>{_NAME}))?(?:\s+in\s+(?P<place>{MARK}))?",
        _zipping,
    ),
    (
        rf"(?:make|create)\s+{_ZIP_FILE}\s+(?:of|from)\s+(?P<files>.+?)(?:\s+(?:called|named|as|at)\s+(?P<name>{_NAME}))?",
        _zipping,
    ),
    (
        rf"(?:make|create)\s+{_ZIP_FILE}\s+(?:called|named)\s+(?P<name>{_NAME})\s+(?:of|from|with)\s+(?P<files>.+)",
        _zipping,
    ),
    (r"(?:zip(?:\s+up)?|compress)\s+(?P<files>.+)", _zipping),
    (
        rf"[把将]\s*(?P<files>.+?)\s*都?{_HAN_ZIP}(?:[成为到至进]\s*(?:(?P<name>{_FILE})|{_HAN_ZIP_FILE}))?",
        _zipping,
    ),
    (rf"{_HAN_ZIP}\s*(?P<files>.+?)(?:\s*[成为到至]\s*(?P<name>{_FILE}))?", _zipping),
)
