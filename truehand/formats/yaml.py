"""The one YAML reader. Every scalar stays the text that was typed, and every key remembers its line."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NoReturn

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.reader import ReaderError
from ruamel.yaml.scanner import Scanner, ScannerError

from truehand.formats import yaml_mistakes
from truehand.formats.text import BadFile

MAX_BYTES = 512 * 1024
MAX_DEPTH = 50
MAX_ALIASES = 2_000
MAX_VALUES = 100_000
"""Counted with every alias written out."""

_VARIABLE = re.compile(r"\{[^\s{}:,\"'][^{}:,\n]*\}")


class LinedDict(dict[str, Any]):
    def __init__(self, line: int) -> None:
        self.line = line
        self.lines: dict[str, int] = {}


class LinedList(list[Any]):
    def __init__(self, line: int) -> None:
        self.line = line
        self.lines: dict[int, int] = {}


def parse_yaml(text: str, file: Path | str) -> Any:
    """`LinedDict`s, `LinedList`s and strings, with None for an empty value. Raises `BadFile`."""
    text, yaml = _plainly_indented(text), _parser()
    try:
        return _Builder(yaml.parse(text), text, file).document()
    except MarkedYAMLError as error:
        raise BadFile(file, *yaml_mistakes.explain(error, text.split("\n"))) from None
    except ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise BadFile(file, line, f"holds the control character U+{error.character:04X}") from None
    except (AssertionError, ValueError, OverflowError) as error:  # `%YAML 9.9`, or "\UFFFFFFFF"
        raise BadFile(file, yaml.reader.line + 1, f"this is not valid YAML: {error}") from None


def yaml_events(text: str) -> Iterator[Any]:
    """The parser's events, with their places, for a text that `parse_yaml` accepts."""
    yield from _parser().parse(_plainly_indented(text))


def _plainly_indented(text: str) -> str:
    """Text copied from a web page is often indented with no-break spaces."""
    return re.sub(r"(?m)^[ \xa0]+(-\xa0)?", lambda indent: indent[0].replace("\xa0", " "), text)


def _parser() -> YAML:
    yaml = YAML(typ="safe", pure=True)
    yaml.Scanner = _TabScanner
    return yaml


def locate(value: Any, path: Iterable[str | int]) -> tuple[tuple[str | int, ...], int]:
    """The parts of a path of keys and indexes that are in the document, and the line where they end."""
    found: list[str | int] = []
    line: int = getattr(value, "line", 1)
    for part in path:
        if part in getattr(value, "lines", ()):
            line, value = value.lines[part], value[part]
            found.append(part)
    return tuple(found), line


class _TabScanner(Scanner):
    """YAML allows tabs between and after values, though not as indentation; ruamel allows none."""

    def scan_to_next_token(self) -> None:
        super().scan_to_next_token()
        reader = self.reader
        while reader.peek() == "\t":
            mark = reader.get_mark()
            indenting = not reader.buffer[reader.pointer - reader.column : reader.pointer].strip()
            while reader.peek() in " \t":
                reader.forward()
            if indenting and reader.peek() not in "#\n\0":
                raise ScannerError(problem="found a tab", problem_mark=mark)
            super().scan_to_next_token()


