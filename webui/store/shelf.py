"""A folder of memory and the files in it."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from pathlib import Path

from webui.store.entry import Layer, MemoryFile, Scope

USER = "user"
_DATED = re.compile(r"(\d{4})-(\d\d?)-(\d\d?)\.md")
_DATED_FOLDERS = {(): Layer.LOG, ("archive",): Layer.LOG, ("reflections",): Layer.REFLECTION}
_USER_FILES = {"MEMORY.md": Layer.NOTES, "CALENDAR.md": Layer.CALENDAR, "archived-user.md": Layer.NOTES}
_PROJECT_FILES = {"MEMORY.md": Layer.NOTES, "PROGRESS.md": Layer.PROGRESS, "archive/notes-archived.md": Layer.NOTES}


@dataclass(frozen=True, slots=True)
class Shelf:
    """A `loose` shelf keeps each entry in a file of its own, so that branches merge without conflict."""

    name: str
    scope: Scope
    folder: Path
    loose: bool = False

    @property
    def notes(self) -> MemoryFile:
        return self._file("MEMORY.md", Layer.NOTES)

    @property
    def archive(self) -> MemoryFile:
        name = "archived-user.md" if self.scope is Scope.USER else "archive/notes-archived.md"
        return self._file(name, Layer.NOTES, archived=True)

    @property
    def progress(self) -> MemoryFile:
        return self._file("PROGRESS.md", Layer.PROGRESS)

    @property
    def calendar(self) -> MemoryFile:
        return self._file("CALENDAR.md", Layer.CALENDAR)

    def log(self, day: date, *, archived: bool = False) -> MemoryFile:
        return self._file(f"archive/{day}.md" if archived else f"{day}.md", Layer.LOG, day, archived)

    def reflection(self, day: date) -> MemoryFile:
        return self._file(f"reflections/{day}.md", Layer.REFLECTION, day)

    def single(self, entry_id: str) -> MemoryFile:
        return self._file(f"{entry_id}.md", Layer.NOTES)

    def note_files(self) -> list[MemoryFile]:
        return list(self._listed("")) if self.loose else [self.notes]

    def logs(self, *, archived: bool = False) -> Iterator[MemoryFile]:
        """Newest first."""
        return (file for file in self._listed("archive/" if archived else "") if file.layer is Layer.LOG)

    def reflections(self) -> Iterator[MemoryFile]:
        """Newest first."""
        return self._listed("reflections/")

    def files(self) -> Iterator[MemoryFile]:
        """Notes first, then the newest days."""
        flat = self.loose or self.scope is Scope.USER
        for folder in ("",) if flat else ("", "reflections/", "handoff/", "archive/"):
            yield from self._listed(folder)

    def file_named(self, parts: tuple[str, ...]) -> MemoryFile | None:
        """What a path below the folder is to this shelf."""
        name = "/".join(parts)
        if not name.endswith(".md") or parts[-1].startswith("."):
            return None
        if self.loose:
            return self._file(name, Layer.NOTES) if len(parts) == 1 and name != "README.md" else None
        if layer := (_USER_FILES if self.scope is Scope.USER else _PROJECT_FILES).get(name):
            return self._file(name, layer, archived="archived" in name)
        if self.scope is Scope.USER:
            return None
        if parts[:-1] == ("handoff",):
            return self._file(name, Layer.HANDOFF)
        if (layer := _DATED_FOLDERS.get(parts[:-1])) and (dated := _DATED.fullmatch(parts[-1])):
            with suppress(ValueError):
                return self._file(name, layer, date(*map(int, dated.groups())), parts[0] == "archive")
        return None

    def _listed(self, folder: str) -> Iterator[MemoryFile]:
        for name in sorted(names_in(self.folder / folder), key=_padded, reverse=True):
            if file := _named(self, folder + name):
                yield file

    def _file(self, name: str, layer: Layer, day: date | None = None, archived: bool = False) -> MemoryFile:
        return MemoryFile(self.folder / name, self.name, self.scope, layer, day, archived)


@lru_cache(maxsize=8192)
def _named(shelf: Shelf, name: str) -> MemoryFile | None:
    """A team's folder is listed for every message, and making its paths is most of that."""
    return shelf.file_named(tuple(name.split("/")))


def _padded(name: str) -> str:
    dated = _DATED.fullmatch(name) if len(name) < len("2027-01-01.md") else None
    return f"{dated[1]}-{dated[2]:0>2}-{dated[3]:0>2}.md" if dated else name


def names_in(folder: Path) -> list[str]:
    try:
        return os.listdir(folder)  # noqa: PTH208
    except (OSError, ValueError):
        return []
