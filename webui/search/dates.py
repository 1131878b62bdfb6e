"""The days that a message names, absolutely or relative to today, in Chinese or English."""

import calendar
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, timedelta

from webui.store.written_dates import MONTHS

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DIGITS = {"〇": 0, "零": 0, "两": 2} | {digit: value for value, digit in enumerate("一二三四五六七八九", 1)}
_COUNTS = {"a": 1, "an": 1, "a couple of": 2, "couple of": 2, "a few": 4, "few": 4, "several": 5, "几": 4} | {
    word: value
    for value, word in enumerate(("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"), 1)
}
_UNITS = {
    "day": 1,
    "天": 1,
    "日": 1,
    "week": 7,
    "周": 7,
    "星期": 7,
    "礼拜": 7,
    "month": 30,
    "月": 30,
    "year": 365,
    "年": 365,
}
_STEPS = {"last": -1, "previous": -1, "this": 0, "next": 1, "上上": -2, "上": -1, "本": 0, "这": 0, "下": 1, "下下": 2}
_YEARS = {"前年": -2, "去年": -1, "今年": 0, "明年": 1}
_DAYS = {
    "the day before yesterday": -2,
    "the day after tomorrow": 2,
    "yesterday": -1,
    "last night": -1,
    "today": 0,
    "tonight": 0,
    "this morning": 0,
    "this afternoon": 0,
    "this evening": 0,
    "tomorrow": 1,
    "大前天": -3,
    "前天": -2,
    "昨天": -1,
    "昨日": -1,
    "昨晚": -1,
    "今天": 0,
    "今日": 0,
    "今早": 0,
    "今晚": 0,
    "明天": 1,
    "后天": 2,
}
_THIRDS = {"early": (1, 10), "mid": (11, 20), "late": (21, 31), "beginning": (1, 10), "start": (1, 10)}
_THIRDS |= {"middle": (11, 20), "end": (21, 31), "初": (1, 10), "上旬": (1, 10), "中旬": (11, 20), "下旬": (21, 31)}
_THIRDS |= {"底": (21, 31), "末": (21, 31), "first week": (1, 7), "second week": (8, 14), "third week": (15, 21)}
_THIRDS |= {"last week": (22, 31)}


@dataclass(frozen=True, slots=True)
class Span:
    first: date
    last: date
    # Named without its year, so it may as well be an earlier one's.
    yearless: bool = False
    # By the calendar, and not by its distance from today.
    is_named: bool = False

    @property
    def days(self) -> int:
        return (self.last - self.first).days + 1

    def year_before(self) -> "Span":
        leap = (self.first - timedelta(365)).day != self.first.day
        return replace(self, first=self.first - timedelta(365 + leap), last=self.last - timedelta(365 + leap))


Found = dict[str, str]


def spans(text: str, today: date) -> tuple[list[Span], str]:
    """The spans named, and the text without their wording. A date with no year is the nearest that is not far ahead."""
    named: list[Span] = []
    lowered = text.lower()
    for cues, pattern, read in _RULES:
        if not any(cue in lowered for cue in cues):
            continue

        def take(match: re.Match[str], read: Callable[[Found, date], Span] = read) -> str:
            try:
                named.append(read({key: value.lower() for key, value in match.groupdict().items() if value}, today))
            except (ValueError, OverflowError):
                return match[0]
            return " "

        text = re.sub(pattern, take, text, flags=re.IGNORECASE | re.ASCII)
    return list(dict.fromkeys(named)), text


def _number(word: str) -> int:
    if word.isdigit():
        return int(word)
    if word in _COUNTS:
        return _COUNTS[word]
    if word[:3] in MONTHS:
        return MONTHS.index(word[:3]) + 1
    tens, ten, ones = word.rpartition("十")
    return _DIGITS.get(tens, 1) * 10 * len(ten) + _DIGITS.get(ones, 0)


def _calendar(found: Found, today: date) -> Span:
    month = _number(found["month"])
    if "year" in found:
        year = today.year + _YEARS[y] if (y := found["year"]) in _YEARS else int(y)
        return replace(_within(year, month, found), is_named=True)
    ahead = timedelta(30 if "day" in found else 0)
    span = _within(today.year, month, found)
    span = span if span.first <= today + ahead else _within(today.year - 1, month, found)
    return replace(span, yearless=True, is_named=True)


def _within(year: int, month: int, found: Found) -> Span:
    if "day" in found:
        day = date(year, month, _number(found["day"]))
        return Span(day, day)
    first, last = _THIRDS.get(found.get("part", ""), (1, 31))
    return Span(date(year, month, first), date(year, month, min(last, calendar.monthrange(year, month)[1])))


def _year(found: Found, today: date) -> Span:
    year = found["year"]
    number = int(year) if year.isdigit() else today.year + (_YEARS | _STEPS)[year]
    return Span(date(number, 1, 1), date(number, 12, 31))


def _month(found: Found, today: date) -> Span:
    year, month = divmod(today.year * 12 + today.month - 1 + _STEPS[found["step"]], 12)
    return _within(year, month + 1, found)


