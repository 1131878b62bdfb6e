"""From an id or a `[[link]]` to the entry as it stands in its file."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PurePath

from webui.core.errors import NotFound, StorageFault
from webui.core.text import shorten
from webui.search.index import Index
from webui.search.query import Query
from webui.store.entry import ID, Entry, MemoryFile, Scope
from webui.store.feed import Feed
from webui.store.store import Store

_LINK = re.compile(r"\[\[([^\[\]\s|][^\[\]\n|]{0,80})(?:\|[^\[\]\n]{0,80})?\]\]")
_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)


def links_in(text: str) -> list[str]:
    return list(dict.fromkeys(name.strip() for name in _LINK.findall(_CODE.sub("", text)))) if "[[" in text else []


class Lookup:
    def __init__(self, store: Store, index: Index, linked: Feed) -> None:
        self._store = store
        self._index = index
        self._linked = linked

    def get(self, entry_id: str, near: Sequence[str] = ()) -> Entry:
        if (entry := self.find(entry_id, near)) is None:
            raise NotFound("store.no_entry", id=shorten(entry_id, 40))
        return entry

    def find(self, entry_id: str, near: Sequence[str] = ()) -> Entry | None:
        """Unscreened. Of several copies the user's own comes before a repository's, then the retired one."""

        def rank(entry: Entry) -> tuple[bool, ...]:
            is_foreign = entry.file.scope in (Scope.TEAM, Scope.LINKED)
            return is_foreign, entry.file.shelf not in near, not entry.marks.trust.retired, entry.file.archived

        return min(self.copies(entry_id), key=rank, default=None)

    def copies(self, entry_id: str) -> list[Entry]:
        files = self._index.locate(entry_id) if ID.fullmatch(entry_id) else []
        return [entry for file in files if (entry := self.in_file(file, entry_id))]

    def at(self, path: Path) -> MemoryFile | None:
        return self._store.file_at(path) or self._linked.file_at(path)

    def in_file(self, file: MemoryFile, entry_id: str) -> Entry | None:
        with suppress(StorageFault):
            if file.scope is Scope.LINKED:
                return next((entry for entry in self._linked.scan(file) if entry.id == entry_id), None)
            return self._store.load(file).by_id.get(entry_id)
        return None

    def follow(self, name: str, source: Entry) -> Entry | None:
        """A link names an id, a tag, a topic, or the file that an entry was imported from."""
        shelves = (source.file.shelf,) if source.file.scope is Scope.TEAM else (source.file.shelf, "user")
        if entry := self.find(name, shelves):
            return entry if source.file.scope is not Scope.TEAM or entry.file.shelf in shelves else None
        wanted = name.casefold().removesuffix(".md")
        for hit in self._index.search(Query(name, self._store.today(), shelves, limit=20)):
            entry = hit.entry
            names = (
                entry.topic,
                *entry.marks.tags,
                *entry.marks.keys,
                PurePath(entry.marks.origin).stem,
                entry.file.path.stem,
            )
            if entry.id != source.id and wanted in map(str.casefold, names):
                return entry
        return None
