"""How an item is put to a model."""

from collections.abc import Iterable
from datetime import datetime

from webui.calendar.event import Event, Quadrant
from webui.calendar.grammar import read_event
from webui.core.text import one_line, shorten
from webui.store.contribution import Item, Why
from webui.store.screen import current

_WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
_QUADRANTS = {
    Quadrant.DO: "urgent and important",
    Quadrant.PLAN: "important",
    Quadrant.DELEGATE: "urgent",
    Quadrant.DROP: "neither urgent nor important",
}


def screened(event: Event) -> Event | None:
    """With secrets masked, or None for what no model may see."""
    entry = current(event.entry)
    if entry is None:
        return None
    return event if entry is event.entry else read_event(entry)


def all_screened(events: Iterable[Event]) -> list[Event]:
    return [shown for event in events if (shown := screened(event))]


def when(event: Event) -> str:
    if event.day is None:
        return "date unclear"
    return f"{event.day} {_WEEKDAYS[event.day.weekday()]} {event.clock}".strip()


def item_of(event: Event, now: datetime, *, note_chars: int = 120) -> Item:
    """`event` is screened."""
    state = "done" if event.done else "overdue" if event.is_overdue(now) else ""
    label = " ".join(filter(None, (when(event), state, "outside" if event.entry.marks.outside else "")))
    details = (
        _QUADRANTS.get(event.quadrant, ""),
        event.unread_time and f"time unclear: {shorten(event.unread_time, 40)}",
        event.location and f"at {shorten(event.location, 100)}",
        event.reminder and f"reminder: {shorten(event.reminder, 60)}",
        shorten(one_line(event.note), note_chars),
    )
    said = "; ".join(filter(None, details))
    title = shorten(event.title, 300)
    return Item(event.id, f"{title} ({said})" if said else title, label, Why.BRIEFING, event.entry)
