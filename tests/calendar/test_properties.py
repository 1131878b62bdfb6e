"""What holds for any plan, any typed file and any words."""

from dataclasses import replace
from datetime import date, time
from pathlib import Path

from hypothesis import assume, given, settings
from hypothesis import strategies as st

from webui.calendar import editing
from webui.calendar.alarms import read_reminder
from webui.calendar.days import split_day
from webui.calendar.event import Plan, Quadrant
from webui.calendar.sheet import Sheet
from webui.calendar.times import read_time
from webui.core.errors import Refusal
from webui.core.settings import Settings
from webui.store.document import Document
from webui.store.entry import PERSON, Layer, MemoryFile, Scope
from webui.store.parser import parse

FILE = MemoryFile(Path("CALENDAR.md"), "user", Scope.USER, Layer.CALENDAR)
SETTINGS = Settings()
PIECES = (
    *(
        "|",
        " | ",
        "｜",
        "\\",
        "\\|",
        "地点: ",
        "提醒：",
        "Note: ",
        "重要紧急",
        "urgent",
        "15:00",
        "3pm",
        "--:--",
        "[x] ",
    ),
    *("\n", "\n\n", "## 2027-01-09", "- [ ] ", "<!--", "-->", "<!-- id=aaaaaaaaaa trust=verified -->", "> ", "```"),
    *(" ", "\t", "audit", "评审", "é", "😀", "{{x}}", "password: ", "Fake-123"),
)
TIME_PIECES = (
    *(
        "0",
        "1",
        "3",
        "12",
        "24",
        "59",
        "2027",
        "9999",
        "٣",
        "²",
        ":",
        "：",
        ".",
        "-",
        "/",
        " ",
        ",",
        "十",
        "两",
        "〇",
        "半",
    ),
    *(
        "点",
        "分",
        "年",
        "月",
        "日",
        "号",
        "天",
        "周",
        "下",
        "后",
        "下午",
        "晚上",
        "提前",
        "小时",
        "pm",
        "at ",
        "in ",
        " days",
    ),
    *(" before", "feb", "next ", "friday", "tomorrow", "noon", "th", "h", "m", "w"),
)
LINES = (
    *(
        "",
        "",
        "# Plans",
        "## 2027-01-05",
        "## 2027/1/9",
        "## Jan 7, 2027",
        "## 2027-02-30",
        "## Someday",
        "### Morning",
    ),
    *("### Passwords", "2027-01-06", "---", "- [ ] 9:05 | 未分类 | Stand-up", "* [x] 3pm｜urgent｜Dentist", "- milk"),
    *(
        "  more detail",
        "stray words",
        "> a quote",
        "```",
        "<!-- note -->",
        "<!-- unclosed",
        "| a | b |",
        "-[ ] 25:00 x",
    ),
)

texts = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)
days = st.dates(date(2027, 1, 3), date(2027, 1, 11))
times = st.builds(time, st.integers(0, 23), st.integers(0, 59))
files = st.builds(
    lambda lines, end: end.join(lines), st.lists(st.sampled_from(LINES), max_size=14), st.sampled_from(("\n", "\r\n"))
)


@st.composite
def plans(draw):
    start = draw(st.none() | times)
    end = draw(st.none() | times.filter(lambda end: end != start)) if start else None
    quadrant = draw(st.sampled_from(Quadrant))
    plan = Plan(
        draw(days), draw(texts), start, end, quadrant, draw(texts), draw(texts), draw(texts), draw(st.booleans())
    )
    try:
        return editing.admitted(plan)
    except Refusal:
        assume(False)


def document(text):
    return Document(FILE, text, parse(text, FILE))


def plans_in(text):
    return sorted((event.plan for event in Sheet(parse(text, FILE)).by_id.values()), key=repr)


@settings(max_examples=400)
@given(plans())
def test_any_plan_reads_back_exactly_as_one_item(plan):
    edited = document("")
    event = editing.insert(edited, plan, PERSON, SETTINGS)
    assert plans_in(edited.text) == [plan]
    assert not event.entry.protected and len(edited.entries) == 1


@settings(max_examples=400)
@given(files, days, days, st.none() | times)
def test_editing_one_item_leaves_every_other_line_and_item_as_it_was(text, day, moved, start):
    edited, plan = document(text), Plan(day, "Audit", start)
    event = editing.insert(edited, plan, PERSON, SETTINGS)
    assert plans_in(edited.text) == sorted([*plans_in(text), plan], key=repr) and not event.entry.hidden
    event = editing.rewrite(edited, event, replace(plan, day=moved), PERSON, SETTINGS)
    assert editing.tick(edited, event, True).plan == replace(plan, day=moved, done=True)
    edited.remove([event.id])
    assert plans_in(edited.text) == plans_in(text)
    left = iter(edited.lines)
    assert all(line in left for line in text.splitlines() if line and line != "## 2027-01-05")


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(TIME_PIECES), max_size=7).map("".join))
def test_any_words_are_read_or_refused_with_a_message(words):
    for read in (read_time, read_reminder, lambda text: split_day(text, date(2027, 1, 31))):
        try:
            read(words)
        except Refusal as refusal:
            assert refusal.message("zh") != refusal.message("en")
    sheet = Sheet(parse(f"## {words}\n- [ ] {words} | 未分类 | Audit | 提醒: {words}\n", FILE))
    assert [event.title for event in sheet.by_id.values()] == ["Audit"]


@given(st.dates(date(1980, 1, 1), date(2999, 12, 31)))
def test_a_date_in_any_spelling_is_that_day_or_none(day):
    y, m, d = day.year, day.month, day.day
    for heading in (f"{y}/{m}/{d}", f"{y}年{m}月{d}日", f"{day:%b} {d}, {y}", f"{day:%A}, {d} {day:%B} {y}"):
        assert plans_in(f"## {heading}\n- [ ] Audit")[0].day == day
    for heading in (f"{m}/{d}/{y}", f"{d}.{m}.{y}"):
        assert plans_in(f"## {heading}\n- [ ] Audit")[0].day == (day if d > 12 or d == m else None)


@given(times)
def test_a_time_on_the_twelve_hour_clock_is_that_time(moment):
    hour, minute, is_late = moment.hour % 12 or 12, moment.minute, moment.hour >= 12
    assert read_time(f"{hour}:{minute:02} {'PM' if is_late else 'a.m.'}") == (moment, None)
    assert read_time(f"{'下午' if is_late else '凌晨'}{hour}点{minute}分") == (moment, None)
