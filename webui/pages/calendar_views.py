"""A month as weeks and a day as hours, ready to draw."""

from calendar import Calendar
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta

from webui.calendar.event import Event

FIRST_HOUR, LAST_HOUR = 7, 22


@dataclass(frozen=True, slots=True)
class Slot:
    """A row of the timeline: an hour, or under a `name` what has no time or lies outside the hours."""

    name: str = ""
    hour: int | None = None
    events: list[Event] = field(default_factory=list)


def weeks_around(day: date) -> list[list[date]]:
    return Calendar().monthdatescalendar(day.year, day.month)


def month_beside(day: date, step: int, today: date) -> date:
    """The day to select in the month before or after: today if it is there, else the first."""
    first = (day.replace(day=15) + timedelta(30 * step)).replace(day=1)
    return today if today.replace(day=1) == first else first


def timeline(events: Sequence[Event]) -> list[Slot]:
    untimed, earlier, later = Slot("no_time"), Slot("earlier"), Slot("later")
    hours = {hour: Slot(hour=hour) for hour in range(FIRST_HOUR, LAST_HOUR + 1)}
    for event in events:
        if event.time is None:
            untimed.events.append(event)
        else:
            hours.get(event.time.hour, earlier if event.time.hour < FIRST_HOUR else later).events.append(event)
    return [slot for slot in (untimed, earlier, *hours.values(), later) if slot.events or not slot.name]
