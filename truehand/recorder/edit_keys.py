"""What a run of keys makes of a text. No I/O."""

from __future__ import annotations

from collections.abc import Sequence

_SELECT_ALL = ("ctrl+a", "super+a")
_UNKNOWN = "\0"
"""Stands for a value that could not be read."""


def characters(strokes: Sequence[str]) -> str:
    """What was typed, less what Backspace took back."""
    return "".join(stroke for stroke in condensed(strokes) if len(stroke) == 1)


def condensed(strokes: Sequence[str]) -> list[str]:
    """The same keys, without the characters that were deleted at once."""
    kept: list[str] = []
    for stroke in strokes:
        undoes = stroke == "backspace" and kept and len(kept[-1]) == 1
        # The first character may have replaced a selection, which taking it back does not restore.
        if undoes and not (len(kept) > 1 and ("shift+" in kept[-2] or kept[-2] in _SELECT_ALL)):
            kept.pop()
        else:
            kept.append(stroke)
    return kept


def states(strokes: Sequence[str], start: str | None, *, selected: bool = False) -> list[str] | None:
    """A one-line field's value after each key; None if it depends on what is not known.

    `start` is its value beforehand, if known. Unless that is `selected`, the caret may be anywhere in it.
    """
    text = "" if selected else start
    caret = anchor = 0 if text == "" else None
    history = []
    for stroke in strokes:
        *held, key = stroke.split("+") if len(stroke) > 1 else [stroke]
        if stroke in _SELECT_ALL:
            # Whatever it holds is about to go, or the next key will find that it cannot tell.
            text = text if text is not None else _UNKNOWN
            anchor, caret = 0, len(text)
        elif stroke == "ctrl+space":
            continue
        elif key in ("home", "end"):
            text = text if text is not None else _UNKNOWN
            caret = 0 if key == "home" else len(text)
            anchor = anchor if "shift" in held else caret
        elif text is None or caret is None or anchor is None or (_UNKNOWN in text and caret == anchor):
            return None
        else:
            text, caret, anchor = _edited(text, caret, anchor, key, held)
        history.append(text)
    return None if not history or _UNKNOWN in history[-1] else history


def _edited(text: str, caret: int, anchor: int, key: str, held: list[str]) -> tuple[str, int, int]:
    low, high = sorted((caret, anchor))
    backwards = key in ("left", "backspace")
    if len(key) == 1:
        return text[:low] + key + text[high:], low + 1, low + 1
    reach = _word_edge(text, caret, backwards) if "ctrl" in held else caret + (-1 if backwards else 1)
    reach = max(0, min(len(text), reach))
    if key in ("backspace", "delete"):
        low, high = (low, high) if low != high else sorted((caret, reach))
        return text[:low] + text[high:], low, low
    if "shift" in held:
        return text, reach, anchor
    caret = reach if low == high else low if backwards else high
    return text, caret, caret


def _word_edge(text: str, caret: int, backwards: bool) -> int:
    ahead = text[:caret][::-1] if backwards else text[caret:]
    length = len(ahead) - len(ahead.lstrip())
    while length < len(ahead) and ahead[length].isalnum():
        length += 1
    return caret + max(1, length) * (-1 if backwards else 1)


def difference(before: str, after: str) -> str:
    """What `after` has in place of the part of `before` that changed."""
    shared = min(len(before), len(after))
    head = next((index for index in range(shared) if before[index] != after[index]), shared)
    tail = next((index for index in range(shared - head) if before[~index] != after[~index]), shared - head)
    return after[head : len(after) - tail]
