"""What each note to a model held and why, and when each entry was last used."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from json import dumps
from pathlib import Path

from webui.core.clock import local_time
from webui.core.database import Database, slots
from webui.core.events import Change
from webui.core.masking import mask
from webui.core.text import one_line, shorten
from webui.store.contribution import Item, Why
from webui.store.entry import Entry, Layer, hashed_id
from webui.store.screen import current
from webui.store.store import Store

_SCHEMA = """
CREATE TABLE IF NOT EXISTS notes (
    id TEXT UNIQUE, session TEXT, shelf TEXT, at REAL, message TEXT, briefing INTEGER, journal INTEGER, chars INTEGER);
CREATE INDEX IF NOT EXISTS notes_session ON notes (session, at);
CREATE INDEX IF NOT EXISTS notes_at ON notes (at);
CREATE TABLE IF NOT EXISTS given (note TEXT, entry TEXT, why TEXT, text TEXT, path TEXT, digest TEXT);
CREATE INDEX IF NOT EXISTS given_note ON given (note);
CREATE TABLE IF NOT EXISTS usage (entry TEXT PRIMARY KEY, shelf TEXT, given REAL, used REAL, times INTEGER);
CREATE INDEX IF NOT EXISTS usage_shelf ON usage (shelf, used);
CREATE TABLE IF NOT EXISTS seen (session TEXT, entry TEXT, at REAL, PRIMARY KEY (session, entry));
CREATE TABLE IF NOT EXISTS fetched (
    session TEXT, entry TEXT, path TEXT, digest TEXT, at REAL, PRIMARY KEY (session, entry));
