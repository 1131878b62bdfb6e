"""The sources that are linked: a feed of their notes, and a search of their transcripts."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from webui.search.query import Hit, Query
from webui.store.caller import Caller
from webui.store.contribution import Occasion, Section
from webui.store.entry import Entry, MemoryFile
from webui.store.store import Store
from webui.store.workspaces import Workspace


class LinkedNotes:
    def folders(self) -> Sequence[Path]:
        return []

    def files(self) -> Iterable[MemoryFile]:
        return []

    def file_at(self, path: Path) -> MemoryFile | None:
        return None

    def scan(self, file: MemoryFile) -> Sequence[Entry]:
        return []


class Transcripts:
    def search(self, query: Query, caller: Caller) -> list[Hit]:
        return []

    def entry(self, entry_id: str, caller: Caller) -> Entry | None:
        return None


class Connect:
    def __init__(self, store: Store) -> None:
        self.feed = LinkedNotes()
        self.transcripts = Transcripts()

    def start(self) -> None: ...

    def close(self) -> None: ...

    def purge(self) -> None:
        """Called after an erasure."""

    def shelves(self, workspace: Workspace) -> Sequence[str]:
        """The linked shelves that join this project's automatic recall."""
        return []

    def briefing(self, occasion: Occasion) -> Sequence[Section]:
        return []

    def news(self, occasion: Occasion) -> Sequence[Section]:
        return []
