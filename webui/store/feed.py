"""What the index needs from anything that holds entries."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Protocol

from webui.store.entry import Entry, MemoryFile


class Feed(Protocol):
    def folders(self) -> Sequence[Path]:
        """The folders to watch, with all below them. They may not exist yet, and they change with the settings."""

    def files(self) -> Iterable[MemoryFile]:
        """Every file there is now, the most important first."""

    def file_at(self, path: Path) -> MemoryFile | None:
        """What `path` is to this feed, whether or not it exists."""

    def scan(self, file: MemoryFile) -> Sequence[Entry]:
        """The entries of a file that is new or changed, unmasked; none if it is gone. Raises StorageFault."""
