"""The frame inside real DSH Web."""

from tests.support.browser import new_page
from tests.support.dsh import Dsh
from tests.support.frame import expect


def test_a_draft_survives_the_chat_and_four_tabs_leave_dsh_responsive(tmp_path, browser):
    with Dsh(tmp_path / "host") as dsh:
        dsh.settings(autoConsolidate=False)
        shop = dsh.project("shop")
        with dsh.web() as web, new_page(browser) as page:
            web.open(page)
            web.add_workspace(page, shop)
            web.chat(page, "hello", "Hello to you.")
            panel = web.panel(page)
            panel.locator("html[data-js-live] #tab-notes").click()
            panel.locator("html[data-js-live] #composer textarea").fill("Half a thought")
            page.get_by_role("treeitem", selected=True).or_(page.get_by_text("Scripted title")).first.click()
            expect(page.locator("[data-dsh-memory=main]")).to_have_count(0)
            expect(web.panel(page).get_by_label("New note", exact=True)).to_have_value("Half a thought")

            panels = [panel]
            for _ in range(3):
                web.open(other := page.context.new_page())
                panels.append(web.panel(other))
                panels[-1].locator("html[data-js-live] #tab-notes").click()
                panels[-1].locator("html[data-js-live] #composer").wait_for()
            panel.get_by_label("Save for").select_option("user")
            panel.get_by_role("button", name="Add", exact=True).click()
            for each in panels:
                expect(each.locator(".entry")).to_contain_text("Half a thought")
            page.get_by_text("Scripted title").first.click()
            web.chat(page, "still there?", "Still here.")
