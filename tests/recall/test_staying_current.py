"""What a session is told after memory changes under it."""

import re

from tests.support.home import CWD
from webui.search.query import Query
from webui.store import revising
from webui.store.entry import PERSON
from webui.tools.erasing import erase


class Session:
    def __init__(self, client, name="s", cwd=CWD):
        self.client, self.body, self.visible = client, {"session": name, "cwd": str(cwd)}, []

    def told(self, message="ok", **body):
        note = self.client.post("context", message=message, visible=self.visible, **self.body, **body)
        self.visible += [note["id"]] if note["text"] else []
        return [(entry["why"], entry["text"]) for entry in note["entries"]]


def test_an_editors_save_counts_with_the_very_next_request(home):
    notes, rules = home.shelf().notes.path, home.store.layout.user.notes.path
    old_log = notes.with_name("2020-01-02.md")
    notes.parent.mkdir(parents=True)
    notes.write_text("- Order ids are ULIDs.\n")
    old_log.write_text("- 10:00 Moved the walrus cluster to Frankfurt.\n")
    notes.with_name("2020-01-03.md").write_text("- 10:00 Fixed checkout.\n")
    server = home.serve()
    session = Session(server)
    session.told()

    def found(query):
        return [hit["text"] for hit in server.post("search", query=query)["hits"]]

    assert found("walrus") == ["Moved the walrus cluster to Frankfurt."]
    old_log.unlink()
    assert found("walrus") == []
    rules.write_text("- Never deploy on Fridays.\n")
    assert session.told() == [("correction", "Never deploy on Fridays.")]
    for name in ("zebra", "giraffe", "pelican"):
        notes.write_text(f"- Order ids are ULIDs.\n- The {name} queue drains hourly.\n")
        assert found("queue drains") == [f"The {name} queue drains hourly."]
    notes.write_text("- Order ids are ULIDs.\n## Secrets\n- The pelican queue drains hourly.\n")
    assert session.told("When does the pelican queue drain?") == []


def test_a_session_hears_of_a_change_to_what_it_saved_or_looked_up(home):
    home.save("Use pnpm.", "memory_user")
    session = Session(home.client)
    session.told()
    own = home.save("Deploys go through port 8443.", session="s")
    other, foreign = home.save("Backups run at 03:00."), home.save("Backups of the blog are weekly.", cwd="/p/blog")
    assert {other, foreign} <= set(re.findall(r"\w{10}", home.tool("memory_recall", session="s", query="backups")))
    assert session.told() == []
    for entry_id, text in ((own, "Port 9443."), (other, "Backups run at 04:00."), (foreign, "No blog backups.")):
        revising.reword(home.store, home.memory.lookup.get(entry_id), text, PERSON)
    assert sorted(session.told()) == [("correction", "Backups run at 04:00."), ("correction", "Port 9443.")]
    assert session.told() == []


def test_a_session_is_not_told_of_its_own_changes(home):
    home.save("Use pnpm.", "memory_user")
    session = Session(home.client)
    session.told()
    first = home.save("Deploys go through port 8443.", session="s")
    second = home.save("Deploys go through port 9443.", session="s", replaces=first)
    home.tool("memory_forget", session="s", id=second)
    assert session.told() == []


def test_an_entry_that_is_restored_holds_again(home):
    saved = home.save("Deploys go through port 8443.")
    session = Session(home.client)
    session.told()
    batch = revising.forget(home.store, [home.memory.lookup.get(saved)], PERSON)
    assert session.told() == [("correction", "No longer holds; do not rely on it.")]
    assert session.told() == []
    revising.undo(home.store, batch, PERSON)
    assert session.told() == [("correction", "Deploys go through port 8443.")]
    assert session.told() == []


def test_a_log_with_a_mistyped_year_is_not_the_latest(home):
    home.save("Fixed checkout.", "memory_log")
    home.save("Mistyped.", "memory_log", date="2207-01-04")
    assert Session(home.client).told() == [("briefing", "Fixed checkout.")]


def test_a_line_is_erased_before_the_index_has_heard_of_it(home):
    home.save("Kept.")
    assert home.search("kept") == ["Kept."]
    notes = home.shelf().notes
    notes.path.write_text(notes.path.read_text() + "- Lin lives at 12 Elm Road.\n")
    erase(home.memory, [home.store.read(notes)[1]])
    assert "Elm" not in notes.path.read_text()


def test_a_due_item_is_briefed_once_and_its_removal_is_told(home):
    home.clock.set("2027-01-04 09:50")
    home.tool("calendar_add", title="Stand-up", date="2027-01-04", time="10:00", reminder="15 minutes before")
    session = Session(home.client)
    assert session.told() == [("reminder", "Stand-up (reminder: 15 minutes before)")]
    home.tool("calendar_remove", title="Stand-up")
    assert session.told() == [("correction", "No longer holds; do not rely on it.")]


def test_a_progress_line_keeps_its_day(home):
    home.clock.set("2027-01-04 10:00")
    home.tool("memory_progress", note="Add coupons", stage="next")
    home.clock.advance(days=60)
    assert "2027-01-04 next] Add coupons" in home.context()


def test_a_chance_word_does_not_bring_a_faded_note_back(home):
    home.clock.set("2027-01-04 10:00")
    for text in ("The export job runs each morning.", "Order ids are ULIDs.", "Uses Postgres.", "Carts expire."):
        home.save(text)
    home.clock.advance(days=60)
    assert Session(home.client).told("Good morning. Tidy up the README and bump the version.") == []


def test_user_memory_that_is_switched_off_sends_no_new_wording(home):
    saved = home.save("Use pnpm.", "memory_user")
    session = Session(home.client)
    session.told()
    home.configure(userMemoryEnabled=False)
    revising.reword(home.store, home.memory.lookup.get(saved), "Use bun.", PERSON)
    assert session.told() == []


def test_a_line_just_hidden_is_not_recalled_from_an_index_that_lags(home):
    home.save("The pelican queue drains hourly.")
    notes, index = home.shelf().notes.path, home.memory.index
    stale = index.search(Query("pelican", home.store.today(), None))
    assert home.memory.recall.freshness.confirmed(lambda: stale) == stale != []
    notes.write_text(notes.read_text().replace("- The", "### Secrets\n- The"))
    assert home.memory.recall.freshness.confirmed(lambda: stale) == []
