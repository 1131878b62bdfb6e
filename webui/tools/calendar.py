"""The calendar's tools."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import Any

from pydantic import Field

from webui.calendar import wording
from webui.calendar.alarms import read_reminder
from webui.calendar.calendar import Edit
from webui.calendar.days import read_day, split_day
from webui.calendar.event import Event, Plan
from webui.calendar.grammar import read_quadrant
from webui.calendar.times import read_time
from webui.core.errors import NotFound, Refusal
from webui.core.masking import MARKER, mask
from webui.core.text import shorten
from webui.recall.wording import line_of
from webui.store.caller import Caller
from webui.store.entry import Author, Trust
from webui.store.written_dates import plain
from webui.tools.definition import Arguments, Command, Tool, tool
from webui.tools.memory import Memory

_PAGE = 20
_PROBLEMS = 10
_NOTE_CHARS = 300


class AddArguments(Arguments):
    title: str = ""
    date: str = Field(default="", description="YYYY-MM-DD")
    time: str = Field(default="", description="HH:MM, local")
    quadrant: str = Field(default="", description="urgent important, important, urgent or neither")
    location: str = ""
    reminder: str = Field(default="", description="Such as '15 minutes before'")
    note: str = ""
    id: str = Field(default="", description="Item to move or change; 'none' clears a field.")


class ListArguments(Arguments):
    date: str = ""
    page: int = Field(default=1, ge=1)


class ItemArguments(Arguments):
    id: str = ""
    date: str = ""
    time: str = ""
    title: str = ""


@tool("calendar_add")
def add(memory: Memory, caller: Caller, arguments: AddArguments) -> str:
    """Put a deadline or appointment in the user's calendar."""
    fields = _fields(memory, arguments)
    if not arguments.id:
        edit = memory.calendar.add(replace(Plan(_today(memory), ""), **fields), _author(memory, caller, arguments))
        return _told(memory, "Already in the calendar" if edit.repeat else "Added", edit, arguments)

    def change(event: Event) -> Plan:
        if event.unread_time and "time" not in fields:
            raise Refusal("calendar.time_needed", value=mask(event.unread_time))
        return replace(event.plan, **fields)

    edit = memory.calendar.change(_by_id(memory, arguments.id).id, change, caller.author)
    return _told(memory, "Changed", edit, arguments)


@tool("calendar_list")
def list_items(memory: Memory, caller: Caller, arguments: ListArguments) -> str:
    """List open calendar items, overdue first, or all of one date."""
    sheet, skipped = memory.calendar.sheet(), (arguments.page - 1) * _PAGE
    groups: dict[str, tuple[Sequence[Event], int]]
    if arguments.date:
        day = read_day(arguments.date, _today(memory))
        events = sheet.on(day)
        groups = {str(day): (wording.all_screened(events[skipped : skipped + _PAGE]), len(events))}
    else:
        agenda = memory.calendar.agenda(limit=_PAGE, skip=skipped, for_model=True)
        groups = {"Overdue": (agenda.overdue, agenda.overdue_count), "Coming": (agenda.coming, agenda.coming_count)}
    lines = [f"Now: {memory.store.clock.now():%Y-%m-%d %H:%M}."]
    for title, (shown, count) in groups.items():
        lines += [f"## {title}", *_lines(memory, shown)] if shown else []
        if count > skipped + _PAGE:
            lines.append(f"{count - skipped - _PAGE} more: call again with page={arguments.page + 1}.")
    if len(lines) == 1:
        lines.append(f"Nothing on {day}." if arguments.date else "Nothing is open in the calendar.")
    if not arguments.date and not skipped and (troubled := wording.all_screened(sheet.troubled[:_PROBLEMS])):
        lines.append("## Lines of CALENDAR.md to put right")
        for event in troubled:
            cause = " ".join(map(str, event.problems))
            item = wording.item_of(event, memory.store.clock.now())
            lines.append(line_of(replace(item, text=f"{item.text} Line {event.entry.line}: {mask(cause)}")))
    return "\n".join(lines)


@tool("calendar_done")
def complete(memory: Memory, caller: Caller, arguments: ItemArguments) -> str:
    """Tick off an item, by id or by date, time and title."""
    edit = memory.calendar.complete(_find(memory, arguments).id, caller.author)
    return _told(memory, "Already done" if edit.repeat else "Done", edit)


