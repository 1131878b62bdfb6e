"""Caps, cooldowns, retries and leases."""

import re
import threading
from contextlib import closing
from datetime import timedelta

import pytest

from tests.support.home import eventually
from tests.support.learn import NOTHING, add
from webui.host.model import CONTEXT_TOO_LONG, ModelFault, ModelReply
from webui.learn.asking import Ask
from webui.learn.jobs import LEASE, Deferred
from webui.tools.memory import Memory


def prose(chars, seed):
    return " ".join(f"part{(seed * 31 + n * 7) % 997}" for n in range(chars))[:chars]


@pytest.mark.parametrize(("start", "users_chars"), [("09:00", 1000), ("09:00", 3900), ("15:30", 2000)])
def test_sixty_long_turns_in_three_projects_reach_the_model_in_eight_calls_by_morning(
    home, learner, start, users_chars
):
    home.configure(autoConsolidateMinChars=240, autoConsolidateCooldownMinutes=30)
    home.clock.set(f"2027-03-03T{start}")
    for n in range(60):
        user = f"<{n}< {prose(users_chars, n)} >{n}>"
        learner.talk(user, prose(4000 - len(user), n), cwd=f"/p/project{n % 3}", session=f"s{n % 3}")
        learner.work(minutes=8)
    while home.store.today().day == 3 and learner.status().waiting:
        learner.work(minutes=10)
    sent = learner.model.sent
    assert [n for n in range(60) if f"<{n}<" not in sent or f">{n}>" not in sent] == []
    assert len(learner.model.requests) <= 8 and home.store.today().day == 3
    assert all(len({int(n) % 3 for n in re.findall(r"<(\d+)<", each.prompt)}) == 1 for each in learner.model.requests)


def test_the_assistant_is_shortened_before_the_user(learner):
    said = [prose(3000, n) for n in range(15)]
    for user in said:
        learner.talk(user, prose(9000, 1))
    learner.work()
    assert len(learner.model.requests) == 1 and len(learner.model.sent) < 65_000
    assert all(user.strip() in learner.model.sent for user in said)


def test_a_decision_in_the_middle_of_a_huge_paste_reaches_the_model(learner):
    learner.talk(f"{prose(200_000, 1)}\nWe decided on Kafka.\n{prose(200_000, 2)}")
    learner.work()
    assert "We decided on Kafka." in learner.model.sent and len(learner.model.sent) < 65_000


def test_a_short_rule_waits_for_more_and_is_not_lost(home, learner):
    home.configure(autoConsolidateMinChars=240)
    learner.talk("以后都用 pnpm", "好的")
    learner.talk("以后都用 uv", "好的", cwd="/p/blog")
    learner.work(hours=2)
    assert not learner.model.requests
    learner.talk(prose(300, 1))
    learner.work()
    assert "pnpm" in learner.model.sent and "uv" not in learner.model.sent
    learner.work(days=1)
    assert "以后都用 uv" in learner.model.sent


@pytest.mark.parametrize(("start", "minutes"), [("09:00", 30), ("23:00", 60)])
def test_the_cooldown_is_shared_by_projects_and_doubles_at_night(home, learner, start, minutes):
    home.configure(autoConsolidateCooldownMinutes=30)
    home.clock.set(f"2027-03-03T{start}")
    learner.talk("first thing")
    learner.talk("second thing", cwd="/p/blog")
    learner.work()
    learner.work(minutes=minutes - 1)
    assert "first thing" in learner.model.sent and "second thing" not in learner.model.sent
    learner.work(minutes=1)
    assert "second thing" in learner.model.sent


def test_a_failure_backs_off_from_five_minutes(home, learner):
    home.configure(autoConsolidateCooldownMinutes=30)
    learner.model.otherwise = ModelFault("SERVER", "upstream broke")
    learner.talk("We deploy through 8443.")
    calls = []
    for minute in range(40):
        before = len(learner.model.requests)
        learner.work(minutes=1)
        calls += [minute] * (len(learner.model.requests) - before)
    assert calls == [0, 5, 15, 35]
    assert "upstream broke" in home.command("memories") and learner.status().consolidation.failed == 4


def test_a_provider_without_a_key_costs_no_call_and_holds_up_no_other(home, learner):
    home.configure(autoConsolidateCooldownMinutes=30)
    learner.talk("first thing", provider="keyless")
    learner.talk("second thing")
    learner.work(ModelFault("MISSING_CREDENTIAL"), NOTHING)
    assert (learner.status().calls, learner.status().waiting) == (1, 1) and learner.status().error


