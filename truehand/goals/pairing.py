"""Which value a goal or a document gives for which label, and whether it wants a box ticked."""

from __future__ import annotations

import re
from collections.abc import Iterable

from truehand.goals.words import QUOTED, mentions, terms
from truehand.model.text import plain

_QUOTE = r"[\"'“”‘’「」『』`]?"
_LABEL_THEN_VALUE = (
    r"(?: field| box|栏|框)?\s*"
    r"(?:[:=]|(?:is|to|of|as|with)\b|[里中]?(?:设置?为|改[为成]|输入|填[写入上]?|选择?|[为是]))?"
)
_VALUE_THEN_LABEL = r"(?:(?:into|in|as|for|under|from)(?: the)?\b|(?:输入|填写?)[到入进]|作为)"
_ADDRESS = r"[\w.+-]+@[\w.-]+"
_KINDS = (
    (r"e-?mail(?: address)?|(?:电子)?邮箱|电子邮件", "@"),
    (
        r"amount|price|quantity|qty|age|(?:tele)?phone|mobile|zip|post(?:al )?code"
        r"|金额|价格|数量|年龄|电话|手机号?|邮编",
        r"^[^@]*\d[^@]*$",
    ),
    (
        r"(?:(?:full|first|last|given|family) |sur)name|payee|city|country|姓名|收款人|城市|国家",
        r"^[^@]*[^\W\d][^@]*$",
    ),
)
"""Labels that say what they take, and what such a value has in it."""
_CLAUSE_END = re.compile(r"[,;.!?](?:\s|$)|[。\n]|[,;!?](?=[^\x00-\x7f])|\b(?:then|but)\b|然后|但")
_AGAINST = (
    r"\b(?:un(?:tick|check|mark|select)|de(?:select|activate)|disable|clear|(?:turn|switch) off"
    r"|without|no|not|never|don['’]?t)\b|取消|不|别|勿|无需|关闭|关掉|禁用|去掉"
)
_IN_FAVOUR = r"\b(?:tick|check|mark|select|enable|(?:turn|switch) on|with)\b|勾选|勾上|选中|开启|启用|打开"
_AGAINST_AFTERWARDS = (
    r"[\s\"'”:=]*(?:(?:box|option|is|to)\s+)*(?:off|no|false|un(?:ticked|checked)|disabled)\b"
    r"|[\s\"”」]*(?:取消|关闭|关掉|不要|不勾|不选)"
)


def bare(label: str) -> str:
    return plain(label).strip(" :*.…")


def _whole(text: str) -> str:
    return rf"(?<![a-z0-9]){re.escape(text)}(?![a-z0-9]|[.,]\d)"


def pairs(source: str, label: str, value: str) -> bool:
    """As "postcode 00742", "set Payee to Ada", "Ada into Payee" and "电话是 138" do."""
    if not (bare(label) and value.strip()):
        return False
    name, given = (f"{_QUOTE}{_whole(text)}{_QUOTE}" for text in (bare(label), plain(value)))
    either = rf"{name}{_LABEL_THEN_VALUE}\s*{given}|{given}\s*{_VALUE_THEN_LABEL}\s*{name}"
    return bool(re.search(either, plain(source)))


def misplacement(source: str, value: str, label: str, labels: Iterable[str]) -> str | None:
    """Why `value` does not belong in the field `label`. `labels` are the form's."""
    others = [each for each in labels if bare(each) not in ("", bare(label))]
    owners = [each for each in (label, *others) if pairs(source, each, value)]
    # "Company name Acme" gives nothing for "Name".
    owners = [
        each
        for each in owners
        if not any(bare(o).endswith(bare(each)) and len(bare(o)) > len(bare(each)) for o in owners)
    ]
    if not value.strip() or label in owners:
        return None
    if owners:
        return f'"{value}" is given for "{owners[0]}", not for "{label}".'
    if any(re.fullmatch(names, bare(label)) and not re.search(fits, value) for names, fits in _KINDS):
        return f'"{value}" is not the kind of value that "{label}" takes.'
    mail = next((each for each in others if re.fullmatch(_KINDS[0][0], bare(each))), None)
    if mail and re.fullmatch(_ADDRESS, value) and not re.search("mail|邮", bare(label)):
        return f'"{value}" looks meant for "{mail}", not for "{label}".'
    return None


def clauses(text: str) -> list[str]:
    return _CLAUSE_END.split(plain(text))


def wish_for(goal: str, label: str) -> bool | None:
    """Whether the goal wants what `label` names, or wants it off or left; None if it does not say."""
    name = bare(label)
    goal = QUOTED.sub(lambda found: found[0] if name and name in plain(found[0]) else " ", goal)
    words = sorted(terms(name), key=len, reverse=True)
    for clause in reversed(clauses(goal)):
        found = name and re.search(_whole(name), clause)
        if not found and words and 2 * sum(mentions(clause, [word]) for word in words) > len(words):
            found = next(filter(None, (re.search(re.escape(word[:4]), clause) for word in words)), None)
        if found:
            said = list(
                re.finditer(
                    rf"(?P<no>(?:{_AGAINST})[ 要用必]*(?:{_IN_FAVOUR})?)|{_IN_FAVOUR}",
                    clause[: found.start()],
                )
            )
            return not ((said and said[-1]["no"]) or re.match(_AGAINST_AFTERWARDS, clause[found.end() :]))
    return None
