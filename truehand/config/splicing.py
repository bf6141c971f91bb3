"""Where in a configuration's text a new job or rule goes. Nothing else in the text is touched. No I/O."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from ruamel.yaml import events

from truehand.config.rendering import Style
from truehand.formats.yaml import yaml_events


@dataclass(frozen=True, slots=True)
class Splice:
    start: int
    end: int
    text: str


@dataclass(slots=True)
class _Span:
    """A value in the text. A mapping's parts are its keys and values in turn."""

    start: int
    end: int
    text: str | None = None
    flow: bool = False
    parts: list[_Span] = field(default_factory=list)

    def find(self, key: str) -> tuple[_Span, _Span] | None:
        pairs = zip(self.parts[::2], self.parts[1::2], strict=False)
        return next((pair for pair in pairs if pair[0].text == key), None)


def splice(text: str, section: str, name: str | None, value: Any, style: Style) -> Splice:
    """Set `name` in the mapping `section`, or with no name add to the end of that list."""
    root = max(_documents(yaml_events(text)), key=lambda document: len(document.parts))
    lines = style.entry(name, value, spread=True) if name else style.item(value)
    alone = {name: value} if name else [value]
    found = root.find(section)
    if found is None:
        if root.flow:
            return _into_flow(root, style.pair(section, alone))
        column = _column(text, root.parts[0].start)
        return _after(text, root.end, column, ["", f"{section}:", *_indented(lines, 2)])
    key, held = found
    if not held.parts:
        if root.flow:
            return Splice(key.start, max(held.end, key.end), style.pair(section, alone))
        end = _line_end(text, held.end)
        comment = text[held.end : end] if held.flow else text[key.end : end].partition(":")[2]
        added = _indented(lines, _column(text, key.start) + 2)
        return Splice(key.end, end, "\n".join([f":{comment}", *added]))
    old = held.find(name) if name else None
    if held.flow:
        written = style.pair(name, value) if name else style.inline(value)
        return Splice(old[0].start, old[1].end, written) if old else _into_flow(held, written)
    first = held.parts[0].start if name else _dash_before(text, key.end)
    column = _column(text, first)
    if old:
        start = old[0].start - column
        return Splice(start, _line_end(text, old[1].end), "\n".join(_indented(lines, column)))
    return _after(text, held.end, column, ["", *lines] if name else lines)


def _documents(stream: Iterator[Any]) -> Iterator[_Span]:
    for event in stream:
        if isinstance(event, events.DocumentStartEvent):
            yield _span(next(stream), stream)


def _span(event: Any, stream: Iterator[Any]) -> _Span:
    span = _Span(event.start_mark.index, event.end_mark.index, getattr(event, "value", None))
    if isinstance(event, events.CollectionStartEvent):
        span.flow = bool(event.flow_style)
        while not isinstance(event := next(stream), events.CollectionEndEvent):
            part = _span(event, stream)
            if part.start == part.end and span.parts:  # An empty value is marked where the next one begins.
                part.start = part.end = span.parts[-1].end
            span.parts.append(part)
        span.end = event.end_mark.index if span.flow else span.parts[-1].end
    return span


def _into_flow(collection: _Span, written: str) -> Splice:
    at = collection.parts[-1].end if collection.parts else collection.end - 1
    return Splice(at, at, f", {written}" if collection.parts else written)


def _after(text: str, end: int, column: int, lines: Sequence[str]) -> Splice:
    """Comments that are indented further than the new lines belong to what is above them."""
    at = scanned = _line_end(text, end)
    for line in text[at:].split("\n")[1:]:
        scanned += 1 + len(line)
        if line.strip():
            if not line.lstrip().startswith("#") or len(line) - len(line.lstrip()) <= column:
                break
            at = scanned
    return Splice(at, at, "\n" + "\n".join(_indented(lines, column)))


def _dash_before(text: str, key_end: int) -> int:
    """The first "-" of the list that follows a key."""
    at = _line_end(text, key_end) + 1
    for line in text[at:].split("\n"):
        if line.lstrip().startswith("-"):
            return at + line.index("-")
        at += len(line) + 1
    return key_end


def _line_end(text: str, at: int) -> int:
    """A `|` text ends after its line end, and all else before."""
    found = text.find("\n", max(at - 1, 0))
    return len(text) if found < 0 else found


def _column(text: str, at: int) -> int:
    return at - text.rfind("\n", 0, at) - 1


def _indented(lines: Sequence[str], columns: int) -> list[str]:
    return [line and " " * columns + line for line in lines]
