"""The values of expressions, and the functions on them. A value is text, a number, a date or a truth."""

from __future__ import annotations

import calendar
import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_UP, Decimal
from typing import Any

import regex

from truehand.formats.data import parse_rows
from truehand.formats.number_formats import shown

LONGEST_TEXT = 1_000_000

_CURRENCY = r"(?:[$€£¥₹₩₽₺元]|(?<![A-Z])[A-Z]{3}(?![A-Z]))"
_DATE = re.compile(r"(\d{1,4}) ?[-/.年] ?(\d{1,2}) ?[-/.月] ?(\d{1,4})日?(?:[ T]\d{1,2}:\d\d.*)?")
_WITH_MONTH_NAME = ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y")
_ORDERS = ("dmy", "mdy", "ymd")
_REGEX_SECONDS = 1.0


def as_text(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Decimal):
        return f"{value or abs(value):f}"  # never -0
    if isinstance(value, str | date):
        return f"{value}"
    raise ValueError("the result is not text, a number, a date, true or false")


def number(value: Any, mark: str = ".") -> Decimal:
    """An amount as people write it. `mark` is the decimal mark."""
    if isinstance(value, Decimal):
        return value
    if mark not in (".", ","):
        raise ValueError("the decimal mark is '.' or ','")
    plain = unicodedata.normalize("NFKC", as_text(value)[:100]).replace("−", "-").strip()
    plain = re.sub(rf"^([-+(]?){_CURRENCY} ?| ?{_CURRENCY}(?=\)?$)", r"\1", plain)
    plain = re.sub(r"^\((.*)\)$|^(.*\d)-$", r"-\1\2", plain)
    group = re.escape("," if mark == "." else ".")
    whole = rf"[1-9]\d{{0,2}}(?:[{group} '’]\d{{3}})+|\d+|(?=[{mark}]\d)"
    if not (found := re.fullmatch(rf"([-+]?)({whole})(?:[{mark}](\d+))?([eE][-+]\d\d?)? ?(%?)", plain)):
        hint = "; for a decimal comma write number(…, ',')" if mark == "." and "," in plain else ""
        raise ValueError(f'"{as_text(value)[:60]}" is not a number{hint}')
    digits = re.sub(r"\D", "", found[2]) or "0"
    amount = Decimal(f"{found[1]}{digits}.{found[3] or ''}{found[4] or ''}")
    return amount.scaleb(-2) if found[5] else amount


def is_number(value: Any, mark: str = ".") -> bool:
    with suppress(ValueError):
        number(value, mark)
        return True
    return False


def to_date(value: Any, order: str | None = None) -> date:
    """Without `order`, a date that can be read in two ways is an error."""
    if isinstance(value, date):
        return value
    if order not in (None, *_ORDERS):
        raise ValueError("the order of a date is 'dmy', 'mdy' or 'ymd'")
    plain, readings = unicodedata.normalize("NFKC", as_text(value)[:100]).strip(), set()
    if found := _DATE.fullmatch(plain) or re.fullmatch(r"(\d{4})(\d\d)(\d\d)", plain):
        dotted = ["dmy"] if "." in plain else ["dmy", "mdy"]
        for each in ["ymd"] if len(found[1]) == 4 else [order] if order else dotted:
            parts = dict(zip(each, found.groups(), strict=True))
            year = "%y" if len(parts["y"]) == 2 and (order or "." in plain) else "%Y"
            readings |= _parsed(f"{parts['y']} {parts['m']} {parts['d']}", f"{year} %m %d")
    for pattern in _WITH_MONTH_NAME:
        readings |= _parsed(re.sub(r"[-,. ]+", " ", plain), pattern)
    if len(readings) != 1:
        what = "could be two dates" if readings else "is not a date that can be read"
        hint = "; give its order, as in date(…, 'dmy') or date(…, 'mdy')" if found and not order else ""
        raise ValueError(f'"{plain}" {what}{hint}')
    return readings.pop()


def whole(value: Any) -> int:
    if (amount := number(value)) != amount.to_integral_value() or abs(amount) > 10**9:
        raise ValueError(f"{as_text(amount)} is not a whole number, or is too large")
    return int(amount)


def _parsed(text: str, pattern: str) -> set[date]:
    with suppress(ValueError):
        return {datetime.strptime(text, pattern).date()}  # noqa: DTZ007
    return set()


def _rounding(way: str) -> Callable[..., Decimal]:
    return lambda value, places=Decimal(0): number(value).quantize(Decimal(1).scaleb(-whole(places)), way)


def _text(value: Any, code: str | None = None) -> str:
    if code is None:
        return as_text(value)
    return shown(float(number(value)) if is_number(value) else to_date(value), code[:255])


def _add_months(value: Any, months: Any) -> date:
    start = to_date(value)
    year, month = divmod(start.year * 12 + start.month - 1 + whole(months), 12)
    return date(year, month + 1, min(start.day, calendar.monthrange(year, month + 1)[1]))


def _replace(value: Any, old: str, new: str) -> str:
    text = as_text(value)
    if len(text) + text.count(old) * (len(new) - len(old)) > LONGEST_TEXT:
        raise ValueError(f"the text would be longer than {LONGEST_TEXT:,} characters")
    return text.replace(old, new)


def _search(value: Any, pattern: str) -> regex.Match[str] | None:
    try:
        return regex.search(pattern, as_text(value), timeout=_REGEX_SECONDS)
    except (regex.error, TimeoutError) as error:
        raise ValueError(f"the pattern '{pattern}' is wrong or too slow: {error}") from None


def _find(value: Any, pattern: str) -> str:
    if not (found := _search(value, pattern)):
        raise ValueError(f"nothing in the text fits '{pattern}'")
    return (found[1] if found.groups() else found[0]) or ""


def _sum(rows: str, column: str, mark: str = ".") -> Decimal:
    found = parse_rows(rows, "The variable")
    if found and column not in found[0]:
        raise ValueError(f'the rows have no column "{column}"')
    return sum((number(row[column], mark) for row in found if row[column]), Decimal(0))


def _comparable(values: tuple[Any, ...]) -> list[Any]:
    return [*map(to_date if any(isinstance(each, date) for each in values) else number, values)]


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "number": number,
    "is_number": is_number,
    "round": _rounding(ROUND_HALF_UP),
    "floor": _rounding(ROUND_FLOOR),
    "ceil": _rounding(ROUND_CEILING),
    "abs": lambda value: abs(number(value)),
    "min": lambda *values: min(_comparable(values)),
    "max": lambda *values: max(_comparable(values)),
    "date": to_date,
    "add_months": _add_months,
    "year": lambda value: Decimal(to_date(value).year),
    "month": lambda value: Decimal(to_date(value).month),
    "day": lambda value: Decimal(to_date(value).day),
    "weekday": lambda value: Decimal(to_date(value).isoweekday()),
    "text": _text,
    "len": lambda value: Decimal(len(as_text(value))),
    "upper": lambda value: as_text(value).upper(),
    "lower": lambda value: as_text(value).lower(),
    "trim": lambda value: as_text(value).strip(),
    "split": lambda value, separator=None: tuple(as_text(value).split(separator)),
    "replace": _replace,
    "startswith": lambda value, start: as_text(value).startswith(start),
    "endswith": lambda value, end: as_text(value).endswith(end),
    "find": _find,
    "matches": lambda value, pattern: bool(_search(value, pattern)),
    "count": lambda rows: Decimal(len(parse_rows(rows, "The variable"))),
    "sum": _sum,
}
