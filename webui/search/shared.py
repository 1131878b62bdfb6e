"""A tantivy index in a folder that any number of threads and processes read and write."""

import secrets
import shutil
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar, cast

import tantivy
from filelock import FileLock, Timeout

from webui.core.errors import Conflict, StorageFault
from webui.search import heap

T = TypeVar("T")

PATIENCE_SECONDS = 60.0
# Keeping the writer for a moment lets merges run beside the next commits instead of in front of them.
_LINGER_SECONDS = 1.0
_REST_SECONDS = 5.0
_POLL_SECONDS = 0.01
_WRITER_BYTES = 20_000_000


class Busy(Conflict):
    """Another writer held the index for longer than the caller would wait."""


@dataclass(frozen=True, slots=True)
class Snapshot:
    """The index as of one commit. `generation` changes whenever the index starts again from nothing."""

    searcher: tantivy.Searcher
    generation: str

    def count(self, query: tantivy.Query) -> int:
        return cast(int, self.searcher.search(query, 1).count)  # type: ignore[attr-defined]

    def addresses(self, query: tantivy.Query) -> list[tantivy.DocAddress]:
        """Every match, in no useful order."""
        total = self.count(query)
        return self.best(query, total) if total else []

    def best(self, query: tantivy.Query, limit: int, order_by: str | None = None) -> list[tantivy.DocAddress]:
        return [address for _, address in self.searcher.search(query, limit, False, order_by).hits]

    def numbers(self, field: str, addresses: list[tantivy.DocAddress]) -> list[int]:
        return cast(list[int], self.searcher.fast_field_values(field, addresses))


