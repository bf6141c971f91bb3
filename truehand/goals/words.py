"""Comparing words, in scripts with and without spaces. Nothing here knows what a word means."""

from __future__ import annotations

import re
from collections.abc import Iterable

from truehand.model.text import plain
from truehand.policies.labels import has_part

HAN = "\u3400-\u9fff"
QUOTED = re.compile(
    r'"([^"]*)"|“([^”]*)”|「([^」]*)」|『([^』]*)』|《([^》]*)》|【([^】]*)】|‘([^’]*)’|`([^`]*)`'
    r"|(?<![A-Za-z0-9])'(.+?)'(?![A-Za-z0-9])"
)
"""By the names of their programs."""
JOINT = re.compile(
    r"(?i)[,;.!?](?:\s|$)|[,;!?](?=[^\x00-\x7f])|[，；。！？、\n]|\b(?:and|then|but)\b"
    r"|然后|接着|并且|(?<!合)并|以及|[再和与但]"
)
"""What stands between two clauses, or two items of a list."""

_GRAMMAR = frozenset(
    (
        *("in", "on", "at", "from", "with", "for", "to", "into", "as", "of", "by", "the", "an", "it", "its"),
        *("this", "that", "my", "me", "your", "you", "and", "then", "is", "are", "be", "has", "please"),
    )
)
_ROOT = 5
"""Letters that two words must begin with to be taken for one, as "attach" and "attachment" are."""


def words_of(text: str) -> list[str]:
    """In order, without articles and the like; for Chinese, each pair of characters."""
    found = re.finditer(rf"([^\W_{HAN}]{{2,}})|(?=([{HAN}]{{2}}))", plain(text))
    return [word for each in found if (word := each[1] or each[2]) not in _GRAMMAR]


def terms(text: str) -> frozenset[str]:
    return frozenset(words_of(text))


def mentions(text: str, words: Iterable[str]) -> bool:
    """In any inflection: "Saving" and "saved" mention `save`."""
    stems = set(map(_stem, terms(text)))
    return any(
        stem == own or (min(len(stem), len(own)) >= _ROOT and (stem.startswith(own) or own.startswith(stem)))
        for stem in map(_stem, words)
        for own in stems
    )


def shares(one: str, other: str) -> bool:
    return mentions(one, terms(other))


def names(text: str, label: str) -> bool:
    """Whether the text has the word that a command's label begins with, which says what it does."""
    return mentions(text, words_of(label)[:1])


def same_script(one: str, other: str) -> bool:
    """If not, as with a Chinese goal for an English program, no word can be shared."""
    return bool(re.search(f"[{HAN}]", one)) == bool(re.search(f"[{HAN}]", other))


def quotes(text: str, part: str) -> bool:
    """Whether `part` stands in `text` without cutting a word or a number in two."""
    edges = rf"(?<![a-z]){re.escape(plain(part))}(?![a-z])"
    return has_part(text, part) and (not part.isascii() or bool(re.search(edges, plain(text))))


def _stem(word: str) -> str:
    stem = re.sub(r"(?<=\w{3})(?:ing|ied|ies|ed|es|s|e|y)$", "", word)
    return re.sub(r"(?<=\w{2})([a-z])\1$", r"\1", stem)