def _week(found: Found, today: date) -> Span:
    monday = today + timedelta(7 * _STEPS[found.get("step", "this")] - today.weekday())
    name = found.get("weekday")
    if name is None:
        return Span(monday, monday + timedelta(6))
    if name in ("末", "weekend"):
        first, length = 5, 1
    else:
        first, length = _WEEKDAYS.index(name) if name in _WEEKDAYS else _DIGITS.get(name, 7) - 1, 0
    day = monday + timedelta(first)
    if "step" not in found and day > today:
        day -= timedelta(7)
    # In English "last Monday" is the latest one, even in this week.
    if found.get("step") == "last" and day + timedelta(7 + length) < today:
        day += timedelta(7)
    return Span(day, day + timedelta(length))


def _day(found: Found, today: date) -> Span:
    day = today + timedelta(_DAYS[found["name"]])
    return Span(day, day)


def _ago(found: Found, today: date) -> Span:
    unit, count = _UNITS[found["unit"]], found["count"]
    middle = today - timedelta(unit * _number(count))
    slack = timedelta(unit * 3 if _COUNTS.get(count, 0) and count.endswith(("few", "several", "几")) else unit // 2)
    return Span(middle - slack, middle + slack)


def _past(found: Found, today: date) -> Span:
    count = found.get("count")
    days = _UNITS[found["unit"]] * (_number(count) if count else 1) if "unit" in found else 14
    return Span(today - timedelta(days), today)


_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"
)
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?\b"
_YEAR = r"(?P<year>(?:19|20)\d\d)\b"
_PART = r"(?P<part>early|mid|late|beginning|start|middle|end|(?:first|second|third|last) week)(?: of |[ -])"
_COUNT = rf"(?P<count>\d{{1,3}}|{'|'.join(sorted(filter(str.isascii, _COUNTS), key=len, reverse=True))})"
_UNIT = r"(?P<unit>day|week|month|year)s?"
_NUMERAL = r"(?:\d{1,2}|[一二两三]?十[一二三四五六七八九]?|[一二两三四五六七八九])"
_ZH_UNIT = r"个?(?P<unit>天|周|星期|礼拜|月|年)"
_ZH_DAY = rf"(?: ?(?P<day>{_NUMERAL}) ?[日号]|份?(?P<part>初|上旬|中旬|下旬|底|末)|份)?"
_ZH_WEEKDAY = r"(?P<weekday>[一二三四五六日天末])"

# Each rule runs only when one of its cues is in the text. The specific ones come first and take their wording away.
_RULES: tuple[tuple[tuple[str, ...], str, Callable[[Found, date], Span]], ...] = (
    # With a time of day it is a pasted log line, not a question about that day.
    (("19", "20"), r"\b(?P<year>(?:19|20)\d\d)[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)\b(?! \d\d:\d\d)", _calendar),
    (("20",), r"(?<![\w./-])(?P<year>20\d\d)-(?P<month>\d\d)(?![\w-])", _calendar),
    (
        ("月",),
        rf"(?:(?P<year>(?:19|20)\d\d(?= ?年)|[前去今明]年) ?年? ?)?(?<!\d)(?P<month>{_NUMERAL}) ?月{_ZH_DAY}",
        _calendar,
    ),
    (MONTHS, rf"\b{_DAY} (?:of )?{_MONTH}(?:,? ?{_YEAR})?", _calendar),
    (MONTHS, rf"\b{_MONTH} (?:the )?{_DAY}(?! \d\d:\d\d)(?:,? ?{_YEAR})?", _calendar),
    (MONTHS, rf"\b(?:{_PART})?{_MONTH},? (?:of )?{_YEAR}", _calendar),
    (MONTHS, rf"\b(?:{_PART}|(?:in|during|from|last|this|of|since) ){_MONTH}", _calendar),
    (("ago",), rf"\b{_COUNT} {_UNIT} ago\b", _ago),
    (("前",), rf"(?P<count>{_NUMERAL}|几) ?{_ZH_UNIT}[之以]?前", _ago),
    (("last", "past"), rf"\b(?:(?:last|past) {_COUNT}|past) {_UNIT}\b", _past),
    (("近", "过去", "这", "前"), rf"(?:最?近|过去|这|前)的? ?(?P<count>{_NUMERAL}|几) ?{_ZH_UNIT}", _past),
    (("周", "星期", "礼拜"), rf"(?P<step>上上|下下|[上本这下])个?(?:周|星期|礼拜){_ZH_WEEKDAY}?(?!期)", _week),
    (("周", "星期", "礼拜"), rf"(?<![每一两几])(?:周|星期|礼拜){_ZH_WEEKDAY}", _week),
    (("week",), r"\b(?P<step>last|previous|this|next) week\b", _week),
    (("day", "week"), rf"\b(?:(?P<step>last|this|next)|on) (?P<weekday>weekend|{'|'.join(_WEEKDAYS)})\b", _week),
    (("月",), rf"(?P<step>上上|[上本这下])个?月{_ZH_DAY}", _month),
    (("month",), rf"\b(?:{_PART})?(?P<step>last|previous|this|next) month\b", _month),
    (("年",), r"(?P<year>[前去今明]年|(?:19|20)\d\d(?= ?年)) ?年?", _year),
    (("year",), r"\b(?P<year>last|this|next) year\b", _year),
    (("in 19", "in 20"), rf"\bin {_YEAR}(?![-/.]\d| ?ms)", _year),
    (tuple(_DAYS), rf"(?<![a-z_.])(?P<name>{'|'.join(_DAYS)})(?:['’]s)?(?![a-z_(])", _day),
    (("recently", "lately", "最近", "近期", "other day"), r"\b(?:recently|lately|the other day)\b|最近|近期", _past),
)
