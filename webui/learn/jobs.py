"""Leases on background work: two hosts never run one job at once, a crash frees it, and a failure backs off."""

import json
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

from webui.core.clock import local_time
from webui.core.database import Database
from webui.core.errors import Refusal
from webui.core.masking import mask
from webui.core.text import shorten
from webui.store.entry import new_id
from webui.store.store import Store

_SCHEMA = """
CREATE TABLE IF NOT EXISTS jobs (
    key TEXT PRIMARY KEY, holder TEXT, until REAL, failures INTEGER DEFAULT 0, failed REAL, error TEXT, done REAL);
"""
# Longer than a model call may take, and renewed around each one.
LEASE = timedelta(minutes=5)
_FIRST_RETRY, _LONGEST_RETRY = timedelta(minutes=5), timedelta(hours=6)
_KEPT = timedelta(days=60)


class Deferred(Refusal):
    """The job must wait, for a model or for tomorrow's cap. That is no failure."""

    status = 429


@dataclass(frozen=True, slots=True)
class JobState:
    """`error` is the last run's, and None once a run has succeeded."""

    running: bool = False
    done_at: datetime | None = None
    failures: int = 0
    failed_at: datetime | None = None
    error: Refusal | None = None

    @property
    def retry_at(self) -> datetime | None:
        return self.failed_at and self.failed_at + min(_FIRST_RETRY * 2 ** min(self.failures - 1, 10), _LONGEST_RETRY)

    def rests(self, now: datetime) -> bool:
        return self.retry_at is not None and now < self.retry_at


class Jobs:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._database = Database(store.home.data / "jobs.db", _SCHEMA)
        self._held: dict[str, int] = {}
        self._closed = False

    def run(
        self, key: str, work: Callable[[], object], *, clicked: bool = False, every: timedelta | None = None
    ) -> bool:
        """Runs `work` in this thread, and raises what it raises.

        False, with nothing run, while another thread or host has the key, while it backs off (a click does not wait
        for that), or when it last succeeded less than `every` ago.
        """
        if not (holder := self._take(key, clicked, every)):
            return False
        self._held[holder] = threading.get_ident()
        try:
            work()
        except Deferred:
            self._release(holder, "done = done")
            raise
        except Exception as error:
            self._release(holder, "failures = failures + 1, failed = ?, error = ?", self._now(), _dump(error))
            raise
        self._release(holder, "failures = 0, failed = NULL, error = NULL, done = ?", self._now())
        return True

    def renew(self) -> None:
        """Extends this thread's leases. Raises if one was lost, as in a long sleep, so that nothing is done twice."""
        for holder, thread in list(self._held.items()):
            if thread == threading.get_ident() and (
                self._closed
                or not self._database.query(
                    "UPDATE jobs SET until = ? WHERE holder = ? RETURNING 1", (self._now(LEASE), holder)
                )
            ):
                raise Deferred("learn.lease_lost")

    def state(self, key: str) -> JobState:
        return self._first("key = ?", key)

    def last_failure(self) -> JobState:
        """Of the jobs that have not succeeded since."""
        return self._first("failed > ? ORDER BY failed DESC", self._now(-timedelta(days=2)))

    def forget(self, prefix: str) -> None:
        """These jobs may run again at once."""
        self._database.query(
            "UPDATE jobs SET failures = 0, failed = NULL, error = NULL, done = NULL WHERE instr(key, ?) = 1", (prefix,)
        )

    def prune(self) -> None:
        self._database.query("DELETE FROM jobs WHERE until < ?", (self._now(-_KEPT),))

    def close(self) -> None:
        """Frees what is still running, so that the next start need not wait for the lease to end."""
        self._closed = True
        for holder in list(self._held):
            with suppress(Refusal):
                self._database.query("UPDATE jobs SET holder = NULL WHERE holder = ?", (holder,))
        self._database.close()

    def _take(self, key: str, clicked: bool, every: timedelta | None) -> str:
        def is_free() -> bool:
            state, now = self.state(key), self._store.clock.now()
            is_fresh = every is not None and state.done_at is not None and timedelta() <= now - state.done_at < every
            return not (state.running or is_fresh or (state.rests(now) and not clicked))

        if self._closed or not is_free():
            return ""
        with self._database.transaction() as connection:
            if not is_free():
                return ""
            holder = new_id()
            connection.execute(
                "INSERT INTO jobs (key, holder, until) VALUES (?, ?, ?)"
                " ON CONFLICT DO UPDATE SET holder = excluded.holder, until = excluded.until",
                (key, holder, self._now(LEASE)),
            )
        return holder

    def _release(self, holder: str, changes: str, *values: object) -> None:
        del self._held[holder]
        if not self._closed:
            self._database.query(f"UPDATE jobs SET holder = NULL, {changes} WHERE holder = ?", (*values, holder))

    def _first(self, condition: str, value: object) -> JobState:
        rows = self._database.query(f"SELECT * FROM jobs WHERE {condition} LIMIT 1", (value,))
        if not rows:
            return JobState()
        row = rows[0]
        running = row["holder"] is not None and row["until"] > self._now()
        return JobState(running, moment(row["done"]), row["failures"], moment(row["failed"]), _load(row["error"]))

    def _now(self, later: timedelta = timedelta()) -> float:
        return (self._store.clock.now() + later).timestamp()


def moment(at: float | None) -> datetime | None:
    return None if at is None else local_time(at)


def _dump(error: Exception) -> str:
    refusal = error if isinstance(error, Refusal) else Refusal("learn.crashed", cause=repr(error))
    values = {
        name: value if isinstance(value, int) else shorten(mask(str(value)[:4000]), 500)
        for name, value in refusal.values.items()
    }
    return json.dumps([refusal.key, values])


def _load(stored: str | None) -> Refusal | None:
    if stored is None:
        return None
    key, values = json.loads(stored)
    return Refusal(key, **values)
