"""The model proposes and code commits: each change is checked against the turns and the files, and stands alone."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from typing import Any

from webui.calendar import editing
from webui.calendar.calendar import Calendar
from webui.calendar.deadlines import Deadline, plan_of
from webui.core.catalogue import Language, translate
from webui.core.clock import log_day
from webui.core.errors import Refusal, StorageFault
from webui.core.masking import mask
from webui.core.text import one_line, shorten
from webui.learn import progress
from webui.learn.known import Known
from webui.learn.likeness import restates, words
from webui.learn.proposals import MOST_CHANGES, Evidence, Proposal, evidence_for
from webui.learn.replies import sound
from webui.learn.retractions import Retractions
from webui.learn.turns import Waiting
from webui.recall.audit import Audit
from webui.store import revising
from webui.store.entry import Actor, Draft, Entry, Kind, Marks, Scope, Trust, new_id
from webui.store.exposure import quotes, supports
from webui.store.saving import Saved, save, save_note
from webui.store.store import Store
from webui.store.workspaces import Workspace

_TOPIC_CHARS = 30


class Unfounded(Exception):
    """A change that the turns or the files do not bear out."""


@dataclass(slots=True)
class Committed:
    """A change that only repeats what is known is neither `written` nor `rejected`."""

    written: list[tuple[Entry, Waiting]] = field(default_factory=list)
    rejected: int = 0


@dataclass(frozen=True, slots=True)
class Desk:
    """Where changes are written. Without a `calendar`, as for old logs, only notes are."""

    store: Store
    audit: Audit
    calendar: Calendar | None


class Commit:
    def __init__(
        self, desk: Desk, workspace: Workspace, turns: Sequence[Waiting], known: Known, language: Language
    ) -> None:
        self._desk = desk
        self._store = store = desk.store
        self._workspace = workspace
        self._turns = turns
        self._language = language
        self._batch = new_id()
        self._notes = {entry.id: entry for entry in known.notes}
        self._steps = {entry.id: entry for entry in known.steps}
        self._events = {event.id: event for event in known.events}
        self._conventions = list(map(words, known.conventions))
        self._echoes = [*self._conventions, *(words(entry.text) for entry in known.notes)]
        self._retired = list(map(words, known.retired))
        self._retractions = Retractions.since(store, workspace, min(turn.started for turn in turns))
        self._topics: dict[tuple[date, str], datetime] = {}

    def apply(self, changes: Sequence[Any]) -> Committed:
        """Raises only when a file cannot be written, so that the turns wait for another try."""
        proposals = sound(changes[:MOST_CHANGES], Proposal)
        backed = [(proposal, found) for proposal in proposals if (found := evidence_for(proposal, self._turns))]
        backed.sort(key=lambda pair: pair[1].turn.started)
        for proposal, evidence in backed:
            if proposal.type == "log":
                self._topics.setdefault((self._day(evidence), proposal.topic), evidence.turn.started)
        backed.sort(key=lambda pair: self._order(*pair))
        done = Committed(rejected=len(changes) - len(backed))
        for proposal, evidence in backed:
            try:
                if entry := self._commit(proposal, evidence):
                    done.written.append((entry, evidence.turn))
            except StorageFault:
                raise
            except (Unfounded, Refusal):
                done.rejected += 1
        return done

    def _order(self, proposal: Proposal, evidence: Evidence) -> tuple[bool, datetime, str]:
        if proposal.type != "log":
            return False, evidence.turn.started, ""
        return True, self._topics[self._day(evidence), proposal.topic], proposal.topic

    def _commit(self, proposal: Proposal, evidence: Evidence) -> Entry | None:
        text, quote, calendar = proposal.text, proposal.quote, self._desk.calendar
        if self._store.withheld.holds_erased(text) or self._retractions.cover(text, quote, evidence.turn.started):
            raise Unfounded
        match proposal.type:
            case "calendar" | "replace" if calendar and proposal.id in self._events:
                return self._reschedule(calendar, proposal, evidence)
            case "add" | "replace":
                return self._note(proposal, evidence)
            case "confirm" if evidence.vouched and proposal.id in self._notes:
                self._desk.audit.use([self._notes[proposal.id]])
                return None
            case "log" if calendar:
                return self._log(proposal, evidence)
            case "progress" if calendar:
                return self._progress(proposal, evidence)
            case "calendar" if calendar:
                return self._deadline(calendar, proposal, evidence)
        raise Unfounded

    def _note(self, proposal: Proposal, evidence: Evidence) -> Entry | None:
        store, replacing = self._store, proposal.type == "replace"
        old = self._notes.get(proposal.id) if replacing else None
        if replacing and (old is None or self._is_newer(old, evidence)):
            raise Unfounded
        scope = proposal.scope or (old and old.file.scope)
        known = self._conventions if old else [*self._echoes, *self._retired]
        if not evidence.by_user and self._is_echo(proposal, known):
            return None
        is_rule = scope == Scope.USER or proposal.kind in (Kind.RULE, Kind.FEEDBACK) or (old and old.is_rule)
        # From an exposed session such a rule is held instead, where the user can see what a page tried.
        if is_rule and not evidence.by_user and not evidence.exposed:
            raise Unfounded
        if not old and any(_is_relearned(proposal, note) for note in self._notes.values()):
            return None
        for_user = scope == Scope.USER and store.settings.current().user_memory_enabled
        shelf = store.layout.user if for_user else self._workspace.shelf
        keys = proposal.keys or (old.marks.keys if old else ())
        marks = Marks(proposal.kind, keys=keys, area="" if for_user else proposal.area)
        draft = Draft(proposal.text, marks, proposal.quote if evidence.vouched else "", self._day(evidence))
        # One project's exception leaves the user's general rule standing, and the team's files change only when asked.
        if old is None or old.file.scope not in (Scope.PROJECT, shelf.scope):
            saved = save_note(store, shelf, draft, evidence.author, self._batch)
        elif (now := store.load(old.file).by_id.get(old.id)) and _is_as_shown(now, old):
            saved = revising.supersede(store, now, shelf, draft, evidence.author, self._batch)
            self._notes[old.id] = old if saved.entry.marks.trust.retired else saved.entry
        else:
            held = replace(draft, marks=replace(marks, trust=Trust.HELD, replaces=old.id))
            saved = save_note(store, shelf, held, evidence.author, self._batch)
        if saved.repeat and evidence.vouched:
            self._desk.audit.use([saved.entry])
        return _new(saved)

    def _log(self, proposal: Proposal, evidence: Evidence) -> Entry | None:
        day = self._day(evidence)
        file, said = self._workspace.shelf.log(day), words(proposal.text)
        if not evidence.by_user and self._is_echo(proposal, self._echoes):
            return None
        if any(restates(said, words(line.text), 0.9) for line in self._store.read(file)):
            return None
        topic = shorten(one_line(proposal.topic), _TOPIC_CHARS) or translate(self._language, "learn.topic")
        time = f"{self._topics[day, proposal.topic]:%H:%M}"
        draft = Draft(proposal.text, Marks(keys=proposal.keys), time=time, topic=topic)
        return _new(save(self._store, file, [draft], evidence.author, self._batch)[0])

    def _progress(self, proposal: Proposal, evidence: Evidence) -> Entry | None:
        old = self._steps.get(proposal.id)
        if proposal.id and (old is None or self._is_newer(old, evidence)):
            raise Unfounded
        draft = Draft(proposal.text or (old.text if old else ""), day=self._day(evidence))
        place = (self._store, self._workspace, proposal.stage)
        saved = progress.record(*place, draft, evidence.author, self._language, old, self._batch)
        if old and saved.entry.id == old.id:
            self._steps[old.id] = saved.entry
        return _new(saved)

    def _deadline(self, calendar: Calendar, proposal: Proposal, evidence: Evidence) -> Entry | None:
        if proposal.done:
            raise Unfounded
        event = calendar.file(_deadline_of(proposal, evidence), evidence.author, self._batch)
        return event.entry if event else None

    def _reschedule(self, calendar: Calendar, proposal: Proposal, evidence: Evidence) -> Entry | None:
        """Moves or ticks an item, on the user's word alone, unless it has changed since they spoke."""
        shown, settings = self._events[proposal.id], self._store.settings.current()
        steps = self._store.history.of_entry(shown.id, limit=-1)
        if any(step.author.actor is not Actor.AUTOMATIC and step.at >= evidence.turn.started for step in steps):
            return None
        is_meant = evidence.by_user and (not evidence.exposed or supports(evidence.turn.user, shown.title))
        if not is_meant or shown.entry.protected or settings.review_automatic:
            raise Unfounded
        author = replace(evidence.author, exposed=False)
        with self._store.edit(calendar.source, author, self._batch) as document:
            event = editing.event_in(document, shown.id)
            if (event.day, event.time) != (shown.day, shown.time) or not event.counts:
                raise Unfounded
            if proposal.done:
                return editing.tick(document, event, True).entry
            given = _deadline_of(proposal, evidence)
            new = plan_of(given if given.when or given.date else replace(given, date=str(event.day)))
            plan = replace(event.plan, day=new.day)
            plan = plan if new.time in (None, plan.time) else replace(plan, time=new.time, end=new.end)
            self._events[shown.id] = moved = editing.rewrite(document, event, plan, author, settings)
        return None if plan == event.plan else moved.entry

    def _is_echo(self, proposal: Proposal, known: Sequence[frozenset[str]]) -> bool:
        said, quoted = words(proposal.text), words(proposal.quote)
        return any(restates(said, each) or (len(quoted) > 3 and restates(quoted, each, 0.9)) for each in known)

    def _is_newer(self, entry: Entry, evidence: Evidence) -> bool:
        """An old turn from the backlog must not overrule what was written after it."""
        steps = self._store.history.of_entry(entry.id, limit=-1)
        written = (s for s in steps if s.after and (not s.before or s.before.topic != s.after.topic))
        is_later = any(s.author.actor is not Actor.AUTOMATIC and s.at > evidence.turn.ended for s in written)
        return is_later or (entry.day or date.min) > self._day(evidence)

    def _day(self, evidence: Evidence) -> date:
        return log_day(evidence.turn.started, self._store.settings.current().day_boundary_minutes)


def _deadline_of(proposal: Proposal, evidence: Evidence) -> Deadline:
    return Deadline(
        proposal.text,
        evidence.turn.started,
        when=proposal.when,
        date=proposal.date,
        time=proposal.time,
        location=proposal.location,
        quote=proposal.quote if evidence.vouched else "",
    )


def _new(saved: Saved) -> Entry | None:
    return None if saved.repeat else saved.entry


def _is_as_shown(now: Entry, shown: Entry) -> bool:
    return mask(now.text) == shown.text and not now.marks.trust.retired


def _is_relearned(proposal: Proposal, note: Entry) -> bool:
    """The same words, read again in other words: as after a reset, or when a tool call has saved them."""
    same_words = quotes(proposal.quote, note.quote) or quotes(note.quote, proposal.quote)
    return same_words and restates(words(proposal.text), words(note.text), 0.6)
