from datetime import date

import pytest

from benchmarks import quality, sets
from webui.search.query import Query


@pytest.fixture
def recalled(home):
    home.clock.set("2026-06-26 15:00")
    days = {}
    for record in sets.records(sets.OWN):
        days.setdefault((record.store, record.date), []).append(f"- {record.text}\n")
    for (store, day), lines in days.items():
        home.write(home.shelf(f"/p/{store}").log(date.fromisoformat(day)), "".join(lines))

    def recall(message, store="fleet-en"):
        query = Query(message, home.store.today(), (home.shelf(f"/p/{store}").name,), limit=3)
        return " ".join(hit.entry.text for hit in home.memory.index.recall(query))

    return recall


def test_a_task_a_name_an_error_and_a_day_each_bring_their_entry(recalled):
    assert "Atlantis" in recalled("Run terraform apply for me.")
    assert "PgBouncer" in recalled("pgbouncer")
    assert "RWMutex" in recalled("fatal error: concurrent map writes\n\ngoroutine 12 [running]:")
    assert "3.4.0" in recalled("What did we do yesterday?")
    assert "3.4.0" in recalled("昨天做了什么")
    assert "SQLCipher" in recalled("把处方存到 SharedPreferences 里", "clinic-zh")


def test_small_talk_and_general_questions_bring_nothing(recalled):
    for message in ("", "ok", "🙂", "Thanks, I read it yesterday.", "Explain the difference between a map and a set."):
        assert recalled(message) == ""
    for message in ("继续", "昨天没睡好，今天先这样", "把这个变量改个名字"):
        assert recalled(message, "clinic-zh") == ""


def test_recall_stays_inside_the_project(recalled):
    assert recalled("Run terraform apply for me.", "clinic-zh") == ""


@pytest.mark.parametrize("message", ["Which port do deploys use?", "部署走哪个端口？", "deploy it"])
def test_a_store_of_one_entry_answers_too(home, message):
    home.save("Deploys go through port 8443.", name="memory_log")
    assert len(home.memory.index.recall(Query(message, home.store.today(), (home.shelf().name,)))) == 1


def test_the_quality_benchmark_keeps_its_level_on_our_own_set():
    figures = {name: float(value) for name, value in quality.measure(sets.OWN, None, None).items()}
    assert figures["**Recall@5**"] >= 80 > 2 * figures["Recall@5, keyword scan"]
    assert figures["Unasked: needed entry in the note"] >= 60
    assert figures["Unasked: off-topic messages that get nothing"] >= 90
