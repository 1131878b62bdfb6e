"""What has changed in memory since a session was told."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from webui.core.errors import StorageFault
from webui.recall.audit import Delivered, digest
from webui.recall.lookup import Lookup
from webui.recall.wording import item_of
from webui.store.contribution import Item, Why
from webui.store.entry import Entry, Layer, MemoryFile, Scope
from webui.store.screen import current
from webui.store.store import Store

_CHARS = 1200


def corrections(store: Store, lookup: Lookup, delivered: Delivered, shelves: Sequence[str]) -> Iterator[Item]:
    files: dict[Path, MemoryFile | None] = {}
    for entry_id, told in delivered.followed.items():
        if told.path not in files:
            files[told.path] = lookup.at(told.path)
        file = files[told.path]
        if file is None or file.scope is Scope.LINKED or _is_switched_off(file, shelves):
            continue
        try:
            entry = store.load(file).by_id.get(entry_id)
        except StorageFault:
            continue
        entry = entry or (lookup.find(entry_id, shelves) if told.digest else None)
        shown = current(entry) if entry and entry.file.shelf in (*shelves, file.shelf) else None
        if shown is None and told.digest:
            successor = _successor(store, lookup, entry_id, entry, file, shelves)
            verdict = f"Replaced by {successor.id}." if successor else "No longer holds; do not rely on it."
            yield Item(entry_id, verdict, why=Why.CORRECTION)
            if successor and successor.id not in delivered.told:
                yield item_of(successor, Why.CORRECTION, "new", chars=_CHARS)
        elif shown and digest(shown) != told.digest:
            yield item_of(shown, Why.CORRECTION, "now reads" if told.digest else "holds again", chars=_CHARS)


def new_rules(
    store: Store, lookup: Lookup, delivered: Delivered, shelves: Sequence[str], session: str
) -> Iterator[Item]:
    """A session needs no telling of a rule that it saved itself."""
    for step in reversed(store.history.recent(shelves, [Layer.NOTES], after=delivered.journal)):
        after, before = step.after, step.before
        if not after or after.id in delivered.told or after.marks.area or after.file.archived:
            continue
        was_in_force = before and before.is_rule and not before.marks.trust.retired and before.text == after.text
        if after.is_rule and not was_in_force and not (session and step.author.session == session):
            entry = lookup.in_file(after.file, after.id)
            if shown := entry and current(entry):
                yield item_of(shown, Why.CORRECTION, "new rule", chars=_CHARS)


def _is_switched_off(file: MemoryFile, shelves: Sequence[str]) -> bool:
    return file.scope is Scope.USER and file.layer is Layer.NOTES and file.shelf not in shelves


def _successor(
    store: Store, lookup: Lookup, entry_id: str, entry: Entry | None, file: MemoryFile, shelves: Sequence[str]
) -> Entry | None:
    if entry is None:
        # A typed line gets a new id when it is edited, and the journal knows which.
        with suppress(StorageFault):
            store.scan(file)
        steps = store.history.recent([file.shelf], [file.layer])
        edited = next((step.after for step in steps if step.before and step.before.id == entry_id), None)
        entry = edited and lookup.in_file(file, edited.id)
    for _ in range(10):
        if entry is None or not entry.marks.replaced_by:
            break
        entry = lookup.find(entry.marks.replaced_by, shelves)
    return current(entry) if entry and entry.file.shelf in shelves else None
