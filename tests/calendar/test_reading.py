"""Dates, times, quadrants and reminders as people type them."""

from datetime import date, time

import pytest

from webui.calendar.alarms import Alarm, read_reminder
from webui.calendar.days import read_day
from webui.calendar.event import Plan, Quadrant
from webui.core.errors import Refusal

DAY = date(2027, 1, 5)
CLEAN = Plan(DAY, "Audit", time(15), None, Quadrant.DO, "Room 3", "15 minutes before", "bring figures")
LINE = "- [ ] 15:00 | 重要紧急 | Audit | 地点: Room 3 | 提醒: 15 minutes before | bring figures"


def only(diary, text):
    diary.write(text)
    (event,) = diary.events
    return event


def test_dates_as_people_type_them(diary):
    for heading in (
        *("## 2027-01-05", "## 2027/1/5", "## 2027年1月5日", "## 2027 年 1 月 5 号", "## 2027.01.05", "## 20270105"),
        *("## ２０２７－０１－０５", "## 2027–01–05", "## Jan 5, 2027", "## 5th January 2027", "## 05-Jan-2027"),
        *("## Tuesday, January 5, 2027", "## 2027-01-05 (Tue)", "## 2027年1月5日 星期二", "## 二〇二七年一月五日"),
        *("##2027-01-05", "### 2027-01-05", "## **2027-01-05**", "## 2027-01-05 release day", "2027-01-05\n---"),
        "## 2027-01-05\n### Afternoon",
    ):
        event = only(diary, f"{heading}\n{LINE}\n")
        assert (event.plan, event.problems) == (CLEAN, ()), heading
    assert only(diary, f"## 13/01/2027\n{LINE}").day == only(diary, f"## 1/13/2027\n{LINE}").day == date(2027, 1, 13)


def test_lines_as_people_type_them(diary):
    for line in (
        "- [ ] 15:00｜重要紧急｜Audit｜地点：Room 3｜提醒：15 minutes before｜bring figures",
        "* [ ] 3pm | Urgent & Important | Audit | Location: Room 3 | Reminder: 15 minutes before | bring figures",
        "- [] 下午3点|重要且紧急|Audit|location:Room 3|reminder:15 minutes before|bring figures",
        "-[ ] 3:00 PM | important, urgent | Audit | bring figures | 提醒: 15 minutes before | 地点: Room 3",
        "1. 【 】 １５：００ | Q1 | Audit | 地点: Room 3 | 提醒: 15 minutes before | 备注: bring figures |",
        "- 重要紧急 | 15:00:00 | Audit | 地点: Room 3 | 提醒: 15 minutes before\n  bring figures",
        "- [ ] 下午三点 Audit | 重要紧急 | 地点: Room 3 | 提醒: 15 minutes before | bring figures",
        "- \u200b[ ] \x1b[31m15:00\x1b[0m|Q1|Audit|地点: Room\xa03|提醒: 15 minutes before|bring figures",
        "15:00 | 重要紧急 | Audit | 地点: Room 3 | 提醒: 15 minutes before | bring figures",
    ):
        event = only(diary, f"## 2027-01-05\n{line}\n")
        assert (event.plan, event.problems) == (CLEAN, ()), line


def test_times_as_people_type_them(diary):
    for written, clock in {
        "9:05": "09:05",
        "9.05": "09:05",
        "0905": "09:05",
        "9点05": "09:05",
        "上午九点零五分": "09:05",
        "9h05": "09:05",
        "3pm": "15:00",
        "3 p.m.": "15:00",
        "下午3点半": "15:30",
        "下午 3:30": "15:30",
        "晚上八点一刻": "20:15",
        "12am": "00:00",
        "12pm": "12:00",
        "noon": "12:00",
        "中午12点": "12:00",
        "中午1点": "13:00",
        "凌晨2点": "02:00",
        "14:00-15:30": "14:00-15:30",
        "2-3pm": "14:00-15:00",
        "11-1pm": "11:00-13:00",
        "9am to 5pm": "09:00-17:00",
        "下午2点到4点": "14:00-16:00",
        "上午11点-1点": "11:00-13:00",
        "22:00~01:00": "22:00-01:00",
        "0:00": "00:00",
        "--:--": "",
        "全天": "",
        "all day": "",
        "": "",
        "—": "",
    }.items():
        event = only(diary, f"## 2027-01-05\n- [ ] {written} | 未分类 | Audit\n")
        assert (event.clock, event.title, event.problems) == (clock, "Audit", ()), written


