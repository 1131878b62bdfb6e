"""How rare each term of a question is among the entries that are searched."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from webui.search import documents
from webui.search.shared import Snapshot

# Added to every count of entries. Among three entries, a word that two of them share is not yet a common one.
_UNSEEN_ENTRIES = 10
_FLATTENING = 0.8


@dataclass(frozen=True, slots=True)
class Census:
    """For each term that occurs, its spellings in `field` and the number of entries that hold each."""

    field: str
    entries: int
    postings: dict[str, list[tuple[str, int]]]
    rarities: dict[str, float]

    @classmethod
    def of(cls, snapshot: Snapshot, shelves: Sequence[str] | None, terms: Iterable[str]) -> "Census":
        frequency = snapshot.searcher.doc_freq
        if shelves is None:
            field, sizes = "terms", {"": frequency("labels", "entry")}
        else:
            field, sizes = "local", {documents.shelf_code(shelf): frequency("shelf", shelf) for shelf in shelves}
        codes = [code for code, size in sizes.items() if size]
        postings: dict[str, list[tuple[str, int]]] = {}
        for term in terms:
            for code in codes:
                if count := frequency(field, code + term):
                    postings.setdefault(term, []).append((code + term, count))
        census = cls(field, sum(sizes.values()), postings, {})
        for term, spellings in postings.items():
            census.rarities[term] = census.rarity_of(sum(count for _, count in spellings))
        return census

    def rarity_of(self, count: int) -> float:
        """1 for what at most one entry has, falling towards 0 for what all have, whatever the size of the store."""
        entries = max(self.entries, count) + _UNSEEN_ENTRIES
        return math.pow(1 - math.log(max(count, 1), entries), _FLATTENING)
