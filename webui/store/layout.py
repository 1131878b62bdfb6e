"""Every shelf of a home, and which file is on which."""

from collections.abc import Iterator
from pathlib import Path

from webui.core.database import Database
from webui.core.settings_file import SettingsFile
from webui.store.entry import MemoryFile, Scope, hashed_id
from webui.store.home import Home
from webui.store.shelf import USER, Shelf, names_in

SHARED = "shared"
_SCHEMA = "CREATE TABLE IF NOT EXISTS team_folders (folder TEXT PRIMARY KEY);"


class Layout:
    def __init__(self, home: Home, settings: SettingsFile) -> None:
        self._home = home
        self._settings = settings
        # Team folders lie in checkouts anywhere on the disk, so the ones met so far are listed for the index.
        self._database = Database(home.data / "teams.db", _SCHEMA)

    @property
    def root(self) -> Path:
        return self._home.root(self._settings.current())

    @property
    def user(self) -> Shelf:
        return Shelf(USER, Scope.USER, self._home.user_folder(self._settings.current()))

    @property
    def shared(self) -> Shelf | None:
        folder = self._home.shared_folder(self._settings.current())
        return Shelf(SHARED, Scope.PROJECT, folder) if folder else None

    def project(self, key: str) -> Shelf:
        return Shelf(key, Scope.PROJECT, self.root / key)

    def keys(self) -> list[str]:
        return sorted(filter(_is_key, names_in(self.root)))

    def teams(self) -> list[Shelf]:
        return [team_shelf(Path(row[0])) for row in self._database.query("SELECT folder FROM team_folders")]

    def enlist(self, team: Shelf) -> bool:
        """Whether the shelf is new to us."""
        if self._database.query("SELECT 1 FROM team_folders WHERE folder = ?", (str(team.folder),)):
            return False
        self._database.query("INSERT OR IGNORE INTO team_folders VALUES (?)", (str(team.folder),))
        return True

    def shelves(self) -> Iterator[Shelf]:
        yield self.user
        yield from filter(None, [self.shared])
        yield from map(self.project, self.keys())
        yield from self.teams()

    def shelf_of(self, file: MemoryFile) -> Shelf:
        if file.scope is Scope.USER:
            return self.user
        folder = file.path.parent
        folder = folder.parent if folder.name in ("archive", "reflections", "handoff") else folder
        return team_shelf(folder) if file.scope is Scope.TEAM else Shelf(file.shelf, file.scope, folder)

    def folders(self) -> list[Path]:
        own = [self.user.folder, self.root, *(shelf.folder for shelf in filter(None, [self.shared]))]
        return own + [team.folder for team in self.teams() if team.folder.parent.is_dir()]

    def file_at(self, path: Path) -> MemoryFile | None:
        if path.suffix != ".md":
            return None
        root = self.root
        if path.is_relative_to(root) and len(parts := path.relative_to(root).parts) > 1 and _is_key(parts[0]):
            return self.project(parts[0]).file_named(parts[1:])
        for shelf in filter(None, (self.user, self.shared, *self.teams())):
            if path.is_relative_to(shelf.folder) and (file := shelf.file_named(path.relative_to(shelf.folder).parts)):
                return file
        return None

    def close(self) -> None:
        self._database.close()


def team_shelf(folder: Path) -> Shelf:
    return Shelf(f"team:{hashed_id(str(folder))}", Scope.TEAM, folder, loose=folder.name == "team")


def _is_key(name: str) -> bool:
    return name.startswith("--") or name == "default"
