"""The calendar as an iCalendar file, for a phone."""

from collections.abc import Iterable
from datetime import UTC, date, datetime, time, timedelta

import icalendar

from webui.calendar.event import Event, Quadrant
from webui.calendar.sheet import alarms_of
from webui.calendar.wording import all_screened
from webui.core.catalogue import Language, translate

_PRIORITY = {Quadrant.DO: 1, Quadrant.PLAN: 3, Quadrant.DELEGATE: 5, Quadrant.DROP: 9}


def export(events: Iterable[Event], now: datetime, language: Language) -> bytes:
    """A phone's calendar is often in a cloud, so this holds only what a model may see."""
    calendar = icalendar.Calendar()
    calendar.add("prodid", "-//dsh-auto-memory//Calendar//EN")
    calendar.add("version", "2.0")
    calendar.add("x-wr-calname", translate(language, "calendar.name"))
    for event in all_screened(events):
        if event.day:
            calendar.add_component(_component(event, event.day, now, language))
    return bytes(calendar.to_ical())


def _component(event: Event, day: date, now: datetime, language: Language) -> icalendar.Event:
    component = icalendar.Event()
    start = datetime.combine(day, event.time or time.min).timestamp()
    component.add("uid", f"{event.id}@dsh-auto-memory")
    component.add("dtstamp", now.astimezone(UTC))
    component.add("summary", f"✓ {event.title}" if event.done else event.title)
    if event.time is None:
        component.add("dtstart", day)
        component.add("dtend", day + timedelta(1))
    else:
        component.add("dtstart", datetime.fromtimestamp(start, UTC))
        if (end := event.finish.timestamp()) > start:
            component.add("dtend", datetime.fromtimestamp(end, UTC))
    if event.location:
        component.add("location", event.location)
    if details := "\n".join(filter(None, (event.unread_time, event.note))):
        component.add("description", details)
    if event.quadrant in _PRIORITY:
        component.add("priority", _PRIORITY[event.quadrant])
        component.add("categories", [translate(language, f"calendar.quadrant_{event.quadrant}")])
    for alarm in () if event.done else alarms_of(event):
        ring = icalendar.Alarm()
        ring.add("action", "DISPLAY")
        ring.add("description", event.title)
        ring.add("trigger", timedelta(seconds=alarm.moment(day, event.time) - start))
        component.add_component(ring)
    return component