def test_quadrants_in_either_language(diary):
    for quadrant, names in {
        Quadrant.DO: ("重要紧急", "紧急重要", "Urgent and important", "important/urgent"),
        Quadrant.PLAN: ("重要不紧急", "重要但不紧急", "Important", "Important, not urgent", "not urgent but important"),
        Quadrant.DELEGATE: ("紧急不重要", "不重要紧急", "urgent", "Urgent, not important", "urgent-unimportant"),
        Quadrant.DROP: ("不重要不紧急", "Neither", "not urgent, not important", "neither urgent nor important"),
        Quadrant.NONE: ("未分类", "Uncategorized"),
    }.items():
        for name in names:
            event = only(diary, f"## 2027-01-05\n- [ ] 9:05 | {name} | Audit\n")
            assert (event.quadrant, event.title) == (quadrant, "Audit"), name


def test_titles_that_look_like_something_else_stay_whole(diary):
    for title in (
        "1:1 with Ana",
        "1.4 release",
        "2027 budget",
        "Urgent",
        "3 reviews",
        "Buy milk",
        "[docs](https://a.b)",
    ):
        event = only(diary, f"## 2027-01-05\n- {title}\n")
        assert (event.title, event.time, event.problems) == (title, None, ())


def test_what_each_version_of_the_javascript_plugin_writes(diary):
    diary.write(
        "## 2027-01-05\n"
        "- [X] --:-- | 未分类 | 周会｜产品组 | C:\\temp\n"
        "- [ ] 9:05 | 未分类 | grep a|b\n"
        "- [ ] 9:10 | 未分类 | a \\| b \\\\ c | Location: x\\|y\n"
    )
    assert [(e.title, e.location, e.note, e.done) for e in diary.events] == [
        ("周会｜产品组", "", "C:\\temp", True),
        ("grep a|b", "", "", False),
        ("a | b \\ c", "x|y", "", False),
    ]


@pytest.mark.parametrize(
    ("heading", "cause"),
    [
        ("2027-02-30", "“2027-02-30” is not a real date"),
        ("01/02/2027", "could be 2027-01-02 or 2027-02-01"),
        ("next Friday", "does not say which day"),
        ("1月5日", "does not say which day"),
        ("2027-01-05 Monday", "weekday"),
        ("2027-01-05 ~ 2027-01-07", "two dates"),
        ("0027-01-05", "year"),
        ("Someday", "under no date heading"),
    ],
)
def test_an_unclear_date_is_shown_with_its_line_and_never_joins_the_day_before(diary, heading, cause):
    diary.write(f"## 2027-01-04\n- [ ] 11:00 | 未分类 | Stand-up\n\n## {heading}\n- [ ] 15:00 | 重要紧急 | Audit\n")
    (line,) = [line for line in diary.listing().splitlines() if "Audit" in line]
    assert "date unclear" in line and "Line 5" in line and cause in line
    assert "Audit" not in diary.listing(date="2027-01-04")
    assert "Audit" not in diary.home.tool("memory_read", kind="calendar", date="2027-01-04")
    assert "date unclear] Audit" in diary.home.context()


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("25:00", "not a real time"),
        ("9:75", "not a real time"),
        ("24:00", "either of two days"),
        ("晚上12点", "either of two days"),
        ("3点", "could be 03:00 or 15:00"),
        ("after lunch", "cannot be read as a time"),
        ("15:00 PST", "local time"),
    ],
)
def test_an_unclear_time_keeps_its_day_and_names_the_cause(diary, written, cause):
    event = only(diary, f"## 2027-01-05\n- [ ] {written} | 重要紧急 | Audit\n")
    assert (event.day, event.time, event.title) == (DAY, None, "Audit")
    assert "Line 2" in diary.listing() and cause in diary.listing()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gb18030"])
