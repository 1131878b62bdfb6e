"""Ranks entries for a question."""

import math

import tantivy

from webui.search import documents
from webui.search.query import Hit, Query
from webui.search.question import Question
from webui.search.shared import Snapshot
from webui.search.terms import terms, tokens
from webui.store.entry import Trust


def search(snapshot: Snapshot, query: Query, question: Question) -> list[Hit]:
    schema = documents.schema()
    wanted = documents.label("entry")
    if query.shelves is not None:
        wanted = wanted.and_must_match(documents.any_of("shelf", list(query.shelves)))
    for name, values in (("layer", query.layers), ("kind", query.kinds), ("scope", query.scopes)):
        if values:
            wanted = wanted.and_must_match(documents.any_of("labels", [f"{name}:{value}" for value in values]))
    if query.since or query.until:
        low, high = query.since.toordinal() if query.since else 1, query.until.toordinal() if query.until else 10**7
        wanted = wanted.and_must_match(tantivy.Query.range_query(schema, "day", tantivy.FieldType.Integer, low, high))
    if question.text:
        words = [(tantivy.Occur.Should, tantivy.Query.term_query(schema, "terms", t, "freq")) for t in question.weights]
        found = snapshot.best(wanted.and_must_match(tantivy.Query.boolean_query(words)), query.limit + 8)
    else:
        found = snapshot.best(wanted, query.limit + 8, "moment")
    hits = {}
    for rank, address in enumerate(found):
        if entry := documents.entry_of(snapshot.searcher.doc(address)):
            said = [word or run for run, word in tokens(entry.text)]
            matched = tuple(word for word in said if question.weights.keys() & terms(word))
            hits[entry.id] = Hit(entry, 1 / math.sqrt(rank + 1), matched)
    return list(hits.values())[: query.limit]


def recall(snapshot: Snapshot, query: Query, question: Question) -> list[Hit]:
    return [
        hit
        for hit in search(snapshot, query, question)
        if hit.entry.marks.trust is not Trust.SUPERSEDED and len(question.weights.keys() & terms(hit.entry.text)) > 1
    ]
