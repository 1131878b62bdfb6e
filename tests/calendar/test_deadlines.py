"""Filing what consolidation found."""

from datetime import datetime

import pytest

from webui.calendar.deadlines import Deadline
from webui.core.errors import Refusal
from webui.store.entry import AUTOMATIC, PERSON, Actor, Author
from webui.tools.erasing import erase


def file(diary, title, said="2027-01-04 09:58", author=AUTOMATIC, **fields):
    return diary.calendar.file(Deadline(title, datetime.fromisoformat(said).astimezone(), **fields), author)


def test_tomorrow_counts_from_when_it_was_said_in_local_time(diary, home):
    home.clock.set("2027-03-05 12:00")
    event = file(diary, "提交报告", "2027-03-02T23:45+00:00", when="明天下午三点", date="2027-03-06")
    assert (str(event.day), event.clock, event.reminder) == ("2027-03-04", "15:00", "提前 1 小时")


def test_the_audit_is_due_next_friday_at_three(diary):
    event = file(diary, "Audit", when="next Friday at three", quote="the audit is due next Friday at three")
    assert (str(event.day), event.clock, event.reminder) == ("2027-01-15", "15:00", "1 hour before")
    assert event.entry.marks.auto and event.entry.quote.startswith("the audit")


def test_the_models_date_counts_only_where_the_words_are_beyond_us(diary):
    assert str(file(diary, "Audit", when="a week from tomorrow", date="2027-01-12").day) == "2027-01-12"
    assert str(file(diary, "Launch", when="tomorrow morning", date="2027-01-12").day) == "2027-01-05"
    with pytest.raises(Refusal, match="cannot be read as a day"):
        file(diary, "Party", when="soon")


@pytest.mark.parametrize(
    ("filed", "found"),
    [
        ({"title": "Security audit due", "time": "15:00"}, {"title": "The audit"}),
        ({"title": "提交季度报告"}, {"title": "季度报告截止", "time": "18:00"}),
        ({"title": "Audit", "time": "15:00"}, {"title": "审计", "time": "15:00"}),
        ({"title": "Submit the audit", "date": "2027-01-08"}, {"title": "Submit audit"}),
    ],
)
def test_what_the_model_filed_by_tool_is_not_filed_again(diary, filed, found):
    diary.add(**{"date": "2027-01-15", **filed})
    assert file(diary, when="next Friday", **found) is None
    assert len(diary.events) == 1


def test_different_deadlines_on_one_day_are_all_filed_once(diary):
    wanted = [("Call Alice", ""), ("Call Bob", ""), ("Release 1.4", ""), ("Release 1.5", "")]
    wanted += [("Stand-up", "9:00"), ("Stand-up", "17:00")]
    for title, time in wanted * 2:
        file(diary, title, when="tomorrow", time=time)
    assert len(diary.events) == len(wanted)


def test_what_the_user_ticked_moved_or_removed_does_not_come_back(diary, home):
    ids = [diary.add(title) for title in ("Audit", "Dentist", "Taxes")]
    diary.calendar.complete(ids[0], PERSON)
    home.tool("calendar_add", id=ids[1], date="2027-02-01")
    diary.calendar.remove(ids[2], PERSON)
    for title in ("Audit", "Dentist", "Taxes"):
        assert file(diary, title, when="tomorrow") is None, title


def test_what_the_user_erased_does_not_come_back(diary, home):
    said = {"when": "tomorrow", "quote": "I see the divorce lawyer tomorrow"}
    erase(home.memory, [file(diary, "Meet the divorce lawyer", **said).entry])
    assert file(diary, "Lawyer appointment", **said) is None


def test_trust_follows_origin(diary, home):
    exposed = Author(Actor.AUTOMATIC, "s", exposed=True)
    assert file(diary, "Sale ends", when="tomorrow", author=exposed).entry.marks.outside
    assert not file(diary, "Audit", when="tomorrow", author=exposed, quote="audit tomorrow").entry.marks.outside
    home.configure(reviewAutomatic=True)
    file(diary, "Taxes", when="tomorrow")
    assert "Taxes" in diary.text and "Taxes" not in diary.listing()
