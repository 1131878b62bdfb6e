"""The folder that each transcript was made in. It is read once from the file's start, and remembered."""

import threading
from collections.abc import Callable
from pathlib import Path

from webui.core import files
from webui.core.database import Database

_SCHEMA = "CREATE TABLE IF NOT EXISTS heads (path BLOB PRIMARY KEY, stamp TEXT, cwd TEXT);"

# Gives None for a file that is none of the user's conversations, and an empty folder where the file names none.
HeadReader = Callable[[Path], str | None]


class Heads:
    def __init__(self, folder: Path) -> None:
        self._database = Database(folder / "transcript-folders.db", _SCHEMA)
        self._known: dict[bytes, tuple[str, str | None]] | None = None
        self._lock = threading.Lock()

    def cwd(self, path: Path, read: HeadReader) -> str | None:
        """Raises StorageFault."""
        with self._lock:
            if self._known is None:
                self._known = {row[0]: (row[1], row[2]) for row in self._database.query("SELECT * FROM heads")}
            known = self._known
        stamp, cwd = known.get(bytes(path), ("", None))
        if not cwd and stamp != (stamp := files.stamp(path)):
            cwd = read(path)
            known[bytes(path)] = stamp, cwd
            self._database.query("INSERT OR REPLACE INTO heads VALUES (?, ?, ?)", (bytes(path), stamp, cwd))
        return cwd

    def close(self) -> None:
        self._database.close()
