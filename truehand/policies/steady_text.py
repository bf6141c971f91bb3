"""Which words of a screen will be the same next time, and which are numbers or times that change."""

from __future__ import annotations

import re

from truehand.model.text import label_key, plain

_CLOCK = re.compile(r"\d\s*[:：]\s*\d\d|\d+[-/.]\d+[-/.]\d+|\d\s*[年月日时時分秒]|\bago\b|刚刚|剛剛", re.I)
_NUMBER = re.compile(r"[A-Za-z#-]*\d[\dA-Za-z]*(?:[-.,:：/]\d[\dA-Za-z]*)*", re.ASCII)


def tidy(label: str) -> str:
    """Without what matching ignores anyway."""
    short = " ".join(label.split()).rstrip(".:…：。 ")
    return short if short and label_key(short) == label_key(label) else label.strip()


def is_wordy(text: str) -> bool:
    """Not a lone letter or sign, which is more likely an icon that was read as one."""
    letters = [character for character in text if character.isalnum()]
    return len(letters) >= 2 and len(letters) >= len(text.replace(" ", "")) / 2


def has_number(text: str) -> bool:
    return _NUMBER.search(text) is not None


def numbers_in(text: str) -> list[str]:
    return _NUMBER.findall(text)


def shape_of(text: str) -> str:
    """Equal for two states of one clock or counter."""
    return re.sub(r"s\b", "", _NUMBER.sub("#", plain(text))).replace(" ", "")


def steady_part(text: str) -> str:
    """The longest stretch without a number."""
    return max((part.strip(" .,:;!#()[]-–—，。：；！（）") for part in _NUMBER.split(text)), key=len)


def pattern_for(text: str) -> str:
    """Matches the text with any other numbers in it."""
    parts = (r"\s*".join(map(re.escape, part.split())) for part in _NUMBER.split(tidy(text)))
    return r"\s*\S*\d\S*\s*".join(parts).removeprefix(r"\s*").removesuffix(r"\s*")


def tells_time(text: str) -> bool:
    return _CLOCK.search(text) is not None