def test_a_file_saved_on_windows_reads_the_same_and_keeps_its_encoding(diary, encoding):
    text = f"# 日历与日程\r\n\r\n## 2027年1月5日\r\n{LINE}\r\n"
    assert only(diary, text.encode(encoding)).plan == CLEAN
    diary.add("续费域名", time="16:00")
    assert diary.path.read_bytes().decode(encoding).startswith(f"{text}- [ ] 16:00 | 未分类 | 续费域名")


def test_an_item_indented_by_mistake_is_pointed_out(diary):
    diary.write("## 2027-01-05\n- [ ] 9:00 | 未分类 | First\n  - [ ] 15:00 | 重要紧急 | Audit\n")
    assert "is indented" in diary.listing()


def test_reminders_as_people_type_them():
    for expected, texts in {
        (Alarm(minutes=15),): (
            "15 minutes before",
            "提前 15 分钟",
            "提前十五分钟提醒我",
            "15m",
            "15分钟前",
            "提前一刻钟",
        ),
        (Alarm(minutes=30),): ("half an hour before", "提前半小时", "30 min early"),
        (Alarm(minutes=90),): (
            "1.5 hours before",
            "提前1小时30分钟",
            "提前一个半小时",
            "1h 30m",
            "1 hour and 30 minutes before",
        ),
        (Alarm(days=1),): ("1 day before", "提前 1 天", "a day before", "the day before", "前一天", "One day ahead."),
        (Alarm(days=14),): ("2 weeks before", "提前两周", "提前2个星期"),
        (Alarm(days=1, at=time(20)),): ("前一天晚上8点", "the day before at 8pm"),
        (Alarm(at=time(8, 30)),): ("8:30", "at 8:30", "当天 8:30", "on the day at 8:30am"),
        (Alarm(at=time(20), on=date(2027, 1, 4)),): ("2027-01-04 20:00", "2027年1月4日晚上8点"),
        (Alarm(),): ("on time", "准时"),
        (Alarm(days=1), Alarm(minutes=15)): ("1 day before, 15 minutes before", "提前1天、提前15分钟"),
        (): ("", "none", "无", "不提醒"),
    }.items():
        for text in texts:
            assert read_reminder(text) == expected, text
    for text in ("bring an umbrella", "15", "2 months before", "10 minutes after", "999999 days before"):
        with pytest.raises(Refusal, match="cannot be read"):
            read_reminder(text)


def test_days_counted_from_a_wednesday():
    said = date(2027, 1, 27)
    for expected, texts in {
        "2027-01-27": ("today", "今天", "Wednesday"),
        "2027-01-28": ("tomorrow", "by tomorrow", "明天", "明天之前", "28号"),
        "2027-01-29": (
            "the day after tomorrow",
            "后天",
            "Friday",
            "this Friday",
            "周五",
            "本周五",
            "in two days",
            "两天后",
        ),
        "2027-01-31": ("end of the month", "月底前", "周日"),
        "2027-02-01": ("Monday", "next Monday", "下周一", "1号", "the 1st", "Feb 1", "1 February", "二月一日"),
        "2027-02-05": ("next Friday", "Friday next week", "下周五", "下个星期五", "下个月5号"),
        "2027-02-12": ("下下周五",),
        "2027-02-27": ("in a month", "一个月后"),
        "2027-01-20": ("Jan 20",),
        "2027-12-01": ("Dec 1",),
    }.items():
        for text in texts:
            assert str(read_day(text, said)) == expected, text
    for text in ("next week", "soon", "last Friday", "1/2", "下个月30号", "a week from tomorrow", "上周五"):
        with pytest.raises(Refusal):
            read_day(text, said)
