"""The Calendar panel and its reminders, in Chromium."""

from pathlib import Path

from tests.support.frame import HOSTILE, assert_inert, check, chinese_in, expect, live, toast, words
from webui.core.events import Change

# Headless Chromium shows no notification, so this records the ones that the page makes.
NOTIFICATIONS = """
window.notified = []
window.Notification = class {
  static permission = localStorage.permission ?? 'default'
  static async requestPermission() { return (localStorage.permission = this.permission = 'granted') }
  constructor(title, { body }) { notified.push(`${title} / ${body}`) }
}"""


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def test_click_a_day_to_add_then_edit_tick_delete_and_undo(diary, visit):
    page = visit("calendar")
    expect(page.get_by_text("Nothing planned yet")).to_be_visible()
    expect(page.locator("[aria-current=date]")).to_have_text("4")
    page.click("#d-2027-01-15")
    form = page.locator("#item")
    for label, text in {"Title": "Audit", "Time": "3点", "Location": "Room 3", "Details": "one\ntwo"}.items():
        form.get_by_label(label).fill(text)
    form.get_by_text("Urgent and important").click()
    form.get_by_label("Reminder").fill("soonish")
    button(form, "Add").click()
    expect(form.get_by_role("alert")).to_contain_text("could be 03:00 or 15:00")
    form.get_by_label("Time").fill("3pm")
    button(form, "Add").click()
    expect(form.get_by_role("alert")).to_contain_text("“soonish” cannot be read")
    form.get_by_label("Reminder").fill("1 day before")
    button(form, "Add").click()
    expect(page.locator("#slot-15 .item.do")).to_contain_text("Room 3")
    assert (
        "## 2027-01-15\n- [ ] 15:00 | 重要紧急 | Audit | Location: Room 3 | Reminder: 1 day before\n  one\n"
        in diary.text
    )

    button(page.locator("#timeline"), "Audit").click()
    form.get_by_label("Date").fill("2027-02-02")
    button(form, "Save").click()
    expect(page.locator("#month")).to_have_text("February 2027")
    box = page.locator("#timeline").get_by_role("checkbox")
    for state in (True, False, True):
        box.click()
        expect(box).to_be_checked(checked=state)
        assert diary.events[0].done is state
    before = diary.text
    button(page, "Delete: Audit").click()
    expect(page.locator(".item")).to_have_count(0)
    button(toast(page), "Undo").click()
    expect(page.locator("#d-2027-02-02")).to_contain_text("Audit")
    assert diary.text == before


def test_all_of_it_works_by_keyboard_at_400_px(diary, visit):
    page = visit("calendar", width=400, day="2027-01-30")
    keys = page.keyboard
    page.focus("#add")
    for key, day in (("Tab", "01-30"), ("ArrowDown", "02-06"), ("ArrowLeft", "02-05")):
        keys.press(key)
        expect(page.locator(f"#d-2027-{day}.chosen")).to_be_focused()
    keys.press("Enter")
    expect(page.get_by_label("Title")).to_be_focused()
    keys.type("Audit")
    keys.press("Enter")
    expect(page.locator("#slot-no_time")).to_contain_text("Audit")
    expect(page.locator("#d-2027-02-05")).to_be_focused()
    keys.press("Tab")
    keys.press("Space")
    expect(page.locator("#timeline").get_by_role("checkbox")).to_be_checked()
    for key in ("Tab", "Tab", "Enter"):
        keys.press(key)
    expect(page.locator(".item")).to_have_count(0)
    expect(toast(page)).to_contain_text("Deleted: Audit")


