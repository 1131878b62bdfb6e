"""Keeps the index current: the first scan, our own writes, and edits made outside."""

import logging
import threading
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

from webui.core.errors import Refusal
from webui.core.events import Change
from webui.core.files import stamp
from webui.search.indexer import Indexer, Survey
from webui.search.shared import PATIENCE_SECONDS, SharedIndex
from webui.search.watcher import Plan, Watcher
from webui.store.feed import Feed
from webui.store.store import Store

log = logging.getLogger(__name__)

_TICK_SECONDS = 2.0
_COLD_WAIT_SECONDS = 1.5


class Upkeep:
    def __init__(self, store: Store, feeds: Sequence[Feed], shared: SharedIndex) -> None:
        self.indexer = Indexer(shared, feeds, store.changes)
        self.survey: Survey | None = None
        self.fault: Refusal | None = None
        self._store = store
        self._feeds = feeds
        self._shared = shared
        self._watcher = Watcher(self._notice)
        self._thread: threading.Thread | None = None
        self._stopped = threading.Event()
        self._wake = threading.Event()
        self._scanning = threading.Lock()
        self._surveyed = ""
        self._rescan = False
        self._wanted: tuple[str, ...] = ()
        self._waited: set[tuple[str, str]] = set()
        self._sequence: int | None = None
        self._links: frozenset[Path] = frozenset()
        self._settings_stamp = ""

    @property
    def building(self) -> bool:
        return bool(self.survey.waiting) if self.survey else self._thread is not None and self.fault is None

    def start(self) -> None:
        if self._thread is None:
            self._stopped.clear()
            self._settings_stamp = stamp(self._store.settings.path)
            self._thread = threading.Thread(target=self._run, name="index", daemon=True)
            self._thread.start()

    def close(self) -> None:
        thread, self._thread = self._thread, None
        if thread is not None:
            self._stopped.set()
            self._wake.set()
            thread.join()
            self._stopped.clear()

    def scan(self) -> None:
        with self._scanning:
            if self._sequence is None:
                self._sequence = self._store.history.touched_since(0)[0]
            while not self._stopped.is_set():
                generation = self._shared.snapshot().generation
                self.survey = survey = self.indexer.survey()
                self._surveyed = generation
                if survey.links != self._links:
                    self._links = frozenset(survey.links)
                    self._wake.set()
                self.indexer.work_through(survey, lambda: self._wanted, self._stopped.is_set)
                if survey.total:
                    self._store.changes.publish(Change("index"))
                if generation == self._shared.snapshot().generation:
                    return

    def catch_up(self, shelves: Sequence[str] | None, patience: float = PATIENCE_SECONDS) -> None:
        """Takes in every write made so far. On a cold index it waits a moment for `shelves`, or for all on None."""
        if self._thread is not None:
            self._wait_for(shelves)
        elif self._is_lost():
            self.scan()
        self._take_writes(patience)

    def refresh(self, paths: Iterable[Path], patience: float) -> None:
        self.indexer.update(self.indexer.resolve(paths), patience)

    def _is_lost(self) -> bool:
        return self._surveyed != self._shared.snapshot().generation

    def _wait_for(self, shelves: Sequence[str] | None) -> None:
        def is_cold() -> bool:
            waiting = self.survey.waiting if self.survey else {}
            return self._is_lost() or bool(waiting if shelves is None else any(map(waiting.__contains__, shelves)))

        if shelves == () or not is_cold():
            return
        self._wanted = tuple(shelves or self._wanted)
        self._wake.set()
        # Only the first request waits: a long rebuild must not slow every turn.
        generation = self._shared.snapshot().generation
        if (names := {(generation, shelf) for shelf in shelves or ("",)}) <= self._waited:
            return
        deadline = time.monotonic() + _COLD_WAIT_SECONDS
        while is_cold() and self.fault is None and time.monotonic() < deadline:
            time.sleep(0.01)
        self._waited |= names

    def _take_writes(self, patience: float) -> None:
        if self._sequence is not None:
            sequence, paths = self._store.history.touched_since(self._sequence)
            if paths:
                self.refresh(paths, patience)
            self._sequence = sequence

    def _run(self) -> None:
        try:
            while not self._stopped.is_set():
                self._wake.clear()
                cost = self._tend()
                # Planning grows with the number of folders, so the pauses grow with it.
                self._stopped.wait(cost * 10)
                self._wake.wait(max(_TICK_SECONDS, cost * 1000))
        finally:
            self._watcher.close()

    def _tend(self) -> float:
        cost = 0.0
        try:
            began = time.thread_time()
            self._notice_settings()
            folders = [folder for feed in self._feeds for folder in feed.folders()]
            plan = Plan.of(folders, [self._store.settings.path, *self._links])
            cost = time.thread_time() - began
            if self._watcher.follow(plan) or self._rescan or self._is_lost():
                self._rescan = False
                self.scan()
            self._take_writes(PATIENCE_SECONDS)
            self._shared.rest()
            self.fault = None
        except Refusal as refusal:
            self.fault, self._rescan = refusal, True
        except Exception:
            log.exception("The index could not be updated")
            self._rescan = True
        return min(cost, 0.06)

    def _notice_settings(self) -> None:
        now = stamp(self._store.settings.path)
        if now != self._settings_stamp:
            self._settings_stamp = now
            self._store.changes.publish(Change("settings"))

    def _notice(self, paths: set[Path]) -> None:
        try:
            self._notice_settings()
            folders = {path for path in paths if path.is_dir()}
            # Files can land in a new folder before the system watches it, and a moved folder names none of them.
            inside = [path for folder in folders for path in self._files_under(folder)]
            jobs = self.indexer.resolve([*(paths - folders), *inside])
            self.indexer.update(jobs)
            files = {job.file.path for job in jobs}
            if self.survey is not None:
                self.survey.folders.update(parent for file in files for parent in file.parents)
                if any(path in self.survey.folders for path in paths - files - folders):
                    self._rescan = True
            self._links |= {path for path in files if path.is_symlink()}
        except Refusal as refusal:
            self.fault, self._rescan = refusal, True
        except Exception:
            log.exception("The index could not be updated")
            self._rescan = True
        self._wake.set()

    def _files_under(self, folder: Path) -> Iterable[Path]:
        is_known = self.survey is not None and folder in self.survey.folders
        is_ours = any(folder.is_relative_to(root) for feed in self._feeds for root in feed.folders())
        return folder.rglob("*") if is_ours and not is_known else ()
