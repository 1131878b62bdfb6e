"""Words that mean the same, in English and Chinese. An entry is indexed under the senses of its words as well."""

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import chain, pairwise
from pathlib import Path
from typing import NamedTuple

from webui.search.terms import root, run_terms, word_terms

SOURCE = Path(__file__).with_name("glossary.txt")
# No term of a text begins with these.
MEANING, SUBJECT = "=", "~"


class Sense(NamedTuple):
    """A word's own terms, and the marks of the lines and the paragraphs of the glossary that hold it."""

    terms: tuple[str, ...]
    marks: tuple[str, ...]


class Word(NamedTuple):
    """All that the index needs of one word, so that it costs one look-up. `terms` is joined by spaces."""

    terms: str
    root: str
    senses: tuple[Sense, ...]


class _Tables(NamedTuple):
    words: dict[str, tuple[str, ...]]
    stems: dict[str, Sense]
    # By the first two roots, with the remaining ones.
    phrases: dict[tuple[str, str], tuple[tuple[str, ...], Sense]]
    chinese: dict[str, Sense]
    # For a word of over two characters: by its first two, and the shorter words inside it.
    longer: dict[str, list[str]]
    inside: dict[str, frozenset[str]]


@lru_cache(maxsize=16_000)
def looked_up(word: str) -> Word:
    tables, own = _tables(), word_terms(word)
    # As spelt first: "production" and "product" have one stem.
    if marks := tables.words.get(word.lower()):
        return Word(" ".join(own), root(word), (Sense(own, marks),))
    found = tuple(filter(None, map(tables.stems.get, own)))
    return Word(" ".join(own), root(word) if word.isalpha() and len(own) < 2 else "", found)


def spaced_senses(words: Sequence[Word]) -> Iterable[Sense]:
    """A phrase hides the senses of its words: "log in" is not about logs."""
    if not words:
        return ()
    _, roots, each = zip(*words, strict=True)
    phrases, found = _tables().phrases, list(each)
    for pair in phrases.keys() & pairwise(roots):
        rest, sense = phrases[pair]
        for place, root_here in enumerate(roots):
            if root_here == pair[0] and roots[place + 1 : place + 2 + len(rest)] == (pair[1], *rest):
                found[place : place + 2 + len(rest)] = [(sense,)] * (2 + len(rest))
    return chain.from_iterable(found)


def unspaced_senses(script: str, grams: Iterable[str]) -> Iterable[Sense]:
    """`grams` are the characters and pairs of `script`. A word hides the shorter ones inside it."""
    tables = _tables()
    heads = set(grams)
    words = heads & tables.chinese.keys()
    words.update([word for head in heads & tables.longer.keys() for word in tables.longer[head] if word in script])
    words.difference_update(*map(tables.inside.__getitem__, words & tables.inside.keys()))
    return map(tables.chinese.__getitem__, sorted(words))


@cache
def _tables() -> _Tables:
    marked: dict[str, tuple[str, ...]] = {}
    for subject, paragraph in enumerate(SOURCE.read_text(encoding="utf-8").split("\n\n")[1:]):
        lines = paragraph.splitlines()
        for meaning, line in enumerate(lines):
            marks = (f"{MEANING}{subject}.{meaning}", f"{SUBJECT}{subject}")[: len(lines)]
            for word in line.split():
                marked[word] = tuple(dict.fromkeys(marked.get(word, ()) + marks))
    tables = _Tables({}, {}, {}, {}, {}, {})
    # Of the words with one stem, the shortest comes last and keeps it.
    for word, marks in sorted(marked.items(), key=lambda item: -len(item[0])):
        if word.isascii():
            own = word_terms(word)
            if "_" in word:
                first, second, *rest = map(root, word.split("_"))
                tables.phrases[first, second] = tuple(rest), Sense(own[1:], marks)
            tables.words[word.replace("_", "-")] = marks
            tables.stems.update(dict.fromkeys(own[:1], Sense(own[:1], marks)))
            continue
        tables.chinese[word] = Sense(tuple(run_terms(word)), marks)
        if len(word) > 2:
            tables.longer.setdefault(word[:2], []).append(word)
        pieces = {word[start:end] for end in range(len(word) + 1) for start in range(end)} - {word}
        if inside := pieces & marked.keys():
            tables.inside[word] = frozenset(inside)
    return tables
