"""Shows the window. The arguments are its title, its log, and the process that it must not outlive."""

from __future__ import annotations

import os
import sys
import threading
from contextlib import suppress
from pathlib import Path

import psutil

from truehand.app.self_test.form import Form

if sys.platform == "win32":
    from truehand.app.self_test.windows import Window
elif sys.platform == "darwin":
    from truehand.app.self_test.cocoa import Window
else:
    from truehand.app.self_test.gtk import Window


def _end_with(pid: int) -> None:
    with suppress(psutil.Error):
        psutil.Process(pid).wait()
    os._exit(0)


if __name__ == "__main__":
    title, log, parent = sys.argv[1:]
    threading.Thread(target=_end_with, args=[int(parent)], daemon=True).start()
    Window(Form(title, Path(log))).run()
