"""The journal of every change, and what each file last held, so that a change can be undone or noticed."""

import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from difflib import SequenceMatcher
from functools import cache
from pathlib import Path

from pydantic import TypeAdapter

from webui.core import files
from webui.core.clock import Clock, local_time
from webui.core.database import Database, slots
from webui.store.entry import Actor, Author, Entry, Layer, MemoryFile, Scope, new_id
from webui.store.screen import masked

_SCHEMA = """
CREATE TABLE IF NOT EXISTS journal (
    number INTEGER PRIMARY KEY, batch TEXT, at REAL, actor TEXT, session TEXT,
    shelf TEXT, layer TEXT, entry TEXT, before BLOB, after BLOB);
CREATE INDEX IF NOT EXISTS journal_entry ON journal (entry);
CREATE INDEX IF NOT EXISTS journal_batch ON journal (batch);
CREATE INDEX IF NOT EXISTS journal_shelf ON journal (shelf, layer, number);
CREATE INDEX IF NOT EXISTS journal_time ON journal (shelf, layer, at);
CREATE TABLE IF NOT EXISTS files (path TEXT PRIMARY KEY, stamp TEXT, number INTEGER);
CREATE INDEX IF NOT EXISTS files_number ON files (number);
CREATE TABLE IF NOT EXISTS known (path TEXT, entry TEXT, data BLOB, PRIMARY KEY (path, entry));
CREATE TABLE IF NOT EXISTS lost (entry TEXT PRIMARY KEY, shelf TEXT, at REAL, reason TEXT, data BLOB);
"""
# Above this many, telling an edited line from a removed one is not worth comparing every pair.
_PAIRS = 2500

Pair = tuple[Entry | None, Entry | None]


@dataclass(frozen=True, slots=True)
class Step:
    """One entry's part in a change. `before` is None when it was added, and `after` when it was removed."""

    number: int
    batch: str
    at: datetime
    author: Author
    before: Entry | None
    after: Entry | None

    @property
    def entry(self) -> Entry:
        entry = self.after or self.before
        assert entry is not None
        return entry


