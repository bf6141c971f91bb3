"""From a sentence about files to an `archive` step. Every word must be accounted for, or there is no step."""

from __future__ import annotations

import re
from pathlib import Path

from truehand.goals.everyday import file_words as words
from truehand.goals.everyday.places import WELL_KNOWN, folder_named, place_of
from truehand.goals.everyday.sentence import MARK, Sentence
from truehand.goals.everyday.task import Task, Unclear
from truehand.goals.words import HAN
from truehand.model.outcome import Json

_TO = r"\b(?:to|into|onto|(?:over|in) to)\s+(?:(?:the|my|a|an)\s+)?(?:new\s+)?|[到至进入往]\s*(?:我的)?"
_FROM = r"\b(?:from|in|inside|under|on|of|out of|within)\s+(?:(?:the|my)\s+)?"
_FOLDER = r"(?:folder|directory|dir)\b"
_KNOWN = "|".join(name for names in WELL_KNOWN.values() for name in names if name.isascii())
_KNOWN_HAN = "|".join(name for names in WELL_KNOWN.values() for name in names if not name.isascii())
_NAME = r"(?!(?:the|my|a|an|this|that|one|new|other|another|same|some|each|its|their|sub|own)\b)[\w.-]*\w"
_CAPTIONED = re.compile(
    rf"(?i)(?:(?:{_KNOWN}|backup|archive)\s+{_FOLDER}(?:\s+at)?|(?:{_KNOWN_HAN}|备份)(?:文件夹|目录))"
    rf"\s*(?:[(（]\s*({MARK})\s*[)）]|({MARK}))"
)
"""As in "my Downloads folder (/data/in)"."""
_CONNECTOR = re.compile(r"[,;，；。]|\band\b|\bthen\b|并|然后|再|同时")
_HAN_DIGITS = {character: value for value, character in enumerate("一二三四五六七八九", 1)} | {"两": 2}


class _Clause:
    """Each phrase that is understood is blanked out, so that the others keep their positions."""

    def __init__(self, text: str, sentence: Sentence) -> None:
        self.whole = self.rest = " ".join(text.replace("’", "'").split())
        self.sentence = sentence
        self.choosers: list[int] = []
        """Where the phrases stand that say which files are meant."""

    def take(self, pattern: str, *, chooses: bool = False) -> list[re.Match[str]]:
        found = list(re.finditer(pattern, self.rest, re.IGNORECASE | re.ASCII))
        for each in found:
            self.blank(each, chooses=chooses)
        return found

    def blank(self, found: re.Match[str], *, chooses: bool = False) -> None:
        self.rest = self.rest[: found.start()] + " " * len(found[0]) + self.rest[found.end() :]
        self.choosers += [found.start()] if chooses else []

    def one(self, patterns: dict[str, str], *, chooses: bool = False) -> str | None:
        named = [name for name, pattern in patterns.items() for _ in self.take(pattern, chooses=chooses)]
        if len(set(named)) > 1:
            raise Unclear(self.whole)
        return next(iter(named), None)


