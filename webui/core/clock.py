"""The time, in the machine's own zone. Tests pass a clock that they move."""

from datetime import date, datetime, timedelta


class Clock:
    def now(self) -> datetime:
        return datetime.now().astimezone()


def local_time(epoch_seconds: float) -> datetime:
    return datetime.fromtimestamp(epoch_seconds).astimezone()


def log_day(moment: datetime, boundary_minutes: int) -> date:
    """The day that a moment's work is filed under: until the boundary, the night belongs to the day before."""
    return (moment.astimezone().replace(tzinfo=None) - timedelta(minutes=boundary_minutes)).date()
