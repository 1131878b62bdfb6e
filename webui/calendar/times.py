"""A time of day as people write it: `9:05`, `3pm`, `下午三点半`, `14:00-15:30`."""

import re
from datetime import time
from functools import lru_cache

from webui.core.errors import Refusal
from webui.core.text import shorten
from webui.store.written_dates import plain

_PERIOD = "凌晨|清晨|早晨|早上|上午|中午|午后|下午|傍晚|晚上|晚间|夜里|夜间|半夜|早|晚"
_HALF = r"[ap]\.?m\.?|in the (?:morning|afternoon|evening)|at night"
_NO_TIME = re.compile(r"[-:\s]*|all[ -]?day|any ?time|no time|none|null|n/a|tb[ad]|全天|整天|无|待定")
_ONE = re.compile(
    rf"(?:at |by |@ ?)?(?P<lead>{_PERIOD}|[ap]m)? ?(?P<hour>\d\d?)"
    r"(?: ?[:.h] ?(?P<minute>\d\d)(?::\d\d)?| ?[点时]钟?(?: ?(?P<part>\d\d?|半|一刻|三刻|整)分?)?|(?P<packed>\d\d)|h)?"
    rf"(?: ?o'?clock)? ?(?P<half>{_HALF}|[ap])?(?:之?前|左右)?"
)
_RANGE = re.compile(r" ?(?:-|~|〜|到|至| to | until ) ?")
_PARTS = {"半": 30, "一刻": 15, "三刻": 45, "整": 0}
_NOON = re.compile(r"^(?:at )?(?:12 )?(?:noon|midday|中午|正午)$")
_HOURS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_HOUR_WORD = re.compile(rf"\b(?:{'|'.join(_HOURS)})\b")

_COUNT = "[\\d零一二两三四五六七八九十]"
_MARKED = (
    rf"(?:(?:{_PERIOD})\s?)?(?:\d\d?[:：]\d\d(?:[:：]\d\d)?(?!\d)(?:\s?[ap]\.?m\b\.?)?|\d\d?(?:\.\d\d)?\s?[ap]\.?m\b\.?"
    rf"|{_COUNT}{{1,3}}\s?点(?:钟|半|整|[一三]刻|{_COUNT}{{1,3}}分|{_COUNT}{{1,3}}(?!\S))?)"
)
_TO = r"\s?[-–—~～到至]\s?"
# A time that opens a longer text, as in "3pm dentist". Only a colon, am, pm or 点 marks a number as one.
LEADING = re.compile(rf"(?:--:--|(?:(?:{_MARKED}|\d\d?){_TO})?{_MARKED})(?:之?前(?=\s))?", re.IGNORECASE)


@lru_cache(maxsize=2048)
def read_time(text: str, *, spoken: bool = False) -> tuple[time | None, time | None]:
    """The start and the end, None where there is none. In `spoken` words, "at three" is in the afternoon."""
    words, value = plain(text).strip("*_`"), shorten(text.strip(), 40)
    if _NO_TIME.fullmatch(words):
        return None, None
    if words in ("midnight", "at midnight", "午夜", "半夜"):
        raise Refusal("calendar.time_midnight", value=value)
    words = _HOUR_WORD.sub(lambda hour: str(_HOURS.index(hour[0]) + 1), words)
    halves = [_ONE.fullmatch(_NOON.sub("12pm", half)) for half in _RANGE.split(words)]
    if len(halves) > 2 or not (first := halves[0]) or not (last := halves[-1]):
        raise Refusal("calendar.time_unreadable", value=value)
    if first is last:
        return _time(first, _period(first), value, spoken), None
    # One period serves both ends, unless that would turn the range round: "2-3pm", but "11-1pm".
    end = _time(last, _period(last) or _period(first), value, spoken)
    start = _time(first, _period(first) or (_period(last) if int(first["hour"]) <= 12 else ""), value, spoken)
    if start > end and not _period(first) and _period(last) and int(first["hour"]) <= 12:
        start = start.replace(hour=start.hour % 12)
    elif start > end and not _period(last) and start.hour < 12 and len(last["hour"]) == 1 and end.hour:
        end = end.replace(hour=end.hour + 12)
    return start, end if end != start else None


def _period(match: re.Match[str]) -> str:
    said = match["half"] or match["lead"] or ""
    if said in ("晚上", "晚间", "夜里", "夜间", "半夜", "晚", "at night"):
        return "night"
    if said == "中午":
        return "noon"
    if said.startswith("p") or said.endswith(("午后", "下午", "傍晚", "afternoon", "evening")):
        return "pm"
    return "morning" if said in ("上午", "早上") else "am" if said else ""


def _time(match: re.Match[str], period: str, value: str, spoken: bool) -> time:
    hour, part = int(match["hour"]), match["minute"] or match["part"] or match["packed"] or "0"
    minute = _PARTS[part] if part in _PARTS else int(part)
    if (hour, minute) == (24, 0) or (period == "night" and (hour == 12 or hour < 5)):
        raise Refusal("calendar.time_midnight", value=value)
    if hour > 23 or minute > 59 or (period in ("am", "morning") and hour > 12) or (period == "pm" and not hour):
        raise Refusal("calendar.time_impossible", value=value)
    if not period and 1 <= hour <= 6 and not match["minute"] and match["hour"][0] != "0":
        if not spoken:
            early, late = (f"{each:02}:{minute:02}" for each in (hour, hour + 12))
            raise Refusal("calendar.time_ambiguous", value=value, first=early, second=late)
        period = "pm"
    if hour < 12 and (period in ("pm", "night") or (period == "noon" and hour < 4)):
        hour += 12
    elif period == "am":
        hour %= 12
    return time(hour, minute)
