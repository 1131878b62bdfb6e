"""A project and the shelves that hold its memory."""

import os
import shutil
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from webui.core import files
from webui.core.errors import Conflict, NotFound, Refusal
from webui.core.settings_file import SettingsFile
from webui.store import repository
from webui.store.entry import Scope, new_id
from webui.store.home import Home
from webui.store.layout import Layout, team_shelf
from webui.store.ownership import Record, earlier_paths, probe, read_record, write_record
from webui.store.project_root import Root, distinct_key, find_root, identity, is_windows, key_of, name_of, normal
from webui.store.shelf import Shelf

# How a folder whose project is unknown is named in place of a path.
_BY_KEY = "memory:"
_OLD_FOLDER = ".dsh-memory"


@dataclass(frozen=True, slots=True)
class Workspace:
    """New entries go on `shelf`. `earlier` ones are read too: folders keyed by a sub-folder, or from before a move."""

    path: str
    checkout: str
    shelf: Shelf
    earlier: tuple[Shelf, ...] = ()
    teams: tuple[Shelf, ...] = ()

    @property
    def name(self) -> str:
        return name_of(self.path) if self.path else self.shelf.name.strip("-")

    @property
    def address(self) -> str:
        """What to pass as `cwd` to reach this workspace again."""
        return self.checkout or f"{_BY_KEY}{self.shelf.name}"

    @property
    def private(self) -> tuple[Shelf, ...]:
        return self.shelf, *self.earlier

    @property
    def shelves(self) -> tuple[Shelf, ...]:
        return *self.private, *self.teams

    @property
    def team(self) -> Shelf:
        """Where the team's entries are written, whether or not there are any yet."""
        if not self.checkout or not os.path.isdir(self.checkout):  # noqa: PTH112
            raise Refusal("store.no_checkout", project=self.name)
        return team_shelf(Path(self.checkout, ".dsh", "memory", "team"))