"""
_FETCHED = 200
# Only a briefing is sure to give an entry longer than this whole.
NEWS_WHOLE_CHARS = 500
_KEPT = timedelta(days=90)
_LISTED = "(SELECT value FROM json_each(?))"


@dataclass(frozen=True, slots=True)
class Told:
    """The last that a session heard of an entry. `digest` is empty once it was told that the entry is gone."""

    path: Path
    digest: str


@dataclass(frozen=True, slots=True)
class Delivered:
    """What the notes that a model can still see amount to. `followed` also has what tools gave it."""

    briefed: bool
    journal: int
    day: date | None
    told: frozenset[str] = frozenset()
    followed: dict[str, Told] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Given:
    id: str
    why: Why
    text: str


@dataclass(frozen=True, slots=True)
class AuditNote:
    id: str
    at: datetime
    message: str
    chars: int
    entries: tuple[Given, ...]


@dataclass(frozen=True, slots=True)
class Usage:
    """`given` is its last time in any note. `used` is when it was last recalled, read or confirmed."""

    given: datetime | None = None
    used: datetime | None = None
    times: int = 0


def digest(entry: Entry) -> str:
    return hashed_id(entry.text, str(entry.day)) if entry.file.layer is Layer.CALENDAR else hashed_id(entry.text)


class Audit:
    def __init__(self, store: Store) -> None:
        self._database = Database(store.home.data / "audit.db", _SCHEMA)
        self._store = store
        self._pruned: date | None = None

    def record(
        self,
        note: str,
        session: str,
        shelf: str,
        message: str,
        items: Sequence[Item],
        *,
        briefing: bool,
        journal: int,
        chars: int,
    ) -> None:
        now = self._store.clock.now()
        excerpt = shorten(one_line(mask(message[:1000])), 160)
        with self._database.transaction() as connection:
            connection.execute(
                "INSERT INTO notes VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                (note, session, shelf, now.timestamp(), excerpt, briefing, journal, chars),
            )
            connection.executemany(
                "INSERT INTO given VALUES (?, ?, ?, ?, ?, ?)",
                [(note, item.id, item.why, shorten(item.text, 300), *_place(item.entry)) for item in items],
            )
            entries = [(item.entry, item.why) for item in items if item.entry]
            connection.executemany(
                "INSERT INTO usage VALUES (?, ?, ?, NULL, 0) ON CONFLICT DO UPDATE SET given = excluded.given",
                [(entry.id, entry.file.shelf, now.timestamp()) for entry, _ in entries],
            )
            self.use(entry for entry, why in entries if why in (Why.RECALL, Why.AREA))
            if self._pruned != now.date():
                self._pruned, limit = now.date(), ((now - _KEPT).timestamp(),)
                connection.execute("DELETE FROM given WHERE note IN (SELECT id FROM notes WHERE at < ?)", limit)
                connection.execute("DELETE FROM notes WHERE at < ?", limit)
                connection.execute("DELETE FROM seen WHERE at < ?", limit)
                connection.execute("DELETE FROM fetched WHERE at < ?", limit)
        self._store.changes.publish(Change("audit", shelf, {"session": session}))

    def delivered(self, visible: Sequence[str], shelf: str, session: str = "") -> Delivered:
        """A briefing counts only for the project that it was about."""
        fetched = self._database.query(
            "SELECT entry, path, digest FROM fetched WHERE session = ? ORDER BY at DESC LIMIT ?", (session, _FETCHED)
        )
        followed = {entry: Told(Path(path), mark) for entry, path, mark in fetched}
        if not visible:
            return Delivered(False, 0, None, followed=followed)
        listed = dumps(list(visible))
        briefed, journal, at = self._database.query(
            f"SELECT max(briefing AND shelf = ?), max(journal), max(at) FROM notes WHERE id IN {_LISTED}",
            (shelf, listed),
        )[0]
        rows = self._database.query(
            f"SELECT entry, path, digest FROM given WHERE note IN {_LISTED} ORDER BY rowid", (listed,)
        )
        for item, path, mark in rows:
            # A reminder's id is its item's with a suffix.
            entry = item.partition("@")[0]
            if path or entry in followed:
                followed[entry] = Told(Path(path) if path else followed[entry].path, mark)
        day = date.fromtimestamp(at) if at else None
        return Delivered(bool(briefed), journal or 0, day, frozenset(row[0] for row in rows), followed)

    def follow(self, entries: Iterable[Entry], session: str) -> None:
        """A tool gave the session these, or saved them for it, so it is told when they change."""
        now = self._store.clock.now().timestamp()
        live = (e for e in entries if e.file.layer in (Layer.NOTES, Layer.LOG) and current(e))
        if session and (rows := [(session, entry.id, *_place(entry), now) for entry in live]):
            with self._database.transaction() as connection:
                connection.executemany("INSERT OR REPLACE INTO fetched VALUES (?, ?, ?, ?, ?)", rows)

    def unfollow(self, ids: Iterable[str], session: str) -> None:
        """The session changed these itself."""
        self._database.query(f"DELETE FROM fetched WHERE session = ? AND entry IN {_LISTED}", (session, dumps([*ids])))

    def of_session(self, session: str, limit: int = 50) -> list[AuditNote]:
        """Newest first."""
        notes = self._database.query(
            "SELECT id, at, message, chars FROM notes WHERE session = ? ORDER BY at DESC, rowid DESC LIMIT ?",
            (session, limit),
        )
        return [
            AuditNote(note, local_time(at), message, chars, self._given(note)) for note, at, message, chars in notes
        ]

    def use(self, entries: Iterable[Entry], session: str | None = None) -> None:
        """These were recalled, read or confirmed. With `session`, that session has seen them whole."""
        now, entries = self._store.clock.now().timestamp(), list(entries)
        with self._database.transaction() as connection:
            connection.executemany(
                "INSERT INTO usage VALUES (?, ?, NULL, ?, 1)"
                " ON CONFLICT DO UPDATE SET used = excluded.used, shelf = excluded.shelf, times = times + 1",
                [(entry.id, entry.file.shelf, now) for entry in entries],
            )
            if session is not None:
                self.show(entries, session)

    def show(self, entries: Iterable[Entry], session: str) -> None:
        now = self._store.clock.now().timestamp()
        with self._database.transaction() as connection:
            rows = [(session, f"{entry.id} {digest(entry)}", now) for entry in entries]
            connection.executemany("INSERT OR REPLACE INTO seen VALUES (?, ?, ?)", rows)

    def was_shown(self, session: str) -> Callable[[Entry], bool]:
        """Whether the session has had an entry whole, with the text that it has now."""
        rows = self._database.query(
            "SELECT entry, 1 FROM seen WHERE session = ?1 UNION SELECT entry || ' ' || digest, why = ?2 FROM given"
            " WHERE note IN (SELECT id FROM notes WHERE session = ?1)",
            (session, Why.BRIEFING),
        )
        shown, whole = {row[0] for row in rows}, {row[0] for row in rows if row[1]}
        return lambda entry: f"{entry.id} {digest(entry)}" in (whole if len(entry.text) > NEWS_WHOLE_CHARS else shown)

    def usage(self, ids: Sequence[str]) -> dict[str, Usage]:
        rows = self._database.query(
            f"SELECT entry, given, used, times FROM usage WHERE entry IN {_LISTED}", (dumps(list(ids)),)
        )
        return {
            entry: Usage(given and local_time(given), used and local_time(used), times)
            for entry, given, used, times in rows
        }

    def used_since(self, shelves: Sequence[str], since: datetime, limit: int = -1) -> dict[str, date]:
        """The day of each entry's last use, latest first."""
        rows = self._database.query(
            f"SELECT entry, used FROM usage WHERE shelf IN ({slots(shelves)}) AND used >= ? ORDER BY used DESC LIMIT ?",
            (*shelves, since.timestamp(), limit),
        )
        return {entry: date.fromtimestamp(used) for entry, used in rows}

    def purge(self, ids: Sequence[str], is_erased: Callable[[str], bool]) -> None:
        """Drops the text of erased entries. Their ids stay, so that a session which had one is told that it is gone."""
        with self._database.transaction() as connection:
            # A reminder's id starts with that of its item.
            connection.execute(
                f"UPDATE given SET text = '' WHERE substr(entry, 1, 10) IN {_LISTED}", (dumps(list(ids)),)
            )
            connection.execute(
                f"UPDATE notes SET message = '' WHERE id IN (SELECT note FROM given WHERE entry IN {_LISTED})",
                (dumps(list(ids)),),
            )
            said = [row[0] for row in connection.execute("SELECT DISTINCT message FROM notes")]
            connection.execute(
                f"UPDATE notes SET message = '' WHERE message IN {_LISTED}", (dumps(list(filter(is_erased, said))),)
            )
        self._database.scrub()

    def close(self) -> None:
        self._database.close()

    def _given(self, note: str) -> tuple[Given, ...]:
        rows = self._database.query("SELECT entry, why, text FROM given WHERE note = ? ORDER BY rowid", (note,))
        return tuple(Given(entry, Why(why), text) for entry, why, text in rows)


def _place(entry: Entry | None) -> tuple[str, str]:
    return (str(entry.file.path), digest(entry)) if entry else ("", "")
