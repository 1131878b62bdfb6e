"""Every background model call, counted against a daily cap that all hosts of a home share."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum

from webui.core.database import Database
from webui.core.events import Change
from webui.learn.jobs import Deferred, moment
from webui.store.store import Store

_SCHEMA = """
CREATE TABLE IF NOT EXISTS calls (
    number INTEGER PRIMARY KEY AUTOINCREMENT, at REAL, day TEXT, cap TEXT, failed INTEGER DEFAULT 0,
    input INTEGER DEFAULT 0, output INTEGER DEFAULT 0);
CREATE INDEX IF NOT EXISTS calls_day ON calls (cap, day);
"""
_KEPT = timedelta(days=90)


class Cap(StrEnum):
    CONSOLIDATION = "consolidation"
    # Reflection, upkeep and the pages' texts.
    BACKGROUND = "background"


@dataclass(frozen=True, slots=True)
class Spent:
    """One day's. `calls` includes the `failed` ones, and a person's clicks can take it past `limit`."""

    calls: int
    limit: int
    failed: int
    input_tokens: int
    output_tokens: int

    @property
    def left(self) -> int:
        return max(0, self.limit - self.calls)

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens


class Spending:
    """A cap's day is the log's: it begins at the day boundary."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._database = Database(store.home.data / "spending.db", _SCHEMA, durable=True)

    def today(self, cap: Cap) -> Spent:
        settings = self._store.settings.current()
        limit = settings.auto_consolidate_daily_max if cap is Cap.CONSOLIDATION else settings.background_daily_max
        calls, failed, read, written = self._database.query(
            "SELECT count(*), total(failed), total(input), total(output) FROM calls WHERE cap = ? AND day = ?",
            (cap, str(self._store.today())),
        )[0]
        return Spent(calls, limit, int(failed), int(read), int(written))

    def last_call(self, cap: Cap) -> datetime | None:
        rows = self._database.query("SELECT at FROM calls WHERE cap = ? ORDER BY number DESC LIMIT 1", (cap,))
        return moment(rows[0][0] if rows else None)

    def begin(self, cap: Cap, *, clicked: bool = False) -> int:
        """Counts a call before it is made, so that neither a crash nor a race gets past the cap."""
        with self._database.transaction() as connection:
            if not (spent := self.today(cap)).left and not clicked:
                raise Deferred("learn.cap_reached", limit=spent.limit)
            values = (self._store.clock.now().timestamp(), str(self._store.today()), cap)
            return connection.execute("INSERT INTO calls (at, day, cap) VALUES (?, ?, ?)", values).lastrowid or 0

    def end(self, call: int, *, failed: bool, input_tokens: int = 0, output_tokens: int = 0) -> None:
        self._database.query(
            "UPDATE calls SET failed = ?, input = ?, output = ? WHERE number = ?",
            (failed, input_tokens, output_tokens, call),
        )
        self._store.changes.publish(Change("learning"))

    def refund(self, call: int) -> None:
        self._database.query("DELETE FROM calls WHERE number = ?", (call,))

    def prune(self) -> None:
        self._database.query("DELETE FROM calls WHERE at < ?", ((self._store.clock.now() - _KEPT).timestamp(),))

    def close(self) -> None:
        self._database.close()
