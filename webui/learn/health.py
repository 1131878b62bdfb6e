"""What among the notes needs a person's look."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

from webui.core import files
from webui.learn.health_pairs import Pair, Relation, pairs_among
from webui.recall.audit import Audit
from webui.recall.lookup import Lookup, links_in
from webui.recall.shortlist import FADING, is_fading
from webui.store.entry import Entry, Scope, Trust
from webui.store.shelf import Shelf
from webui.store.store import Store


@dataclass(frozen=True, slots=True)
class BrokenLink:
    """`name` is what stands between `[[` and `]]`, or the path of a linked file that is gone."""

    entry: Entry
    name: str


@dataclass(frozen=True, slots=True)
class Report:
    """Each list is newest first. The entries are unscreened, so they are for a person's eyes."""

    checked: int
    held: Sequence[Entry]
    unverified: Sequence[Entry]
    stale: Sequence[Entry]
    duplicates: Sequence[Pair]
    conflicts: Sequence[Pair]
    broken_links: Sequence[BrokenLink]

    @property
    def problems(self) -> int:
        """Unverified entries are not among them: most entries never need verifying."""
        return sum(map(len, (self.held, self.stale, self.duplicates, self.conflicts, self.broken_links)))


def examine(store: Store, lookup: Lookup, audit: Audit, shelves: Sequence[Shelf]) -> Report:
    notes = list(store.readable(file for shelf in shelves for file in shelf.note_files()))
    notes.sort(key=lambda entry: (entry.day or date.min, entry.line), reverse=True)
    standing = [entry for entry in notes if not entry.marks.trust.retired and not entry.hidden]
    live = [entry for entry in standing if not entry.pointer]
    today = store.today()
    used = audit.used_since([shelf.name for shelf in shelves], store.clock.now() - FADING)
    pairs = pairs_among(live[::-1])[::-1]
    return Report(
        checked=len(notes),
        held=[entry for entry in (*notes, *recent_lines(store, shelves)) if entry.marks.trust is Trust.HELD],
        unverified=[entry for entry in live if entry.marks.trust is Trust.CANDIDATE],
        stale=[entry for entry in live if is_fading(entry, today) and entry.id not in used],
        duplicates=[pair for pair in pairs if pair.relation is Relation.REPEATS],
        conflicts=[pair for pair in pairs if pair.relation is not Relation.REPEATS],
        broken_links=[*_dead_links(lookup, live), *_missing_files(standing)],
    )


def recent_lines(store: Store, shelves: Sequence[Shelf]) -> Iterator[Entry]:
    """Log, progress and calendar lines can be held too."""
    days = [store.today() - timedelta(back) for back in range(FADING.days + 1)]
    for shelf in shelves:
        if shelf.scope is Scope.USER:
            yield from store.readable([shelf.calendar])
        elif not shelf.loose:
            dated = (file for day in days for file in (shelf.log(day), shelf.reflection(day)))
            yield from store.readable([shelf.progress, *(file for file in dated if file.path.exists())])


def _dead_links(lookup: Lookup, entries: Sequence[Entry]) -> Iterator[BrokenLink]:
    targets: dict[tuple[str, str], Entry] = {}
    for entry in entries:
        for name in links_in(entry.text):
            known = targets.get((name, entry.file.shelf))
            if known is not None and known.id != entry.id:
                continue
            if target := lookup.follow(name, entry):
                targets[name, entry.file.shelf] = target
            else:
                yield BrokenLink(entry, name)


def _missing_files(entries: Sequence[Entry]) -> Iterator[BrokenLink]:
    for entry in entries:
        for line in entry.text.splitlines() if entry.pointer else ():
            name = line.strip().removeprefix("- ")
            if Path(name).is_absolute() and not files.stamp(Path(name)):
                yield BrokenLink(entry, name)
