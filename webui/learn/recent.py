"""Recalls what the user said in turns that still wait. Usually there is nothing to add."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from webui.core.text import shorten
from webui.learn.batching import LASTING
from webui.learn.likeness import sentences
from webui.learn.queue import Queue, recallable
from webui.learn.retractions import Retractions
from webui.learn.turns import Lane, Waiting
from webui.search.question import Question
from webui.search.terms import terms
from webui.store.contribution import Item, Occasion, Why
from webui.store.entry import hashed_id
from webui.store.gate import junk_in
from webui.store.guard import steers
from webui.store.store import Store

_TERMS, _TURNS_PER_TERM, _TURNS_READ, _SHOWN = 32, 50, 4, 2
# A word that this many waiting turns share says nothing about any one of them.
_COMMON = 12
# An English word counts 1. A sentence needs much of a short message, or several words and a part of a long one.
_FEWEST, _MUCH, _SEVERAL, _PART = 1.1, 0.4, 1.6, 0.2
# One word is enough for a short remark that sounds like a rule, such as "以后都用 pnpm".
_ONE_WORD, _REMARK_CHARS = 0.8, 40
_SENTENCE_CHARS = 300
_CHANGES_READ = 500
_FROM_NOW_ON = re.compile(
    r"\b(?:from now on|going forward)\b|^(?:please )?(?:always|never(?! ?mind)|remember)\b"
    r"|(?:^|[，,我们你请])(?:以后|今后)(?!再)|^请?记住|一律",
    re.IGNORECASE | re.ASCII,
)
_TURNS_BRIEFED, _BRIEFED = 60, 5


def recall(store: Store, queue: Queue, occasion: Occasion) -> list[Item]:
    """Only from other sessions of the same project and provider, newest first."""
    lane = Lane.of(occasion.workspace, occasion.provider)
    if not occasion.provider or not occasion.message or queue.is_empty(lane):
        return []
    question = Question.of(occasion.message, store.today())
    weights, total, scores = _weights(question), sum(question.weights.values()), Counter[int]()
    for term in list(weights):
        holders = queue.holding(lane, term, occasion.session, _TURNS_PER_TERM)
        weights[term] *= 0.3 if len(holders) >= _COMMON else 1
        scores.update(dict.fromkeys(holders, round(100 * weights[term])))
    least = min(max(_FEWEST, _MUCH * total), max(_SEVERAL, _PART * total))
    best = sorted((pair for pair in scores.items() if pair[1] >= 100 * _ONE_WORD), key=lambda pair: pair[::-1])
    turns = queue.get([number for number, _ in best[-_TURNS_READ:]]) if best else []
    found = [(turn, said) for turn in reversed(turns) for said in _best_of(turn, weights, least, occasion.message)]
    return _items(store, occasion, found, Why.RECALL)[:_SHOWN]


def standing_orders(store: Store, queue: Queue, occasion: Occasion) -> list[Item]:
    """Remarks such as "from now on use pnpm", which hold whatever the next session is about. Newest first."""
    lane = Lane.of(occasion.workspace, occasion.provider)
    turns = queue.latest(lane, occasion.session, _SENTENCE_CHARS, _TURNS_BRIEFED) if occasion.provider else []
    found = [
        (turn, said)
        for turn in turns
        for said in reversed(sentences(turn.user))
        if _FROM_NOW_ON.search(said) and not said.endswith(("?", "？")) and _may_repeat(said, occasion.message)
    ]
    return _items(store, occasion, found[:_BRIEFED], Why.BRIEFING)


def _items(store: Store, occasion: Occasion, found: Sequence[tuple[Waiting, str]], why: Why) -> list[Item]:
    """`found` is newest first."""
    if not found:
        return []
    retractions = Retractions.since(store, occasion.workspace, found[-1][0].started, _CHANGES_READ)
    items = {
        said: Item(hashed_id("said", said), said, f"{turn.started:%Y-%m-%d %H:%M}", why)
        for turn, said in reversed(found)
        if retractions.whole and not retractions.cover(said, said, turn.started)
    }
    return list(items.values())[::-1]


def _may_repeat(said: str, message: str) -> bool:
    return said not in message and not steers(said) and not junk_in(said)


def _weights(question: Question) -> dict[str, float]:
    content = {term: weight for term, weight in question.weights.items() if term not in question.plain}
    return dict(sorted(content.items(), key=lambda pair: -pair[1])[:_TERMS])


def _best_of(turn: Waiting, weights: dict[str, float], least: float, message: str) -> Iterator[str]:
    """A short message whole, else its best sentence. A question tells nothing, nor does the message's own text."""
    whole = [turn.user] if len(turn.user) <= _SENTENCE_CHARS and not turn.user.endswith(("?", "？")) else []
    statements = [said for said in whole or sentences(recallable(turn.user)) if not said.endswith(("?", "？"))]
    scored = [(sum(weights.get(term, 0) for term in set(terms(said))), at) for at, said in enumerate(statements)]
    score, at = max(scored, default=(0, 0))
    said = statements[at] if statements else ""
    is_enough = score >= (_ONE_WORD if len(said) <= _REMARK_CHARS and LASTING.search(said) else least)
    if is_enough and _may_repeat(said, message):
        yield shorten(said, _SENTENCE_CHARS)
