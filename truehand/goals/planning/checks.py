"""A model's checks as conditions, and whether one would say anything about the goal."""

from __future__ import annotations

import os
import re
from pathlib import Path

from truehand.engine.spec.base import resolve_path
from truehand.goals.models.replies import Check
from truehand.goals.pairing import wish_for
from truehand.goals.words import Demands, mentions, quotes, terms
from truehand.model.errors import BadInput
from truehand.model.outcome import Json
from truehand.model.text import label_key
from truehand.policies.wording import complains

STATES = ("field", "checked", "unchecked")
"""What Truehand itself sets. It shows that a form is filled in, never that the program acted on it."""

NOT_YET = re.compile(
    r"(?i)[?？]|\b(?:will|to|would|can|may) be\b|\b(?:if|when|once|draft|pending)\b|将|是否|吗|草稿"
)
_SUCCESS = ("success\\w*", "completed", "finished", "thanks?", "confirmed")
_IRREGULAR = {
    "send": "sent",
    "pay": "paid",
    "make": "made",
    "buy": "bought",
    "log": "logged",
    "submit": "submitted",
}
_WRITES_FILES = ("save", "create", "export", "copy", "move", "rename", "download", "print")


def success_pattern(deed: frozenset[str]) -> str:
    """What a program says once it has done this."""
    verbs = sorted(word for word in deed if word.isascii() and word.isalpha())[:12]
    past = [
        _IRREGULAR.get(v) or (f"{v[:-1]}ied" if v.endswith("y") else f"{v.removesuffix('e')}ed")
        for v in verbs
    ]
    chinese = "|".join(sorted(word for word in deed if not word.isascii() and word.isalpha())[:12])
    return rf"(?i)\b(?:{'|'.join([*past, *_SUCCESS])})\b|成功|已完成" + (
        f"|已经?(?:{chinese})" if chinese else ""
    )


def condition_of(check: Check, demands: Demands, cwd: Path) -> Json:
    """Raises `BadInput` for a check that names nothing."""
    kind, target = check.kind, check.target.strip()
    within = {"window": check.window} if check.window.strip() else {}
    if kind == "confirmed":
        return {"regex": success_pattern(demands.deeds[-1] if demands.deeds else frozenset()), **within}
    if kind in ("window", "closed"):
        target = target or check.window.strip()
    if len(label_key(target)) < (2 if kind in ("contains", "window", "closed") else 1):
        raise BadInput(f"A `{kind}` check needs a target that says something.")
    if kind == "file":
        # Any other would tell the model what is in a file that it has no business with.
        if set(target) & set("*?\0") or not _is_named_file(target, demands, cwd):
            raise BadInput("A `file` check is for one file that the goal names.")
        path = target if target.startswith("~/") else str(resolve_path(target, cwd))
        return {"file": path} | ({"contains": check.value} if check.value.strip() else {})
    conditions: dict[str, Json] = {
        "text": {"text": target, **within},
        "contains": {"contains": target, **within},
        "gone": {"gone": target, **within},
        "window": {"window": target},
        "closed": {"gone": {"window": target}},
        "field": {"field": target, "value": check.value, **within},
    }
    return conditions.get(kind) or {"element": target, "checked": kind == "checked", **within}


def is_tied(check: Check, goal: str, demands: Demands) -> bool:
    """Whether its coming true would say that the goal's last deed is done."""
    kind, target = check.kind, check.target.strip() or check.window
    if not demands.deeds:
        about = mentions(f"{target} {check.value}", terms(goal)) or quotes(goal, check.value or target)
        if kind in ("checked", "unchecked") and wish_for(goal, target) != (kind == "checked"):
            return False
        return about and kind not in ("confirmed", "gone", "closed")
    deed = demands.deeds[-1]
    if kind == "file":
        return bool(deed.intersection(_WRITES_FILES))
    if kind in ("gone", "closed"):
        return bool(deed.intersection(("delete", "move") if kind == "gone" else ("close",))) and quotes(
            goal, target
        )
    if kind in ("text", "contains", "window"):
        says_so = re.search(success_pattern(deed), target) or label_key(target) in ("done", "完成")
        lists_it = deed.intersection(("create", "rename")) and any(
            quotes(target, value) for value in demands.values
        )
        return bool(says_so or lists_it) and not (complains(target) or NOT_YET.search(target))
    return kind == "confirmed"


def named_paths(demands: Demands, cwd: Path) -> dict[str, Path]:
    paths = [value for value in demands.values if re.match(r"~|\.{0,2}/|[A-Za-z]:[/\\]", value)]
    return {value: Path(os.path.normpath(resolve_path(value, cwd))) for value in paths}


def _is_named_file(target: str, demands: Demands, cwd: Path) -> bool:
    path, named = Path(os.path.normpath(resolve_path(target, cwd))), named_paths(demands, cwd).values()
    return path in named or (path.name in demands.values and (not named or path.parent in named))
