"""The system's trash. A file gets there by an ordinary journalled move, so it can be undone.

The freedesktop.org trash and the Recycle Bin keep a note of where each file came from. That of macOS
has no public way to, so there only `undo` knows.
"""

from __future__ import annotations

import os
import secrets
import struct
import sys
import time
from contextlib import suppress
from urllib.parse import quote

from truehand.actors.files import disk, names
from truehand.actors.files.rules import FileRefusal
from truehand.actors.files.volumes import Volumes
from truehand.model.moves import Move

NOTE_SUFFIX = ".trashinfo"
_SECONDS_FROM_1601 = 11_644_473_600


def folder_for(source_folder: str, volumes: Volumes) -> str:
    """The folder for files in the user's trash, or in the trash on the disk that the source is on."""
    top = volumes.mount_of(source_folder)
    if sys.platform == "win32":
        from truehand import win32
        from truehand.actors.files import windows

        # Windows makes this folder itself, with rules that keep other users out.
        folder = os.path.join(top, "$Recycle.Bin", win32.user_sid())
        if not (windows.is_fixed_drive(top) and os.path.isdir(folder)):
            raise _no_trash(top)
        return os.path.realpath(folder)
    elif sys.platform == "darwin":  # noqa: RET505 (a type checker needs the branches)
        if not top.startswith("/Volumes/"):
            return os.path.realpath(os.path.expanduser("~/.Trash"))
        if not os.path.isdir(os.path.join(top, ".Trashes")):
            raise _no_trash(top)
        return os.path.join(top, ".Trashes", str(os.getuid()))
    else:
        data = os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share")
        home = os.path.realpath(os.path.join(data, "Trash", "files"))
        own = os.path.join(top, f".Trash-{os.getuid()}", "files")
        if top in (volumes.mount_of(home), os.sep) or os.path.realpath(own) != own:
            return home
        with suppress(FileNotFoundError):
            return own if os.lstat(disk.parent(own)).st_uid == os.getuid() else home
        return own if os.access(top, os.W_OK) else home


def name_for(name: str) -> str:
    """In the Recycle Bin, only the note has the file's own name."""
    return f"$R{secrets.token_hex(3).upper()}{names.split(name)[1]}" if sys.platform == "win32" else name


def taken(trashed: str) -> bool:
    return os.path.lexists(trashed) or (sys.platform != "darwin" and os.path.lexists(_note(trashed)))


def write_note(move: Move) -> None:
    """Reserve the name, and tell file managers where the file came from."""
    if sys.platform == "darwin":
        return
    note = _note(move.target)
    os.makedirs(disk.parent(note), 0o700, exist_ok=True)
    if sys.platform == "win32":
        content = recycle_bin_note(move.source, move.stamp.size, time.time())
    else:
        content = _heading(move.source) + f"DeletionDate={time.strftime('%Y-%m-%dT%H:%M:%S')}\n".encode()
    with disk.Opened(note, disk.CREATE) as file:
        disk.write_all(file, content)


def drop_note(trashed: str, origin: str) -> None:
    """Remove the note about a file from `origin` that is not, or no longer, in the trash."""
    if sys.platform == "darwin":
        return
    with suppress(OSError):
        with disk.Opened(_note(trashed)) as file:
            text = os.read(file, disk.CHUNK)
        ours = (
            text.endswith(_counted(origin)) if sys.platform == "win32" else text.startswith(_heading(origin))
        )
        if (not text or ours) and not os.path.lexists(trashed):
            os.unlink(_note(trashed))


def recycle_bin_note(origin: str, size: int, deleted_at: float) -> bytes:
    """A `$I` file in format 2, that of Windows 10 and later."""
    return struct.pack("<3Q", 2, size, (int(deleted_at) + _SECONDS_FROM_1601) * 10**7) + _counted(origin)


def _counted(origin: str) -> bytes:
    path = f"{origin}\0".encode("utf-16-le", "surrogatepass")
    return struct.pack("<I", len(path) // 2) + path


def _heading(origin: str) -> bytes:
    return f"[Trash Info]\nPath={quote(os.fsencode(origin))}\n".encode()


def _note(trashed: str) -> str:
    files, name = os.path.split(trashed)
    if sys.platform == "win32":
        return os.path.join(files, "$I" + name.removeprefix("$R"))
    return os.path.join(disk.parent(files), "info", name + NOTE_SUFFIX)


def _no_trash(top: str) -> FileRefusal:
    hint = "Move the files to a folder. Or, on a built-in disk, delete any file by hand once, which makes it."
    return FileRefusal("no_trash", f"There is no trash of yours on {top}.", hint)
