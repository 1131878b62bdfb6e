"""A message, read as something to look for: its terms, how much each one counts, and the days that it names."""

import re
from dataclasses import dataclass, field
from datetime import date
from functools import cache
from itertools import pairwise
from operator import add

from webui.search.dates import Span, spans
from webui.search.glossary import Sense, looked_up, spaced_senses, unspaced_senses
from webui.search.terms import root, run_terms, terms, tokens, word_terms
from webui.search.wordlists import PLAIN_CHARACTERS, PLAIN_WORDS, STOP_CHARACTERS, STOP_PHRASES

# What is asked stands at either end of a long paste, so the middle goes.
_HEAD, _TAIL = 2500, 1500
# Every term costs a look-up. Past the first limit a sentence gives only its words; past the second, nothing.
_FULLY_READ, _MOST_TERMS = 100, 160

# An English word or an identifier counts 1. A Chinese word is about two characters and a pair.
_PAIR, _CHARACTER = 0.6, 0.2
_PART, _SMALL_NUMBER, _DATE_WORDS = 0.5, 0.5, 0.5
_PLAIN, _PLAIN_CHARACTER, _LOOSE_PAIR = 0.4, 0.3, 0.3
_REPEAT = 0.3
# The last sentence counts 1, since that is where a request usually stands.
_QUESTION, _ASIDE, _IN_FRAME = 0.85, 0.7, 0.3

_SENTENCE = re.compile(r"[\n。！；]+|(?<=？)|(?<=[.!?]) +(?=[A-Z\u4e00-\u9fff])")
_FRAME = re.compile(r'\s*(?:at \S|File "|#\d+ |\d+ +\||\S+\.\w+:\d+\S*(?: \+0x\w+)?$)')


@dataclass(frozen=True, slots=True)
class Question:
    text: str
    spans: tuple[Span, ...] = ()
    weights: dict[str, float] = field(default_factory=dict)
    senses: dict[Sense, float] = field(default_factory=dict)
    # Each term with those that follow it directly.
    followers: dict[str, set[str]] = field(default_factory=dict)
    # The terms that say little.
    plain: set[str] = field(default_factory=set)

    @classmethod
    def of(cls, text: str, today: date) -> "Question":
        text = text.strip()
        if len(text) > _HEAD + _TAIL:
            text = f"{text[:_HEAD]}\n{text[-_TAIL:]}"
        named, rest = spans(text, today)
        question = cls(text, tuple(named[:4]))
        for span in question.spans:
            if span.days == 1:
                # As an entry that spells the date out is indexed.
                question._note(f"{span.first:%Y%m%d}", 1.0, plain=True)
        sentences = [sentence for sentence in dict.fromkeys(_SENTENCE.split(rest)) if sentence.strip()]
        weighed = [(sentence, _standing(sentence)) for sentence in sentences[:-1]]
        last = [(sentence, _IN_FRAME if _FRAME.match(sentence) else 1.0) for sentence in sentences[-1:]]
        for sentence, weight in last + sorted(weighed, key=lambda pair: pair[1] == _IN_FRAME):
            if len(question.weights) + len(question.senses) >= _MOST_TERMS:
                break
            question._read(sentence, weight)
        if named:
            # An entry may give a date in the same words: a birthday, a deadline.
            for term in set(terms(text[-300:])) - set(terms(rest[-400:])) - question.weights.keys():
                question._note(term, _DATE_WORDS * (1.0 if term.isascii() else _PAIR), plain=True)
        return question

    def _read(self, sentence: str, weight: float) -> None:
        words, runs = [], []
        order: list[str] = []
        for run, word in tokens(sentence):
            if len(self.weights) >= _MOST_TERMS:
                break
            if word:
                words.append(word)
                order += self._read_word(word, weight)
            else:
                runs.append(run)
                if len(self.weights) < _FULLY_READ:
                    for piece in _stop_phrases().split(run[:_FULLY_READ]):
                        order += self._read_run(piece, weight)
        for term, follower in pairwise(order):
            self.followers.setdefault(term, set()).add(follower)
        script = " ".join(runs)
        for sense in (*spaced_senses(list(map(looked_up, words))), *unspaced_senses(script, run_terms(script))):
            is_plain = bool(sense.terms) and sense.terms[-1] in self.plain
            self.senses[sense] = max(self.senses.get(sense, 0.0), weight * (_PLAIN if is_plain else 1.0))
            if sense.terms and sense.terms[-1] not in self.weights:
                self._note(sense.terms[-1], weight * _PAIR)

    def _read_word(self, word: str, weight: float) -> tuple[str, ...]:
        found = word_terms(word)
        for place, term in enumerate(found):
            share = _PART if place else 1.0
            if term in _plain_terms() or len(term) == 1:
                self._note(term, weight * share * _PLAIN, plain=True)
            else:
                self._note(term, weight * share * (_SMALL_NUMBER if term.isdigit() and len(term) < 3 else 1.0))
        return found[1:] or found

    def _read_run(self, run: str, weight: float) -> list[str]:
        pairs = list(map(add, run, run[1:]))
        plain = "".join(pair for pair in pairs if pair in PLAIN_WORDS)
        for character in run:
            if character not in STOP_CHARACTERS:
                is_plain = character in plain or character in PLAIN_CHARACTERS
                self._note(character, weight * _CHARACTER * (_PLAIN_CHARACTER if is_plain else 1.0), is_plain)
        for pair in pairs:
            if pair in PLAIN_WORDS:
                self._note(pair, weight * _PAIR * _PLAIN, plain=True)
            elif any(character in STOP_CHARACTERS or character in plain for character in pair):
                self._note(pair, weight * _PAIR * _LOOSE_PAIR, plain=True)
            else:
                self._note(pair, weight * _PAIR)
        return pairs

    def _note(self, term: str, weight: float, plain: bool = False) -> None:
        known = self.weights.get(term, 0.0)
        # Each repeat adds less, so a word on every line of a log does not take over.
        self.weights[term] = max(weight, known) + _REPEAT * min(weight, known) * min(1.0, weight / (known or 1.0)) ** 2
        if weight > known:
            (self.plain.add if plain else self.plain.discard)(term)


def _standing(sentence: str) -> float:
    return _IN_FRAME if _FRAME.match(sentence) else _QUESTION if sentence.endswith(("?", "？")) else _ASIDE


@cache
def _plain_terms() -> frozenset[str]:
    return frozenset(map(root, filter(str.isascii, PLAIN_WORDS)))


@cache
def _stop_phrases() -> re.Pattern[str]:
    return re.compile("|".join(sorted(STOP_PHRASES, key=lambda phrase: (-len(phrase), phrase))))
