"""Text to search terms: English stems, Chinese characters and pairs, identifiers whole and in parts."""

import re
import unicodedata
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from webui.search.wordlists import BASE_FORMS, STOP_CHARACTERS, STOP_WORDS

if TYPE_CHECKING:
    import tantivy

# Han, kana and hangul: the scripts in which a word is not marked off by spaces, or carries its particles.
UNSPACED = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\U00020000-\U0002fa1f"
LONGEST_TERM = 64

# The spaced scripts with their combining marks. Ranges match several times faster than `\w`.
_LETTERS = "[0-9A-Za-zÀ-ÖØ-öø-\u060b\u0620-\u06d3\u06d5-\u0963\u0966-\u1fff]++"
_WORD = re.compile(rf"{_LETTERS}(?:(?:[-.'’]|_+){_LETTERS})*+(?:\+\+|#(?!\w))?")
_RUN = re.compile(f"[{UNSPACED}]+")
_UNUSUAL = re.compile("[^\x00-\x7f\u4e00-\u9fff，。、；：？！（）“”‘’「」《》【】—]")
_PAIR = re.compile("(?=([^ ][^ ]))")
_TOKEN = re.compile(f"({_RUN.pattern})|({_WORD.pattern})")
_PART = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_VERSION = re.compile(r"[vV]?(\d+(?:\.\d+)+)")
_CLITIC = re.compile(r"(?:n['’]t|['’](?:s|d|m|re|ve|ll))$", re.IGNORECASE)
_UNTOLD = re.compile(f"[ {STOP_CHARACTERS}]+")


def terms(text: str) -> list[str]:
    """Every term of `text`, with repeats. No term holds white space."""
    found: list[str] = []
    for run, word in tokens(text):
        found += word_terms(word) if word else run_terms(run)
    return found


def tokens(text: str) -> list[tuple[str, str]]:
    """Pairs of which one half is empty: a run of unspaced script, or a word as it was written."""
    return _TOKEN.findall(_normal(text))


def words_and_script(text: str) -> tuple[list[str], str]:
    """What `tokens` finds, sorted apart and much faster: the words, and the runs joined by spaces."""
    if text.isascii():
        return _WORD.findall(text), ""
    text = _normal(text)
    return _WORD.findall(text), " ".join(_RUN.findall(text))


def run_terms(script: str) -> list[str]:
    """The characters and then the pairs of a run, or of several that are joined by spaces."""
    return [*_UNTOLD.sub("", script), *_PAIR.findall(script)]


@lru_cache(maxsize=8_000)
def word_terms(word: str) -> tuple[str, ...]:
    """Wholes come before their parts. `payOrder`, `pay_order` and `pay-order` give the same terms."""
    if word.isdigit() or (word.isalpha() and word.islower()):
        return _stem(word)
    if version := _VERSION.fullmatch(word):
        number = version[1][:LONGEST_TERM]
        return tuple(dict.fromkeys((number, ".".join(number.split(".")[:2]))))
    if word[-1] in "+#":
        return (word[-LONGEST_TERM:].lower(),) if len(word) <= 3 else word_terms(word.rstrip("+#"))
    found: list[str] = []
    for name in _CLITIC.sub("", word).split("."):
        parts = _PART.findall(name) if name.isascii() else re.split(r"[-_'’]+", name)
        if len(parts) > 1:
            found += _stem("".join(parts))
            parts = [part for part in parts if len(part) > 1]
        for part in parts:
            found += _stem(part)
    return tuple(found)


def root(word: str) -> str:
    """The stem of a word taken whole. A stop word is its own."""
    return "".join(_stem(word)) or word.lower()


def _normal(text: str) -> str:
    """NFKC is slow on Chinese punctuation, which is no part of any term."""
    return unicodedata.normalize("NFKC", text) if _UNUSUAL.search(text) else text


@lru_cache(maxsize=8_000)
def _stem(word: str) -> tuple[str, ...]:
    word = word[:LONGEST_TERM].lower()
    if word in STOP_WORDS:
        return ()
    return (word.lstrip("0") or "0",) if word.isdigit() else tuple(_stemmer().analyze(BASE_FORMS.get(word, word)))


@cache
def _stemmer() -> "tantivy.TextAnalyzer":
    from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

    builder = TextAnalyzerBuilder(Tokenizer.whitespace())
    return builder.filter(Filter.ascii_fold()).filter(Filter.stemmer("english")).build()
