"""Changing entries that exist. Each function returns what `undo` needs, or takes a `batch` to join."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from webui.core.errors import Conflict, NotFound, Refusal
from webui.core.masking import mask
from webui.store import gate
from webui.store.document import Document
from webui.store.entry import Actor, Author, Draft, Entry, Layer, MemoryFile, Scope, Trust, new_id
from webui.store.saving import Saved, for_the_team, prepared, save, save_note
from webui.store.shelf import Shelf
from webui.store.store import Store
from webui.store.trust import judged


def revise(
    store: Store, entries: Iterable[Entry], author: Author, change: Callable[[Entry], Draft | None], batch: str = ""
) -> str:
    """Applies `change` to each entry as it now stands in its file. None removes the entry."""

    def apply(group: list[Entry], document: Document) -> None:
        present = {entry.id: entry for entry in document.entries}
        if stale := next((entry for entry in group if not _is_as_seen(present.get(entry.id), entry)), None):
            raise Conflict("store.entry_changed", id=stale.id)
        document.change({entry.id: change(present[entry.id]) for entry in group})

    batch = batch or new_id()
    for file, group in _by_file(entries).items():
        if file.scope is Scope.LINKED:
            raise Refusal("store.linked_is_read_only", path=file.path)
        store.apply(file, author, batch, partial(apply, group))
    return batch


def reword(store: Store, entry: Entry, text: str, author: Author, batch: str = "") -> str:
    """A model's change to the text takes a verification away."""

    def change(now: Entry) -> Draft:
        draft = replace(Draft.of(now), text=gate.admit_text(text))
        if author.actor is Actor.PERSON:
            return draft
        return judged(replace(draft, quote=""), now.file.layer, author, store.settings.current())

    return revise(store, [entry], author, change, batch)


def mark(store: Store, entries: Sequence[Entry], author: Author, batch: str = "", **marks: Any) -> str:
    """Sets fields of `Marks`. Only a person verifies, and nothing in a repository is verified or pinned."""
    if marks.get("trust") is Trust.VERIFIED and author.actor is not Actor.PERSON:
        raise Refusal("store.only_people_verify")
    if (marks.get("pinned") or marks.get("trust") is Trust.VERIFIED) and any(
        e.file.scope is Scope.TEAM for e in entries
    ):
        raise Refusal("store.team_cannot_pin")
    return revise(store, entries, author, lambda now: replace(Draft.of(now), marks=replace(now.marks, **marks)), batch)


def forget(store: Store, entries: Sequence[Entry], author: Author, batch: str = "") -> str:
    def removal(now: Entry) -> None:
        if author.actor is not Actor.PERSON and now.protected:
            raise Refusal("store.protected", id=now.id)
        if author.exposed and now.file.layer is Layer.NOTES:
            raise Refusal("store.exposed_cannot_forget")

    return revise(store, entries, author, removal, batch)


def supersede(store: Store, old: Entry, shelf: Shelf, draft: Draft, author: Author, batch: str = "") -> Saved:
    """Saves a note in place of another, which stays as history. While the new one is held, the old one stands."""
    if old.file.layer is not Layer.NOTES or old.file.scope is Scope.LINKED:
        raise Refusal("store.not_a_note", id=old.id)
    if old.marks.trust is Trust.SUPERSEDED:
        raise Conflict("store.already_replaced", id=old.id, by=old.marks.replaced_by or "?")
    batch = batch or new_id()
    marks = replace(
        draft.marks,
        replaces=old.id,
        pinned=old.marks.pinned or draft.marks.pinned,
        kind=draft.marks.kind or old.marks.kind,
        area=draft.marks.area or old.marks.area,
        tags=draft.marks.tags or old.marks.tags,
    )
    if old.protected and author.actor is Actor.AUTOMATIC:
        marks = replace(marks, trust=Trust.HELD)
    elif old.file.shelf == shelf.name and not old.file.archived and gate.admit_text(draft.text) == old.text:
        return _relabel(store, old, prepared(store, old.file, replace(draft, marks=marks), author), author, batch)
    saved = save_note(store, shelf, replace(draft, marks=marks), author, batch)
    if saved.entry.id != old.id and not saved.entry.marks.trust.retired:
        mark(store, [old], author, batch, trust=Trust.SUPERSEDED, replaced_by=saved.entry.id, pinned=False)
    return saved


def _relabel(store: Store, old: Entry, draft: Draft, author: Author, batch: str) -> Saved:
    """The same words with another area, kind or keys are still the same entry."""
    new = draft.marks
    marks = replace(old.marks, kind=new.kind, area=new.area, keys=new.keys or old.marks.keys)
    if marks == old.marks or new.trust.retired:
        return Saved(old, repeat=True)
    mark(store, [old], author, batch, kind=marks.kind, area=marks.area, keys=marks.keys)
    return Saved(replace(old, marks=marks))


