import json
from contextlib import closing
from datetime import timedelta

from tests.support.browser import chromium, new_page
from tests.support.dsh import Dsh
from tests.support.frame import expect
from webui.core.clock import Clock
from webui.demo.history import StoryClock
from webui.store.home import Home
from webui.tools.memory import Memory


def test_coming_back_to_dsh_marks_the_row_and_its_model_writes_the_welcome(tmp_path):
    with Dsh(tmp_path) as dsh:
        shop = dsh.project("shop")
        dsh.tool("memory_log", shop, note="Found the double refund.")
        with closing(Memory(Home.at(dsh.home, dsh.user), StoryClock(Clock().now() - timedelta(hours=3)))) as earlier:
            earlier.learning.insight.presence.note()
        dsh.model.background = lambda request: json.dumps({"greeting": "You left off at the double refund."})
        with dsh.web() as web, chromium() as browser, new_page(browser) as page:
            web.open(page)
            mark = page.locator("[data-dsh-memory-mark]")
            expect(mark.first).to_be_visible()
            assert page.locator("iframe[data-dsh-memory]").count() == 0
            web.add_workspace(page, shop)
            greeting = web.panel(page).locator("#greeting")
            expect(greeting).to_contain_text("Welcome back")
            expect(greeting).to_contain_text("You left off at the double refund.")
            expect(mark).to_have_count(0)
