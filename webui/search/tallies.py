"""Counts and look-ups that need no ranking."""

from collections.abc import Sequence
from datetime import date

import tantivy

from webui.search import documents, pool
from webui.search.query import Listing, Query
from webui.search.shared import Snapshot
from webui.search.terms import LONGEST_TERM, word_terms
from webui.store.entry import Layer, MemoryFile


def files_with(snapshot: Snapshot, entry_id: str) -> list[MemoryFile]:
    if not entry_id.isascii():
        return []
    found = snapshot.addresses(documents.label(f"id:{entry_id}"))
    files = {documents.file_of(snapshot.searcher.doc(address)) for address in found}
    return sorted(files, key=lambda file: (file.archived, file.path))


def listing(snapshot: Snapshot, query: Query, offset: int) -> Listing:
    allowed = pool.within(query)
    total = snapshot.count(allowed)
    found = snapshot.best(allowed, min(offset + query.limit, total), "moment")[offset:] if offset < total else []
    return Listing(tuple(filter(None, (documents.entry_of(snapshot.searcher.doc(at)) for at in found))), total)


def totals(snapshot: Snapshot) -> tuple[int, int]:
    """Entries and files."""
    return snapshot.count(documents.label("entry")), snapshot.count(documents.label("file"))


def by_shelf(snapshot: Snapshot) -> dict[str, int]:
    return dict(snapshot.searcher.terms_with_prefix("shelf", "", tantivy.Query.all_query()))


def by_day(snapshot: Snapshot, shelves: Sequence[str] | None, layer: Layer) -> dict[date, int]:
    query = documents.label(f"layer:{layer}")
    if shelves is not None:
        query = query.and_must_match(documents.any_of("shelf", list(shelves)))
    days = snapshot.searcher.aggregate(query, {"days": {"terms": {"field": "day", "size": 50_000}}})["days"]
    return {date.fromordinal(int(day["key"])): day["doc_count"] for day in days["buckets"] if day["key"]}


def completions(snapshot: Snapshot, prefix: str, limit: int) -> list[str]:
    prefix, searcher = prefix.lower()[:LONGEST_TERM], snapshot.searcher
    whole = word_terms(prefix) if prefix.isascii() and prefix.isalnum() and len(prefix) > 1 else ()
    if not whole or searcher.doc_freq("terms", whole[0]):
        return []
    found = [term for term, _ in searcher.terms_with_prefix("terms", prefix, limit=limit)]
    # Terms are stems, so "deploym" has gone past the end of its own.
    passed = (prefix[:end] for end in range(len(prefix) - 1, max(len(prefix) - 5, 3), -1))
    return found or [term for term in passed if searcher.doc_freq("terms", term)][:1]
