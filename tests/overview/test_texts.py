"""Greetings, summaries and the map's topics, through the page's HTML."""

import json

import pytest

from tests.support.home import eventually
from tests.support.overview_model import headings, id_of, summaries
from webui.host.model import ModelFault
from webui.store import revising
from webui.store.entry import PERSON, Trust
from webui.tools.erasing import erase

DIGEST = "Plain digest, without a model"


def click(home, part):
    response = home.client.http.post("overview/refresh", params={"cwd": "/p/shop", "part": part})
    home.memory.learning.background.finish()
    return response


def test_with_no_model_the_page_names_the_days_work_and_says_that_it_is_a_digest(log, shown):
    log("Checkout", "Fixed the total.")
    log("Refunds", "Found the double refund.", "Keyed refunds by event id.")
    page = shown()
    assert "Today has been about Refunds and Checkout." in page
    assert DIGEST in page and "Written " not in page and "Write again" not in page


def test_each_of_the_five_periods_is_greeted_once(home, model, log, shown):
    home.configure(awayMinutes=1000)
    home.clock.set("2027-03-03T07:40")
    log("Refunds", "Found the double refund.")
    hellos = {
        "08:00": "早上好",
        "09:00": "上午好",
        "12:00": "中午好",
        "14:00": "下午好",
        "18:00": "晚上好",
        "23:50": "晚上好",
    }
    for time, hello in hellos.items():
        home.clock.set(f"2027-03-03T{time}")
        page = shown(lang="zh")
        assert hello in page and "A greeting by the model." in page
    assert len(model.of("greeting")) == 5
    assert all("Simplified Chinese" in request.system for _, request in model.requests)


def test_a_new_period_is_greeted_at_once_and_its_success_clears_the_last_failure(home, model, log, shown):
    home.configure(awayMinutes=1000)
    log("Refunds", "Found the double refund.")
    for time, reply in (("11:58", {"greeting": "Forenoon."}), ("12:01", "junk"), ("14:00", {"greeting": "Later."})):
        home.clock.set(f"2027-03-03T{time}")
        model.replies["greeting"] = reply
        assert ("could not be read" in shown()) is (reply == "junk")
    assert home.memory.learning.status().error is None


def test_one_call_summarises_every_period_and_a_restart_keeps_it(home, model, log, shown):
    for moment in ("02T15:00", "03T10:00", "03T15:00", "04T01:00"):
        home.clock.set(f"2027-03-{moment}")
        log("Work", f"Worked at {moment}.")
    assert shown().count("A summary by the model.") == 4
    home.restart()
    assert shown().count("A summary by the model.") == 4
    (request,) = model.of("summaries")
    assert headings(request) == ["2027-03-03-night", "2027-03-03-afternoon", "2027-03-03-forenoon", "2027-03-02-day"]


def test_the_page_does_not_wait_for_the_model(home, model, log):
    log("Refunds", "Found the double refund.")
    model.free.clear()
    page = home.client.http.get("", params={"cwd": "/p/shop"}).text
    assert "Found the double refund." in page and "Writing…" in page


def test_a_new_line_shows_at_once_and_is_summarised_an_hour_later(home, model, log, shown):
    log("Refunds", "Found the double refund.")
    shown()
    home.clock.advance(minutes=30)
    log("Checkout", "Fixed the total.")
    page = shown()
    assert "A summary by the model." in page and "Fixed the total." in page and "1 line since" in page
    assert len(model.of("summaries")) == 1
    home.clock.advance(minutes=30)
    assert "1 line since" not in shown()
    assert "Fixed the total." in model.of("summaries")[1].prompt


def test_looking_leaves_a_quarter_of_the_cap_and_a_click_passes_it(home, model, log, shown):
    home.configure(backgroundDailyMax=4)
    for project in "abc":
        log("Work", f"Worked on {project}.", cwd=f"/p/{project}")
        shown(cwd=f"/p/{project}")
    log("Refunds", "Found the double refund.")
    before = len(model.requests)
    assert DIGEST in shown() and len(model.requests) == before <= 4
    for _ in range(3):
        assert click(home, "2027-03-03-forenoon").status_code == 204
    assert "A summary by the model." in shown() and len(model.requests) == before + 3


@pytest.mark.parametrize("reply", ["not JSON", {"periods": {}}, {"periods": 3}, ModelFault("QUOTA", "No credit")])
def test_a_failure_is_shown_beside_the_digest_and_not_tried_again_at_once(home, model, log, shown, reply):
    model.replies["summaries"] = reply
    log("Refunds", "Found the double refund.")
    page = shown()
    assert "Found the double refund." in page and ("No credit" in page or "could not be read" in page)
    assert len(model.of("summaries")) == 1
    model.replies["summaries"] = summaries("Now it works.")
    home.clock.advance(minutes=6)
    page = shown()
    assert "Now it works." in page and "No credit" not in page and "could not be read" not in page


