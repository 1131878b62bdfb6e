import pytest

from webui.core.errors import Conflict, Refusal
from webui.store import recovery, revising, rewriting
from webui.store.entry import PERSON, Trust
from webui.tools.erasing import erase


def texts(home, file=None):
    return [entry.text for entry in home.store.read(file or home.shelf().notes)]


def offered(home):
    home.memory.index.sync()
    return recovery.offers(home.store, [home.shelf()])


def test_undoing_a_removal_returns_the_entry_to_its_place(home):
    home.write(notes := home.shelf().notes, "## 2026-05-01\n- a\n- b\n## Passwords\n- hunter2\n## 2026-06-01\n- c\n")
    before = home.store.read(notes)
    batch = revising.forget(home.store, before[1:3], PERSON)
    assert texts(home) == ["a", "c"]
    revising.undo(home.store, batch, PERSON)
    assert home.store.read(notes) == before


def test_a_move_keeps_the_id_and_the_date_and_can_be_undone(home):
    home.write(home.shelf().notes, "## 2026-05-01\n- Prefer pnpm.\n")
    [entry], user = home.store.read(home.shelf().notes), home.store.layout.user
    batch = revising.move(home.store, [entry], user, PERSON)
    [moved] = home.store.read(user.notes)
    assert (moved.id, moved.day, texts(home)) == (entry.id, entry.day, [])
    revising.undo(home.store, batch, PERSON)
    assert (texts(home), texts(home, user.notes)) == (["Prefer pnpm."], [])


def test_an_undo_never_overwrites_a_later_change(home):
    entry = home.memory.lookup.get(home.save("Port 80."))
    batch = revising.reword(home.store, entry, "Port 81.", PERSON)
    revising.reword(home.store, home.memory.lookup.get(entry.id), "Port 82.", PERSON)
    with pytest.raises(Conflict):
        revising.undo(home.store, batch, PERSON)
    with pytest.raises(Conflict):
        revising.reword(home.store, entry, "Port 83.", PERSON)
    assert texts(home) == ["Port 82."]


def test_only_a_person_verifies_and_a_models_change_takes_it_away(home):
    entry, model = home.memory.lookup.get(home.save("Port 80.")), home.caller().author
    with pytest.raises(Refusal, match="Only a person"):
        revising.mark(home.store, [entry], model, trust=Trust.VERIFIED)
    revising.approve(home.store, entry, None, PERSON)
    revising.reword(home.store, entry, "Port 81.", model)
    assert home.memory.lookup.get(entry.id).marks.trust is Trust.CANDIDATE


def test_what_a_stale_editor_saves_over_is_offered_back(home):
    home.write(notes := home.shelf().notes, "- The staging port is 8081.\n")
    home.save("Saved while the editor was open.")
    home.write(notes, "- The staging port is 8082.\n")
    assert [(offer.entry.text, offer.reason) for offer in offered(home)] == [
        ("Saved while the editor was open.", "vanished")
    ]
    recovery.accept(home.store, offered(home), PERSON)
    assert texts(home) == ["The staging port is 8082.", "Saved while the editor was open."]
    assert not offered(home)


@pytest.mark.parametrize(
    "name", ["MEMORY (conflicted copy 2027-01-04).md", "MEMORY.sync-conflict-2027-AB.md", "MEMORY 2.md"]
)
def test_a_sync_conflict_copy_offers_what_only_it_holds_until_dismissed(home, name):
    home.write(home.shelf().notes, "- Both.\n")
    home.write(home.shelf().folder / name, "- Both.\n- Only on the laptop.\n")
    assert [offer.entry.text for offer in offered(home)] == ["Only on the laptop."]
    recovery.dismiss(home.store, offered(home))
    assert not offered(home)


def test_the_file_editor_notices_a_change_made_meanwhile(home):
    home.save("One.")
    notes = home.shelf().notes
    loaded = home.store.load(notes).text
    home.save("Two.")
    with pytest.raises(Conflict):
        rewriting.save_text(home.store, notes, loaded + "- Three.\n", rewriting.revision_of(loaded), PERSON)
    assert texts(home) == ["One.", "Two."]


def test_erasing_leaves_the_text_in_no_file(home):
    home.save("Another note.")
    entry = home.memory.lookup.get(home.save("The client is Zorblax Holdings of Lyon."))
    revising.reword(home.store, entry, "The client is Zorblax Holdings of Paris.", PERSON)
    note = home.post("context", session="s", message="who is Zorblax Holdings?")
    erase(home.memory, [home.memory.lookup.get(entry.id)])
    assert home.search("Zorblax") == []
    assert home.store.withheld.holds_erased("As I said, the client is Zorblax Holdings of Lyon, remember")
    assert not home.store.withheld.holds_erased("The client is happy.")
    assert "No longer holds" in home.context(session="s", visible=[note["id"]])
    assert not [path for path in home.dsh.rglob("*") if path.is_file() and b"zorblax" in path.read_bytes().lower()]


def test_archiving_keeps_a_hidden_line_hidden_and_both_wordings_of_one_id(home):
    shelf = home.shelf()
    home.write(shelf.archive, "- Port 1. <!-- id=k3f9a2x7qd -->\n")
    home.write(shelf.notes, "- Port 2. <!-- id=k3f9a2x7qd -->\n## Passwords\n### prod\n- hunter2\n")
    revising.archive(home.store, home.store.read(shelf.notes), PERSON)
    archived = [(entry.text, entry.hidden) for entry in home.store.read(shelf.archive)]
    assert archived == [("Port 1.", False), ("Port 2.", False), ("hunter2", True)]
