"""Printing. Text from users and screens is shown as text: never as markup or terminal escapes."""

from __future__ import annotations

import json
import re
import sys
from collections.abc import AsyncIterable, Iterable, Sequence
from datetime import datetime
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console
    from rich.text import Text

Part = str | tuple[str, str]
"""Text, or text with a style."""

_UNPRINTABLE = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_UNWRAPPED = 10_000


def print_json(document: object, *, one_line: bool = False) -> None:
    print(json_text(document, one_line=one_line), flush=True)


def json_text(document: object, *, one_line: bool = False) -> str:
    text = json.dumps(document, ensure_ascii=False, indent=None if one_line else 2, default=str)
    exact = (sys.stdout.encoding or "").lower() == "utf-8" and not _UNPRINTABLE.search(text.replace("\n", ""))
    return text if exact else json.dumps(document, indent=None if one_line else 2, default=str)


async def print_json_list(items: AsyncIterable[object], margin: str = "") -> None:
    """As they come, so that a long list is never in memory. No line break follows it."""
    opening = "["
    async for item in items:
        sys.stdout.write(opening + f"\n{json_text(item)}".replace("\n", f"\n{margin}  "))
        opening = ","
    sys.stdout.write("[]" if opening == "[" else f"\n{margin}]")


def say(*parts: Part, stderr: bool = False) -> None:
    _console(stderr).print(_text(*parts), soft_wrap=True)


def table(headings: Sequence[str] | None, rows: Iterable[Sequence[Part]], indent: int = 0) -> None:
    """Aligned columns. On a terminal the last one wraps; in a pipe each row is one line."""
    from rich.cells import cell_len

    lines = [[_text(cell) for cell in row] for row in rows]
    if headings:
        lines.insert(0, [_text((heading, "bold")) for heading in headings])
    widths = [max(cell_len(cell.plain) for cell in column) + 2 for column in zip(*lines, strict=True)][:-1]
    console, margin = _console(False), indent + sum(widths)
    room = console.width - margin if console.is_terminal and console.width - margin >= 24 else _UNWRAPPED
    for *cells, last in lines:
        line = _text(" " * indent)
        for cell, width in zip(cells, widths, strict=True):
            line += cell + " " * (width - cell_len(cell.plain))
        for piece in last.wrap(console, room):
            line += piece
            line.rstrip()
            console.print(line, soft_wrap=True)
            line = _text(" " * margin)


def local_time(iso: str, form: str = "%Y-%m-%d %H:%M:%S") -> str:
    try:
        return datetime.fromisoformat(iso).astimezone().strftime(form)
    except ValueError:
        return iso


def duration(milliseconds: float) -> str:
    minutes, seconds = divmod(round(milliseconds / 1000), 60)
    if minutes:
        return f"{minutes} min {seconds} s"
    return f"{milliseconds:.0f} ms" if milliseconds < 999.5 else f"{milliseconds / 1000:.1f} s"


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _text(*parts: Part) -> Text:
    from rich.text import Text

    text = Text()
    for part in parts:
        words, style = (part, "") if isinstance(part, str) else part
        text.append(_UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], words), style)
    return text


def _console(stderr: bool) -> Console:
    from rich.console import Console

    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)
