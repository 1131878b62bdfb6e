"""What memory already holds about a batch: shown to the model, and checked against what it proposes."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from itertools import chain, zip_longest
from pathlib import Path

from webui.calendar.calendar import Calendar
from webui.calendar.event import Event
from webui.connect.formats.conventions import LOADED_BY_DSH
from webui.core import files
from webui.core.errors import StorageFault
from webui.learn import material
from webui.learn.likeness import sentences
from webui.learn.progress import read_ledger
from webui.search.index import Index
from webui.search.query import Query
from webui.store.entry import Entry, Layer
from webui.store.screen import current
from webui.store.store import Store
from webui.store.workspaces import Workspace

_NOTES_CHARS, _WORK_CHARS = 10_000, 3000
_LATEST, _RETIRED, _EVENTS = 100, 300, 12
_START_UP_BYTES = 200_000


@dataclass(frozen=True, slots=True)
class Known:
    """The entries are screened. No model is sent the `conventions` of start-up files or the `retired` notes."""

    notes: Sequence[Entry]
    steps: Sequence[Entry]
    logged: Sequence[Entry]
    conventions: Sequence[str]
    retired: Sequence[str]
    events: Sequence[Event] = ()

    @property
    def listing(self) -> str:
        calendar = [replace(event.entry, text=f"{event.clock} {event.title}".strip()) for event in self.events]
        groups = {"Notes": self.notes, "Progress": self.steps, "Calendar": calendar, "Already logged": self.logged}
        return material.listing(groups)


def known_about(
    store: Store, index: Index, workspace: Workspace, texts: Sequence[str], days: Sequence[date], scale: float = 1
) -> Known:
    """`scale` shrinks it for a small model. Raises when the project's notes cannot be read, before a call is spent."""
    store.read(workspace.shelf.notes)
    shelves = store.shelves_for(workspace)
    notes = {entry.id: entry for entry in store.readable(file for shelf in shelves for file in shelf.note_files())}
    live = [entry for entry in notes.values() if not entry.marks.trust.retired]
    latest = sorted(live, key=lambda entry: (entry.day or date.min, entry.line), reverse=True)[:_LATEST]
    alike: list[list[Entry]] = []
    if material.size_of(live) > _NOTES_CHARS * scale or len(live) > _LATEST:
        names = tuple(shelf.name for shelf in shelves)
        for text in texts:
            hits = index.search(Query(text, store.today(), names, layers=(Layer.NOTES,), limit=5))
            alike.append([notes[hit.entry.id] for hit in hits if hit.entry.id in notes])
    ranked = chain(filter(None, chain.from_iterable(zip_longest(*alike))), latest)
    ledger = read_ledger(store, workspace)
    logged = [entry for day in sorted(set(days)) for entry in store.read(workspace.shelf.log(day))]
    return Known(
        _first(ranked, _NOTES_CHARS * scale),
        _first(chain(ledger.doing, ledger.next, ledger.completed[-5:]), _WORK_CHARS * scale),
        _first(reversed(logged), _WORK_CHARS * scale)[::-1],
        list(_conventions(store, workspace)),
        [entry.text for entry in notes.values() if entry.marks.trust.retired][-_RETIRED:],
    )


def events_near(calendar: Calendar | None) -> list[Event]:
    """The open items on either side of today, screened."""
    if calendar is None:
        return []
    with suppress(StorageFault):
        agenda = calendar.agenda(limit=_EVENTS, for_model=True)
        return [*reversed(agenda.overdue), *agenda.coming]
    return []


def _first(entries: Iterator[Entry], chars: float) -> list[Entry]:
    taken: dict[str, Entry] = {}
    for entry in entries:
        if entry.id not in taken and (size := material.size_of([entry])) <= chars and (shown := current(entry)):
            taken[entry.id] = shown
            chars -= size
    return list(taken.values())


def _conventions(store: Store, workspace: Workspace) -> Iterator[str]:
    folders = (store.home.dsh, *([Path(workspace.checkout)] if workspace.checkout else []))
    for path in (folder / name for folder in folders for name in LOADED_BY_DSH):
        with suppress(StorageFault, OSError):
            if path.is_file() and path.stat().st_size <= _START_UP_BYTES:
                text = files.read_text(path)[0]
                yield from dict.fromkeys((*text.splitlines(), *sentences(text)))
