"""The note to add to a message: a briefing at first, and after that only what is new and relevant."""

import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from pydantic import Field

from webui.core.errors import Refusal
from webui.core.prompts import prompt
from webui.recall import areas, briefing, corrections
from webui.recall.audit import NEWS_WHOLE_CHARS, Audit, Delivered
from webui.recall.budget import fit
from webui.recall.freshness import Freshness
from webui.recall.lookup import Lookup
from webui.recall.shortlist import FADING, Shortlist, Shortlists, is_fading
from webui.recall.wording import item_of, line_of
from webui.search.index import Index
from webui.search.query import Query
from webui.store.caller import Caller, Visit
from webui.store.contribution import Contributor, Item, Occasion, Section, Why
from webui.store.entry import Layer
from webui.store.screen import current
from webui.store.store import Store
from webui.store.workspaces import Workspace

MESSAGE_CHARS = 4000
_RECALLED = 3
_AREA_CHARS = 1200
_NEWS_CHARS = 4000


class Message(Visit):
    message: str | None = None
    visible: list[str] = Field(default_factory=list)
    touched: list[str] = Field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Note:
    id: str
    text: str = ""
    items: Sequence[Item] = ()
    left_out: int = 0


class Recall:
    def __init__(
        self,
        store: Store,
        index: Index,
        audit: Audit,
        lookup: Lookup,
        contributors: Sequence[Contributor],
        linked: Callable[[Workspace], Sequence[str]],
    ) -> None:
        self._store = store
        self._index = index
        self._audit = audit
        self._lookup = lookup
        self._contributors = contributors
        self._linked = linked
        self._shortlists = Shortlists(store)
        self.freshness = Freshness(store)

    def shelves(self, workspace: Workspace) -> tuple[str, ...]:
        """Automatic recall never looks beyond these."""
        return *(shelf.name for shelf in self._store.shelves_for(workspace)), *self._linked(workspace)

    def note(self, caller: Caller, request: Message, *, preview: bool = False) -> Note:
        """A `preview` is the same note, and leaves no trace in the audit."""
        store, settings, note_id = self._store, self._store.settings.current(), str(uuid.uuid4())
        message = _cut(request.message or "")
        if message and not caller.subagent and not caller.off:
            store.exposure.note_message(caller.session, message)
        if caller.off or not settings.inject_enabled:
            return Note(note_id)
        self.freshness.notice(caller.workspace)
        journal, now = store.history.latest(), store.clock.now()
        delivered = self._audit.delivered(request.visible, caller.workspace.shelf.name, caller.session)
        occasion = Occasion(
            caller.workspace, now, caller.session, message, caller.provider, delivered.told, caller.subagent
        )
        shortlists = list(self._shortlists.of(store.shelves_for(caller.workspace), now.date()))
        sections = [
            replace(section, items=[i for i in section.items if i.why is Why.CORRECTION or i.id not in delivered.told])
            for section in self._news(caller, request, occasion, delivered, shortlists)
        ]
        if delivered.briefed:
            budget, waiting = _NEWS_CHARS, {}
        else:
            budget = settings.inject_budget_chars
            sections = _without_reminded(self._briefing(occasion, shortlists), sections) + sections
            waiting = _waiting_areas(shortlists, {item.id for section in sections for item in section.items})
        total = sum(len(section.items) + section.more for section in sections)
        if not total and not waiting:
            return Note(note_id)
        today = (
            f"{now:%Y-%m-%d}, {_WEEKDAYS[now.weekday()]}"
            if not delivered.briefed or delivered.day != now.date()
            else ""
        )
        frame = len(prompt("note", today=today, sections=[], left_out=total, areas=waiting))
        fitted = fit(sections, budget - frame)
        items = [item for section in fitted for item in section.items]
        left_out = sum(section.more for section in fitted)
        if frame > budget or (delivered.briefed and not items):
            return Note(note_id, left_out=left_out)
        shown = [(section.title, map(line_of, section.items)) for section in fitted if section.items]
        text = prompt("note", today=today, sections=shown, left_out=left_out, areas=waiting)
        if not preview:
            # A new rule that did not fit is offered again with the next message.
            owed = any(item.why is Why.CORRECTION and item not in items for s in sections for item in s.items)
            with self._tolerating("audit"):
                self._audit.record(
                    note_id,
                    caller.session,
                    caller.workspace.shelf.name,
                    message,
                    items,
                    briefing=not delivered.briefed,
                    journal=delivered.journal if owed else journal,
                    chars=len(text),
                )
        return Note(note_id, text, items, left_out)

    def _briefing(self, occasion: Occasion, shortlists: Sequence[Shortlist]) -> list[Section]:
        settings, shelves = self._store.settings.current(), self.shelves(occasion.workspace)
        budget, relevant = settings.inject_budget_chars, []
        notes = sum(len(each.rules) + len(each.notes) + each.faded for each in shortlists)
        if occasion.message and notes > _RECALLED:
            with self._tolerating("search"):
                query = Query(occasion.message, self._store.today(), shelves, layers=(Layer.NOTES,), limit=5)
                # A weak hit must not bring a faded note back. A strong one is recalled.
                found = (hit.entry for hit in self._index.search(query))
                relevant = [entry.id for entry in found if not is_fading(entry, occasion.now.date())]
        used = self._audit.used_since(shelves, occasion.now - FADING, limit=100)
        sections = briefing.note_sections(shortlists, relevant, used, budget)
        sections += briefing.work_sections(self._store, occasion.workspace, settings.recent_days_injected, budget)
        for contributor in self._contributors:
            with self._tolerating("briefing"):
                sections += contributor.briefing(occasion)
        return sections

    def _news(
        self,
        caller: Caller,
        request: Message,
        occasion: Occasion,
        delivered: Delivered,
        shortlists: Sequence[Shortlist],
    ) -> list[Section]:
        store, shelves, sections = self._store, self.shelves(caller.workspace), []
        with self._tolerating("corrections"):
            changed = list(corrections.corrections(store, self._lookup, delivered, shelves))
            if delivered.briefed:
                changed += corrections.new_rules(store, self._lookup, delivered, shelves, caller.session)
            sections.append(Section("Changed since you were told", changed, share=8))
        for contributor in self._contributors:
            with self._tolerating("news"):
                sections += contributor.news(occasion)
        others = sum(item.why is Why.RECALL for section in sections for item in section.items)
        if occasion.message and store.settings.current().recall_enabled:
            with self._tolerating("search"):
                query = Query(occasion.message, store.today(), shelves, limit=_RECALLED)
                hits = self.freshness.confirmed(lambda: self._index.recall(query))
                fresh = [hit.entry for hit in hits if hit.entry.id not in delivered.told][: max(0, _RECALLED - others)]
                items = [item_of(entry, Why.RECALL, chars=NEWS_WHOLE_CHARS) for entry in fresh]
                sections.append(Section("May bear on this message", items, share=8))
        if any(shortlist.areas for shortlist in shortlists):
            entries = areas.entries_for(shortlists, caller, [*request.touched, *areas.paths_in(request.calls)])
            items = [item_of(entry, Why.AREA, chars=_AREA_CHARS) for entry in filter(None, map(current, entries))]
            sections.append(Section("For the folder you are working in", items, share=4))
        return sections

    @contextmanager
    def _tolerating(self, part: str) -> Iterator[None]:
        """One part's fault shows in the status and costs the note only that part."""
        try:
            yield
        except Refusal as refusal:
            self._store.faults.report(part, str(refusal))


_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


def _cut(message: str) -> str:
    """After a long paste, the question comes at either end."""
    half = MESSAGE_CHARS // 2
    return (message if len(message) <= MESSAGE_CHARS else f"{message[:half]}\n{message[-half + 1 :]}").strip()


def _without_reminded(sections: Sequence[Section], news: Sequence[Section]) -> list[Section]:
    due = {item.entry.id for section in news for item in section.items if item.why is Why.REMINDER and item.entry}
    return [replace(section, items=[item for item in section.items if item.id not in due]) for section in sections]


def _waiting_areas(shortlists: Sequence[Shortlist], given: set[str]) -> dict[str, int]:
    counts: dict[str, int] = {}
    for area, entries in (pair for shortlist in shortlists for pair in shortlist.areas.items()):
        if count := sum(entry.id not in given for entry in entries):
            name = " ".join(area.replace("<", "").split())[:40] if len(counts) < 6 or area in counts else "…"
            counts[name] = counts.get(name, 0) + count
    return counts