class Workspaces:
    def __init__(self, home: Home, settings: SettingsFile, layout: Layout, arrived: Callable[[Shelf], None]) -> None:
        """`arrived` hears of a shelf whose files appeared without a write of ours."""
        self._home = home
        self._settings = settings
        self._layout = layout
        self._arrived = arrived
        self._lock = threading.RLock()
        # Reading never writes, so a folder's record waits here for the first write.
        self._claims: dict[str, tuple[Root, str]] = {}
        self._claimed: set[Path] = set()
        self._found: dict[tuple[Root, str], tuple[str, Workspace]] = {}
        self._committed: dict[str, bool] = {}

    def resolve(self, cwd: str | None) -> Workspace:
        if cwd and cwd.startswith(_BY_KEY) and cwd != f"{_BY_KEY}default":
            if (key := cwd.removeprefix(_BY_KEY)) not in self._layout.keys():  # noqa: SIM118
                raise NotFound("store.no_project", project=key)
            return Workspace("", "", self._layout.project(key))
        if not cwd or cwd.startswith(_BY_KEY):
            return Workspace("", "", self._layout.shared or self._layout.project("default"))
        root = find_root(cwd, self._home)
        with self._lock:
            own = self._own_key(root.path)
            folder = self._layout.root
            watched = (
                folder,
                folder / own / "workspace.json",
                self._settings.path,
                Path(root.checkout, ".dsh/memory/team"),
            )
            revision = " ".join(map(files.stamp, watched))
            cached = self._found.get((root, cwd))
            if cached is None or cached[0] != revision:
                if len(self._found) > 2000:
                    self._found.clear()
                cached = self._found[root, cwd] = revision, self._assemble(root, own, cwd)
            return cached[1]

    def all(self) -> list[Workspace]:
        """One for each project folder, without its earlier or team shelves. `resolve(address)` gives it whole."""
        found: dict[str, Workspace] = {}
        keys = self._layout.keys()
        for key in keys:
            record = read_record(self._layout.root / key)
            path = self.path_of(key)
            shelf = self._layout.project(record.same_as if record and record.same_as in keys else key)
            if shelf.name not in found or os.path.isdir(path):  # noqa: PTH112
                found[shelf.name] = Workspace(path, path, shelf)
        return sorted(found.values(), key=lambda workspace: (not workspace.path, workspace.path))

    def path_of(self, key: str) -> str:
        """The project behind a folder. Empty when it is unknown or could be several."""
        if record := read_record(self._layout.root / key):
            return record.path
        paths = earlier_paths(key, self._home) or probe(key)
        return paths[0] if len(paths) == 1 else ""

    def label(self, shelf: str) -> str:
        """A project's path, for naming a hit from any shelf."""
        if shelf.startswith("linked:"):
            return shelf.split(":", 2)[2] or "user"
        if shelf.startswith("team:"):
            folder = next((team.folder for team in self._layout.teams() if team.name == shelf), None)
            return str(folder.parents[2 if folder.name == "team" else 0]) if folder else shelf
        return (self.path_of(shelf) if shelf.startswith("--") else "") or shelf

    def is_off(self, workspace: Workspace) -> bool:
        named = self._settings.current().disabled_projects
        return any(identity(path).rstrip("/\\") in (identity(workspace.path), workspace.address) for path in named)

    def switch(self, workspace: Workspace, *, on: bool) -> None:
        name = workspace.path or workspace.address

        def without(named: tuple[str, ...]) -> list[str]:
            return [path for path in named if identity(path).rstrip("/\\") != identity(name)]

        self._settings.update(lambda now: {"disabledProjects": without(now.disabled_projects) + ([] if on else [name])})

    def orphans(self) -> list[Workspace]:
        """Memory whose project is not on this machine: it was moved, renamed, or synced from elsewhere."""
        return [found for found in self.all() if found.shelf.name != "default" and not os.path.isdir(found.path)]  # noqa: PTH112

    def relink(self, workspace: Workspace, key: str) -> None:
        """Makes a folder this project's memory. An empty key undoes that. No file moves."""
        if key and key not in self._layout.keys():  # noqa: SIM118
            raise NotFound("store.no_project", project=key)
        if not workspace.path:
            raise Refusal("store.no_checkout", project=workspace.name)
        own = self._own_key(workspace.path)
        mark = repository.fingerprint(workspace.checkout)
        write_record(
            self._layout.root / own, Record(path=workspace.path, repository=mark, sameAs="" if key == own else key)
        )

    def claim(self, shelf: Shelf) -> None:
        """Records whose a folder is. Called under the folder's lock, before a write."""
        with self._lock:
            if shelf.scope is not Scope.PROJECT or (claim := self._claims.get(shelf.name)) is None:
                return
        root, own = claim
        folder = self._layout.root / own
        record = read_record(folder)
        if record and identity(record.path) != identity(root.path):
            raise Conflict("store.changed_meanwhile", path=folder)
        if record is None or (not record.repository and folder not in self._claimed):
            self._claimed.add(folder)
            mark = repository.fingerprint(root.checkout) if os.path.isdir(root.checkout) else ""  # noqa: PTH112
            if record is None:
                write_record(
                    folder, Record(path=root.path, repository=mark, sameAs="" if own == shelf.name else shelf.name)
                )
            elif mark:
                write_record(folder, record.model_copy(update={"repository": mark}))

    def _own_key(self, path: str) -> str:
        root, plain = self._layout.root, key_of(path)
        if is_windows(path):
            plain = next((key for key in self._layout.keys() if key.casefold() == plain.casefold()), plain)  # noqa: SIM118
        distinct = distinct_key(path)
        if len(plain.encode()) > 255 or (root / distinct).exists():
            return distinct
        if record := read_record(root / plain):
            owners = [record.path]
        elif (claim := self._claims.get(plain)) and claim[1] == plain:
            owners = [claim[0].path]
        else:
            owners = earlier_paths(plain, self._home) if (root / plain).exists() else []
        return plain if not owners or identity(path) in map(_identity, owners) else distinct

    def _assemble(self, root: Root, own: str, cwd: str) -> Workspace:
        layout = self._layout
        teams = self._teams(root.checkout)
        if shared := layout.shared:
            return Workspace(root.path, root.checkout, shared, (), teams)
        keys = layout.keys()
        if own not in keys:
            self._copy_old_folder(root, layout.project(own), cwd)
        record = read_record(layout.root / own)
        linked = record.same_as if record else "" if (layout.root / own).exists() else self._moved_from(root, keys)
        main = linked if linked in keys else own
        self._claims[own] = self._claims[main] = root, own
        prefix, launch = identity(key_of(root.path)[:-1]), (key_of(cwd), key_of(root.checkout))
        fold = str.casefold if is_windows(root.path) else str
        near = [key for key in keys if fold(key).startswith(fold(prefix)) or key in launch]
        earlier = [key for key in near if key != main and (key == own or self._belongs(key, root, cwd))]
        return Workspace(root.path, root.checkout, layout.project(main), tuple(map(layout.project, earlier)), teams)

    def _belongs(self, key: str, root: Root, cwd: str) -> bool:
        path = self.path_of(key) or (cwd if key == key_of(cwd) and not probe(key) else "")
        with suppress(Refusal):
            return bool(path) and identity(find_root(path, self._home).path) == identity(root.path)
        return False

    def _moved_from(self, root: Root, keys: list[str]) -> str:
        if not os.path.isdir(root.checkout):  # noqa: PTH112
            return ""
        records = [(key, record) for key in keys if (record := read_record(self._layout.root / key))]
        marked = [(key, record) for key, record in records if record.repository]
        gone = [record for _, record in marked if not os.path.lexists(record.path)]
        if not gone or not (mark := repository.fingerprint(root.checkout)):
            return ""
        same = [(record.same_as or key, record) for key, record in marked if record.repository == mark]
        # A second clone beside one that is still there is a project of its own.
        in_use = {key for key, record in same if os.path.lexists(record.path)}
        candidates = {key for key, _ in same} - in_use
        return candidates.pop() if len(candidates) == 1 else ""

    def _teams(self, checkout: str) -> tuple[Shelf, ...]:
        folders = [Path(checkout, ".dsh", "memory", "team")]
        if self._came_with_repository(checkout):
            folders.append(Path(checkout, _OLD_FOLDER))
        teams = tuple(team_shelf(folder) for folder in folders if is_real_folder(folder))
        for team in teams:
            if self._layout.enlist(team):
                self._arrived(team)
        return teams

    def _came_with_repository(self, folder: str) -> bool:
        if not is_real_folder(Path(folder, _OLD_FOLDER)):
            return False
        if folder not in self._committed:
            tracked = repository.tracks(folder, _OLD_FOLDER)
            controlled = any(Path(folder, name).exists() for name in (".git", ".hg", ".jj", ".svn"))
            self._committed[folder] = controlled if tracked is None else tracked
        return self._committed[folder]

    def _copy_old_folder(self, root: Root, shelf: Shelf, cwd: str) -> None:
        places = (root.path, normal(cwd))
        place = next((place for place in places if is_real_folder(Path(place, _OLD_FOLDER))), None)
        if place is None or self._came_with_repository(place) or (self._layout.root / key_of(place)).exists():
            return

        def left_out(folder: str, names: list[str]) -> list[str]:
            return [name for name in names if name == "backup" or Path(folder, name).is_symlink()]

        draft = shelf.folder.with_name(f".copy-{new_id()}")
        with files.writing(shelf.folder):
            try:
                shutil.copytree(Path(place, _OLD_FOLDER), draft, ignore=left_out, copy_function=shutil.copyfile)
                write_record(draft, Record(path=root.path))
                # Another process may have made the same copy first.
                with suppress(OSError):
                    draft.rename(shelf.folder)
            finally:
                shutil.rmtree(draft, ignore_errors=True)
        self._arrived(shelf)


def is_real_folder(folder: Path) -> bool:
    """A folder reached through no symlink."""
    return os.path.isdir(folder) and Path(os.path.realpath(folder)) == folder  # noqa: PTH112


def _identity(path: str) -> str:
    return identity(os.path.realpath(path) if Path(path).is_absolute() else path)
