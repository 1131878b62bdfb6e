"""The little that the Overview needs from a file, worked out once for each version of it."""

import heapq
import threading
from collections import Counter, OrderedDict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import islice

from webui.core import files
from webui.core.errors import StorageFault
from webui.learn.insight.periods import Period, by_period
from webui.store.entry import Entry, Layer, MemoryFile, Trust
from webui.store.screen import current
from webui.store.shelf import Shelf
from webui.store.store import Store
from webui.store.workspaces import Workspace

_LATEST = 40
_TOPICS = 12
_KEPT = 2000
RECENT_LOGS = 30


@dataclass(frozen=True)
class Excerpt:
    """The last few of `total` entries, oldest first."""

    total: int
    unscreened: Sequence[Entry]

    @classmethod
    def of(cls, entries: Sequence[Entry], most: int = _LATEST) -> "Excerpt":
        return cls(len(entries), entries[-most:])

    @cached_property
    def entries(self) -> list[Entry]:
        return list(filter(None, map(current, self.unscreened)))


@dataclass(frozen=True, slots=True)
class Digest:
    file: MemoryFile
    latest: Excerpt
    held: Excerpt
    days: Counter[date | None]
    periods: dict[Period, Excerpt]
    topics: dict[str, Excerpt]


class Digests:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._made: OrderedDict[MemoryFile, tuple[tuple[str, int], Digest]] = OrderedDict()
        self._listed: dict[Shelf, tuple[tuple[date, str, str], list[MemoryFile]]] = {}
        self._lock = threading.Lock()

    def of(self, wanted: Iterable[MemoryFile]) -> list[Digest]:
        """A file that cannot be read is left out; the index reports it."""
        boundary = self._store.settings.current().day_boundary_minutes
        found = []
        for file in wanted:
            with suppress(StorageFault):
                found.append(self._of(file, boundary))
        return found

    def logs(self, workspace: Workspace, most: int = RECENT_LOGS) -> list[MemoryFile]:
        """Up to today, newest first."""
        today = self._store.today()
        listed = (file for shelf in workspace.private for file in self._logs(shelf, today))
        return heapq.nlargest(most, listed, key=lambda file: file.day or today)

    def clear(self) -> None:
        with self._lock:
            self._made.clear()

    def _logs(self, shelf: Shelf, today: date) -> list[MemoryFile]:
        # A folder's stamp can miss a file made within the file system's tick, and today's is the one being made.
        version = today, files.stamp(shelf.folder), files.stamp(shelf.log(today).path)
        listed = self._listed.get(shelf)
        if listed is None or listed[0] != version:
            # A project left alone for a month may have only archived logs.
            logs = list(shelf.logs()) or shelf.logs(archived=True)
            past = (file for file in logs if file.day and file.day <= today)
            listed = self._listed[shelf] = version, list(islice(past, RECENT_LOGS))
        return listed[1]

    def _of(self, file: MemoryFile, boundary: int) -> Digest:
        version = files.stamp(file.path), boundary
        made = self._made.get(file)
        if made is None or made[0] != version:
            made = version, _digest(file, self._store.load(file, keep=False).entries, boundary)
        with self._lock:
            self._made[file] = made
            self._made.move_to_end(file)
            if len(self._made) > _KEPT:
                self._made.popitem(last=False)
        return made[1]


def when(entry: Entry) -> tuple[date, int]:
    return entry.day or date.min, entry.line


def _digest(file: MemoryFile, entries: Sequence[Entry], boundary: int) -> Digest:
    shown = sorted((entry for entry in entries if not entry.hidden and not entry.pointer), key=when)
    live = [entry for entry in shown if not entry.marks.trust.retired]
    topics: dict[str, list[Entry]] = {}
    for entry in live:
        for label in filter(None, (entry.topic, *entry.marks.tags)):
            topics.setdefault(label.casefold(), []).append(entry)
    periods = by_period(live, boundary) if file.layer is Layer.LOG else {}
    return Digest(
        file,
        latest=Excerpt.of(live),
        held=Excerpt.of([entry for entry in shown if entry.marks.trust is Trust.HELD], 3),
        days=Counter(entry.day for entry in live),
        periods={period: Excerpt.of(lines) for period, lines in periods.items()},
        topics={
            label: Excerpt.of(topics[label], 3)
            for label in heapq.nlargest(_TOPICS, topics, key=lambda label: len(topics[label]))
        },
    )
