"""What typing added to a text."""

from __future__ import annotations

import unicodedata


def _shared_start(one: str, other: str) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(one), len(other)))


def inserted(before: str, after: str, typed: str) -> str:
    """`typed` if that is exactly what went in, perhaps over a selection; else what did go in."""
    head = _shared_start(before, after)
    tail = _shared_start(before[::-1], after[::-1])
    kept = len(after) - len(typed)
    fits = typed and before != after and 0 <= kept <= len(before)
    if fits and any(after.startswith(typed, start) for start in range(max(0, kept - tail), head + 1)):
        return typed
    tail = min(tail, min(len(before), len(after)) - head)
    return after[head : len(after) - tail]


def lost_keys_explain(before: str, after: str, typed: str) -> bool:
    """Typing 100 over a selected 1 ends just as typing it behind the 1 does, if the first key is lost."""
    count = len(after) - len(before)
    if not 0 <= count < len(typed):
        return False
    first = max(0, len(before) - _shared_start(before[::-1], after[::-1]))
    starts = range(first, _shared_start(before, after) + 1)
    return any(_is_part(after[start : start + count], typed) for start in starts)


def adds_to(typed: str, arrived: str) -> bool:
    """Whether the lines of `typed` went into an editor that put in more, as one that indents does.

    `arrived` may lack its beginning.
    """
    if len(arrived) > len(typed) and _is_part(typed, arrived):
        return True
    whole, rest = typed.split("\n"), arrived.split("\n")[1:]
    pairs = list(zip(reversed(whole), reversed(rest), strict=False))
    return any(own != line for own, line in pairs) and all(_is_part(own, line) for own, line in pairs)


def opens_something(text: str) -> bool:
    return any(c in "\"'`<" or unicodedata.category(c) in ("Ps", "Pi") for c in text)


def closes_something(text: str) -> bool:
    return any(c in "\"'`<>" or unicodedata.category(c) in ("Pe", "Pf") for c in text)


def _is_part(arrived: str, typed: str) -> bool:
    keys = iter(typed)
    return all(character in keys for character in arrived)
