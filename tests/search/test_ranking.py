from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from webui.search.query import Query
from webui.store.entry import Kind, Layer

FILLER = ["Tidied the changelog.", "整理了目录结构。", "Met the design team.", "Bumped the linter."]


def log(home, day, *lines, cwd="/p/shop"):
    home.write(home.shelf(cwd).log(date.fromisoformat(day)), "".join(f"- {line}\n" for line in lines))


def texts(home, text, **filters):
    query = Query(text, home.store.today(), (home.shelf().name,), **filters)
    return [hit.entry.text for hit in home.memory.index.search(query)]


@pytest.mark.parametrize(
    ("entry", "query"),
    [
        ("周四用pnpm发布支付网关", "网关"),
        ("周四用pnpm发布支付网关", "支付网关"),
        ("周四用pnpm发布支付网关", "pnpm"),
        ("这把锁不能重入", "锁"),
        ("Refunds were retried twice.", "retrying a refund"),
        ("out_trade_no must be unique", "outTradeNo"),
        ("Flags live in src/flags/registry.ts", "flags\\registry"),
        ("Certificates expire every 90 days.", "证书什么时候过期"),
        ("回滚用 helm。", "how do I roll back?"),
        ("Резервная копия делается ночью", "копия"),
        (
            "KeyError: 'tenant' means the middleware order is wrong.",
            "Traceback (most recent call last):\n  File \"app/changelog.py\", line 3, in linter\nKeyError: 'tenant'",
        ),
    ],
)
def test_the_entry_comes_first(home, entry, query):
    log(home, "2026-05-01", *FILLER)
    log(home, "2026-04-01", entry)
    assert home.search(query)[0] == entry


def test_search_keys_find_an_entry_that_has_none_of_the_words(home):
    home.save("Use the blue one.", keys=["kumquat", "金桔"])
    assert home.search("kumquat") == home.search("金桔") == ["Use the blue one."]


@pytest.mark.parametrize("query", ["昨天做了什么", "what did we do yesterday?", "2027-03-09", "3月9号"])
def test_a_day_alone_finds_that_days_work(home, query):
    home.clock.set("2027-03-10 15:00")
    log(home, "2027-03-09", "Moved billing to the new queue.")
    log(home, "2027-02-01", *FILLER)
    log(home, "2027-03-10", "Renamed the workers.")
    assert home.search(query)[0] == "Moved billing to the new queue."


def test_a_date_without_a_year_reaches_back_to_the_year_that_has_entries(home):
    home.clock.set("2027-03-10 15:00")
    log(home, "2024-02-12", "The cluster went down.")
    assert home.search("what happened on 12 February?") == ["The cluster went down."]


def test_a_date_chooses_among_entries_with_the_same_words(home):
    home.clock.set("2027-03-10 15:00")
    for month in (1, 2, 3):
        log(home, f"2027-0{month}-03", f"Released build {month}00.")
    assert home.search("the release last month")[0] == "Released build 200."


def test_the_next_line_of_a_log_is_found_with_the_one_that_matches(home):
    log(home, "2026-05-01", "Looked into the slow invoice export.", "It was a missing covering idx.")
    log(home, "2026-05-02", *FILLER)
    assert "It was a missing covering idx." in home.search("why was the invoice export slow?")
    assert home.search("invoice") == ["Looked into the slow invoice export."]


def test_a_note_is_never_found_for_the_note_beside_it(home):
    home.save("Refunds need a second approver.")
    home.save("Icons are drawn at 24 px.")
    assert home.search("who approves refunds for customers?") == ["Refunds need a second approver."]


def test_the_current_entry_stands_ahead_of_the_one_it_replaced_even_without_the_word(home):
    first = home.save("We install with npm.")
    second = home.save("We moved to yarn.", replaces=first)
    home.save("Everything is on bun now.", replaces=second)
    assert home.search("npm") == ["Everything is on bun now.", "We install with npm."]
    recalled = home.memory.index.recall(Query("do we install with npm?", home.store.today(), (home.shelf().name,)))
    assert [hit.entry.text for hit in recalled] == ["Everything is on bun now."]


def test_the_retired_copy_of_a_doubled_id_wins(home):
    home.write(
        home.shelf().notes,
        "- Ship on Fridays. <!-- id=aaaaaaaaaa trust=candidate -->\n"
        "- Ship on Fridays. <!-- id=aaaaaaaaaa trust=disputed -->\n",
    )
    assert home.search("ship fridays") == []


