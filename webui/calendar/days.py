"""The day that someone means by "tomorrow", "next Friday" or 月底, counted from the day they said it."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date, timedelta

from webui.core.errors import Refusal
from webui.core.text import shorten
from webui.store.written_dates import MONTH, MONTHS, WEEKDAY, find_date, plain, weekday_of

_OFFSETS = {
    "day after tomorrow": 2,
    "tomorrow": 1,
    "today": 0,
    "tonight": 0,
    "yesterday": -1,
    "大后": 3,
    "后": 2,
    "明": 1,
    "今": 0,
    "昨": -1,
}
_COUNTS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_COUNT = rf"(?P<count>\d{{1,3}}|an?|{'|'.join(_COUNTS)})"
_NUMBER = r"(?P<number>\d\d?)(?:st|nd|rd|th)?"
_FILLER = re.compile(r"^(?:(?:on|by|due|before|until|the) |[在于到])+|^(?:之?前|以前|截止|的)|(?:之?前|以前|截止)$")


def read_day(text: str, today: date) -> date:
    """Raises a Refusal unless the whole text is one day."""
    day, rest = split_day(text, today)
    if rest:
        raise Refusal("calendar.date_unreadable", value=shorten(text, 60))
    return day


def split_day(text: str, today: date) -> tuple[date, str]:
    """The day that a text names, and the words left over, which may be a time."""
    words = plain(text)
    if re.search(r"\d{4}", words):
        day, rest = find_date(text)
        if day:
            return day, re.sub(r"^t(?=\d)", "", _trimmed(rest))
    if re.search(r"(?<![\d:])\d\d?[-/.]\d\d?(?![\d:]| ?[ap]m)", words):
        raise Refusal("calendar.date_incomplete", value=shorten(text, 60))
    for pattern, resolve in _PHRASES:
        if match := re.search(pattern, words):
            try:
                day = resolve(match, today)
            except ValueError as error:
                raise Refusal("calendar.date_impossible", value=shorten(text, 60)) from error
            return day, _trimmed(f"{_trimmed(words[: match.start()] + ' ')} {words[match.end() :]}")
    raise Refusal("calendar.date_unreadable", value=shorten(text, 60))


def _trimmed(words: str) -> str:
    return _FILLER.sub("", f"{words.strip(' ,.，。')} ").strip().removesuffix("前").removesuffix("之")


def _named(match: re.Match[str], today: date) -> date:
    return today + timedelta(_OFFSETS[match[1] or match[2]])


def _ahead(match: re.Match[str], today: date) -> date:
    said, unit = match["count"], match["unit"]
    count = int(said) if said.isdigit() else _COUNTS.index(said) + 1 if said in _COUNTS else 1
    if unit in ("month", "月"):
        return _in_month(today, count, today.day, clamp=True)
    return today + timedelta(count * (1 if unit in ("day", "天") else 7))


def _weekday(match: re.Match[str], today: date) -> date:
    """Weeks start on Monday, and "next Friday" is the Friday of next week, as 下周五 is."""
    which = match["which"] or match["week"] or ""
    day = today + timedelta(weekday_of(match["weekday"]) - today.weekday())
    weeks = 1 if "next" in which else which.count("下")
    if weeks or which.startswith(("本", "这")):
        return day + timedelta(weeks=weeks)
    return day if day >= today else day + timedelta(weeks=1)


def _in_year(match: re.Match[str], today: date) -> date:
    """The next such day, unless one passed within the last month."""
    month = int(match["month"]) if match["month"].isdigit() else MONTHS.index(match["month"][:3]) + 1
    for year in range(today.year - 1, today.year + 2):
        with suppress(ValueError):
            if (day := date(year, month, int(match["number"]))) >= today - timedelta(30):
                return day
    raise ValueError(match[0])


def _of_month(match: re.Match[str], today: date) -> date:
    number, which = int(match["number"]), match["which"] or ""
    return _in_month(today, int("下" in which or "next" in which or (not which and number < today.day)), number)


def _month_end(match: re.Match[str], today: date) -> date:
    return _in_month(today, int("next" in match[0] or "下" in match[0]), 31, clamp=True)


def _in_month(today: date, ahead: int, number: int, *, clamp: bool = False) -> date:
    years, month = divmod(today.month - 1 + ahead, 12)
    first = date(today.year + years, month + 1, 1)
    last = (first + timedelta(31)).replace(day=1) - timedelta(1)
    return first.replace(day=min(number, last.day) if clamp else number)


_PHRASES: tuple[tuple[str, Callable[[re.Match[str], date], date]], ...] = (
    (rf"(?P<month>{MONTH})\.? (?:the )?{_NUMBER}(?![\d:]| ?[ap]m)", _in_year),
    (rf"(?<![\d:]){_NUMBER} (?:of )?(?P<month>{MONTH})", _in_year),
    (rf"(?P<month>\d\d?) ?月 ?{_NUMBER} ?[日号]?", _in_year),
    (r"\b(day after tomorrow|tomorrow|today|tonight|yesterday)\b|(大后|[后明今昨])(?:[天日]|(?=[早晚]))", _named),
    (rf"\bin {_COUNT} (?P<unit>day|week|month)s?\b", _ahead),
    (rf"\b{_COUNT} (?P<unit>day|week|month)s? from now\b", _ahead),
    (r"(?P<count>\d{1,3}) ?个?(?P<unit>天|周|星期|礼拜|月)[之以]?[后内]", _ahead),
    (
        rf"(?P<which>next (?:week,? (?:on )?)?|this (?:coming )?|下下?个?|本|这个?)?(?P<weekday>{WEEKDAY})"
        r"(?P<week> (?:next|this) week)?",
        _weekday,
    ),
    (r"\bend of (?:the |this |next )?month\b|(?<!\d)(?:下个?|本|这个)?月[底末]", _month_end),
    (r"(?P<which>下个?月|本月|这个月)? ?(?P<number>\d\d?) ?[日号]", _of_month),
    (r"\b(?P<number>\d\d?)(?:st|nd|rd|th)\b(?P<which> of (?:next|this) month)?", _of_month),
)
