"""An item's line, both ways: `[ ] 15:00 | 重要紧急 | title | 地点: place | 提醒: words | note`."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, time
from functools import lru_cache

from webui.calendar.alarms import read_reminder
from webui.calendar.event import Event, Plan, Quadrant
from webui.calendar.times import LEADING, read_time
from webui.core.errors import Refusal
from webui.core.text import shorten
from webui.store.entry import Entry
from webui.store.gate import clean
from webui.store.written_dates import find_date, plain

# The file keeps the names that the JavaScript plugin reads, in either language.
WRITTEN = {
    Quadrant.DO: "重要紧急",
    Quadrant.PLAN: "重要不紧急",
    Quadrant.DELEGATE: "紧急不重要",
    Quadrant.DROP: "不重要不紧急",
    Quadrant.NONE: "未分类",
}
_ORDER = (Quadrant.DO, Quadrant.PLAN, Quadrant.DELEGATE, Quadrant.DROP)
_NAMES = {
    **{f"q{number}": quadrant for number, quadrant in enumerate(_ORDER, 1)},
    **{f"第{number}象限": quadrant for number, quadrant in zip("一二三四", _ORDER, strict=True)},
    **dict.fromkeys(("neither", "都不", "两者都不"), Quadrant.DROP),
    **dict.fromkeys(("未分类", "未分類", "none", "unsorted", "uncategorized", "uncategorised"), Quadrant.NONE),
    "unclassified": Quadrant.NONE,
}
_TRAIT = re.compile(r"(not|non|un|neither|nor|不|非)?(?:(重要|important)|紧急|緊急|urgent)")
_JOINING = re.compile(r"\b(?:and|but|only|both)\b|[且但又而也既与和\W_]")
_BOX = re.compile(
    r"(?:[-*+]\s*)?(?:[\[［【]\s*(?P<tick>[xXｘＸ✓✔√×-]?)\s*[\]］】](?!\()|[☐□]|(?P<sign>[☑✅]))\ufe0f?\s*"
)
_LABEL = (
    r"(?:(?P<location>地点|位置|location|place|where)|(?P<reminder>提醒|reminder|remind|alarm)|备注|notes?)\s*[:：]"
)
_LABELLED = re.compile(rf"{_LABEL}\s*", re.IGNORECASE)
_BAR_BEFORE_LABEL = re.compile(rf"｜(?=\s*{_LABEL})", re.IGNORECASE)
_CLEAN_HEAD = re.compile(rf"[-:\d]+ \| (?:{'|'.join(WRITTEN.values())}) \| ")
# A program that wrote a clean head may have left bars in the title unescaped. After a typed head, any bar divides.
_CLEAN_BARS = re.compile(rf"\\[\\|｜]|(?P<bar>(?<=\s)\||\|(?=\s|$)|[|｜](?=\s*{_LABEL}))", re.IGNORECASE)
_TYPED_BARS = re.compile(r"\\[\\|｜]|(?P<bar>[|｜│丨])")
_ESCAPED = re.compile(r"\\([\\|｜])")
_NO_TIME = re.compile(r"[-–—－:：\s]*|全天|整天|all[ -]?day|noon|midnight|中午", re.IGNORECASE)
_LEADING_DATE = re.compile(r"\d{4}\s?[-/.年]\s?\d\d?\s?[-/.月]\s?\d\d?[日号]?(?!\d)")
_INVISIBLE = re.compile(r"[\u200b\u2060]")
_CHINESE = re.compile(r"[\u3400-\u9fff]")


@dataclass(slots=True)
class _Head:
    start: time | None = None
    end: time | None = None
    timed: bool = False
    quadrant: Quadrant | None = None
    unread_time: str = ""
    problems: list[Refusal] = field(default_factory=list)

    def take_time(self, text: str) -> None:
        self.timed = True
        try:
            self.start, self.end = read_time(text)
        except Refusal as refusal:
            self.unread_time = text
            self.problems.append(refusal)


@lru_cache(maxsize=256)
def quadrant_of(text: str) -> Quadrant | None:
    words = _JOINING.sub("", plain(text)) if len(text) < 50 else ""
    if words in _NAMES:
        return _NAMES[words]
    if not words or _TRAIT.sub("", words):
        return None
    traits = {bool(important): not denied for denied, important in _TRAIT.findall(words)}
    if len(traits) == 1 and not any(traits.values()):
        return None
    return _ORDER[(not traits.get(False)) + 2 * (not traits.get(True))]


def read_quadrant(text: str) -> Quadrant:
    """For a tool's argument or a form's field, where our own short names count too."""
    quadrant = Quadrant(text) if text in tuple(Quadrant) else quadrant_of(text) if text.strip() else Quadrant.NONE
    if quadrant is None:
        raise Refusal("calendar.quadrant_unknown", value=shorten(text, 40))
    return quadrant


def read_event(entry: Entry, *, listed: bool = True) -> Event | None:
    """None for an entry that is no item, such as a sentence. `listed` says that it stands behind a bullet."""
    line, _, below = entry.text.partition("\n")
    line = _INVISIBLE.sub("", clean(line)).replace("\xa0", " ").strip()
    box = _BOX.match(line)
    line = line[box.end() :] if box else line
    day, problems = entry.day, list[Refusal]()
    if day is None:
        day, line, problems = _own_day(entry, line)
    parts = _fields(line)
    head = _take_head(parts)
    is_dated = day is not None or problems[0].key != "calendar.date_missing"
    if not line.strip() or not (box or (head.timed and (is_dated or head.quadrant)) or (listed and is_dated)):
        return None
    if not parts:
        head.problems.append(Refusal("calendar.title_missing"))
    title, location, reminder, notes = parts[0] if parts else line.strip(), "", "", []
    for part in parts[1:]:
        label = _LABELLED.match(part)
        if label and label["location"] and not location:
            location = part[label.end() :]
        elif label and label["reminder"] and not reminder:
            reminder = part[label.end() :]
        elif not label and not head.timed and LEADING.fullmatch(part):
            head.take_time(part)
        elif not label and head.quadrant is None and (quadrant := quadrant_of(part)):
            head.quadrant = quadrant
        else:
            notes.append(part[label.end() :] if label and not label["location"] and not label["reminder"] else part)
    problems += head.problems
    try:
        read_reminder(reminder)
    except Refusal as refusal:
        problems.append(refusal)
    if nested := next(filter(_is_item, below.splitlines()), None):
        problems.append(Refusal("calendar.nested", value=shorten(nested.strip(), 60)))
    return Event(
        day,
        title,
        head.start,
        head.end,
        head.quadrant or Quadrant.NONE,
        location,
        reminder,
        "\n".join(filter(None, (" | ".join(notes), below))),
        bool(box and (box["tick"] or box["sign"])),
        entry=entry,
        problems=tuple(problems),
        unread_time=head.unread_time,
    )


def write_plan(plan: Plan) -> str:
    """The text of its entry. A note of several lines goes below the line."""
    labels = ("地点", "提醒", "备注") if _CHINESE.search(plan.title) else ("Location", "Reminder", "Note")
    inline, below = ("", f"\n{plan.note}") if "\n" in plan.note else (plan.note, "")
    parts = [
        plan.clock or "--:--",
        WRITTEN[plan.quadrant],
        plan.title,
        plan.location and f"{labels[0]}: {plan.location}",
        plan.reminder and f"{labels[1]}: {plan.reminder}",
        f"{labels[2]}: {inline}" if _LABELLED.match(inline) else inline,
    ]
    escaped = (_BAR_BEFORE_LABEL.sub(r"\\｜", re.sub(r"[\\|]", r"\\\g<0>", part)) for part in parts if part)
    return f"[{'x' if plan.done else ' '}] {' | '.join(escaped)}{below}"


def ticked(text: str, done: bool) -> str:
    """An entry's text with its box changed, and nothing else."""
    text = _INVISIBLE.sub("", clean(text))
    box = _BOX.match(text)
    return f"[{'x' if done else ' '}] {text[box.end() :] if box else text}"


