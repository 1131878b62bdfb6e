"""One reading of CALENDAR.md, ordered so that a month, what is open and what is due cost the same at any size."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import cached_property

from webui.calendar.alarms import Alarm, read_reminder
from webui.calendar.event import Event, on_the_wall
from webui.calendar.grammar import read_event
from webui.core.errors import Refusal
from webui.store.entry import Entry, hashed_id
from webui.store.parser import Parsed

_CLOCK_CHANGE = timedelta(hours=2)


@dataclass(frozen=True, slots=True)
class Reminder:
    event: Event
    alarm: Alarm
    day: date

    @property
    def key(self) -> str:
        """Changes when the item moves, so that it reminds again, but not when the machine changes zone."""
        return f"{self.event.id}@{hashed_id(str(self.alarm.roughly(self.day, self.event.time)))[:4]}"

    @property
    def moment(self) -> float:
        return self.alarm.moment(self.day, self.event.time)


class Sheet:
    def __init__(self, parsed: Parsed, earlier: "Sheet | None" = None) -> None:
        """Lines that are as they were in the `earlier` sheet are not read again."""
        self.parsed = parsed
        known = earlier.by_id if earlier else {}
        events = (_read(block.entry, bool(block.span.offset), known) for block in parsed.blocks)
        self.by_id: dict[str, Event] = {event.id: event for event in events if event}
        self.days: dict[date, list[Event]] = {}
        for event in sorted(self.by_id.values(), key=lambda event: (event.time is not None, event.time or time.min)):
            if event.day:
                self.days.setdefault(event.day, []).append(event)
        self.open = sorted((e for e in self.by_id.values() if e.day and e.counts), key=lambda event: event.finish)
        self.troubled = [event for event in self.by_id.values() if event.problems and not (event.done and event.day)]
        self.undated = [event for event in self.troubled if event.day is None and event.counts]

    def on(self, day: date) -> Sequence[Event]:
        """Those with no time first."""
        return self.days.get(day, ())

    def overdue_count(self, now: datetime) -> int:
        """So many at the start of `open` are overdue."""
        return self.open_before(on_the_wall(now))

    def open_before(self, wall: datetime) -> int:
        return bisect_left(self.open, wall, key=lambda event: event.finish)

    def due(self, now: datetime) -> Iterator[Reminder]:
        """The reminders of open items that have fallen due, latest first, and only the latest for each item."""
        seen, at = set(), bisect_right(self._reminders, on_the_wall(now) + _CLOCK_CHANGE, key=lambda pair: pair[0])
        while at:
            at -= 1
            reminder = self._reminders[at][1]
            if reminder.event.id not in seen and reminder.moment <= now.timestamp():
                seen.add(reminder.event.id)
                yield reminder

    @cached_property
    def _reminders(self) -> list[tuple[datetime, Reminder]]:
        pairs = [
            (alarm.roughly(event.day, event.time), Reminder(event, alarm, event.day))
            for event in self.open
            if event.day and event.reminder
            for alarm in alarms_of(event)
        ]
        return sorted(pairs, key=lambda pair: pair[0])


def alarms_of(event: Event) -> tuple[Alarm, ...]:
    """Words that cannot be read still asked for a reminder, so it comes at the item's own time."""
    with suppress(Refusal):
        return read_reminder(event.reminder)
    return (Alarm(),)


def _read(entry: Entry, listed: bool, known: Mapping[str, Event]) -> Event | None:
    # A problem is shown with its line number, which an edit above it changes.
    if (event := known.get(entry.id)) and not event.problems and event.entry == entry:
        return event
    return read_event(entry, listed=listed)
