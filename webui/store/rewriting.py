"""Replacing a whole file: by a model, which keeps all that it was not shown, or by a person in the file editor."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from webui.core.errors import Conflict, Refusal
from webui.store import gate, revising
from webui.store.entry import Author, Draft, Entry, Marks, MemoryFile, Trust, hashed_id, new_id
from webui.store.parser import parse
from webui.store.saving import save
from webui.store.screen import current
from webui.store.store import Store

# What `memory_read` puts before each entry, which a model copies back.
_LABEL = re.compile(r"\[([a-z0-9]{10})( \d{4}-\d\d-\d\d)?(?: [^\]\n]{0,200})?\] ")


@dataclass(frozen=True, slots=True)
class Rewrite:
    added: int
    archived: tuple[str, ...]
    # Left out of the new text, and kept all the same.
    kept: int


def rewrite(
    store: Store,
    file: MemoryFile,
    text: str,
    author: Author,
    was_shown: Callable[[Entry], bool],
    beside: Sequence[Entry] = (),
) -> Rewrite:
    """Entries that the text repeats stay as they are. Those that it drops go to the archive as history.

    `beside` are the entries of other files that the model reads along with this one. They are not copied in.
    """
    gate.check_size(text, gate.MAX_REPLACE_CHARS)
    if author.exposed:
        raise Refusal("store.exposed_cannot_forget")
    by_id = {entry.id: entry for entry in (*beside, *store.read(file))}
    drafts = [_draft(entry, by_id) for entry in parse(gate.clean(text), file).entries]
    if not drafts:
        raise Refusal("store.empty")
    wanted = {draft.text for draft in drafts}
    live = [entry for entry in store.read(file) if entry.marks.trust is not Trust.SUPERSEDED]
    visible = {entry.id: shown.text for entry in live if (shown := current(entry))}
    dropped = [entry for entry in live if entry.text not in wanted and visible.get(entry.id) not in wanted]
    leaving = [e for e in dropped if not e.protected and visible.get(e.id) == e.text and was_shown(e)]
    others = (shown.text for shown in map(current, beside) if shown)
    batch, known = new_id(), {*visible.values(), *(entry.text for entry in live), *others}
    saved = save(store, file, [draft for draft in drafts if draft.text not in known], author, batch)
    revising.archive(store, leaving, author, batch, replaced_by="")
    return Rewrite(sum(not each.repeat for each in saved), tuple(e.id for e in leaving), len(dropped) - len(leaving))


def revision_of(text: str) -> str:
    return hashed_id(text)


def save_text(store: Store, file: MemoryFile, text: str, revision: str | None, author: Author) -> str:
    """Saves a whole file's text, unless it has changed since `revision_of` what was loaded. Returns the batch."""
    batch = new_id()
    with store.edit(file, author, batch) as document:
        if revision is not None and revision != revision_of(document.text):
            raise Conflict("store.changed_meanwhile", path=file.path)
        document.set_text(text)
    return batch


def _draft(entry: Entry, by_id: Mapping[str, Entry]) -> Draft:
    """A reworded entry that still has its label keeps what was known about it. "[production]" is no label."""
    draft = replace(Draft.of(entry), marks=Marks(kind=entry.marks.kind), quote="", id="")
    label = _LABEL.match(entry.text)
    if label is None or not (label[1] in by_id or label[2]):
        return draft
    old = by_id[label[1]].marks if label[1] in by_id else draft.marks
    marks = Marks(kind=old.kind, outside=old.outside, area=old.area, keys=old.keys, tags=old.tags)
    return replace(draft, text=entry.text[label.end() :], marks=marks)