def _own_day(entry: Entry, line: str) -> tuple[date | None, str, list[Refusal]]:
    """For a line that no heading dates: the date that it starts with, or why it has none."""
    try:
        if written := _LEADING_DATE.match(line):
            return find_date(written[0])[0], line[written.end() :].lstrip(" \u3000|｜,，:："), []
        find_date(entry.topic)
    except Refusal as refusal:
        return None, line, [refusal]
    return None, line, [Refusal("calendar.date_missing")]


def _fields(line: str) -> list[str]:
    parts, start = [], 0
    for match in (_CLEAN_BARS if _CLEAN_HEAD.match(line) else _TYPED_BARS).finditer(line):
        if match["bar"]:
            parts.append(line[start : match.start()])
            start = match.end()
    parts.append(line[start:])
    return [_ESCAPED.sub(r"\1", text) if "\\" in text else text for part in parts if (text := part.strip())]


def _take_head(parts: list[str]) -> _Head:
    """Removes the time and the quadrant, in either order, from before the title."""
    head = _Head()
    while parts:
        first, is_last = parts[0], len(parts) == 1
        if head.quadrant is None and (head.timed or not is_last) and (quadrant := quadrant_of(first)):
            head.quadrant = quadrant
        elif head.timed:
            break
        elif _is_time(first) or (head.quadrant is None and _stands_as_time(parts)):
            head.take_time(first)
        elif lead := LEADING.match(first):
            head.take_time(lead[0])
            parts[0] = first[lead.end() :].lstrip(" \u3000-–—:：,，、") or first
            break
        else:
            break
        del parts[0]
    return head


def _is_time(text: str) -> bool:
    if _NO_TIME.fullmatch(text) or LEADING.fullmatch(text):
        return True
    with suppress(Refusal):
        return not text.isalnum() and read_time(text)[0] is not None
    return False


def _stands_as_time(parts: list[str]) -> bool:
    """What comes before a quadrant and a title is the time, readable or not."""
    return len(parts) > 2 and quadrant_of(parts[1]) is not None and not _LABELLED.match(parts[2])


def _is_item(line: str) -> bool:
    """Whether a line under an item is most likely another item, indented by mistake."""
    box = _BOX.match(line := line.strip())
    return bool(box and LEADING.match(line, box.end()) and len(_fields(line[box.end() :])) > 1)
