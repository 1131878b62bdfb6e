"""The way in to search: one index over every feed, shared by all processes of a home."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import date
from typing import TypeVar

from webui.core.errors import Refusal
from webui.search import documents, ranking, tallies
from webui.search.gate import admitted
from webui.search.hits import hits
from webui.search.query import Hit, IndexStatus, Listing, Query
from webui.search.question import Question
from webui.search.semantic import Semantic
from webui.search.shared import PATIENCE_SECONDS, Busy, SharedIndex, Snapshot
from webui.search.upkeep import Upkeep
from webui.store.entry import Layer, MemoryFile
from webui.store.feed import Feed
from webui.store.store import Store

T = TypeVar("T")

# A turn is never held up for long by another process's rebuild.
_TURN_PATIENCE_SECONDS = 0.1
# Past these, the answer goes by words alone.
_TURN_ENCODING_SECONDS, _SEARCH_ENCODING_SECONDS = 0.15, 2.0


class Index:
    """Without `start`, the first use scans the files itself and later ones follow only our own writes."""

    def __init__(self, store: Store, feeds: Sequence[Feed]) -> None:
        self._shared = SharedIndex(store.home.data / "index", documents.schema(), documents.VERSION)
        self._upkeep = Upkeep(store, feeds, self._shared)
        self._semantic = Semantic(store, self._shared)
        self._upkeep.indexer.follower = self._semantic.notice

    def start(self) -> None:
        self._upkeep.start()
        self._semantic.start()

    def close(self) -> None:
        self._semantic.close()
        self._upkeep.close()
        self._shared.close()

    def sync(self) -> None:
        self._upkeep.scan()

    def rebuild(self) -> None:
        """Blocks until every file is indexed afresh. No deleted term or vector is left on disk."""
        self._shared.reset()
        self._upkeep.scan()
        self._semantic.forget_deleted()

    def refresh(self, files: Iterable[MemoryFile]) -> None:
        with suppress(Busy):
            self._upkeep.refresh((file.path for file in files), _TURN_PATIENCE_SECONDS)

    def search(self, query: Query) -> list[Hit]:
        """Best first. With no text, the newest entries that the filters allow."""
        question = Question.of(query.text, query.today)
        likeness = self._semantic.likeness(question.text, query.shelves, _SEARCH_ENCODING_SECONDS)

        def read(snapshot: Snapshot) -> list[Hit]:
            return hits(snapshot, query, question, ranking.search(snapshot, query, question, likeness), history=True)

        return self._read(query.shelves, read)

    def recall(self, query: Query) -> list[Hit]:
        """What is worth adding to a message unasked: current entries only, and usually none."""
        question = Question.of(query.text, query.today)
        if not question.weights and not question.spans:
            return []
        likeness = self._semantic.likeness(question.text, query.shelves, _TURN_ENCODING_SECONDS)

        def read(snapshot: Snapshot) -> list[Hit]:
            chosen = admitted(question, ranking.rank(snapshot, query, question, likeness), query.today, likeness)
            return hits(snapshot, query, question, chosen, history=False)

        return self._read(query.shelves, read, _TURN_PATIENCE_SECONDS)

    def listing(self, query: Query, offset: int = 0) -> Listing:
        """A page of what the query's filters allow, newest first, as a model may see it. Its text plays no part."""
        return self._read(query.shelves, lambda snapshot: tallies.listing(snapshot, query, offset))

    def complete(self, prefix: str, limit: int = 3) -> list[str]:
        """The commonest terms that a half-typed English word may be. None when it is a known word already."""
        return self._read((), lambda snapshot: tallies.completions(snapshot, prefix, limit))

    def locate(self, entry_id: str) -> list[MemoryFile]:
        """Every file that holds the id, even as an entry that no model may see."""
        return self._read(None, lambda snapshot: tallies.files_with(snapshot, entry_id))

    def counts(self, shelves: Sequence[str] | None, layer: Layer) -> dict[date, int]:
        return self._read(shelves, lambda snapshot: tallies.by_day(snapshot, shelves, layer))

    def sizes(self) -> dict[str, int]:
        return self._read(None, tallies.by_shelf)

    def status(self) -> IndexStatus:
        upkeep, entries, files = self._upkeep, 0, 0
        fault = upkeep.fault
        try:
            entries, files = self._read((), tallies.totals, _TURN_PATIENCE_SECONDS)
        except Refusal as refusal:
            fault = refusal
        done, total = (upkeep.survey.done, upkeep.survey.total) if upkeep.survey else (0, 0)
        unreadable = tuple(upkeep.indexer.unreadable.values())
        return IndexStatus(entries, files, upkeep.building, done, total, unreadable, self._semantic.status(), fault)

    def _read(
        self, shelves: Sequence[str] | None, reader: Callable[[Snapshot], T], patience: float = PATIENCE_SECONDS
    ) -> T:
        def attempt() -> tuple[T, bool]:
            try:
                self._upkeep.catch_up(shelves, patience)
            except Busy:
                if patience == PATIENCE_SECONDS:
                    raise
            with self._upkeep.indexer.querying():
                generation = self._shared.snapshot().generation
                return self._shared.read(lambda snapshot: (reader(snapshot), snapshot.generation == generation))

        result, is_sound = attempt()
        return result if is_sound else attempt()[0]
