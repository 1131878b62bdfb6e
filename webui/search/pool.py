"""Fetches the few entries that are worth scoring for a question."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import tantivy
from tantivy import Occur

from webui.search import documents
from webui.search.dates import Span
from webui.search.query import Query
from webui.search.rarity import Census
from webui.search.shared import Snapshot

# The terms that choose the candidates. All of a question's terms then score them.
_LEADING_TERMS = 24
_YEARS_BACK = 6
_COLUMNS = ("slot", "owner", "day", "meaning", "superseded")


@dataclass(slots=True)
class Candidate:
    document: tantivy.Document
    slot: int
    shelf: int
    day: int
    meaning: int
    superseded: bool
    # What each term of the question that the entry holds is worth there.
    found: dict[str, float] = field(default_factory=dict)
    terms: frozenset[str] = frozenset()
    wording: float = 0.0
    dated: float = 0.0
    score: float = 0.0


class Pool:
    """Candidates by slot. Every one of them passes the query's filters."""

    def __init__(self, snapshot: Snapshot, query: Query) -> None:
        self.candidates: dict[int, Candidate] = {}
        self._snapshot = snapshot
        self._filters = _filters(query)
        self._allowed = within(query)

    def add_by_terms(self, census: Census, worth: dict[str, float], limit: int, span: Span | None = None) -> None:
        schema, total = documents.schema(), self._snapshot.searcher.num_docs
        clauses = []
        for term in sorted(worth.keys() & census.postings, key=lambda term: (-worth[term], term))[:_LEADING_TERMS]:
            for spelling, count in census.postings[term]:
                # The boost cancels tantivy's own weight for the term, which it takes from the whole index.
                own = math.log(1 + (max(total - count, 0) + 0.5) / (count + 0.5))
                query = tantivy.Query.term_query(schema, census.field, spelling, "freq")
                clauses.append((Occur.Should, tantivy.Query.boost_query(query, worth[term] / own)))
        if clauses:
            # A bare union of terms is the one query in which tantivy skips whole blocks of entries.
            union = tantivy.Query.boolean_query(clauses)
            limits = [*self._filters, *([_during(span)] if span else [])]
            self._add(self._snapshot.best(union.and_must_match(*map(_unscored, limits)) if limits else union, limit))

    def add_latest(self, limit: int, span: Span | None = None) -> None:
        limits = [_during(span)] if span else []
        self._add(self._snapshot.best(self._within(*limits), limit, "moment"))

    def add_by(self, name: str, values: Iterable[int], limit: int) -> None:
        if wanted := list(values):
            self._add(self._snapshot.best(self._within(documents.any_of(name, wanted)), limit))

    def settle(self, span: Span) -> tuple[Span, int]:
        """The span with its number of entries. One without a year moves back to the latest year that has some."""
        moved = span
        for _ in range(_YEARS_BACK if span.yearless else 1):
            if count := self._snapshot.count(self._within(_during(moved))):
                return moved, count
            moved = moved.year_before()
        return span, 0

    def _within(self, *queries: tantivy.Query) -> tantivy.Query:
        return self._allowed.and_must_match(*map(_unscored, queries))

    def _add(self, addresses: Sequence[tantivy.DocAddress]) -> None:
        snapshot = self._snapshot
        columns = [snapshot.numbers(name, list(addresses)) for name in _COLUMNS]
        for address, slot, shelf, day, meaning, superseded in zip(addresses, *columns, strict=True):
            if slot not in self.candidates:
                document = snapshot.searcher.doc(address)
                self.candidates[slot] = Candidate(document, slot, shelf, day, meaning, bool(superseded))


def within(query: Query, *also: tantivy.Query) -> tantivy.Query:
    """The entries that the query allows, whatever its text."""
    shelves = documents.label("entry") if query.shelves is None else documents.on_shelves(query.shelves)
    return tantivy.Query.boolean_query([(Occur.Must, _unscored(part)) for part in (*also, shelves, *_filters(query))])


def _filters(query: Query) -> list[tantivy.Query]:
    """All that the query asks of an entry, but for its shelf."""
    found = [
        documents.any_label(f"{name}:{value}" for value in values)
        for name, values in (("layer", query.layers), ("kind", query.kinds), ("scope", query.scopes))
        if values
    ]
    if query.since or query.until:
        found.append(documents.between(query.since, query.until))
    return found


def _during(span: Span) -> tantivy.Query:
    return documents.between(span.first, span.last)


def _unscored(query: tantivy.Query) -> tantivy.Query:
    return tantivy.Query.const_score_query(query, 0.0)