def file_task(text: str, sentence: Sentence, *, first: bool) -> Task | None:
    """None if it is not about files. Raises `Unclear` if it is, but says more than can be done."""
    clause = _Clause(_CAPTIONED.sub(r"\1\2", text), sentence)
    prefixes = clause.take(words.DATE_PREFIX)
    if prefixes:
        clause.take(words.DATE_FORMAT)
    clause.take(words.EXAMPLES)
    grouping = clause.one(words.GROUPINGS)
    step = _times(clause)
    if "newer_than" in step:
        clause.take(r"\b(?:recent(?:ly)?|new)\b(?! (?:folder|dir))")
    if clause.take(words.RECURSIVE):
        step |= {"recursive": True}
    if grouping:
        clause.take(words.INTO_SUBFOLDERS)
    source, destination = _places(clause, grouped=bool(grouping))
    step |= _kinds(clause)
    verbs = {name: found for name, pattern in words.VERBS.items() if (found := clause.take(pattern))}
    if not (verbs or prefixes):
        return None
    if source is None and grouping and len(step.get("category", ())) == 1:
        source = _category_as_folder(clause, step)
    downloaded = "Installers" in step.get("category", ()) or re.search(r"(?i)downloaded|下载", clause.whole)
    if source is None and first and downloaded:
        source = folder_named("Downloads", sentence)
    if "sort" in verbs and not grouping and re.search(words.TIDYING, verbs["sort"][0][0], re.IGNORECASE):
        grouping = None if destination and step else "{category}"
    if not (source or destination):
        return None

    # A prefix is a task of its own only where it can have files of its own.
    apart = [
        p
        for p in prefixes
        if not verbs or max(clause.choosers, default=0) > p.start() or "给" in clause.whole
    ]
    starts = sorted(found.start() for found in (*apart, *(f for each in verbs.values() for f in each)))
    left = " ".join(re.sub(words.FILLERS, " ", clause.rest, flags=re.IGNORECASE | re.ASCII).split())
    if left:
        raise Unclear(sentence.restored(left))
    muddled = {"copy", "move"} <= set(verbs) or ("rename" in verbs and not prefixes)
    aimless = not (destination or grouping) and (set(verbs) - {"rename"} or not prefixes)
    if "sort" in verbs and not grouping and not (destination and step):
        aimless = True
    if source and not (step or grouping) and not re.search(r"(?i)\bfiles\b|文件(?!夹)", clause.whole):
        # `archive` moves neither a folder itself nor its subfolders, and its `to` is never a new name.
        muddled |= not (sentence.cwd is None or source.is_file()) or bool(destination and destination.suffix)
    if source is None or muddled or aimless or _two_tasks(clause, starts):
        raise Unclear(sentence.restored(clause.whole))

    variables = {"source": str(source)} | ({"destination": str(destination)} if destination else {})
    if destination or grouping:
        step["to"] = "/".join(filter(None, ["{destination}" if destination else "{source}", grouping]))
    if prefixes:
        today = re.search(words.RUN_DATE, prefixes[0][0], re.IGNORECASE)
        step["rename"] = "{today}_{name}" if today else "{date}_{name}"
    if "copy" in verbs:
        step["mode"] = "copy"
    # Whoever asks now means the file that has just arrived too. One that is still growing is left anyway.
    step = {"archive": "{source}", **step, "quiet_for": "0s"}
    return Task(_in_words(step, variables), step, variables)


def files_meant(text: str, sentence: Sentence) -> tuple[Path, Json] | None:
    """The file or folder in a phrase such as "the PDFs in ~/A", with the filters of an `archive` step."""
    clause = _Clause(_CAPTIONED.sub(r"\1\2", text), sentence)
    filters = _times(clause) | ({"recursive": True} if clause.take(words.RECURSIVE) else {})
    source, destination = _places(clause, grouped=False)
    filters |= _kinds(clause)
    if source is None or destination:
        return None
    if left := " ".join(re.sub(words.FILLERS, " ", clause.rest, flags=re.IGNORECASE | re.ASCII).split()):
        raise Unclear(sentence.restored(left))
    return source, filters


def _two_tasks(clause: _Clause, verb_starts: list[int]) -> bool:
    """In "sort A by type and move the installers to B", each verb has files of its own."""
    joints = [found.start() for found in _CONNECTOR.finditer(clause.whole)]
    between = [joint for joint in joints if verb_starts[0] < joint < verb_starts[-1]]
    early = [place for place in clause.choosers if between and place < between[-1]]
    late = [place for place in clause.choosers if between and place > between[-1]]
    return bool(early and late)


