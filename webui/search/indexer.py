"""Brings the index in line with the files, rewriting only the entries that changed."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import tantivy

from webui.core.errors import Refusal, StorageFault
from webui.core.events import Change, Changes
from webui.core.files import stamp
from webui.search import documents
from webui.search.conveyor import Conveyor
from webui.search.documents import Unfinished
from webui.search.shared import PATIENCE_SECONDS, SharedIndex, Snapshot
from webui.store.entry import Layer, MemoryFile
from webui.store.feed import Feed

log = logging.getLogger(__name__)

# A rebuild's first batches are short, so that something can be found at once. Later ones save commits and merges.
_FIRST_BATCH_SECONDS, _LONGEST_BATCH_SECONDS = 0.25, 3.0
# The longest that a fresh write waits for a batch to be closed.
_TURN_SECONDS = 0.05
_BATCH_FILES = 2000
# Recorded for a file that could not be read, so that every process tries it for itself.
_UNREADABLE = 0


@dataclass(frozen=True, slots=True)
class Job:
    """With no feed, the file is to leave the index."""

    file: MemoryFile
    feed: Feed | None
    number: int
    fingerprint: int

    @classmethod
    def of(cls, file: MemoryFile, feed: Feed | None) -> "Job":
        changed = stamp(file.path) if feed else ""
        fingerprint = documents.file_print(file, changed) if changed else -1
        return cls(file, feed, documents.file_number(file.path), fingerprint)

    @property
    def gone(self) -> bool:
        return self.fingerprint == -1


@dataclass(slots=True)
class Survey:
    """The work that a scan found, by shelf, and what a watcher must know about the files."""

    waiting: dict[str, deque[Job]] = field(default_factory=dict)
    total: int = 0
    done: int = 0
    links: set[Path] = field(default_factory=set)
    folders: set[Path] = field(default_factory=set)


class Indexer:
    def __init__(self, shared: SharedIndex, feeds: Sequence[Feed], changes: Changes) -> None:
        # Hears of changed files by number, whichever process indexed them.
        self.follower: Callable[[Sequence[int]], None] = lambda files: None
        self.unreadable: dict[int, tuple[MemoryFile, Refusal]] = {}
        self._shared = shared
        self._feeds = feeds
        self._changes = changes
        # What this process has announced: another may have indexed a change that our own pages have not heard of.
        self._announced: dict[int, int] = {}
        self._generation = ""
        self._queries = 0
        self._quiet = threading.Condition()

    def resolve(self, paths: Iterable[Path]) -> list[Job]:
        """A path that two feeds claim belongs to the first."""
        jobs = []
        for path in dict.fromkeys(paths):
            for feed in self._feeds:
                if (file := feed.file_at(path)) is not None:
                    jobs.append(Job.of(file, feed))
                    break
        return jobs

    def update(self, jobs: Sequence[Job], patience: float = PATIENCE_SECONDS) -> None:
        announced = self._announcements()
        news = [job for job in jobs if announced.get(job.number, -1) != job.fingerprint or job.gone]
        if not news:
            return
        stale = deque(self._stale(news))
        rewritten = {job.number for job in stale}
        with closing(Conveyor()) as conveyor:
            while stale:
                self._write_batch(stale, conveyor, patience)
        self._announce(
            job for job in news if job.number in rewritten or announced.get(job.number, -1) != job.fingerprint
        )

    def survey(self) -> Survey:
        """Compares every file's stamp with the index, reading none."""
        announced = self._announcements()
        indexed = self._shared.read(lambda snapshot: _prints(snapshot, documents.label("file")))
        survey = Survey()
        jobs: dict[int, Job] = {}
        for feed in self._feeds:
            for file in feed.files():
                self._give_way()
                job = Job.of(file, feed)
                jobs.setdefault(job.number, job)
                survey.folders.add(file.path.parent)
                if file.path.is_symlink():
                    survey.links.add(file.path)
        survey.folders.update([parent for folder in survey.folders for parent in folder.parents])
        orphans = self._shared.read(lambda snapshot: _files(snapshot, list(indexed.keys() - jobs.keys())))
        missed = []
        for job in (*(Job.of(file, None) for file in orphans), *jobs.values()):
            if self._is_stale(job, indexed):
                survey.waiting.setdefault(job.file.shelf, deque()).append(job)
                survey.total += 1
            elif announced.setdefault(job.number, job.fingerprint) != job.fingerprint:
                missed.append(job)
        self._announce(missed)
        return survey

    def work_through(self, survey: Survey, wanted: Callable[[], Sequence[str]], stopped: Callable[[], bool]) -> None:
        """Keeps the feeds' order, except that the shelves which someone is waiting for go first."""
        seconds = _FIRST_BATCH_SECONDS

        def urgent() -> list[str]:
            return [shelf for shelf in wanted() if shelf in survey.waiting]

        def is_over() -> bool:
            return stopped() or time.monotonic() > deadline or urgent() != first

        with closing(Conveyor()) as conveyor:
            while survey.waiting and not stopped():
                self._shared.let_others_write()
                first, deadline = urgent(), time.monotonic() + seconds
                seconds = min(seconds * 2, _LONGEST_BATCH_SECONDS)
                shelves = first or list(survey.waiting)
                chosen = list(islice((job for shelf in shelves for job in survey.waiting[shelf]), _BATCH_FILES))
                batch = deque(chosen)
                self._write_batch(batch, conveyor, PATIENCE_SECONDS, is_over)
                finished = chosen[: len(chosen) - len(batch)]
                for job in finished:
                    survey.waiting[job.file.shelf].popleft()
                    if not survey.waiting[job.file.shelf]:
                        del survey.waiting[job.file.shelf]
                survey.done += len(finished)
                self._announce(finished)

    @contextmanager
    def querying(self) -> Iterator[None]:
        """A rebuild stands aside meanwhile: sharing the interpreter with it makes a query many times slower."""
        with self._quiet:
            self._queries += 1
        try:
            yield
        finally:
            with self._quiet:
                self._queries -= 1
                self._quiet.notify_all()

    def _give_way(self) -> None:
        if self._queries:
            with self._quiet:
                self._quiet.wait_for(lambda: not self._queries, 0.05)

    def _announcements(self) -> dict[int, int]:
        generation = self._shared.snapshot().generation
        if generation != self._generation:
            self._announced, self.unreadable, self._generation = {}, {}, generation
        return self._announced

    def _announce(self, jobs: Iterable[Job]) -> None:
        places: dict[tuple[Layer, str], None] = {}
        files = []
        for job in jobs:
            files.append(job.number)
            self._announced[job.number] = job.fingerprint
            places[job.file.layer, job.file.shelf] = None
            if job.gone:
                self.unreadable.pop(job.number, None)
        self.follower(files)
        for layer, shelf in places:
            self._changes.publish(Change(layer, shelf))

    def _stale(self, jobs: Sequence[Job]) -> list[Job]:
        indexed = self._shared.read(lambda snapshot: _prints(snapshot, _file_query([job.number for job in jobs])))
        return [job for job in jobs if self._is_stale(job, indexed)]

    def _is_stale(self, job: Job, indexed: dict[int, int]) -> bool:
        recorded = indexed.get(job.number, -1)
        if recorded == _UNREADABLE:
            return job.gone or self._announced.get(job.number) != job.fingerprint
        self.unreadable.pop(job.number, None)
        return recorded != job.fingerprint

    def _write_batch(
        self, jobs: deque[Job], conveyor: Conveyor, patience: float, is_over: Callable[[], bool] | None = None
    ) -> None:
        """Takes jobs from the left until another writer waits. With `is_over`, it is background work."""
        with self._shared.writing(patience) as writer:
            snapshot = self._shared.snapshot()
            indexed = _prints(snapshot, _file_query([job.number for job in jobs]))
            pause = time.monotonic() + _TURN_SECONDS
            while jobs:
                if time.monotonic() > pause:
                    if (is_over and is_over()) or self._shared.is_awaited():
                        break
                    pause = time.monotonic() + _TURN_SECONDS
                if is_over:
                    self._give_way()
                waiting = jobs.popleft()
                # Stamped again under the lock and before reading, so an older text never lands on a newer one.
                job = Job.of(waiting.file, waiting.feed)
                if self._is_stale(job, indexed):
                    present = _entry_prints(snapshot, job) if job.number in indexed else set()
                    for unfinished in self._rewrite(writer, job, present):
                        conveyor.add(writer, unfinished)
            conveyor.flush(writer)

    def _rewrite(self, writer: tantivy.IndexWriter, job: Job, present: set[int]) -> Iterable[Unfinished]:
        """Deletes the file's documents that are out of date, and returns those to add."""
        wanted: dict[int, Unfinished | None] = {}
        if job.feed is not None and not job.gone:
            fingerprint = job.fingerprint
            try:
                wanted.update(documents.entry_documents(job.file, job.number, job.feed.scan(job.file), present))
                self.unreadable.pop(job.number, None)
            except Exception as error:
                # One bad file must not keep the others out of the index.
                if not isinstance(error, Refusal):
                    log.exception("Cannot index %s", job.file.path)
                    error = StorageFault("search.unindexable", path=job.file.path, cause=error)
                self.unreadable[job.number] = (job.file, error)
                wanted, fingerprint = {}, _UNREADABLE
            wanted[-1] = Unfinished(documents.file_document(job.file, job.number, fingerprint))
        # The file's own document is among these: its fingerprint is no entry's.
        if dropped := present - wanted.keys():
            of_file = documents.any_of("file", [job.number])
            writer.delete_documents_by_query(of_file.and_must_match(documents.any_of("print", list(dropped))))
        return filter(None, wanted.values())


def _file_query(numbers: Sequence[int]) -> tantivy.Query:
    return documents.any_of("file", numbers).and_must_match(documents.label("file"))


def _prints(snapshot: Snapshot, query: tantivy.Query) -> dict[int, int]:
    found = snapshot.addresses(query)
    return dict(zip(snapshot.numbers("file", found), snapshot.numbers("print", found), strict=True))


def _entry_prints(snapshot: Snapshot, job: Job) -> set[int]:
    return set(snapshot.numbers("print", snapshot.addresses(documents.any_of("file", [job.number]))))


def _files(snapshot: Snapshot, numbers: Sequence[int]) -> list[MemoryFile]:
    return [documents.file_of(snapshot.searcher.doc(found)) for found in snapshot.addresses(_file_query(numbers))]