class History:
    def __init__(self, folder: Path, clock: Clock) -> None:
        self._database = Database(folder / "history.db", _SCHEMA)
        self._clock = clock

    @contextmanager
    def recording(
        self, file: MemoryFile, stamp: str, before: Sequence[Entry], after: Sequence[Entry], author: Author, batch: str
    ) -> Iterator[None]:
        """Wraps the replacing of a file, so that no process sees the new file without its record."""
        with self._database.transaction() as connection:
            self._observe(connection, file, stamp, before)
            pairs = _differences(before, after)
            self._journal(connection, file, pairs, author, batch)
            self._remember(connection, file, pairs)
            yield
            self._touch(connection, file.path, files.stamp(file.path))

    def observe(self, file: MemoryFile, stamp: str, entries: Sequence[Entry], *, start: bool) -> bool:
        """Notes what an editor did to a file that we follow, or `start`s following it. True if entries vanished."""
        rows = self._database.query("SELECT stamp FROM files WHERE path = ?", (str(file.path),))
        recorded = rows[0][0] if rows else None
        if recorded == stamp or (recorded is None and not start):
            return False
        with self._database.transaction() as connection:
            return files.stamp(file.path) == stamp and self._observe(connection, file, stamp, entries)

    def touch(self, paths: Iterable[Path]) -> None:
        """Tells every process's index to look at these files before its next search."""
        with self._database.transaction() as connection:
            for path in paths:
                self._touch(connection, path, None)

    def touched_since(self, number: int) -> tuple[int, list[Path]]:
        rows = self._database.query("SELECT number, path FROM files WHERE number > ? ORDER BY number", (number,))
        return rows[-1][0] if rows else number, [Path(row[1]) for row in rows]

    def latest(self) -> int:
        return int(self._database.query("SELECT coalesce(max(number), 0) FROM journal")[0][0])

    def of_entry(self, entry_id: str, limit: int = 50) -> list[Step]:
        return self._steps("entry = ? ORDER BY number DESC LIMIT ?", (entry_id, limit))

    def of_batch(self, batch: str) -> list[Step]:
        return self._steps("batch = ? ORDER BY number", (batch,))

    def recent(
        self,
        shelves: Sequence[str],
        layers: Sequence[Layer] = tuple(Layer),
        *,
        after: int = 0,
        since: datetime | None = None,
        limit: int = 200,
    ) -> list[Step]:
        """Newest first. `after` is a step's number."""
        places = f"shelf IN ({slots(shelves)}) AND layer IN ({slots(layers)})"
        values = (*shelves, *layers, after, since.timestamp() if since else 0, limit)
        # A unary plus keeps SQLite off that column's index, so it walks only the steps that are asked for.
        recent = "+number > ? AND at >= ?" if since else "number > ? AND +at >= ?"
        return self._steps(f"{places} AND {recent} ORDER BY +number DESC LIMIT ?", values)

    def keep_lost(self, entries: Iterable[Entry], reason: str) -> None:
        with self._database.transaction() as connection:
            self._keep_lost(connection, entries, reason)

    def lost(self, shelves: Sequence[str]) -> list[tuple[Entry | None, str, str, datetime]]:
        """Each with its id, reason and time. The entry is None once it is dismissed."""
        rows = self._database.query(
            f"SELECT data, entry, reason, at FROM lost WHERE shelf IN ({slots(shelves)}) ORDER BY at DESC",
            shelves,
        )
        return [(_load(data), entry, reason, local_time(at)) for data, entry, reason, at in rows]

    def dismiss(self, entry: Entry) -> None:
        self._database.query("INSERT OR REPLACE INTO lost VALUES (?, ?, 0, '', NULL)", (entry.id, entry.file.shelf))

    def purge(self, ids: Iterable[str]) -> None:
        """Drops every record of these entries' text."""
        with self._database.transaction() as connection:
            for entry_id in ids:
                for table in ("journal", "known", "lost"):
                    connection.execute(f"DELETE FROM {table} WHERE entry = ?", (entry_id,))
        self._database.scrub()

    def close(self) -> None:
        self._database.close()

    def _observe(self, connection: sqlite3.Connection, file: MemoryFile, stamp: str, entries: Sequence[Entry]) -> bool:
        path = str(file.path)
        row = connection.execute("SELECT stamp FROM files WHERE path = ?", (path,)).fetchone()
        recorded = row[0] if row else None
        if recorded == stamp:
            return False
        rows = connection.execute("SELECT data FROM known WHERE path = ?", (path,))
        known = [entry for row in rows if (entry := _load(row[0]))]
        pairs = _differences(known, [masked(entry) for entry in entries if not entry.hidden])
        self._remember(connection, file, pairs)
        connection.execute(
            "INSERT INTO files VALUES (?, ?, 0) ON CONFLICT DO UPDATE SET stamp = excluded.stamp", (path, stamp)
        )
        # A team's new entry comes as a new file, and open sessions hear of a new rule from the journal.
        if recorded is None and not (file.scope is Scope.TEAM and len(entries) == 1):
            return False
        hidden = {entry.id for entry in entries if entry.hidden}
        pairs = _match_edits([(old, new) for old, new in pairs if not (old and old.id in hidden)])
        self._journal(connection, file, pairs, Author(Actor.OUTSIDE), new_id())
        # Switching branches adds and removes the team's files, and git has them.
        vanished = [old for old, new in pairs if old and not new and file.scope is not Scope.TEAM]
        self._keep_lost(connection, vanished, "vanished")
        return bool(vanished)

    def _journal(
        self, connection: sqlite3.Connection, file: MemoryFile, pairs: Sequence[Pair], author: Author, batch: str
    ) -> None:
        first, now = _next_number(connection, "journal"), self._clock.now().timestamp()
        common = (batch, now, author.actor, author.session, file.shelf, file.layer)
        connection.executemany(
            "INSERT INTO journal VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            [
                (first + at, *common, entry.id, _dump(old), _dump(new))
                for at, (old, new) in enumerate(pairs)
                if (entry := new or old)
            ],
        )

    def _remember(self, connection: sqlite3.Connection, file: MemoryFile, pairs: Sequence[Pair]) -> None:
        path = str(file.path)
        connection.executemany(
            "DELETE FROM known WHERE path = ? AND entry = ?", [(path, old.id) for old, _ in pairs if old]
        )
        arrivals = [new for _, new in pairs if new and not new.hidden]
        connection.executemany(
            "INSERT OR REPLACE INTO known VALUES (?, ?, ?)", [(path, new.id, _dump(masked(new))) for new in arrivals]
        )
        connection.executemany("DELETE FROM lost WHERE entry = ?", [(new.id,) for new in arrivals])

    def _keep_lost(self, connection: sqlite3.Connection, entries: Iterable[Entry], reason: str) -> None:
        now = self._clock.now().timestamp()
        connection.executemany(
            "INSERT OR REPLACE INTO lost VALUES (?, ?, ?, ?, ?)",
            [(entry.id, entry.file.shelf, now, reason, _dump(entry)) for entry in entries],
        )

    def _touch(self, connection: sqlite3.Connection, path: Path, stamp: str | None) -> None:
        connection.execute(
            "INSERT INTO files VALUES (?, ?, ?) ON CONFLICT DO UPDATE"
            " SET stamp = coalesce(excluded.stamp, stamp), number = excluded.number",
            (str(path), stamp, _next_number(connection, "files")),
        )

    def _steps(self, condition: str, values: Sequence[object]) -> list[Step]:
        rows = self._database.query(
            f"SELECT number, batch, at, actor, session, before, after FROM journal WHERE {condition}", values
        )
        return [
            Step(number, batch, local_time(at), Author(Actor(actor), session), _load(before), _load(after))
            for number, batch, at, actor, session, before, after in rows
        ]


