"""The links that the JavaScript plugin wrote: a section of a notes file for each."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from webui.connect.places import project_of
from webui.connect.sources import PERSONAL
from webui.core import files
from webui.core.errors import StorageFault
from webui.store.entry import PERSON, Entry, MemoryFile, Scope, Trust
from webui.store.store import Store

_MARK = "[链接模式]"
_NAMES = (
    ("来自 WorkBuddy(WorkBuddy 用户记忆)", "workbuddy-user"),
    ("来自 WorkBuddy(WorkBuddy 云端画像)", "workbuddy-profile"),
    ("来自 CodeBuddy(CodeBuddy 记忆画像)", "codebuddy-memory"),
    ("来自 Claude Code(Claude Code 全局记忆)", "claude-global"),
    ("来自 项目文件(", "project-conventions"),
)
_INSIDE_A_PROJECT = re.compile(r"[\\/](?:\.(?:cursor|github)[\\/].*|[^\\/]*)$")


@dataclass(frozen=True, slots=True)
class Pointer:
    source: str
    owner: str
    file: MemoryFile
    heading: str


class Pointers:
    """A section names a source. Its paths are never opened, and one that a model wrote counts for nothing."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._stamps: dict[MemoryFile, str] = {}
        self._found: dict[MemoryFile, tuple[Pointer, ...]] = {}

    def look_at(self, file: MemoryFile, *, in_use: bool = False) -> None:
        """A file `in_use` is in the store's cache already. Any other is parsed only if it has a link."""
        if self._stamps.get(file) == (stamp := files.stamp(file.path)):
            return
        found: tuple[Pointer, ...] = ()
        with suppress(StorageFault, OSError):
            if _MARK in self._store.load(file).text if in_use else _has_mark(file.path):
                found = tuple(dict.fromkeys(filter(None, map(self._pointer, self._store.read(file)))))
        if found or file in self._found:
            self._found = {each: pointers for each, pointers in {**self._found, file: found}.items() if pointers}
        self._stamps[file] = stamp

    def look_everywhere(self) -> None:
        for shelf in self._store.layout.shelves():
            if shelf.scope is not Scope.TEAM:
                self.look_at(shelf.notes)

    def known(self) -> list[Pointer]:
        for file in list(self._found):
            self.look_at(file)
        return [pointer for pointers in self._found.values() for pointer in pointers]

    def remove(self, pointer: Pointer) -> None:
        with self._store.edit(pointer.file, PERSON) as document:
            document.remove(e.id for e in document.entries if e.pointer and e.topic == pointer.heading)
            for at in reversed(range(len(document.lines))):
                if document.lines[at].lstrip("# ").rstrip() == pointer.heading:
                    document.splice(at, at + 1, [])

    def _pointer(self, entry: Entry) -> Pointer | None:
        source = next((source for name, source in _NAMES if entry.pointer and entry.topic.startswith(name)), None)
        if source is None or entry.marks.trust is not Trust.UNMARKED:
            return None
        if source != "project-conventions":
            return Pointer(source, PERSONAL, entry.file, entry.topic)
        folder = self._store.workspaces.path_of(entry.file.shelf) if entry.file.shelf.startswith("--") else ""
        project = project_of(folder or _INSIDE_A_PROJECT.sub("", entry.text.partition("\n")[0]), self._store)
        return Pointer(source, project, entry.file, entry.topic) if project else None


def _has_mark(path: Path) -> bool:
    """There can be a thousand of these files, so none is decoded."""
    data = path.read_bytes() if path.is_file() and path.stat().st_size <= files.MAX_FILE_BYTES else b""
    return any(_MARK.encode(encoding) in data for encoding in ("utf-8", "gb18030", "utf-16-le", "utf-16-be"))
