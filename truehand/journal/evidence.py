"""Pictures of the screen, one private folder for each run."""

from __future__ import annotations

import asyncio
import contextlib
import os
import re
import shutil
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import structlog

from truehand.model.frame import Pixels

log = structlog.get_logger()

_BACKLOG_BYTES = 256 * 2**20


class Evidence:
    """A picture that cannot be kept is logged and left out: it must never fail the run that it shows."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.max_bytes: float = float("inf")
        """What one run may write."""
        self._thread = ThreadPoolExecutor(1, "evidence")
        self._backlog = 0
        self._written = Counter[str]()  # used on the thread only

    def keep(self, run_id: str, name: str, pixels: Pixels) -> str:
        path = self._folder_of(run_id) / f"{_file_name(name).removesuffix('.png')}.png"
        size = pixels.nbytes
        if self._backlog + size > _BACKLOG_BYTES:
            log.warning("picture dropped, because the disk is not keeping up", path=str(path))
            return str(path)

        def written(_: object) -> None:
            self._backlog -= size

        self._backlog += size
        asyncio.wrap_future(self._thread.submit(self._write, run_id, path, pixels)).add_done_callback(written)
        return str(path)

    async def settle(self, run_id: str) -> int:
        """Wait for the run's pictures, and return their size."""
        return await asyncio.wrap_future(self._thread.submit(self._measure, run_id))

    async def discard(self, run_ids: list[str]) -> None:
        for run_id in run_ids:
            remove = partial(shutil.rmtree, self._folder_of(run_id), ignore_errors=True)
            await asyncio.wrap_future(self._thread.submit(remove))

    def close(self) -> None:
        self._thread.shutdown(wait=False)

    def _folder_of(self, run_id: str) -> Path:
        return self.folder / _file_name(run_id)

    def _write(self, run_id: str, path: Path, pixels: Pixels) -> None:
        import cv2  # slow to import, and file-only jobs have no pictures

        if self._written[run_id] >= self.max_bytes:
            return
        try:
            png = cv2.imencode(".png", pixels)[1].tobytes()
            self.folder.mkdir(mode=0o700, exist_ok=True)
            path.parent.mkdir(mode=0o700, exist_ok=True)
            partial = path.with_suffix(".part")
            with open(partial, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                file.write(png)
            partial.replace(path)
            self._written[run_id] += len(png)
        except (OSError, cv2.error) as error:
            log.warning("picture not kept", path=str(path), error=str(error))

    def _measure(self, run_id: str) -> int:
        self._written.pop(run_id, None)
        with contextlib.suppress(OSError):
            return sum(path.stat().st_size for path in self._folder_of(run_id).iterdir())
        return 0


def _file_name(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9._-]+|^\.|^$", "-", text)
