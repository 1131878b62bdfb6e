"""Reading and editing the files of one home. Every write passes through `edit`."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from webui.core import files
from webui.core.clock import Clock, log_day
from webui.core.errors import Conflict, Refusal, StorageFault
from webui.core.events import Change, Changes
from webui.core.faults import Faults
from webui.core.settings_file import SettingsFile
from webui.core.text import Encoding, decode
from webui.store import plugin_lock
from webui.store.document import Document
from webui.store.entry import Author, Entry, Layer, MemoryFile, Scope, new_id
from webui.store.exposure import Exposure
from webui.store.history import History
from webui.store.home import Home
from webui.store.layout import Layout
from webui.store.parser import Parsed, parse
from webui.store.reparsing import parse_changed
from webui.store.shelf import Shelf
from webui.store.trust import as_the_teams
from webui.store.withheld import Withheld
from webui.store.workspaces import Workspace, Workspaces

T = TypeVar("T")

_ATTEMPTS = 3
_CACHED_CHARS = 4_000_000
_CACHED_FILES = 2000
# Logs of the last few days are followed like notes, so that lines lost in an outside save can be restored.
_FOLLOWED_DAYS = 7


@dataclass(frozen=True)
class Loaded:
    file: MemoryFile
    stamp: str
    text: str
    encoding: Encoding
    parsed: Parsed
    entries: tuple[Entry, ...]

    @cached_property
    def by_id(self) -> dict[str, Entry]:
        return {entry.id: entry for entry in self.entries}


class Store:
    def __init__(self, home: Home, clock: Clock | None = None) -> None:
        self.home = home
        self.clock = clock or Clock()
        self.changes = Changes()
        self.settings = SettingsFile(home.dsh, self.changes)
        self.faults = Faults(home.data, self.clock, self.changes)
        self.history = History(home.data, self.clock)
        self.withheld = Withheld(home.data, self.clock)
        self.exposure = Exposure(home.data)
        self.layout = Layout(home, self.settings)
        self.workspaces = Workspaces(home, self.settings, self.layout, self._take_in)
        self._locks = files.Locks()
        self._cache: OrderedDict[Path, Loaded] = OrderedDict()
        self._cached_chars = 0
        self._cache_lock = threading.Lock()

    def close(self) -> None:
        for part in (self.faults, self.history, self.withheld, self.exposure, self.layout):
            part.close()

    def today(self) -> date:
        """The day that work done now is filed under."""
        return log_day(self.clock.now(), self.settings.current().day_boundary_minutes)

    def shelves_for(self, workspace: Workspace) -> tuple[Shelf, ...]:
        """All that a session in this project may be told unasked."""
        user = (self.layout.user,) if self.settings.current().user_memory_enabled else ()
        return *user, *workspace.shelves

    def read(self, file: MemoryFile) -> tuple[Entry, ...]:
        """As they stand in the file, unscreened. A file that has not changed is not parsed again."""
        return self.load(file).entries

    def readable(self, wanted: Iterable[MemoryFile]) -> Iterator[Entry]:
        """The entries of several files. One that cannot be read is left out; the index reports it."""
        for file in wanted:
            with suppress(StorageFault):
                yield from self.read(file)

    def load(self, file: MemoryFile, *, keep: bool = True) -> Loaded:
        stamp = files.stamp(file.path)
        with self._cache_lock:
            cached = self._cache.get(file.path)
            if cached and (cached.stamp, cached.file) == (stamp, file):
                self._cache.move_to_end(file.path)
                return cached
        text, encoding = ("", Encoding()) if _is_foreign_link(file) else files.read_text(file.path)
        loaded = _loaded(file, stamp, text, encoding, _parsed(text, file, cached))
        if keep:
            self._keep(loaded)
        return loaded

    @contextmanager
    def edit(self, file: MemoryFile, author: Author, batch: str = "") -> Iterator[Document]:
        """Holds the folder's lock: never nest it or call a model inside. One `batch` is undone together."""
        if _is_foreign_link(file):
            raise StorageFault("store.team_link", path=file.path)
        shared = plugin_lock.holding(file.path) if file.layer is Layer.CALENDAR else nullcontext()
        with self._locks.holding(file.path), shared:
            before = self._fresh(file)
            document = Document(file, before.text, before.parsed)
            yield document
            if document.text == before.text:
                return
            after = self._write(before, document, author, batch or new_id())
        self._keep(after)
        self.changes.publish(Change(file.layer, file.shelf))

    def apply(self, file: MemoryFile, author: Author, batch: str, change: Callable[[Document], T]) -> T:
        """An `edit` that starts again when an editor, which takes no lock, saves the file during it."""
        for _ in range(_ATTEMPTS - 1):
            with suppress(Conflict), self.edit(file, author, batch) as document:
                return change(document)
        with self.edit(file, author, batch) as document:
            return change(document)

    def folders(self) -> Sequence[Path]:
        return self.layout.folders()

    def files(self) -> Iterator[MemoryFile]:
        return (file for shelf in self.layout.shelves() for file in shelf.files())

    def file_at(self, path: Path) -> MemoryFile | None:
        return self.layout.file_at(path)

    def scan(self, file: MemoryFile) -> Sequence[Entry]:
        loaded = self.load(file, keep=False)
        is_recent = file.day is None or file.day >= self.today() - timedelta(_FOLLOWED_DAYS)
        start = is_recent and not file.archived and file.layer is not Layer.HANDOFF
        if self.history.observe(file, loaded.stamp, loaded.parsed.entries, start=start):
            self.changes.publish(Change("lost", file.shelf))
        return loaded.entries

    def _fresh(self, file: MemoryFile) -> Loaded:
        # A stamp can miss a change within the file system's tick, so a write trusts only the bytes.
        stamp = files.stamp(file.path)
        text, encoding = files.read_text(file.path)
        parsed = _parsed(text, file, self._cache.get(file.path))
        return Loaded(file, stamp, text, encoding, parsed, parsed.entries)

    def _write(self, before: Loaded, document: Document, author: Author, batch: str) -> Loaded:
        file, shelf = before.file, self.layout.shelf_of(before.file)
        data = _encoded(document.text, before.encoding, file.path)
        self.workspaces.claim(shelf)
        try:
            with self.history.recording(file, before.stamp, before.entries, document.entries, author, batch):
                if not document.entries and (shelf.loose or not document.text) and not file.path.is_symlink():
                    files.remove(file.path, before.stamp)
                else:
                    files.replace(file.path, data, before.stamp)
                stamp = files.stamp(file.path)
        except Refusal as refusal:
            if files.stamp(file.path) != before.stamp and files.read_text(file.path)[0] == document.text:
                self.faults.report("history", str(refusal))
                return self._fresh(file)
            known = {entry.id for entry in before.entries}
            with suppress(Refusal):
                unsaved = [entry for entry in document.entries if entry.id not in known]
                self.history.keep_lost([] if isinstance(refusal, Conflict) else unsaved, "unsaved")
            raise
        if file.scope is Scope.TEAM:
            self._prepare_team(shelf)
        return _loaded(file, stamp, document.text, before.encoding, document.parsed)

    def _prepare_team(self, team: Shelf) -> None:
        ignored = team.folder / ".gitignore"
        if not ignored.exists() and not ignored.is_symlink():
            files.replace(ignored, f"/.gitignore\n/{files.LOCK_NAME}\n".encode())
        if self.layout.enlist(team):
            self._take_in(team)

    def _take_in(self, shelf: Shelf) -> None:
        self.history.touch(file.path for file in shelf.files())

    def _keep(self, loaded: Loaded) -> None:
        with self._cache_lock:
            if old := self._cache.pop(loaded.file.path, None):
                self._cached_chars -= len(old.text)
            self._cache[loaded.file.path] = loaded
            self._cached_chars += len(loaded.text)
            while len(self._cache) > 4 and (self._cached_chars > _CACHED_CHARS or len(self._cache) > _CACHED_FILES):
                self._cached_chars -= len(self._cache.popitem(last=False)[1].text)


def _parsed(text: str, file: MemoryFile, earlier: Loaded | None) -> Parsed:
    if earlier is None or earlier.file != file:
        return parse(text, file)
    return earlier.parsed if earlier.text == text else parse_changed(earlier.parsed, text, file)


def _loaded(file: MemoryFile, stamp: str, text: str, encoding: Encoding, parsed: Parsed) -> Loaded:
    entries = tuple(map(as_the_teams, parsed.entries)) if file.scope is Scope.TEAM else parsed.entries
    return Loaded(file, stamp, text, encoding, parsed, entries)


def _is_foreign_link(file: MemoryFile) -> bool:
    if file.scope is not Scope.TEAM:
        return False
    return file.path.resolve() != file.path or file.path.with_name(files.LOCK_NAME).is_symlink()


def _encoded(text: str, encoding: Encoding, path: Path) -> bytes:
    with suppress(UnicodeEncodeError):
        data = encoding.encode(text)
        if encoding.name.startswith("utf") or (decode(data) or ("",))[0] == text:
            return data
    raise StorageFault("store.cannot_hold", path=path, encoding=encoding.name)
