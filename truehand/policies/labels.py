"""When screen text is a label, nearly is, or says the opposite."""

from __future__ import annotations

import re
from collections.abc import Iterable
from difflib import SequenceMatcher

from truehand.model.text import is_wide, label_key, plain, squeezed


def same_label(seen: str, wanted: str) -> bool:
    return label_key(seen) == label_key(wanted)


def has_part(seen: str, part: str) -> bool:
    """A number is never found inside a longer one: `100` is not part of `1000`."""
    needle = squeezed(part)
    before = r"(?<!\d)(?<!\d[.,])" if needle[:1].isdigit() else ""
    after = r"(?![.,]?\d)" if needle[-1:].isdigit() else ""
    return re.search(before + re.escape(needle) + after, squeezed(seen)) is not None


def likeness(seen: str, wanted: str) -> float:
    """From 0 to 1. It ranks near misses and never makes a match."""
    return SequenceMatcher(None, label_key(seen)[:200], label_key(wanted)[:200]).ratio()


def first_word_in(text: str, words: Iterable[str]) -> str | None:
    """The first of `words` that stands in `text` as a word of its own: `pay` is not in "Payee"."""
    for word in words:
        whole = word.isascii() and re.search(rf"(?<![a-z]){re.escape(plain(word))}(?![a-z])", plain(text))
        if whole or (not word.isascii() and has_part(text, word)):
            return word
    return None


def inline_value(label: str) -> str:
    """A pattern for the value in "Label: value". Only a figure shows where a line's next label begins."""
    name, colon, figure = re.escape(label.rstrip(":： ")), r"\s*[:：]\s*", r"[^\s:：]*\d[^\s:：]*"
    before_another = rf"{figure}(?=\s+[^\W\d]+{colon})"
    to_the_end = r"(?:(?![^\W\d]\s*[:：](?![/\\])).)+$"
    return rf"(?i)^(?:[^:：]+{colon}{figure}\s+)*{name}{colon}(?=\S)({before_another}|{to_the_end})"


def figure_after(label: str) -> str:
    """A pattern for the figure, with any unit, in "Total 12.50" or "合计¥36". It must end the line."""
    amount = r"[-+−(]?(?:\p{Sc}\s?)?[-+−]?[.,]?\d[^\s:：]*"
    space = r"\s*" if is_wide(label[-1:]) else r"\s+"
    return rf"(?i)^{re.escape(label.strip())}{space}({amount}(?:\s[^\s\d:：]{{1,5}})?)$"


def required_words(pattern: str) -> str | None:
    """The longest words that every match of a regular expression has, where that is plain to see."""
    simple = re.sub(r"\\[dswbDSWB\W]|\[\^?[^]\[\\^]+\]", "\0", pattern)
    while (flatter := re.sub(r"\([^()[\\]*\)", "\0", simple)) != simple:
        simple = flatter
    if re.search(r"[\\|#[()]", simple):
        return None
    certain = re.sub(r"[^{}]?(?:[?*]|\{[^}]*\})", "\0", simple)
    return max((run.strip() for run in re.findall(r"(?:[^\W_]| )+", certain)), key=len, default="") or None
