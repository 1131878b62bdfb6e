"""The user's calendar."""

import threading
import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from webui.calendar import editing, wording
from webui.calendar.deadlines import Deadline, is_known, plan_of
from webui.calendar.event import Event, Plan, Quadrant
from webui.calendar.grammar import write_plan
from webui.calendar.reminders import Reminders
from webui.calendar.sheet import Reminder, Sheet
from webui.core.errors import NotFound, Refusal
from webui.core.events import Change
from webui.core.text import shorten
from webui.store import revising
from webui.store.contribution import Occasion, Section, Why
from webui.store.entry import Author, Layer, MemoryFile, new_id
from webui.store.shelf import USER
from webui.store.store import Store

_TICK_SECONDS = 1.0
_BRIEFED_OVERDUE = 5
_BRIEFED_COMING = 20
_REMINDED = 5


@dataclass(frozen=True, slots=True)
class Agenda:
    """Open items: the overdue ones latest first, and the coming ones soonest first."""

    overdue: Sequence[Event]
    coming: Sequence[Event]
    overdue_count: int
    coming_count: int


@dataclass(frozen=True, slots=True)
class Edit:
    """`batch` takes it back through `revising.undo`. For a `repeat`, the item was there already."""

    event: Event
    batch: str
    repeat: bool = False


