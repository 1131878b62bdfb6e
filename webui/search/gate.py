"""Decides whether a message calls for memory at all, and which of the best entries to add."""

import math
import re
from dataclasses import dataclass
from datetime import date

from webui.search.glossary import MEANING
from webui.search.pool import Candidate
from webui.search.question import Question
from webui.search.ranking import Likeness, Ranking
from webui.search.wordlists import ASKING, GENERAL_KNOWLEDGE, ON_SCREEN, PROGRAM_OUTPUT, SHARED_PAST

_JUDGED = 3
# Beside an entry that passes, one that scores this share of the best comes too.
_COMPANY = 0.5
_SHORT_MESSAGE = 6.0
_SMALL_STORE = 200


@dataclass(frozen=True, slots=True)
class _Odds:
    """What each sign adds to the log odds that a message needs an entry. docs/recall.md explains the signs."""

    base: float
    evidence: float
    lone_word: float
    whole: float
    familiar: float
    foreign: float
    bulk: float
    crowd: float
    output: float
    on_screen: float
    general: float
    shared_past: float


_BY_WORDS = _Odds(-2.7, 4.6, -3.3, 2.5, 3.7, -0.7, -1.9, -0.6, -4.0, -2.0, -3.8, 2.9)
_BY_MEANING = _Odds(-0.7, 2.4, -2.5, 1.0, 2.5, -0.3, -1.6, -0.5, -3.6, -1.3, -2.1, 2.8)
_LEAD, _TOPICALITY = 1.2, 1.6


def admitted(question: Question, ranking: Ranking, today: date, likeness: Likeness | None) -> list[Candidate]:
    candidates = ranking.candidates
    if not candidates:
        return []
    content = {term: ranking.worth[term] for term in question.weights.keys() - question.plain}
    ends = f"{question.text[:400]}\n{question.text[400:][-400:]}"
    if _asks_about_days(question, ranking, ends, today) and (
        dated := [candidate for candidate in candidates if _answers(candidate, question, content, ranking)]
    ):
        return dated
    if likeness is not None and not likeness.knows(candidates[0].meaning):
        likeness = None
    odds = _BY_WORDS if likeness is None else _BY_MEANING
    message = _message_odds(odds, question, content, ranking, ends)
    for candidate in candidates[:_JUDGED]:
        if likeness is None:
            evidence, meaning = candidate.score - candidate.dated, 0.0
        else:
            evidence = candidate.wording
            meaning = _LEAD * likeness.lead(candidate.meaning) + _TOPICALITY * likeness.topicality()
        if message + meaning + _entry_odds(odds, question, content, candidate, evidence) >= 0:
            return [other for other in candidates if other.score >= _COMPANY * candidates[0].score]
    return []


def _message_odds(odds: _Odds, question: Question, content: dict[str, float], ranking: Ranking, ends: str) -> float:
    total = sum(content.values())
    foreign = _uncovered(question, content, ranking.known)
    is_output = bool(re.search(PROGRAM_OUTPUT, ends))
    said = ends.lower()
    return (
        odds.base
        + odds.familiar * math.log1p(total - foreign)
        + odds.foreign * math.log1p(foreign)
        + odds.bulk * math.log(max(total / _SHORT_MESSAGE, 1.0))
        + odds.crowd * math.log(max(ranking.entries / _SMALL_STORE, 1.0))
        + (odds.output if is_output else odds.on_screen * bool(re.search(ON_SCREEN, said)))
        + odds.general * bool(re.search(GENERAL_KNOWLEDGE, said))
        + odds.shared_past * bool(re.search(SHARED_PAST, said))
    )


def _entry_odds(
    odds: _Odds, question: Question, content: dict[str, float], candidate: Candidate, evidence: float
) -> float:
    strongest = max((value for term, value in candidate.found.items() if term not in question.plain), default=0.0)
    total = sum(content.values())
    is_whole = total >= 0.5 and _uncovered(question, content, candidate.terms) <= total / 10
    return odds.evidence * math.log(max(evidence, 0.0) + 0.3) + odds.lone_word * strongest + odds.whole * is_whole


def _uncovered(question: Question, content: dict[str, float], terms: frozenset[str]) -> float:
    """The worth of the question's words that are not among `terms`, as written or by a synonym."""
    missing = content.keys() - terms
    for sense in question.senses:
        if any(mark[0] == MEANING and mark in terms for mark in sense.marks):
            missing.difference_update(sense.terms)
    return sum(map(content.__getitem__, missing))


def _asks_about_days(question: Question, ranking: Ranking, ends: str, today: date) -> bool:
    return any(span.first <= today for span in ranking.spans) and bool(re.search(ASKING, ends.lower()))


def _answers(candidate: Candidate, question: Question, content: dict[str, float], ranking: Ranking) -> bool:
    """Of the days asked about, and the question says little else or the entry has some of it."""
    for span in ranking.spans:
        if span.first.toordinal() <= candidate.day <= span.last.toordinal():
            # "Today" and "lately" turn up in passing far more often than a date does.
            allowed = 2.5 if span.is_named else 0.9
            return _uncovered(question, content, candidate.terms) <= allowed + candidate.wording
    return False
