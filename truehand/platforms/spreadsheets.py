"""How the accessibility adapters know a spreadsheet, whose cells are never walked."""

from __future__ import annotations

import re
from functools import reduce

SHEET_COLUMNS = 256
"""A table with this many columns is one."""
_ADDRESS = re.compile(r"\b([A-Z]{1,3})([1-9]\d*)$")


def position_named(name: str) -> tuple[int, int] | None:
    """The row and column, from 0, of a cell that its program calls "C5" or "Cell C5"."""
    if not (address := _ADDRESS.search(name)):
        return None
    return int(address[2]) - 1, reduce(lambda n, letter: n * 26 + ord(letter) - 64, address[1], 0) - 1
