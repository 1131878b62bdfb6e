"""What the model wrote, kept with the entries that it read. It stands only while they all do."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from json import dumps, loads
from pathlib import Path
from typing import Generic, TypeVar

from pydantic import BaseModel

from webui.core.clock import local_time
from webui.core.database import Database
from webui.recall.audit import digest
from webui.recall.lookup import Lookup
from webui.store.entry import Entry, Trust
from webui.store.screen import masked
from webui.store.store import Store

T = TypeVar("T", bound=BaseModel)

_SCHEMA = """
CREATE TABLE IF NOT EXISTS written (name TEXT PRIMARY KEY, at REAL, sources TEXT, data TEXT);
CREATE INDEX IF NOT EXISTS written_at ON written (at);
CREATE TABLE IF NOT EXISTS erasures (at REAL);
"""
_KEPT = timedelta(days=30)


@dataclass(frozen=True, slots=True)
class Written(Generic[T]):
    """`sources` are as they stand now, unscreened."""

    value: T
    at: datetime
    sources: dict[str, Entry]

    @property
    def outside(self) -> bool:
        return any(entry.marks.outside for entry in self.sources.values())


class Cache:
    def __init__(self, store: Store, lookup: Lookup) -> None:
        self._database = Database(store.home.data / "insight.db", _SCHEMA)
        self._store = store
        self._lookup = lookup

    def get(self, name: str, shape: type[T]) -> Written[T] | None:
        """None once a source has been reworded, retired or removed: the text may repeat what it said."""
        for at, sources, data in self._database.query("SELECT at, sources, data FROM written WHERE name = ?", (name,)):
            if (standing := self._standing(loads(sources))) is not None:
                return Written(shape.model_validate_json(data), local_time(at), standing)
        return None

    def put(self, name: str, value: BaseModel, sources: Iterable[Entry], erasures: int) -> None:
        """`erasures` is the count from before the sources were read. One during the call voids its result."""
        places: dict[str, list[tuple[str, str]]] = {}
        for entry in sources:
            places.setdefault(str(entry.file.path), []).append((entry.id, _mark(entry)))
        now = self._store.clock.now()
        with self._database.transaction() as connection:
            if self.erasures() == erasures:
                connection.execute("DELETE FROM written WHERE at < ?", ((now - _KEPT).timestamp(),))
                connection.execute(
                    "INSERT OR REPLACE INTO written VALUES (?, ?, ?, ?)",
                    (name, now.timestamp(), dumps(places), value.model_dump_json()),
                )

    def erasures(self) -> int:
        return int(self._database.query("SELECT count(*) FROM erasures")[0][0])

    def erased_since(self, moment: datetime) -> bool:
        return bool(self._database.query("SELECT 1 FROM erasures WHERE at >= ?", (moment.timestamp(),)))

    def purge(self) -> None:
        """Drops everything, because a paraphrase of erased text cannot be recognised."""
        with self._database.transaction() as connection:
            connection.execute("DELETE FROM written")
            connection.execute("INSERT INTO erasures VALUES (?)", (self._store.clock.now().timestamp(),))
        self._database.scrub()

    def close(self) -> None:
        self._database.close()

    def _standing(self, places: dict[str, Sequence[tuple[str, str]]]) -> dict[str, Entry] | None:
        found = {}
        for path, marks in places.items():
            file = self._lookup.at(Path(path))
            for entry_id, mark in marks:
                entry = file and self._lookup.in_file(file, entry_id)
                if not entry or entry.marks.trust in (Trust.HELD, Trust.DISPUTED) or entry.hidden:
                    return None
                if _mark(entry) != mark and _mark(masked(entry)) != mark:
                    return None
                found[entry_id] = entry
        return found


def _mark(entry: Entry) -> str:
    return f"{digest(entry)} {entry.marks.trust.retired}"
