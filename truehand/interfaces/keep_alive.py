"""Starting the on-demand service, and keeping it up."""

from __future__ import annotations

import asyncio
import contextlib
import subprocess
import sys
import threading

from truehand.config import Configuration
from truehand.daemon.addresses import OnDemand, reach
from truehand.model.errors import TruehandError
from truehand.platforms.hosts.folders import private_folder
from truehand.platforms.hosts.services import in_background

_STARTING_SECONDS = 90.0
_ENDING_SECONDS = 30.0
_LARGEST_LOG = 1_000_000


class KeepAlive:
    def __init__(self, configuration: Configuration) -> None:
        self._configuration = configuration
        self._place = OnDemand.of(configuration)
        self._log = configuration.state_dir / "on-demand.log"
        self._connection: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None
        self._taking = asyncio.Lock()

    async def take(self) -> None:
        """Return once the service answers."""
        async with self._taking:
            if self._connection and not self._connection[0].at_eof():
                return
            await self.release()
            try:
                async with asyncio.timeout(_STARTING_SECONDS):
                    await self._connect()
            except TimeoutError:
                raise TruehandError(
                    "Truehand's service did not start in time.", f"See {self._log}."
                ) from None

    async def release(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            with contextlib.closing(connection[1]), contextlib.suppress(OSError):
                connection[1].write_eof()
                await asyncio.wait_for(connection[0].read(), _ENDING_SECONDS)

    async def _connect(self) -> None:
        process = None
        while True:
            if connection := await reach(self._place.holders):
                self._connection = connection
                with contextlib.suppress(ConnectionError):
                    if await connection[0].read(1):
                        return
                await self.release()
            elif process is None or process.returncode == 0:  # It ends at once while another has the lock.
                process = await asyncio.to_thread(self._start)
            elif process.returncode:
                why = self._log.read_text("utf-8", "replace").strip().rpartition("\n")[2]
                raise TruehandError(f"Truehand's service could not start: {why}", f"See {self._log}.")
            await asyncio.sleep(0.05)

    def _start(self) -> subprocess.Popen[bytes]:
        path = self._configuration.path
        private_folder(self._log.parent)
        full = self._log.exists() and self._log.stat().st_size > _LARGEST_LOG
        with self._log.open("wb" if full else "ab") as log:
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", "truehand.app.on_demand", *([path] if path else [])],
                cwd=self._configuration.base_dir,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                **in_background(),
            )
        threading.Thread(target=process.wait, name="truehand reaper", daemon=True).start()
        return process
