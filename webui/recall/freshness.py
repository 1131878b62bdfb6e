"""An editor's save counts at once, without waiting for the watcher to hear of it."""

import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from webui.core.errors import StorageFault
from webui.core.files import stamp
from webui.search.query import Hit
from webui.store.entry import Entry, Layer, MemoryFile, Scope
from webui.store.screen import screened
from webui.store.store import Store
from webui.store.workspaces import Workspace

# The watcher has long dealt with an older change.
_LATELY_SECONDS = 10
_REMEMBERED = 10_000


class Freshness:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._stamps: dict[Path, str] = {}

    def notice(self, workspace: Workspace) -> None:
        """Looks at the few files that people edit most."""
        user, own = self._store.layout.user, workspace.shelf
        notes = [shelf.notes for shelf in (user, *workspace.private)]
        self._take_in([*notes, user.calendar, own.progress, own.log(self._store.today())])

    def confirmed(self, search: Callable[[], list[Hit]]) -> list[Hit]:
        """Searches once more if a hit's file has just changed. A busy index can still lag, so the file decides."""
        hits = search()
        files = {hit.entry.file for hit in hits if hit.entry.file.scope is not Scope.LINKED}
        return [hit for hit in (search() if self._take_in(files) else hits) if self._stands(hit.entry)]

    def _stands(self, found: Entry) -> bool:
        if found.file.scope is Scope.LINKED or not _is_new_or_gone(found.file.path):
            return True
        with suppress(StorageFault):
            entry = self._store.load(found.file).by_id.get(found.id)
            if shown := entry and screened(entry):
                return (shown.text, shown.marks.trust) == (found.text, found.marks.trust)
        return False

    def _take_in(self, files: Iterable[MemoryFile]) -> bool:
        changed = list(filter(self._has_changed, files))
        with suppress(StorageFault):
            if changed:
                self._store.history.touch(file.path for file in changed)
        # The journal is how open sessions learn of a new rule, even the first of a file that was not there.
        for file in changed:
            with suppress(StorageFault):
                if file.layer is Layer.NOTES:
                    self._store.scan(file)
        return bool(changed)

    def _has_changed(self, file: MemoryFile) -> bool:
        if len(self._stamps) > _REMEMBERED:
            self._stamps.clear()
        before, now = self._stamps.get(file.path), stamp(file.path)
        self._stamps[file.path] = now
        return before != now and (before is not None or _is_new_or_gone(file.path))


def _is_new_or_gone(path: Path) -> bool:
    try:
        found = path.stat()
    except OSError:
        return True
    return abs(time.time() - max(found.st_mtime, found.st_ctime)) < _LATELY_SECONDS
