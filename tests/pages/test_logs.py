"""The Logs panel, in Chromium."""

from datetime import date, timedelta

import pytest

from tests.support.frame import check, choose, expect, row
from webui.pages import logs_days
from webui.store.entry import AUTOMATIC, Draft, Marks
from webui.store.saving import save

TODAY = date(2027, 3, 10)


@pytest.fixture(autouse=True)
def afternoon(home):
    home.clock.set(f"{TODAY}T15:00")


def log(home, back, *texts, archived=False):
    home.write(home.shelf().log(TODAY - timedelta(back), archived=archived), "".join(f"- {text}\n" for text in texts))


def test_a_line_is_added_edited_and_deleted(home, visit):
    page = visit("logs")
    expect(page.get_by_text("No work logged yet")).to_be_visible()
    page.get_by_label("New log line").fill("Fixed the refund bug.")
    page.get_by_label("Topic").fill("Refunds")
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.locator(".topic", has_text="refund bug").locator("h3")).to_have_text("Refunds")
    choose(page, "refund bug", "Edit")
    page.get_by_label("Text of the entry").fill("Fixed the double refund.")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(row(page, "double refund")).to_be_focused()
    (line,) = home.store.read(home.shelf().log(TODAY))
    assert (line.text, line.topic, line.time) == ("Fixed the double refund.", "Refunds", "15:00")
    choose(page, "double refund", "Delete")
    expect(page.get_by_text("No work logged yet")).to_be_visible()
    page.get_by_role("button", name="Undo").click()
    expect(row(page, "double refund")).to_be_visible()


def test_topics_are_grouped_and_lines_marked(home, visit):
    for topic, text, marks in (
        ("Search", "Added the index.", Marks()),
        ("Billing", "Read the provider's page.", Marks(outside=True)),
        ("Search", "Tuned the ranking.", Marks()),
    ):
        home.clock.advance(minutes=10)
        save(home.store, home.shelf().log(TODAY), [Draft(text, marks, topic=topic)], AUTOMATIC)
    page = visit("logs")
    expect(page.locator(".topic h3")).to_have_text(["Search", "Billing"])
    expect(page.locator(".topic").first.locator(".prose")).to_have_text(["Added the index.", "Tuned the ranking."])
    expect(row(page, "ranking")).to_contain_text("Automatic")
    expect(row(page, "provider").locator(".chip")).to_have_text("Outside")


def test_the_heat_map_and_the_date_field_lead_to_archived_days(home, visit):
    log(home, 0, "Today's work.")
    log(home, 40, "Archived one.", "Archived two.", archived=True)
    page = visit("logs")
    expect(page.locator("#activity")).to_contain_text("3 lines on 2 days")
    page.get_by_title("Jan 29 · 2 lines").click()
    expect(page.locator(".day")).to_have_count(1)
    expect(page.locator(".day .chip")).to_have_text("Archived")
    check(page, "logs-archive")
    page.get_by_label("Go to a day").fill("2027-02-14")
    expect(page.get_by_text("Nothing was logged on Feb 14.")).to_be_visible()
    page.get_by_label("New log line").fill("Remembered later.")
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.locator("#day-2027-02-14")).to_contain_text("Remembered later.")


def test_a_very_long_day_is_paged_and_a_link_finds_its_line(home, visit):
    log(home, 3, *(f"Step {number} of the migration." for number in range(120)))
    first = home.store.read(home.shelf().log(TODAY - timedelta(3)))[0]
    page = visit("open", id=first.id)
    expect(page.locator("[data-pointed]")).to_contain_text("Step 0 ")
    expect(page.locator("[data-pointed]")).to_be_in_viewport()
    expect(page.get_by_text("Page 3 of 3")).to_be_visible()


def test_walking_back_and_forth_misses_no_day(home):
    for back in range(40):
        log(home, back * 2, *(f"Line {number}." for number in range(back * 7 % 23 + 1)), archived=back > 25)
    workspace, every = home.store.workspaces.resolve("/p/shop"), {TODAY - timedelta(back * 2) for back in range(40)}
    screen = logs_days.screen(home.store, workspace, None)
    for way in ("older", "newer"):
        seen = {day.day for day in screen.days}
        while start := getattr(screen, way):
            screen = logs_days.screen(home.store, workspace, start)
            seen |= {day.day for day in screen.days}
        assert seen == every


@pytest.mark.parametrize("day", ["2027-02-30", "../x", "0001-01-01", "9999-12-31"])
def test_a_day_that_is_none_is_refused(home, day):
    shown = home.client.http.get("logs", params={"cwd": "/p/shop", "day": day})
    assert (shown.status_code, "is not a date" in shown.text) == (400, True)
