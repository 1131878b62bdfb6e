"""What an import and a change of folders both need to know when two copies of memory meet."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from webui.store.document import Document
from webui.store.entry import Actor, Draft, Entry, Layer
from webui.store.outline import date_in
from webui.store.ownership import Record, read_record
from webui.store.parser import parse
from webui.store.project_root import distinct_key, identity
from webui.store.store import Store

# The name of a project's folder.
KEY = re.compile(r'default|--[^\\/:*?"<>|\x00-\x1f]*')
_CHECKBOX = re.compile(r"\[[ xX]\] ")

Substance = tuple[Layer, date | None, str, str]


def substance(entry: Entry) -> Substance:
    """Equal for two entries of one shelf that say the same, whatever their ids and marks."""
    layer = entry.file.layer
    if layer is Layer.CALENDAR:
        return layer, entry.day, "", _CHECKBOX.sub("", entry.text, 1)
    return layer, entry.file.day, entry.time, f"{entry.topic}\n{entry.text}" if entry.pointer else entry.text


@dataclass(frozen=True, slots=True)
class Past:
    """`forgotten` ids were removed on purpose. `reworded` leads from an earlier wording to the id that it has now."""

    forgotten: set[str]
    reworded: dict[Substance, str]


def past_of(store: Store, shelf: str) -> Past:
    """What merely vanished from a file is not forgotten: bringing that back is what a backup is for."""
    past = Past(set(), {})
    for step in reversed(store.history.recent([shelf], limit=-1)):
        if step.after is None and step.author.actor is not Actor.OUTSIDE:
            past.forgotten.add(step.entry.id)
        elif step.after is not None:
            past.forgotten.discard(step.after.id)
            if step.before is not None and step.before.text != step.after.text:
                past.reworded[substance(step.before)] = step.after.id
    return past


def add_keeping_dates(document: Document, drafts: Sequence[Draft]) -> None:
    """At the end of a file an undated note would take the last section's date, so it goes above the first."""
    undated = [draft for draft in drafts if draft.day is None]
    if undated and document.file.layer is Layer.NOTES and document.parsed.tail.day and _put_above(document, undated):
        drafts = [draft for draft in drafts if draft.day]
    if drafts:
        document.put(drafts)


def _put_above(document: Document, drafts: Sequence[Draft]) -> bool:
    file, lines = document.file, list(map(str.__add__, document.lines, document.parsed.endings))
    first = next((at for at, line in enumerate(lines) if line.startswith("#") and date_in(line)[0]), 0)
    head = Document(file, text := "".join(lines[:first]), parse(text, file))
    added = head.put(drafts)
    parsed = parse(text := head.text + "".join(lines[first:]), file)
    if is_faithful := set(parsed.entries) == {*document.entries, *added}:
        document.text, document.parsed = text, parsed
    return is_faithful


def folder_key(root: Path, key: str, record: Record | None) -> str:
    """Keys are lossy, so under another root the same one can belong to another project."""
    if record is None:
        return key
    distinct = distinct_key(record.path)
    there = read_record(root / key)
    is_taken = there is not None and identity(there.path) != identity(record.path)
    return distinct if is_taken or (root / distinct).exists() else key
