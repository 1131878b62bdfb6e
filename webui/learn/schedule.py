"""When the next consolidation is due, and for which turns."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from webui.core.settings import Settings
from webui.learn.jobs import JobState
from webui.learn.queue import Backlog
from webui.learn.spending import Spent

# A project that has been silent for this long has probably stopped for now.
_QUIET = timedelta(hours=1)
_NIGHT_BEGINS, _NIGHT_ENDS = 22, 8


@dataclass(frozen=True, slots=True)
class Day:
    """The cap's day so far."""

    start: datetime
    now: datetime
    end: datetime
    spent: Spent
    last_call: datetime | None


@dataclass(frozen=True, slots=True)
class Due:
    """`last` says that no other call is left for these turns today."""

    backlog: Backlog
    last: bool


def due(candidates: Sequence[tuple[Backlog, JobState]], day: Day, settings: Settings) -> Due | None:
    """Takes the backlogs oldest first. One below the minimum size waits for more, and goes last on a later day."""
    ripe = [pair for pair in candidates if pair[0].chars >= settings.auto_consolidate_min_chars]
    short = [pair for pair in candidates if pair not in ripe and pair[0].oldest < day.start]
    scarce = day.spent.left <= len(ripe)
    # Each project's last call is saved for when its work has stopped.
    saving = scarce and settings.auto_consolidate_cooldown_minutes > 0 and day.end - day.now > _QUIET
    rested = day.last_call is None or not timedelta() <= day.now - day.last_call < gap(day, settings)
    for backlog, job in ripe if scarce else (*ripe, *short):
        is_working = day.now - backlog.newest < _QUIET
        is_time = not job.rests(day.now) if job.failures else rested
        if day.spent.left and is_time and not (saving and is_working):
            return Due(backlog, scarce)
    return None


def gap(day: Day, settings: Settings) -> timedelta:
    """The cooldown, or more as the calls run out, so that those left reach to the day's end."""
    cooldown = timedelta(minutes=min(settings.auto_consolidate_cooldown_minutes, 10**7))
    if not cooldown or day.last_call is None:
        return timedelta()
    is_night = not _NIGHT_ENDS <= day.now.hour < _NIGHT_BEGINS
    spread = (day.end - day.last_call) / (day.spent.left + 1) * (day.spent.calls / day.spent.limit)
    return max(cooldown * (2 if is_night else 1), spread)
