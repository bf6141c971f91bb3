"""The manual's pages, and their code blocks."""

import re
import textwrap
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text("utf-8")
    for path in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
}
FENCED = re.compile(r"(?ms)^ *```(\w*)\n(.*?)^ *```")


class Block(NamedTuple):
    language: str
    text: str
    line: int


def blocks(text: str) -> list[Block]:
    return [
        Block(found[1], textwrap.dedent(found[2]), text.count("\n", 0, found.start()) + 1)
        for found in FENCED.finditer(text)
    ]
