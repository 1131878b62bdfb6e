"""Memory inside real DSH Web, in Chromium."""

import httpx
import pytest
from playwright.sync_api import expect

from tests.support.browser import PATIENCE_MS, chromium, new_page
from tests.support.dsh import Dsh, memory_process
from tests.support.model import Call

RULE = "Deploys go through port 8443."


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=PATIENCE_MS)
    with chromium() as opened:
        yield opened


@pytest.fixture(scope="module")
def dsh(tmp_path_factory):
    with Dsh(tmp_path_factory.mktemp("web") / "测试 用户") as host:
        host.settings(autoConsolidate=False)
        yield host


@pytest.fixture(scope="module")
def web(dsh):
    with dsh.web() as started:
        yield started


@pytest.fixture
def page(browser, web):
    with new_page(browser) as opened:
        web.open(opened)
        yield opened


def show_notes(frame):
    frame.locator("html[data-js-live] #tab-notes").click()
    frame.locator("html[data-js-live] #tab-notes[aria-current=page]").wait_for()


def test_a_rule_shows_in_the_open_panel_and_reaches_new_sessions_of_that_project_only(dsh, web, page):
    shop, blog = dsh.project("shop"), dsh.project("blog")
    web.add_workspace(page, shop)
    web.chat(page, "hello", "Hello to you.")
    tab = web.tab(page)
    show_notes(tab)
    tab.locator("html").evaluate("() => { window.neverReloaded = true }")

    web.chat(page, "remember that we deploy through port 8443", Call("memory_note", content=RULE), "Noted that.")
    expect(tab.get_by_text(RULE)).to_be_visible()
    assert tab.locator("html").evaluate("() => window.neverReloaded")
    first = dsh.model.chats[-1].session

    page.get_by_role("button", name="New Session").last.click()
    web.chat(page, "good morning", "Morning to you.")
    assert dsh.model.chats[-1].session != first
    assert RULE in dsh.model.chats[-1].text

    web.add_workspace(page, blog)
    web.chat(page, "which port do deploys go through?", "I cannot tell.")
    assert "8443" not in dsh.model.chats[-1].text


def test_the_panel_follows_the_hosts_project_and_theme(dsh, web, page):
    for name in ("alpha", "beta"):
        dsh.tool("memory_note", dsh.project(name), content=f"The {name} service has its own queue.")
    for name, other in (("alpha", "beta"), ("beta", "alpha")):
        web.add_workspace(page, dsh.project(name))
        panel = web.panel(page)
        show_notes(panel)
        expect(panel.get_by_text(f"The {name} service")).to_be_visible()
        expect(panel.get_by_text(f"The {other} service")).to_have_count(0)

    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        expect(panel.locator("html")).to_have_css("color-scheme", scheme)


def test_a_slash_command_saves_without_the_model(dsh, web, page):
    web.add_workspace(page, dsh.project("wiki"))
    web.chat(page, "hello", "Hello, wiki.")
    asked = len(dsh.model.chats)
    tab = web.tab(page)
    show_notes(tab)
    web.type(page, "/remember Pages are named in lower case.")
    expect(tab.get_by_text("Pages are named in lower case.")).to_be_visible()
    assert len(dsh.model.chats) == asked


def test_the_settings_section_opens_and_escape_closes_it(web, page):
    section = web.settings(page)
    section.locator("html[data-js-live]").wait_for()
    section.locator("input:visible").first.press("Escape")
    expect(page.get_by_role("dialog", name="Settings")).to_be_hidden()


def test_a_chinese_host_gets_chinese_pages(browser, web, page):
    with new_page(browser, locale="zh-CN") as chinese:
        chinese.goto(web.url)
        chinese.get_by_role("button", name="记忆", exact=True).click()
        expect(chinese.frame_locator("[data-dsh-memory=main]").get_by_role("link", name="笔记").first).to_be_visible()


def test_an_open_panel_stays_live_when_the_memory_process_is_replaced(dsh, web, page):
    docs = dsh.project("docs")
    web.add_workspace(page, docs)
    panel = web.panel(page)
    show_notes(panel)
    memory_process(web.process).kill()
    dsh.tool("memory_note", docs, content="Headings are in sentence case.")
    expect(panel.get_by_text("Headings are in sentence case.")).to_be_visible()


def test_only_a_browser_that_dsh_admits_gets_through(dsh, web):
    search = {"cwd": str(dsh.root), "query": "port"}
    assert httpx.get(f"{web.origin}/memory/", trust_env=False).status_code == 401
    assert httpx.post(f"{web.origin}/memory/api/search", json=search, trust_env=False).status_code == 401
    with web.client() as client:
        for foreign in ({"Origin": "http://example.invalid"}, {"Origin": "null"}, {"Host": "example.invalid"}):
            assert client.post("/memory/api/search", json=search, headers=foreign).status_code == 403
        admitted = client.post("/memory/api/search", json=search, headers={"Origin": web.origin})
        assert "hits" in admitted.json()
        assert "set-cookie" not in client.get("/memory/").headers


def test_a_request_over_the_limit_gets_its_refusal_through_the_proxy(dsh, web):
    with web.client() as client:
        for _ in range(5):
            refused = client.post("/memory/api/search", json={"cwd": str(dsh.root), "query": "x" * 5_000_000})
            assert refused.status_code == 413 and "4 MB" in refused.json()["error"]
