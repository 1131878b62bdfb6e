"""Scores entries for a question: by their words, their neighbours' words, their day and their meaning."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import chain
from typing import Protocol

from webui.search import documents
from webui.search.dates import Span
from webui.search.glossary import MEANING
from webui.search.pool import Candidate, Pool
from webui.search.query import Query
from webui.search.question import Question
from webui.search.rarity import Census
from webui.search.shared import Snapshot

_POOL = 30
_SEEDS = 5
_ONE_WORD = 1.7
_K1, _B = 1.0, 0.4

# Scores are in units of one word that only one entry holds. docs/recall.md explains each share.
_SYNONYM = 0.85
_RELATED = 0.3
_PHRASE = 0.4
_LENT = ((-1, 0.4), (1, 0.25), (-2, 0.24), (2, 0.15))
_ECHO = 0.1
_KIN = 0.5
_DAY = 2.0
_SOON_AFTER = 0.5
_CLOSENESS = 0.28
_CLOSE_NEIGHBOUR = 0.2
_CLOSE_ENOUGH = 1.0
_ELSEWHERE = 0.55
_SUPERSEDED = 0.6


class Likeness(Protocol):
    """How close entries are to the question in meaning. They go by their `meaning` numbers."""

    def within(self, shelves: Sequence[str]) -> "Likeness | None": ...

    def nearest(self, limit: int) -> list[int]: ...

    def closeness(self, meanings: Sequence[int]) -> list[float]:
        """In standard deviations above the usual entry; 0 for one that has no vector yet."""

    def knows(self, meaning: int) -> bool:
        """Whether `closeness` found a vector for it."""

    def lead(self, meaning: int) -> float:
        """How much closer the entry is than the closest small talk."""

    def topicality(self) -> float:
        """How much closer the usual entry is than the usual small talk."""


@dataclass(frozen=True, slots=True)
class Ranking:
    """`worth` is what each term of the question could earn, and `known` holds those that occur at all."""

    candidates: list[Candidate]
    worth: dict[str, float]
    known: frozenset[str]
    spans: tuple[Span, ...]
    entries: int


def search(snapshot: Snapshot, query: Query, question: Question, likeness: Likeness | None) -> list[Candidate]:
    """Across all shelves, the asker's own keep the order that they have alone, and the others must do better."""
    if query.shelves is not None or not query.near or not question.text:
        return rank(snapshot, query, question, likeness).candidates
    own = rank(snapshot, replace(query, shelves=query.near), question, likeness and likeness.within(query.near))
    if own.entries == Census.of(snapshot, None, ()).entries:
        return own.candidates
    near = set(map(documents.shelf_number, query.near))
    others = [each for each in rank(snapshot, query, question, likeness).candidates if each.shelf not in near]
    for candidate in others:
        candidate.score *= _ELSEWHERE
    return sorted([*own.candidates, *others], key=_order)


