"""Takes in the turns that memory missed, from DSH's own session files."""

import threading
from contextlib import suppress
from datetime import timedelta
from functools import partial
from pathlib import Path

from webui.connect import dsh_sessions
from webui.core import files
from webui.core.database import Database
from webui.core.errors import Refusal, StorageFault
from webui.learn.background import Background
from webui.learn.intake import Intake
from webui.learn.queue import PATIENCE
from webui.learn.turns import Lane, Waiting
from webui.store.workspaces import Workspace

_SCHEMA = """
CREATE TABLE IF NOT EXISTS cursors (
    shelf TEXT, provider TEXT, path TEXT, stamp TEXT, cursor TEXT, at REAL, PRIMARY KEY (shelf, provider, path));
"""
_INTERVAL = timedelta(hours=6)
_ANY_PROVIDER = "*"


def scanning_key(shelf: str) -> str:
    """While this job runs the project's turns are not consolidated, or each would be sent alone as it is found."""
    return f"scanning {shelf}"


class CatchUp:
    def __init__(self, intake: Intake, background: Background) -> None:
        self._intake = intake
        self._store = intake.store
        self._background = background
        self._database = Database(self._store.home.data / "catch-up.db", _SCHEMA)
        self._wanted: dict[tuple[str, str], Workspace] = {}
        self._lock = threading.Lock()

    def want(self, workspace: Workspace, provider: str) -> None:
        """A session is at work in this project with this provider. Touches no file."""
        if provider and workspace.path:
            with self._lock:
                self._wanted[workspace.shelf.name, provider] = workspace

    def run_wanted(self) -> None:
        with self._lock:
            wanted, self._wanted = self._wanted, {}
        for (shelf, provider), workspace in wanted.items():
            if self._store.settings.current().auto_consolidate and not self._store.workspaces.is_off(workspace):
                work = partial(self.scan, workspace, provider)
                self._background.attempt(f"catch-up {shelf} {provider}", work, every=_INTERVAL)

    def scan(self, workspace: Workspace, provider: str) -> int:
        """Returns how many turns it queued. A model picked for memory may have those of every provider."""
        counts: list[int] = []
        key = scanning_key(workspace.shelf.name)
        self._background.jobs.run(key, lambda: counts.append(self._scan(workspace, provider)), clicked=True)
        # Two scans at once queue no turn twice.
        return counts[0] if counts else self._scan(workspace, provider)

    def _scan(self, workspace: Workspace, provider: str) -> int:
        store, count = self._store, 0
        provider = _ANY_PROVIDER if store.settings.current().memory_provider else provider
        oldest = (store.clock.now() - PATIENCE).timestamp()
        self._database.query("DELETE FROM cursors WHERE at < ?", (oldest,))
        for path in dsh_sessions.session_files(store.home):
            with suppress(OSError):
                if path.stat().st_mtime >= oldest:
                    count += self._read(path, workspace, provider)
        return count

    def rewind(self, shelf: str) -> None:
        self._database.query("DELETE FROM cursors WHERE shelf = ?", (shelf,))

    def close(self) -> None:
        self._database.close()

    def _read(self, path: Path, workspace: Workspace, provider: str) -> int:
        store, key, stamp = self._store, (workspace.shelf.name, provider, str(path)), files.stamp(path)
        rows = self._database.query(
            "SELECT stamp, cursor FROM cursors WHERE shelf = ? AND provider = ? AND path = ?", key
        )
        cursor, count = rows[0]["cursor"] if rows else "", 0
        if rows and rows[0]["stamp"] == stamp:
            return 0
        try:
            session = dsh_sessions.session_at(path)
            is_ours = not session.origin and self._is_in(session.cwd, workspace)
            for turn in dsh_sessions.turns(session, dsh_sessions.Cursor.parse(cursor)) if is_ours else ():
                self._background.jobs.renew()
                # A fork may have inherited outside text.
                exposed = store.exposure.note_calls(session.id, turn.calls) or session.seeded
                if provider in (turn.provider, _ANY_PROVIDER) and self._is_in(turn.cwd, workspace):
                    lane = Lane.of(workspace, turn.provider)
                    waiting = Waiting(lane, session.id, turn.started, turn.ended, "", "", turn.model, exposed)
                    count += self._intake.take(waiting, turn.messages)
                cursor = str(turn.cursor)
        except StorageFault as fault:
            store.faults.report("catch-up", str(fault))
            stamp = ""
        now = store.clock.now().timestamp()
        self._database.query("INSERT OR REPLACE INTO cursors VALUES (?, ?, ?, ?, ?, ?)", (*key, stamp, cursor, now))
        return count

    def _is_in(self, cwd: str, workspace: Workspace) -> bool:
        with suppress(Refusal):
            return bool(cwd) and self._store.workspaces.resolve(cwd).path == workspace.path
        return False