def test_another_projects_words_do_not_change_this_ones_ranking(home):
    log(home, "2026-05-01", "The walrus is asleep.")
    for day in (2, 3, 4):
        log(home, f"2026-05-0{day}", f"The otter is awake {day}.")
    log(home, "2026-05-01", *(f"walrus {number}" for number in range(300)), cwd="/p/zoo")
    assert home.search("walrus otter", scope="project")[0] == "The walrus is asleep."


def test_searching_everywhere_prefers_this_project_but_not_to_a_far_better_match(home):
    log(home, "2026-05-01", "Deploys use port 8443.")
    log(home, "2026-05-02", "Deploys use port 9000.", "Ansible vault rotates the port of kumquat.", cwd="/p/blog")
    assert home.search("deploy port")[0] == "Deploys use port 8443."
    assert home.search("ansible kumquat port")[0] == "Ansible vault rotates the port of kumquat."


def test_filters_hold_for_every_hit(home):
    home.save("Chose Postgres for billing.", kind="decision")
    log(home, "2026-05-01", "Tuned Postgres.")
    log(home, "2026-06-01", "Upgraded Postgres.")
    assert texts(home, "postgres", kinds=(Kind.DECISION,)) == ["Chose Postgres for billing."]
    assert texts(home, "postgres", layers=(Layer.LOG,), since=date(2026, 5, 2)) == ["Upgraded Postgres."]
    assert texts(home, "", until=date(2026, 5, 31)) == ["Tuned Postgres."]


def test_a_hit_names_the_words_that_matched_as_the_entry_spells_them(home):
    home.save("Deploying 支付网关 needs approval.")
    (hit,) = home.memory.index.search(Query("deploy 支付网关", home.store.today()))
    assert hit.matched == ("Deploying", "支付网关")


def test_the_question_at_the_end_of_a_long_paste_is_heard(home):
    log(home, "2026-05-01", "Kumquat jobs run on the ferret cluster.")
    log(home, "2026-05-02", *FILLER)
    paste = "\n".join(f"row{number} value{number} 第{number}行内容" for number in range(3000))
    assert texts(home, f"{paste}\nwhere do kumquat jobs run?")[0] == "Kumquat jobs run on the ferret cluster."


def test_a_half_typed_word_is_completed(home):
    log(home, "2026-05-01", "Deployment of Postgres.", "Postgres again.", "Postgrest too.")
    complete = home.memory.index.complete
    assert complete("Postg") == ["postgr", "postgrest"]
    assert complete("deploym") == ["deploy"]
    assert complete("postgres") == complete("zzz") == complete("") == complete("网") == []


def test_a_listing_pages_newest_first_and_the_counts_agree(home):
    log(home, "2026-05-01", "one", "two")
    log(home, "2026-05-03", "three")
    index, shelves = home.memory.index, (home.shelf().name,)
    pages = [index.listing(Query("", home.store.today(), shelves, limit=2), offset) for offset in (0, 2, 4)]
    assert [[entry.text for entry in page.entries] for page in pages] == [["three", "two"], ["one"], []]
    assert pages[0].total == index.sizes()[shelves[0]] == 3
    assert index.counts(shelves, Layer.LOG) == {date(2026, 5, 1): 2, date(2026, 5, 3): 1}


ODD = [
    "AND",
    "title:(",
    '"',
    "*",
    "\\",
    "\0",
    "\ud800",
    "0001年1月1日",
    "9999年12月31日",
    "999 years ago",
    "x" * 300,
    "=1.0",
]


@settings(max_examples=150)
@given(st.lists(st.text(max_size=20) | st.sampled_from(ODD), max_size=5).map(" ".join))
def test_any_text_is_a_valid_query_and_never_costs_the_index(home, text):
    if not home.shelf().notes.path.exists():
        home.save("Kumquat is the codename.")
    before = sorted((home.paths.data / "index").glob("*-*")) if home.memory.index.sizes() else None
    query = Query(f"{text}\nkumquat", home.store.today())
    assert [hit.entry.text for hit in home.memory.index.search(query)] == ["Kumquat is the codename."]
    assert len(home.memory.index.recall(query)) <= 1
    assert sorted((home.paths.data / "index").glob("*-*")) == before
