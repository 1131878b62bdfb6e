"""What the calendar holds: plans, and the events that they become once they stand in the file."""

import datetime as dt
from dataclasses import dataclass, field, fields
from enum import StrEnum

from webui.core.errors import Refusal
from webui.store.entry import Entry


class Quadrant(StrEnum):
    DO = "do"
    PLAN = "plan"
    DELEGATE = "delegate"
    DROP = "drop"
    NONE = "none"


@dataclass(frozen=True, slots=True)
class Plan:
    """Times are on the wall clock, wherever the machine is. An `end` before `time` falls on the next day."""

    day: dt.date | None
    title: str
    time: dt.time | None = None
    end: dt.time | None = None
    quadrant: Quadrant = Quadrant.NONE
    location: str = ""
    reminder: str = ""
    note: str = ""
    done: bool = False

    @property
    def clock(self) -> str:
        return "-".join(moment.isoformat("minutes") for moment in (self.time, self.end) if moment is not None)

    @property
    def finish(self) -> dt.datetime:
        """When it turns overdue: at its end, at its time, or with no time when its day is over."""
        if self.day is None:
            return dt.datetime.max
        if self.time is None:
            return dt.datetime.combine(self.day, dt.time.max)
        overnight = self.end is not None and self.end < self.time
        return dt.datetime.combine(self.day + dt.timedelta(overnight), self.end or self.time)

    def is_overdue(self, now: dt.datetime) -> bool:
        return not self.done and self.finish < on_the_wall(now)


@dataclass(frozen=True, slots=True, kw_only=True)
class Event(Plan):
    """`problems` say what could not be read. `day` is None if that is the date; `unread_time` keeps such a time."""

    entry: Entry
    problems: tuple[Refusal, ...] = field(default=(), compare=False)
    unread_time: str = ""

    @property
    def id(self) -> str:
        return self.entry.id

    @property
    def plan(self) -> Plan:
        return Plan(*(getattr(self, each.name) for each in fields(Plan)))

    @property
    def counts(self) -> bool:
        """Whether it is open, and neither held for review nor disputed."""
        return not self.done and not self.entry.marks.trust.retired


def on_the_wall(moment: dt.datetime) -> dt.datetime:
    return moment.astimezone().replace(tzinfo=None)
