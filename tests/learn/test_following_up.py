"""What happens between one day's words and the next day's work."""

from datetime import date

import pytest

from tests.support.learn import add, id_of, log


@pytest.fixture
def release(home, learner):
    home.tool("calendar_add", title="Release 2.0", date="2027-03-05", time="15:00", location="Room 4")
    home.clock.advance(hours=1)


def about_release(quote, **fields):
    return lambda asked: {"changes": [{"type": "calendar", "id": id_of(asked, "Release"), "quote": quote, **fields}]}


def events(home):
    return [
        (str(event.day), event.clock, event.location, event.done)
        for event in home.memory.calendar.sheet().by_id.values()
    ]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"when": "tomorrow"}, ("2027-03-04", "15:00", "Room 4", False)),
        ({"time": "17:30"}, ("2027-03-05", "17:30", "Room 4", False)),
        ({"done": True}, ("2027-03-05", "15:00", "Room 4", True)),
    ],
)
def test_a_deadline_moves_or_ends_when_the_user_says_so(home, learner, release, fields, expected):
    learner.talk("The release has changed.")
    learner.work(about_release("release has changed", **fields))
    assert events(home) == [expected]


@pytest.mark.parametrize("case", ["assistant", "page", "review", "moved since"])
def test_nothing_else_moves_a_deadline(home, learner, release, case):
    home.configure(reviewAutomatic=case == "review")
    user = "Read the news." if case in ("assistant", "page") else "The release is tomorrow."
    learner.talk(user, "The release is tomorrow.", calls=[{"name": "web_fetch"}] if case == "page" else [])
    if case == "moved since":
        home.tool("calendar_add", title="Release 2.0", date="2027-03-05", time="15:00", note="Confirmed.")
    learner.work(about_release(user if case == "page" else "release is tomorrow", when="tomorrow"))
    assert events(home) == [("2027-03-05", "15:00", "Room 4", False)] and not learner.status().waiting


@pytest.mark.parametrize("said", ["以后都用 pnpm", "From now on use pnpm.", "Never push to main."])
def test_a_rule_in_a_waiting_turn_briefs_the_next_session_of_that_project_and_provider(home, learner, said):
    for other in ("Never mind, it always fails.", "吃完饭以后再说", "Always use tabs?", said):
        learner.talk(other)
    briefing = home.context("Add lodash.", session="next", provider="local")
    assert said in briefing and briefing.count("\n- [") == 1
    assert not home.context("Add lodash.", session="next", provider="cloud")
    assert not home.context("Add lodash.", cwd="/p/blog", session="next", provider="local")
    home.configure(reviewAutomatic=True)
    assert not home.context("Add lodash.", session="next", provider="local")


@pytest.mark.parametrize("days", [3, 9])
def test_after_a_break_the_last_days_reflection_waits_for_its_evening(home, learner, days):
    home.configure(reflectEnabled=True, autoConsolidateCooldownMinutes=30)
    home.save("Fixed refund rounding.", "memory_log")
    learner.talk("other work", cwd="/p/blog")
    learner.talk("ship it", "Shipped the coupons.")
    learner.work(days=days)
    assert len(learner.model.requests) == 1
    learner.work({"changes": [log("Shipped coupons.", "Shipped the coupons")]}, {"results": ["Both."]}, hours=1)
    assert "Shipped coupons." in learner.model.requests[-1].prompt
    assert home.shelf().reflection(date(2027, 3, 3)).path.exists()


def test_the_assistant_cannot_bring_back_a_disputed_note_and_the_user_can(home, learner):
    home.write(home.shelf().notes, "- Order events go through Kafka. <!-- id=k3f9a2x7qd trust=disputed -->\n")
    again = add("Order events use Kafka.", "order events go through Kafka")
    home.clock.advance(days=1)
    learner.talk("How do orders flow?", "The order events go through Kafka.")
    learner.propose(again)
    assert not learner.current() and "k3f9a2x7qd" not in learner.model.sent
    learner.talk("I checked: order events go through Kafka.")
    learner.propose(again)
    assert learner.current() == ["Order events use Kafka."]


def test_what_the_returning_turn_saves_was_not_written_while_away(home, learner):
    learner.talk("good night")
    home.clock.advance(hours=9)
    back = home.clock.now()
    home.clock.advance(minutes=2)
    learner.talk("remember the port", started=back.timestamp() * 1000)
    assert home.memory.learning.insight.presence.just_ended().ended == back


def test_a_question_does_not_vouch_for_a_pages_answer(learner):
    learner.talk("How does this team do code review?", "It skips it.", calls=[{"name": "web_fetch"}])
    learner.propose(add("This team skips code review.", "this team do code review", kind="rule"))
    assert len(learner.notes()) == 1 and not learner.current()


def test_a_progress_line_is_dated_by_its_last_move(home, learner):
    home.command("progress", "next: Add coupons")
    assert "2027-03-03 next] Add coupons" in home.context()
    home.clock.advance(days=5)
    home.command("progress", "done: Add coupons")
    assert "2027-03-08 completed] Add coupons" in home.context()
