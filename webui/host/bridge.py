"""The bridge as a package in a DSH profile: the files of `bridge/`, and what only the installer knows."""

import json
import shutil
import sys
from pathlib import Path
from typing import get_args

from webui.core import files
from webui.core.assets import BRIDGE, BUNDLE_PATCH
from webui.core.catalogue import Language, translate
from webui.host.profile import Profile

PACKAGE = "dsh-auto-memory-bridge"
DEPENDENCY = f"file:local/{PACKAGE}"
_RECORD = "installed.json"
_WORDS = ("title", "description", "beside", "unavailable")
_WORDS_MARK = b"const WORDS = {}"


def folders(profile: Profile) -> tuple[Path, Path]:
    """pnpm restores the second from the first. It is a copy because Windows makes no symlink without a privilege."""
    return profile.folder / "local" / PACKAGE, profile.folder / "node_modules" / PACKAGE


def write(profile: Profile) -> bool:
    """Brings both copies up to date, and tells whether anything had to change."""
    stale = stale_files(profile)
    for path, data in stale.items():
        files.replace(path, data)
    return bool(stale)


def stale_files(profile: Profile) -> dict[Path, bytes]:
    contents = _contents()
    wanted = {folder / name: data for folder in folders(profile) for name, data in contents.items()}
    return {path: data for path, data in wanted.items() if _bytes(path) != data}


def remove(profile: Profile) -> None:
    for folder in reversed(folders(profile)):
        with files.writing(folder):
            # pnpm's isolated layout makes the package a link.
            if folder.is_symlink():
                folder.unlink()
            elif folder.exists():
                shutil.rmtree(folder)
            if folder.parent.is_dir() and not any(folder.parent.iterdir()):
                folder.parent.rmdir()


def python_of(profile: Profile) -> str | None:
    """The interpreter that this profile's bridge starts."""
    try:
        return str(json.loads(_bytes(folders(profile)[1] / _RECORD))["python"])
    except (ValueError, KeyError, TypeError):
        return None


def _contents() -> dict[str, bytes]:
    words = {
        language: {key: translate(language, f"host.bridge_{key}") for key in _WORDS} for language in get_args(Language)
    }
    contents = {path.name: path.read_bytes() for path in sorted(BRIDGE.iterdir()) if path.is_file()}
    contents["client.js"] = contents["client.js"].replace(_WORDS_MARK, b"const WORDS = " + _json(words))
    contents[BUNDLE_PATCH.name] = BUNDLE_PATCH.read_bytes()
    contents[_RECORD] = _json({"python": sys.executable, "words": words})
    for language, said in words.items():
        meta = {"title": said["title"], "description": said["description"]}
        contents[f"locale/{language}.json"] = _json({"meta": meta})
    return contents


def _json(value: object) -> bytes:
    return json.dumps(value).encode()


def _bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError:
        return b""
