"""A full date as people write it. One that could be two days, or is none, is refused with the cause."""

import re
import unicodedata
from datetime import date

from webui.core.errors import Refusal
from webui.core.text import shorten

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
MONTH = (
    r"(?<![a-z])(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|(?:nov|dec)(?:ember)?)(?![a-z])"
)
WEEKDAY = (
    r"(?:(?<![a-z])(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?(?![a-z])"
    r"|(?:周|星期|礼拜)[一二三四五六日天])"
)
_WEEKDAYS = ("mon一", "tue二", "wed三", "thu四", "fri五", "sat六", "sun日天")
_Y, _M, _D = r"(?P<y>\d{4})", r"(?P<m>\d\d?)", r"(?P<d>\d\d?)(?:st|nd|rd|th)?"
_FORMS = tuple(
    re.compile(rf"(?<!\d){form}(?!\d)")
    for form in (
        rf"{_Y} ?[-/.年] ?{_M} ?[-/.月] ?{_D}(?: ?[日号])?",
        r"(?P<y>20\d\d)(?P<m>[01]\d)(?P<d>[0-3]\d)",
        rf"(?P<m>{MONTH})\.?[ -]?{_D},?[ -]{_Y}",
        rf"{_D}\.?[ -]?(?:of )?(?P<m>{MONTH})\.?,?[ -]?{_Y}",
        rf"{_Y}[ -](?P<m>{MONTH})[ -]{_D}",
        rf"(?P<a>\d\d?)[-/.] ?(?P<b>\d\d?)[-/.] ?{_Y}",
    )
)
_PARTIAL = re.compile(rf"\d[-/.月] ?\d|{MONTH}\.?[ -]?\d|\d(?:st|nd|rd|th)?[ -]?(?:of )?{MONTH}|\d ?[日号]")
_RELATIVE = re.compile(rf"{WEEKDAY}|\b(?:today|tomorrow|yesterday|next)\b|[今明后昨][天日]|下周|下个?月")
_NUMERALS = "零一二三四五六七八九"
_COUNT = re.compile(r"(?<![周期拜])[〇零一二两三四五六七八九十]+(?= ?(?:[年月日号点时分天周个]|小时|星期|礼拜|$))")
_DASHES = str.maketrans(dict.fromkeys("‐‑‒–—−", "-") | dict.fromkeys("\u200b\u200e\u200f\u2060\ufeff"))


def plain(text: str) -> str:
    """Lower case, half width and single spaces, with Chinese counts in digits."""
    text = " ".join(unicodedata.normalize("NFKC", text).translate(_DASHES).lower().split())
    return text if text.isascii() else _COUNT.sub(lambda count: _in_digits(count[0]), text)


def weekday_of(name: str) -> int:
    return next(at for at, names in enumerate(_WEEKDAYS) if (name[:3] if name.isascii() else name[-1]) in names)


def find_date(text: str) -> tuple[date | None, str]:
    """The date in a text, and the plain words around it. None when nothing in it looks like a date."""
    words, value = plain(text), shorten(text, 60)
    match = next(filter(None, (form.search(words) for form in _FORMS)), None)
    if match is None:
        if _PARTIAL.search(words) or _RELATIVE.search(words):
            raise Refusal("calendar.date_incomplete", value=value)
        return None, words
    if "a" in match.re.groupindex:
        month, number = sorted((int(match["a"]), int(match["b"])))
        if 0 < month < number <= 12:
            readings = (f"{match['y']}-{a:02}-{b:02}" for a, b in ((month, number), (number, month)))
            raise Refusal("calendar.date_ambiguous", value=value, first=next(readings), second=next(readings))
    else:
        month, number = int(match["m"]) if match["m"].isdigit() else MONTHS.index(match["m"][:3]) + 1, int(match["d"])
    try:
        day = date(int(match["y"]), month, number)
    except ValueError as error:
        raise Refusal("calendar.date_impossible", value=value) from error
    if not 1980 <= day.year <= 2999:
        raise Refusal("calendar.date_out_of_range", value=value)
    rest = f"{words[: match.start()]} {words[match.end() :]}".strip(" *_,:.()[]")
    if rest and any(form.search(rest) for form in _FORMS):
        raise Refusal("calendar.date_twice", value=value)
    if named := re.match(rf"{WEEKDAY}(?! [a-z]{{3}})", rest):
        if weekday_of(named[0]) != day.weekday():
            raise Refusal("calendar.date_weekday", value=value)
        rest = rest[named.end() :].strip(" *_,:.()[]")
    return day, rest


def _in_digits(count: str) -> str:
    digits = count.replace("〇", "零").replace("两", "二").translate(str.maketrans(_NUMERALS, "0123456789"))
    tens, ten, ones = digits.partition("十")
    return f"{tens or 1}{ones or 0}" if ten else digits