class SharedIndex:
    """Raise `version` when the schema or the terms change: an older index is then dropped.

    A missing or damaged index is replaced by an empty one, which its owner notices by the snapshot's generation.
    """

    def __init__(self, folder: Path, schema: tantivy.Schema, version: int) -> None:
        self.folder = folder
        self.schema = schema
        self._version = version
        self._reading = threading.RLock()
        self._writing = threading.RLock()
        # An item for each thread that waits to write.
        self._queued: list[None] = []
        self._write_lock = FileLock(folder / "write.lock", thread_local=False)
        # Held while waiting for the write lock, which tells its holder to let go.
        self._queue_lock = FileLock(folder / "queue.lock", thread_local=False)
        self._create_lock = FileLock(folder / "create.lock", thread_local=False)
        self._open: tuple[tantivy.Index, Snapshot, tuple[int, ...]] | None = None
        self._writer: tantivy.IndexWriter | None = None
        self._writer_generation = ""
        self._last_write = 0.0
        self._last_read: float | None = None

    def snapshot(self) -> Snapshot:
        """Includes every commit made so far by any process. Costs one `stat` when nothing has changed."""
        return self._current()[1]

    def read(self, reader: Callable[[Snapshot], T]) -> T:
        """Runs `reader`, and once more on an empty index if it meets damage."""
        snapshot, self._last_read = self.snapshot(), time.monotonic()
        try:
            return reader(snapshot)
        except BaseException as error:
            if not is_damage(error):
                raise
        self.discard(snapshot.generation)
        return reader(self.snapshot())

    @contextmanager
    def writing(self, patience: float = PATIENCE_SECONDS) -> Iterator[tantivy.IndexWriter]:
        """One atomic batch, visible everywhere on leaving. Raises Busy or StorageFault."""
        self._queued.append(None)
        is_ours = self._writing.acquire(timeout=patience)
        self._queued.pop()
        if not is_ours:
            raise Busy("search.busy")
        try:
            writer = self._lease(patience)
            yield writer
            writer.commit()
            self._last_write = time.monotonic()
        except BaseException as error:
            self._release(finish_merges=False)
            if not is_damage(error):
                raise
            if not _is_environment(error):
                self.discard(self._writer_generation)
            raise StorageFault("search.unwritable", path=self.folder, cause=error) from error
        finally:
            self._writing.release()

    def rest(self) -> None:
        """Unmaps the files once nothing has read them for a while. The system's cache keeps them warm."""
        with self._reading:
            if self._last_read is not None and time.monotonic() - self._last_read > _REST_SECONDS:
                self._open = self._last_read = None
                heap.trim()

    def is_awaited(self) -> bool:
        """Whether another thread or process wants to write. A long batch asks, and ends early."""
        return bool(self._queued) or self._is_wanted()

    def let_others_write(self) -> None:
        """A lock goes to whoever asks first, and that would always be the thread that just let go of it."""
        deadline = time.monotonic() + _POLL_SECONDS * 10
        while self._queued and time.monotonic() < deadline:
            time.sleep(0.001)

    def reset(self) -> None:
        """Starts again from nothing, leaving no file of any earlier index or format."""
        with self._writing:
            self._release(finish_merges=False)
            self._acquire(PATIENCE_SECONDS)
            try:
                self._remove(lambda _: True)
            finally:
                self._write_lock.release()

    def discard(self, generation: str) -> None:
        self._remove(lambda name: name == generation)

    def close(self) -> None:
        with self._writing:
            self._release(finish_merges=True)
        with self._reading:
            self._open = None

    def _current(self) -> tuple[tantivy.Index, Snapshot, tuple[int, ...]]:
        with self._reading:
            try:
                if self._open is not None:
                    index, snapshot, seen = self._open
                    with suppress(OSError, ValueError):
                        if self._commit_stamp(snapshot.generation) != seen:
                            self._open = self._load(index, snapshot.generation)
                        return self._open
                self._open = None
                self._open = self._find_or_create()
            except (OSError, ValueError) as error:
                raise StorageFault("search.unwritable", path=self.folder, cause=error) from error
            return self._open

    def _find_or_create(self) -> tuple[tantivy.Index, Snapshot, tuple[int, ...]]:
        self.folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        with self._create_lock:
            for meta in self.folder.glob(f"{self._version}-*/meta.json"):
                try:
                    return self._load(self._attach(meta.parent), meta.parent.name)
                except BaseException as error:
                    if not is_damage(error) or _is_environment(error):
                        raise
            # A newer format is spared: after an update, an old process and a new one would undo each other for ever.
            newer = tuple(f"{self._version + step}-" for step in range(1, 100))
            self._remove(lambda name: not name.startswith(newer))
            home = self.folder / f"{self._version}-{secrets.token_hex(6)}"
            home.mkdir()
            return self._load(self._attach(home), home.name)

    def _attach(self, home: Path) -> tantivy.Index:
        index = tantivy.Index(self.schema, str(home))
        index.config_reader("manual")
        return index

    def _load(self, index: tantivy.Index, generation: str) -> tuple[tantivy.Index, Snapshot, tuple[int, ...]]:
        stamp = self._commit_stamp(generation)
        index.reload()
        return index, Snapshot(index.searcher(), generation), stamp

    def _commit_stamp(self, generation: str) -> tuple[int, ...]:
        status = (self.folder / generation / "meta.json").stat()
        return status.st_mtime_ns, status.st_ino, status.st_size

    def _remove(self, doomed: Callable[[str], bool]) -> None:
        with self._reading, self._create_lock:
            self._open = None
            for home in self.folder.iterdir():
                if home.is_dir() and doomed(home.name):
                    # Windows keeps files that another process has mapped; without this one they are no index.
                    (home / "meta.json").unlink(missing_ok=True)
                    shutil.rmtree(home, ignore_errors=True)

    def _lease(self, patience: float) -> tantivy.IndexWriter:
        if self._writer is not None and (self._is_wanted() or self._writer_generation != self.snapshot().generation):
            self._release(finish_merges=True)
        if self._writer is None:
            heap.keep_small()
            self._acquire(patience)
            index, snapshot, _ = self._current()
            self._writer_generation = snapshot.generation
            self._writer = index.writer(_WRITER_BYTES, 1)
            self._last_write = time.monotonic()
            threading.Thread(target=self._linger, args=(id(self._writer),), name="index-writer", daemon=True).start()
        return self._writer

    def _acquire(self, patience: float) -> None:
        try:
            self.folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            with self._queue_lock.acquire(patience, _POLL_SECONDS):
                self._write_lock.acquire(patience, _POLL_SECONDS)
        except Timeout as error:
            raise Busy("search.busy") from error

    def _is_wanted(self) -> bool:
        try:
            with self._queue_lock.acquire(blocking=False):
                return False
        except OSError:
            return True

    def _linger(self, writer_id: int) -> None:
        while True:
            time.sleep(_POLL_SECONDS * 2)
            with self._writing:
                if id(self._writer) != writer_id:
                    return
                if time.monotonic() - self._last_write > _LINGER_SECONDS or self._is_wanted():
                    self._release(finish_merges=True)
                    return

    def _release(self, *, finish_merges: bool) -> None:
        writer, self._writer = self._writer, None
        try:
            if writer is not None:
                # Every batch is committed already, so a failed merge loses nothing and the next writer repeats it.
                if not finish_merges:
                    with suppress(ValueError, RuntimeError):
                        writer.rollback()
                with suppress(ValueError, RuntimeError):
                    writer.wait_merging_threads()
        finally:
            self._write_lock.release(force=True)
        if writer is not None:
            del writer
            heap.trim()


def is_damage(error: BaseException) -> bool:
    """tantivy reports a bad file as a plain ValueError, or panics, which Python cannot import by name."""
    return type(error) is ValueError or type(error).__name__ == "PanicException"


def _is_environment(error: BaseException) -> bool:
    """A full disk or a read-only folder, which starting again would not cure."""
    causes = ("StorageFull", "No space", "PermissionDenied", "Permission denied", "ReadOnly", "Read-only", "LockBusy")
    return any(cause in str(error) for cause in causes)
