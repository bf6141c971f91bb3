"""One SQLite file, used from one thread, that several processes may share.

There are two kinds of write. `run` is leave to act: if it fails, the caller must not act. `owe` states what
has happened already, which a full or locked disk does not undo: it is kept, and tried again until it is
written. Nothing overtakes a write that is owed, so the file always holds a beginning of the true history.
"""

from __future__ import annotations

import asyncio
import contextlib
import os
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, Self, TypeVar

import structlog
from filelock import FileLock

from truehand.journal.schema import MIGRATIONS
from truehand.model.errors import TruehandError

log = structlog.get_logger()

T = TypeVar("T")
Transaction = Callable[[sqlite3.Connection], T]

RETRY_SECONDS = 1.0
_BUSY_SECONDS = 30.0
_SMALLEST_FILE = 512
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class JournalError(TruehandError):
    """The journal cannot be read or written."""

    reason = "journal_unavailable"


class Database:
    """Use it with `async with`. The file is opened, created or upgraded by the first transaction.

    Transactions run in the order of the calls, and one that was asked for happens even if its caller
    is cancelled.
    """

    def __init__(self, path: Path, migrations: Sequence[str] = MIGRATIONS) -> None:
        self.path = path
        self.backlog = 0
        """How many writes are owed."""
        self.problem: JournalError | None = None
        """Why the last write failed, if it did."""
        self._migrations = migrations
        self._thread = ThreadPoolExecutor(1, "journal")
        self._connection: sqlite3.Connection | None = None
        self._owed: list[tuple[Transaction[Any], Future[Any]]] = []  # used on the thread only
        self._newest: Future[Any] | None = None
        self._retrying: asyncio.Task[None] | None = None

    async def __aenter__(self) -> Self:
        try:
            await self.read(lambda _: None)
        except BaseException:
            await self.close()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def run(self, transaction: Transaction[T]) -> T:
        """All of it is on disk when this returns, or none of it if this raises."""
        return await asyncio.shield(asyncio.wrap_future(self._thread.submit(self._write, transaction)))

    async def read(self, transaction: Transaction[T]) -> T:
        """For queries. It works while the disk refuses writes, and then does not see what is owed."""
        return await asyncio.wrap_future(self._thread.submit(self._read, transaction))

    def owe(self, transaction: Transaction[T]) -> asyncio.Future[T]:
        """The future is done once it is written. Await it through `asyncio.shield`."""
        written = self._newest = Future[T]()
        written.set_running_or_notify_cancel()
        self._thread.submit(self._take_on, transaction, written)
        self.backlog += 1
        if self._retrying is None or self._retrying.done():
            self._retrying = asyncio.create_task(self._retry())
        (result := asyncio.wrap_future(written)).add_done_callback(self._settled)
        return result

    async def flush(self) -> None:
        """Write what is owed, or raise `JournalError`."""
        await asyncio.shield(asyncio.wrap_future(self._thread.submit(self._pay)))

    async def caught_up(self) -> None:
        """Return once what is owed now has been written, however long that takes."""
        if self.backlog:
            await asyncio.shield(self.owe(lambda _: None))

    async def close(self) -> None:
        if self._retrying:
            self._retrying.cancel()
        closed = self._thread.submit(self._close)
        self._thread.shutdown(wait=False)
        await asyncio.shield(asyncio.wrap_future(closed))

    def damaged(self, cause: object) -> JournalError:
        return JournalError(
            f"The journal {self.path} is damaged: {cause}.",
            "Restore it from a backup, or move it aside. A new one will not know which keys, commands and"
            " rows have been used.",
        )

    def _settled(self, written: asyncio.Future[Any]) -> None:
        self.backlog -= 1
        error = None if written.cancelled() else written.exception()
        if error and not isinstance(error, TruehandError):
            log.error("a record could not be put in the journal", exc_info=error)

    async def _retry(self) -> None:
        told = False
        while self.backlog:
            await asyncio.sleep(RETRY_SECONDS)
            try:
                await self.flush()
            except JournalError as error:
                if not told:
                    log.error(error.message, hint="Nothing begins until it can be written again.")
                told = True
        if told:
            log.warning("the journal can be written again, and has caught up")

    # The rest runs on the thread.

    def _take_on(self, transaction: Transaction[Any], written: Future[Any]) -> None:
        self._owed.append((transaction, written))
        if written is self._newest:  # Otherwise it shares a commit with those that wait behind it.
            self._pay_if_able()

    def _pay_if_able(self) -> None:
        if self.problem is None:
            with contextlib.suppress(JournalError):
                self._pay()

    def _pay(self) -> None:
        def write(db: sqlite3.Connection) -> list[tuple[Any, Exception | None]]:
            return [_isolated(db, transaction) for transaction, _ in self._owed]

        if self._owed:
            for (_, written), (value, error) in zip(self._owed, self._commit(write), strict=True):
                written.set_exception(error) if error else written.set_result(value)
            self._owed.clear()

    def _write(self, transaction: Transaction[T]) -> T:
        self._pay()
        return self._commit(transaction)

    def _read(self, transaction: Transaction[T]) -> T:
        self._pay_if_able()
        try:
            return self._transact(transaction, "BEGIN")
        except UnicodeError:
            raise
        except ValueError as error:
            raise self.damaged("one of its records cannot be read") from error

    def _commit(self, transaction: Transaction[T]) -> T:
        try:
            result = self._transact(transaction, "BEGIN IMMEDIATE")
        except JournalError as error:
            self._set_problem(error)
            raise
        if self.problem:
            self._set_problem(None)
        return result

    def _set_problem(self, problem: JournalError | None) -> None:
        """A lock that was waited out once is not waited out again, as readers queue behind that."""
        self.problem = problem
        if self._connection:
            patience = min(RETRY_SECONDS, _BUSY_SECONDS) if problem else _BUSY_SECONDS
            self._connection.execute(f"PRAGMA busy_timeout = {round(patience * 1000)}")

    def _transact(self, transaction: Transaction[T], begin: str) -> T:
        try:
            self._connection = self._connection or self._open()
            with self._connection as connection:
                connection.execute(begin)
                return transaction(connection)
        except sqlite3.DatabaseError as error:
            if _code(error) in _DAMAGED:
                raise self.damaged(error) from error
            if isinstance(error, sqlite3.OperationalError):
                raise self._unusable(error) from error
            raise

    def _close(self) -> None:
        try:
            self._pay()
        except JournalError as error:
            log.error(
                error.message, hint="The next start closes the unrecorded runs.", records=len(self._owed)
            )
            for _, written in self._owed:
                written.set_exception(error)
        if self._connection:
            self._connection.close()

    def _open(self) -> sqlite3.Connection:
        try:
            if not self.path.exists():
                self._create()
            size = self.path.stat().st_size
        except OSError as error:
            raise self._unusable(error.strerror) from error
        if size < _SMALLEST_FILE:  # SQLite would take it for a new one, and delete its log.
            raise self.damaged(f"it has been cut to {size} bytes")
        return self._connect(self.path)

    def _create(self) -> None:
        """It appears whole or not at all, so an empty file is always a damaged one."""
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        draft = Path(f"{self.path}.new")
        with FileLock(f"{self.path}.lock", mode=0o600):
            if self.path.exists():
                return
            for leftover in (".new", ".new-wal", ".new-shm", "-wal", "-shm"):
                Path(f"{self.path}{leftover}").unlink(missing_ok=True)
            os.close(os.open(draft, os.O_CREAT | os.O_RDWR, 0o600))
            with contextlib.closing(self._connect(draft)) as connection:
                connection.execute("PRAGMA wal_checkpoint")  # Closing would hide a failure of this.
            draft.replace(self.path)

    def _connect(self, path: Path) -> sqlite3.Connection:
        connection = sqlite3.connect(path, timeout=_BUSY_SECONDS, isolation_level=None)
        connection.text_factory = lambda text: text.decode(errors="replace")
        try:
            for setting in ("journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON"):
                connection.execute(f"PRAGMA {setting}")
            if self._version(connection) < len(self._migrations):
                self._migrate(connection)
        except BaseException:
            connection.close()
            raise
        return connection

    def _version(self, connection: sqlite3.Connection) -> int:
        version: int = connection.execute("PRAGMA user_version").fetchone()[0]
        if version > len(self._migrations):
            raise JournalError(
                f"The journal {self.path} was written by a newer Truehand "
                f"(format {version}; this one knows {len(self._migrations)}).",
                "Upgrade Truehand, or set another state_dir.",
            )
        return version

    def _migrate(self, connection: sqlite3.Connection) -> None:
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            # Read the version again: another process may have done the work while this one waited.
            for script in self._migrations[self._version(connection) :]:
                for statement in _statements(script):
                    connection.execute(statement)
            connection.execute(f"PRAGMA user_version = {len(self._migrations)}")

    def _unusable(self, cause: object) -> JournalError:
        return JournalError(
            f"The journal {self.path} cannot be used: {cause}.",
            "Check that state_dir is a folder you can write to, on a local disk with free space.",
        )


def _code(error: Exception) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _isolated(db: sqlite3.Connection, transaction: Transaction[T]) -> tuple[T | None, Exception | None]:
    """A write that is wrong in itself fails alone, and does not hold up the others for ever."""
    db.execute("SAVEPOINT owed")
    try:
        result: tuple[T | None, Exception | None] = transaction(db), None
    except Exception as error:
        of_the_disk = isinstance(error, sqlite3.OperationalError) and _code(error) != sqlite3.SQLITE_ERROR
        if of_the_disk or _code(error) in _DAMAGED:
            raise
        db.execute("ROLLBACK TO owed")
        result = None, error
    db.execute("RELEASE owed")
    return result


def _statements(script: str) -> Iterator[str]:
    """`executescript` would commit first, and a migration must be all or nothing."""
    statement = ""
    for piece in script.split(";"):
        statement += piece + ";"
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
