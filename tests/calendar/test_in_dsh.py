"""A reminder inside real DSH Web, while the user is in the chat and the panel is closed."""

from datetime import datetime, timedelta

from tests.support.browser import chromium, new_page
from tests.support.dsh import Dsh
from tests.support.frame import expect, toast

RECORDING = """
window.notified = []
window.Notification = class extends Notification {
  static permission = 'granted'
  constructor(title, options) { super(title, options); notified.push(title) }
}"""


def test_a_reminder_shows_over_the_chat_and_reaches_the_session_once(tmp_path):
    soon = datetime.now() + timedelta(minutes=10)
    when = {"date": f"{soon:%Y-%m-%d}", "time": f"{soon:%H:%M}", "reminder": "15 minutes before"}
    with Dsh(tmp_path) as dsh:
        shop = dsh.project("shop")
        dsh.tool("calendar_add", shop, title="Missed invoice", date="2026-01-05", reminder="on time")
        with dsh.web() as web, chromium() as browser, new_page(browser) as page:
            page.add_init_script(RECORDING)
            web.open(page)
            expect(toast(page)).to_contain_text("Reminder: Missed invoice")
            toast(page).get_by_role("button", name="Dismiss").click()
            web.add_workspace(page, shop)
            web.chat(page, "hello", "Hello there.")

            dsh.tool("calendar_add", shop, title="Quarterly audit", **when)
            expect(toast(page)).to_contain_text("Reminder: Quarterly audit")
            assert page.locator("iframe[data-dsh-memory]").count() == 0
            assert page.evaluate("notified") == ["Reminder: Missed invoice", "Reminder: Quarterly audit"]

            web.chat(page, "carry on", "Carrying on.")
            box, composer = toast(page).bounding_box(), page.locator("[data-composer-input]").bounding_box()
            assert box["y"] + box["height"] < composer["y"]
            web.chat(page, "and again", "Once more.")
            assert dsh.model.chats[-1].text.count("] Quarterly audit") == 1
            toast(page).get_by_role("button", name="Done").click()
            expect(toast(page)).to_be_empty()
        assert "done] Quarterly audit" in dsh.tool("calendar_list", shop, date=when["date"])
