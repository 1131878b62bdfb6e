"""Reading, locking and replacing one file safely."""

import os
import secrets
import stat
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from filelock import FileLock, Timeout

from webui.core.errors import Conflict, StorageFault
from webui.core.text import Encoding, decode

T = TypeVar("T")

LOCK_NAME = ".dsh-memory.lock"
MAX_FILE_BYTES = 32 * 2**20
_LOCK_SECONDS = 30
# On Windows a virus scanner or an editor holds a file open for a moment, and other uses fail meanwhile.
_PAUSES = (0.02, 0.05, 0.2, 0.5)


def stamp(path: Path) -> str:
    """Differs whenever the file does. Empty for a missing file."""
    try:
        found = path.stat()
    except (OSError, ValueError):
        return ""
    return f"{found.st_ino:x}-{found.st_mtime_ns:x}-{found.st_ctime_ns:x}-{found.st_size:x}"


def is_folder(path: str | Path) -> bool:
    """False also for an empty or impossible name, and for a folder that may not be looked at."""
    return os.path.isdir(path)  # noqa: PTH112


def read_text(path: Path) -> tuple[str, Encoding]:
    """A missing file reads as an empty one."""
    try:
        found = path.stat()
        if not stat.S_ISREG(found.st_mode):
            raise StorageFault("store.not_text", path=path)
        if found.st_size > MAX_FILE_BYTES:
            raise StorageFault("store.file_too_large", path=path, limit=MAX_FILE_BYTES >> 20)
        data = _patiently(path.read_bytes, os.access(path, os.R_OK))
    except (FileNotFoundError, NotADirectoryError):
        return "", Encoding()
    except OSError as error:
        raise StorageFault("store.unreadable", path=path, cause=error.strerror) from error
    if (decoded := decode(data)) is None:
        raise StorageFault("store.not_text", path=path)
    return decoded


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turns the system's errors into one that names the file and the cause."""
    try:
        yield
    except Timeout as error:
        raise StorageFault("store.locked", path=path) from error
    except OSError as error:
        raise StorageFault("store.unwritable", path=path, cause=error.strerror or error) from error


class Locks:
    """One lock for each real folder. The system frees it when its holder dies."""

    def __init__(self) -> None:
        self._threads: dict[Path, threading.Lock] = {}

    @contextmanager
    def holding(self, path: Path) -> Iterator[None]:
        folder = path.resolve().parent
        # Threads queue here, so that only processes poll the file.
        with self._threads.setdefault(folder, threading.Lock()):
            lock = FileLock(folder / LOCK_NAME)
            with writing(path):
                folder.mkdir(parents=True, exist_ok=True)
                lock.acquire(timeout=_LOCK_SECONDS, poll_interval=0.004)
            try:
                yield
            finally:
                lock.release()


def replace(path: Path, data: bytes, expected: str | None = None) -> None:
    """Atomic and durable, and through a symlink. With `expected`, for a lock holder: only from that stamp."""
    with writing(path):
        target = path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        # A rename would get past a file's own read-only mark.
        if target.exists() and not os.access(target, os.W_OK):
            raise StorageFault("store.read_only", path=path)
        # Under a lock the name is always the same, so the next write clears what a killed process left.
        draft = target.with_name(f".{target.name}.{secrets.token_hex(4) if expected is None else 'new'}.tmp")
        draft.unlink(missing_ok=True)
        try:
            with draft.open("xb") as out:
                draft.chmod(stat.S_IMODE(target.stat().st_mode) if target.exists() else 0o600)
                out.write(data)
                out.flush()
                os.fsync(out.fileno())
            _patiently(lambda: _rename(draft, target, expected))
        finally:
            draft.unlink(missing_ok=True)
        _sync_folder(target.parent)


def remove(path: Path, expected: str) -> None:
    if stamp(path) != expected:
        raise Conflict("store.changed_meanwhile", path=path)
    with writing(path):
        path.unlink(missing_ok=True)


def _rename(draft: Path, target: Path, expected: str | None) -> None:
    if expected is not None and stamp(target) != expected:
        raise Conflict("store.changed_meanwhile", path=target)
    draft.replace(target)


def _patiently(action: Callable[[], T], is_worth_waiting: bool = True) -> T:
    for pause in _PAUSES if is_worth_waiting else ():
        try:
            return action()
        except PermissionError:
            time.sleep(pause)
    return action()


def _sync_folder(folder: Path) -> None:
    # Windows and some network drives cannot open a folder. The rename is done either way.
    with suppress(OSError):
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
