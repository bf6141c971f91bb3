"""How well a name fits a window. Everything that turns a name into a window ranks by this."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from enum import IntEnum
from functools import lru_cache

from truehand.model.screen import Window, WindowKind
from truehand.model.text import plain
from truehand.model.windows import program_of

TITLE_PARTS = re.compile(r"\s+[-–—|·:]\s+")
UNSAVED_MARKS = "*•● "
_WORD = re.compile(r"\w+")


class Fit(IntEnum):
    NONE = 0
    FRAGMENT = 1
    """As "Ledger" is in "notes on Ledger import"."""
    PART = 2
    """As "Ledger" is in "Ledger - TEST COPY"."""
    NAME = 3
    """The application's name, or the title without it: either half of "march.txt - Mousepad"."""
    TITLE = 4


def fit(name: str, window: Window) -> Fit:
    return _fit(plain(name), plain(window.title), plain(window.app))


def is_sure(name: str, window: Window) -> bool:
    """Whether the name means this window even with no other to compare it to.

    Programs sign their titles at the end, and many tell the desktop only their toolkit's name.
    """
    return fit(name, window) >= Fit.NAME or _parts(plain(window.title))[-1:] == _parts(plain(name))


def heads_title(name: str, window: Window) -> bool:
    """As "march" does "march.txt - Mousepad". A title that mentions the name further on is about it."""
    return re.match(rf"{re.escape(plain(name))}(?![a-z0-9])", _parts(plain(window.title))[0]) is not None


def outranked(stack: Sequence[Window], fits: Mapping[Window, Fit]) -> list[Window]:
    """Those that another fits better. A dialog or splash that bears its program's name speaks for it."""

    def speaks_for(minor: Window, main: Window) -> bool:
        return (
            _is_minor(minor) and not _is_minor(main) and program_of(stack, minor) == program_of(stack, main)
        )

    return [
        window
        for window in fits
        if any(fits[other] > fits[window] and not speaks_for(other, window) for other in fits)
    ]


def _is_minor(window: Window) -> bool:
    return window.kind != WindowKind.NORMAL or window.parent is not None or not window.framed


@lru_cache(maxsize=1024)
def _fit(name: str, title: str, app: str) -> Fit:
    if name not in title:
        return Fit.NAME if name == app else Fit.NONE
    wanted, parts = _parts(name), _parts(title)
    if wanted == parts:
        return Fit.TITLE
    if name == app or (wanted == parts[:-1] and name not in app and _is_signature(parts[-1], app)):
        return Fit.NAME
    whole = any(parts[start : start + len(wanted)] == wanted for start in range(len(parts)))
    return Fit.PART if whole else Fit.FRAGMENT


def _parts(title: str) -> list[str]:
    return [part.strip(UNSAVED_MARKS) for part in TITLE_PARTS.split(title)]


def _is_signature(part: str, app: str) -> bool:
    """The application `firefox-esr` signs as "Mozilla Firefox", and `WINWORD` as "Word"."""
    words = _WORD.findall(part)
    return bool(words) and words[-1].isalpha() and len(words[-1]) > 2 and words[-1] in app
