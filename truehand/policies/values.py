"""Whether a program kept a value that it shows in a form of its own."""

from __future__ import annotations

import re
import unicodedata
from decimal import Decimal

_NUMBER = re.compile(r"([+-]?)(0|[1-9]\d*|[1-9]\d{0,2}(?:[, '\u00a0\u202f]\d{3})+)(\.\d+)?")
_SPACERS = re.compile(r"(?<=\w)[ ()/-]+(?=\w)|^\((?=\w+\)[ -]?\w)")


def same_value(typed: str, shown: str) -> bool:
    """80 is 80.00 and $80, and 5550100 is 555-0100. But 007 is not 7, nor is 12.50 the same as 12,50."""
    if shown in (typed, typed.strip()):
        return True
    unit_is_kept = not _units(typed) or _units(typed) == _units(shown)
    number = _number(typed)
    if number is not None and number == _number(shown) and unit_is_kept:
        return True
    return typed.isalnum() and _SPACERS.sub("", shown) == typed and (len(typed) > 4 or not typed.isdigit())


def _units(text: str) -> str:
    return "".join(c for c in text if unicodedata.category(c) == "Sc" or c == "%")


def _number(text: str) -> Decimal | None:
    found = _NUMBER.fullmatch(text.translate(dict.fromkeys(map(ord, _units(text)))).strip())
    return Decimal(found[1] + re.sub(r"\D", "", found[2]) + (found[3] or "")) if found else None
