"""The sections that a session starts with, each with its most important entries first."""

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from itertools import islice

from webui.core.text import shorten
from webui.recall.shortlist import Shortlist
from webui.recall.wording import item_of
from webui.store.contribution import Section, Why
from webui.store.entry import Entry, MemoryFile, Trust
from webui.store.screen import current
from webui.store.store import Store
from webui.store.workspaces import Workspace

_LESSONS = re.compile(r"lesson|learn|problem|教训|经验|问题|收获", re.IGNORECASE)
_COMPLETED = re.compile(r"complete|done|完成", re.IGNORECASE)
# No line of a note is shorter, which bounds how many entries a budget can hold.
_SHORTEST_LINE = 30


def note_sections(
    shortlists: Sequence[Shortlist], relevant: Sequence[str], used: Mapping[str, date], budget: int
) -> list[Section]:
    """Rules and notes, by priority: pinned, verified, relevant to the message, then recently written or used."""
    most = budget // _SHORTEST_LINE + 1
    relevance = {entry_id: len(relevant) - at for at, entry_id in enumerate(relevant)}
    pool: dict[str, Entry] = {}
    for shortlist in shortlists:
        wanted = filter(None, map(shortlist.loaded.by_id.get, (*relevant, *used)))
        for entry in (*shortlist.rules[:most], *shortlist.notes[:most], *wanted):
            if not entry.marks.area:
                pool.setdefault(entry.id, entry)

    def priority(entry: Entry) -> tuple[bool, bool, int, date, int]:
        day = max(entry.day or date.min, used.get(entry.id, date.min))
        return entry.marks.pinned, entry.marks.trust is Trust.VERIFIED, relevance.get(entry.id, 0), day, entry.line

    ranked = sorted(pool.values(), key=priority, reverse=True)
    rules = sum(len(shortlist.rules) for shortlist in shortlists)
    notes = sum(len(shortlist.notes) + shortlist.faded for shortlist in shortlists)
    return [
        _section("Rules", (entry for entry in ranked if entry.is_rule), rules, most, share=8),
        _section("Notes", (entry for entry in ranked if not entry.is_rule), notes, most, share=4),
    ]


def work_sections(store: Store, workspace: Workspace, days: int, budget: int) -> list[Section]:
    """Progress, the latest logs and the last reflection's lessons."""
    most = budget // _SHORTEST_LINE + 1
    ledger = list(store.readable(shelf.progress for shelf in workspace.private))
    done = [entry for entry in ledger if _COMPLETED.search(entry.topic)]
    steps = [entry for entry in ledger if not _COMPLETED.search(entry.topic)][:most] + done[::-1][:3]
    progress = [
        item_of(entry, Why.BRIEFING, shorten(entry.topic.lower(), 20)) for entry in filter(None, map(current, steps))
    ]
    today = store.clock.now().date()
    logs = _latest((shelf.logs() for shelf in workspace.private), days, today)
    lines = [entry for file in logs for entry in reversed(list(store.readable([file])))]
    last = _latest((shelf.reflections() for shelf in workspace.private), 1, today)
    reflection = list(store.readable(last))
    lessons = [entry for entry in reflection if _LESSONS.search(entry.topic)]
    lessons = lessons if any(entry.topic for entry in reflection) else reflection
    return [
        Section("Progress", progress, share=2),
        _section("Latest log, newest first", lines, len(lines), most, share=2),
        _section("Lessons from the last reflection", lessons, len(lessons), most, share=1),
    ]


def _latest(listings: Iterable[Iterable[MemoryFile]], count: int, today: date) -> list[MemoryFile]:
    """A file with a mistyped year would be the latest for ever. Tomorrow's may come from another time zone."""

    def has_come(file: MemoryFile) -> bool:
        return ((file.day or today) - today).days <= 1

    files = (file for listing in listings for file in islice(filter(has_come, listing), count))
    found = sorted(files, key=lambda file: file.day or date.min, reverse=True)
    days = list(dict.fromkeys(file.day for file in found))[:count]
    return [file for file in found if file.day in days]


def _section(title: str, entries: Iterable[Entry], total: int, most: int, share: float) -> Section:
    considered = list(islice(entries, most))
    distinct = {entry.text: entry for entry in reversed(list(filter(None, map(current, considered))))}
    order = {entry.id: at for at, entry in enumerate(considered)}
    items = [item_of(entry) for entry in sorted(distinct.values(), key=lambda entry: order[entry.id])]
    return Section(title, items, share, more=max(0, total - len(considered)))
