"""What the headings above a line say about it: its day, its topic, and whether it is hidden."""

import re
import unicodedata
from contextlib import suppress
from datetime import date

from webui.core.errors import Refusal
from webui.store.entry import Layer, MemoryFile
from webui.store.written_dates import find_date

SENSITIVE = re.compile(
    r"敏感|凭据|令牌|口令|密钥|token|secret|password|credential|api[ \xa0_-]?key|pat\b", re.IGNORECASE | re.ASCII
)
_DATE = re.compile(r"(?<!\d)(\d{4}) ?[-/.年] ?(\d{1,2}) ?[-/.月] ?(\d{1,2})(?!\d) ?日?(?:\.md)?")
_TIMED_TOPIC = re.compile(r"(.*)[（(](\d{1,2})[:：](\d\d)[）)]")


def date_in(heading: str) -> tuple[date | None, bool]:
    """The date that a heading names, and whether it says nothing else."""
    plain = unicodedata.normalize("NFKC", heading)
    if match := _DATE.search(plain):
        with suppress(ValueError):
            return date(*map(int, match.groups())), not (plain[: match.start()] + plain[match.end() :]).strip("*_ ")
    return None, False


class Outline:
    def __init__(self, file: MemoryFile) -> None:
        self.day = file.day
        self.time = ""
        self.topic = ""
        self.hidden = False
        self.pointer = False
        self._file = file
        self._hiding_level = 0
        self._day_level = 0

    def enter(self, level: int, heading: str, *, title: bool) -> None:
        if self._file.layer is Layer.CALENDAR:
            bare = self._enter_day(level, heading)
        else:
            day, bare = date_in(heading)
            self.day = self._file.day or day or self.day
        self.time, self.topic = "", "" if bare or title or heading == "(文件头)" else heading
        if self._file.layer is Layer.LOG and (timed := _TIMED_TOPIC.fullmatch(heading)):
            self.time, self.topic = f"{int(timed[2]):02}:{timed[3]}", timed[1].strip()
        self.pointer = heading.startswith("来自 ") and heading.endswith("[链接模式]")
        if (bare and level <= 2) or level <= self._hiding_level:
            self._hiding_level = 0
        if not self._hiding_level and SENSITIVE.search(heading):
            # A title such as "Token service" hides only what stands directly under it.
            self._hiding_level = 6 if title else level
        self.hidden = bool(self._hiding_level)

    def _enter_day(self, level: int, heading: str) -> bool:
        """In the calendar a day ends with its section, so that nothing under a mistyped date joins the day before."""
        try:
            day, rest = find_date(heading)
        except Refusal:
            self.day = None
            return False
        if day or level <= self._day_level:
            self.day, self._day_level = day, level
        return bool(day) and not rest

    def leave_timed_topic(self) -> None:
        """A line with its own time follows a consolidated topic's points without belonging to them."""
        if self.time:
            self.time, self.topic, self.hidden, self._hiding_level = "", "", False, 0
