"""What a goal's own words ask for. No model has a say in this, so its claims can be held against it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from truehand.model.text import plain
from truehand.policies.labels import has_part

HAN = "\u3400-\u9fff"
QUOTED = re.compile(
    r'"([^"]*)"|“([^”]*)”|「([^」]*)」|『([^』]*)』|《([^》]*)》|【([^】]*)】|‘([^’]*)’|`([^`]*)`'
    r"|(?<![A-Za-z0-9])'(.+?)'(?![A-Za-z0-9])"
)
PATH = re.compile(
    rf"(?<![A-Za-z0-9:/.])(?:~|\.{{1,2}}|[A-Za-z]:)?[/\\][^\s,;，；。{HAN}]*[^\s.,;，；。{HAN}]"
)
BROWSERS = re.compile(r"(?i)\b(?:chrom|firefox|navigator|(?:ms)?edge|safari|brave|opera\b|vivaldi|epiphany)")
"""By the names of their programs."""

_DEEDS = (
    "save saved store 保存 另存 存储",
    "send sent submit order post receive 发送 提交 下单 收到",
    "book 记账 入账 预订 登记",
    "pay paid transfer buy purchase checkout 支付 付款 转账 购买",
    "delete remove erase trash discard wipe destroy 删除 移除 清空",
    "create add new make 创建 新建 添加 新增",
    "rename 重命名 改名",
    "move sort archive organize organise 移动 移到 整理 归档",
    "copy duplicate backup 复制 备份",
    "print 打印",
    "export 导出",
    "import 导入",
    "upload attach 上传",
    "download 下载",
    "share forward publish 分享 转发 发布",
    "install uninstall update upgrade 安装 卸载 更新",
    "approve accept allow grant 批准 同意 允许",
    "reject decline 拒绝",
    "register subscribe 注册 订阅",
    "login sign log 登录",
    "close quit exit dismiss 关闭 退出",
    "replace overwrite 替换 覆盖",
    "reset 重置",
)
DEEDS = tuple(frozenset(group.split()) for group in _DEEDS)
"""Things that a program does for good, each with the words that name it."""

_SETTING = (
    *("type", "enter", "write", "fill", "set", "put", "input", "tick", "untick", "check", "uncheck"),
    *("select", "choose", "pick", "change", "mark", "open", "show", "focus", "switch", "go", "launch"),
    *("start", "scroll", "read", "look", "find", "use", "take", "note", "turn", "enable", "disable"),
    *("输入", "填", "写", "设置", "设为", "勾选", "选", "改为", "打开", "显示", "切换", "启动", "读", "查看"),
)
_OPENERS = ("in", "on", "at", "from", "with", "using", "for", "to", "into", "as", "of", "the", "a", "an")
_SMALL = frozenset(
    {*_OPENERS, "it", "its", "this", "that", "my", "and", "then", "is", "by", "i", "click", "press", "button"}
)
_BETWEEN_CLAUSES = re.compile(
    r"[,;.!?](?:\s|$)|[，；。！？\n]|\b(?:and|then|but)\b|然后|接着|并且|并|再|之后|后(?!台|面)"
)
_COURTESY = re.compile(r"^(?:\s|please\b|also\b|first\b|next\b|now\b|finally\b|(?:can|could) you\b|请|帮我)+")
_FORBIDDING = re.compile(r"^(?:do not|don't|never|without)\b|不要|不能|不用|别")
_ENTERING = re.compile(
    r"^(?:type|enter|write|fill|set|put|input|(?:un)?(?:tick|check))\b|输入|填|写|设[置为]|勾选"
)
_GENERIC = frozenset(
    {
        "box",
        "field",
        "icon",
        "window",
        "dialog",
        "tab",
        "menu",
        "form",
        "page",
        "option",
        "text",
        "value",
        "list",
    }
    | {
        "app",
        "program",
        "file",
        "off",
        "out",
        "up",
        "down",
        "end",
        "top",
        "there",
        "called",
        "named",
        "please",
    }
)
_SWEEPING = re.compile(
    r"\b(?:write|compose|draft|type|enter) (?:an?|some|my)\b|写一|输入一|"
    r"(?<!select )\b(?:all|every|each|everything)\b|所有|全部|每一?[个行条项张]"
)
_VALUE = re.compile(
    r"[\w.+-]+@[\w.-]*\w|[A-Za-z][\w-]*\.[A-Za-z]\w{1,4}\b|[A-Za-z-]*\d(?:[\d.,:/-]*\d)?", re.ASCII
)
_NAME = re.compile(rf"(?<![.!?]\s)(?<=[\s{HAN}])[A-Z][^\W{HAN}]+(?: [A-Z][^\W{HAN}]+)*")


@dataclass(frozen=True, slots=True)
class Demands:
    values: tuple[str, ...]
    """Quotations, paths, numbers and names. Each must play a part."""
    deeds: tuple[frozenset[str], ...]
    """For each clause that does more than set or show something, the words that name what it does."""
    topics: tuple[frozenset[str], ...]
    """For each other clause, what it is about."""
    enters: bool
    """A clause asks for something to be typed or set."""
    sweeping: bool
    """It asks for all of something, or a text to be made up. Only its author can say when that is done."""


@lru_cache(maxsize=64)
def demands_of(goal: str) -> Demands:
    values = [next(filter(None, found.groups()), "") for found in QUOTED.finditer(goal)]
    rest = QUOTED.sub(" _ ", goal)
    for pattern in (PATH, _VALUE):
        values += pattern.findall(rest)
        rest = pattern.sub("_", rest)
    values += [name for name in _NAME.findall(rest.strip()) if name.lower() not in _SMALL]
    deeds: list[frozenset[str]] = []
    topics, verbs_seen, enters = [], False, False
    for part in _BETWEEN_CLAUSES.split(rest):
        clause = _COURTESY.sub("", plain(part))
        if _FORBIDDING.search(clause):
            continue
        is_name = any(part.strip().startswith(value) for value in values if value)
        named = [] if is_name else _deeds_in(clause, leading=not (deeds or verbs_seen))
        verbs_seen |= bool(clause) and not clause.startswith(tuple(f"{word} " for word in _OPENERS))
        deeds += named
        enters |= not named and bool(_ENTERING.search(clause))
        if not named and (topic := terms(clause) - {*_SETTING, *_GENERIC}):
            topics.append(topic)
    sweeping = bool(_SWEEPING.search(plain(rest)))
    return Demands(tuple(dict.fromkeys(filter(None, values))), tuple(deeds), tuple(topics), enters, sweeping)


def _deeds_in(clause: str, *, leading: bool) -> list[frozenset[str]]:
    if re.search(f"[{HAN}]", clause):
        known = [group for group in DEEDS if any(not word.isascii() and word in clause for word in group)]
        is_place = re.fullmatch(r"在.*[中里上]", clause)
        is_value = "_" in clause and not leading and "点击" not in clause
        if known or is_place or is_value or any(not word.isascii() and word in clause for word in _SETTING):
            return known
        return [terms(clause.replace("点击", ""))]
    words = re.findall(r"[^\W\d_]+", clause)
    # "Use Ledger to book it" and "in Ledger book it" have their verb further on.
    later = re.findall(r"\b(?:to|_) ([a-z]+) (?:it|_|the|a|an|them)\b", clause)
    later += words[2:3] if words and words[0] in _OPENERS else []
    found = [group for group in DEEDS if group & {*words[:1], *later}]
    if not words or words[0] in (*_SETTING, *_OPENERS, "it") or any(words[0] in group for group in found):
        return found
    # After "with payee Ada and", "amount 12.50" is no order.
    if not (
        leading
        or words[0] in ("click", "press")
        or re.fullmatch(r"\w+(?: (?:it|them|the|an?|my|this)\b.*)?", clause.strip())
    ):
        return found
    own = terms(clause) if words[0] in ("click", "press") else frozenset(words[:1])
    return [*found, own] if own else found


def terms(text: str) -> frozenset[str]:
    """Its words without the small ones; for Chinese, each pair of characters."""
    text = plain(text)
    words = set(re.findall(rf"[^\W_{HAN}]{{2,}}", text)) - _SMALL
    return frozenset(words | set(re.findall(rf"(?=([{HAN}]{{2}}))", text)))


def mentions(text: str, words: Iterable[str]) -> bool:
    """In any inflection: "Saving" and "saved" mention `save`."""
    stems = set(map(_stem, terms(text)))
    return any(_stem(word) in stems if word.isascii() else word in plain(text) for word in words)


def quotes(text: str, part: str) -> bool:
    """Whether `part` stands in `text` without cutting a word or a number in two."""
    edges = rf"(?<![a-z]){re.escape(plain(part))}(?![a-z])"
    return has_part(text, part) and (not part.isascii() or bool(re.search(edges, plain(text))))


def deeds_named_by(label: str) -> list[frozenset[str]]:
    """A command begins with its verb: "Order history" is taken for one too, but "My order" is not."""
    words = re.findall(r"[a-z]+", plain(label))[:1]
    return [g for g in DEEDS if any(w in words if w.isascii() else w in plain(label) for w in g)]


def _stem(word: str) -> str:
    stem = re.sub(r"(?<=\w{3})(?:ing|ied|ies|ed|es|s|e|y)$", "", word)
    return re.sub(r"(?<=\w{2})(\w)\1$", r"\1", stem)