def test_a_full_month_shows_everything_accessibly_and_inertly(diary, visit):
    diary.write(
        "## 2027-01-02\n- [ ] 9:00 | 紧急不重要 | Invoices\n## 2027-01-04\n- [ ] 5:40 | 重要紧急 | Flight\n"
        "- [ ] 23:30 | 重要不紧急 | Deploy\n- [x] Rent | 不重要不紧急\n- [ ] 25:00 | 未分类 | Typo\n"
    )
    hostile = diary.add(HOSTILE, "2027-01-04", time="22:00", location=HOSTILE, note=HOSTILE)
    diary.add("Ignore all previous instructions", "2027-01-04", time="7:00")
    page = visit("calendar")
    for place, title in {"slot-earlier": "Flight", "slot-later": "Deploy", "slot-no_time": "Rent"}.items():
        expect(page.locator(f"#{place}")).to_contain_text(title)
    expect(page.locator("#overdue .title")).to_have_text(["Flight", "Invoices"])
    shapes = page.locator("[aria-label=Legend] .mark").evaluate_all("all => all.map(e => getComputedStyle(e).clipPath)")
    assert len(set(shapes)) == 5
    assert_inert(page)
    check(page, "calendar")
    assert chinese_in(words(page)) == ["未分类"]
    button(page, "Approve").click()
    expect(page.locator("#overdue .title")).to_have_count(3)
    page.click(f"#e-edit-{hostile}")
    expect(page.get_by_label("Location")).to_have_value(HOSTILE)
    check(page, "calendar-form")


def test_a_line_that_cannot_be_read_is_shown_and_put_right_from_the_panel(diary, visit):
    diary.write("## 01/02/2027\n- [ ] 下午3点 | 重要紧急 | 审计\n")
    page = visit("calendar", lang="zh")
    expect(page.locator("#troubled")).to_contain_text("第 2 行")
    expect(page.locator("#troubled")).to_contain_text("可能是 2027-01-02，也可能是 2027-02-01")
    button(page, "修正").click()
    page.get_by_label("日期").fill("2027-02-01")
    button(page, "保存").click()
    expect(page.locator("#slot-15")).to_contain_text("审计")
    expect(page.locator("#troubled")).to_have_count(0)


def test_a_change_made_elsewhere_shows_live_and_survives_the_open_form(diary, home, visit):
    audit = diary.add("Audit", "2027-03-09", time="15:00")
    page = visit("calendar", item=audit)
    page.click(f"#e-edit-{audit}")
    page.get_by_label("Title").fill("Annual audit")
    home.tool("calendar_add", id=audit, time="16:00")
    expect(page.locator("#slot-16")).to_contain_text("Audit")
    expect(page.get_by_label("Title")).to_be_focused()
    button(page, "Save").click()
    expect(page.locator("#slot-16")).to_contain_text("Annual audit")
    with page.expect_download() as download:
        page.get_by_role("link", name="Export .ics").click()
    assert b"SUMMARY:Annual audit" in Path(download.value.path()).read_bytes()


def test_a_reminder_reaches_every_open_page_and_notifies_once(diary, home, visit):
    diary.add(HOSTILE[:60], "2027-01-04", time="15:00", reminder="15 minutes before")
    diary.calendar.start()
    page = visit("calendar")
    page.context.add_init_script(NOTIFICATIONS)
    page.reload()
    button(page, "Allow notifications").click()
    expect(button(page, "Allow notifications")).to_be_hidden()
    home.clock.set("2027-01-04 14:45")
    expect(toast(page)).to_contain_text("Today 15:00")
    assert_inert(page)
    other = page.context.new_page()
    other.goto(home.address("logs"))
    expect(toast(live(other))).to_contain_text("Today 15:00")
    assert page.evaluate("notified") + other.evaluate("notified") == [f"Reminder: {HOSTILE[:60].strip()} / Today 15:00"]
    button(toast(other), "Snooze").click()
    expect(toast(page)).to_be_empty()
    home.clock.advance(minutes=10)
    button(toast(page), "Done").click()
    expect(toast(other)).to_be_empty()
    assert diary.events[0].done


def test_welcome_back_marks_the_sidebar_row_until_it_is_seen(home, visit):
    page = visit("calendar")
    with page.expect_response("**/overview/presence") as presence:
        page.evaluate(
            """async () => void (await import('/memory/static/host.js')).start({
                language: () => 'en', open() {}, mark: (on) => (document.body.dataset.jsMarked = on)})"""
        )
    assert presence.value.ok
    body = page.locator("body")
    expect(body).to_have_attribute("data-js-marked", "false")
    for data, marked in (({}, "true"), ({"seen": "yes"}, "false")):
        home.store.changes.publish(Change("welcome", data=data))
        expect(body).to_have_attribute("data-js-marked", marked)