def _times(clause: _Clause) -> Json:
    step: Json = {}
    for key, pattern in (("newer_than", words.NEWER), ("older_than", words.OLDER)):
        found = clause.take(pattern, chooses=True)
        if len(found) > 1 or (found and not _hours(found[0][0])):
            raise Unclear(found[-1][0])
        if found:
            hours = _hours(found[0][0])
            step[key] = f"{hours}h" if hours % 24 else f"{hours // 24}d"
    if since := clause.one(words.SINCE, chooses=True):
        step["since"] = since
    return step


def _hours(phrase: str) -> int:
    phrase = phrase.lower()
    unit = next(hours for name, hours in words.UNITS.items() if name in phrase)
    if "半" in phrase:
        return unit // 2
    if digits := re.search(r"\d+", phrase):
        return int(digits[0]) * unit
    if han := re.search(r"[一二两三四五六七八九十]+", phrase):
        tens, ten, ones = han[0].rpartition("十")
        if len(tens) > 1 or len(ones) > 1:  # 两三天 is "a few days"
            return 0
        return ((_HAN_DIGITS.get(tens, 1) * 10 if ten else 0) + _HAN_DIGITS.get(ones, 0)) * unit
    return next((words.NUMBERS[w] for w in re.findall(r"[a-z]+", phrase) if w in words.NUMBERS), 1) * unit


def _kinds(clause: _Clause) -> Json:
    extensions = [
        f"*.{(found[1] or found[2]).lower()}" for found in clause.take(words.EXTENSION, chooses=True)
    ]
    extensions += ["*.jpg", "*.jpeg"] if {"*.jpg", "*.jpeg"} & set(extensions) else []
    categories = [name for name, pattern in words.CATEGORIES.items() if clause.take(pattern, chooses=True)]
    explained = re.search(r"(?i)(?:s|包|files)\s*[(（]\s*\*?\.?[a-z]", clause.whole)
    if extensions and categories and not explained:  # `archive` would take only the files that are both
        raise Unclear(clause.sentence.restored(clause.whole))
    if extensions:
        return {"match": list(dict.fromkeys(extensions))}
    return {"category": categories} if categories else {}


def _category_as_folder(clause: _Clause, step: Json) -> Path | None:
    """To sort "my Documents" by type is to sort that folder."""
    named = re.search(f"{_KNOWN}|{_KNOWN_HAN}", clause.whole, re.IGNORECASE)
    if named:
        del step["category"]
    return folder_named(named[0], clause.sentence) if named else None


def _places(clause: _Clause, *, grouped: bool) -> tuple[Path | None, Path | None]:
    sentence, lead = clause.sentence, rf"(?:(?P<to>{_TO})|(?P<from>{_FROM}))"
    called = rf"(?:{_FOLDER}\s+(?:(?:called|named|at)\s+)?|(?:文件夹|目录)\s*)?"
    here = (
        rf"(?P<here>\b(?:this|(?:the )?current) {_FOLDER}|\bhere\b|(?<!\S)\.(?=\s)|(?:当前|本)(?:文件夹"
        rf"|目录))"
    )
    forms = (
        rf"{lead}?{called}(?P<mark>{MARK})(?:\s*(?:这个|那个)?(?:文件夹|目录))?",
        rf"{lead}?(?:{here}|(?P<this>这个(?:文件夹|目录)))",
        rf"{lead}?\b{_FOLDER}\s+(?:called|named)\s+(?P<new>{_NAME})",
        rf"{lead}?\b(?!(?:in|to|from|into|of|sort|organi[sz]e|tidy)\b)(?P<new>{_NAME})\s*(?:{_FOLDER}|文件夹|目录)",
        rf"(?P<to>{_TO})(?P<new>[{HAN}]{{1,12}}?)(?:文件夹|目录)",
        rf"{lead}?(?P<name>{_KNOWN_HAN})(?:文件夹|目录|(?=[里中上]))",
        rf"{lead}?(?P<name>\b(?:downloads|desktop)\b|桌面|下载(?![的过]))",
        rf"(?:(?<=[把将从])|(?<=整理))(?P<name>[{HAN}]{{1,12}}?)(?:文件夹|目录)",
        rf"{lead}(?P<name>{_NAME}|{_KNOWN_HAN})",
        rf"(?P<name>\b{_NAME})(?=\s*(?:$|[,.]|[里中]))",
    )
    found: list[tuple[int, bool, bool, Path]] = []
    for form in forms:
        for match in list(re.finditer(form, clause.rest, re.IGNORECASE | re.ASCII)):
            parts = match.groupdict()
            if place := _place(parts, sentence, last_resort=form is forms[-1], others=bool(found)):
                inside = bool(re.match(r"(?i)in|under|on", parts.get("from") or ""))
                found.append((match.start(), bool(parts.get("to")), inside, place))
                clause.blank(match)
                _check_end_of_path(clause, match)
    found.sort()
    putting = re.search(r"(?i)\b(?:put|place|gather|collect)\b", clause.whole)
    if (
        found
        and found[-1][2]
        and not any(to for _, to, _, _ in found)
        and (len(found) == 2 or (putting and not grouped))
    ):
        found[-1] = (found[-1][0], True, True, found[-1][3])
    sources = [(start, place) for start, to, _, place in found if not to]
    destinations = [place for _, to, _, place in found if to]
    if len(sources) > 1 or len(destinations) > 1:
        raise Unclear(sentence.restored(clause.whole))
    clause.choosers += [start for start, _ in sources]
    return sources[0][1] if sources else None, next(iter(destinations), None)


