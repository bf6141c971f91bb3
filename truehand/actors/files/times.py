"""When a file was made, which `os.stat` does not tell on Linux."""

from __future__ import annotations

import ctypes
import os
import struct
import sys

_AT_FDCWD, _AT_SYMLINK_NOFOLLOW, _STATX_BTIME = -100, 0x100, 0x800
_STATX = struct.Struct("I76xqI164x")  # the mask, and the birth time's seconds and nanoseconds
_statx = getattr(ctypes.CDLL(None), "statx", None) if sys.platform == "linux" else None


def born_ns(path: str | os.PathLike[str], found: os.stat_result) -> int | None:
    """None on a file system that does not keep it."""
    if sys.platform == "win32":
        return int(getattr(found, "st_birthtime_ns", found.st_ctime_ns))
    if sys.platform == "darwin":
        return round(found.st_birthtime * 10**9)
    answer = ctypes.create_string_buffer(_STATX.size)
    if not _statx or _statx(_AT_FDCWD, os.fsencode(path), _AT_SYMLINK_NOFOLLOW, _STATX_BTIME, answer):
        return None
    mask, seconds, nanoseconds = _STATX.unpack(answer.raw)
    return int(seconds * 10**9 + nanoseconds) if mask & _STATX_BTIME else None
