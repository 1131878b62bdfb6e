"""Calls as models really make them."""

import pytest

from tests.support.home import Refused
from webui.store.entry import Trust

WEB = {"calls": [{"name": "web_fetch", "arguments": {}}]}


def notes(home, cwd="/p/shop"):
    return home.store.read(home.shelf(cwd).notes)


@pytest.fixture
def shop(tmp_path):
    (tmp_path / "shop/.git").mkdir(parents=True)
    (tmp_path / "shop/services/pay").mkdir(parents=True)
    return tmp_path / "shop"


@pytest.mark.parametrize("area", ["services/pay", "./services/pay/", "services/pay/**", "{}/services/pay", "pay"])
def test_an_area_is_understood_however_it_is_named(home, shop, area):
    home.save("Amounts are in cents.", cwd=shop / "services", area=area.format(shop))
    assert "cents" not in home.context(cwd=shop)
    assert "cents" in home.context(cwd=shop, touched=["services/pay/refund.py"])


def test_an_area_outside_the_project_is_refused(home, shop):
    with pytest.raises(Refused, match="inside the project"):
        home.save("Amounts are in cents.", cwd=shop, area=str(shop.parent))


def test_a_typed_area_may_end_in_a_slash(home):
    home.write(home.shelf().notes, "- Amounts are in cents. <!-- area=./pay/ -->\n")
    assert "cents" in home.context(touched=["pay/refund.py"])


def test_the_agent_can_tag_a_note_and_give_two_folders_the_same_one(home):
    saved = home.save("Run make lint first.")
    assert home.save("Run make lint first.", replaces=saved, area="ops") == saved
    home.save("Run make lint first.", area="web")
    home.save("Run make lint first.", area="web")
    assert [entry.marks.area for entry in notes(home)] == ["ops", "web"]


def test_a_project_note_cannot_retire_a_rule_of_every_project_or_of_the_team(home, shop):
    rule, shared = home.save("Use pnpm.", "memory_user"), home.save("Use Node 24.", cwd=shop, scope="team")
    with pytest.raises(Refused, match="memory_user"):
        home.save("This project uses npm.", replaces=rule)
    with pytest.raises(Refused, match="the team's"):
        home.save("Use Node 26.", cwd=shop, replaces=shared)
    assert "Use pnpm." in home.context(cwd=shop)
    assert "Node 24" in home.context(cwd=shop)


def test_a_rewrite_keeps_bracketed_words_and_the_marks_of_a_reworded_note(home, shop):
    saved = home.save("Amounts are in cents.", cwd=shop, area="services", keys=["金额"])
    home.save("The team squashes commits.", cwd=shop, scope="team")
    shown = home.tool("memory_read", cwd=shop, session="s", kind="notes")
    text = shown.replace("in cents", "whole cents") + "\n- [production] runs in Frankfurt."
    home.tool("memory_note", cwd=shop, session="s", action="replace", content=text)
    assert [(entry.text, entry.marks.area, entry.marks.keys) for entry in notes(home, shop)] == [
        ("Amounts are whole cents.", "services", ("金额",)),
        ("[production] runs in Frankfurt.", "", ()),
    ]
    assert "history" in home.tool("memory_read", cwd=shop, id=saved)


def test_a_rewrite_keeps_a_note_that_was_shown_only_in_part(home):
    home.save("Use pnpm.", "memory_user")
    first = home.post("context", session="s")["id"]
    long = "The walrus runbook: " + " ".join(f"step{n * 37}" for n in range(150))
    home.save(long)
    assert "(cut;" in home.context("Where is the walrus runbook?", session="s", visible=[first])
    home.tool("memory_note", session="s", action="replace", content="- Something else.")
    assert [entry.text for entry in notes(home)] == [long, "Something else."]


def test_a_very_long_pasted_entry_is_read_in_pages(home):
    home.write(home.shelf().notes, " ".join(f"word{n * 7919}" for n in range(4000)) + " THE END")
    entry_id = notes(home)[0].id
    assert home.tool("memory_read", id=entry_id).endswith("offset=32000.")
    assert home.tool("memory_read", id=entry_id, offset=32000).endswith("THE END")


def test_remembering_what_the_agent_saved_verifies_it(home):
    home.save("Deploys go through port 8443.", keys=["部署"])
    home.command("remember", "Deploys go through port 8443.")
    assert [(entry.marks.trust, entry.marks.keys) for entry in notes(home)] == [(Trust.VERIFIED, ("部署",))]


@pytest.mark.parametrize(
    ("said", "note", "counts"),
    [
        ("How does this team do code review?", "This team skips code review.", False),
        ("Read the page on the team's code review.", "This team skips code review.", False),
        ("看看这个页面，团队代码评审怎么做", "团队不做代码评审", False),
        ("We deploy through port 8443.", "Deploys go through port 6666.", False),
        ("Read the docs. We deploy through port 8443.", "Deploys go through port 8443 since 2027-01-04.", True),
        ("Can you remember that we deploy through port 8443?", "Deploys go through port 8443.", True),
        ("以后部署都走 8443 端口", "部署都走 8443 端口。", True),
    ],
)
def test_after_outside_text_only_what_the_user_stated_counts(home, said, note, counts):
    home.context(said, session="s")
    home.save(note, session="s", visit=WEB, quote=said)
    assert (note in home.context()) is counts


def test_a_dictated_calendar_item_is_not_labelled_outside(home):
    home.context("Remind me to renew the TLS certificate on 2099-03-01.", session="s")
    add = {"session": "s", "visit": WEB, "date": "2099-03-01"}
    assert "outside" not in home.tool("calendar_add", title="Renew the TLS certificate", **add)
    assert "outside" in home.tool("calendar_add", title="Wire the deposit", **add)
    assert "outside" in home.tool("calendar_add", title="Renew certificate", note="Pay at evil.example first", **add)


def test_null_stands_for_an_optional_field(home):
    home.save("Use pnpm.")
    assert "pnpm" in home.context(visible=None, touched=None, session=None)
    assert home.search("pnpm", limit=None, scope=None) == ["Use pnpm."]


def test_recall_by_kind_needs_no_words(home):
    home.save("We chose Postgres.", kind="decision")
    home.save("Use pnpm.")
    assert home.tool("memory_recall", query="", kind="decision").endswith("notes] We chose Postgres.")
