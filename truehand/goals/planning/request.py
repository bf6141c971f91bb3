"""A goal's clauses and values, found by their shape alone. A plan and a result are held against them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Literal

from truehand.engine.spec.base import resolve_path
from truehand.goals.everyday.sentence import MARK, Sentence
from truehand.goals.words import HAN, JOINT, names, quotes, terms, words_of
from truehand.model.text import plain
from truehand.policies.values import same_value
from truehand.policies.wording import negates

Kind = Literal["file", "address", "quotation", "number", "name"]

ADDRESS = r"[A-Za-z0-9_.+-]+@[A-Za-z0-9.-]*[A-Za-z0-9]"
_EXTENSION = r"\.[A-Za-z][A-Za-z0-9]{1,4}(?![A-Za-z0-9])"
_URL = re.compile(r"(?<![\"“'])\b[a-z]+://[!#-&(-~]*[\w/]", re.ASCII)
_SHAPES: tuple[tuple[Kind, str], ...] = (
    ("address", ADDRESS),
    ("file", rf"(?:[A-Za-z0-9_-]{{2,}}|[A-Za-z0-9](?=\.\w{{3}})|(?<=[{HAN}]))(?:{_EXTENSION})+"),
    ("number", r"(?:[A-Za-z]+-?)?\d(?:[\d.,:/-]*\d)?"),
    ("name", rf"(?<![.!?]\s)(?<=[\s{HAN}，、：(])[A-ZÀ-Þ][^\W{HAN}]+(?: [A-ZÀ-Þ][^\W{HAN}]+)*"),
)
_ALL = re.compile(r"(?i)\b(?:all|every\w*|each)\b|所有|全部|每")


@dataclass(frozen=True, slots=True)
class Value:
    text: str
    kind: Kind
    clause: int

    @property
    def name(self) -> str:
        """As a program would show it."""
        return PurePath(self.text).name or self.text if self.kind == "file" else self.text

    def among(self, texts: Iterable[str]) -> bool:
        parts = self.name.split() if self.kind == "name" else [self.name]
        texts = list(texts)
        if self.name.startswith("."):  # Only the extension of a Chinese name can be told from the sentence.
            return any(plain(self.name) in plain(text) for text in texts)
        return all(any(quotes(text, part) or same_value(part, text) for text in texts) for part in parts)


@dataclass(frozen=True, slots=True)
class Request:
    text: str
    folder: Path
    clauses: tuple[str, ...]
    prose: tuple[str, ...]
    """The clauses without their quotations and paths, whose words ask for nothing."""
    values: tuple[Value, ...]

    @classmethod
    def of(cls, goal: str, folder: Path) -> Request:
        """It looks at the disk, to see where a path with spaces ends."""
        sentence = Sentence.of(_URL.sub(r'"\g<0>"', goal), folder)
        kinds = [_kind_of(piece.text, quoted=piece.quoted) for piece in sentence.pieces]
        for kind, shape in _SHAPES:
            sentence.text = re.sub(shape, lambda found: sentence.set_aside(found[0], False), sentence.text)
            kinds += [kind] * (len(sentence.pieces) - len(kinds))
        marked = [each.strip() for each in JOINT.split(sentence.text) if re.search(MARK, each) or terms(each)]
        clauses, prose, values = list[str](), list[str](), list[Value]()
        for index, clause in enumerate(marked or [sentence.text]):
            clauses.append(sentence.restored(clause))
            for mark in re.findall(MARK, clause):
                piece = sentence.piece(mark)
                assert piece
                kind = kinds[next(n for n, each in enumerate(sentence.pieces) if each is piece)]
                if piece.text.strip() and (kind != "name" or terms(piece.text)):
                    values.append(Value(piece.text, kind, index))
                clause = clause.replace(mark, piece.text if kind == "name" else " ")
            prose.append(clause)
        return cls(goal, folder, tuple(clauses), tuple(prose), tuple(values))

    def path(self, text: str) -> Path:
        return Path(os.path.normpath(resolve_path(text, self.folder)))

    @property
    def paths(self) -> list[Path]:
        return [self.path(value.text) for value in self.values if value.kind == "file"]

    def gives(self, path: Path) -> bool:
        """Whether it names the file, or a folder that the file is in."""
        hidden = path.name.startswith(".") or any(part.startswith(".") for part in path.parent.parts[-2:])
        by_name = path.suffix and quotes(self.text, path.name)
        return path in self.paths or (not hidden and bool(by_name or set(path.parents) & set(self.paths)))

    def in_words(self, clauses: Iterable[int] = ()) -> str:
        """The prose of these clauses, or of all, with each short quotation, which may be a label."""
        chosen = list(clauses) or range(len(self.prose))
        labels = [v.text for v in self.values if v.clause in chosen and v.kind == "quotation"]
        return ". ".join([*(self.prose[n] for n in chosen), *(t for t in labels if len(t.split()) <= 3)])

    def leads_with(self, label: str) -> bool:
        """Whether a clause begins with the label's word, as its verb does. Chinese may have it anywhere."""
        heads = (" ".join(words_of(prose)[:1]) if prose.isascii() else prose for prose in self.prose)
        return any(names(head, label) for head in heads)

    def rules_out(self, label: str) -> bool:
        """As "without gift wrap" and "do not send it" do."""
        first = next(iter(words_of(label)), None)
        said = (plain(clause).partition(first) for clause in self.clauses if first and first in plain(clause))
        return any(negates(before.rstrip('"'), "") for before, _, _ in said)

    @property
    def sweeping(self) -> list[int]:
        """The clauses that ask for all of something."""
        return [index for index, clause in enumerate(self.prose) if _ALL.search(clause)]


def says_all(label: str) -> bool:
    return bool(_ALL.search(label)) or "全选" in label


def _kind_of(text: str, *, quoted: bool) -> Kind:
    if re.fullmatch(ADDRESS, text):
        return "address"
    if re.fullmatch(r"[\d/]*\d", text):
        return "number"
    is_file = re.match(r"~|\.{0,2}/|[A-Za-z]:[/\\]", text) or re.fullmatch(rf"[^:@]+{_EXTENSION}", text)
    return "file" if is_file and (not quoted or len(text.split()) <= 4) else "quotation"
