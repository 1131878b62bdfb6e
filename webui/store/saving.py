"""Adding entries: dated, judged by their origin, and never twice."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from webui.core.errors import Refusal
from webui.core.masking import MARKER
from webui.store import gate
from webui.store.document import Document
from webui.store.entry import Actor, Author, Draft, Entry, Layer, MemoryFile, Scope, Trust, new_id
from webui.store.shelf import Shelf
from webui.store.store import Store
from webui.store.trust import judged


@dataclass(frozen=True, slots=True)
class Saved:
    """For a `repeat`, `entry` is the one that was already there. `masked` says that a secret was left out."""

    entry: Entry
    repeat: bool = False
    masked: bool = False


def save(store: Store, file: MemoryFile, drafts: Sequence[Draft], author: Author, batch: str = "") -> list[Saved]:
    """One result for each draft. If the gate refuses one of them, none is written."""
    ready = [prepared(store, file, draft, author) for draft in drafts]
    results = store.apply(file, author, batch, lambda document: _add(document, ready, author))
    return [
        replace(saved, masked=saved.entry.text.count(MARKER) > given.text.count(MARKER))
        for saved, given in zip(results, drafts, strict=True)
    ]


def _add(document: Document, drafts: Sequence[Draft], author: Author) -> list[Saved]:
    given = {draft.text: draft for draft in drafts}
    present = {e.text: e for e in document.entries if e.text in given and _counts(e, given[e.text], author)}
    fresh = {draft.text: draft for draft in reversed(drafts) if draft.text not in present}
    present.update((entry.text, entry) for entry in document.add(d for d in drafts if fresh.get(d.text) is d))
    approved = {new.id: new for draft in drafts if (new := _confirmed(present[draft.text], draft, author))}
    if approved:
        document.change(approved)
        present.update((entry.text, entry) for entry in map(document.get, approved))
    return [Saved(present[draft.text], repeat=fresh.get(draft.text) is not draft) for draft in drafts]


def _confirmed(entry: Entry, draft: Draft, author: Author) -> Draft | None:
    """Saying an entry again approves or verifies it, when the one who says it is trusted."""
    trust, is_person = draft.marks.trust, author.actor is Actor.PERSON
    if entry.marks.trust is Trust.HELD and not trust.retired and (is_person or draft.quote):
        return replace(Draft.of(entry), marks=draft.marks, quote=draft.quote)
    if entry.marks.trust is Trust.CANDIDATE and trust is Trust.VERIFIED and is_person:
        return replace(Draft.of(entry), marks=replace(entry.marks, trust=trust))
    return None


def save_note(store: Store, shelf: Shelf, draft: Draft, author: Author, batch: str = "") -> Saved:
    if not shelf.loose:
        return save(store, shelf.notes, [draft], author, batch)[0]
    text = gate.admit_text(draft.text)
    same = (e for e in store.readable(shelf.note_files()) if e.text == text and _counts(e, draft, author))
    file = next((entry.file for entry in same), None)
    draft = replace(draft, id=draft.id or new_id())
    return save(store, file or shelf.single(draft.id), [draft], author, batch)[0]


def prepared(store: Store, file: MemoryFile, draft: Draft, author: Author) -> Draft:
    """The draft as it would be written."""
    settings = store.settings.current()
    if file.scope is Scope.USER and file.layer is Layer.NOTES and not settings.user_memory_enabled:
        raise Refusal("store.user_memory_off")
    draft = judged(gate.admit(draft), file.layer, author, settings)
    if file.layer is Layer.LOG and not draft.time:
        draft = replace(draft, time=f"{store.clock.now():%H:%M}")
    if file.scope is Scope.TEAM:
        draft = for_the_team(draft)
    return replace(draft, day=file.day or draft.day or store.today())


def for_the_team(draft: Draft) -> Draft:
    """The user's own words and marks stay out of a repository, and so does anything unreviewed."""
    if draft.marks.trust is Trust.HELD or draft.hidden:
        raise Refusal("store.not_for_team")
    trust = Trust.CANDIDATE if draft.marks.trust is Trust.VERIFIED else draft.marks.trust
    return replace(draft, quote="", marks=replace(draft.marks, trust=trust, pinned=False, origin=""))


def _counts(entry: Entry, draft: Draft, author: Author) -> bool:
    """Whether an entry with the same text makes a new one needless. What a person disputed only they bring back."""
    if entry.marks.trust is Trust.DISPUTED:
        return author.actor is not Actor.PERSON
    is_elsewhere = entry.marks.area not in ("", draft.marks.area) and draft.marks.area
    return entry.marks.trust is not Trust.SUPERSEDED and not is_elsewhere
