"""Where a format looks for its files, and how it tells whose they are."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from webui.connect.heads import HeadReader, Heads
from webui.connect.jsonl import Record, part
from webui.connect.sources import UNPLACED, Found, Owner
from webui.core import dsh_workspaces, files
from webui.core.errors import Refusal, StorageFault
from webui.store.project_root import find_root, identity, normal, relative
from webui.store.store import Store

_DEEPEST = 8
_PROBED_FOLDERS = 300


class Places:
    """One look at the disk. `projects` are those whose own files are wanted; `placed` holds the user's answers."""

    def __init__(self, store: Store, heads: Heads, projects: Sequence[str], placed: Mapping[str, str]) -> None:
        self.home = store.home
        self.faults: dict[Path, Refusal] = {}
        self._store = store
        self._heads = heads
        self._projects = projects
        self._placed = placed
        self._roots: dict[str, str] = {}
        self._probed: dict[Path, list[Path]] = {}

    def root(self, variable: str, default: Path) -> Path:
        """A tool's folder. The environment speaks only for the real home, not for a demo's."""
        named = os.environ.get(variable, "").strip() if self.home.user == Path.home() else ""
        return self.home.expand(named).absolute() if named else default

    def checkouts(self, more: Iterable[str] = ()) -> Iterator[tuple[Path, Owner]]:
        for project in dict.fromkeys((*self._projects, *filter(None, map(self.project, more)))):
            if (folder := Path(project)).is_absolute() and folder != self.home.user.resolve():
                yield folder, Owner(project)

    def folders(self, folder: Path) -> list[Path]:
        return [folder / entry.name for entry in self._entries(folder) if os.path.isdir(entry)]  # noqa: PTH112

    def files(self, folder: Path, *endings: str, depth: int = 0, follow: bool = True) -> Iterator[Path]:
        for entry in self._entries(folder):
            if entry.name.startswith(".") or (not follow and entry.is_symlink()):
                continue
            if entry.name.endswith(endings):
                yield folder / entry.name
            elif depth and os.path.isdir(entry):  # noqa: PTH112
                yield from self.files(folder / entry.name, *endings, depth=depth - 1, follow=follow)

    def named(self, folder: Path, *names: str) -> Iterator[Path]:
        present = {entry.name for entry in self._entries(folder)}
        return (folder / name for name in names if name in present)

    def under(self, folder: Path, *endings: str, owner: Owner = Owner(), deep: bool = False) -> Iterator[Found]:  # noqa: B008
        return (Found(path, owner, folder) for path in self.files(folder, *endings, depth=_DEEPEST * deep))

    def committed(self, folder: Path, owner: Owner, *endings: str, deep: bool = False) -> Iterator[Found]:
        """Files in a project's own folder. A repository may have brought them, so no symlink is followed."""
        if os.path.realpath(folder) == str(folder):
            for path in self.files(folder, *endings, depth=_DEEPEST * deep, follow=False):
                yield Found(path, owner, folder, in_repository=True)

    def settings(self, path: Path) -> Record:
        """A tool's JSON file. It only gives hints, so a broken one gives none."""
        with suppress(StorageFault, ValueError, RecursionError):
            return part(json.loads(files.read_text(path)[0]))
        return {}

    def cwd(self, path: Path, read: HeadReader) -> str | None:
        try:
            return self._heads.cwd(path, read)
        except StorageFault as fault:
            self.faults[path] = fault
            return None

    def by_head(self, paths: Iterable[Path], read: HeadReader, folder: Path | None = None) -> Iterator[Found]:
        """Files that each say which folder they were made in."""
        for path in paths:
            if (cwd := self.cwd(path, read)) is not None:
                yield Found(path, self.owner(str(folder or path.parent), [cwd]), folder)

    def project(self, cwd: str) -> str:
        """Empty if `cwd` is no absolute path."""
        if cwd not in self._roots:
            self._roots[cwd] = project_of(cwd, self._store)
        return self._roots[cwd]

    def owner(self, name: str, cwds: Iterable[str]) -> Owner:
        """The one project that these folders lie in. With several or none, the user is asked about `name`."""
        projects = {identity(project): project for project in map(self.project, cwds) if project}
        if name in self._placed and len(projects) != 1:
            return Owner(self._placed[name], asked=name)
        if len(projects) == 1:
            return Owner(projects.popitem()[1])
        return Owner(UNPLACED + name, tuple(sorted(projects.values())))

    def slug_owner(self, folder: Path, name: str, slug: Callable[[str], str], *hints: Iterable[str]) -> Owner:
        """Whose a folder is that a tool named after a path. The first of `hints` with a path of that name decides."""
        if str(folder) in self._placed:
            return self.owner(str(folder), ())

        def fitting(paths: Iterable[str]) -> list[str]:
            both = (each for path in set(paths) for each in (path, self.project(path)))
            return [path for path in both if path and slug(path) == name]

        found = next(filter(None, map(fitting, hints)), None)
        known = found or [*(path for path in self._known if slug(path) == name), *self._probe(name, slug)]
        return self.owner(str(folder), known)

    @cached_property
    def _known(self) -> set[str]:
        own = (workspace.path for workspace in self._store.workspaces.all())
        return {*self._projects, *filter(None, own), *dsh_workspaces.listed(self.home.dsh)}

    def _probe(self, name: str, slug: Callable[[str], str]) -> Iterator[str]:
        waiting = [Path(f"{name[:1].upper()}:\\" if os.name == "nt" else "/")]
        for _ in range(_PROBED_FOLDERS):
            if not waiting:
                return
            if (folder := waiting.pop()) not in self._probed:
                self._probed[folder] = []
                with suppress(OSError):
                    self._probed[folder] = list(folder.iterdir())
            for child in self._probed[folder]:
                if name.startswith(short := slug(str(child))) and os.path.isdir(child):  # noqa: PTH112
                    if short == name:
                        yield str(child)
                    else:
                        waiting.append(child)

    def _entries(self, folder: Path) -> list[os.DirEntry[str]]:
        try:
            with os.scandir(folder) as entries:
                # A name that is not text could be neither shown nor stored.
                return sorted((entry for entry in entries if _is_text(entry.name)), key=lambda entry: entry.name)
        except (FileNotFoundError, NotADirectoryError, ValueError):
            return []
        except OSError as error:
            self.faults[folder] = StorageFault("store.unreadable", path=folder, cause=error.strerror)
            return []


def project_of(cwd: str, store: Store) -> str:
    with suppress(Refusal):
        root, cwd = find_root(cwd, store.home), normal(cwd)
        real = os.path.realpath(cwd) if Path(cwd).is_absolute() else cwd
        # DSH_MEMORY_PROJECT_DIR speaks for this process's sessions, not for every folder that another tool ran in.
        return root.path if relative(real, root.checkout) is not None else real
    return ""


def _is_text(name: str) -> bool:
    return name.isascii() or not any("\ud800" <= character <= "\udfff" for character in name)
