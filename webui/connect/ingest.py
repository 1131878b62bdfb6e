"""Brings the transcript index in line with the linked files, reading only the bytes that are new."""

import logging
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import cache, partial
from pathlib import Path

import tantivy
from filelock import FileLock, Timeout

from webui.connect import passages
from webui.connect.chat import Chat, Event, Said, Unsaid
from webui.connect.jsonl import Lines, Position
from webui.connect.passages import Bookmark, Terms, tag
from webui.connect.places import project_of
from webui.connect.sources import Source, shelf_name
from webui.core.errors import Refusal, StorageFault
from webui.core.masking import mask
from webui.search.documents import digest, file_number
from webui.search.shared import SharedIndex
from webui.store.store import Store

log = logging.getLogger(__name__)

_BATCH_SECONDS = 2.0
# How much zstd shrinks a transcript, and what opening one costs in bytes parsed.
_PACKING, _OPENING_BYTES = 6, 10_000


@dataclass(frozen=True, slots=True)
class Job:
    path: Path
    source: Source
    number: int
    fingerprint: int
    size: int
    modified: float
    done: int


@dataclass(frozen=True, slots=True)
class Plan:
    """The files that changed, newest first, and the numbers of those that are to leave the index."""

    generation: str
    jobs: Sequence[Job] = ()
    gone: Sequence[int] = ()

    @property
    def unread(self) -> int:
        """About how many bytes there are to parse."""
        sizes = ((job.size - job.done) * (_PACKING if ".zst" in job.path.suffix else 1) for job in self.jobs)
        return sum(sizes) + len(self.jobs) * _OPENING_BYTES


def plan(shared: SharedIndex, sources: Iterable[Source]) -> Plan:
    """Opens no transcript."""
    generation, indexed = shared.read(lambda snapshot: (snapshot.generation, passages.progress(snapshot)))
    jobs = []
    for source in sources:
        for path in (found.path for found in source.files):
            with suppress(OSError):
                status, number = path.stat(), file_number(path)
                stamp = f"{status.st_ino} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_size} {source.shelf}"
                fingerprint, (recorded, done) = digest(stamp.encode(errors="replace")), indexed.pop(number, (0, 0))
                if recorded != fingerprint:
                    done = done if done <= status.st_size else 0
                    jobs.append(Job(path, source, number, fingerprint, status.st_size, status.st_mtime, done))
    return Plan(generation, sorted(jobs, key=lambda job: -job.modified), list(indexed))


def is_withheld(store: Store, said: Said, text: str) -> bool:
    """`text` is the message after masking."""
    was_off = said.session and said.at and store.withheld.was_off(said.session, said.at, said.until or said.at)
    return bool(was_off) or store.withheld.holds_erased(text)


def carry_out(store: Store, shared: SharedIndex, work: Plan, stopped: Callable[[], bool], patience: float) -> bool:
    """One process at a time does this. False if another was at it, or if the plan was overtaken."""
    try:
        with FileLock(shared.folder / "reading.lock", timeout=patience):
            return _carry_out(store, shared, work, stopped)
    except Timeout:
        return False


def _carry_out(store: Store, shared: SharedIndex, work: Plan, stopped: Callable[[], bool]) -> bool:
    waiting, gone = deque(work.jobs), work.gone
    words, project = Terms(), cache(partial(project_of, store=store))
    reading: _Reading | None = None
    while waiting or gone:
        if stopped():
            return False
        # Text is checked for erasures under the lock that an erasure needs, so none lands in the new index.
        with shared.writing() as writer:
            snapshot, deadline = shared.snapshot(), time.monotonic() + _BATCH_SECONDS
            if snapshot.generation != work.generation:
                return False
            if gone:
                writer.delete_documents_by_query(passages.of_files(*gone))
                gone = ()
            while waiting and time.monotonic() < deadline:
                if reading is None:
                    earlier = passages.bookmarks(snapshot, f"bookmark:{waiting[0].number}")
                    reading = _Reading(store, waiting[0], earlier[0] if earlier else None, words, project)
                if reading.advance(writer, deadline):
                    waiting.popleft()
                    reading = None
    return True


class _Reading:
    """One file, read over as many batches as it takes. Each batch ends with a bookmark, so a crash repeats nothing."""

    def __init__(
        self, store: Store, job: Job, earlier: Bookmark | None, words: Terms, project: Callable[[str], str]
    ) -> None:
        self._store = store
        self._job = job
        self._words = words
        self._project = project
        self._is_marked = earlier is not None
        is_appended = earlier and earlier.shelf == job.source.shelf and earlier.check == _check(job.path, earlier.size)
        self._is_outdated = self._is_marked and not is_appended
        self._mark = mark = earlier if earlier and is_appended else Bookmark(str(job.path), job.source.shelf)
        mark.size, mark.check, mark.fault = job.size, _check(job.path, job.size), None
        position = Position(*mark.position)
        self._chat = Chat(Lines(job.path, position, mark.broken), position, mark.count, mark.anchors, mark.state)
        self._records = self._read()

    def advance(self, writer: tantivy.IndexWriter, deadline: float) -> bool:
        """Says whether the file is finished."""
        job, mark, chat, is_finished = self._job, self._mark, self._chat, True
        if self._is_outdated:
            writer.delete_documents_by_query(passages.of_files(job.number))
        elif self._is_marked:
            writer.delete_documents_by_term("labels", f"bookmark:{job.number}")
        is_screened = not self._store.withheld.is_empty()
        for events in self._records:
            for event in events:
                if isinstance(event, Unsaid):
                    writer.delete_documents_by_query(passages.messages(job.number, event.first, event.last))
                else:
                    self._add(writer, event, is_screened)
            if time.monotonic() > deadline:
                is_finished = False
                break
        mark.position, mark.count, mark.anchors = chat.position, chat.count, chat.anchors
        mark.broken, mark.torn = chat.lines.broken, chat.lines.torn
        fingerprint, done = (job.fingerprint, job.size) if is_finished else (0, chat.position.offset)
        writer.add_document(passages.bookmark_document(mark, job.number, fingerprint, done))
        self._is_marked, self._is_outdated = True, False
        return is_finished

    def _read(self) -> Iterator[Sequence[Event]]:
        assert self._job.source.format.talk is not None
        try:
            yield from self._job.source.format.talk(self._chat)
        except Exception as error:
            # One bad file must not keep the others out of the index.
            if not isinstance(error, Refusal):
                log.exception("Cannot read %s", self._job.path)
                error = StorageFault("store.unreadable", path=self._job.path, cause=error)
            self._mark.fault = error.key, {name: str(value) for name, value in error.values.items()}

    def _add(self, writer: tantivy.IndexWriter, said: Said, is_screened: bool) -> None:
        job, text = self._job, mask(said.text)
        if is_screened and is_withheld(self._store, said, text):
            return
        source, owner = job.source.format.id, (said.cwd and self._project(said.cwd)) or job.source.owner
        labels = f"{tag('source', source)} {tag('shelf', shelf_name(source, owner))}"
        if said.session:
            labels += f" {tag('provider', said.provider)} {tag('session', said.session)}"
        day = (said.at or date.min).toordinal()
        for passage in passages.passages(said, text, job.path, source, owner):
            writer.add_document(passages.passage_document(passage, job.number, day, labels, self._words))


def _check(path: Path, size: int) -> int:
    with suppress(OSError):
        if path.is_file():
            return passages.check_of(path, size)
    return -1
