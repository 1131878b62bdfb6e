"""What another tool keeps, in the terms that every format is read into."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from webui.core.errors import Refusal
from webui.store.entry import NO_MARKS, Layer, Marks, hashed_id
from webui.store.project_root import identity

if TYPE_CHECKING:
    from webui.connect.chat import Chat, Event
    from webui.connect.places import Places

# An owner is a project's path, PERSONAL, or UNPLACED followed by the name of what could not be placed.
PERSONAL = ""
UNPLACED = "?"


@dataclass(frozen=True, slots=True)
class Memo:
    """One note. `name` tells it from the others in its file, and `part` says whose it is in a file that is shared."""

    text: str
    name: str = ""
    topic: str = ""
    day: date | None = None
    line: int = 1
    marks: Marks = NO_MARKS
    quote: str = ""
    part: str = ""
    layer: Layer = Layer.NOTES


@dataclass(frozen=True, slots=True)
class Owner:
    """`candidates` are the projects that an unplaced folder's name could mean. `asked` names one that was placed."""

    name: str = PERSONAL
    candidates: tuple[str, ...] = ()
    asked: str = ""


@dataclass(frozen=True, slots=True)
class Found:
    """A file. `folder` is where more like it may appear, if there is such a place."""

    path: Path
    owner: Owner = Owner()
    folder: Path | None = None
    part: str = ""
    in_repository: bool = False


@dataclass(frozen=True, slots=True)
class Format:
    """One kind of thing that a tool keeps. It has `read` if that is notes, and `talk` if it is conversations."""

    id: str
    tool: str
    find: Callable[["Places"], Iterable[Found]]
    read: Callable[[Path], Iterable[Memo]] | None = None
    # Gives the events of one record at a time, so that reading can pause between any two.
    talk: Callable[["Chat"], Iterator[Sequence["Event"]]] | None = None
    importable: bool = False


@dataclass(frozen=True, slots=True)
class Source:
    """All the files of one format that belong to one owner. With `faults`, what could not be looked into."""

    format: Format
    owner: str
    files: tuple[Found, ...] = ()
    candidates: tuple[str, ...] = ()
    faults: tuple[Refusal, ...] = ()

    @property
    def key(self) -> str:
        return hashed_id(self.format.id, identity(self.owner).encode(errors="replace").decode())

    @property
    def shelf(self) -> str:
        return shelf_name(self.format.id, self.owner)

    @property
    def unplaced(self) -> bool:
        return self.owner.startswith(UNPLACED)

    @property
    def project(self) -> str:
        return "" if self.unplaced else self.owner

    @property
    def in_repository(self) -> bool:
        return any(found.in_repository for found in self.files)

    def memos(self, found: Found) -> list[Memo]:
        """Raises StorageFault."""
        if self.format.read is None or (found.in_repository and found.path.resolve() != found.path):
            return []
        return [memo for memo in self.format.read(found.path) if memo.part == found.part]

    def id_of(self, found: Found, memo: Memo) -> str:
        """The same whether the note is linked or imported, so that it is never told twice."""
        place = found.path.name if self.format.importable else str(found.path)
        return hashed_id(self.key, place, memo.name)


def shelf_name(format_id: str, owner: str) -> str:
    return f"linked:{format_id}:{identity(owner)}"