def test_a_bad_summary_does_not_sink_the_good_one(home, model, log, shown):
    log("Refunds", "Found the double refund.")
    home.clock.advance(hours=5)
    log("Checkout", "Fixed the total.")
    good = {"summary": "The good one.", "works": [{"title": "Work", "points": ["Point."]}]}
    model.replies["summaries"] = {"periods": {"2027-03-03-forenoon": good, "2027-03-03-afternoon": {"summary": ""}}}
    page = shown()
    assert "The good one." in page and "Fixed the total." in page


def test_only_screened_entries_reach_the_model(home, model, log, shown):
    home.write(
        home.shelf().log(home.store.today()),
        "- 09:00 The test database is db1, password is Fake-123-abc\n"
        "- 09:01 A held line <!-- id=aaaaaaaaaa trust=held -->\n"
        "- 09:02 A disputed line <!-- id=bbbbbbbbbb trust=disputed -->\n"
        "## Credentials\n- A hidden line\n",
    )
    page = shown() + shown("overview/map")
    assert "A summary by the model." in page
    assert {kind for kind, _ in model.requests} == {"greeting", "summaries", "map"}
    for _, request in model.requests:
        assert "db1" in request.prompt
        assert not any(words in request.prompt for words in ("Fake-123", "A held", "A disputed", "A hidden"))


def test_a_project_that_is_switched_off_reaches_no_model(home, model, log, shown):
    log("Refunds", "Found the double refund.")
    log("Writing", "Drafted a post.", cwd="/p/blog")
    home.configure(disabledProjects=["/p/shop"], autoSummaryTimes=["10:00"])
    shown(), shown("overview/map"), shown("overview/map", cwd="/p/blog")
    home.memory.learning.background.round()
    assert click(home, "greeting").status_code == 400
    assert model.requests and not any("refund" in request.prompt for _, request in model.requests)


def test_the_outside_label_carries_into_all_that_is_written(model, log, shown):
    log("Shipping", "The carrier changes its labels in March.", exposed=True)
    page = shown() + shown("overview/map")
    for text in ("A greeting", "A summary", "A point", "A detail"):
        after = page.partition(f"{text} by the model.")[2].removeprefix("</span>")
        assert after.startswith(' <span class="chip warn"')


@pytest.mark.parametrize("change", ["forget", "dispute", "reword"])
def test_what_was_written_from_a_line_goes_when_the_line_does(home, model, log, shown, change):
    line = log("Refunds", "Found the double refund.")
    log("Refunds", "Wrote to support.")
    model.replies["map"] = {"topics": [{"label": "Topic by the model", "detail": "More.", "entries": [line.id]}]}
    assert "Topic by the model" in shown("overview/map") and "summary by the model" in shown()
    if change == "forget":
        revising.forget(home.store, [line], PERSON)
    elif change == "dispute":
        revising.mark(home.store, [line], PERSON, trust=Trust.DISPUTED)
    else:
        revising.reword(home.store, line, "It was no double refund.", PERSON)
    assert "by the model" not in shown() + shown("overview/map")


def files_holding(home, words):
    return [path for path in home.dsh.rglob("*") if path.is_file() and words.encode() in path.read_bytes()]


def test_erasing_clears_even_a_paraphrase_from_the_disk(home, model, log, shown):
    line = log("People", "Dana is leaving the company in April.")
    model.replies["summaries"] = summaries("A colleague resigns this spring.")
    assert "resigns" in shown() and files_holding(home, "resigns")
    erase(home.memory, [line])
    assert files_holding(home, "resigns") == []


def test_a_reply_that_arrives_after_an_erasure_is_not_kept(home, model, log):
    line = log("People", "Dana is leaving the company in April.")
    model.replies["summaries"] = summaries("A colleague resigns this spring.")
    model.free.clear()
    home.client.http.get("", params={"cwd": "/p/shop"})
    eventually(lambda: model.of("summaries"))
    erase(home.memory, [line])
    model.free.set()
    home.memory.learning.background.finish()
    assert files_holding(home, "resigns") == []


def earlier_caches(home):
    folder, at = home.shelf().folder, home.clock.now().timestamp() * 1000
    summary = {
        "summary": "上午把订单导出理顺了。",
        "works": [{"title": "导出", "points": ["改为流式 CSV 导出"]}],
        "generatedAt": at,
    }
    caches = {"summaries/2027-03-03-上午.json": summary, "greetings/2027-03-03.json": {"forenoon": "导出已经搞定了。"}}
    for name, value in caches.items():
        home.write(folder / name, json.dumps(value, ensure_ascii=False, indent=2))
    return [folder / name for name in caches]


