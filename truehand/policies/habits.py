"""What a field's wrong text says about the field, where typing it in another way would help."""

from __future__ import annotations

from enum import Enum

from truehand.policies.values import upset_a_mask


class Habit(Enum):
    TAKES_TAB = "takes Tab as text"
    SEPARATES = "puts in its own separators"
    HIDES_TEXT = "held blanks"
    COMPLETES = "completes what is typed"
    KEEPS_TEXT = "kept its old text"
    PLAIN_DATE = "takes a date as plain text"


def habits_shown(typed: str, shown: str, old: str | None, *, left: bool, first: bool) -> list[Habit]:
    """`left` if Tab has been pressed since, and `first` if the text has been typed only once."""
    signs = {
        Habit.TAKES_TAB: left and _is_indented(shown, typed),
        Habit.SEPARATES: upset_a_mask(typed, shown),
        Habit.HIDES_TEXT: first and shown.strip() == typed,
        Habit.KEEPS_TEXT: _was_added_to(old, shown, typed),
        Habit.COMPLETES: _was_completed(shown, typed),
    }
    return [habit for habit, seen in signs.items() if seen]


def _was_completed(text: str, typed: str) -> bool:
    return bool(typed) and len(text) > len(typed) and text.casefold().startswith(typed.casefold())


def _was_added_to(old: str | None, text: str, typed: str) -> bool:
    was, shown, new = (sorted(filter(str.isalnum, each)) for each in (old or "", text, typed))
    return bool(was) and shown == sorted(was + new)


def _is_indented(text: str, typed: str) -> bool:
    return text != typed and text.startswith(typed) and text[len(typed) :].strip(" \t") == ""
