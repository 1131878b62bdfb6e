"""Changing the calendar. Each function works on an open document, so what it checks stays true until the write."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date

from webui.calendar.event import Event, Plan
from webui.calendar.grammar import read_event, ticked, write_plan
from webui.core.errors import NotFound, Refusal, TooLarge
from webui.core.masking import mask
from webui.core.settings import Settings
from webui.core.text import one_line, shorten
from webui.store import gate
from webui.store.document import Document
from webui.store.entry import Actor, Author, Draft, Layer
from webui.store.trust import judged

LIMITS = {"title": 300, "location": 300, "reminder": 200, "note": 4000}


def admitted(plan: Plan) -> Plan:
    """The plan as it will be stored. Each field is masked by itself, so that a secret's end takes no bar along."""
    if plan.day is None:
        raise Refusal("calendar.date_needed")
    for name, limit in LIMITS.items():
        if (size := len(getattr(plan, name))) > limit:
            raise TooLarge(f"calendar.{name}_too_long", size=size, limit=limit)
    title, location, reminder = (mask(one_line(gate.clean(x))) for x in (plan.title, plan.location, plan.reminder))
    if not title:
        raise Refusal("calendar.title_missing")
    note = "\n".join(line.rstrip() for line in gate.clean(plan.note).strip().splitlines())
    for text in filter(None, (title, note)):
        gate.admit_text(text)
    return replace(plan, title=title, location=location, reminder=reminder, note=mask(note))


def events_on(document: Document, day: date | None) -> Iterator[Event]:
    blocks = (block for block in document.parsed.blocks if block.entry.day == day)
    return filter(None, (read_event(block.entry, listed=bool(block.span.offset)) for block in blocks))


def event_in(document: Document, event_id: str) -> Event:
    entry = next((entry for entry in document.entries if entry.id == event_id), None)
    if entry is None or (event := read_event(entry)) is None:
        raise NotFound("calendar.no_item", id=shorten(event_id, 40))
    return event


def insert(document: Document, plan: Plan, author: Author, settings: Settings, quote: str = "") -> Event:
    draft = judged(Draft(write_plan(plan), quote=quote, day=plan.day), Layer.CALENDAR, author, settings)
    return event_in(document, document.add([draft])[0].id)


def rewrite(document: Document, event: Event, plan: Plan, author: Author, settings: Settings) -> Event:
    """Keeps the item's id, also on another day."""
    if plan == event.plan and not event.problems:
        return event
    entry = event.entry
    draft = replace(Draft.of(entry), text=write_plan(plan), day=plan.day)
    if author.actor is not Actor.PERSON:
        draft = judged(replace(draft, quote=""), Layer.CALENDAR, author, settings)
    if plan.day == entry.day:
        document.change({entry.id: draft})
    else:
        document.remove([entry.id])
        document.add([replace(draft, topic=entry.topic if entry.hidden else "")])
    return event_in(document, entry.id)


def tick(document: Document, event: Event, done: bool) -> Event:
    """The rest of the line stays as it was typed."""
    if event.done != done:
        entry = event.entry
        document.change({entry.id: replace(Draft.of(entry), text=ticked(entry.text, done))}, judged=False)
    return event_in(document, event.id)
