"""Entries that can be brought back: lost in an outside save, stranded in a sync conflict, or never written."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime

from webui.core import files
from webui.core.clock import local_time
from webui.core.errors import StorageFault
from webui.core.events import Change
from webui.store import revising
from webui.store.entry import Author, Entry
from webui.store.parser import parse
from webui.store.shelf import Shelf, names_in
from webui.store.store import Store

# Dropbox and Nextcloud, Syncthing, iCloud, Google Drive, OneDrive.
_CONFLICT_COPY = re.compile(
    r"(MEMORY|CALENDAR|PROGRESS|\d{4}-\d\d-\d\d)(?:.*(?:[Cc]onflict|冲突).*| \d+| ?\(\d+\)|-[A-Z][\w-]*)\.md"
)


@dataclass(frozen=True, slots=True)
class Offer:
    """`reason` is `vanished`, `conflict` or `unsaved`. `entry.file` is where it would go back to."""

    entry: Entry
    reason: str
    at: datetime


def offers(store: Store, shelves: Sequence[Shelf]) -> list[Offer]:
    lost = store.history.lost([shelf.name for shelf in shelves])
    settled = {entry_id for _, entry_id, _, _ in lost}
    found = [Offer(entry, reason, at) for entry, _, reason, at in lost if entry]
    found += [offer for shelf in shelves for offer in _stranded(store, shelf) if offer.entry.id not in settled]
    places = {offer.entry.file for offer in found}.union(shelf.notes for shelf in shelves) if found else ()
    present = {entry.text for entry in store.readable(places)}
    return [offer for offer in found if offer.entry.text not in present]


def accept(store: Store, accepted: Sequence[Offer], author: Author) -> str:
    batch = revising.restore(store, [offer.entry for offer in accepted], author)
    dismiss(store, accepted)
    return batch


def dismiss(store: Store, dismissed: Sequence[Offer]) -> None:
    for offer in dismissed:
        store.history.dismiss(offer.entry)
    store.changes.publish(Change("lost"))


def _stranded(store: Store, shelf: Shelf) -> Iterator[Offer]:
    for name in names_in(shelf.folder):
        if (copy := _CONFLICT_COPY.fullmatch(name)) and (file := shelf.file_named((f"{copy[1]}.md",))):
            with suppress(StorageFault, OSError):
                path = shelf.folder / name
                at = local_time(path.stat().st_mtime)
                present = {entry.text for entry in store.read(file)}
                for entry in () if path.is_symlink() else parse(files.read_text(path)[0], file).entries:
                    if entry.text not in present and not _was_dropped(store, entry):
                        yield Offer(replace(entry, line=2**31), "conflict", at)


def _was_dropped(store: Store, entry: Entry) -> bool:
    earlier = (step.before.text for step in store.history.of_entry(entry.id) if step.before)
    return entry.text in earlier or store.withheld.holds_erased(entry.text)
