"""The Search panel, in Chromium."""

from hypothesis import given
from hypothesis import strategies as st

from tests.support.connect_sessions import SessionFile
from tests.support.frame import HOSTILE, assert_inert, check, expect
from tests.support.overview_model import PageModel, id_of
from webui.connect.links import EVERY, Link
from webui.pages.search import excerpt


def test_results_come_as_you_type_highlighted_in_both_languages(home, visit):
    home.save("Deploys go through the gateway.")
    home.save("周四用pnpm发布支付网关", "memory_log")
    page = visit("search")
    box = page.get_by_role("searchbox")
    expect(box).to_be_focused()
    for keys in ("depl", "oy"):
        page.keyboard.type(keys)
        expect(page.locator("#hits mark")).to_have_text(["Deploys"])
    expect(box).to_be_focused()
    expect(box).to_have_value("deploy")
    box.fill("支付网关")
    expect(page.locator("#hits mark").first).to_have_text("支付网关")
    check(page, "search-hits")
    box.fill("zebra")
    expect(page.get_by_text("Nothing matches")).to_be_visible()
    home.save("The zebra printer is on floor two.")
    expect(page.locator("#hits mark")).to_have_text(["zebra"])


def test_filters_narrow_the_hits(home, visit):
    home.save("The shop caches prices.")
    home.save("Cleared the caches.", "memory_log", date="2026-05-04")
    home.save("The blog caches pages.", cwd="/p/blog")
    page = visit("search", q="caches")
    hits = page.locator("#hits li")
    expect(hits).to_have_count(3)
    page.get_by_label("Scope").select_option("project")
    expect(hits).to_have_count(2)
    page.get_by_label("Kind").select_option("log")
    expect(hits).to_have_count(1)
    page.get_by_label("From").fill("2026-06-01")
    expect(hits).to_have_count(0)


def test_each_hit_opens_at_its_place(home, visit):
    old = home.save("The kiwi runs on npm.")
    home.save("Everything runs on pnpm.", replaces=old)
    home.save("The kiwi blog is static.", cwd="/p/blog")
    home.save("Fed the kiwi.", "memory_log", date="2026-05-04")
    home.write(home.shelf().progress, "## Next\n- Release the kiwi\n")
    page = visit("search", q="kiwi")
    for text, project in (
        ("runs on npm", "shop"),
        ("blog is static", "blog"),
        ("Fed the", "shop"),
        ("Release", "shop"),
    ):
        page.locator("#hits a", has_text=text).click()
        expect(page.locator("[data-pointed]")).to_contain_text(text)
        expect(page.locator("#switcher summary")).to_contain_text(project)
        page.go_back()


def test_smart_search_without_a_model_says_so_above_the_hits(home, visit):
    home.save("Deploys go through port 8443.")
    page = visit("search", q="which port do deploys use?")
    page.get_by_role("button", name="Smart search").click()
    expect(page.locator("#smart")).to_contain_text("model")
    expect(page.locator("#hits")).to_contain_text("8443")


def test_smart_search_cites_entries_that_open(home, visit):
    home.model = model = PageModel()
    home.save("Deploys go through port 8443.")
    model.replies["answer"] = lambda request: {
        "claims": [
            {"text": f"Port 8443. {HOSTILE}", "citations": [{"id": id_of(request, "8443"), "quote": "port 8443"}]}
        ]
    }
    model.free.clear()
    page = visit("search", q="which port do deploys use?")
    page.get_by_role("button", name="Smart search").click()
    expect(page.get_by_text("Reading memory…")).to_be_visible()
    home.save("Deploys stop on Fridays.")
    expect(page.locator("#hits")).to_contain_text("Fridays")
    model.free.set()
    expect(page.locator("#smart")).to_contain_text("Port 8443.")
    expect(page.get_by_text("Reading memory…")).to_be_hidden()
    assert_inert(page)
    check(page, "search-smart")
    page.get_by_role("link", name="Source 1").click()
    expect(page.locator("[data-pointed]")).to_contain_text("Deploys go through port 8443.")


def test_a_past_conversation_is_found_and_opens_beside_a_chat(home, visit):
    SessionFile(home.dsh).turn("Why is the kiwi exporter slow?", "It builds the whole file in memory.")
    with home.memory.connect.links.editing() as saved:
        saved.links.append(Link("dsh-sessions", EVERY, "user"))
    home.memory.start()
    page = visit("search", q="kiwi exporter", session="another", view="tab")
    expect(page.locator("#hits .meta")).to_contain_text("Conversation")
    page.locator("#hits a").click()
    expect(page.locator("article")).to_contain_text("whole file in memory")
    check(page, "search-conversation")


@given(st.text(max_size=500), st.lists(st.text(max_size=3), max_size=4))
def test_an_excerpt_is_a_stretch_of_the_text_whatever_is_matched(text, matched):
    pieces = excerpt(text, matched)
    assert "".join(pieces).strip("…") in " ".join(text.split())
    assert set(pieces[1::2]) <= set(matched)


def test_an_excerpt_of_a_long_entry_shows_the_match():
    assert excerpt("filler " * 500 + "needle " + "filler " * 500, ["needle"])[1] == "needle"