def _next_number(connection: sqlite3.Connection, table: str) -> int:
    # Counting from the time keeps the numbers rising even when a damaged journal starts afresh.
    highest: int = connection.execute(f"SELECT coalesce(max(number), 0) FROM {table}").fetchone()[0]
    return max(highest + 1, time.time_ns() // 1000)


def _differences(before: Sequence[Entry], after: Sequence[Entry]) -> list[Pair]:
    if before and len(after) > len(before) and after[len(before) - 1] is before[-1]:
        return [(None, entry) for entry in after[len(before) :]]
    old = {entry.id: entry for entry in before}
    changed: list[Pair] = [(was, new) for new in after if (was := old.pop(new.id, None)) is not new and was != new]
    return [*((entry, None) for entry in old.values()), *changed]


def _match_edits(pairs: list[Pair]) -> list[Pair]:
    """A typed line's id is a hash of its text, so editing it looks like one removal and one addition."""
    gone = [old for old, new in pairs if old and not new]
    come = [new for old, new in pairs if new and not old]
    matched: list[Pair] = [(old, new) for old, new in pairs if old and new]
    is_few = len(gone) * len(come) <= _PAIRS
    by_text = {new.text: new for new in come}
    waiting = {new.id: new for new in come}
    for old in gone:
        best = by_text.pop(old.text, None)
        if best is None and is_few and waiting:
            ratio, best = max(((_likeness(old, new), new) for new in waiting.values()), key=lambda pair: pair[0])
            best = best if ratio > 0.6 else None
        matched.append((old, waiting.pop(best.id, None) if best else None))
    return [*matched, *((None, new) for new in waiting.values())]


def _likeness(old: Entry, new: Entry) -> float:
    return SequenceMatcher(None, old.text[:300], new.text[:300]).ratio()


@cache
def _adapter() -> TypeAdapter[Entry]:
    return TypeAdapter(Entry)


def _dump(entry: Entry | None) -> bytes | None:
    return _adapter().dump_json(entry, exclude_defaults=True) if entry else None


def _load(data: bytes | None) -> Entry | None:
    return _adapter().validate_json(data) if data else None
