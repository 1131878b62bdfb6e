"""All memory as one ZIP archive: the files as they are, under `user/`, `projects/KEY/` and `shared/`."""

import time
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from pydantic import BaseModel

from webui.core.errors import StorageFault
from webui.store.entry import Scope
from webui.store.layout import SHARED
from webui.store.ownership import RECORD, Record, read_record
from webui.store.shelf import USER, Shelf
from webui.store.store import Store

MANIFEST = "dsh-memory.json"
PROJECTS = "projects"
FORMAT = 1

# Hears how many files are done, and of how many.
Progress = Callable[[int, int], None]


class Manifest(BaseModel):
    format: int
    exported: str = ""


@dataclass(frozen=True, slots=True)
class Exported:
    files: int
    projects: int


def archive_name(store: Store) -> str:
    return f"dsh-memory-{store.clock.now():%Y-%m-%d-%H%M%S}.zip"


def export(store: Store, out: IO[bytes], progress: Progress | None = None) -> Exported:
    """The team's entries are left to their repository. An unreadable file stops it, since a backup must be whole."""
    listed = [(shelf, list(shelf.files())) for shelf in store.layout.shelves() if shelf.scope is not Scope.TEAM]
    members = {
        f"{_folder_of(shelf)}/{file.path.relative_to(shelf.folder).as_posix()}": file.path
        for shelf, files in listed
        for file in files
    }
    projects = [(shelf, files) for shelf, files in listed if shelf.name not in (USER, SHARED)]
    now, written = store.clock.now(), 0
    with zipfile.ZipFile(out, "w") as archive:

        def add(name: str, data: bytes | str, moment: float = now.timestamp()) -> None:
            # ZIP has no date before 1980.
            info = zipfile.ZipInfo(name, max(time.localtime(moment)[:6], (1980, 1, 1, 0, 0, 0)))
            archive.writestr(info, data, zipfile.ZIP_DEFLATED)

        add(MANIFEST, Manifest(format=FORMAT, exported=now.isoformat(timespec="seconds")).model_dump_json(indent=2))
        for shelf, _ in projects:
            if record := _record_of(store, shelf):
                add(f"{_folder_of(shelf)}/{RECORD}", record.model_dump_json(by_alias=True, exclude_defaults=True))
        for done, (name, path) in enumerate(members.items(), 1):
            if found := contents(path):
                add(name, *found)
                written += 1
            if progress:
                progress(done, len(members))
    return Exported(written, sum(bool(files) for _, files in projects))


def contents(path: Path) -> tuple[bytes, float] | None:
    """A file's bytes and its time. None when it is gone by now, or is no plain file."""
    try:
        return (path.read_bytes(), path.stat().st_mtime) if path.is_file() else None
    except FileNotFoundError:
        return None
    except OSError as error:
        raise StorageFault("store.unreadable", path=path, cause=error.strerror) from error


def _folder_of(shelf: Shelf) -> str:
    return shelf.name if shelf.name in (USER, SHARED) else f"{PROJECTS}/{shelf.name}"


def _record_of(store: Store, shelf: Shelf) -> Record | None:
    """A folder of the JavaScript plugin's has no record, and only this machine knows whose it is."""
    path = store.workspaces.path_of(shelf.name) if shelf.name != "default" else ""
    return read_record(shelf.folder) or (Record(path=path) if path else None)
