"""Copies chosen memories into our own files, and takes them back."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import StrEnum

from webui.connect.sources import Found, Memo, Source
from webui.core.errors import Refusal, StorageFault
from webui.core.masking import mask
from webui.store import repository, revising
from webui.store.entry import PERSON, Actor, Author, Draft, Entry, Layer, MemoryFile, Trust, hashed_id, new_id
from webui.store.saving import prepared, save
from webui.store.store import Store

IMPORT = Author(Actor.IMPORT)
KEPT_TAG = "edited-import"
# The attribute that holds a hash of the text as it was imported.
_IMPORTED = "imported"


class State(StrEnum):
    NEW = "new"
    IMPORTED = "imported"
    EDITED = "edited"
    # Edited, and then unticked.
    KEPT = "kept"
    # The same words were in memory already.
    PRESENT = "present"
    # Superseded, disputed or erased here.
    RETIRED = "retired"


@dataclass(frozen=True, slots=True)
class Offer:
    """`text` is the memo's, masked."""

    id: str
    text: str
    found: Found
    memo: Memo
    state: State
    entry: Entry | None = None

    @property
    def ticked(self) -> bool:
        return self.state in (State.IMPORTED, State.EDITED)

    @property
    def fixed(self) -> bool:
        return self.state in (State.PRESENT, State.RETIRED)


@dataclass(slots=True)
class Outcome:
    batch: str = field(default_factory=new_id)
    added: int = 0
    removed: int = 0
    kept: int = 0
    refused: list[tuple[Offer, Refusal]] = field(default_factory=list)


def offers(store: Store, source: Source) -> list[Offer]:
    """The memories of a source, each with what has become of it here. A file that cannot be read offers none."""
    if not source.format.importable or source.unplaced:
        raise Refusal("connect.not_importable")
    entries = list(store.readable(_own_files(store, source)))
    by_id, by_text = {entry.id: entry for entry in entries}, {entry.text: entry for entry in entries}
    found_offers = {}
    for found in source.files:
        with suppress(StorageFault):
            for memo in source.memos(found):
                entry_id, text = source.id_of(found, memo), mask(memo.text)
                entry = by_id.get(entry_id) or by_text.get(text)
                state = _state(entry, entry_id) if entry else State.NEW
                if entry is None and (store.withheld.holds_id(entry_id) or store.withheld.holds_erased(text)):
                    state = State.RETIRED
                found_offers[entry_id] = Offer(entry_id, text, found, memo, state, entry)
    return list(found_offers.values())


def choose(store: Store, source: Source, ticked: Collection[str], unticked: Collection[str]) -> Outcome:
    """Imports and takes back, all in one batch. A memory that the gate refuses stops no other."""
    outcome, everything = Outcome(), offers(store, source)
    _add(store, source, [offer for offer in everything if offer.id in ticked and offer.state is State.NEW], outcome)
    for offer in everything:
        if (entry := offer.entry) is None:
            continue
        tags = tuple(tag for tag in entry.marks.tags if tag != KEPT_TAG)
        if offer.id in unticked and offer.state is State.IMPORTED:
            revising.forget(store, [entry], PERSON, outcome.batch)
            outcome.removed += 1
        elif offer.id in unticked and offer.state is State.EDITED:
            revising.mark(store, [entry], PERSON, outcome.batch, tags=(KEPT_TAG, *tags))
            outcome.kept += 1
        elif offer.id in ticked and offer.state is State.KEPT:
            revising.mark(store, [entry], PERSON, outcome.batch, tags=tags)
            outcome.added += 1
    return outcome


def _add(store: Store, source: Source, chosen: Sequence[Offer], outcome: Outcome) -> None:
    shelf = store.workspaces.resolve(source.project).shelf if source.project else store.layout.user
    # What a clone brought is the team's word, and cannot pin itself.
    is_cloned = bool(chosen) and source.in_repository and repository.tracks(source.project, str(chosen[0].found.folder))
    drafts: dict[MemoryFile, list[Draft]] = {}
    for offer in sorted(chosen, key=lambda offer: str(offer.memo.day) if offer.memo.layer is Layer.NOTES else ""):
        memo, file = offer.memo, shelf.progress if offer.memo.layer is Layer.PROGRESS else shelf.notes
        # A title becomes a search key: as a heading, one such as "Token refresh" would hide the entry.
        topic, keys = (memo.topic, ()) if memo.layer is Layer.PROGRESS else ("", (memo.topic,))
        marks = replace(
            memo.marks,
            pinned=memo.marks.pinned and not is_cloned,
            keys=(*keys, *memo.marks.keys),
            origin=f"{source.format.id}/{offer.found.path.name}",
        )
        try:
            draft = prepared(store, file, Draft(memo.text, marks, memo.quote, memo.day, "", topic, offer.id), IMPORT)
        except Refusal as refusal:
            outcome.refused.append((offer, refusal))
            continue
        marks = replace(draft.marks, other=(*draft.marks.other, (_IMPORTED, hashed_id(draft.text))))
        drafts.setdefault(file, []).append(replace(draft, marks=marks))
    for file, group in drafts.items():
        outcome.added += sum(not saved.repeat for saved in save(store, file, group, IMPORT, outcome.batch))


def _state(entry: Entry, entry_id: str) -> State:
    if entry.marks.trust in (Trust.SUPERSEDED, Trust.DISPUTED):
        return State.RETIRED
    if entry.id != entry_id:
        return State.PRESENT
    if KEPT_TAG in entry.marks.tags:
        return State.KEPT
    return State.IMPORTED if dict(entry.marks.other).get(_IMPORTED) == hashed_id(entry.text) else State.EDITED


def _own_files(store: Store, source: Source) -> Iterator[MemoryFile]:
    """Where an import can be by now."""
    shelves = store.workspaces.resolve(source.project).shelves if source.project else ()
    for shelf in (store.layout.user, *shelves):
        yield from shelf.note_files()
        yield from () if shelf.loose else (shelf.archive, shelf.progress)
