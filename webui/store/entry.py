"""What memory is made of: entries, in files, on shelves."""

import hashlib
import re
import secrets
from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum
from pathlib import Path

ID = re.compile(r"[a-z0-9]{10}")
_DIGITS = b"abcdefghijklmnopqrstuvwxyz234567" * 8


class Scope(StrEnum):
    USER = "user"
    PROJECT = "project"
    TEAM = "team"
    LINKED = "linked"


class Layer(StrEnum):
    NOTES = "notes"
    LOG = "log"
    REFLECTION = "reflection"
    PROGRESS = "progress"
    CALENDAR = "calendar"
    # What later versions of the JavaScript plugin leave for the next session.
    HANDOFF = "handoff"


class Kind(StrEnum):
    RULE = "rule"
    FEEDBACK = "feedback"
    DECISION = "decision"
    LESSON = "lesson"
    ENVIRONMENT = "environment"
    REFERENCE = "reference"


class Trust(StrEnum):
    UNMARKED = "unmarked"
    CANDIDATE = "candidate"
    VERIFIED = "verified"
    HELD = "held"
    DISPUTED = "disputed"
    SUPERSEDED = "superseded"

    @property
    def retired(self) -> bool:
        return self in (Trust.HELD, Trust.DISPUTED, Trust.SUPERSEDED)


@dataclass(frozen=True, slots=True)
class MemoryFile:
    """A file of entries. Its shelf says whose it is: `user`, a project folder's key, or a team or linked source."""

    path: Path
    shelf: str
    scope: Scope
    layer: Layer
    day: date | None = None
    archived: bool = False


@dataclass(frozen=True, slots=True)
class Marks:
    """What is known about an entry beyond its text. It rides in the entry's trailing comment."""

    kind: Kind | None = None
    trust: Trust = Trust.UNMARKED
    pinned: bool = False
    auto: bool = False
    outside: bool = False
    area: str = ""
    keys: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    replaces: str = ""
    replaced_by: str = ""
    origin: str = ""
    # The date as written, in the progress ledger, whose headings are stages.
    day: str = ""
    # Attributes that this version does not know, kept as they were written.
    other: tuple[tuple[str, str], ...] = ()


NO_MARKS = Marks()


@dataclass(frozen=True, slots=True)
class Entry:
    id: str
    text: str
    file: MemoryFile
    day: date | None = None
    time: str = ""
    topic: str = ""
    marks: Marks = NO_MARKS
    quote: str = ""
    # Under a credentials heading: for the user's eyes only.
    hidden: bool = False
    # Points at another tool's files instead of stating something.
    pointer: bool = False
    # The first line, counted from 1.
    line: int = field(default=0, compare=False)

    @property
    def protected(self) -> bool:
        return self.marks.pinned or self.marks.trust is Trust.VERIFIED

    @property
    def is_rule(self) -> bool:
        if self.marks.kind is None:
            return self.file.scope is Scope.USER and self.file.layer is Layer.NOTES
        return self.marks.kind in (Kind.RULE, Kind.FEEDBACK)


@dataclass(frozen=True, slots=True)
class Draft:
    """An entry that is yet to be written. `id` is given only to keep an identity, as in a move."""

    text: str
    marks: Marks = NO_MARKS
    quote: str = ""
    day: date | None = None
    time: str = ""
    topic: str = ""
    id: str = ""
    hidden: bool = False

    @classmethod
    def of(cls, entry: Entry) -> "Draft":
        return cls(entry.text, entry.marks, entry.quote, entry.day, entry.time, entry.topic, entry.id, entry.hidden)


class Actor(StrEnum):
    PERSON = "person"
    TOOL = "tool"
    AUTOMATIC = "automatic"
    IMPORT = "import"
    # An editor, a sync tool or git.
    OUTSIDE = "outside"


@dataclass(frozen=True, slots=True)
class Author:
    """Who writes. `exposed` says that the session has taken in text from outside."""

    actor: Actor
    session: str = ""
    exposed: bool = False


PERSON = Author(Actor.PERSON)
AUTOMATIC = Author(Actor.AUTOMATIC)


def new_id() -> str:
    return _as_id(secrets.token_bytes(10))


def hashed_id(*parts: str) -> str:
    return _as_id(hashlib.blake2b("\0".join(parts).encode(), digest_size=10).digest())


def _as_id(data: bytes) -> str:
    return data.translate(_DIGITS).decode()
