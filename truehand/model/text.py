"""Screen text in the form in which it is compared."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

_BRACKETED_MNEMONIC = re.compile(r"(?<=[^\x00-\x7f])\.{0,3} ?\([&_]?[a-z0-9|]?\)(?=[.:!。\s]*$)")
_MARKED_MNEMONIC = re.compile(r"^[_&](?=[^\W_])|(?<=[^\W\d_])&(?=[^\W\d_])|(?<= )&(?=[^\W\d_])")
_INVISIBLE = "\u200b\u200e\u200f\u00ad\ufeff\u202a\u202b\u202c\u2066\u2067\u2068\u2069"
_LOOK_ALIKES = str.maketrans("‘’“”–—−。∶", "''\"\"---.:", _INVISIBLE)
# Traditional and Simplified forms of one character that differ by a stroke, which OCR takes for each other.
_HAN_TWINS = (
    "刪删 別别 內内 沒没 稅税 悅悦 戶户 戸户 吳吴 黃黄 爭争 淨净 靜静 溫温 滾滚 換换 喚唤 減减 決决 況况 "
    "冊册 兌兑 脫脱 強强 虛虚 搖摇 遙遥 橫横 奧奥 呂吕 宮宫 丟丢 毀毁 卻却 腳脚 屆届 彥彦 晉晋 剝剥 "
    "涼凉 啓啟 爲為 麽麼 説說 閲閱 録錄 絶絕 産產 鋭銳 値值 査查 歩步 毎每 帶带 裝装 載载 編编 輯辑"
)
_LOOK_ALIKES |= {ord(one): ord(other) for one, other in map(tuple, _HAN_TWINS.split())}
# `1 0` is not `10`, so a space between digits stays.
_SPACE = re.compile(r"(?<!\d) | (?!\d)")


def plain(text: str) -> str:
    """One Unicode form, one case and single spaces."""
    return " ".join(unicodedata.normalize("NFKC", text).translate(_LOOK_ALIKES).casefold().split())


def squeezed(text: str) -> str:
    return _SPACE.sub("", plain(text))


def is_wide(text: str) -> bool:
    """Whether it is all in a script that is written without spaces."""
    return all(unicodedata.east_asian_width(character) in "WF" for character in text)


def unwrapped(lines: Iterable[str]) -> str:
    """The lines as one, with a space where they wrapped, unless that was inside Chinese text."""
    text = ""
    for line in lines:
        text += (" " if text and not is_wide(text[-1:] + line[:1]) else "") + line
    return text


@lru_cache(maxsize=8192)
def label_key(text: str) -> str:
    """Equal for two spellings of one label: no case, spacing, mnemonic or trailing `. : ! …`."""
    bare = _SPACE.sub("", _MARKED_MNEMONIC.sub("", _BRACKETED_MNEMONIC.sub("", plain(text))))
    return bare.rstrip(".:!") or bare
