"""What one archive step asks for."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Literal

from truehand.actors.files.names import inside, shown
from truehand.actors.files.patterns import Pattern
from truehand.model.errors import TruehandError


class FileRefusal(TruehandError):
    """The step cannot begin, and nothing was touched."""

    def __init__(self, reason: str, message: str, suggestion: str | None = None) -> None:
        super().__init__(shown(message), suggestion and shown(suggestion))
        self.reason = reason


class Guard:
    def __init__(self, folders: Sequence[str] | None) -> None:
        """None allows every folder."""
        self._written = folders

    @cached_property
    def folders(self) -> list[str] | None:
        return None if self._written is None else [os.path.realpath(each) for each in self._written]

    def allows(self, resolved: str) -> bool:
        return self.folders is None or any(inside(resolved, folder) for folder in self.folders)

    def require(self, resolved: str) -> None:
        if not self.allows(resolved):
            raise FileRefusal(
                "guarded",
                f"{resolved} is outside guards.folders.",
                "Add it there if files may be moved in it.",
            )


@dataclass(frozen=True, slots=True, kw_only=True)
class Filters:
    match: tuple[str, ...] = ("*",)
    exclude: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()
    modified_before: float | None = None
    modified_after: float | None = None
    by_arrival: bool = False
    """Whether those two times are held against a file's arrival instead."""
    larger_than: int | None = None
    smaller_than: int | None = None
    recursive: bool = False
    hidden: bool = False
    quiet_for: float = 60.0
    settled: str | None = None
    """A file that a trigger has watched until it was finished. It need not be quiet again."""
    companions: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Rules:
    source: str
    now: datetime
    guard: Guard
    filters: Filters
    mode: Literal["move", "copy", "trash"]
    to: Pattern | None
    """An absolute folder; None is the file's own."""
    rename: Pattern | None
    zip: Pattern | None
    flatten: bool
    mount: str | None
    on_conflict: Literal["rename", "skip"]
    on_duplicate: Literal["keep", "skip", "trash"]
    filled_by: Sequence[Pattern] = ()
    """The job's destinations. One that does not exist yet is an empty source, and no mistake."""
