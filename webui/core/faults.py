"""What went wrong lately in any process of a home, for the status and the debug centre."""

import logging
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from webui.core.clock import Clock, local_time
from webui.core.database import Database
from webui.core.errors import Refusal
from webui.core.events import Change, Changes
from webui.core.masking import mask
from webui.core.text import shorten

log = logging.getLogger(__name__)

_KEPT = 50
_SCHEMA = "CREATE TABLE IF NOT EXISTS faults (part TEXT, message TEXT, at REAL, times INTEGER, UNIQUE (part, message));"


@dataclass(frozen=True, slots=True)
class Fault:
    part: str
    message: str
    at: datetime
    times: int


class Faults:
    def __init__(self, folder: Path, clock: Clock, changes: Changes) -> None:
        self._database = Database(folder / "faults.db", _SCHEMA)
        self._clock = clock
        self._changes = changes

    def report(self, part: str, message: str) -> None:
        message = shorten(mask(message[:4000]), 1000)
        log.warning("%s: %s", part, message)
        # The fault may be the disk itself. It is in the log then.
        with suppress(Refusal), self._database.transaction() as connection:
            connection.execute(
                "INSERT INTO faults VALUES (?, ?, ?, 1) ON CONFLICT DO UPDATE SET at = excluded.at, times = times + 1",
                (part, message, self._clock.now().timestamp()),
            )
            connection.execute(
                "DELETE FROM faults WHERE rowid NOT IN (SELECT rowid FROM faults ORDER BY at DESC LIMIT ?)", (_KEPT,)
            )
        self._changes.publish(Change("faults"))

    def recent(self, hours: float = 24 * 7) -> list[Fault]:
        since = self._clock.now().timestamp() - hours * 3600
        rows = self._database.query("SELECT * FROM faults WHERE at >= ? ORDER BY at DESC", (since,))
        return [Fault(part, text, local_time(at), times) for part, text, at, times in rows]

    def clear(self) -> None:
        self._database.query("DELETE FROM faults")
        self._changes.publish(Change("faults"))

    def close(self) -> None:
        self._database.close()
