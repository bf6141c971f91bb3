"""Whether a path may be given to a file dialog, by what is on the disk."""

from __future__ import annotations

import os
from pathlib import Path

from truehand.engine.run.endings import Refusal
from truehand.policies.file_dialogs import Mode, could_become

MAY_OVERWRITE = "Choose another name, or add `overwrite: true`."


def check_disk(path: Path, mode: Mode | None, keep: bool) -> None:
    try:
        if path.is_dir():
            raise Refusal("bad_input", f"{path} is a folder, and no file.")
        if mode == "open" and not path.exists():
            raise Refusal("bad_input", f"There is no file {path}.")
        if not path.parent.is_dir():
            raise Refusal("bad_input", f"There is no folder {path.parent}.")
        if mode == "open" or not keep:
            return
        taken = [path.name] if os.path.lexists(path) else could_become(path.name, os.listdir(path.parent))  # noqa: PTH208
    except OSError as error:
        raise Refusal("bad_input", f"{path} cannot be looked at: {error.strerror}.") from None
    if taken and mode is None:
        message = f"{path.with_name(taken[0])} exists, and the dialog does not say whether it opens or saves."
        raise Refusal("exists", message, "Add `mode: open`, or `overwrite: true`.")
    if taken:
        added = "" if taken[0] == path.name else ", and the program may add that extension"
        raise Refusal("exists", f"{path.with_name(taken[0])} exists{added}.", MAY_OVERWRITE)
