"""`file`: a file is there and complete. As an expectation, it was written since the step began."""

from __future__ import annotations

import asyncio
import glob
from dataclasses import dataclass, replace
from pathlib import Path
from time import time_ns
from typing import Annotated

from pydantic import ByteSize, WithJsonSchema

from truehand.engine.screen.view import View
from truehand.engine.spec.base import Text
from truehand.engine.spec.condition import Condition, Reading
from truehand.engine.spec.files import Encoding

_QUIET_SECONDS = 0.3
_CHUNK = 1 << 20
_Stamps = dict[Path, tuple[int, int, int]]


@dataclass(frozen=True, slots=True)
class _Memory:
    first: _Stamps
    last: _Stamps
    still_since: float


class File(Condition, keys=["file"]):
    on_screen = False
    polled = True

    file: Text
    min_size: Annotated[ByteSize, WithJsonSchema({"type": ["string", "integer"]})] = ByteSize(1)
    contains: Text | None = None
    encoding: Encoding | None = None
    local: bool = False
    """This machine is meant, although the desktop is another computer's."""

    def describe(self) -> str:
        return f"the file {self.file}" + (f' containing "{self.contains}"' if self.contains else "")

    async def check(self, view: View, previous: Reading | None) -> Reading:
        now = asyncio.get_running_loop().time()
        try:
            stamps = await asyncio.to_thread(_stamps, view.path(self.file))
            if view.moment_ns is not None:
                stamps = {
                    path: stamp
                    for path, stamp in stamps.items()
                    if not view.moment_ns < stamp[2] <= time_ns()
                }
            memory: _Memory = (previous and previous.memory) or _Memory(stamps, stamps, now)
            if stamps != memory.last:
                memory = replace(memory, last=stamps, still_since=now)
            trouble = await asyncio.to_thread(self._trouble, memory, view.proving)
        except OSError as error:
            return Reading(
                None, "file", f"it cannot be read: {error.strerror}", memory=previous and previous.memory
            )
        if trouble:
            return Reading(False, "file", trouble, memory=memory)
        growing = previous is not None and now - memory.still_since < _QUIET_SECONDS
        doubt = "it may still be growing" if growing else None
        state = "has been written" if view.proving else "is there"
        content = f' and contains "{self.contains}"' if self.contains else ""
        return Reading(True, "file", f"{self.file} {state}{content}", doubt=doubt, memory=memory)

    def _trouble(self, memory: _Memory, must_be_new: bool) -> str | None:
        trouble = "there is no such file"
        for path, stamp in memory.last.items():
            size = stamp[1]
            if must_be_new and memory.first.get(path) == stamp:
                trouble = "it has not been written since the step began"
            elif size < self.min_size and not path.is_dir():
                trouble = f"it has only {size} bytes" if size else "it is empty"
            elif self.contains and (path.is_dir() or not _has_text(path, self.contains, self.encoding)):
                trouble = f'it does not contain "{self.contains}"'
            else:
                return None
        return trouble


def _stamps(path: Path) -> _Stamps:
    matches = [path] if path.exists() else map(Path, glob.glob(str(path).replace("[", "[[]")))  # noqa: PTH207
    stamps = {}
    for match in matches:
        if match.is_file() or match.is_dir():
            status = match.stat()
            stamps[match] = (status.st_ino, status.st_size, 0 if match.is_dir() else status.st_mtime_ns)
    return stamps


def _has_text(path: Path, text: str, encoding: str | None) -> bool:
    spellings = {text, text.replace("\n", "\r\n")}
    encodings = [encoding] if encoding else ["utf-8", "utf-16-le", "gb18030"]
    try:
        needles = [
            each.encode(name).removeprefix("".encode(name)) for each in spellings for name in encodings
        ]
    except UnicodeEncodeError:
        return False
    overlap, tail = max(map(len, needles)), b""
    with path.open("rb") as stream:
        while chunk := stream.read(_CHUNK):
            if any(needle in tail + chunk for needle in needles):
                return True
            tail = chunk[-overlap:]
    return False
