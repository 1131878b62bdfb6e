"""The turns that wait for a model, on disk, and a record without text of those that were taken in."""

import sqlite3
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from webui.core.database import Database, slots
from webui.core.events import Change
from webui.learn.jobs import moment
from webui.learn.turns import Lane, Waiting
from webui.search.terms import terms
from webui.store.entry import Entry
from webui.store.store import Store

_SCHEMA = """
CREATE TABLE IF NOT EXISTS turns (
    number INTEGER PRIMARY KEY AUTOINCREMENT, shelf TEXT, address TEXT, provider TEXT, session TEXT, started REAL,
    ended REAL, model TEXT, exposed INTEGER, chars INTEGER, room INTEGER, misses INTEGER DEFAULT 0,
    user TEXT, assistant TEXT);
CREATE INDEX IF NOT EXISTS turns_lane ON turns (shelf, provider, started, ended, chars, misses, address);
CREATE TABLE IF NOT EXISTS words (
    shelf TEXT, provider TEXT, term TEXT, turn INTEGER, PRIMARY KEY (shelf, provider, term, turn)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS words_turn ON words (turn);
CREATE TABLE IF NOT EXISTS seen (session TEXT, started INTEGER, shelf TEXT, PRIMARY KEY (session, started));
CREATE TABLE IF NOT EXISTS yields (session TEXT, started INTEGER, shelf TEXT, entry TEXT);
CREATE TABLE IF NOT EXISTS tally (shelf TEXT, outcome TEXT, at REAL, turns INTEGER, written INTEGER, rejected INTEGER);
"""
PATIENCE = timedelta(days=14)
# A turn that alone has drawn this many unusable replies stops holding up the others.
_MISSES = 3
_RECALLABLE_CHARS = 4000


@dataclass(frozen=True, slots=True)
class Backlog:
    lane: Lane
    turns: int
    chars: int
    oldest: datetime
    newest: datetime


@dataclass(frozen=True, slots=True)
class Outcome:
    """A consolidation that succeeded. With nothing `written` or `rejected`, nothing was worth keeping."""

    at: datetime
    turns: int
    written: int
    rejected: int


