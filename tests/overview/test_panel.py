"""The Overview in Chromium."""

import itertools

import pytest

from tests.support.frame import HOSTILE, assert_inert, check, expect, toast
from tests.support.home import CWD
from tests.support.overview_model import summaries
from webui.core.assets import STATIC
from webui.demo.history import write_history


@pytest.fixture
def shop(home):
    home.clock.set("2027-03-03T16:40")
    write_history(home.paths, home.clock.now())
    return str(home.user / "code/shop")


def place(node):
    """Where a node is on the map, and how wide."""
    chart, box = node.page.locator("#chart").bounding_box(), node.bounding_box()
    return round(box["x"] - chart["x"]), round(box["y"] - chart["y"]), round(box["width"])


def node(page, name):
    return page.locator("#chart").get_by_role("button", name=name, exact=True)


def test_a_full_page_shows_the_day_and_passes_the_checks(home, shop, visit):
    home.context("Get the release out", cwd=shop, session="s1")
    page = visit(cwd=shop, session="s1")
    expect(page.locator("#due")).to_contain_text("Release 2.14")
    expect(page.locator("#due li").first).to_contain_text("Overdue")
    expect(page.locator("#progress [data-stage=doing]").first).to_contain_text("Apple Pay at checkout")
    expect(page.locator("#learned li")).to_have_count(2)
    expect(page.locator("#review li")).to_have_count(2)
    node(page, "Postgres").click()
    check(page, "overview")
    page.locator("#learned").get_by_role("link", name="Release on Tuesday").click()
    expect(page.locator("#tab-notes")).to_have_attribute("aria-current", "page")


def test_an_empty_page_says_what_to_do_and_fills_as_work_is_logged(home, log, visit):
    home.memory.start()
    page = visit(lang="zh", view="tab", session="s1")
    expect(page.locator("#work")).to_contain_text("这里还没有工作记录")
    expect(page.locator("#map")).to_contain_text("项目有了记忆之后")
    check(page, "overview-empty")
    home.write(home.shelf().log(home.store.today()), "## 退款（09:30）\n- 查明重复退款。\n")
    expect(page.locator("#greeting")).to_contain_text("今天主要在做退款。")
    expect(node(page, "退款")).to_be_visible()


def test_drawers_open_by_keyboard_and_a_live_update_leaves_them_open(home, log, visit):
    log("Refunds", "Found the double refund.")
    home.clock.advance(hours=5)
    log("Checkout", "Fixed the total.")
    page = visit()
    morning = page.locator("#period-2027-03-03-forenoon")
    point, work = morning.get_by_text("Found the double refund."), morning.locator("details summary")
    expect(work).to_be_hidden()
    morning.locator("> summary").press("Enter")
    expect(point).to_be_hidden()
    work.press("Enter")
    home.clock.advance(hours=4)
    log("Deployment", "Released 2.14.")
    expect(page.locator("#work .period")).to_have_count(3)
    expect(point).to_be_visible()
    expect(work).to_be_focused()


def test_what_the_model_writes_arrives_live_and_can_be_written_again(model, log, visit):
    log("Refunds", "Found the double refund.")
    model.free.clear()
    page = visit()
    expect(page.locator("#greeting")).to_contain_text("Writing…")
    model.free.set()
    expect(page.locator("#work")).to_contain_text("Written 10:00")
    expect(node(page, "Model topic")).to_be_visible()
    expect(page.locator("#spend")).to_contain_text("3 of 24 calls")
    expect(page.locator("#spend")).to_contain_text("1,650 tokens")
    line = log("Refunds", "Wrote to support.")
    model.replies["greeting"] = {"greeting": "Second greeting."}
    model.replies["summaries"] = summaries("Second summary.")
    model.replies["map"] = {"topics": [{"label": "Second topic", "detail": "More.", "entries": [line.id]}]}
    for part in ("#greeting", "#work", "#map"):
        button = page.locator(part).get_by_role("button", name="Write again")
        button.press("Enter")
        expect(page.locator(part)).to_contain_text("Second ")
        expect(button).to_be_focused()


def test_an_item_that_is_due_is_ticked_off_and_brought_back(home, log, visit):
    home.tool("calendar_add", title="Release 2.14", date="2027-03-04", time="11:00")
    page = visit()
    expect(page.locator("#due li")).to_contain_text("Tomorrow 11:00")
    page.get_by_role("button", name="Mark “Release 2.14” as done").click()
    expect(page.locator("#due")).to_contain_text("Nothing is due.")
    assert "[x] 11:00" in home.store.layout.user.calendar.path.read_text("utf-8")
    toast(page).get_by_role("button", name="Undo").click()
    expect(page.locator("#due")).to_contain_text("Release 2.14")


