"""What must never come back: erased text, and the times when memory was off. No text is kept here."""

import json
import zlib
from datetime import datetime
from pathlib import Path

from webui.core.clock import Clock
from webui.core.database import Database
from webui.core.text import letters

_SCHEMA = """
CREATE TABLE IF NOT EXISTS erased (width INTEGER, pieces TEXT, UNIQUE (width, pieces));
CREATE TABLE IF NOT EXISTS erased_ids (entry TEXT PRIMARY KEY);
CREATE TABLE IF NOT EXISTS pauses (session TEXT, began REAL, ended REAL, UNIQUE (session, began));
"""
_WIDTH = 16
_SHARE = 0.7


class Withheld:
    def __init__(self, folder: Path, clock: Clock) -> None:
        self._database = Database(folder / "withheld.db", _SCHEMA, durable=True)
        self._clock = clock

    def erase(self, text: str) -> None:
        """Keeps checksums of the text's pieces: enough to know it again inside a longer text."""
        data = letters(text).encode()
        if len(data) >= 6:
            width = min(_WIDTH, len(data))
            starts = {*range(0, len(data) - width, width), len(data) - width}
            pieces = sorted({zlib.crc32(data[at : at + width]) for at in starts})
            self._database.query("INSERT OR IGNORE INTO erased VALUES (?, ?)", (width, json.dumps(pieces)))

    def erase_id(self, entry_id: str) -> None:
        self._database.query("INSERT OR IGNORE INTO erased_ids VALUES (?)", (entry_id,))

    def is_empty(self) -> bool:
        """Whether no text is erased and memory was never off, so that nothing need be asked about."""
        return not self._database.query("SELECT 1 FROM erased UNION ALL SELECT 1 FROM pauses LIMIT 1")

    def holds_id(self, entry_id: str) -> bool:
        """Also true of an erased entry too short to know by its text."""
        return bool(self._database.query("SELECT 1 FROM erased_ids WHERE entry = ?", (entry_id,)))

    def holds_erased(self, text: str) -> bool:
        rows = self._database.query("SELECT width, pieces FROM erased")
        data = letters(text).encode() if rows else b""
        windows = {
            width: {zlib.crc32(data[at : at + width]) for at in range(len(data) - width + 1)}
            for width in {row[0] for row in rows}
        }
        erased = ((windows[width], json.loads(pieces)) for width, pieces in rows)
        return any(len(seen.intersection(pieces)) >= _SHARE * len(pieces) for seen, pieces in erased)

    def switch(self, session: str, *, on: bool) -> None:
        now = self._clock.now().timestamp()
        if on:
            self._database.query("UPDATE pauses SET ended = ? WHERE session = ? AND ended IS NULL", (now, session))
        elif not self.is_off(session):
            self._database.query("INSERT OR REPLACE INTO pauses VALUES (?, ?, NULL)", (session, now))

    def skip(self, session: str, began: datetime, ended: datetime) -> None:
        """Records a stretch of a session that took place while its project's memory was off."""
        self._database.query(
            "INSERT OR IGNORE INTO pauses VALUES (?, ?, ?)", (session, began.timestamp(), ended.timestamp())
        )

    def is_off(self, session: str) -> bool:
        return bool(self._database.query("SELECT 1 FROM pauses WHERE session = ? AND ended IS NULL", (session,)))

    def was_off(self, session: str, began: datetime, ended: datetime) -> bool:
        """Whether memory was off for any part of this time."""
        return bool(
            self._database.query(
                "SELECT 1 FROM pauses WHERE session = ? AND began <= ? AND (ended IS NULL OR ended > ?)",
                (session, ended.timestamp(), began.timestamp()),
            )
        )

    def close(self) -> None:
        self._database.close()
