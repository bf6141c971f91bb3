"""File moves, which are journalled before they are made."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol

Action = Literal["move", "copy", "trash", "discard", "folder"]
"""`discard` removes what an undone run had made; `folder` notes a folder that a run created."""

State = Literal["planned", "staged", "done", "undone", "left", "failed"]
"""`staged`: a proven copy is on disk under its scratch name. `left` is deliberate and `failed` is not."""


class Stamp(NamedTuple):
    """What a file looked like when it was chosen."""

    size: int = 0
    mtime_ns: int = 0
    ctime_ns: int = 0
    mode: int = 0


@dataclass(slots=True, kw_only=True)
class Move:
    """One file's way through one step. Paths are absolute, with no links in their folders."""

    action: Action
    source: str
    target: str = ""
    stamp: Stamp = field(default_factory=Stamp)
    state: State = "planned"
    reason: str | None = None
    detail: str | None = None
    digest: str | None = None
    """The content's SHA-256, once it has been read."""
    twin: str | None = None
    """A file with the same content."""
    member: str | None = None
    """The file's name inside a zip: the target, or for an undo the source."""
    operation: str = ""
    """Shared by the moves of one step. With `number` it identifies the move and names its scratch files."""
    number: int = 0
    undoes: int | None = None
    """The `row` of the move that this one reverses."""
    restore: Stamp | None = None
    """The time and mode to give a copy instead of its source's, which a FAT disk has lost. Not journalled."""
    lead: Move | None = None
    """For a companion, the move of the file that it goes with. Not journalled."""
    row: int | None = None
    """Set on moves that were read from the journal."""

    @property
    def open(self) -> bool:
        return self.state in ("planned", "staged")

    @property
    def packs(self) -> bool:
        return self.member is not None and self.undoes is None

    def leave(self, reason: str, detail: str | None = None) -> None:
        self.state, self.reason, self.detail = "left", reason, detail

    def fail(self, reason: str, detail: str | None = None) -> None:
        self.state, self.reason, self.detail = "failed", reason, detail


class MoveLog(Protocol):
    """The journal's record of file moves. Every write is on disk when it returns."""

    def exclusive(self) -> AbstractAsyncContextManager[bool]:
        """Try for the sole right to move files, among all who share this journal; False if it is taken.

        It ends with its process, so an open move that its holder finds belongs to nobody.
        """

    async def add(self, run_id: str, moves: Sequence[Move]) -> None: ...

    async def update(self, moves: Sequence[Move]) -> None:
        """Store each one's state and target. One that is `done` marks the move that it undoes as `undone`."""

    async def unsettled(self) -> list[Move]: ...

    async def of_run(self, run_id: str) -> list[Move]:
        """In the order they were added."""

    async def mounts(self) -> list[str]:
        """The mount points that files have been sent to."""

    async def remember_mount(self, path: str) -> None: ...
