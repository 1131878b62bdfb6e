"""A reminder's words, such as "15 minutes before" or 提前 1 天, and the moments that they stand for."""

import re
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import lru_cache

from webui.calendar.times import read_time
from webui.core.errors import Refusal
from webui.core.text import shorten
from webui.store.written_dates import find_date, plain

# An item with no time is counted from the morning, so that its reminder comes while people are up.
MORNING = time(9)
_LONGEST_DAYS = 366
_MINUTES = {"m": 1, "分": 1, "h": 60, "小": 60, "钟": 60, "d": 1440, "天": 1440, "日": 1440}
_WEEK = 7 * 1440
_AMOUNT = (
    r"(\d{1,6}(?:\.\d\d?)?) ?个?(m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?|w(?:eeks?|ks?)?|"
    r"分钟?|小时|钟头|[天日周]|星期|礼拜)(?![a-z])"
)
_BEFORE = re.compile(
    rf"(?:提前|提早|前|-)? ?(?P<amounts>(?:{_AMOUNT} ?(?:and )?)+)"
    r"(?:before(?:hand)?|earlier|early|ahead|prior|in advance|之?前)? ?的?(?P<at>.*)"
)
_SAME_DAY = re.compile(r"(?:(?:on )?the (?:same )?day(?: of)?|same day|当天|当日) ?(?P<at>.*)")
_ON_TIME = re.compile(r"on time|at (?:the )?(?:time|start)(?: of event)?|when due|0|yes|准时|到时|到点|按时|开始时|是")
_NONE = re.compile(r"-*|no(?:ne)?|off|null|无|不|否|不用|不需要")
_SEVERAL = re.compile(r"[,;、和及+&](?! ?\d{4}\b(?!-))|(?:(?<=before)|(?<=earlier)) and ")
_WORDS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_SYNONYMS = (
    (r"remind(?: me)?|提醒我?", ""),
    (r"(?:a )?quarter of an hour|一刻钟", "15m"),
    (r"(\d)个半(?:小时|钟头)", r"\1.5h"),
    (r"half an? hour|半个?(?:小时|钟头)", "30m"),
    (r"\ban? (?=minute|hour|day|week)|(?:\bthe |^)(?=(?:day|week) before)", "1 "),
    *((rf"\b{word}\b", str(count)) for word, count in (*zip(_WORDS, range(1, 11), strict=True), ("fifteen", 15))),
    (r"\bthirty\b", "30"),
)


@dataclass(frozen=True, slots=True)
class Alarm:
    """`days` go back on the wall clock and `minutes` in elapsed time, which differ when the clocks change.

    `at` and `on` stand in for the item's own time and day.
    """

    days: int = 0
    minutes: int = 0
    at: time | None = None
    on: date | None = None

    def anchor(self, day: date, start: time | None) -> datetime:
        clock = next(each for each in (self.at, start, MORNING) if each is not None)
        return datetime.combine((self.on or day) - timedelta(self.days), clock)

    def roughly(self, day: date, start: time | None) -> datetime:
        """On the wall clock of any zone, and off by no more than a change of the clocks."""
        return self.anchor(day, start) - timedelta(minutes=self.minutes)

    def moment(self, day: date, start: time | None) -> float:
        """In the machine's present zone. A time that occurs twice is its first; one that is skipped comes later."""
        return self.anchor(day, start).timestamp() - 60 * self.minutes


@lru_cache(maxsize=512)
def read_reminder(text: str) -> tuple[Alarm, ...]:
    words = plain(text[:200]).rstrip(".。")
    for pattern, replacement in _SYNONYMS:
        words = re.sub(pattern, replacement, words)
    if _NONE.fullmatch(words.strip()):
        return ()
    try:
        return tuple(dict.fromkeys(_alarm(part.strip()) for part in _SEVERAL.split(words)))
    except Refusal as refusal:
        raise Refusal("calendar.reminder_unreadable", value=shorten(text, 40)) from refusal


def _alarm(words: str) -> Alarm:
    if _ON_TIME.fullmatch(words):
        return Alarm()
    if same := _SAME_DAY.fullmatch(words):
        return Alarm(at=read_time(same["at"])[0] or MORNING)
    if re.search(r"\d{4}[-/.年]|, \d{4}", words):
        day, rest = find_date(words)
        return Alarm(at=read_time(rest.removeprefix("t"))[0], on=day)
    if not (before := _BEFORE.fullmatch(words)):
        # A bare number could be minutes or an hour of the day.
        if words.isdigit() or (at := read_time(words)[0]) is None:
            raise Refusal("calendar.time_unreadable", value=words)
        return Alarm(at=at)
    days = minutes = 0
    for count, unit in re.findall(_AMOUNT, before["amounts"]):
        size = _MINUTES.get(unit[0], _WEEK)
        whole, part = divmod(round(float(count) * size), 1440) if size >= 1440 else (0, round(float(count) * size))
        days, minutes = days + whole, minutes + part
    if days + minutes / 1440 > _LONGEST_DAYS:
        raise Refusal("calendar.time_impossible", value=words)
    return Alarm(days, minutes, read_time(before["at"])[0])
