"""Which reminders wait for the user, and which a session has yet to hear. All processes of a home share this."""

from collections.abc import Collection
from datetime import datetime
from itertools import islice
from pathlib import Path

from webui.calendar.sheet import Reminder, Sheet
from webui.core.database import Database, slots

_SCHEMA = """
CREATE TABLE IF NOT EXISTS rung (key TEXT PRIMARY KEY, at REAL, quiet_until REAL);
CREATE TABLE IF NOT EXISTS sessions (session TEXT PRIMARY KEY, since REAL);
CREATE TABLE IF NOT EXISTS told (session TEXT, key TEXT, PRIMARY KEY (session, key));
"""
# Only the latest are looked at, so that years of items never ticked off cost nothing. The rest are listed as overdue.
_LATEST = 20
_DAY = 86_400
_FOR_GOOD = 1e18


class Reminders:
    def __init__(self, folder: Path) -> None:
        self._database = Database(folder / "reminders.db", _SCHEMA)

    def waiting(self, sheet: Sheet, now: datetime) -> list[Reminder]:
        """Those due, latest first. One waits until the user acts on it, so none is lost while no page is open."""
        return [reminder for reminder, _, quiet_until in self._rung(sheet, now) if quiet_until <= now.timestamp()]

    def silence(self, keys: Collection[str], until: datetime | None = None) -> None:
        moment = until.timestamp() if until else _FOR_GOOD
        self._database.query(f"UPDATE rung SET quiet_until = ? WHERE key IN ({slots(keys)})", (moment, *keys))

    def untold(self, sheet: Sheet, now: datetime, session: str, given: Collection[str]) -> list[Reminder]:
        """For a session: what rang during its life, what rang in the last day, and what is still ahead."""
        rung, since = self._rung(sheet, now), self._since(session, now)
        heard = {key for key in given if "@" in key}
        if session and rung:
            told = {row[0] for row in self._database.query("SELECT key FROM told WHERE session = ?", (session,))}
            # Only a note that the model was seen to have counts, and it still does after compaction has dropped it.
            for key in heard - told:
                self._database.query("INSERT OR IGNORE INTO told VALUES (?, ?)", (session, key))
            heard |= told
        return [
            reminder
            for reminder, at, _ in rung
            if reminder.key not in heard
            and (at > min(since, now.timestamp() - _DAY) or not reminder.event.is_overdue(now))
        ]

    def close(self) -> None:
        self._database.close()

    def _rung(self, sheet: Sheet, now: datetime) -> list[tuple[Reminder, float, float]]:
        """Each with when a process first saw it due, and until when the user wants quiet."""
        due = {reminder.key: reminder for reminder in islice(sheet.due(now), _LATEST)}
        if not due:
            return []
        rows = self._database.query(f"SELECT key, at, quiet_until FROM rung WHERE key IN ({slots(due)})", list(due))
        known = {key: (at, quiet_until) for key, at, quiet_until in rows}
        for key in due.keys() - known.keys():
            known[key] = now.timestamp(), 0
            self._database.query("INSERT OR IGNORE INTO rung VALUES (?, ?, ?)", (key, *known[key]))
        return [(reminder, *known[key]) for key, reminder in due.items()]

    def _since(self, session: str, now: datetime) -> float:
        if session:
            if rows := self._database.query("SELECT since FROM sessions WHERE session = ?", (session,)):
                return float(rows[0][0])
            self._database.query("INSERT OR IGNORE INTO sessions VALUES (?, ?)", (session, now.timestamp()))
        return now.timestamp()