class Calendar:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._reminders = Reminders(store.home.data)
        self._sheet: Sheet | None = None
        self._announced: list[tuple[str, str]] = []
        self._reading = threading.Lock()
        self._stopped = threading.Event()
        self._thread: threading.Thread | None = None

    def start(self) -> None:
        if self._thread is None:
            self._stopped.clear()
            self._thread = threading.Thread(target=self._watch, name="calendar", daemon=True)
            self._thread.start()

    def close(self) -> None:
        thread, self._thread = self._thread, None
        if thread is not None:
            self._stopped.set()
            thread.join()
        self._reminders.close()

    @property
    def source(self) -> MemoryFile:
        return self._store.layout.user.calendar

    def sheet(self) -> Sheet:
        """The file as it is now, unscreened."""
        with self._reading:
            parsed = self._store.load(self.source).parsed
            if self._sheet is None or self._sheet.parsed is not parsed:
                self._sheet = Sheet(parsed, self._sheet)
            return self._sheet

    def get(self, event_id: str) -> Event:
        if (event := self.sheet().by_id.get(event_id)) is None:
            raise NotFound("calendar.no_item", id=shorten(event_id, 40))
        return event

    def agenda(self, days: int | None = None, limit: int = 5, *, skip: int = 0, for_model: bool = False) -> Agenda:
        """`days` bounds what counts as coming. `skip` and `limit` apply to each of the two lists."""
        sheet, now = self.sheet(), self._store.clock.now()
        late, end = sheet.overdue_count(now), len(sheet.open)
        if days is not None:
            end = sheet.open_before(datetime.combine(now.date() + timedelta(days + 1), datetime.min.time()))
        overdue = sheet.open[max(0, late - skip - limit) : max(0, late - skip)][::-1]
        coming = sheet.open[late + skip : min(end, late + skip + limit)]
        if for_model:
            overdue, coming = wording.all_screened(overdue), wording.all_screened(coming)
        return Agenda(overdue, coming, late, end - late)

    def add(self, plan: Plan, author: Author, batch: str = "") -> Edit:
        """An open item with the same day, time and title is not added again; it gains the details that are new."""
        plan, settings, batch = editing.admitted(plan), self._store.settings.current(), batch or new_id()
        with self._store.edit(self.source, author, batch) as document:
            for event in editing.events_on(document, plan.day):
                is_same = (event.time, event.title.casefold()) == (plan.time, plan.title.casefold())
                if is_same and not event.done and not event.unread_time and not event.entry.hidden:
                    merged = _with_details(event.plan, plan)
                    return Edit(editing.rewrite(document, event, merged, author, settings), batch, repeat=True)
            return Edit(editing.insert(document, plan, author, settings), batch)

    def change(self, event_id: str, change: Callable[[Event], Plan], author: Author) -> Edit:
        """Applies `change` to the item as it now stands. A new day moves it."""
        settings, batch = self._store.settings.current(), new_id()
        with self._store.edit(self.source, author, batch) as document:
            event = editing.event_in(document, event_id)
            return Edit(editing.rewrite(document, event, editing.admitted(change(event)), author, settings), batch)

    def complete(self, event_id: str, author: Author, *, done: bool = True) -> Edit:
        batch = new_id()
        with self._store.edit(self.source, author, batch) as document:
            event = editing.event_in(document, event_id)
            return Edit(editing.tick(document, event, done), batch, repeat=event.done == done)

    def remove(self, event_id: str, author: Author) -> Edit:
        event = self.get(event_id)
        return Edit(event, revising.forget(self._store, [event.entry], author))

    def file(self, deadline: Deadline, author: Author, batch: str = "") -> Event | None:
        """None if the calendar has it already, or the user has since moved, removed or erased it."""
        store, plan = self._store, editing.admitted(plan_of(deadline))
        if store.withheld.holds_erased(f"{write_plan(plan)}\n{deadline.quote}"):
            return None
        with store.edit(self.source, author, batch) as document:
            # A turn may be dated by its end, after the tool calls that it made.
            steps = store.history.recent([USER], [Layer.CALENDAR], since=deadline.said_at - timedelta(minutes=30))
            if is_known(plan, editing.events_on(document, plan.day), steps):
                return None
            return editing.insert(document, plan, author, store.settings.current(), deadline.quote)

    def waiting(self) -> list[Reminder]:
        return self._reminders.waiting(self.sheet(), self._store.clock.now())

    def silence(self, keys: Collection[str], minutes: int | None = None) -> None:
        """Dismisses reminders on every page, for good or for some minutes."""
        until = self._store.clock.now() + timedelta(minutes=minutes) if minutes else None
        self._reminders.silence(keys, until)
        self._announced = [pair for pair in self._announced if pair[0] not in keys]
        self._store.changes.publish(Change("reminder"))

    def briefing(self, occasion: Occasion) -> Sequence[Section]:
        agenda, undated = self.agenda(limit=_BRIEFED_COMING, for_model=True), self.sheet().undated
        # A long backlog must not crowd out what is due tomorrow.
        late, later = agenda.overdue[:_BRIEFED_OVERDUE], agenda.overdue[_BRIEFED_OVERDUE:]
        unclear = wording.all_screened(undated[:_BRIEFED_OVERDUE])
        items = [wording.item_of(event, occasion.now) for event in (*late, *agenda.coming, *later, *unclear)]
        more = sum(max(0, count - _BRIEFED_COMING) for count in (agenda.overdue_count, agenda.coming_count))
        return [Section("Open calendar items", items, share=3, more=more)] if items else []

    def news(self, occasion: Occasion) -> Sequence[Section]:
        if occasion.subagent:
            return []
        untold = self._reminders.untold(self.sheet(), occasion.now, occasion.session, occasion.given)
        items = [
            replace(wording.item_of(event, occasion.now), id=reminder.key, why=Why.REMINDER)
            for reminder in untold
            if (event := wording.screened(reminder.event))
        ]
        return [Section("Reminders now due", items[:_REMINDED], share=8)] if items else []

    def _watch(self) -> None:
        """Looks at the clock every second: a timer set for later would be wrong after sleep or a change of zone."""
        view: object = None
        fault = ""
        while True:
            try:
                if hasattr(time, "tzset"):
                    time.tzset()
                now = self._store.clock.now()
                if (due := [(each.key, each.event.entry.text) for each in self.waiting()]) != self._announced:
                    self._announced = due
                    self._store.changes.publish(Change("reminder"))
                before, view = view, (now.date(), self.sheet().overdue_count(now))
                if before not in (None, view):
                    self._store.changes.publish(Change(Layer.CALENDAR, USER))
                fault = ""
            except Refusal as refusal:
                if str(refusal) != fault:
                    self._store.faults.report("calendar", fault := str(refusal))
            # A file that cannot be read is read whole at each try.
            if self._stopped.wait(_TICK_SECONDS * (3 if fault else 1)):
                return


def _with_details(old: Plan, new: Plan) -> Plan:
    return replace(
        old,
        end=new.end or old.end,
        quadrant=old.quadrant if new.quadrant is Quadrant.NONE else new.quadrant,
        location=new.location or old.location,
        reminder=new.reminder or old.reminder,
        note=new.note or old.note,
    )