class _Builder:
    def __init__(self, stream: Iterator[Any], text: str, file: Path | str) -> None:
        self._stream, self._text, self._file = stream, text, file
        self._anchors: dict[str, tuple[Any, int, int]] = {}
        """Each anchor's value, with how many values it holds and how deep they go."""
        self._values = self._aliases = self._deepest = 0

    def document(self) -> Any:
        next(self._stream)
        value = None
        while isinstance(start := next(self._stream), events.DocumentStartEvent):
            another = self._value(next(self._stream), 0)
            if value is not None and another is not None:
                self._fail(start, "a second document starts here", 'Remove the "---" line.')
            value = another if value is None else value
            next(self._stream)
        return value

    def _fail(self, event: Any, cause: str, suggestion: str | None = None) -> NoReturn:
        raise BadFile(self._file, _line(event), cause, suggestion)

    def _count(self, event: Any, values: int, depth: int) -> None:
        self._values += values
        self._deepest = max(self._deepest, depth)
        if self._values > MAX_VALUES:
            self._fail(event, f"more than {MAX_VALUES:,} values, counting what aliases stand for")
        if depth > MAX_DEPTH:
            self._fail(event, f"nested more than {MAX_DEPTH} levels deep")

    def _value(self, event: Any, depth: int) -> Any:
        if isinstance(event, events.AliasEvent):
            return self._alias(event, depth)
        if event.tag not in (None, "tag:yaml.org,2002:str"):
            self._fail(event, 'a value that begins with "!" is a YAML tag', yaml_mistakes.QUOTE_IT)
        before, deepest, self._deepest = self._values, self._deepest, 0
        self._count(event, 1, depth)
        value: Any
        if isinstance(event, events.ScalarEvent):
            value = self._scalar(event)
        elif isinstance(event, events.SequenceStartEvent):
            value = self._list(event, depth + 1)
        else:
            value = self._mapping(event, depth + 1)
        if event.anchor:
            self._anchors[event.anchor] = value, self._values - before, self._deepest - depth
        self._deepest = max(deepest, self._deepest)
        return value

    def _alias(self, event: Any, depth: int) -> Any:
        if event.anchor not in self._anchors:
            cause = f'"*{event.anchor}" is a YAML alias, and no "&{event.anchor}" ends before it'
            self._fail(event, cause, yaml_mistakes.QUOTE_IT)
        self._aliases += 1
        if self._aliases > MAX_ALIASES:
            self._fail(event, f"more than {MAX_ALIASES:,} aliases")
        value, values, height = self._anchors[event.anchor]
        self._count(event, values, depth + height)
        return value

    def _scalar(self, event: Any) -> str | None:
        start, end = event.start_mark.index, event.end_mark.index
        if slip := yaml_mistakes.in_scalar(self._text[start:end], event.style, self._text[end : end + 3]):
            self._fail(event, *slip)
        if event.style or event.value:
            # JSON spells a character beyond U+FFFF as two escapes.
            return str(event.value).encode("utf-16", "surrogatepass").decode("utf-16")
        if event.anchor:
            self._fail(event, f'"&{event.anchor}" is a YAML anchor with no value', yaml_mistakes.QUOTE_IT)
        return None

    def _list(self, start: Any, depth: int) -> LinedList:
        items = LinedList(_line(start))
        while not isinstance(event := next(self._stream), events.SequenceEndEvent):
            items.lines[len(items)] = _line(event)
            items.append(self._value(event, depth))
        return items

    def _mapping(self, start: Any, depth: int) -> LinedDict | str:
        mapping, merged = LinedDict(_line(start)), []
        while not isinstance(event := next(self._stream), events.MappingEndEvent):
            key = self._value(event, depth)
            if not isinstance(key, str):
                self._fail(event, "a key must be text", yaml_mistakes.QUOTE_IT)
            if key in mapping:
                cause = f'duplicate key "{key}", first used on line {mapping.lines[key]}'
                self._fail(event, cause, 'Remove one, or begin each item of a list with "- ".')
            value = self._value(next(self._stream), depth)
            if key == "<<" and not getattr(event, "style", None):
                merged += value if isinstance(value, list) else [value]
                if not all(isinstance(source, LinedDict) for source in merged):
                    self._fail(event, '"<<" merges only keys with values, as in "<<: *name"')
            else:
                mapping[key], mapping.lines[key] = value, _line(event)
        for source in merged:
            for key in [key for key in source if key not in mapping]:
                mapping[key], mapping.lines[key] = source[key], source.lines[key]
        if start.flow_style and (variable := _VARIABLE.match(self._text, start.start_mark.index)):
            return variable[0]  # `{row.name}` without quotes
        return mapping


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1
