"""When the user was last here, and whether they have just come back."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from webui.core.catalogue import Language
from webui.core.clock import local_time
from webui.core.database import Database
from webui.core.events import Change
from webui.store.store import Store

_SCHEMA = """
CREATE TABLE IF NOT EXISTS presence (one INTEGER PRIMARY KEY, at REAL, journal INTEGER);
CREATE TABLE IF NOT EXISTS absence (one INTEGER PRIMARY KEY, began REAL, ended REAL, journal INTEGER, seen INTEGER);
CREATE TABLE IF NOT EXISTS reader (one INTEGER PRIMARY KEY, language TEXT);
"""
_WELCOME = timedelta(minutes=20)


@dataclass(frozen=True, slots=True)
class Absence:
    """`journal` is the number of the last change that was made before it."""

    began: datetime
    ended: datetime
    journal: int
    seen: bool


class Presence:
    def __init__(self, store: Store) -> None:
        self._database = Database(store.home.data / "presence.db", _SCHEMA)
        self._store = store

    def note(self, since: datetime | None = None) -> None:
        """The user is here. What a turn that began at `since` wrote was not written in their absence."""
        store = self._store
        settings, now, journal = store.settings.current(), store.clock.now().timestamp(), store.history.latest()
        with self._database.transaction() as connection:
            last = connection.execute("SELECT at, journal FROM presence").fetchone()
            connection.execute("INSERT OR REPLACE INTO presence VALUES (1, ?, ?)", (now, journal))
            if last is None or now - last["at"] < settings.away_minutes * 60:
                return
            is_return = since is not None and since.timestamp() - last["at"] >= settings.away_minutes * 60
            ended = min(now, since.timestamp()) if since and is_return else now
            connection.execute("INSERT OR REPLACE INTO absence VALUES (1, ?, ?, ?, 0)", (last["at"], ended, last[1]))
        store.changes.publish(Change("insight"))

    def just_ended(self) -> Absence | None:
        since = (self._store.clock.now() - _WELCOME).timestamp()
        for _, began, ended, journal, seen in self._database.query("SELECT * FROM absence WHERE ended > ?", (since,)):
            return Absence(local_time(began), local_time(ended), journal, bool(seen))
        return None

    def marks_sidebar(self) -> bool:
        absence = self.just_ended()
        return absence is not None and not absence.seen and self._store.settings.current().auto_popup_enabled

    def see(self) -> None:
        """The welcome has been on screen."""
        if self._database.query("UPDATE absence SET seen = 1 WHERE NOT seen RETURNING 1"):
            self._store.changes.publish(Change("welcome", data={"seen": "yes"}))

    def read_in(self, language: Language) -> None:
        if self.language() != language:
            self._database.query("INSERT OR REPLACE INTO reader VALUES (1, ?)", (language,))

    def language(self) -> str:
        """That of the last Overview shown, for what is written with no page open."""
        return "".join(row[0] for row in self._database.query("SELECT language FROM reader"))

    def close(self) -> None:
        self._database.close()
