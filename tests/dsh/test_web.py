"""Memory inside real DSH Web, in Chromium."""

import re
from datetime import datetime, timedelta

import httpx
import pytest
from playwright.sync_api import expect

from tests.support.browser import PATIENCE_MS, chromium, new_page
from tests.support.dsh import Dsh, memory_process, running, wait_for
from tests.support.model import Call
from webui.core.catalogue import translate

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
def page(browser, dsh, web):
    dsh.model.drop_unsaid()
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

    web.new_session(page, shop)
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


def test_a_slash_command_saves_without_the_model_and_answers_even_in_a_blank_session(dsh, web, page):
    web.add_workspace(page, dsh.project("wiki"))
    asked = len(dsh.model.chats)
    web.type(page, "/remember Pages are named in lower case.")
    expect(page.get_by_text("Pages are named in lower case.").filter(has_not_text="/remember")).to_be_visible()
    panel = web.panel(page)
    show_notes(panel)
    expect(panel.get_by_text("Pages are named in lower case.")).to_be_visible()
    assert len(dsh.model.chats) == asked


def test_the_settings_section_opens_and_escape_closes_it(web, page):
    section = web.settings(page)
    section.locator("html[data-js-live]").wait_for()
    section.locator("input:visible").first.press("Escape")
    expect(page.get_by_role("dialog", name="Settings")).to_be_hidden()


def test_the_tab_and_the_commands_follow_the_hosts_language(dsh, web, page):
    web.add_workspace(page, dsh.project("看板"))
    web.chat(page, "hello", "Hello, board.")
    tab = web.tab(page)
    show_notes(tab)
    page.get_by_role("button", name="Account menu").click()
    page.get_by_role("menuitem", name="Settings").click()
    page.get_by_role("button", name="English").click()
    page.get_by_role("menuitem", name="中文").click()
    page.keyboard.press("Escape")
    try:
        expect(page.get_by_role("tab", name="记忆")).to_be_visible()
        expect(tab.locator("#tab-notes")).to_have_text("笔记")
        composer = page.locator("[data-composer-input][contenteditable=true]")

        def offered_in_chinese() -> bool:
            # An open menu keeps the words that it opened with.
            composer.fill("")
            composer.fill("/rememb")
            return translate("zh", "tools.command_remember") in page.get_by_role("option", name="remember").inner_text()

        wait_for(offered_in_chinese, "the commands in Chinese")
        composer.fill("/remember 图表用暖色。")
        composer.press("Enter")
        expect(page.get_by_text(translate("zh", "tools.remembered_project", text="图表用暖色。"))).to_be_visible()
    finally:
        # DSH keeps the choice for every browser.
        page.get_by_text("更多", exact=True).click()
        page.get_by_role("menuitem", name="设置").click()
        page.get_by_role("button", name="中文").click()
        page.get_by_role("menuitem", name="English").click()
        page.get_by_role("dialog", name="Settings").wait_for()


def test_a_reminder_shows_in_dsh_while_the_panel_is_closed(dsh, web, page):
    soon = datetime.now() + timedelta(minutes=30)
    when = {"date": f"{soon:%Y-%m-%d}", "time": f"{soon:%H:%M}", "reminder": "1 hour before"}
    dsh.tool("calendar_add", dsh.root, title="Call the bank", **when)
    expect(page.get_by_text("Call the bank")).to_be_visible()
    page.get_by_role("button", name="Done", exact=True).click()
    expect(page.get_by_text("Call the bank")).to_be_hidden()


def test_switching_the_plugin_off_ends_the_process_and_switching_it_on_brings_memory_back(web, page):
    child = memory_process(web.process)
    row = page.get_by_role("navigation", name="Global panels").get_by_role("button", name="Memory")
    page.get_by_role("button", name="Plugins").click()
    page.get_by_role("switch", name="Enable Memory", checked=True).click()
    expect(row).to_be_hidden()
    wait_for(lambda: not running(child), "the memory process to end")
    page.get_by_role("switch", name="Enable Memory", checked=False).click()
    show_notes(web.panel(page))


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


def test_while_memory_cannot_start_the_panel_says_why_and_the_chat_works(browser, tmp_path):
    with Dsh(tmp_path, bridge={"python": str(tmp_path / "<gone>")}) as dsh, dsh.web() as web, new_page(browser) as page:
        web.open(page)
        web.add_workspace(page, dsh.project("shop"))
        web.chat(page, "hello", "Hello without memory.")
        expect(web.panel(page).locator("body")).to_contain_text(re.compile("dsh-memory doctor.*<gone>", re.DOTALL))
