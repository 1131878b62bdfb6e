"""What the frame gives every panel."""

import pytest

from tests.support.frame import check, expect, live, row, toast
from webui.pages import markdown


def test_an_editors_save_shows_without_costing_focus_scroll_drawer_tick_or_draft(home, visit):
    file = home.shelf().notes
    home.write(file, "".join(f"- Service {number} has an owner.\n" for number in range(25)))
    home.memory.start()
    page = visit("notes")
    page.get_by_label("New note", exact=True).fill("Half a thought")
    page.get_by_label("Select: Service 5 ").check()
    drawer = row(page, "Service 4 ").locator(".meta")
    drawer.click()
    expect(page.locator(".facts")).to_be_visible()
    top = drawer.bounding_box()["y"]
    assert page.evaluate("scrollY") > 0

    with file.path.open("a") as editor:
        editor.write("- Typed in an editor.\n")
    expect(row(page, "Typed in an editor")).to_be_attached()
    expect(drawer).to_be_focused()
    expect(page.locator(".facts")).to_be_visible()
    expect(page.get_by_label("Select: Service 5 ")).to_be_checked()
    expect(page.get_by_label("New note", exact=True)).to_have_value("Half a thought")
    assert drawer.bounding_box()["y"] == pytest.approx(top, abs=2)


def test_a_draft_waits_in_its_own_project(home, visit):
    home.save("A note.", cwd="/p/blog")
    home.write(home.dsh / "storages/workspace.json", '{"tables": {"workspaces": {"1": {"path": "/p/shop"}}}}')
    page = visit("notes")
    field = page.get_by_label("New note", exact=True)
    field.fill("Half a thought")
    for project, draft in (("blog", ""), ("shop", "Half a thought")):
        page.locator("#switcher summary").click()
        page.locator("#projects").get_by_role("link", name=project).click()
        expect(page.locator("#switcher summary")).to_contain_text(project)
        expect(field).to_have_value(draft)
    page.reload()
    expect(field).to_have_value("Half a thought")


def test_the_switcher_nests_projects_and_keeps_the_panel(home, visit):
    for cwd in ("/p/shop", "/p/shop-old", "/p/shop/services/pay", "/p/blog"):
        home.save(f"Work in {cwd}.", "memory_log", cwd=cwd)
    page = visit("logs")
    page.locator("#switcher summary").click()
    expect(page.locator(".tree > li")).to_have_count(3)
    check(page, "switcher")
    page.locator(".tree ul").get_by_role("link", name="pay").click()
    expect(page.locator(".entry")).to_contain_text("/p/shop/services/pay")
    page.go_back()
    expect(page.locator(".entry .prose")).to_have_text("Work in /p/shop.")


def test_tabs_share_one_stream_and_it_passes_on_when_its_holder_closes(home, visit):
    first = visit("notes")
    streams = []
    first.context.on("request", lambda request: request.url.endswith("/events") and streams.append(request))
    others = [first.context.new_page() for _ in range(7)]
    for page in others:
        page.goto(first.url)
        live(page)
    assert streams == []
    first.close()
    home.save("Heard by all.")
    for page in others:
        expect(row(page, "Heard by all")).to_be_visible()
    assert len(streams) == 1


def test_a_lost_connection_shows_costs_no_draft_and_heals(home, visit):
    page = visit("notes")
    page.route("**/memory/**", lambda route: route.abort())
    page.get_by_label("New note", exact=True).fill("Typed while it was down.")
    home.save("Saved meanwhile.")
    expect(page.get_by_text("Connection lost")).to_be_visible()
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.locator("#composer [role=alert]")).to_contain_text("cannot be reached")
    page.unroute("**/memory/**")
    expect(row(page, "Saved meanwhile")).to_be_visible()
    expect(page.get_by_text("Connection lost")).to_be_hidden()
    page.get_by_role("button", name="Add", exact=True).click()
    expect(row(page, "Typed while")).to_be_visible()


def test_language_and_font_size_apply_at_once(home, visit):
    page = visit("notes")
    home.configure(locale="zh", panelFontSize="xlarge")
    expect(page.locator("#tab-notes")).to_have_text("笔记")
    expect(page.locator("html")).to_have_attribute("lang", "zh")
    expect(page.locator("html")).to_have_css("font-size", "18px")
    expect(page).to_have_title("笔记 · 记忆")


def test_a_note_is_added_pinned_and_forgotten_by_keyboard_alone(home, visit):
    page = visit("notes")

    def press_on(target):
        for _ in range(40):
            if target.evaluate("element => element === document.activeElement"):
                return page.keyboard.press("Enter")
            page.keyboard.press("Tab")
        raise AssertionError(f"Tab never reached {target}")

    press_on(page.get_by_role("link", name="Skip to the content"))
    press_on(page.get_by_label("New note", exact=True))
    page.keyboard.type("Keys only.")
    page.keyboard.press("Control+Enter")
    menu = row(page, "Keys only").locator(".menu")
    press_on(menu.locator("summary"))
    page.keyboard.press("Escape")
    expect(menu.get_by_text("Forget")).to_be_hidden()
    for action, said in (("Pin", "Pinned."), ("Forget", "Forgotten.")):
        press_on(menu.locator("summary"))
        press_on(menu.get_by_role("button", name=action, exact=True))
        expect(toast(page)).to_contain_text(said)
    expect(page.locator("main")).to_be_focused()
    page.keyboard.press("Control+z")
    expect(row(page, "Keys only")).to_be_visible()


def test_a_broken_settings_file_is_named_and_the_page_recovers(home, visit):
    home.save("We use pnpm.")
    home.memory.start()
    home.store.settings.path.write_text("{oops")
    page = visit("notes")
    expect(page.locator("main")).to_contain_text("not valid JSON at line 1")
    check(page, "refused")
    home.store.settings.path.write_text("{}")
    expect(row(page, "pnpm")).to_be_visible()


def test_with_no_project_named_the_last_one_worked_on_opens_and_stays(home, visit):
    home.save("We use pnpm.", cwd="/p/blog")
    page = visit("notes", cwd="")
    home.save("We use yarn.", cwd="/p/shop")
    home.save("Answer briefly.", "memory_user")
    expect(page.locator(".entry .prose")).to_have_text(["Answer briefly.", "We use pnpm."])


def test_a_request_with_no_token_is_shown_nothing(home):
    home.save("We use pnpm.")
    shown = home.client.http.get("notes", headers={"Authorization": "", "Accept-Language": "zh-CN"})
    assert (shown.status_code, shown.headers["content-type"]) == (401, "text/plain; charset=utf-8")
    assert "shop" not in shown.text


@pytest.mark.parametrize(
    "target",
    [
        "javascript:alert(1)",
        " JaVaScRiPt:x",
        "java&#115;cript:x",
        "data:text/html,x",
        "/memory/undo/x",
        "//a.test",
        "#x",
    ],
)
def test_stored_text_links_only_to_the_web(target):
    html = markdown.blocks(f"[a]({target}) ![b]({target}) <{target}>\n\n[c]\n\n[c]: {target}")
    assert "<a" not in html
    assert "<img" not in html


def test_stored_text_keeps_its_harmless_formatting():
    html = markdown.blocks("# Title\n**bold** `<b>` [docs](https://example.test) ![x](https://example.test/x.png)")
    assert '<p class="strong">Title</p>' in html
    assert "<code>&lt;b&gt;</code>" in html
    assert 'href="https://example.test" target="_blank" rel="noopener noreferrer"' in html
    assert "<img" not in html
