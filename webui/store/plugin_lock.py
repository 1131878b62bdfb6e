"""The lock that later versions of the JavaScript plugin take on CALENDAR.md, so that both can share one folder."""

import json
import os
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from webui.core import files
from webui.core.errors import StorageFault

PATIENCE_SECONDS = 10.0
# A write takes milliseconds. An older claim was left by a crash, or brought by a sync tool from another machine.
_ABANDONED_SECONDS = 60


@contextmanager
def holding(path: Path) -> Iterator[None]:
    """The lock is a file that names its owner, made while holding a second such file."""
    lock, gate = Path(f"{path}.lock"), Path(f"{path}.lock.acquire")
    deadline = time.monotonic() + PATIENCE_SECONDS
    with files.writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        while not _acquire(lock, gate):
            if time.monotonic() > deadline:
                raise StorageFault("calendar.locked", path=lock if lock.exists() else gate)
            time.sleep(0.02)
    try:
        yield
    finally:
        with files.writing(path):
            lock.unlink(missing_ok=True)


def _acquire(lock: Path, gate: Path) -> bool:
    if not _claim(gate):
        return False
    try:
        return _claim(lock)
    finally:
        gate.unlink(missing_ok=True)


def _claim(path: Path) -> bool:
    try:
        with path.open("x", encoding="utf-8") as out:
            json.dump({"pid": os.getpid(), "host": socket.gethostname()}, out)
    except FileExistsError:
        if _is_abandoned(path):
            path.unlink(missing_ok=True)
        return False
    return True


def _is_abandoned(path: Path) -> bool:
    try:
        if time.time() - path.stat().st_mtime > _ABANDONED_SECONDS:
            return True
        owner = json.loads(path.read_bytes())
        # On Windows, signal 0 is Ctrl+C and not a question.
        if os.name == "posix" and owner["host"] == socket.gethostname() and owner["pid"] > 0:
            os.kill(owner["pid"], 0)
    except ProcessLookupError:
        return True
    except (OSError, ValueError, KeyError, TypeError, OverflowError):
        return False
    return False