def approve(store: Store, entry: Entry, replaced: Entry | None, author: Author, batch: str = "") -> str:
    """Verifies an entry, and retires the one that it was held back from replacing."""
    batch = mark(store, [entry], author, batch, trust=Trust.VERIFIED, replaced_by="")
    if replaced is not None and not replaced.marks.trust.retired:
        mark(store, [replaced], author, batch, trust=Trust.SUPERSEDED, replaced_by=entry.id, pinned=False)
    return batch


def move(store: Store, entries: Sequence[Entry], shelf: Shelf, author: Author, batch: str = "") -> str:
    """Notes keep their ids. Each is written to its new place first, so a crash leaves two and never none."""
    batch = batch or new_id()
    moving = [entry for entry in entries if entry.file.shelf != shelf.name or entry.file.archived]
    if stray := next((entry for entry in moving if entry.file.layer is not Layer.NOTES), None):
        raise Refusal("store.not_a_note", id=stray.id)
    if shelf.loose:
        for draft in [for_the_team(gate.admit(Draft.of(entry))) for entry in moving]:
            save(store, shelf.single(draft.id), [draft], author, batch)
    elif moving:
        prepared(store, shelf.notes, Draft("."), author)
        with store.edit(shelf.notes, author, batch) as document:
            document.put(map(Draft.of, moving))
    return revise(store, moving, author, lambda _: None, batch)


def archive(
    store: Store, entries: Sequence[Entry], author: Author, batch: str = "", *, replaced_by: str | None = None
) -> str:
    """Moves notes or log lines to their shelf's archive, still searchable. `replaced_by` makes them history too."""
    batch = batch or new_id()
    for file, group in _by_file(entry for entry in entries if not entry.file.archived).items():
        shelf = store.layout.shelf_of(file)
        drafts = [Draft.of(entry) for entry in group]
        if replaced_by is not None:
            drafts = [
                replace(d, marks=replace(d.marks, trust=Trust.SUPERSEDED, replaced_by=replaced_by)) for d in drafts
            ]
        target = shelf.log(file.day, archived=True) if file.layer is Layer.LOG and file.day else shelf.archive
        with store.edit(target, author, batch) as document:
            there = {(entry.id, entry.text) for entry in document.entries}
            copied = document.put(draft for draft in drafts if (draft.id, draft.text) not in there)
        try:
            revise(store, group, author, lambda _: None, batch)
        except Conflict:
            revise(store, copied, author, lambda _: None, batch)
            raise
    return batch


def undo(store: Store, batch: str, author: Author) -> str:
    """Takes a change back, unless one of its entries has changed again. The result can be undone in turn."""
    steps = store.history.of_batch(batch)
    if not steps:
        raise NotFound("store.nothing_to_undo")
    first: dict[tuple[MemoryFile, str], Entry | None] = {}
    last: dict[tuple[MemoryFile, str], Entry | None] = {}
    for step in steps:
        first.setdefault((step.entry.file, step.entry.id), step.before)
        last[step.entry.file, step.entry.id] = step.after
    for (file, entry_id), after in last.items():
        now = next((entry for entry in store.load(file).parsed.entries if entry.id == entry_id), None)
        if (now and (now.text, now.marks)) != (after and (after.text, after.marks)):
            raise Conflict("store.entry_changed", id=entry_id)
    again = new_id()
    restore(store, [before for key, before in first.items() if before and not last[key]], author, again)
    for file, group in _by_file(filter(None, last.values())).items():
        with store.edit(file, author, again) as document:
            earlier = {entry.id: first[file, entry.id] for entry in group}
            moved = [was for now in group if (was := earlier[now.id]) and _changes_day(was, now)]
            earlier.update(dict.fromkeys(was.id for was in moved))
            document.change({key: Draft.of(was) if was else None for key, was in earlier.items()}, judged=False)
            for was in moved:
                document.put_back(Draft.of(was), was.line)
    return again


def restore(store: Store, entries: Iterable[Entry], author: Author, batch: str = "") -> str:
    """Puts removed entries back where they were."""
    batch = batch or new_id()
    for file, group in _by_file(entries).items():
        with store.edit(file, author, batch) as document:
            there = {(entry.id, entry.text) for entry in document.entries}
            missing = sorted((e for e in group if (e.id, e.text) not in there), key=lambda entry: entry.line)
            # Each return to a line parses the file again.
            if len(missing) > 20:
                document.put(map(Draft.of, missing))
            else:
                for entry in missing:
                    document.put_back(Draft.of(entry), entry.line)
    return batch


def _changes_day(before: Entry, after: Entry) -> bool:
    return before.file.layer is Layer.CALENDAR and before.day != after.day


def _is_as_seen(now: Entry | None, seen: Entry) -> bool:
    return now is not None and seen.text in (now.text, mask(now.text))


def _by_file(entries: Iterable[Entry]) -> dict[MemoryFile, list[Entry]]:
    groups: dict[MemoryFile, list[Entry]] = {}
    for entry in entries:
        groups.setdefault(entry.file, []).append(entry)
    return groups
