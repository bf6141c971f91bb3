"""A goal with its quotations and paths set aside, so that no word inside them is taken for an order."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from truehand.engine.spec.base import resolve_path
from truehand.goals.words import HAN, QUOTED

MARK = "[\U000f0000-\U000f0fff]"
"""Stands in the text for one piece that was set aside."""
_FIRST_MARK = 0xF0000

_PATH_START = re.compile(
    r"(?<![A-Za-z0-9:/*])(?:~(?![\w.])|~(?=[^\x00-\x7f])|\$HOME|\.{1,2}[/\\]|[A-Za-z]:[/\\]|/(?=\S)"
    r"|(?!and/or)[A-Za-z0-9_][A-Za-z0-9_.-]*/(?!/))"
)
_PATH_END = re.compile(
    rf"(?<!\\)\s|[，。；：！？、（]|[,;:!?.]+(?=\s|$)|[,;](?=[{HAN}])|{MARK}|$|(?<![/\\])(?:"
    r"(?:这个|那个)?(?:文件夹|目录)(?![/\\])|[里中下内](?:面|边)?(?=[的并去按所最近过这今填，。,\s]|$)"
    r"|并|然后|同时|按|根据|依照|的|最近|过去|加上|添加|移[动到至入]|[复拷][制贝]|整理|填[写入到进好]|来填)"
)
_NEXT_WORD = re.compile(rf" +([^\s，。；：！？、,;!?{MARK[1:-1]}]*[^\s，。；：！？、,;:!?.{MARK[1:-1]}])")
_NO_PART_OF_A_NAME = re.compile(
    r"(?i)(?:with(?:out|in)?|and|or|by|then|from|to|into|in|on|under|as|for|that|which|if|but|except|so|each"
    r"|please|now|today|tomorrow|tonight|every|after|before|when|unless|not|no|only|at|the|a|an|folder|dir"
    r"|directory|older|newer|based|per|over|twice|again|too|also|instead|date|prefix|sort|add|thanks"
    rf"|\w+(?:ing|ly|ed))|[(~/-].*|[{HAN}].*"
)
_MOST_EXTRA_WORDS = 2
_LONGEST_PATH = 400


@dataclass(frozen=True, slots=True)
class Piece:
    text: str
    quoted: bool


@dataclass(slots=True)
class Sentence:
    text: str
    cwd: Path | None
    """Where relative paths start. With None, the disk is not consulted."""
    pieces: list[Piece] = field(default_factory=list)

    @classmethod
    def of(cls, goal: str, cwd: Path | None) -> Sentence:
        sentence = cls(re.sub(MARK, "\ufffd", goal.strip()), cwd)
        sentence.text = QUOTED.sub(
            lambda found: sentence.set_aside(next(filter(None, found.groups()), ""), True), sentence.text
        )
        position = 0
        while start := _PATH_START.search(sentence.text, position):
            head, rest = sentence.text[: start.start()], sentence.text[start.start() :]
            length = max(sentence._path_length(rest), len(start[0]))
            if head.endswith(("(", "（")) and (closing := re.search("[)）]", rest[:length])):
                length = closing.start()
            sentence.text = head + sentence.set_aside(rest[:length], False) + rest[length:]
            position = len(head) + 1
        return sentence

    def set_aside(self, text: str, quoted: bool) -> str:
        self.pieces.append(Piece(text, quoted))
        return chr(_FIRST_MARK + len(self.pieces) - 1)

    def piece(self, text: str) -> Piece | None:
        """If the text is one mark."""
        return self.pieces[ord(text) - _FIRST_MARK] if re.fullmatch(MARK, text) else None

    def restored(self, text: str) -> str:
        return re.sub(MARK, lambda mark: self.pieces[ord(mark[0]) - _FIRST_MARK].text, text)

    def path(self, text: str) -> Path:
        text = re.sub(r"^\$HOME\b", "~", text if os.name == "nt" else text.replace("\\ ", " "))
        return resolve_path(text, self.cwd or Path())

    def exists(self, text: str) -> bool:
        return self.cwd is not None and "\0" not in text and os.path.lexists(self.path(text))

    def _path_length(self, text: str) -> int:
        """A path without quotes ends where the disk says, or else where the sentence goes on."""
        plain = self._word_end(text, 1)
        ends = (end for end in range(min(len(text), _LONGEST_PATH), 0, -1) if _is_edge(text, end))
        existing = next((end for end in ends if self.exists(text[:end])), 0)
        if text[existing : existing + 1] in ("/", "\\") or text[existing - 1 : existing] in ("/", "\\"):
            plain = self._word_end(text, max(existing, 1))
        runs_into_chinese = text[existing - 1 : existing].isalnum() and text[existing - 1].isascii()
        if existing >= plain or (runs_into_chinese and re.match(f"[{HAN}]", text[existing:])):
            word = _NEXT_WORD.match(text, existing)
            if not (
                word and re.match(r"[^~/.][^/]*/", word[1]) and not _NO_PART_OF_A_NAME.fullmatch(word[1])
            ):
                return existing
            plain = existing
        for _ in range(_MOST_EXTRA_WORDS + text[plain:].count("/")):
            word = _NEXT_WORD.match(text, plain)
            if not word or re.search(r"\.[A-Za-z]{2,4}$", text[:plain]):
                break
            end = self._word_end(text, word.start(1))
            if end <= word.start(1) or _NO_PART_OF_A_NAME.fullmatch(text[word.start(1) : end]):
                break
            plain = end
        return plain

    @staticmethod
    def _word_end(text: str, start: int) -> int:
        end = _PATH_END.search(text, start)
        return end.start() if end else len(text)


def _is_edge(text: str, end: int) -> bool:
    """Whether a path could end here."""
    if text[end - 1] in " ." and text[:end] != "..":
        return False
    return not re.match(r"[A-Za-z0-9_-]|\.\w", text[end:])
