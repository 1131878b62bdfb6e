import re

import pytest

from tests.support.frame import browser, visit

__all__ = ["browser", "visit"]


class Diary:
    """CALENDAR.md in a scratch home, where it is Monday 4 January 2027, ten in the morning."""

    def __init__(self, home):
        self.home = home
        home.clock.set("2027-01-04 10:00")

    @property
    def calendar(self):
        return self.home.memory.calendar

    @property
    def path(self):
        return self.calendar.source.path

    @property
    def text(self):
        return self.path.read_bytes().decode()

    @property
    def events(self):
        return list(self.calendar.sheet().by_id.values())

    def write(self, content):
        self.home.write(self.path, content)

    def add(self, title, date="2027-01-05", **arguments):
        reply = self.home.tool("calendar_add", title=title, date=date, **arguments)
        return re.search(r" as ([a-z0-9]{10})\b", reply)[1]

    def listing(self, **arguments):
        return self.home.tool("calendar_list", **arguments)


@pytest.fixture
def diary(home, zone):
    zone("Asia/Shanghai")
    return Diary(home)
