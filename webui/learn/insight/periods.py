"""The parts of a day."""

from collections.abc import Iterable
from datetime import datetime
from enum import StrEnum

from webui.store.entry import Entry


class Period(StrEnum):
    """In the order of a log day, which ends with the small hours. `DAY` is all of an earlier day."""

    MORNING = "morning"
    FORENOON = "forenoon"
    NOON = "noon"
    AFTERNOON = "afternoon"
    EVENING = "evening"
    NIGHT = "night"
    DAY = "day"


_STARTS = ((18, Period.EVENING), (14, Period.AFTERNOON), (12, Period.NOON), (9, Period.FORENOON), (5, Period.MORNING))


def greeting_period(moment: datetime) -> Period:
    """One of five: the small hours are still the evening."""
    return _at(moment.hour) or Period.EVENING


def by_period(lines: Iterable[Entry], boundary_minutes: int) -> dict[Period, list[Entry]]:
    """A line with no time goes with the one before it."""
    groups: dict[Period, list[Entry]] = {}
    period = Period.FORENOON
    for line in lines:
        if line.time:
            hour, minute = map(int, line.time.split(":"))
            is_next_morning = hour * 60 + minute < boundary_minutes and hour < 9
            period = Period.NIGHT if is_next_morning else _at(hour) or Period.NIGHT
        groups.setdefault(period, []).append(line)
    return groups


def _at(hour: int) -> Period | None:
    return next((period for start, period in _STARTS if hour >= start), None)