class Queue:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._database = Database(store.home.data / "turns.db", _SCHEMA, durable=True)

    def add(self, turn: Waiting) -> bool:
        """False for a turn that was taken in before."""
        lane, words = turn.lane, set(terms(recallable(turn.user)))
        with self._database.transaction() as connection:
            mark = (turn.session, _milliseconds(turn.started), lane.shelf)
            if not connection.execute("INSERT OR IGNORE INTO seen VALUES (?, ?, ?)", mark).rowcount:
                return False
            place = (lane.shelf, lane.address, lane.provider, turn.session)
            facts = (turn.started.timestamp(), turn.ended.timestamp(), turn.model, turn.exposed, turn.chars)
            number = connection.execute(
                "INSERT INTO turns VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, 0, ?, ?)",
                (*place, *facts, turn.user, turn.assistant),
            ).lastrowid
            connection.executemany(
                "INSERT INTO words VALUES (?, ?, ?, ?)", [(lane.shelf, lane.provider, word, number) for word in words]
            )
        self._store.changes.publish(Change("learning", lane.shelf))
        return True

    def pass_over(self, session: str, started: datetime, shelf: str) -> None:
        """No catch-up will take this turn in, short of a reset."""
        self._database.query("INSERT OR IGNORE INTO seen VALUES (?, ?, ?)", (session, _milliseconds(started), shelf))

    def has_seen(self, session: str, started: datetime) -> bool:
        mark = (session, _milliseconds(started))
        return bool(self._database.query("SELECT 1 FROM seen WHERE session = ? AND started = ?", mark))

    def backlogs(self) -> list[Backlog]:
        """Oldest first."""
        rows = self._database.query(
            "SELECT shelf, max(address), provider, count(*), sum(chars), min(started), max(ended) FROM turns"
            " WHERE misses < ? GROUP BY shelf, provider ORDER BY 6",
            (_MISSES,),
        )
        return [Backlog(Lane(*row[:3]), row[3], row[4], _at(row[5]), _at(row[6])) for row in rows]

    def count_before(self, shelf: str | None, limit: datetime) -> int:
        rows = self._database.query(
            "SELECT count(*) FROM turns WHERE shelf = coalesce(?, shelf) AND started < ? AND misses < ?",
            (shelf, limit.timestamp(), _MISSES),
        )
        return int(rows[0][0])

    def oldest(self, lane: Lane, limit: int) -> list[Waiting]:
        return self._turns(
            "shelf = ? AND provider = ? AND misses < ? ORDER BY started, number LIMIT ?",
            (lane.shelf, lane.provider, _MISSES, limit),
        )

    def latest(self, lane: Lane, other_than: str, chars: int, limit: int) -> list[Waiting]:
        """Of the latest turns, those from other sessions in which the user said no more than `chars`. Newest first."""
        return self._turns(
            "session != ? AND length(user) <= ? AND number IN (SELECT number FROM turns"
            " WHERE shelf = ? AND provider = ? ORDER BY started DESC LIMIT ?) ORDER BY started DESC",
            (other_than, chars, lane.shelf, lane.provider, limit),
        )

    def get(self, numbers: Sequence[int]) -> list[Waiting]:
        return self._turns(f"number IN ({slots(numbers)}) ORDER BY started", numbers)

    def holding(self, lane: Lane, term: str, other_than: str, limit: int) -> list[int]:
        """Of the latest turns in which the user said a term, those from other sessions."""
        rows = self._database.query(
            "SELECT number FROM turns WHERE session != ? AND number IN"
            " (SELECT turn FROM words WHERE shelf = ? AND provider = ? AND term = ? ORDER BY turn DESC LIMIT ?)",
            (other_than, lane.shelf, lane.provider, term, limit),
        )
        return [row[0] for row in rows]

    def is_empty(self, lane: Lane) -> bool:
        values = (lane.shelf, lane.provider)
        return not self._database.query("SELECT 1 FROM turns WHERE shelf = ? AND provider = ? LIMIT 1", values)

    def narrow(self, turns: Sequence[Waiting], room: int, *, missed: bool) -> None:
        numbers = [turn.number for turn in turns]
        self._database.query(
            f"UPDATE turns SET room = ?, misses = misses + ? WHERE number IN ({slots(numbers)})",
            (room, missed, *numbers),
        )

    def finish(self, turns: Sequence[Waiting], written: Sequence[tuple[Entry, Waiting]], rejected: int) -> None:
        shelf = turns[0].lane.shelf
        with self._database.transaction() as connection:
            _delete(connection, [turn.number for turn in turns])
            connection.executemany(
                "INSERT INTO yields VALUES (?, ?, ?, ?)",
                [(turn.session, _milliseconds(turn.started), shelf, entry.id) for entry, turn in written],
            )
            self._note(connection, shelf, "done", len(turns), len(written), rejected)
        self._store.changes.publish(Change("learning", shelf))

    def discard(self, turns: Sequence[Waiting]) -> None:
        with self._database.transaction() as connection:
            _delete(connection, [turn.number for turn in turns])

    def purge(self, is_erased: Callable[[str], bool]) -> None:
        for (number,) in self._database.query("SELECT number FROM turns"):
            self.discard([turn for turn in self.get([number]) if is_erased(f"{turn.user}\n{turn.assistant}")])
        self._database.scrub()

    def expire(self) -> None:
        """What has waited too long is left to DSH's own transcript, where a search still finds it."""
        now = self._store.clock.now()
        with self._database.transaction() as connection:
            limit = (now - PATIENCE).timestamp()
            rows = connection.execute("SELECT number, shelf FROM turns WHERE ended < ?", (limit,)).fetchall()
            _delete(connection, [row[0] for row in rows])
            for shelf in {row[1] for row in rows}:
                self._note(connection, shelf, "expired", sum(row[1] == shelf for row in rows))
            for table in ("seen", "yields"):
                connection.execute(f"DELETE FROM {table} WHERE started < ?", (_milliseconds(now - 2 * PATIENCE),))
            connection.execute("DELETE FROM tally WHERE at < ?", (limit,))

    def retry(self, shelf: str) -> None:
        self._database.query("UPDATE turns SET misses = 0, room = NULL WHERE shelf = ?", (shelf,))

    def forget_seen(self, shelf: str, stands: Callable[[str], bool]) -> None:
        """A catch-up may take the turns in again, unless they still wait or gave an entry that no longer `stands`."""
        given = self._database.query("SELECT session, started, entry FROM yields WHERE shelf = ?", (shelf,))
        closed = [(session, started, shelf) for session, started, entry in given if not stands(entry)]
        with self._database.transaction() as connection:
            rows = connection.execute("SELECT session, started FROM turns WHERE shelf = ?", (shelf,)).fetchall()
            closed += [(session, _milliseconds(_at(started)), shelf) for session, started in rows]
            connection.execute("DELETE FROM seen WHERE shelf = ?", (shelf,))
            connection.executemany("INSERT OR IGNORE INTO seen VALUES (?, ?, ?)", closed)

    def last_outcome(self, shelf: str | None) -> Outcome | None:
        rows = self._database.query(
            "SELECT at, turns, written, rejected FROM tally WHERE outcome = 'done' AND shelf = coalesce(?, shelf)"
            " ORDER BY rowid DESC LIMIT 1",
            (shelf,),
        )
        return Outcome(_at(rows[0][0]), *rows[0][1:]) if rows else None

    def given_up(self, shelf: str | None) -> tuple[int, int]:
        """How many turns are set aside, and how many have lately expired."""
        aside, expired = self._database.query(
            "SELECT (SELECT count(*) FROM turns WHERE misses >= ?2 AND shelf = coalesce(?1, shelf)),"
            " (SELECT total(turns) FROM tally WHERE outcome = 'expired' AND shelf = coalesce(?1, shelf))",
            (shelf, _MISSES),
        )[0]
        return aside, int(expired)

    def close(self) -> None:
        self._database.close()

    def _note(
        self, connection: sqlite3.Connection, shelf: str, outcome: str, turns: int, written: int = 0, rejected: int = 0
    ) -> None:
        at = self._store.clock.now().timestamp()
        connection.execute(
            "INSERT INTO tally VALUES (?, ?, ?, ?, ?, ?)", (shelf, outcome, at, turns, written, rejected)
        )

    def _turns(self, condition: str, values: Sequence[object]) -> list[Waiting]:
        return [
            Waiting(
                Lane(row["shelf"], row["address"], row["provider"]),
                row["session"],
                _at(row["started"]),
                _at(row["ended"]),
                row["user"],
                row["assistant"],
                row["model"],
                bool(row["exposed"]),
                row["number"],
                row["room"],
            )
            for row in self._database.query(f"SELECT * FROM turns WHERE {condition}", values)
        ]


def recallable(said: str) -> str:
    """The middle of a long message is a paste, and seldom the user's own words."""
    half = _RECALLABLE_CHARS // 2
    return said if len(said) <= _RECALLABLE_CHARS else f"{said[:half]}\n{said[-half:]}"


def _delete(connection: sqlite3.Connection, numbers: Sequence[int]) -> None:
    connection.executemany("DELETE FROM words WHERE turn = ?", [(number,) for number in numbers])
    connection.executemany("DELETE FROM turns WHERE number = ?", [(number,) for number in numbers])


def _milliseconds(at: datetime) -> int:
    return round(at.timestamp() * 1000)


def _at(seconds: float) -> datetime:
    at = moment(seconds)
    assert at is not None
    return at
