"""Values as YAML that reads like a person's, and that reads back as exactly the same text."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from truehand.formats import yaml_mistakes

_WIDTH = 110
_STEP_LISTS = ("steps", "then", "else", "on_failure")
_PLAIN = re.compile(r"[^\W\d_](?:[\w ./+()'-]*[\w.+)])?|\d+(?:ms|s|m|h|d)")
_KEYWORDS = ("true", "false", "yes", "no", "on", "off", "y", "n", "null")
_ESCAPES = {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\t": "\\t"}


class Noted(dict[str, Any]):
    """A step, job or rule with a comment for the line above it."""

    def __init__(self, keys: Mapping[str, Any], note: str) -> None:
        super().__init__(keys)
        self.note = note


@dataclass(frozen=True, slots=True)
class Style:
    ascii_only: bool = False
    """For a file whose encoding cannot hold every character."""

    def inline(self, value: Any) -> str:
        if isinstance(value, Mapping):
            return "{" + ", ".join(self.pair(key, item) for key, item in _pairs(value)) + "}"
        if isinstance(value, list | tuple):
            return "[" + ", ".join(map(self.inline, value)) + "]"
        if isinstance(value, bool | int | float):
            return as_read(value)  # type: ignore[no-any-return]
        return self._text(str(value))

    def pair(self, key: str, value: Any) -> str:
        return f"{self._text(key)}: {self.inline(value)}"

    def entry(self, key: str, value: Any, *, spread: bool = False) -> list[str]:
        """The lines of one key with its value."""
        line = self.pair(key, value)
        roomy = spread or key in _STEP_LISTS or _holds_steps(value) or len(line) > _WIDTH - 10
        if roomy and isinstance(value, Mapping) and _pairs(value):
            inside = self._entries(value)
        elif roomy and isinstance(value, list | tuple) and value:
            inside = [each for item in value for each in self.item(item, spread=key in _STEP_LISTS)]
        else:
            return [*self._note(value), line]
        return [*self._note(value), f"{self._text(key)}:", *(f"  {each}" for each in inside)]

    def item(self, value: Any, *, spread: bool = True) -> list[str]:
        """The lines of one item of a list."""
        if not (spread and isinstance(value, Mapping) and _pairs(value)):
            return [f"- {self.inline(value)}"]
        first, *rest = self._entries(value)
        return [*self._note(value), f"- {first}", *(f"  {line}" for line in rest)]

    def _entries(self, mapping: Mapping[str, Any]) -> list[str]:
        return [line for key, value in _pairs(mapping) for line in self.entry(key, value)]

    def _note(self, value: Any) -> list[str]:
        lines = value.note.splitlines() if isinstance(value, Noted) else []
        return ["# " + "".join(each if self._shows(each) else "?" for each in line) for line in lines]

    def _shows(self, text: str) -> bool:
        return text.isprintable() and (text.isascii() or not self.ascii_only)

    def _text(self, text: str) -> str:
        if self._shows(text):
            if _PLAIN.fullmatch(text) and text.lower() not in _KEYWORDS:
                return text
            if "\\" in text or '"' in text:
                return "'" + text.replace("'", "''") + "'"
        parts = [_ESCAPES.get(each) or (each if self._shows(each) else _escape(each)) for each in text]
        if yaml_mistakes.in_scalar(f'"{"".join(parts)}"', '"', ""):  # It would pass for a Windows path.
            parts[0] = _escape(text[0])
        return f'"{"".join(parts)}"'


def as_read(value: Any) -> Any:
    """What the reader makes of the value once it is written: every scalar is text."""
    if isinstance(value, Mapping):
        return {key: as_read(item) for key, item in _pairs(value)}
    if isinstance(value, list | tuple):
        return [as_read(item) for item in value]
    return str(value).lower() if isinstance(value, bool) else str(value)


def _pairs(mapping: Mapping[str, Any]) -> list[tuple[str, Any]]:
    return [(str(key), value) for key, value in mapping.items() if value is not None]


def _holds_steps(value: Any) -> bool:
    return isinstance(value, Mapping) and any(key in _STEP_LISTS for key in value)


def _escape(character: str) -> str:
    code = ord(character)
    return f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}"
