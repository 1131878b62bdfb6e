from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from webui.search.dates import spans

WEDNESDAY = date(2027, 3, 10)


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("昨天做了什么", "2027-03-09", "2027-03-09"),
        ("what did we do yesterday?", "2027-03-09", "2027-03-09"),
        ("前天", "2027-03-08", "2027-03-08"),
        ("last week", "2027-03-01", "2027-03-07"),
        ("上周", "2027-03-01", "2027-03-07"),
        ("上周五", "2027-03-05", "2027-03-05"),
        ("last Monday", "2027-03-08", "2027-03-08"),
        ("on Friday", "2027-03-05", "2027-03-05"),
        ("上个月", "2027-02-01", "2027-02-28"),
        ("three days ago", "2027-03-07", "2027-03-07"),
        ("三天前", "2027-03-07", "2027-03-07"),
        ("the past 7 days", "2027-03-03", "2027-03-10"),
        ("2026-12-24", "2026-12-24", "2026-12-24"),
        ("2026年5月3日", "2026-05-03", "2026-05-03"),
        ("十二月二十四号", "2026-12-24", "2026-12-24"),
        ("on 3 May, 2026", "2026-05-03", "2026-05-03"),
        ("in June", "2026-06-01", "2026-06-30"),
        ("2月底", "2027-02-21", "2027-02-28"),
        ("去年", "2026-01-01", "2026-12-31"),
    ],
)
def test_a_named_time_becomes_its_days(text, first, last):
    (span,), _ = spans(text, WEDNESDAY)
    assert (str(span.first), str(span.last)) == (first, last)


@pytest.mark.parametrize(
    "text", ["2026-07-02 10:14:07 ERROR", "date.today()", "you may march on", "2026-13-45", "port 2026", "这个周期"]
)
def test_what_only_looks_like_a_time_is_left_alone(text):
    assert spans(text, WEDNESDAY) == ([], text)


@given(
    st.lists(
        st.sampled_from([*"0123456789 -年月日号天周前上下个十二几", "ago", "last ", "feb", " years ", "0000", "999"])
    )
)
def test_any_mix_of_date_words_gives_ordered_spans(parts):
    assert all(span.first <= span.last for span in spans("".join(parts), WEDNESDAY)[0])
