"""Whether a program kept a value that it shows in a form of its own."""

from __future__ import annotations

import re
import unicodedata
from decimal import Decimal
from itertools import accumulate

from truehand.policies.dates import same_moment

_NUMBER = re.compile(r"([+-]?)(0|[1-9]\d*|[1-9]\d{0,2}(?:[, '\u00a0\u202f]\d{3})+)(\.\d+)?")
_WITH_UNIT = re.compile(r"([^\d\s+-]*) ?([+-]?\d(?:[\d.,]*\d)?) ?([^\d\s]*)")
_SPACERS = re.compile(r"(?<=\w)[ ()/-]+(?=\w)|^\((?=\w+\)[ -]?\w)")


def same_value(typed: str, shown: str, unit_of: str | None = None) -> bool:
    """80 is 80.00 and $80, and 5550100 is 555-0100. But 007 is not 7, nor is 12.50 the same as 12,50.

    `unit_of` is an earlier text of a field that keeps a unit round its number, such as "5 kg".
    """
    # Rich text keeps a second or a last space as one that does not break.
    if typed == shown or shown.replace("\u00a0", " ") in (typed, typed.strip()) or same_moment(typed, shown):
        return True
    then, now = _WITH_UNIT.fullmatch(unit_of or ""), _WITH_UNIT.fullmatch(shown)
    if then and now and then.group(1, 3) == now.group(1, 3):
        shown = now[2]
    unit_is_kept = not _units(typed) or _units(typed) == _units(shown)
    number = _number(typed)
    if number is not None and number == _number(shown) and unit_is_kept:
        return True
    bare = without_spacers(typed)
    regrouped = bare.isalnum() and without_spacers(shown) == bare and _breaks(typed) <= _breaks(shown)
    return regrouped and (len(bare) > 4 or not bare.isdigit()) and (typed == bare or bare.isdigit())


def without_spacers(text: str) -> str:
    return _SPACERS.sub("", text)


def upset_a_mask(typed: str, shown: str) -> bool:
    """Whether the field has separators of its own, which those that were typed may have made it skip to."""
    bare = without_spacers(typed)
    return bare != typed and bare.isdigit() and any(c in "()/- " and c not in typed for c in shown)


def _breaks(text: str) -> set[int]:
    """1/12/2027 has the digits of 11/2/2027, but not its groups."""
    return set(accumulate(map(len, re.findall(r"\w+", text))))


def _units(text: str) -> str:
    return "".join(c for c in text if unicodedata.category(c) == "Sc" or c == "%")


def _number(text: str) -> Decimal | None:
    found = _NUMBER.fullmatch(text.translate(dict.fromkeys(map(ord, _units(text)))).strip())
    return Decimal(found[1] + re.sub(r"\D", "", found[2]) + (found[3] or "")) if found else None
