"""The part of `dsh-memory doctor` that looks at the memory itself: settings, folders, index, queue and faults."""

import shutil
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from tempfile import TemporaryFile

from webui.core.errors import Refusal
from webui.host.doctor import Finding
from webui.tools.memory import Memory

Progress = Callable[[int, int], None]

_LEAST_FREE_MB = 50
_FAULT_HOURS = 24
_LISTED = 10


def examine(memory: Memory, progress: Progress) -> Iterator[Finding]:
    """`progress` hears how many of how many files are indexed, while that takes a while."""
    settings = memory.store.settings
    try:
        settings.current()
    except Refusal as refusal:
        # The settings say where everything else is.
        yield Finding.refused("settings", refusal, "settings")
        return
    yield Finding.fine("settings", "settings", path=settings.path)
    checks = {
        "folders": _folders(memory),
        "index": _index(memory, progress),
        "queue": _queue(memory),
        "faults": _faults(memory),
    }
    for part, findings in checks.items():
        try:
            yield from findings
        except Refusal as refusal:
            yield Finding.refused(part, refusal, "folder")


def _folders(memory: Memory) -> Iterator[Finding]:
    layout = memory.store.layout
    shared = [layout.shared.folder] if layout.shared else []
    for folder in dict.fromkeys([layout.user.folder, layout.root, *shared, memory.store.home.data]):
        yield _folder(folder)


def _folder(folder: Path) -> Finding:
    try:
        # A folder that is not there yet is made on the first write.
        nearest = next(path for path in (folder, *folder.parents) if path.exists() or path.is_symlink())
        with TemporaryFile(dir=nearest):
            free = shutil.disk_usage(nearest).free >> 20
    except (OSError, StopIteration) as error:
        return Finding.problem("folders", "unwritable", "folder", path=folder, cause=getattr(error, "strerror", ""))
    if free < _LEAST_FREE_MB:
        return Finding.problem("folders", "nearly_full", "folder", path=folder, free=free)
    return Finding.fine("folders", "folder", path=folder)


def _index(memory: Memory, progress: Progress) -> Iterator[Finding]:
    with ThreadPoolExecutor(1) as pool:
        syncing = pool.submit(memory.index.sync)
        while wait([syncing], timeout=0.5).not_done:
            status = memory.index.status()
            progress(status.done, status.total)
        syncing.result()
    status = memory.index.status()
    if status.fault:
        yield Finding.refused("index", status.fault, "folder")
    else:
        yield Finding.fine("index", "index", entries=status.entries, files=status.files)
    yield from (Finding.refused("index", refusal, "file") for _, refusal in status.unreadable[:_LISTED])


def _queue(memory: Memory) -> Iterator[Finding]:
    status = memory.learning.status()
    spent = status.consolidation
    yield Finding.fine("queue", "queue", waiting=status.waiting, calls=spent.calls, limit=spent.limit)
    if status.error:
        yield Finding.refused("queue", status.error, "model")
    elif status.backlog and status.enabled:
        yield Finding.noted("queue", "backlog" if spent.left else "capped", backlog=status.backlog)
    if lost := status.set_aside + status.expired:
        yield Finding.noted("queue", "given_up", turns=lost)


def _faults(memory: Memory) -> Iterator[Finding]:
    """What is over and done with is no problem now, but it may be what the user came about."""
    for fault in memory.store.faults.recent(_FAULT_HOURS)[:_LISTED]:
        yield Finding.noted("faults", "fault", at=f"{fault.at:%m-%d %H:%M}", times=fault.times, message=fault.message)
