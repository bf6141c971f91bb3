"""Validation errors in a user's words: file, line, cause and what to try."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from truehand.engine.spec.base import did_you_mean
from truehand.formats import yaml_mistakes
from truehand.formats.text import BadFile
from truehand.formats.yaml import locate

_MOST = 20
_WANTED = {
    "string": "text",
    "path": "a path",
    "int": "a whole number",
    "float": "a number",
    "finite": "a number",
    "bool": "true or false",
    **dict.fromkeys(("list", "tuple", "set", "frozen", "iterable"), 'a list, each item after "- "'),
    **dict.fromkeys(("dict", "mapping", "model", "dataclass", "is"), "keys with values"),
}
_BOUNDS = {"gt": "more than", "ge": "at least", "lt": "less than", "le": "at most"}


class BadConfiguration(BadFile):
    """It reads as its first mistake; `mistakes` has them all, in the file's order."""

    def __init__(self, mistakes: Sequence[BadFile]) -> None:
        first = mistakes[0]
        super().__init__(first.file, first.line, first.cause, first.suggestion)
        self.mistakes = mistakes


def explain(error: ValidationError, document: Any, lines: list[str], path: Path) -> BadConfiguration:
    located = [(*locate(document, details["loc"]), details) for details in error.errors()]
    # A union fails once for each form, and a list again for being short. The deepest error is the cause.
    above = {place[:depth] for place, _, details in located for depth in range(len(place))}
    mistakes: dict[int, BadFile] = {}
    for place, line, details in sorted(located, key=lambda each: (each[1], _is_shape(each[2]))):
        if place in above and (_is_shape(details) or details["type"] == "too_short"):
            continue
        source = lines[line - 1]
        mistakes.setdefault(line, BadFile(path, line, *(_slip(source) or _words(details, place, source))))
    return BadConfiguration(list(mistakes.values())[:_MOST])


def _slip(source: str) -> yaml_mistakes.Slip | None:
    """Only what stands before a well-formed `key: ` can be a slip; its value is the user's text."""
    return yaml_mistakes.in_keys(source if re.search(r":\s+[{\[]", source) else source.partition(": ")[0])


def _is_shape(details: ErrorDetails) -> bool:
    return details["type"].endswith("_type") or details["type"] == "is_instance_of"


def _words(details: ErrorDetails, place: tuple[str | int, ...], source: str) -> tuple[str, str | None]:
    kind, value, context = details["type"], details["input"], details.get("ctx", {})
    key = next((f'"{part}"' for part in reversed(place) if isinstance(part, str)), "the file")
    subject = f"an item of {key}" if place and isinstance(place[-1], int) else key
    if kind == "missing":
        return f'"{details["loc"][-1]}" is missing from {subject}', None
    if kind == "extra_forbidden":
        return f"unknown key {key}", None
    if kind == "invalid":
        return details["msg"], None
    if value is None:
        return (
            f"{subject} has no value",
            yaml_mistakes.QUOTE_IT if "#" in source else "Give it one, or remove it.",
        )
    if kind in ("literal_error", "enum"):
        choices = re.findall(r"'([^']*)'", context["expected"]) or [context["expected"]]
        return f"{subject} cannot be {_shown(value)}; {did_you_mean(str(value), choices)}", None
    if bound := next((name for name in _BOUNDS if name in context), None):
        return f"{subject} must be {_BOUNDS[bound]} {context[bound]:g}", None
    if "min_length" in context:
        least = context["min_length"]
        return f"{subject} is empty" if least == 1 else f"{subject} needs at least {least} items", None
    if "max_length" in context:
        unit = "characters" if isinstance(value, str) else "items"
        return f"{subject} has more than {context['max_length']} {unit}", None
    if "pattern" in context:
        return f"{_shown(value)} is not allowed here", f"It must fit the pattern {context['pattern']}"
    if wanted := _WANTED.get(kind.partition("_")[0]):
        bracketed = wanted == "text" and re.search(r":\s+[\[{]", source)
        return (
            f"{subject} must be {wanted}, not {_shown(value)}",
            yaml_mistakes.QUOTE_IT if bracketed else None,
        )
    return re.sub(r"^(Value error|Assertion failed), ", "", details["msg"]), None


def _shown(value: object) -> str:
    if isinstance(value, Mapping):
        return "keys with values"
    return "a list" if isinstance(value, list | tuple) else f'"{str(value)[:60]}"'