def test_an_over_long_batch_is_split_and_every_turn_arrives(home, learner):
    heard = []

    def small(request):
        if len(request.prompt) > 9000:
            return ModelFault(CONTEXT_TOO_LONG)
        heard.extend(map(int, re.findall(r"<(\d+)<", request.prompt)))
        return NOTHING

    home.configure(autoConsolidateDailyMax=20)
    learner.model.otherwise = small
    for n in range(8):
        learner.talk(f"<{n}< {prose(3000, n)}")
    for _ in range(8):
        learner.work(minutes=20)
    assert heard == list(range(8))


def test_a_turn_that_always_breaks_the_reply_is_set_aside_until_a_rescan(home, learner):
    home.configure(autoConsolidateDailyMax=20)
    learner.model.otherwise = lambda request: ModelReply("{", True) if "jinx" in request.prompt else NOTHING
    learner.talk(f"jinx {prose(2000, 1)}")
    learner.talk(f"plain {prose(2000, 2)}")
    for _ in range(6):
        learner.work(hours=2)
    assert (learner.status().waiting, learner.status().set_aside, learner.status().last.turns) == (0, 1, 1)
    home.command("memories", "rescan", provider="local")
    assert learner.status().waiting == 1


def test_a_backlog_is_shown_worked_oldest_first_and_left_after_fourteen_days(home, learner):
    home.configure(autoConsolidateDailyMax=1)
    for name in ("ancient", "older", "newer"):
        learner.talk(f"{name} work", cwd=f"/p/{name}")
        home.clock.advance(days=5)
    assert learner.status().backlog == 3 and "Backlog" in home.command("memories", cwd="/p/older")
    learner.work()
    assert re.findall(r"(\w+) work", learner.model.sent) == ["older"]
    assert (learner.status().waiting, learner.status().expired) == (1, 1)


def test_a_stalled_hosts_job_is_taken_over_and_its_late_reply_dropped(home, learner):
    learner.talk("We deploy through 8443.")
    with closing(Memory(home.paths, home.clock, learner.model)) as other:

        def asleep(request):
            home.clock.advance(seconds=(LEASE + timedelta(seconds=1)).total_seconds())
            other.learning.background.round()
            return {"changes": [add("Late wording about 8443.", "through 8443")]}

        learner.work(asleep, {"changes": [add("Deploys use 8443.", "through 8443")]})
    assert learner.current() == ["Deploys use 8443."]


def test_stopping_during_a_call_loses_nothing(home, learner):
    gate = threading.Event()
    learner.model.replies.append(lambda request: gate.wait(30) and NOTHING)
    learner.talk("We deploy through 8443.")
    thread = threading.Thread(target=home.memory.learning.background.round)
    thread.start()
    eventually(lambda: learner.model.requests)
    home.restart()
    learner.propose(add("Deploys use 8443.", "through 8443"))
    gate.set()
    thread.join()
    assert learner.current() == ["Deploys use 8443."]


def test_a_click_passes_the_second_cap_which_renews_at_the_day_boundary(home, learner):
    home.configure(backgroundDailyMax=1)
    asker = home.memory.learning.background.asker
    asker.text(Ask("system", "one"))
    with pytest.raises(Deferred, match="used up"):
        asker.text(Ask("system", "two"))
    asker.text(Ask("system", "three", clicked=True))
    home.clock.set("2027-03-04T07:29")
    assert not asker.may_ask()
    home.clock.set("2027-03-04T07:30")
    assert asker.may_ask()


def test_without_a_model_turns_wait(home, learner):
    home.restart()
    home.model = None
    learner.talk("We deploy through 8443.")
    learner.work()
    assert (learner.status().waiting, learner.status().error, learner.status().calls) == (1, None, 0)
    assert learner.status().heartbeat == home.clock.now()
    home.configure(locale="zh")
    assert "1 轮对话等待中" in home.command("memories")


def test_turns_without_messages_are_a_fault(home, learner):
    for _ in range(5):
        learner.talk("", messages=[])
    learner.work()
    assert "without its messages" in home.command("memories") and not learner.model.requests


def test_our_own_call_reported_as_a_turn_is_not_learned_from(home, learner):
    learner.model.otherwise = lambda request: learner.talk(request.prompt, "ECHOED") or NOTHING
    learner.talk("We deploy through 8443.")
    learner.work()
    learner.work(hours=1)
    assert len(learner.model.requests) == 1 and not learner.holders_of("ECHOED")
