"""The words with which a program says that something did not work. They only ever withhold a proof."""

from __future__ import annotations

import re
from collections.abc import Sequence

from truehand.model.text import plain, squeezed
from truehand.policies.labels import has_part

_FAILED = r"\b(?:fail(?:ed|s|ure)|unsuccessful)\b|失败|失敗|[不未]成功"
_FAULT = re.compile(
    rf"{_FAILED}|\b(?:error|could ?n[o']t|unable|invalid|denied|declined|rejected|refused|incorrect|wrong)\b"
    # What a browser says when it holds a form back.
    r"|fill (?:out|in) this field|match the requested format|请填写此字段|請填寫這個欄位"
    r"|错误|錯誤|出错|出錯|无效|無效|拒绝|拒絕|未能|不正确|不正確"
)
# A question may state these as well: "It has not been saved. Close it?"
_OBSTACLE = re.compile(
    r"\b(?:can(?:not|'t)(?! (?:be )?(?:undo|undone|reversed|recovered|restored)\b)|locked|required|missing"
    r"|not (?:been )?(?:\w+ed|sent|paid|found|valid))\b"
    r"|(?:无法|無法|不能)(?!撤|恢|復原|还原|還原)|锁定|鎖定|必填"
)
_NONE_OF_THEM = re.compile(
    r"\b(?:no|0|without) (?:error|fail\w+)\b|\b(?:error|fail\w+): ?(?:0|none)$|[无無]错误|[无無]錯誤"
)
_NEGATION = (
    r"\b(?:not|no|never|cannot|unable|without|nothing|none|\w+n't)\b"
    rf"|[未没沒无無不非]|{_FAILED}"
)
_NEGATED_BEFORE = re.compile(
    rf"(?:{_NEGATION})(?:(?:\s*[a-z]+\b){{0,3}}|[^\x00-\x7f]{{0,3}})\s*$|\b(?:un|in|dis)$"
)
_NEGATED_AFTER = re.compile(rf"^\s*:?\s*(?:(?:has |was )?(?:(?:nothing|not|no|false)\b|{_FAILED})|\?)")


# What browsers put in place of a page that has crashed or did not load.
_PAGE_LOST = (
    *("aw, snap", "can't open this page", "can't be reached", "page isn't working", "tab just crashed"),
    *(
        "unable to connect",
        "崩溃啦",
        "无法打开此网页",
        "无法访问此网站",
        "标签页崩溃了",
        "無法開啟這個網頁",
        "無法連上這個網站",
    ),
)


def tells_of_crash(text: str) -> bool:
    return any(has_part(text, phrase) for phrase in _PAGE_LOST)


def negates(before: str, after: str) -> bool:
    """Whether the words on either side of a message turn it into its opposite."""
    return bool(_NEGATED_BEFORE.search(plain(before)) or _NEGATED_AFTER.search(plain(after)))


def only_negated(seen: str, part: str) -> bool:
    """Whether `seen` has `part` only as in "Not saved" or "Unsaved"."""
    text = plain(seen)
    places = list(re.finditer(r"\s*".join(map(re.escape, squeezed(part))), text))
    return bool(places) and all(negates(text[: place.start()], text[place.end() :]) for place in places)


def complains(text: str) -> bool:
    said = _NONE_OF_THEM.sub("", plain(text))
    return bool(_FAULT.search(said) or _OBSTACLE.search(said))


def complaint_among(lines: Sequence[str]) -> str | None:
    """The line of one message that says that something went wrong."""
    asks = any("?" in plain(line) for line in lines)
    return next(
        (line for line in lines if complains(line) and (_FAULT.search(plain(line)) or not asks)), None
    )
