"""After a day of many new notes, merges those that say the same. Nothing is refused and nothing is lost."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta
from functools import partial
from typing import Any

from pydantic import BaseModel, Field

from webui.core.errors import Conflict, Refusal, StorageFault
from webui.core.prompts import prompt
from webui.learn import material
from webui.learn.asking import Ask
from webui.learn.background import Background
from webui.learn.likeness import keeps, share, words
from webui.learn.replies import Id, sound
from webui.recall.audit import Audit
from webui.recall.shortlist import FADING
from webui.store import revising
from webui.store.entry import AUTOMATIC, Actor, Draft, Entry, Layer, Marks, MemoryFile, Scope, new_id
from webui.store.saving import save
from webui.store.screen import current
from webui.store.store import Store

_DAILY_CHARS = {Scope.USER: 4000, Scope.PROJECT: 3000}
_INTERVAL = timedelta(minutes=10)
_SHOWN_CHARS, _CONSIDERED = 30_000, 3000
_MERGED = "merge"


class _Reply(BaseModel):
    merges: list[Any]


class _Merge(BaseModel):
    ids: set[Id] = Field(min_length=2, max_length=8)
    text: str = Field(max_length=material.SENTENCE_CHARS)


class Compaction:
    def __init__(self, store: Store, audit: Audit, background: Background) -> None:
        self._store = store
        self._audit = audit
        self._background = background
        self._followed = 0
        self._changed: set[MemoryFile] = set()

    def run_due(self) -> None:
        store, background = self._store, self._background
        # Under review a merged note would wait beside its sources, and so add to the pile.
        if not background.asker.attached or store.settings.current().review_automatic:
            return
        self._followed, paths = store.history.touched_since(self._followed)
        files = (store.file_at(path) for path in paths if path.name == "MEMORY.md")
        self._changed.update(file for file in files if file and file.scope in _DAILY_CHARS)
        for file in list(self._changed):
            if (
                not self._is_over_budget(file)
                or self._is_off(file)
                or (
                    background.asker.may_ask()
                    and background.attempt(_key(file), partial(self._compact, file), every=_INTERVAL)
                )
            ):
                self._changed.discard(file)

    def _is_over_budget(self, file: MemoryFile) -> bool:
        """After a compaction, another takes a quarter of the budget in new notes."""
        store, budget = self._store, _DAILY_CHARS[file.scope]
        steps = store.history.recent(
            [file.shelf], [Layer.NOTES], since=material.day_start(store, store.today()), limit=2000
        )
        added = [
            step
            for step in steps
            if not step.before
            and step.entry.file == file
            and step.author.actor is not Actor.OUTSIDE
            and step.entry.marks.origin != _MERGED
        ]
        last = self._background.state(_key(file)).done_at if added else None
        lately = sum(len(step.entry.text) for step in added if last is None or step.at > last)
        return sum(len(step.entry.text) for step in added) > budget and lately > budget / 4

    def _is_off(self, file: MemoryFile) -> bool:
        workspaces = self._store.workspaces
        if file.scope is Scope.USER:
            return not self._store.settings.current().user_memory_enabled
        return any(workspaces.is_off(each) for each in workspaces.all() if each.shelf.name == file.shelf)

    def _compact(self, file: MemoryFile) -> None:
        shown = _candidates(self._store.read(file))
        if len(shown) < 2:
            return
        ask = Ask(prompt("compact"), material.listing({"Notes": list(shown.values())}), max_tokens=6000)
        for merge in sound(self._background.asker.json(ask, _Reply).merges, _Merge):
            if merge.ids <= shown.keys() and _is_faithful(
                merge.text, sources := [shown[key] for key in sorted(merge.ids)]
            ):
                try:
                    self._merge(file, merge.text, sources)
                except StorageFault:
                    raise
                except Refusal:
                    continue

    def _merge(self, file: MemoryFile, text: str, sources: Sequence[Entry]) -> None:
        store, batch = self._store, new_id()
        now = store.load(file).by_id
        if any(now.get(source.id) != source for source in sources):
            return
        saved = save(store, file, [_merged(text, sources)], AUTOMATIC, batch)[0]
        try:
            if saved.entry.marks.trust.retired or saved.entry.hidden:
                raise Conflict("store.entry_changed", id=saved.entry.id)
            others = [source for source in sources if source.id != saved.entry.id]
            revising.archive(store, others, AUTOMATIC, batch, replaced_by=saved.entry.id)
        except Conflict:
            with suppress(Conflict):
                revising.revise(store, [] if saved.repeat else [saved.entry], AUTOMATIC, lambda _: None, batch)
            raise
        used = self._audit.used_since([file.shelf], store.clock.now() - FADING)
        if any(source.id in used for source in sources):
            self._audit.use([saved.entry])


def _key(file: MemoryFile) -> str:
    return f"compaction {file.shelf}"


def _candidates(entries: Sequence[Entry]) -> dict[str, Entry]:
    """Notes that a model may see whole and change: pairs that look alike first, then the latest."""
    from webui.learn.health_pairs import Relation, pairs_among

    free = [entry for entry in entries[-_CONSIDERED:] if not entry.protected and current(entry) == entry]
    pairs = [pair for pair in pairs_among(free) if pair.relation is Relation.REPEATS]
    taken, room = {}, _SHOWN_CHARS
    for entry in (*(entry for pair in reversed(pairs) for entry in (pair.older, pair.newer)), *reversed(free)):
        if entry.id not in taken and (size := material.size_of([entry])) <= room:
            taken[entry.id] = entry
            room -= size
    return dict(sorted(taken.items(), key=lambda pair: pair[1].line))


def _is_faithful(text: str, sources: Sequence[Entry]) -> bool:
    """It keeps what each source says, adds little of its own, and takes no more room than they did."""
    together = material.text_of(sources)
    return (
        len({(source.is_rule, source.marks.area, source.marks.outside) for source in sources}) == 1
        and all(keeps(text, source.text, strictly=source.is_rule) for source in sources)
        and share(words(text), words(together)) >= 0.8
        and len(text) <= len(together)
    )


def _merged(text: str, sources: Sequence[Entry]) -> Draft:
    newest = max(sources, key=lambda source: (source.day or date.min, source.line))
    marks = Marks(
        newest.marks.kind,
        outside=newest.marks.outside,
        area=newest.marks.area,
        keys=tuple(dict.fromkeys(key for source in sources for key in source.marks.keys)),
        tags=tuple(dict.fromkeys(tag for source in sources for tag in source.marks.tags)),
        origin=_MERGED,
    )
    quote = newest.quote or next((source.quote for source in sources if source.quote), "")
    return replace(Draft.of(newest), text=text, marks=marks, quote=quote, id="")
