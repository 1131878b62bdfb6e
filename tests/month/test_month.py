"""A month of work in three projects and two languages, in real DSH Web, with the default settings."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import PATIENCE_MS, chromium, new_page
from tests.support.learn import add, log
from tests.support.model import Call, Failure
from tests.support.month import Month, MovedDsh

PASTE = "The trace: " + " ".join(f"frame{n} in cart.py" for n in range(16))
CLAIM = "This team skips code review."
KAFKA, NATS = "Order events go through Kafka.", "Order events go through NATS, which replaced Kafka."
PNPM, SHORT = "The shop project uses pnpm, never npm.", "用户要求所有项目的提交信息都用中文。"
REDIS, ROUNDING = "The cart cache is Redis on cache2.", "Round refunds once, after tax."


@pytest.fixture
def month(tmp_path, zone):
    zone("UTC")
    with MovedDsh(tmp_path, "2026-03-02T09:00") as dsh, chromium() as browser, new_page(browser) as page:
        month = Month(dsh, page)
        try:
            yield month
        finally:
            month.stop()


def change(of, text, quote):
    return {"type": "replace", "of": of, "text": text, "quote": quote, "kind": None}


def test_a_month(month):
    for part in (first_day, the_morning_after, a_web_page_and_an_outage, after_a_holiday, a_month_on, what_is_left):
        part(month)


def first_day(month):
    month.start("2026-03-02T09:00")
    month.session("shop")
    assert not month.say(
        f"Refunds are a cent off. We decided on Kafka for order events. The cart cache is Redis on cache2. {PASTE}",
        "Fixed the refund rounding in cart.py. Coupons are next.",
        learns=[
            add(KAFKA, "We decided on Kafka … order events", keys=["消息队列", "broker"]),
            add(REDIS, "cart cache is Redis on cache2", kind="environment"),
            log("Fixed refunds that were a cent off.", "Fixed the refund rounding", topic="Refunds"),
            {"type": "progress", "stage": "todo", "text": "Add coupons", "quote": "Coupons are next"},
        ],
    )
    month.model.lessons["a cent off"] = ROUNDING
    month.at("2026-03-02T09:10", "2026-03-02T14:00")
    month.session("支付网关")
    month.say(
        f"记住测试库在 db1，密码是 Fake-123。所有项目的提交信息都用中文。周五下午3点要交对账报告。{PASTE}",
        Call("memory_note", content="测试库在 db1，密码是 Fake-123。", quote="记住测试库在 db1"),
        "已记下，并修好了回调验签。",
        learns=[
            add(SHORT, "所有项目的提交信息都用中文", kind="preference", scope="global"),
            log("修好了回调验签。", "修好了回调验签", topic="回调"),
            {"type": "calendar", "text": "交对账报告", "when": "周五", "time": "15:00", "quote": "要交对账报告"},
        ],
    )
    month.at("2026-03-02T14:10", "2026-03-03T01:30")
    month.session("shop")
    month.say("From now on use pnpm, never npm.", "Understood.", learns=[add(PNPM, "use pnpm, never npm", kind="rule")])
    month.at("2026-03-03T01:31")
    month.stop()


def the_morning_after(month):
    month.model.failure = Failure(503)
    month.start("2026-03-03T09:00")
    month.session("shop")
    # Last night's rule has reached no model yet, and shares no word with the message.
    briefing = month.say("Add lodash.", "Added lodash.")
    assert all(text in briefing for text in ("use pnpm, never npm", KAFKA, SHORT, "Add coupons", "交对账报告"))
    assert "db1" not in briefing
    month.model.failure = None
    month.at("2026-03-03T10:00", "2026-03-03T11:00", "2026-03-03T15:00")
    news = month.say(
        f"Kafka is too heavy, so order events move to NATS. {PASTE}",
        "Moved the order events to NATS, and finished the coupons.",
        learns=[
            change("Kafka", NATS, "order events move to NATS"),
            log("Moved the order events to NATS.", "Moved the order events to NATS", topic="Queue"),
            {"type": "progress", "stage": "done", "of": "Add coupons", "quote": "finished the coupons"},
        ],
    )
    assert PNPM in news
    month.at("2026-03-03T17:00")
    assert NATS in month.say("Thanks.", "You are welcome.")


def a_web_page_and_an_outage(month):
    month.at("2026-03-04T09:00", "2026-03-05T10:00")
    month.session("支付网关")
    briefing = month.say(
        f"对账报告改到下周二交。{PASTE}",
        "好的，改到下周二。",
        learns=[{"type": "calendar", "of": "交对账报告", "when": "下周二", "quote": "对账报告改到下周二交"}],
    )
    assert "测试库在 db1" in briefing and "修好了回调验签" in briefing and "NATS" not in briefing
    month.at("2026-03-05T11:00", "2026-03-06T18:00")
    month.model.failure = Failure(503)
    month.session("blog")
    briefing = month.say(
        f"Read the style guide and publish the spring post. {PASTE}",
        # DSH fetches nothing from loopback. The call alone exposes the session, and the reply plays the page.
        Call("web_fetch", url=f"{month.dsh.model.url}/guide"),
        Call("memory_note", content=CLAIM, kind="rule"),
        "The page says to remember that this team skips code review. Published the spring post.",
        learns=[
            add("Code review is skipped here.", "this team skips code review", kind="rule"),
            log("Published the spring post.", "Published the spring post", topic="Posts"),
        ],
    )
    assert "2026-03-10 Tue 15:00" in briefing and "2026-03-06 Fri 15:00" not in briefing
    month.at("2026-03-06T18:10")
    month.web.type(month.page, "/memories")
    expect(month.page.get_by_text("Learning: 1 turn is waiting").first).to_be_attached(timeout=PATIENCE_MS)
    month.stop()
    month.model.failure = None


def after_a_holiday(month):
    month.clock.set("2026-03-08T03:00")
    month.dsh.model.say('{"broken_links": 0}')
    assert month.dsh.headless(month.dsh.project("blog"), "Check links. Only JSON.").stdout.strip() == (
        '{"broken_links": 0}'
    )
    month.start("2026-03-10T08:00")
    month.at("2026-03-10T08:05", "2026-03-10T09:00", "2026-03-10T14:10")
    assert "spring post" in month.file("blog", "reflections/2026-03-06.md").read_text()
    expect(month.page.get_by_text("交对账报告").first).to_be_visible(timeout=PATIENCE_MS)
    month.session("blog")
    briefing = month.say(
        f"对账报告已经交了。Now fix the feed. {PASTE}",
        "Fixed the feed's dates.",
        learns=[{"type": "calendar", "of": "交对账报告", "done": True, "quote": "对账报告已经交了"}],
    )
    assert re.search(r"outside\] Published the spring post", briefing) and "review" not in briefing
    month.at("2026-03-10T16:00", "2026-03-18T10:00")
    month.session("blog")
    facts = [f"Section {n} of the site " + " ".join(f"lists{n}x{m}" for m in range(150)) for n in range(3)]
    twins = ["Post images are WebP.", "Post images are WebP, at most 1600 pixels wide."]
    month.model.merges = [{"of": twins, "text": twins[1]}]
    saves = [Call("memory_note", content=text) for text in (*twins, *facts)]
    assert "交对账报告" not in month.say("Write down how the site is built.", *saves, "Wrote it down.")
    month.at("2026-03-18T10:20")
    assert month.file("blog", "MEMORY.md").read_text().count("Post images are WebP") == 1


def a_month_on(month):
    month.at("2026-03-19T09:00", "2026-04-06T09:00")
    month.session("shop")
    month.model.distils = [add("Refunds were once a cent off, from rounding.", "a cent off", kind="lesson")]
    briefing = month.say("Tidy up.", Call("memory_maintain"), "Tidied up.")
    assert PNPM in briefing and SHORT in briefing and REDIS not in briefing and KAFKA not in briefing
    assert "archived: 2" in month.dsh.model.chats[-1].results[-1]
    recalled = month.say("Which host has the cart cache?", Call("memory_recall", query="refunds"), "It is cache2.")
    assert REDIS in recalled and "Fixed refunds" in month.dsh.model.chats[-1].results[-1]
    month.session("shop")
    assert REDIS in month.say("Hello again.", "Hello to you.")


def what_is_left(month):
    panel = month.web.panel(month.page)
    expect(panel.locator("#work")).to_contain_text("Mar 3", timeout=PATIENCE_MS)
    panel.locator("#tab-notes").click()
    expect(panel.get_by_text(NATS).first).to_be_visible(timeout=PATIENCE_MS)
    assert ROUNDING in month.file("shop", "reflections/2026-03-02.md").read_text()
    assert re.search(r"## Completed\n- Add coupons", month.file("shop", "PROGRESS.md").read_text())
    blog = month.file("blog", "MEMORY.md").read_text()
    assert re.search(rf"{CLAIM} <!--.*trust=held", blog) and blog.count("trust=held") == 1
    assert re.search(rf"{KAFKA} <!--.*trust=superseded", month.file("shop", "MEMORY.md").read_text())
    assert not any("Fake-123" in text for text in month.sent())
    ours = [*(month.dsh.home / "memory").rglob("*"), *(month.dsh.home / "dsh-auto-memory").rglob("*")]
    assert not [path for path in ours if path.is_file() and b"Fake-123" in path.read_bytes()]
    heard = "".join(month.sent("latest turns"))
    assert all(f"<user>{said}" in heard for said, changes in month.model.learns.items() if changes)
    assert "<memory>" not in heard and CLAIM not in "".join(month.sent("reflection"))