def rank(snapshot: Snapshot, query: Query, question: Question, likeness: Likeness | None = None) -> Ranking:
    weights = dict(question.weights)
    for sense, weight in question.senses.items():
        for mark in sense.marks:
            weights[mark] = max(weights.get(mark, 0.0), weight * (_SYNONYM if mark[0] == MEANING else _RELATED))
    census = Census.of(snapshot, query.shelves, weights)
    worth = {term: weight * census.rarities.get(term, 1.0) for term, weight in weights.items()}

    pool, size = Pool(snapshot, query), max(_POOL, query.limit + 10)
    pool.add_by_terms(census, worth, size)
    spans = {}
    for span, count in map(pool.settle, question.spans):
        spans[span] = _DAY * census.rarity_of(count)
        pool.add_by_terms(census, worth, size // 2, _with_slack(span))
        pool.add_latest(size, span)
    if not question.text:
        pool.add_latest(size)
    if likeness is not None:
        pool.add_by("meaning", likeness.nearest(size // 2), size)

    by_slot = pool.candidates
    typical = _weigh(list(by_slot.values()), question, worth)
    seeds = sorted(by_slot.values(), key=lambda candidate: -candidate.wording)[:_SEEDS]
    # Whoever looks up one word wants the entries that have it.
    steps = (-1, 1) if sum(question.weights.values()) > _ONE_WORD else ()
    beside = {seed.slot + step for seed in seeds if seed.found for step in steps} - by_slot.keys()
    pool.add_by("slot", beside, len(beside))
    _weigh([by_slot[slot] for slot in beside & by_slot.keys()], question, worth, typical)

    candidates = list(by_slot.values())
    for candidate in candidates:
        candidate.dated = max((value * _overlap(span, candidate.day) for span, value in spans.items()), default=0.0)
        candidate.score = candidate.wording + _context(candidate, by_slot) + candidate.dated
    if candidates and likeness is not None:
        _add_closeness(by_slot, likeness)
    if question.text:
        candidates = [candidate for candidate in candidates if candidate.score > 0]
    if candidates and worth:
        _add_kinship(candidates, worth)
    for candidate in candidates:
        if candidate.superseded:
            candidate.score *= _SUPERSEDED
    return Ranking(sorted(candidates, key=_order), worth, frozenset(census.postings), tuple(spans), census.entries)


def _order(candidate: Candidate) -> tuple[float, int, int]:
    return -round(candidate.score, 6), -candidate.day, -candidate.slot


def _weigh(candidates: list[Candidate], question: Question, worth: dict[str, float], typical: float = 0.0) -> float:
    """BM25, in which a word and its senses count once. Returns the length that it took as typical."""
    texts = [candidate.document["terms"][0] for candidate in candidates]
    lists = [text.split() for text in texts]
    typical = typical or sum(map(len, lists)) / max(len(lists), 1) or 1.0
    by_mark: dict[str, set[str]] = {}
    for sense in question.senses:
        for mark in sense.marks:
            by_mark.setdefault(mark, set()).update(sense.terms, sense.marks)
    marks, words, followers = frozenset(by_mark), frozenset(worth.keys() - by_mark), question.followers
    for candidate, text, terms in zip(candidates, texts, lists, strict=True):
        damping = _K1 * (1 - _B + _B * len(terms) / typical)
        counts = Counter(terms)
        candidate.terms = frozenset(counts)
        shared, found = candidate.terms & words, candidate.found
        for term in shared:
            count = counts[term]
            found[term] = worth[term] * count * (_K1 + 1) / (count + damping)
            if term in followers:
                for follower in followers[term] & shared:
                    if (phrase := f"{term} {follower}") in text:
                        found[phrase] = _PHRASE * min(worth[term], worth[follower])
        # Meanings sort before subjects, which then add only what is still missing.
        for mark in sorted(candidate.terms & marks):
            earned = sum(map(found.__getitem__, found.keys() & by_mark[mark]))
            if (rest := worth[mark] * (_K1 + 1) / (1 + damping) - earned) > 0:
                found[mark] = rest
        candidate.wording = sum(found.values())
    return typical


def _context(candidate: Candidate, by_slot: dict[int, Candidate]) -> float:
    """What the lines around an entry say of the question, above all the words that the entry itself lacks."""
    lent: dict[str, float] = {}
    echo = 0.0
    for step, share in _LENT:
        if (neighbour := by_slot.get(candidate.slot + step)) is not None:
            echo = max(echo, neighbour.wording)
            for term in neighbour.found.keys() - candidate.found.keys():
                lent[term] = max(lent.get(term, 0.0), neighbour.found[term] * share)
    return sum(lent.values()) + _ECHO * echo


def _add_closeness(by_slot: dict[int, Candidate], likeness: Likeness) -> None:
    # A long message earns more by its words, so meaning keeps pace.
    unit = _CLOSENESS * math.sqrt(max(1.0, *(candidate.score for candidate in by_slot.values())))
    values = likeness.closeness([candidate.meaning for candidate in by_slot.values()])
    closeness = {slot: max(value, 0.0) for slot, value in zip(by_slot, values, strict=True)}
    for slot, candidate in by_slot.items():
        beside = max(closeness.get(slot - 1, 0.0), closeness.get(slot + 1, 0.0))
        if candidate.score or closeness[slot] >= _CLOSE_ENOUGH:
            candidate.score += unit * (closeness[slot] + _CLOSE_NEIGHBOUR * beside)


def _add_kinship(candidates: list[Candidate], worth: dict[str, float]) -> None:
    """An entry moves towards the best one by what they share beyond the question's words: mostly, their subject."""
    best = max(candidates, key=lambda candidate: candidate.score)
    subject = best.terms.difference(worth)
    shared = [subject & candidate.terms for candidate in candidates]
    shares = {term: 1 / holders for term, holders in Counter(chain.from_iterable(shared)).items()}
    total = sum(shares.values()) or 1.0
    for candidate, terms in zip(candidates, shared, strict=True):
        candidate.score += _KIN * sum(map(shares.__getitem__, terms)) / total * (best.score - candidate.score)


def _with_slack(span: Span) -> Span:
    """What happened on a day is often written down in the week after."""
    return Span(span.first - timedelta(1), span.last + timedelta(7))


def _overlap(span: Span, day: int) -> float:
    first, last = span.first.toordinal(), span.last.toordinal()
    return 1.0 if first <= day <= last else _SOON_AFTER if first - 1 <= day <= last + 7 else 0.0