def _place(parts: dict[str, str], sentence: Sentence, *, last_resort: bool, others: bool) -> Path | None:
    """A bare word is a folder only if there is one: "to Dropbox" must not make a folder of that name."""
    if piece := sentence.piece(parts.get("mark") or ""):
        return place_of(piece.text, sentence) if piece.text.strip() else None
    if parts.get("here") or parts.get("this"):
        return sentence.path(".")
    if parts.get("new"):
        return place_of(parts["new"], sentence)
    name = parts["name"]
    spoken_for = "|".join([*words.CATEGORIES.values(), *words.VERBS.values(), words.EXTENSION, words.FILLERS])
    is_a_word = re.fullmatch(spoken_for, name, re.IGNORECASE)
    known = re.fullmatch(f"{_KNOWN}|{_KNOWN_HAN}", name, re.IGNORECASE)
    if last_resort and (others or is_a_word):
        return None
    if is_a_word and not known and not (parts.get("to") and sentence.cwd and name[0].isupper()):
        return None
    return folder_named(name, sentence)


def _check_end_of_path(clause: _Clause, match: re.Match[str]) -> None:
    """After "to ~/Old", the word "Installers" may be the rest of the folder's name."""
    piece = clause.sentence.piece(match.groupdict().get("mark") or "")
    kinds = "|".join([*words.CATEGORIES.values(), words.EXTENSION, r"files?\b|stuff\b|backup|archive"])
    follows = re.match(rf" (?:{kinds})", clause.whole[match.end() :], re.IGNORECASE)
    if match.groupdict().get("to") and not (piece and piece.quoted) and follows:
        raise Unclear(follows[0].strip())


def _in_words(step: Json, variables: dict[str, str]) -> str:
    which = ", ".join([*step.get("category", ()), *step.get("match", ())]) or "the files"
    ages = [
        f"{key.replace('_', ' ')} {step[key]}" for key in ("newer_than", "older_than", "since") if key in step
    ]
    verb = "Copy" if step.get("mode") == "copy" else "Move" if "to" in step else "Rename"
    parts = [verb, which, *ages, "in", variables["source"]]
    parts += ["and its subfolders"] if step.get("recursive") else []
    if "to" in step:
        root, slash, below = step["to"].partition("/")
        parts += ["to", variables[root.strip("{}")] + slash + below]
    return " ".join([*parts, *(["as", step["rename"]] if "rename" in step else [])])
