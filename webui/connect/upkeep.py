"""Keeps the transcript index current: a little at once before a search, a lot in a worker."""

import logging
import subprocess
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import TypeVar

from webui.connect import ingest, passages
from webui.connect.discovery import Discovery
from webui.connect.links import Links
from webui.connect.passages import Bookmark
from webui.connect.sources import Source
from webui.core.errors import Refusal, StorageFault
from webui.core.events import Change
from webui.search.shared import Snapshot
from webui.store.store import Store

log = logging.getLogger(__name__)

T = TypeVar("T")

_SMALL_BYTES = 2**20
# DSH's start and the first message come first.
_FIRST_SECONDS = 3.0
_REST_SECONDS = 60.0
# With a rest this many times as long as a round, idling takes a thousandth of a core.
_REST_FACTOR = 1000
# Where there are thousands of files, searches typed one after another share one look at them.
_QUICK_SECONDS, _FRESH_FACTOR = 0.05, 30
_PATIENCE_SECONDS = 0.3
_PROGRESS_SECONDS = 2.0


@dataclass(frozen=True, slots=True)
class Standing:
    """The bytes that each shelf has still to read, and what was wrong in its files."""

    unread: dict[str, int]
    troubles: dict[str, list[Refusal]]


class Upkeep:
    """Without `start`, a search does all the reading itself. `also` runs with every round."""

    def __init__(self, store: Store, links: Links, discovery: Discovery, also: Callable[[], object]) -> None:
        self.shared = passages.open_index(store.home)
        self._store = store
        self._links = links
        self._discovery = discovery
        self._also = also
        self._thread: threading.Thread | None = None
        self._stopped = threading.Event()
        self._wake = threading.Event()
        self._reading = threading.Lock()
        self._is_working = False
        self._fresh_until = 0.0

    @property
    def exists(self) -> bool:
        return self.shared.folder.exists()

    def start(self) -> None:
        if self._thread is None:
            self._stopped.clear()
            self._thread = threading.Thread(target=self._run, name="connect", daemon=True)
            self._thread.start()

    def close(self) -> None:
        if self._thread is not None:
            self._stopped.set()
            self._wake.set()
            self._thread.join()
            self._thread = None
        self.shared.close()

    def wake(self) -> None:
        self._wake.set()

    def catch_up(self) -> None:
        """Takes in what is new, unless that would keep a search waiting."""
        if not self._is_working and time.monotonic() >= self._fresh_until and not self._read_little():
            self.wake()

    def read(self, reader: Callable[[Snapshot], T]) -> T:
        """Opens the index for this one reading: the pages that it maps would stay resident in a process that idles."""
        with closing(passages.open_index(self._store.home)) as shared:
            return shared.read(reader)

    def purge(self) -> None:
        if self.exists:
            self.shared.reset()
            self.wake()

    def standing(self, sources: Sequence[Source]) -> Standing:
        standing = Standing({}, {})
        if not sources:
            return standing
        for job in ingest.plan(self.shared, sources).jobs:
            standing.unread[job.source.shelf] = standing.unread.get(job.source.shelf, 0) + job.size - job.done
        for mark in self.read(lambda snapshot: passages.bookmarks(snapshot, "troubled")):
            standing.troubles.setdefault(mark.shelf, []).append(_trouble(mark))
        return standing

    def _read_little(self) -> bool:
        """False if there is more than a little."""
        with self._reading:
            began = time.thread_time()
            sources = self._discovery.linked(self._links.consent(), transcripts=True)
            work = ingest.plan(self.shared, sources) if sources or self.exists else ingest.Plan("")
            cost = time.thread_time() - began
            is_slow = self._thread is not None and cost > _QUICK_SECONDS
            self._fresh_until = time.monotonic() + (min(cost * _FRESH_FACTOR, _REST_SECONDS) if is_slow else 0)
            if not work.jobs and not work.gone:
                return True
            if self._thread is not None and work.unread > _SMALL_BYTES:
                return False
            if ingest.carry_out(self._store, self.shared, work, self._stopped.is_set, _PATIENCE_SECONDS):
                self._store.changes.publish(Change("connect"))
            return True

    def _run(self) -> None:
        rest = _FIRST_SECONDS
        while not self._stopped.is_set():
            self._wake.wait(rest)
            self._wake.clear()
            if self._stopped.is_set():
                return
            began = time.thread_time()
            try:
                self._also()
                if not self._read_little():
                    self._watch_worker()
                self.shared.close()
            except (Refusal, OSError) as error:
                self._store.faults.report("connect", str(error))
            except Exception:
                log.exception("The linked sources could not be updated")
            rest = max(_REST_SECONDS, min(time.thread_time() - began, 1.0) * _REST_FACTOR)

    def _watch_worker(self) -> None:
        from webui.connect import worker

        self._is_working, told = True, time.monotonic()
        try:
            with worker.launch(self._store.home) as process:
                while process.poll() is None and not self._stopped.is_set():
                    with suppress(subprocess.TimeoutExpired):
                        process.wait(0.1)
                    if time.monotonic() - told > _PROGRESS_SECONDS:
                        told = time.monotonic()
                        self._store.changes.publish(Change("connect"))
                if self._stopped.is_set():
                    process.kill()
                elif process.returncode:
                    # A search that came meanwhile must not start the same failure again at once.
                    self._wake.clear()
                    raise StorageFault("connect.worker_failed", status=process.returncode)
        finally:
            self._is_working = False
            self._store.changes.publish(Change("connect"))


def _trouble(mark: Bookmark) -> Refusal:
    if mark.fault:
        return StorageFault(mark.fault[0], **mark.fault[1])
    return StorageFault("connect.broken_lines", path=mark.path, count=mark.broken + mark.torn)
