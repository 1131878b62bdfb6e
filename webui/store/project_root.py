"""From the folder that a session runs in to the project that it belongs to."""

import ntpath
import os
import posixpath
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

from webui.core import dsh_workspaces, files
from webui.core.errors import Refusal
from webui.core.text import shorten
from webui.store.entry import hashed_id
from webui.store.home import Home

_WINDOWS = re.compile(r"[A-Za-z]:[\\/]|\\\\[^\\]")
_NOT_IN_A_KEY = re.compile(r'[\\/:*?"<>|\x00-\x1f]')
VERSION_CONTROL = (".git", ".hg", ".jj", ".svn")


@dataclass(frozen=True, slots=True)
class Root:
    """`checkout` is the working tree in use. It differs from `path` in a git worktree."""

    path: str
    checkout: str


def key_of(path: str) -> str:
    """The JavaScript plugin's name for a project's folder. Two paths can share one."""
    return f"--{_NOT_IN_A_KEY.sub('-', path)}--"


def distinct_key(path: str) -> str:
    """The folder's name when the plain key is another project's, or too long for a file system."""
    return key_of(identity(path)).encode()[:200].decode(errors="ignore") + hashed_id(identity(path))


def is_windows(path: str) -> bool:
    return bool(_WINDOWS.match(path))


def normal(path: str) -> str:
    if len(path) > 4096 or re.search(r"[\x00\ud800-\udfff]", path) or not (is_windows(path) or path.startswith("/")):
        raise Refusal("store.bad_cwd", cwd=shorten(ascii(path)[1:-1] if not path.isprintable() else path, 200))
    if is_windows(path):
        path = ntpath.normpath(path)
        return path[0].upper() + path[1:]
    return "/" + posixpath.normpath(path).lstrip("/")


def identity(path: str) -> str:
    """Equal for two spellings of one folder."""
    return path.casefold() if is_windows(path) else path


def real(path: str) -> str:
    """With symlinks resolved, if it is a path of this system."""
    return os.path.realpath(path) if Path(path).is_absolute() and "\0" not in path else path


def name_of(path: str) -> str:
    return (ntpath if is_windows(path) else posixpath).basename(path) or path


def relative(path: str, root: str) -> str | None:
    """`path` below `root` with forward slashes, or None if it lies elsewhere."""
    inner, outer = (identity(each).replace("\\", "/").rstrip("/") + "/" for each in (path, root))
    return path.replace("\\", "/")[len(outer) :].strip("/") if inner.startswith(outer) else None


def find_root(cwd: str, home: Home) -> Root:
    if named := os.environ.get("DSH_MEMORY_PROJECT_DIR", "").strip():
        forced = real(normal(str(home.expand(named))))
        return Root(forced, forced)
    cwd = normal(cwd)
    if Path(cwd).is_absolute():
        cwd = os.path.realpath(cwd)
        if found := _marked_root(Path(cwd), home):
            return found
    holders = [path for path in dsh_workspaces.listed(home.dsh) if relative(cwd, path) is not None]
    path = max((path for path in holders if not _is_boundary(Path(path), home)), key=len, default=cwd)
    return Root(normal(path), normal(path))


def _marked_root(start: Path, home: Home) -> Root | None:
    marked = None
    for folder in (start, *start.parents):
        if _is_boundary(folder, home):
            break
        marker = folder / ".dsh" / "memory"
        if marked is None and files.is_folder(marker) and marker.parent != home.dsh:
            marked = folder
        if any(os.path.lexists(folder / name) for name in VERSION_CONTROL):
            checkout = marked or folder
            return Root(str(_main_checkout(folder) / checkout.relative_to(folder)), str(checkout))
    return Root(str(marked), str(marked)) if marked else None


def _is_boundary(folder: Path, home: Home) -> bool:
    return folder == folder.parent or folder in (home.user, home.user.resolve(), Path(tempfile.gettempdir()).resolve())


def _main_checkout(folder: Path) -> Path:
    try:
        private = (folder / (folder / ".git").read_text("utf-8").removeprefix("gitdir:").strip()).resolve()
        common = (private / (private / "commondir").read_text("utf-8").strip()).resolve()
        # Only a repository that names this folder in return lends it its memory.
        named = (private / (private / "gitdir").read_text("utf-8").strip()).resolve()
    except (OSError, ValueError):
        return folder
    if named != folder / ".git" or private.parent.parent != common:
        return folder
    return common.parent if common.name in (".git", ".bare") else common