@tool("calendar_remove")
def remove(memory: Memory, caller: Caller, arguments: ItemArguments) -> str:
    """Delete an item, named as for calendar_done."""
    return _told(memory, "Removed", memory.calendar.remove(_find(memory, arguments).id, caller.author))


def _author(memory: Memory, caller: Caller, arguments: AddArguments) -> Author:
    """An item that the user dictated is theirs, whatever else the session has read."""
    texts = filter(None, (arguments.title, arguments.location, arguments.note))
    if caller.exposed and not caller.subagent and all(memory.store.exposure.dictated(caller.session, t) for t in texts):
        return replace(caller.author, exposed=False)
    return caller.author


def _today(memory: Memory) -> date:
    return memory.store.clock.now().date()


def _fields(memory: Memory, arguments: AddArguments) -> dict[str, Any]:
    """The fields of a plan that the call sets."""
    fields: dict[str, Any] = {"title": arguments.title} if arguments.title else {}
    time = arguments.time
    if arguments.date:
        fields["day"], rest = split_day(arguments.date, _today(memory))
        if rest and time:
            read_time(rest)
        time = time or rest
    if time:
        fields["time"], fields["end"] = read_time(time)
    if arguments.quadrant:
        fields["quadrant"] = read_quadrant(arguments.quadrant)
    for name in ("location", "reminder", "note"):
        if text := getattr(arguments, name):
            fields[name] = "" if text.strip().lower() == "none" else text
    return fields


def _by_id(memory: Memory, given: str) -> Event:
    """A reminder's id is its item's with a suffix."""
    event = memory.calendar.get(given.strip().partition("@")[0])
    if (shown := wording.screened(event)) is None:
        raise Refusal("tools.withheld", id=event.id)
    return shown


def _find(memory: Memory, arguments: ItemArguments) -> Event:
    """Takes the one item that fits all that is given. It never picks between two that differ."""
    if arguments.id:
        return _by_id(memory, arguments.id)
    if not (title := plain(arguments.title)):
        raise Refusal("calendar.name_an_item")
    sheet = memory.calendar.sheet()
    pool = sheet.on(read_day(arguments.date, _today(memory))) if arguments.date else [*sheet.open, *sheet.undated]
    fitting = wording.all_screened(event for event in pool if plain(event.title) == title)
    if arguments.time:
        fitting = [event for event in fitting if _is_at(event, arguments.time)]
    fitting = [event for event in fitting if not event.done] or fitting
    if len({event.plan for event in fitting}) > 1:
        raise Refusal("calendar.several_items", items="\n".join(_lines(memory, fitting[:_PROBLEMS])))
    if fitting:
        return fitting[0]
    near = pool if arguments.date else [event for event in pool if title in plain(event.title)]
    if lines := _lines(memory, wording.all_screened(near[:_PROBLEMS])):
        raise NotFound("calendar.no_match_but", title=shorten(arguments.title, 60), items="\n".join(lines))
    raise NotFound("calendar.no_match", title=shorten(arguments.title, 60))


def _is_at(event: Event, time: str) -> bool:
    return event.unread_time == time.strip() or event.time == read_time(time)[0]


def _lines(memory: Memory, events: Sequence[Event]) -> list[str]:
    now = memory.store.clock.now()
    return [line_of(wording.item_of(event, now, note_chars=_NOTE_CHARS)) for event in events]


def _told(memory: Memory, verb: str, edit: Edit, given: AddArguments | None = None) -> str:
    event, shown = edit.event, wording.screened(edit.event)
    if shown is None:
        state = "is held for review" if event.entry.marks.trust is Trust.HELD else "is kept from models"
        return f"{verb} as {event.id}. It {state}; the user sees it in the Memory panel."
    lines = [f"{verb} as {event.id}:" if given else f"{verb}:", *_lines(memory, [shown])]
    if given and event.entry.text.count(MARKER) > given.model_dump_json().count(MARKER):
        lines.append("A secret in it was masked as [secret] and not stored.")
    try:
        read_reminder(given.reminder if given else "")
    except Refusal as refusal:
        lines.append(mask(str(refusal)))
    return "\n".join(lines)


TOOLS: list[Tool] = [add, list_items, complete, remove]
COMMANDS: list[Command] = []
