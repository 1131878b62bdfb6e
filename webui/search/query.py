"""What is asked of the index, and what it answers."""

from dataclasses import dataclass
from datetime import date
from enum import StrEnum

from webui.core.catalogue import Language, translate
from webui.core.errors import Refusal
from webui.store.entry import Entry, Kind, Layer, MemoryFile, Scope


@dataclass(frozen=True, slots=True)
class Query:
    """`shelves` of None means all of them; `near` then names the asker's own, which lead slightly."""

    text: str
    today: date
    shelves: tuple[str, ...] | None = None
    near: tuple[str, ...] = ()
    layers: tuple[Layer, ...] = ()
    kinds: tuple[Kind, ...] = ()
    scopes: tuple[Scope, ...] = ()
    since: date | None = None
    until: date | None = None
    limit: int = 8


@dataclass(frozen=True, slots=True)
class Hit:
    """`matched` holds words as the entry spells them. It is empty for a hit by date, neighbour or meaning alone."""

    entry: Entry
    score: float
    matched: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Listing:
    entries: tuple[Entry, ...]
    total: int


class EmbeddingState(StrEnum):
    OFF = "off"
    EXTRA_MISSING = "extra_missing"
    DOWNLOADING = "downloading"
    COMPUTING = "computing"
    READY = "ready"
    FAILED = "failed"


@dataclass(frozen=True, slots=True)
class EmbeddingStatus:
    """`done` and `total` count bytes while downloading and entries while computing."""

    state: EmbeddingState = EmbeddingState.OFF
    model: str = ""
    done: int = 0
    total: int = 0
    cause: Refusal | None = None

    def message(self, language: Language) -> str:
        done, total = (self.done >> 20, self.total >> 20) if self.state == "downloading" else (self.done, self.total)
        cause = self.cause.message(language) if self.cause else ""
        return translate(language, f"search.state_{self.state}", model=self.model, done=done, total=total, cause=cause)


@dataclass(frozen=True, slots=True)
class IndexStatus:
    """While `building`, `done` of `total` changed files are indexed. `fault` is why the index is not current."""

    entries: int
    files: int
    building: bool
    done: int
    total: int
    unreadable: tuple[tuple[MemoryFile, Refusal], ...]
    embeddings: EmbeddingStatus
    fault: Refusal | None = None
