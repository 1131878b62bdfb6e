"""How an entry is put to a model: `- [id date labels] text`."""

import re

from webui.core.text import shorten
from webui.store.contribution import Item, Why
from webui.store.entry import Entry, Layer, Scope, Trust

_FRAME = re.compile(r"<(?=/?(?:memory|system-reminder)\b)", re.IGNORECASE)
# Where a line such as "port 8081" means little without its heading.
_TOPICAL = (Layer.NOTES, Layer.HANDOFF)


def label_of(entry: Entry, *extra: str) -> str:
    marks = entry.marks
    words = (
        str(entry.day or ""),
        entry.time if entry.file.layer is Layer.LOG else "",
        *extra,
        f"on {shorten(entry.topic, 30)}" if entry.topic and entry.file.layer in _TOPICAL else "",
        "team" if entry.file.scope is Scope.TEAM else "",
        f"from {marks.origin or entry.file.path.name}" if entry.file.scope is Scope.LINKED else "",
        "outside" if marks.outside else "",
        f"in {marks.area}/" if marks.area else "",
        f"history, replaced by {marks.replaced_by or 'a later version'}" if marks.trust is Trust.SUPERSEDED else "",
    )
    return " ".join(filter(None, words))


def item_of(entry: Entry, why: Why = Why.BRIEFING, *extra: str, chars: int | None = None) -> Item:
    """`entry` is screened. Past `chars` its text is cut, and says how to get the rest."""
    text = entry.text
    if chars is not None and len(text) > chars:
        text = f"{shorten(text, chars)} (cut; memory_read has it whole)"
    return Item(entry.id, text, label_of(entry, *extra), why, entry)


def line_of(item: Item) -> str:
    """Later lines are indented, so no text can pass for a heading, another entry or the end of the note."""
    lead = " ".join(f"{item.id} {item.label}".replace("]", ")").split())
    return _FRAME.sub(r"<\\", f"- [{lead}] {item.text}").replace("\n", "\n  ")