def test_the_javascript_plugins_caches_open_in_place_and_cost_no_call(home, model, log, shown):
    log("导出", "改为流式 CSV 导出")
    paths = earlier_caches(home)
    before = [path.read_bytes() for path in paths]
    page = shown(lang="zh")
    assert "上午把订单导出理顺了。" in page and "导出已经搞定了。" in page and "生成于 10:00" in page
    assert model.requests == [] and [path.read_bytes() for path in paths] == before
    assert "导出已经搞定了。" not in shown(lang="en")


@pytest.mark.parametrize("content", ["", "{", "[]", '{"summary": "x", "generatedAt": 1e99}', b"\x00\xff"])
def test_a_damaged_earlier_cache_gives_the_digest(home, log, shown, content):
    log("导出", "改为流式 CSV 导出")
    for path in earlier_caches(home):
        home.write(path, content)
    assert "今天主要在做导出。" in shown(lang="zh")


def test_erasing_removes_an_earlier_cache_that_repeats_the_text(home, log, shown):
    line = log("导出", "改为流式 CSV 导出")
    log("导出", "内存降到 60 MB")
    summary, greeting = earlier_caches(home)
    erase(home.memory, [line])
    assert not summary.exists() and greeting.exists()
    assert "流式" not in shown(lang="zh")


def test_summaries_are_written_at_the_set_times_in_the_readers_language(home, model, log, shown):
    shown(lang="zh")
    home.configure(autoSummaryTimes=["12:00", "0:30"], reflectEnabled=False)
    log("Refunds", "Found the double refund.")
    log("Writing", "Drafted a post.", cwd="/p/blog")
    counts = []
    for moment in ("03T11:59", "03T12:20", "03T19:00", "04T00:29", "04T00:31", "04T00:32"):
        home.clock.set(f"2027-03-{moment}")
        if moment == "03T19:00":
            log("Checkout", "Fixed the total.")
        home.memory.learning.background.round()
        counts.append(len(model.of("summaries")))
    assert counts == [0, 2, 2, 2, 3, 3]
    assert shown(lang="zh").count("A summary by the model.") == 2 and len(model.of("summaries")) == 3


def present(home):
    return home.client.http.post("overview/presence").json()["mark"]


def test_coming_back_marks_the_sidebar_until_the_welcome_is_seen(home, log, shown):
    log("Refunds", "Found the double refund.")
    assert not present(home)
    home.clock.advance(minutes=59)
    assert not present(home) and "Welcome back" not in shown()
    home.clock.advance(minutes=30)
    log("Checkout", "Fixed the total.")
    home.clock.advance(minutes=90)
    assert present(home) and present(home)
    page = shown()
    meanwhile = page.partition('id="meanwhile"')[2].partition("</section>")[0]
    assert "Welcome back" in page and "2 hours ago" in page
    assert "Fixed the total." in meanwhile and "double refund" not in meanwhile
    assert not present(home)
    home.clock.advance(minutes=25)
    assert "Welcome back" not in shown()


def test_with_the_popup_off_the_welcome_shows_and_marks_nothing(home, model, log, shown):
    home.configure(autoPopupEnabled=False, awayMinutes=5)
    log("Refunds", "Found the double refund.")
    present(home)
    home.clock.advance(minutes=7)
    assert not present(home) and "Welcome back" in shown()
    assert "back after 7 minutes" in model.of("greeting")[0].system


def test_with_no_model_the_map_joins_projects_by_headings_and_shared_words(home, log, shown):
    log("Postgres", "Added a replica.")
    log("postgres", "Wrote about trigrams.", cwd="/p/blog")
    home.write(home.shelf("/p/看板").log(home.store.today()), "- 09:00 留存查询太慢\n- 09:10 留存改用视图\n")
    page = shown("overview/map")
    assert page.count('class="shared"') == 1 and ">Postgres</text>" in page and ">留存</text>" in page
    assert DIGEST in page


def test_the_map_drops_topics_and_links_that_cite_nothing_given(model, log, shown):
    log("Gateway", "Moved behind the gateway.")
    log("Hosting", "Served by the shop.", cwd="/p/blog")

    def reply(request):
        shop, blog = id_of(request, "gateway"), id_of(request, "Served")
        topics = [("Real", [shop, "zzzzzzzzzz"]), ("Invented", ["zzzzzzzzzz"])]
        return {
            "topics": [*({"label": label, "detail": "Detail.", "entries": ids} for label, ids in topics), 7],
            "links": [{"label": "made up", "entries": [shop, "x"]}, {"label": "one host", "entries": [shop, blog]}],
        }

    model.replies["map"] = reply
    page = shown("overview/map")
    assert ">Real</text>" in page and "shop and blog: one host" in page and ">Hosting</text>" in page
    assert "Invented" not in page and "made up" not in page and len(model.requests) == 1
