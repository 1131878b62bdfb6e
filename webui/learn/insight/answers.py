"""Smart search: reword the question, search, and answer from the hits with citations that code checks."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from pydantic import BaseModel

from webui.core.catalogue import Language, translate
from webui.core.errors import Refusal
from webui.core.masking import mask
from webui.core.text import one_line
from webui.learn.asking import Asker
from webui.learn.insight.cache import Cache
from webui.learn.insight.writer import Line, ask
from webui.learn.likeness import is_quoted
from webui.learn.replies import BadReply, Id, sound
from webui.recall.audit import digest
from webui.recall.lookup import Lookup
from webui.recall.searching import Search, Searcher
from webui.store import gate
from webui.store.caller import Caller
from webui.store.entry import Entry, hashed_id
from webui.store.project_root import name_of
from webui.store.screen import screened
from webui.store.store import Store

QUESTION_CHARS = 2000
_QUERIES = 4
_HITS = 16


@dataclass(frozen=True, slots=True)
class Claim:
    """`sources` are numbers in the answer's list of sources, from 1."""

    text: str
    sources: Sequence[int]


@dataclass(frozen=True, slots=True)
class Answer:
    state: Literal["answered", "no_answer", "no_model"]
    claims: Sequence[Claim] = ()
    sources: Sequence[Entry] = ()
    queries: Sequence[str] = ()

    @property
    def outside(self) -> bool:
        return any(entry.marks.outside for entry in self.sources)

    def message(self, language: Language) -> str:
        return "" if self.state == "answered" else translate(language, f"overview.{self.state}")


class Wordings(BaseModel):
    queries: list[Line]


class Citation(BaseModel):
    id: Id
    quote: str


class WrittenClaim(BaseModel):
    text: Line
    citations: list[object]


class Reply(BaseModel):
    claims: list[object]


class Checked(BaseModel):
    claims: list[tuple[str, list[str]]]


class Answers:
    def __init__(self, store: Store, lookup: Lookup, cache: Cache, asker: Asker) -> None:
        self._store = store
        self._lookup = lookup
        self._cache = cache
        self._asker = asker

    def answer(self, searcher: Searcher, caller: Caller, search: Search, language: Language) -> Answer:
        gate.check_size(search.text, QUESTION_CHARS)
        if not (question := mask(search.text.strip())):
            raise Refusal("overview.no_question")
        if not self._asker.attached:
            return Answer("no_model")
        erasures, today = self._cache.erasures(), self._store.today()
        queries = self._wordings(question, language, erasures)
        hits = self._gather(searcher, caller, search, [question, *queries])
        if not hits:
            return Answer("no_answer", queries=queries)
        name = "answer " + hashed_id(language, str(today), question, *(f"{hit.id} {digest(hit)}" for hit in hits))
        if written := self._cache.get(name, Checked):
            checked = written.value
        else:
            groups: dict[str, list[Entry]] = {}
            for hit in hits:
                groups.setdefault(one_line(name_of(searcher.project_of(hit))), []).append(hit)
            reply = ask(self._asker, "answer", Reply, language, groups, clicked=True, question=question, today=today)
            checked = self._checked(reply, {hit.id: hit for hit in hits})
            self._cache.put(name, checked, hits, erasures)
        cited = list(dict.fromkeys(entry_id for _, ids in checked.claims for entry_id in ids))
        claims = [Claim(text, [cited.index(entry_id) + 1 for entry_id in ids]) for text, ids in checked.claims]
        sources = sorted((hit for hit in hits if hit.id in cited), key=lambda hit: cited.index(hit.id))
        return Answer("answered" if claims else "no_answer", claims, sources, queries)

    def _wordings(self, question: str, language: Language, erasures: int) -> list[str]:
        name = f"wordings {hashed_id(question)}"
        if written := self._cache.get(name, Wordings):
            return written.value.queries
        try:
            queries = ask(self._asker, "wordings", Wordings, language, {}, clicked=True, question=question).queries
        except BadReply:
            # The question as it was asked still finds something to answer from.
            return []
        self._cache.put(name, Wordings(queries=queries[:_QUERIES]), (), erasures)
        return queries[:_QUERIES]

    def _gather(self, searcher: Searcher, caller: Caller, search: Search, queries: Sequence[str]) -> list[Entry]:
        """By reciprocal rank. Transcripts are on no shelf and stay out: they may be another provider's."""
        scores: Counter[str] = Counter()
        found: dict[str, Entry] = {}
        for query in queries:
            for rank, hit in enumerate(searcher.search(caller, replace(search, text=query, limit=_HITS))):
                if self._lookup.at(hit.entry.file.path) and (entry := screened(hit.entry)):
                    found.setdefault(entry.id, entry)
                    scores[entry.id] += 1000 // (rank + 5)
        return [found[entry_id] for entry_id, _ in scores.most_common(_HITS)]

    def _checked(self, reply: Reply, hits: dict[str, Entry]) -> Checked:
        """A citation counts if the model was given that entry and the quote is in it. A claim needs one."""
        claims = []
        for claim in sound(reply.claims, WrittenClaim):
            cited = sound(claim.citations, Citation)
            ids = [each.id for each in cited if each.id in hits and is_quoted(each.quote, hits[each.id].text)]
            if ids:
                claims.append((claim.text, list(dict.fromkeys(ids))))
        if reply.claims and not claims:
            raise BadReply("overview.uncited")
        return Checked(claims=claims)
