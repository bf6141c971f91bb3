"""Dates and times as jobs write them and as fields show them. Day and month are never guessed."""

from __future__ import annotations

import datetime
import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass, replace

_PART = r"\d{1,4}|[^\W\d]{1,4}"
_HALVES = {
    **dict.fromkeys(("am", "上午", "午前", "오전"), "A"),
    **dict.fromkeys(("pm", "下午", "午後", "오후"), "P"),
    "--": "-",
}
_HALF = "|".join(_HALVES)
_WRITTEN = re.compile(
    rf"(?:(?P<a>{_PART}) ?(?P<mark>[/.-]) ?(?P<b>{_PART}) ?(?P=mark) ?(?P<c>{_PART})\.?"
    r"(?:(?: ?, ?| |t)(?=.)|$))?"
    rf"(?:(?P<lead>{_HALF})? ?(?P<h>\d\d?|--) ?: ?(?P<m>\d\d|--)(?: ?: ?(?P<s>\d\d|--))?"
    rf" ?(?P<half>{_HALF})?)?"
)
_UNITS = re.compile(r"(\d+) ?年 ?(\d+) ?月 ?(\d+) ?日 ?")
_SHORT_YEARS = range(2000, 2050)
"""Programs disagree on the century of any other year that is given in two digits."""
_NO_MONTH, _NO_DAY = "13", "2045"


class DateMismatch(ValueError):
    """Why a value cannot go into a field, as a clause."""


@dataclass(frozen=True, slots=True)
class DateParts:
    """The parts as they stand, which in a blank field are placeholders such as `mm` and `--`."""

    date: tuple[str, ...]
    mark: str
    time: tuple[str, ...]
    half: str = ""
    """`A` or `P` on a clock of twelve hours."""
    half_leads: bool = False

    @property
    def segments(self) -> tuple[str, ...]:
        half = (self.half,) if self.half else ()
        return (*self.date, *half, *self.time) if self.half_leads else (*self.date, *self.time, *half)

    @property
    def is_filled(self) -> bool:
        return all(map(str.isdecimal, self.date + self.time)) and self.half != "-"

    @property
    def year_leads(self) -> bool:
        return bool(self.date) and _is_year(self.date[0])

    @property
    def short_year(self) -> bool:
        return bool(self.date) and not any(map(_is_year, self.date))

    @property
    def orders(self) -> tuple[str, ...]:
        """Those that the date can be in, the likeliest first."""
        if self.year_leads or not self.date:
            return ("ymd",)
        usual = ("mdy", "dmy") if self.mark == "/" else ("dmy", "mdy")
        orders = (*usual, "ymd") if self.short_year else usual
        if "mm" in self.date:
            return tuple(order for order in orders if self.date[order.index("m")] == "mm")
        return tuple(order for order in orders if self.day_in(order) or not self.is_filled)

    def day_in(self, order: str) -> datetime.date | None:
        with suppress(ValueError):
            year, month, day = (int(self.date[order.index(part)]) for part in "ymd")
            return datetime.date(year + 2000 * self.short_year, month, day)
        return None

    @property
    def clock(self) -> tuple[int, int, int] | None:
        """On a clock of 24 hours. None if there is no such time."""
        hour, minute, second = (*map(int, self.time), 0, 0, 0)[:3]
        if hour > (12 if self.half else 23) or max(minute, second) > 59:
            return None
        return (hour % 12 + 12 * (self.half == "P") if self.half else hour), minute, second


def parse(text: str) -> DateParts | None:
    text = _UNITS.sub(r"\1/\2/\3 ", unicodedata.normalize("NFKC", text))
    found = _WRITTEN.fullmatch(" ".join(text.lower().split()))
    if not found or not found[0]:
        return None
    day, time = (tuple(filter(None, found.group(*names))) for names in ("abc", "hms"))
    half = _HALVES.get(found["lead"] or found["half"], "")
    return DateParts(day, found["mark"] or "", time, half, bool(found["lead"]))


def same_moment(typed: str, shown: str) -> bool:
    """2027-03-14 is 03/14/2027, and 3/4/2027 is 03/04/2027. But 2027-03-04 may not be 03/04/2027."""
    one, other = parse(typed), parse(shown)
    if not (one and other and one.is_filled and other.is_filled) or one.short_year or other.short_year:
        return False
    if (bool(one.date), bool(one.time)) != (bool(other.date), bool(other.time)):
        return False
    days = {each.day_in(order) for each in (one, other) if each.date for order in each.orders}
    as_written = one.mark == other.mark and list(map(int, one.date)) == list(map(int, other.date))
    same_day = as_written or (len(days) == 1 and None not in days and bool(one.orders and other.orders))
    return same_day and one.clock is not None and one.clock == other.clock


def needs_order(value: DateParts, field: DateParts) -> bool:
    """Whether the field's order must be found out first, because the value would fit it either way."""
    return value.year_leads and len(field.orders) > 1


def telling(value: DateParts, field: DateParts) -> DateParts:
    """A date near the value that a field takes in one order only."""
    year, month, day = value.date
    return replace(
        value, date=(_NO_DAY if field.short_year else year, month, day if int(day) > 12 else _NO_MONTH)
    )


def arranged(value: DateParts, field: DateParts, order: str) -> DateParts:
    """What the field's segments must be given. The value has its year first, or is in the field's form."""
    clock = value.clock
    if clock is None or (value.date and not any(map(value.day_in, value.orders))):
        raise DateMismatch("there is no such date or time")
    if bool(value.date) != bool(field.date) or (field.time and not value.time):
        wanted = (name for name, has in (("a date", field.date), ("a time", field.time)) if has)
        raise DateMismatch(f"it takes {' and '.join(wanted)}")
    if any(clock[len(field.time) :]):
        raise DateMismatch(
            "it has no place for the seconds" if field.time else "it has no place for the time"
        )
    hour, half = clock[0], field.half and "AP"[clock[0] // 12]
    time = (hour % 12 or 12 if half else hour, *clock[1:])[: len(field.time)]
    day = _date_for(value, field, order) if value.date else ()
    return replace(field, date=day, time=tuple(f"{part:02}" for part in time), half=half)


def wrong_segments(wanted: DateParts, shown: DateParts | None) -> list[int]:
    if shown is None or len(shown.segments) != len(wanted.segments):
        return list(range(len(wanted.segments)))
    pairs = enumerate(zip(wanted.segments, shown.segments, strict=True))
    return [index for index, (one, other) in pairs if one.lstrip("0") != other.lstrip("0")]


def _date_for(value: DateParts, field: DateParts, order: str) -> tuple[str, ...]:
    if value.year_leads:
        year, month, day = value.date
        if field.short_year and int(year) not in _SHORT_YEARS:
            raise DateMismatch("it shows two digits of the year, which may stand for another century")
        parts = {"y": year[2:] if field.short_year else year, "m": month, "d": day}
        return tuple(parts[part].zfill(2) for part in order)
    alike = (value.mark, value.short_year, False) == (field.mark, field.short_year, field.year_leads)
    if not alike or not any(map(value.day_in, field.orders)):
        raise DateMismatch("it writes a date another way")
    return tuple(part.zfill(2) for part in value.date)


def _is_year(part: str) -> bool:
    return len(part) == 4 or part in ("年", "연도")
