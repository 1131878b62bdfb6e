"""A SQLite file of state, shared by the threads of a process and the processes of a home."""

import logging
import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence, Sized
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock

from webui.core.errors import StorageFault
from webui.core.files import writing

log = logging.getLogger(__name__)

_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_BUSY_SECONDS = 30


def slots(values: Sized) -> str:
    """The placeholders for an IN list."""
    return ",".join("?" * len(values))


class Database:
    """Opens on first use. A damaged file is moved aside and a new one begun, since the Markdown is the truth."""

    def __init__(self, path: Path, schema: str, *, durable: bool = False) -> None:
        """`schema` runs at every opening, so it says IF NOT EXISTS. A `durable` commit survives a power cut."""
        self.path = path
        self._schema = schema
        self._durable = durable
        self._lock = threading.RLock()
        self._connection: sqlite3.Connection | None = None
        self._inode = 0

    def query(self, sql: str, values: Sequence[Any] = ()) -> list[sqlite3.Row]:
        """Runs one statement, reading or writing."""
        try:
            with self._connected() as connection:
                return connection.execute(sql, values).fetchall()
        except StorageFault as fault:
            if fault.key != "store.state_damaged":
                raise
        with self._connected() as connection:
            return connection.execute(sql, values).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Holds the write lock from the start, so what is read inside stays true until the commit."""
        with self._connected() as connection:
            if connection.in_transaction:
                yield connection
                return
            connection.execute("BEGIN IMMEDIATE")
            try:
                yield connection
                connection.execute("COMMIT")
            finally:
                if connection.in_transaction:
                    connection.execute("ROLLBACK")

    def scrub(self) -> None:
        """Leaves no deleted text in the write-ahead log. The file's own free pages are zeroed on deletion."""
        self.query("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        with self._lock:
            if self._connection is not None:
                self._connection.close()
                self._connection = None

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            try:
                yield self._open()
            except sqlite3.DatabaseError as error:
                if getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGED:
                    self._set_aside()
                    raise StorageFault("store.state_damaged", path=self.path) from error
                if isinstance(error, sqlite3.OperationalError):
                    raise StorageFault("store.unwritable", path=self.path, cause=error) from error
                raise

    def _open(self) -> sqlite3.Connection:
        if self._connection is not None and (self._connection.in_transaction or self._inode == self._inode_now()):
            return self._connection
        self.close()
        try:
            self._connect()
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode & 0xFF not in _DAMAGED:
                raise
            self._set_aside()
            self._connect()
        assert self._connection is not None
        return self._connection

    def _connect(self) -> None:
        with writing(self.path):
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Switching to WAL does not wait for another process that is doing the same.
            with FileLock(f"{self.path}.lock", timeout=_BUSY_SECONDS):
                if not self.path.exists():
                    self._remove_logs()
                    self.path.touch(mode=0o600)
                self._inode = self._inode_now()
                connection = sqlite3.connect(self.path, _BUSY_SECONDS, isolation_level=None, check_same_thread=False)
                connection.row_factory = sqlite3.Row
                try:
                    connection.executescript(
                        "PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON;"
                        f"PRAGMA synchronous={'FULL' if self._durable else 'NORMAL'}; {self._schema}"
                    )
                except sqlite3.Error:
                    connection.close()
                    raise
                self._connection = connection

    def _inode_now(self) -> int:
        try:
            return self.path.stat().st_ino
        except OSError:
            return 0

    def _set_aside(self) -> None:
        self.close()
        log.warning("%s is damaged and starts afresh", self.path)
        with suppress(OSError), FileLock(f"{self.path}.lock", timeout=_BUSY_SECONDS):
            if self._inode == self._inode_now():
                self.path.replace(self.path.with_name(f"{self.path.name}.damaged-{int(time.time())}"))
                self._remove_logs()

    def _remove_logs(self) -> None:
        for suffix in ("-wal", "-shm"):
            Path(f"{self.path}{suffix}").unlink(missing_ok=True)
