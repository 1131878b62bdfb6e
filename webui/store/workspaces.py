"""A project and the shelves that hold its memory."""

import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from webui.core import files
from webui.core.errors import NotFound, Refusal
from webui.core.settings_file import SettingsFile
from webui.store.checkout import copy_private_folder, has_private_folder, team_folder, team_folders
from webui.store.entry import Scope
from webui.store.home import Home
from webui.store.layout import SHARED, Layout, team_shelf
from webui.store.ownership import RECORD, Record, read_record
from webui.store.project_folders import ProjectFolders
from webui.store.project_root import Root, find_root, identity, key_of, name_of, normal, real
from webui.store.shelf import Shelf

# How a folder whose project is unknown is named in place of a path.
_BY_KEY = "memory:"
_REMEMBERED = 2000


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
        if not files.is_folder(self.checkout):
            raise Refusal("store.no_checkout", project=self.name)
        return team_shelf(team_folder(self.checkout))


class Workspaces:
    def __init__(self, home: Home, settings: SettingsFile, layout: Layout, arrived: Callable[[Shelf], None]) -> None:
        """`arrived` hears of a shelf whose files appeared without a write of ours."""
        self._home = home
        self._settings = settings
        self._layout = layout
        self._arrived = arrived
        self._folders = ProjectFolders(home, layout)
        self._lock = threading.RLock()
        self._found: dict[tuple[Root, str], tuple[str, Workspace]] = {}

    def resolve(self, cwd: str | None) -> Workspace:
        if cwd and cwd.startswith(_BY_KEY) and cwd != f"{_BY_KEY}default":
            return Workspace("", "", self._existing(cwd.removeprefix(_BY_KEY)))
        if not cwd or cwd.startswith(_BY_KEY):
            return Workspace("", "", self._layout.shared or self._layout.project("default"))
        root = find_root(cwd, self._home)
        with self._lock:
            own, folder = self._folders.own_key(root.path), self._layout.root
            watched = (folder, folder / own / RECORD, self._settings.path, team_folder(root.checkout))
            revision = " ".join(map(files.stamp, watched))
            cached = self._found.get((root, cwd))
            if cached is None or cached[0] != revision:
                if len(self._found) > _REMEMBERED:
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
            if shelf.name not in found or files.is_folder(path):
                found[shelf.name] = Workspace(path, path, shelf)
        return sorted(found.values(), key=lambda workspace: (not workspace.path, workspace.path))

    def path_of(self, key: str) -> str:
        """The project behind a folder. Empty when it is unknown or could be several."""
        return self._folders.path_of(key)

    def label(self, shelf: str) -> str:
        """A project's path, for naming a hit from any shelf."""
        if shelf.startswith("linked:"):
            return shelf.split(":", 2)[2] or "user"
        if shelf.startswith("team:"):
            folder = next((team.folder for team in self._layout.teams() if team.name == shelf), None)
            return str(folder.parents[2 if folder.name == "team" else 0]) if folder else shelf
        return (self.path_of(shelf) if shelf.startswith("--") else "") or shelf

    def is_off(self, workspace: Workspace) -> bool:
        return any(self._names(named, workspace) for named in self._settings.current().disabled_projects)

    def switched_off(self) -> Callable[[str], bool]:
        """Tells whether a shelf is of a project that is off, under whichever of its paths the shelf was made."""
        off = [found for named in self._settings.current().disabled_projects if (found := self._off_at(named))]
        shelves = {shelf.name for workspace in off for shelf in workspace.shelves} - {SHARED}
        return lambda shelf: bool(off) and (shelf in shelves or self._off_at(self.label(shelf)) is not None)

    def switch(self, workspace: Workspace, *, on: bool) -> None:
        def named(before: tuple[str, ...]) -> list[str]:
            others = [path for path in before if not self._names(path, workspace)]
            return others if on else [*others, workspace.path or workspace.address]

        self._settings.update(lambda now: {"disabledProjects": named(now.disabled_projects)})

    def orphans(self) -> list[Workspace]:
        """Memory whose project is not on this machine: it was moved, renamed, or synced from elsewhere."""
        return [found for found in self.all() if found.shelf.name != "default" and not files.is_folder(found.path)]

    def relink(self, workspace: Workspace, key: str) -> None:
        """Makes a folder this project's memory. An empty key undoes that. No file moves."""
        if key:
            self._existing(key)
        if not workspace.path:
            raise Refusal("store.no_checkout", project=workspace.name)
        self._folders.link(Root(workspace.path, workspace.checkout), key)

    def claim(self, shelf: Shelf) -> None:
        """Records whose a folder is. Called under the folder's lock, before a write."""
        if shelf.scope is Scope.PROJECT:
            self._folders.claim(shelf.name)

    def _existing(self, key: str) -> Shelf:
        keys = self._layout.keys()
        if key not in keys:
            raise NotFound("store.no_project", project=key)
        return self._layout.project(key)

    def _names(self, named: str, workspace: Workspace) -> bool:
        """A path in the settings may be typed with `~`, a last slash or through a symlink."""
        with suppress(Refusal):
            return identity(self._typed(named)) == identity(workspace.path)
        return named == workspace.address

    def _off_at(self, named: str) -> Workspace | None:
        with suppress(Refusal):
            workspace = self.resolve(named if named.startswith(_BY_KEY) else self._typed(named))
            return workspace if self.is_off(workspace) else None
        return None

    def _typed(self, named: str) -> str:
        return real(normal(str(self._home.expand(named)) if named.startswith("~") else named))

    def _assemble(self, root: Root, own: str, cwd: str) -> Workspace:
        layout = self._layout
        teams = tuple(map(team_shelf, team_folders(root.checkout)))
        for team in filter(layout.enlist, teams):
            self._arrived(team)
        if shared := layout.shared:
            return Workspace(root.path, root.checkout, shared, (), teams)
        if not (layout.root / own).exists():
            place = next(filter(has_private_folder, (root.path, normal(cwd))), None)
            if place and not files.is_folder(layout.root / key_of(place)):
                copy_private_folder(place, layout.root / own, Record(path=root.path))
                self._arrived(layout.project(own))
        main, *earlier = map(layout.project, self._folders.keys_for(root, own, cwd))
        return Workspace(root.path, root.checkout, main, tuple(earlier), teams)
