"""A project's notes in the order shown, sorted and filtered once for each version of their files."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property, lru_cache

from webui.core import files
from webui.core.errors import StorageFault
from webui.store.entry import Entry, MemoryFile, Trust
from webui.store.store import Store

TRUSTS = ("", "pinned", *Trust, "archived")


@dataclass(frozen=True, slots=True)
class Filter:
    """An empty field lets all through, except that superseded notes show only when asked for."""

    scope: str = ""
    kind: str = ""
    trust: str = ""
    area: str = ""
    text: str = ""

    @property
    def needs_archive(self) -> bool:
        return self.trust in ("archived", Trust.SUPERSEDED)

    def admits(self, entry: Entry) -> bool:
        marks = entry.marks
        return (
            self.scope in ("", entry.file.scope)
            and self.kind in ("", marks.kind or ("rule" if entry.is_rule else "none"))
            and self.area in ("", marks.area)
            and self._trusts(entry)
            and (not self.text or self._mentions(entry))
        )

    def _trusts(self, entry: Entry) -> bool:
        if self.trust == "pinned":
            return entry.marks.pinned
        if self.trust == "archived":
            return entry.file.archived
        return entry.marks.trust == self.trust if self.trust else entry.marks.trust is not Trust.SUPERSEDED

    def _mentions(self, entry: Entry) -> bool:
        said = " ".join((entry.text, entry.topic, entry.id, *(f"#{tag}" for tag in entry.marks.tags))).casefold()
        return all(word in said for word in self.text.casefold().split())


class Notes:
    def __init__(self, store: Store, wanted: Sequence[MemoryFile]) -> None:
        self.unreadable: list[StorageFault] = []
        self.entries: list[Entry] = []
        for file in wanted:
            try:
                self.entries += store.read(file)
            except StorageFault as fault:
                self.unreadable.append(fault)
        self.entries.sort(key=lambda entry: (entry.marks.pinned, entry.day or date.min, entry.line), reverse=True)
        self.matching: Callable[[Filter], Sequence[Entry]] = lru_cache(maxsize=8)(self._matching)

    @cached_property
    def areas(self) -> list[str]:
        return sorted({entry.marks.area for entry in self.entries} - {""})

    def _matching(self, wanted: Filter) -> Sequence[Entry]:
        return list(filter(wanted.admits, self.entries))


def notes_in(store: Store, wanted: Sequence[MemoryFile]) -> Notes:
    notes = _notes(store, tuple(wanted), tuple(files.stamp(file.path) for file in wanted))
    # A change of permissions mends a file without changing its stamp.
    return Notes(store, wanted) if notes.unreadable else notes


@lru_cache(maxsize=4)
def _notes(store: Store, wanted: tuple[MemoryFile, ...], stamps: tuple[str, ...]) -> Notes:
    return Notes(store, wanted)
