"""Notes that say nearly the same, or that say different things of the same subject. Judged by wording alone."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import combinations
from typing import NamedTuple

from webui.learn.likeness import NEGATION
from webui.search.terms import UNSPACED, terms
from webui.store.entry import Entry, Trust

# Each note meets only the latest few that share its rarest terms, so the work grows in line with the notes.
_RARE_TERMS = 4
_MET = 4
_READ_CHARS = 600

_EMPHASIS = re.compile(
    r"\b(?:always|must|please|should)\b|必须|务必|一律|总是|始终|一定要?|应该|可以|请(?!求)", re.ASCII
)
_NUMBER = re.compile(r"(?<![\w.-])v?(\d+(?:[.:/-]\d+)*)", re.ASCII)
_CHOICE = re.compile(
    rf"(?:\b(?:uses?|using|prefers?|with|via|through|is|are|in|on|to|from) |[用是走为到在] ?)"
    rf"`?([^\s`,;，。；{UNSPACED}]+)",
    re.ASCII,
)


class Relation(StrEnum):
    REPEATS = "repeats"
    NEGATES = "negates"
    OTHER_NUMBER = "other_number"
    OTHER_CHOICE = "other_choice"


@dataclass(frozen=True, slots=True)
class Pair:
    older: Entry
    newer: Entry
    relation: Relation


class _Claim(NamedTuple):
    entry: Entry
    subject: frozenset[str]
    negated: bool
    numbers: frozenset[str]
    wording: str


def pairs_among(entries: Sequence[Entry]) -> list[Pair]:
    """Takes them oldest first. Each is paired with at most one earlier entry, the one most like it."""
    claims = [_claim(entry) for entry in entries]
    counts = Counter(term for claim in claims for term in claim.subject)
    rank = {term: at for at, term in enumerate(sorted(counts, key=lambda term: (counts[term], term)))}
    earlier: defaultdict[Hashable, list[int]] = defaultdict(list)
    pairs = []
    for at, claim in enumerate(claims):
        rare = sorted(rank[term] for term in claim.subject if counts[term] > 1)[:_RARE_TERMS]
        met: set[int] = set()
        for key in (claim.subject, (claim.subject, claim.numbers), *rare[:2], *combinations(rare, 2)):
            met.update(earlier[key][-_MET:])
            earlier[key].append(at)
        alike = [(share, other) for other in met if (share := _share(claim.subject, claims[other].subject)) >= 1 / 3]
        for share, other in sorted(alike, key=lambda found: (claims[found[1]].numbers == claim.numbers, found))[::-1]:
            if relation := _relation(claims[other], claim, share):
                pairs.append(Pair(claims[other].entry, claim.entry, relation))
                break
    return pairs


def _claim(entry: Entry) -> _Claim:
    wording = entry.text[:_READ_CHARS].lower()
    bare, negations = NEGATION.subn(" ", _EMPHASIS.sub(" ", wording))
    subject = frozenset(terms(_NUMBER.sub(" ", bare)))
    return _Claim(entry, subject, bool(negations), frozenset(_NUMBER.findall(bare)), wording)


def _share(one: frozenset[str], other: frozenset[str]) -> float:
    common = len(one & other)
    return common / (len(one) + len(other) - common) if common else 0.0


def _relation(old: _Claim, new: _Claim, share: float) -> Relation | None:
    if old.entry.marks.area != new.entry.marks.area:
        return None
    if old.entry.text == new.entry.text:
        return Relation.REPEATS
    # Verifying both is how a person says that both are right.
    if old.entry.marks.trust is new.entry.marks.trust is Trust.VERIFIED:
        return None
    is_extension = old.subject <= new.subject or new.subject <= old.subject
    if old.negated != new.negated:
        return Relation.NEGATES if share >= 0.8 and is_extension else None
    if old.numbers - new.numbers and new.numbers - old.numbers:
        is_one_change = len(old.numbers ^ new.numbers) == 2
        return Relation.OTHER_NUMBER if is_one_change and share >= 0.7 and is_extension else None
    if not is_extension and _chooses_otherwise(old, new):
        # Two things can both be forbidden.
        return None if new.negated else Relation.OTHER_CHOICE
    return Relation.REPEATS if share >= (0.65 if is_extension else 0.85) else None


def _chooses_otherwise(old: _Claim, new: _Claim) -> bool:
    """Whether all that differs is one name after a word such as "use"."""
    for claim, own in ((old, old.subject - new.subject), (new, new.subject - old.subject)):
        if not any(own.issubset(terms(name)) for name in _CHOICE.findall(claim.wording)):
            return False
    return True
