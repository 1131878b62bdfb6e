"""The memory that lies inside a project: the team's folder, and the JavaScript plugin's first layout."""

import os
import shutil
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from webui.core import files
from webui.store import repository
from webui.store.entry import new_id
from webui.store.ownership import Record, write_record
from webui.store.project_root import VERSION_CONTROL

_OLD_FOLDER = ".dsh-memory"


def team_folder(checkout: str) -> Path:
    return Path(checkout, ".dsh", "memory", "team")


def team_folders(checkout: str) -> list[Path]:
    """Those that exist. An old folder that came with the repository is the team's too."""
    folders = [team_folder(checkout), *([Path(checkout, _OLD_FOLDER)] if _came_with_repository(checkout) else [])]
    return list(filter(_is_real_folder, folders))


def has_private_folder(place: str) -> bool:
    return _is_real_folder(Path(place, _OLD_FOLDER)) and not _came_with_repository(place)


def copy_private_folder(place: str, target: Path, record: Record) -> None:
    def left_out(folder: str, names: list[str]) -> list[str]:
        return [name for name in names if name == "backup" or Path(folder, name).is_symlink()]

    draft = target.with_name(f".copy-{new_id()}")
    with files.writing(target):
        try:
            shutil.copytree(Path(place, _OLD_FOLDER), draft, ignore=left_out, copy_function=shutil.copyfile)
            write_record(draft, record)
            # Another process may have made the same copy first.
            with suppress(OSError):
                draft.rename(target)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def _came_with_repository(place: str) -> bool:
    folder = Path(place, _OLD_FOLDER)
    return _is_real_folder(folder) and _is_tracked(place, files.stamp(folder))


@lru_cache(maxsize=1024)
def _is_tracked(place: str, _revision: str) -> bool:
    tracked = repository.tracks(place, _OLD_FOLDER)
    return any(Path(place, name).exists() for name in VERSION_CONTROL) if tracked is None else tracked


def _is_real_folder(folder: Path) -> bool:
    """A folder reached through no symlink."""
    return files.is_folder(folder) and Path(os.path.realpath(folder)) == folder
