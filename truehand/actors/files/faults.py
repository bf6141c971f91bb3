"""Why a file was not moved: the reasons in outcomes, and their words."""

from __future__ import annotations

import errno
import sys

from truehand.actors.files.names import shown
from truehand.model.moves import Move

WORDS = {
    "unfinished_download": "an unfinished download or a temporary file",
    "placeholder": "held for an unfinished download",
    "recently_modified": "modified within quiet_for",
    "growing": "still growing",
    "open_for_writing": "open for writing",
    "in_use": "open in another program",
    "locked": "its lock file is there",
    "with_companion": "kept with a companion",
    "too_new": "too new",
    "changed": "changed meanwhile",
    "vanished": "no longer there",
    "link": "a link",
    "special_file": "not a plain file",
    "hidden": "hidden",
    "in_place": "already in place",
    "already_copied": "already copied",
    "duplicate": "a duplicate",
    "conflict": "the name is taken",
    "only_copy": "the last copy of its content",
    "interrupted": "interrupted",
    "guarded": "outside guards.folders",
    "not_mounted": "the disk is not mounted",
    "folder_replaced": "its folder was replaced by a link",
    "not_a_folder": "a file is in the way",
    "bad_name": "not a name that the destination takes",
    "disk_full": "the disk is full",
    "permission_denied": "permission denied",
    "read_only_disk": "the disk is read-only",
    "hash_mismatch": "read back differently",
    "io_error": "an error from the disk",
}

PASSED_OVER = {
    "excluded": "excluded",
    "no_match": "not matched",
    "other_category": "of another category",
    "too_new": "too new",
    "too_old": "too old",
    "too_small": "too small",
    "too_large": "too large",
    "with_companion": "kept with a companion",
    "sorted": "sorted already",
}
"""Why the filters did not ask for a file."""

_BY_ERRNO = {
    **dict.fromkeys((errno.ENOSPC, errno.EDQUOT), "disk_full"),
    **dict.fromkeys((errno.EACCES, errno.EPERM), "permission_denied"),
    **dict.fromkeys((errno.ENAMETOOLONG, errno.EILSEQ), "bad_name"),
    errno.EROFS: "read_only_disk",
}


_IN_USE = (32, 33)  # Windows' sharing and lock violations
_BY_WINDOWS_CODE = {19: "read_only_disk", 123: "bad_name", 206: "bad_name"}
_MAX_PATH = 260


def blame(move: Move, error: Exception) -> Move:
    code = getattr(error, "winerror", 0)
    reason = _BY_WINDOWS_CODE.get(code) or _BY_ERRNO.get(getattr(error, "errno", 0), "io_error")
    if code in _IN_USE:
        move.leave("in_use")
    elif sys.platform == "win32" and isinstance(error, FileNotFoundError) and _too_long(error):
        move.fail("bad_name", f"Windows takes a path of {_MAX_PATH} characters only with LongPathsEnabled")
    else:
        move.fail(reason, shown(getattr(error, "strerror", None) or str(error)))
    return move


def _too_long(error: OSError) -> bool:
    return any(len(str(path)) >= _MAX_PATH for path in (error.filename, error.filename2))
