"""A deadline that consolidation found in a conversation, and whether the calendar has it already."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time

from webui.calendar.alarms import read_reminder
from webui.calendar.days import split_day
from webui.calendar.event import Plan, Quadrant, on_the_wall
from webui.calendar.grammar import read_event, read_quadrant
from webui.calendar.times import read_time
from webui.core.errors import Refusal
from webui.store.entry import Actor
from webui.store.history import Step
from webui.store.written_dates import plain

_WORD = re.compile(r"\d+(?:\.\d+)*|[^\W\d\u3400-\u9fff]+|(?=([\u3400-\u9fff]{2}))")
_EMPTY = re.compile(
    r"\b(?:the|an?|is|are|to|of|for|with|on|at|by|and|my|our|due|deadline)\b|截止(?:日期|时间)?|到期|[的了]"
)
_VAGUE = re.compile(r"^(?:morning|afternoon|evening|night|eod|end of day|[上下]午|早上?|晚上?|下班)$")
_CHINESE = re.compile(r"[\u3400-\u9fff]")


@dataclass(frozen=True, slots=True)
class Deadline:
    """`when` holds the user's own words for the day, and `date` the model's reading of them."""

    title: str
    said_at: datetime
    when: str = ""
    date: str = ""
    time: str = ""
    quadrant: str = ""
    location: str = ""
    reminder: str = ""
    note: str = ""
    quote: str = ""


def plan_of(deadline: Deadline) -> Plan:
    """Only the day is needed. A time that cannot be read goes into the note, and a reminder is always set."""
    day, start = _day_of(deadline)
    end, note, quadrant, reminder = None, deadline.note, Quadrant.NONE, ""
    try:
        if (given := read_time(deadline.time, spoken=True))[0] is not None:
            start, end = given
    except Refusal:
        note = f"{deadline.time} {note}".strip()
    with suppress(Refusal):
        quadrant = read_quadrant(deadline.quadrant)
    with suppress(Refusal):
        reminder = deadline.reminder if read_reminder(deadline.reminder) else ""
    usual = ("当天", "提前 1 小时") if _CHINESE.search(deadline.title) else ("on the day", "1 hour before")
    reminder = reminder or usual[start is not None]
    return Plan(day, deadline.title, start, end, quadrant, deadline.location, reminder, note)


def is_known(plan: Plan, that_day: Iterable[Plan], since_said: Iterable[Step]) -> bool:
    """Whether the day has such an item, or had one that was moved or removed, or the model filed one by tool."""
    if any(_is_same(plan, other) for other in that_day):
        return True
    for step in since_said:
        for other in (read_event(entry) for entry in (step.before, step.after) if entry):
            if other and other.day == plan.day and _is_same(plan, other):
                return True
            if other and step.before is None and step.author.actor is Actor.TOOL and _is_by_tool(plan, other):
                return True
    return False


def _day_of(deadline: Deadline) -> tuple[date, time | None]:
    said = on_the_wall(deadline.said_at).date()

    def read(text: str) -> tuple[date, time | None]:
        day, rest = split_day(text, said)
        # Words left over, as in "a week from tomorrow", may change the day.
        return day, read_time(_VAGUE.sub("", rest), spoken=True)[0]

    if deadline.when and deadline.date:
        with suppress(Refusal):
            return read(deadline.when)
    return read(deadline.date or deadline.when)


def _is_same(plan: Plan, other: Plan) -> bool:
    if plan.time is not None and other.time is not None and plan.time != other.time:
        return False
    return _likeness(plan.title, other.title) > (0.5 if plan.time is not None and other.time is not None else 0.6)


def _is_by_tool(plan: Plan, other: Plan) -> bool:
    """The model may have read "next Friday" as another day, or titled the item in the other language."""
    if (plan.day, plan.time) == (other.day, other.time) and plan.time is not None:
        translated = bool(_CHINESE.search(plan.title)) != bool(_CHINESE.search(other.title))
        return translated or _likeness(plan.title, other.title) > 0
    return plan.day != other.day and _is_same(plan, other)


def _likeness(first: str, second: str) -> float:
    """The share of the shorter title's words that the other has. Titles with different numbers are different."""
    ours, theirs = _words(first), _words(second)
    numbers = [{word for word in words if word[0].isdigit()} for words in (ours, theirs)]
    if not ours or not theirs or (numbers[0] - numbers[1] and numbers[1] - numbers[0]):
        return float(plain(first) == plain(second))
    return len(ours & theirs) / min(len(ours), len(theirs))


def _words(title: str) -> set[str]:
    found = (match[1] or match[0] for match in _WORD.finditer(_EMPTY.sub("", plain(title))))
    return {word if word[0].isdigit() else word.removesuffix("s")[:5] for word in found}
