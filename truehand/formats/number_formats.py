"""A value as a spreadsheet shows it under a format code, such as `#,##0.00` or `dd.mm.yyyy`."""

from __future__ import annotations

import re
from datetime import date
from decimal import Decimal
from functools import lru_cache

BY_LOCALE = {
    # The reader's own computer decides how these two look, so they are given in the form that cannot mislead.
    14: "yyyy-mm-dd",
    22: "yyyy-mm-dd hh:mm",
    # A Chinese workbook has only the numbers of these.
    **dict.fromkeys((27, 36, 50, 52, 57), 'yyyy"年"m"月"'),
    **dict.fromkeys((28, 29, 51, 53, 54, 58), 'm"月"d"日"'),
    30: "m-d-yy",
    31: 'yyyy"年"m"月"d"日"',
    32: 'h"时"mm"分"',
    33: 'h"时"mm"分"ss"秒"',
    **dict.fromkeys((34, 55), '上午/下午h"时"mm"分"'),
    **dict.fromkeys((35, 56), '上午/下午h"时"mm"分"ss"秒"'),
}
"""Built-in formats by their number."""

_LITERAL = r'"[^"]*"|\\.|[_*].|\[[^\]]*\]'
_WEEKDAYS = dict(
    zip("Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split(), "一二三四五六日", strict=True)  # noqa: SIM905
)


def shown(value: float | date, code: str, *, date1904: bool = False) -> str:
    if not isinstance(value, date) and code.lower() in ("general", "@", ""):
        return (
            f"{Decimal(f'{value:.15g}'):f}"  # Every digit: a narrow column's 1.23E+14 is no account number.
        )
    from xlfmt import format_value

    text = str(format_value(value, _for_the_library(code), date1904=date1904)).strip()
    if "上午/下午" in code:
        text = text.replace("AM", "上午").replace("PM", "下午")
    for english, chinese in _WEEKDAYS.items() if "aaa" in code else ():
        text = text.replace(english, f"星期{chinese}" if "aaaa" in code else chinese)
    return text


@lru_cache(maxsize=256)
def _for_the_library(code: str) -> str:
    """xlfmt drops the dots of a date, and knows no Chinese codes."""
    code = re.sub(f"({_LITERAL})|a{{3,4}}", lambda found: found[1] or "dddd", code).replace(
        "上午/下午", "AM/PM"
    )
    if not re.search("[ymdhs]", re.sub(_LITERAL, "", code), re.IGNORECASE):
        return code
    return re.sub(rf"({_LITERAL})|\.(?!0)", lambda found: found[1] or '"."', code)
