"""Whether one text says what another does, judged by wording alone."""

import re

from webui.search.terms import terms
from webui.search.wordlists import PLAIN_CHARACTERS, PLAIN_WORDS
from webui.store.exposure import quotes

# 不同 and 别名 negate nothing.
NEGATION = re.compile(
    r"\b(?:not|never|no|cannot|avoid|without|\w+n['’]t)\b|不(?:要|能|可以|得|许|准|再|应该?)?(?![同过仅断错管少])"
    r"|禁止|禁用|严禁|切?勿|避免|没有?"
    r"|(?<![区分类级识特个性告派辨])别(?![的人名处])",
    re.IGNORECASE | re.ASCII,
)
_NAME = re.compile(r"`[^`]+`|[\w./-]*(?:\d|\w[_./]\w|(?<=[a-z] )[A-Z]|[a-z][A-Z])[\w./-]*", re.ASCII)
_ELLIPSIS = re.compile(r"…+|\.{3,}")
_SENTENCE = re.compile(r"\n+|(?<=[。！？；])|(?<=[.!?])\s+")


def sentences(text: str) -> list[str]:
    return [sentence for piece in _SENTENCE.split(text) if (sentence := piece.strip())]


def is_quoted(quote: str, said: str) -> bool:
    """Models shorten a quote with an ellipsis. Each of its passages must then have been said."""
    passages = [passage for passage in _ELLIPSIS.split(quote) if any(map(str.isalnum, passage))]
    return quotes(quote, said) or (len(passages) > 1 and all(quotes(passage, said) for passage in passages))


def words(text: str) -> frozenset[str]:
    """Stems and single characters, which survive a change of word order."""
    return frozenset(term for term in terms(text) if term.isascii() or len(term) != 2)


def share(part: frozenset[str], whole: frozenset[str]) -> float:
    return len(part & whole) / len(part) if part else 0.0


def restates(said: frozenset[str], known: frozenset[str], least: float = 0.8) -> bool:
    """Whether `said` adds next to nothing, and no number, to `known`."""
    return share(said, known) >= least and not any(word[0].isdigit() for word in said - known)


def keeps(merged: str, source: str, *, strictly: bool) -> bool:
    """Whether a merged text holds a source's names, numbers and negation, and nearly all its words, or all."""
    have, negations = words(merged), len(NEGATION.findall(source))
    wanted = words(source) - words(" ".join(filter(str.isascii, PLAIN_WORDS))) - set(PLAIN_CHARACTERS)
    return (
        words(" ".join(_NAME.findall(source))) <= have
        and (len(NEGATION.findall(merged)) >= negations if negations else not NEGATION.search(merged))
        and share(wanted, have) >= (1 if strictly else 0.85)
    )