def test_beside_a_chat_it_shows_what_the_session_is_given_and_why(home, visit):
    home.save("Deploys go through port 8443.")
    page = visit(view="tab", session="s1", width=611)
    given = page.locator("#session")
    expect(given).to_contain_text("Nothing yet.")
    home.context("Another chat", session="s2")
    first = home.post("context", cwd=CWD, session="s1", message="Hello there")
    expect(given.get_by_role("link", name="Deploys go through port 8443.")).to_be_visible()
    expect(given).to_contain_text("Briefing")
    home.tool("memory_forget", id=first["entries"][0]["id"], session="s2")
    home.context("And now?", session="s1", visible=[first["id"]])
    expect(given.locator("summary").first).to_contain_text("Correction")
    expect(given).not_to_contain_text("Another chat")


def test_the_map_pans_zooms_and_opens_details_by_pointer_and_keeps_them_live(home, shop, log, visit):
    page = visit(cwd=shop)
    topic = node(page, "Checkout")
    topic.hover()
    x, y, width = place(topic)
    start = topic.bounding_box()
    page.mouse.move(start["x"] + 20, start["y"] + 10)
    page.mouse.down()
    page.mouse.move(start["x"] - 40, start["y"] + 40, steps=3)
    page.mouse.up()
    assert place(topic) == pytest.approx((x - 60, y + 30, width), abs=2)
    expect(topic).to_have_attribute("aria-expanded", "false")
    page.get_by_role("button", name="Zoom in").click()
    assert place(topic)[2] == pytest.approx(width * 1.25, abs=3)
    topic.click()
    about = page.locator(".about:visible")
    expect(about).to_contain_text("The total no longer jumps")
    zoomed = place(topic)
    log("Checkout", "Coupons stack correctly.", cwd=shop)
    expect(about).to_contain_text("Coupons stack correctly.")
    assert place(topic)[2] == zoomed[2]
    about.get_by_role("button", name="Close").click()
    page.get_by_role("button", name="Fit").click()
    topic.hover()
    page.keyboard.down("Control")
    page.mouse.wheel(0, 100)
    page.keyboard.up("Control")
    node(page, "payments").click()
    assert place(topic)[2] == pytest.approx(width * 0.92, abs=4)
    expect(about).to_contain_text("payments is inside shop.")
    about.get_by_role("link", name="Open this project").click()
    expect(page.locator("#switcher summary")).to_contain_text("payments")


def test_the_map_works_by_keyboard_alone_in_a_narrow_frame(shop, visit):
    page = visit(cwd=shop, width=400)
    own, chart = node(page, "shop"), page.locator("#chart")
    chart.focus()
    x, y, width = place(own)
    for key in ("ArrowRight", "ArrowUp"):
        page.keyboard.press(key)
    assert place(own) == pytest.approx((x - 48, y + 48, width), abs=1)
    page.keyboard.press("+")
    assert place(own)[2] > width
    for each in chart.get_by_role("button").all():
        page.keyboard.press("Tab")
        expect(each).to_be_focused()
        left, top, wide = place(each)
        assert 0 <= left <= chart.bounding_box()["width"] - wide and 0 <= top < chart.bounding_box()["height"]
    page.keyboard.press("Enter")
    expect(page.locator(".about:visible")).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.locator(".about:visible")).to_have_count(0)
    expect(each).to_be_focused()


def test_on_a_crowded_map_nothing_overlaps_and_each_label_fits(home, log, visit):
    for project, topic in itertools.product(("shop", *"abcdefghijk"), range(7)):
        label = (
            "Common",
            f"{project} 很长很长的中文主题名称还没有结束",
            f"WWW MMM {project}",
            f"{project} topic {topic}",
        )
        log(label[min(topic, 3)], f"Line {topic}.", cwd=f"/p/{project}")
    page = visit()
    expect(page.locator("#map")).to_contain_text("3 smaller projects are not drawn.")
    measure = "all => all.map(each => each.getBoundingClientRect().toJSON())"
    boxes, labels = (page.locator(f"#chart {name}").evaluate_all(measure) for name in ("rect", "text"))
    assert len(boxes) > 35
    assert all(label["width"] < box["width"] for box, label in zip(boxes, labels, strict=True))
    for a, b in itertools.combinations(boxes, 2):
        assert a["right"] < b["left"] or b["right"] < a["left"] or a["bottom"] < b["top"] or b["bottom"] < a["top"]


def test_stored_and_model_text_stays_inert(home, model, log, visit):
    line = log(HOSTILE, HOSTILE)
    home.save(HOSTILE)
    home.tool("calendar_add", title=HOSTILE[:100], date="2027-03-04")
    home.context(HOSTILE, session="s1")
    model.replies["greeting"] = {"greeting": HOSTILE}
    model.replies["summaries"] = summaries(HOSTILE, HOSTILE)
    model.replies["map"] = {"topics": [{"label": HOSTILE, "detail": HOSTILE, "entries": [line.id]}]}
    page = visit(session="s1")
    for part in ("#greeting", "#work", "#map"):
        expect(page.locator(part)).to_contain_text("Written 10:00")
    assert_inert(page)


def test_the_panels_script_and_style_stay_small():
    assert sum(path.stat().st_size for path in STATIC.glob("overview.*")) <= 9000
