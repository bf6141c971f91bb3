"""Spreadsheet addresses such as C5."""

from __future__ import annotations

import re
from collections.abc import Sequence

_ADDRESS = re.compile(r"\s*\$?([A-Za-z]{1,3})\$?([1-9][0-9]{0,6})\s*")


def parse_address(address: str) -> tuple[int, int] | None:
    """Its row and its column, from 1."""
    found = _ADDRESS.fullmatch(address)
    return (int(found[2]), column_number(found[1].upper()) or 0) if found else None


def address_of(row: int, column: int) -> str:
    letters = ""
    while column:
        column, place = divmod(column - 1, 26)
        letters = chr(65 + place) + letters
    return f"{letters}{row}"


def column_number(letters: str) -> int | None:
    if not re.fullmatch(r"[A-Z]{1,3}", letters):
        return None
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def column_letters(number: int) -> str:
    before, last = divmod(number - 1, 26)
    return (column_letters(before) if before else "") + chr(65 + last)


def place_of(number: int, headings: Sequence[int | None]) -> int | None:
    """Which of a sheet's rising headings is this one. None stands for one that could not be read.

    Rows can be hidden, so a heading counts if a neighbour bears it out, or if both neighbours leave no other.
    """
    around = [0, *headings, None]
    for index, (before, own, after) in enumerate(zip(around, around[1:], around[2:], strict=False)):
        follows, precedes = before == number - 1, after == number + 1
        between = before is not None and after is not None and before < number < after
        if (own == number and (follows or precedes or between)) or (follows and precedes):
            return index
    return None
