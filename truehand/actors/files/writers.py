"""Whether some program has a file open for writing."""

from __future__ import annotations

import math
import os
import signal
import sys
import time
from contextlib import suppress

import psutil

from truehand.actors.files.disk import Opened
from truehand.actors.files.volumes import Volumes

if sys.platform == "win32":
    from truehand.actors.files import windows

_SURVEY_LASTS = 2.0


class Writers:
    def __init__(self, volumes: Volumes) -> None:
        self._volumes = volumes
        self._surveyed_at = -math.inf
        self._open: set[tuple[int, int]] = set()

    def busy(self, path: str) -> bool:
        if sys.platform == "win32":
            return windows.has_writer(path)
        try:
            with Opened(path) as file:
                return self.busy_at(file, path)
        except PermissionError:  # an unreadable file can still be renamed
            return self._surveyed(os.lstat(path))

    def busy_at(self, descriptor: int, path: str) -> bool:
        if sys.platform == "win32":
            return windows.has_writer(path)
        if sys.platform == "linux":
            import fcntl

            # The kernel grants a read lease only while nobody writes. A writer that came during
            # this instant would send SIGIO, which kills; SIGURG is ignored.
            try:
                fcntl.fcntl(descriptor, fcntl.F_SETSIG, signal.SIGURG)
                fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_RDLCK)
            except OSError as error:
                if isinstance(error, BlockingIOError) and self._volumes.local(path):
                    return True
            else:
                fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_UNLCK)
                return False
        return self._surveyed(os.fstat(descriptor))

    def _surveyed(self, status: os.stat_result) -> bool:
        """Ask every process that may be asked: for other people's files and disks without leases."""
        if time.monotonic() - self._surveyed_at > _SURVEY_LASTS:
            self._open = set()
            for process in psutil.process_iter():
                with suppress(psutil.Error, OSError):
                    for file in process.open_files():
                        if getattr(file, "mode", "w") != "r":
                            found = os.stat(file.path)
                            self._open.add((found.st_dev, found.st_ino))
            self._surveyed_at = time.monotonic()
        return (status.st_dev, status.st_ino) in self._open


def has_writer(path: str) -> bool:
    return os.path.isfile(path) and Writers(Volumes()).busy(path)
