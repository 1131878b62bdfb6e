"""Merging an exported archive into this home. It only adds, so doing it twice changes nothing."""

from dataclasses import dataclass, field, replace
from typing import IO

from webui.core.catalogue import Language, translate
from webui.core.errors import Refusal
from webui.core.masking import mask
from webui.store import bundle_reading, gate, revising
from webui.store.bundle import Progress
from webui.store.bundle_merging import Substance, add_keeping_dates, folder_key, past_of, substance
from webui.store.bundle_reading import Folder
from webui.store.document import Document
from webui.store.entry import Actor, Author, Draft, Entry, MemoryFile, Trust, new_id
from webui.store.guard import steers
from webui.store.layout import SHARED
from webui.store.ownership import read_record, write_record
from webui.store.parser import parse
from webui.store.screen import masked
from webui.store.shelf import USER, Shelf
from webui.store.store import Store

_IMPORT = Author(Actor.IMPORT)
COUNTS = ("added", "present", "different", "withheld", "junk", "masked", "held", "replaced")


@dataclass(slots=True)
class Imported:
    """Counts of entries. `problems` are files that could not be merged; the others were."""

    added: int = 0
    present: int = 0
    different: int = 0
    withheld: int = 0
    junk: int = 0
    masked: int = 0
    held: int = 0
    replaced: int = 0
    problems: list[Refusal] = field(default_factory=list)

    def lines(self, language: Language) -> list[str]:
        counts = {name: getattr(self, name) for name in COUNTS}
        lines = [translate(language, f"bundle.{name}", count=count) for name, count in counts.items() if count]
        return lines if self.added else [translate(language, "bundle.nothing_new"), *lines]


def merge(store: Store, source: IO[bytes], progress: Progress | None = None) -> Imported:
    with bundle_reading.opened(source) as archive:
        total, done = sum(len(folder.members) for folder in archive.folders), 0
        merger = _Merger(store)
        for folder in archive.folders:
            shelf = _shelf_for(store, folder)
            merger.enter(shelf)
            for parts, member in folder.members.items():
                try:
                    if file := shelf.file_named(parts):
                        merger.take(file, archive.text(member))
                except Refusal as refusal:
                    merger.result.problems.append(refusal)
                done += 1
                if progress:
                    progress(done, total)
        merger.retire_replaced()
    return merger.result


def _shelf_for(store: Store, folder: Folder) -> Shelf:
    layout = store.layout
    if folder.name == USER:
        return layout.user
    if folder.name == SHARED:
        return layout.shared or layout.project("default")
    shelf = layout.project(folder_key(layout.root, folder.name, folder.record))
    if folder.record and not read_record(shelf.folder):
        is_in_use = any(shelf.files())
        write_record(shelf.folder, folder.record.model_copy(update={"same_as": ""}) if is_in_use else folder.record)
    return shelf


class _Merger:
    def __init__(self, store: Store) -> None:
        self.result = Imported()
        self._store = store
        self._batch = new_id()
        # An entry may have been moved to any shelf since the export.
        self._here = {entry.id: entry for entry in store.readable(store.files())}
        self._added: set[str] = set()
        self._replaced: dict[str, list[Entry]] = {}
        self._said: set[Substance] = set()
        self._past = past_of(store, "")

    def enter(self, shelf: Shelf) -> None:
        self._said = {substance(entry) for entry in self._store.readable(shelf.files())}
        self._past = past_of(self._store, shelf.name)

    def take(self, file: MemoryFile, text: str) -> None:
        text = gate.clean(text)
        incoming = Document(file, text, parse(text, file))
        wanted = {entry.id: self._admitted(entry) for entry in incoming.entries}
        if not (drafts := [draft for draft in wanted.values() if draft]):
            return
        with self._store.edit(file, _IMPORT, self._batch) as document:
            if document.text.strip():
                # Another import may have got here first.
                there = {entry.id for entry in document.entries}
                drafts = [draft for draft in drafts if draft.id not in there]
                add_keeping_dates(document, drafts)
            else:
                _take_whole(document, incoming, wanted)
        self.result.added += len(drafts)
        self._added.update(draft.id for draft in drafts)

    def retire_replaced(self) -> None:
        """An entry whose successor has just arrived becomes history here too, or both would be current."""
        for successor in self._added.intersection(self._replaced):
            entries = self._replaced[successor]
            try:
                revising.mark(self._store, entries, _IMPORT, self._batch, trust=Trust.SUPERSEDED, replaced_by=successor)
                self.result.replaced += len(entries)
            except Refusal as refusal:
                self.result.problems.append(refusal)

    def _admitted(self, entry: Entry) -> Draft | None:
        result, withheld = self.result, self._store.withheld
        if here := self._here.get(entry.id):
            is_same = here.text == entry.text or mask(here.text) == mask(entry.text)
            result.present += is_same
            result.different += not is_same
            if is_same and entry.marks.trust is Trust.SUPERSEDED and not (here.protected or here.marks.trust.retired):
                self._replaced.setdefault(entry.marks.replaced_by, []).append(here)
            return None
        safe = masked(entry)
        successor = self._past.reworded.get(substance(safe), entry.id)
        if self._said.intersection(map(substance, (entry, safe))):
            result.present += 1
        elif successor in self._here:
            result.different += 1
        elif successor in self._past.forgotten or withheld.holds_id(entry.id) or withheld.holds_erased(entry.text):
            result.withheld += 1
        elif gate.junk_in(entry.text):
            result.junk += 1
        else:
            draft = Draft.of(safe)
            result.masked += safe is not entry
            if draft.quote and withheld.holds_erased(entry.quote):
                draft = replace(draft, quote="")
            if entry.marks.trust in (Trust.UNMARKED, Trust.CANDIDATE) and steers(f"{entry.topic}\n{entry.text}"):
                result.held += 1
                draft = replace(draft, marks=replace(draft.marks, trust=Trust.HELD))
            return draft
        return None


def _take_whole(document: Document, incoming: Document, wanted: dict[str, Draft | None]) -> None:
    """A file that is new here keeps its headings and its prose as they were written."""
    if changes := {entry.id: wanted[entry.id] for entry in incoming.entries if wanted[entry.id] != Draft.of(entry)}:
        incoming.change(changes, judged=False)
    document.text = gate.mask_markdown(incoming.text)
    document.parsed = incoming.parsed if document.text == incoming.text else parse(document.text, document.file)
