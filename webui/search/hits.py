"""Turns ranked candidates into hits: each entry once, and a current one ahead of the one that it replaced."""

from collections.abc import Iterable, Iterator
from itertools import islice

from webui.search import documents, pool
from webui.search.pool import Candidate
from webui.search.query import Hit, Query
from webui.search.question import Question
from webui.search.shared import Snapshot
from webui.search.terms import tokens, word_terms
from webui.store.entry import Entry, Scope, Trust

_LONGEST_CHAIN = 8


def hits(snapshot: Snapshot, query: Query, question: Question, ranked: Iterable[Candidate], history: bool) -> list[Hit]:
    """Without `history`, a superseded entry only leads to its successor, and a repeated text comes once."""

    def each() -> Iterator[Hit]:
        seen: set[str] = set()
        for candidate in ranked:
            found = _own_copy(snapshot, query, documents.entry_of(candidate.document))
            for entry in _with_successor(snapshot, query, found):
                if entry.id in seen or (not history and (entry.marks.trust.retired or entry.text in seen)):
                    continue
                if entry.marks.trust.retired or not _is_retired_elsewhere(snapshot, entry):
                    seen.update((entry.id, entry.text))
                    yield Hit(entry, candidate.score, matched(entry.text, question))

    return list(islice(each(), query.limit))


def _with_successor(snapshot: Snapshot, query: Query, entry: Entry | None) -> list[Entry]:
    if entry is None:
        return []
    latest: Entry | None = entry
    for _ in range(_LONGEST_CHAIN):
        if latest is None or latest.marks.trust is not Trust.SUPERSEDED:
            break
        wanted = pool.within(query, documents.label(f"id:{latest.marks.replaced_by}"))
        latest = next((documents.entry_of(snapshot.searcher.doc(found)) for found in snapshot.best(wanted, 1)), None)
    return [entry] if latest is None or latest.marks.trust.retired or latest is entry else [latest, entry]


def _is_retired_elsewhere(snapshot: Snapshot, entry: Entry) -> bool:
    """Where a paste or a merge doubles an id on one shelf, the retired copy wins. So does a retired import."""
    mark = f"retired:{entry.id}"
    if not snapshot.searcher.doc_freq("labels", mark):
        return False
    copies = map(snapshot.searcher.doc, snapshot.addresses(documents.label(mark)))
    is_linked = entry.file.scope is Scope.LINKED
    return any(is_linked or documents.file_of(copy).shelf == entry.file.shelf for copy in copies)


def _own_copy(snapshot: Snapshot, query: Query, entry: Entry | None) -> Entry | None:
    """An imported entry has the id of its linked original, and stands in for it."""
    if entry is None or entry.file.scope is not Scope.LINKED:
        return entry
    copies = pool.within(query, documents.label(f"id:{entry.id}"))
    found = snapshot.best(copies.and_must_not_match(documents.label(f"scope:{Scope.LINKED}")), 1)
    return documents.entry_of(snapshot.searcher.doc(found[0])) if found else entry


def matched(text: str, question: Question) -> tuple[str, ...]:
    """The question's words that `text` has, as it spells them."""
    telling = question.weights.keys() - question.plain or question.weights.keys()
    found = []
    for run, word in tokens(text[:2000]):
        if word:
            if not telling.isdisjoint(word_terms(word)):
                found.append(word)
            continue
        # Overlapping pairs join into the stretch that they cover.
        start = end = 0
        for place in range(len(run) - 1):
            if run[place : place + 2] in telling:
                if place >= end:
                    found.append(run[start:end])
                    start = place
                end = place + 2
        found.append(run[start:end])
    found = [word for word in found if word] or [term for term in sorted(telling) if len(term) == 1 and term in text]
    return tuple(dict.fromkeys(found))


_matched = matched
