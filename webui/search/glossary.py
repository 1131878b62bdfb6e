"""Words that mean the same, in English and Chinese. An entry is indexed under the senses of its words as well."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from webui.search.terms import root, run_terms, word_terms

SOURCE = Path(__file__).with_name("glossary.txt")
# No term of a text begins with these.
MEANING, SUBJECT = "=", "~"


@dataclass(frozen=True, slots=True)
class Sense:
    """A word's own terms, and the marks of the lines and the paragraphs of the glossary that hold it."""

    terms: tuple[str, ...]
    marks: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class _Tables:
    words: dict[str, tuple[str, ...]]
    stems: dict[str, tuple[str, ...]]
    # Both are keyed by how they begin, and list the longest first.
    phrases: dict[str, list[tuple[list[str], Sense]]]
    chinese: dict[str, list[tuple[str, Sense]]]


def senses(words: Sequence[str], runs: str, grams: Iterable[str]) -> list[Sense]:
    """`words` are a text's spaced words in order, `runs` its unspaced script, and `grams` the terms of that."""
    return [*_spaced(words), *_unspaced(runs, grams)] if runs else list(_spaced(words))


def _spaced(words: Sequence[str]) -> Iterator[Sense]:
    taken = 0
    for place, (own, phrases) in enumerate(map(_word, words)):
        if phrases:
            for rest, sense in phrases:
                if rest == list(map(root, words[place + 1 : place + 1 + len(rest)])):
                    taken = place + 1 + len(rest)
                    yield sense
                    break
        if own and place >= taken:
            yield from own


def _unspaced(runs: str, grams: Iterable[str]) -> Iterator[Sense]:
    table = _tables().chinese
    found = [pair for head in table.keys() & grams for pair in table[head] if pair[0] in runs]
    for word, sense in sorted(found, key=lambda pair: (-len(pair[0]), pair[0])):
        if word in runs:
            runs = runs.replace(word, " ")
            yield sense


@lru_cache(maxsize=20_000)
def _word(word: str) -> tuple[tuple[Sense, ...], Sequence[tuple[list[str], Sense]]]:
    tables, own = _tables(), word_terms(word)
    # As spelt first: "production" and "product" have one stem.
    if marks := tables.words.get(word.lower()):
        found: tuple[Sense, ...] = (Sense(own, marks),)
    else:
        found = tuple(Sense((term,), tables.stems[term]) for term in own if term in tables.stems)
    return found, tables.phrases.get(root(word), ())


@cache
def _tables() -> _Tables:
    marked: dict[str, tuple[str, ...]] = {}
    for subject, paragraph in enumerate(SOURCE.read_text(encoding="utf-8").split("\n\n")[1:]):
        lines = paragraph.splitlines()
        for meaning, line in enumerate(lines):
            marks = (f"{MEANING}{subject}.{meaning}", f"{SUBJECT}{subject}")[: len(lines)]
            for word in line.split():
                marked[word] = tuple(dict.fromkeys(marked.get(word, ()) + marks))
    tables = _Tables({}, {}, {}, {})
    for word, marks in sorted(marked.items(), key=lambda item: -len(item[0])):
        if not word.isascii():
            tables.chinese.setdefault(word[:2], []).append((word, Sense(tuple(run_terms(word)), marks)))
            continue
        own = word_terms(word)
        if "_" in word:
            first, *rest = map(root, word.split("_"))
            tables.phrases.setdefault(first, []).append((rest, Sense(own[1:], marks)))
        tables.words[word.replace("_", "-")] = marks
        tables.stems.update(dict.fromkeys(own[:1], marks))
    return tables
