"""The notes of the linked sources, as a feed for the main index."""

import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from webui.connect.discovery import Discovery
from webui.connect.formats.conventions import LOADED_BY_DSH, is_loaded_by_dsh
from webui.connect.links import Consent, Links
from webui.connect.markdown import instructions
from webui.connect.sources import Found, Source, shelf_name
from webui.core import files
from webui.core.errors import StorageFault
from webui.core.masking import mask
from webui.store.entry import Entry, Layer, MemoryFile, Scope, Trust, hashed_id
from webui.store.guard import steers
from webui.store.store import Store

# A file's times can lag the clock by a tick.
_TICK_SECONDS = 0.05


@dataclass(frozen=True, slots=True)
class _View:
    """What one look at the disk found. `shared` has the stamps of the files that serve several projects."""

    consent: Consent
    sources: Sequence[Source]
    made: float
    holders: dict[Path, list[tuple[Source, Found]]] = field(default_factory=dict)
    files: dict[Path, MemoryFile] = field(default_factory=dict)
    folders: set[Path] = field(default_factory=set)
    shared: dict[Path, str] = field(default_factory=dict)


class LinkedNotes:
    def __init__(self, store: Store, links: Links, discovery: Discovery) -> None:
        self._store = store
        self._links = links
        self._discovery = discovery
        self._lock = threading.Lock()
        self._view: _View | None = None
        # The index drops a file's entries only if a feed still answers for the file.
        self._former: set[Path] = set()

    def folders(self) -> Sequence[Path]:
        return sorted(self._current().folders)

    def files(self) -> Iterable[MemoryFile]:
        return list(self.refresh().files.values())

    def file_at(self, path: Path) -> MemoryFile | None:
        view = self._current()
        if _is_news(path, view):
            view = self.refresh()
        if path in self._former and path not in view.files:
            return MemoryFile(path, shelf_name("unlinked", ""), Scope.LINKED, Layer.NOTES)
        return view.files.get(path)

    def scan(self, file: MemoryFile) -> Sequence[Entry]:
        holders = self._current().holders.get(file.path, ())
        return list({entry.id: entry for source, found in holders for entry in self._entries(source, found)}.values())

    def sources(self, consent: Consent) -> Sequence[Source]:
        """After a change of `consent`, the index takes the change in before its next search."""
        return self._current(consent).sources

    def refresh(self) -> _View:
        with self._lock:
            self._links.pointers.look_everywhere()
            made, consent = time.time(), self._links.consent()
            view, before = _View(consent, self._discovery.linked(consent, transcripts=False), made), self._view
            for source in view.sources:
                for found in source.files:
                    view.holders.setdefault(found.path, []).append((source, found))
                    is_inside = found.folder and found.path.is_relative_to(found.folder)
                    view.folders.update(filter(None, (found.folder, None if is_inside else found.path)))
                    if found.part:
                        view.shared[found.path] = files.stamp(found.path)
            view.files.update((path, _file(*holders)) for path, holders in view.holders.items())
            earlier = before.files if before else view.files
            self._former |= earlier.keys() - view.files.keys()
            # The index asks this feed about a touched path, so the new view comes first.
            self._view = view
            if changed := {path for path, _ in earlier.items() ^ view.files.items()}:
                self._store.history.touch(changed)
            return view

    def _current(self, consent: Consent | None = None) -> _View:
        view = self._view
        return view if view and view.consent == (consent or self._links.consent()) else self.refresh()

    def _entries(self, source: Source, found: Found) -> Iterator[Entry]:
        file, store = _file((source, found)), self._store
        told = set() if is_loaded_by_dsh(found) else _told_by_dsh(source, store)
        for memo in source.memos(found):
            entry_id = source.id_of(found, memo)
            if memo.text in told or store.withheld.holds_id(entry_id) or store.withheld.holds_erased(mask(memo.text)):
                continue
            is_steering = any(map(steers, (memo.text, memo.topic, memo.marks.area)))
            marks = replace(
                memo.marks, origin=source.format.tool, pinned=False, trust=Trust.HELD if is_steering else Trust.UNMARKED
            )
            yield Entry(entry_id, memo.text, file, memo.day, "", memo.topic, marks, line=memo.line)


def _file(*holders: tuple[Source, Found]) -> MemoryFile:
    source, found = holders[0]
    if len(holders) > 1:
        # Each entry is on its own project's shelf. This name only makes the file read again when those change.
        shelf = shelf_name(f"{source.format.id}+{hashed_id(*(each.shelf + one.part for each, one in holders))}", "")
    elif is_loaded_by_dsh(found):
        # No project recalls from this shelf, so the file answers explicit searches only.
        shelf = shelf_name(f"{source.format.id}+loaded", source.owner)
    else:
        shelf = source.shelf
    return MemoryFile(found.path, shelf, Scope.LINKED, Layer.NOTES)


def _told_by_dsh(source: Source, store: Store) -> set[str]:
    """People keep one set of rules under several tools' names."""
    if source.format.read is not instructions:
        return set()
    own = [Path(source.project, name) for name in LOADED_BY_DSH] if source.project else []
    told: set[str] = set()
    for path in (store.home.dsh / "AGENTS.md", *(path for path in own if not path.is_symlink())):
        with suppress(StorageFault):
            told.update(memo.text for memo in instructions(path))
    return told


def _is_news(path: Path, view: _View) -> bool:
    if path in view.files:
        return path in view.shared and view.shared[path] != files.stamp(path)
    if path.suffix in (".md", ".mdc") and not view.folders.isdisjoint(path.parents):
        with suppress(OSError):
            return path.stat().st_ctime > view.made - _TICK_SECONDS
    return False
