"""The notes of a file in the order that a briefing wants them, worked out once for each version of the file."""

import threading
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

from webui.core.errors import StorageFault
from webui.core.files import stamp
from webui.store.entry import Entry, MemoryFile, Scope, Trust
from webui.store.shelf import Shelf
from webui.store.store import Loaded, Store

FADING = timedelta(days=30)
_KEPT_FILES = 5000
_KEPT_CHARS = 8_000_000


def is_fading(entry: Entry, today: date) -> bool:
    """Whether only recent use keeps this entry in the briefing."""
    is_old = entry.day is not None and entry.day < today - FADING
    return is_old and entry.marks.trust is Trust.CANDIDATE and not entry.marks.pinned and not entry.is_rule


@dataclass(frozen=True, slots=True)
class Shortlist:
    loaded: Loaded
    rules: Sequence[Entry]
    notes: Sequence[Entry]
    areas: dict[str, list[Entry]]
    faded: int


class Shortlists:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._made: OrderedDict[Path, tuple[date, Shortlist]] = OrderedDict()
        self._chars = 0
        self._lock = threading.Lock()

    def of(self, shelves: Sequence[Shelf], today: date) -> Iterator[Shortlist]:
        for file in (file for shelf in shelves for file in shelf.note_files()):
            with suppress(StorageFault):
                yield self._kept(file, today) or self._of(self._store.load(file), today)

    def _kept(self, file: MemoryFile, today: date) -> Shortlist | None:
        """A team has a file for each entry, which can be more than the store keeps."""
        made = self._made.get(file.path) if file.scope is Scope.TEAM else None
        return made[1] if made and (made[0], made[1].loaded.stamp) == (today, stamp(file.path)) else None

    def _of(self, loaded: Loaded, today: date) -> Shortlist:
        with self._lock:
            made = self._made.pop(loaded.file.path, None)
            self._chars += len(loaded.text) - (len(made[1].loaded.text) if made else 0)
            if made is None or made[0] != today or made[1].loaded is not loaded:
                made = today, _shortlist(loaded, today)
            self._made[loaded.file.path] = made
            while len(self._made) > 4 and (len(self._made) > _KEPT_FILES or self._chars > _KEPT_CHARS):
                self._chars -= len(self._made.popitem(last=False)[1][1].loaded.text)
        return made[1]


def _shortlist(loaded: Loaded, today: date) -> Shortlist:
    rules: list[Entry] = []
    notes: list[Entry] = []
    areas: dict[str, list[Entry]] = {}
    live = [entry for entry in loaded.entries if not (entry.marks.trust.retired or entry.hidden or entry.pointer)]
    live.sort(key=lambda entry: (entry.marks.pinned, entry.protected, entry.day or date.min, entry.line), reverse=True)
    faded = 0
    for entry in live:
        if entry.marks.area:
            areas.setdefault(entry.marks.area, []).append(entry)
        elif is_fading(entry, today):
            faded += 1
        else:
            (rules if entry.is_rule else notes).append(entry)
    return Shortlist(loaded, rules, notes, areas, faded)
