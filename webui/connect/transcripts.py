"""Searching past conversations. They answer explicit searches only."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

import tantivy
from tantivy import Occur

from webui.connect import passages
from webui.connect.chat import Said
from webui.connect.formats import FORMATS, dsh
from webui.connect.ingest import is_withheld
from webui.connect.jsonl import moment
from webui.connect.links import EVERY, Consent, Links, paths_of
from webui.connect.passages import Passage, labelled, tag
from webui.connect.sources import shelf_name
from webui.connect.upkeep import Upkeep
from webui.core.errors import Refusal
from webui.search.hits import matched
from webui.search.query import Hit, Query
from webui.search.question import Question
from webui.search.shared import Snapshot
from webui.search.terms import terms
from webui.store.caller import Caller
from webui.store.entry import ID, Entry, Layer, Marks, MemoryFile, Scope
from webui.store.gate import junk_in
from webui.store.guard import steers
from webui.store.project_root import identity
from webui.store.store import Store

_MOST_TERMS = 48
_POOL = 40
# The share of a question's weight that a passage must hold to be a hit.
_ENOUGH = 0.3
_NEAR = 1.25
_IN_SPAN = 4.0
_LEAD_CHARS = 100
_READ_ON_CHARS = 4000
_READ_ON_PLACES = 8 << 8


class Transcripts:
    def __init__(self, store: Store, links: Links, upkeep: Upkeep) -> None:
        self._store = store
        self._links = links
        self._upkeep = upkeep

    def search(self, query: Query, caller: Caller) -> list[Hit]:
        """A fault here shows in the status, and costs the search only its transcripts."""
        try:
            self._upkeep.catch_up()
            return self._search(query, caller) if self._upkeep.exists else []
        except Refusal as refusal:
            self._store.faults.report("connect", str(refusal))
            return []

    def entry(self, entry_id: str, caller: Caller) -> Entry | None:
        """A passage, with what was said next."""
        if not ID.fullmatch(entry_id) or not self._upkeep.exists:
            return None
        consent = self._links.consent()
        allowed = self._allowed(consent, caller, None)
        run = self._upkeep.read(lambda snapshot: _from(snapshot, allowed, entry_id))
        shown = [passage for passage in run if self._may_show(passage, consent, caller)]
        if not shown or shown[0].id != entry_id:
            return None
        parts, role, outside = [shown[0].text], shown[0].role, shown[0].outside
        for passage in shown[1:]:
            if sum(map(len, parts)) + len(passage.text) > _READ_ON_CHARS:
                break
            parts.append(passage.text if passage.role == role else f"{passage.role}: {passage.text}")
            role, outside = passage.role, outside or passage.outside
        return _entry(shown[0]._replace(text="\n\n".join(parts), outside=outside))

    def _search(self, query: Query, caller: Caller) -> list[Hit]:
        question, consent = Question.of(query.text, query.today), self._links.consent()
        telling = _telling(question)
        here = [*map(identity, paths_of(caller.workspace))]
        allowed = self._allowed(consent, caller, None if query.shelves is None else here)
        if query.since or query.until:
            allowed = allowed.and_must_match(_days(query.since, query.until))
        if not telling and not question.spans and query.text:
            return []
        found = self._upkeep.read(lambda snapshot: _best(snapshot, allowed, question, telling, query.limit))
        ranked = []
        for score, passage in found:
            present = set(terms(passage.text))
            share = sum(telling[term] for term in telling.keys() & present) / sum(telling.values()) if telling else 1
            if share >= _ENOUGH:
                ranked.append((score * (0.5 + share) * (_NEAR if identity(passage.project) in here else 1), passage))
        # A resumed or forked session repeats its earlier messages in a second file.
        hits: dict[str, Hit] = {}
        for score, passage in sorted(ranked, key=lambda pair: (-pair[0], -pair[1].began)):
            if len(hits) < query.limit and passage.text not in hits and self._may_show(passage, consent, caller):
                words = matched(passage.text, question)
                hits[passage.text] = Hit(replace(_entry(passage), text=_excerpt(passage.text, words)), score, words)
        return list(hits.values())

    def _allowed(self, consent: Consent, caller: Caller, projects: Sequence[str] | None) -> tantivy.Query:
        """What is linked now, so that unlinking takes effect before the index has followed."""
        links = [link for link in consent.links if FORMATS[link.source].talk]
        labels = (
            tag("source", link.source) if link.owner == EVERY else tag("shelf", shelf_name(link.source, link.owner))
            for link in links
        )
        query = labelled(*labels)
        if projects is not None:
            shelves = (shelf_name(link.source, project) for link in links for project in projects)
            query = query.and_must_match(labelled(*(tag("shelf", shelf) for shelf in shelves)))
        if _is_model(caller) and not self._is_chosen(caller.provider):
            own = [
                tag(kind, name) for kind, name in (("provider", caller.provider), ("session", caller.session)) if name
            ]
            others = (tag("source", link.source) for link in links if link.source != dsh.SESSIONS.id)
            query = query.and_must_match(labelled(*own, *others))
        return query

    def _is_chosen(self, provider: str) -> bool:
        return bool(provider) and provider == self._store.settings.current().memory_provider

    def _may_show(self, passage: Passage, consent: Consent, caller: Caller) -> bool:
        said = Said(0, passage.role, passage.text, passage.at, moment(passage.ended * 1000), passage.session)
        if consent.is_off(passage.project) or is_withheld(self._store, said, passage.text):
            return False
        return not junk_in(passage.text) and not (_is_model(caller) and steers(passage.text))


def _is_model(caller: Caller) -> bool:
    return bool(caller.provider or caller.session)


def _telling(question: Question) -> dict[str, float]:
    """The terms that decide what is a hit. Lone characters and plain words do only when there is nothing else."""
    meant = {term: weight for term, weight in question.weights.items() if term not in question.plain}
    words = {term: weight for term, weight in meant.items() if len(term) > 1}
    return words or meant or ({} if question.spans else question.weights)


def _best(
    snapshot: Snapshot, allowed: tantivy.Query, question: Question, telling: dict[str, float], limit: int
) -> list[tuple[float, Passage]]:
    spans = [_days(span.first, span.last) for span in question.spans]
    size = _POOL + 2 * limit
    if not telling:
        dated = allowed.and_must_match(_any(spans)) if spans else allowed
        return [(1.0, passages.passage_at(snapshot, address)) for address in snapshot.best(dated, size, "day")]
    weights = sorted(question.weights.items(), key=lambda pair: -pair[1])[:_MOST_TERMS]
    words = [
        tantivy.Query.boost_query(tantivy.Query.term_query(passages.schema(), "terms", term, "freq"), weight)
        for term, weight in weights
    ]
    clauses = [(Occur.Must, _any(words)), (Occur.Must, tantivy.Query.const_score_query(allowed, 0.0))]
    clauses += [(Occur.Should, tantivy.Query.const_score_query(span, _IN_SPAN)) for span in spans]
    hits = snapshot.searcher.search(tantivy.Query.boolean_query(clauses), size, False).hits
    return [(score, passages.passage_at(snapshot, address)) for score, address in hits]


def _from(snapshot: Snapshot, allowed: tantivy.Query, entry_id: str) -> list[Passage]:
    found = snapshot.best(labelled(f"id:{entry_id}").and_must_match(allowed), 1)
    if not found:
        return []
    [file], [place] = snapshot.numbers("file", found), snapshot.numbers("place", found)
    following = allowed.and_must_match(
        passages.of_files(file), passages.within("place", place, place + _READ_ON_PLACES)
    )
    run = (passages.passage_at(snapshot, address) for address in snapshot.addresses(following))
    return sorted(run, key=lambda passage: passage.place)


def _any(queries: Sequence[tantivy.Query]) -> tantivy.Query:
    return tantivy.Query.boolean_query([(Occur.Should, query) for query in queries])


def _days(first: date | None, last: date | None) -> tantivy.Query:
    """A message with no time is on day 1, and never in a range."""
    return passages.within("day", max(2, (first or date.min).toordinal()), (last or date.max).toordinal())


def _entry(passage: Passage) -> Entry:
    file = MemoryFile(Path(passage.path), shelf_name(passage.source, passage.project), Scope.LINKED, Layer.LOG)
    marks = Marks(origin=f"{FORMATS[passage.source].tool} chat, {passage.role}", outside=passage.outside)
    day, time = (at.date(), f"{at:%H:%M}") if (at := passage.at) else (None, "")
    return Entry(passage.id, passage.text, file, day, time, passage.role, marks)


def _excerpt(text: str, words: Sequence[str]) -> str:
    """A list of hits shows only how each begins, so a long passage begins near its match."""
    first = min((at for word in words if (at := text.find(word)) >= 0), default=0)
    if first < 2 * _LEAD_CHARS:
        return text
    start = first - _LEAD_CHARS
    return f"…{text[text.find(' ', start, first) + 1 or start :]}"
