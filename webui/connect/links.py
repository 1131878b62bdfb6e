"""Which sources the user has linked, and to what. They are kept in `links.json` beside the user's memory."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from webui.connect.formats import FORMATS, dsh
from webui.connect.pointers import Pointer, Pointers
from webui.connect.sources import Source
from webui.core import files
from webui.core.errors import StorageFault
from webui.store.ownership import read_record
from webui.store.project_root import identity
from webui.store.shelf import USER
from webui.store.store import Store
from webui.store.workspaces import Workspace

# As an owner: every source of a format, now and later, except those that lie in a repository.
EVERY = "*"


@dataclass(frozen=True, slots=True)
class Link:
    """`source` is a format's id. `target` is `user`, a project's path, or for a `pointer` the shelf that holds it."""

    source: str
    owner: str
    target: str

    def covers(self, source: Source) -> bool:
        is_owner = not source.in_repository if self.owner == EVERY else identity(self.owner) == identity(source.owner)
        return self.source == source.format.id and is_owner and not source.faults


class Saved(BaseModel):
    """`placed` gives the project of each folder that the user was asked about."""

    model_config = ConfigDict(extra="allow", defer_build=True)

    links: list[Link] = Field(default_factory=list)
    placed: dict[str, str] = Field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Consent:
    """The links in force under the settings, and the projects whose memory is off."""

    links: tuple[Link, ...] = ()
    placed: dict[str, str] = field(default_factory=dict)
    off: frozenset[str] = frozenset()

    def is_off(self, project: str) -> bool:
        return identity(project).rstrip("/\\") in self.off

    def covers(self, source: Source) -> bool:
        is_off = any(map(self.is_off, (source.owner, *source.candidates)))
        return not is_off and any(link.covers(source) for link in self.links)


class Links:
    def __init__(self, store: Store) -> None:
        self.pointers = Pointers(store)
        self._store = store
        self._locks = files.Locks()
        self._read: tuple[str, Saved] | None = None

    @property
    def path(self) -> Path:
        return self._store.layout.user.folder / "links.json"

    def saved(self) -> Saved:
        """Raises StorageFault for a broken file."""
        path, read = self.path, self._read
        if read is None or read[0] != files.stamp(path):
            read = self._read = files.stamp(path), _load(path)
        return read[1]

    @contextmanager
    def editing(self) -> Iterator[Saved]:
        path = self.path
        with self._locks.holding(path):
            saved = _load(path)
            before = saved.model_dump_json()
            yield saved
            saved.links = list(dict.fromkeys(saved.links))
            if saved.model_dump_json() != before:
                files.replace(path, f"{saved.model_dump_json(indent=2)}\n".encode())
        self._read = None

    def consent(self, workspace: Workspace | None = None) -> Consent:
        """Costs a few `stat` calls. While `links.json` is broken nothing in it is linked, and the panel says why."""
        settings, saved = self._store.settings.current(), Saved()
        with suppress(StorageFault):
            saved = self.saved()
        for shelf in (self._store.layout.user, *workspace.private) if workspace else ():
            self.pointers.look_at(shelf.notes, in_use=True)
        off = frozenset(identity(path).rstrip("/\\") for path in settings.disabled_projects) - {""}
        chosen = (*saved.links, *map(link_of, self.pointers.known()))
        links = [
            link
            for link in chosen
            if (settings.user_memory_enabled if link.target == USER else identity(link.target) not in off)
        ]
        links.append(Link(dsh.SESSIONS.id, EVERY, USER))
        return Consent(tuple(link for link in links if self.is_allowed(link.source)), saved.placed, off)

    def is_allowed(self, format_id: str) -> bool:
        return format_id in FORMATS and self._store.settings.current().external_sources.get(format_id, True)


def link_of(pointer: Pointer) -> Link:
    return Link(pointer.source, pointer.owner, pointer.file.shelf)


def paths_of(workspace: Workspace) -> list[str]:
    """Where a project is, and where it was before it moved."""
    earlier = (record.path for shelf in workspace.private if (record := read_record(shelf.folder)))
    return list(dict.fromkeys(filter(None, (workspace.path, *earlier))))


def targets_of(workspace: Workspace) -> set[str]:
    """The targets of the links that apply in a project, as `identity` spells them."""
    return {USER, *map(identity, paths_of(workspace)), *(shelf.name for shelf in workspace.private)}


def _load(path: Path) -> Saved:
    try:
        return Saved.model_validate_json(files.read_text(path)[0].strip() or "{}")
    except ValidationError as error:
        raise StorageFault("connect.links_broken", path=path, cause=error.errors()[0]["msg"]) from error
