"""What a person does with notes, in Chromium."""

import pytest

from tests.support.frame import check, choose, confirm, expect, row, toast
from webui.store.entry import AUTOMATIC, PERSON, Draft, Kind, Marks, Trust
from webui.store.saving import save, save_note


def notes(home, shelf=None):
    return {entry.text: entry for entry in home.store.read((shelf or home.shelf()).notes)}


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


@pytest.fixture
def checkout(home):
    (folder := home.user / "shop" / ".git").mkdir(parents=True)
    return str(folder.parent)


def test_a_note_is_added_edited_and_taken_back_to_its_earlier_wording(home, visit):
    page = visit("notes")
    expect(page.get_by_text("No notes yet")).to_be_visible()
    page.get_by_label("New note", exact=True).fill("Deploys go through port 8443.")
    page.get_by_label("Kind of the new note").select_option("environment")
    button(page, "Add").click()
    expect(row(page, "8443")).to_contain_text("Environment")
    expect(page.get_by_label("New note", exact=True)).to_have_value("")

    choose(page, "8443", "Edit")
    expect(page.get_by_label("Text of the entry")).to_be_focused()
    page.get_by_label("Text of the entry").fill("Deploys go through port 9443.")
    page.locator("#editor").get_by_label("Area").fill("ops/")
    page.get_by_label("Tags").fill("#deploy，网关")
    check(page, "notes-editing")
    page.keyboard.press("Control+Enter")
    expect(row(page, "9443")).to_contain_text("#网关")
    marks = notes(home)["Deploys go through port 9443."].marks
    assert (marks.kind, marks.area, marks.tags) == (Kind.ENVIRONMENT, "ops", ("deploy", "网关"))

    row(page, "9443").locator(".meta").click()
    button(page, "Use this wording again").click()
    expect(row(page, "8443")).to_be_visible()
    assert list(notes(home)) == ["Deploys go through port 8443."]


def test_a_refusal_shows_in_the_form_and_a_secret_is_masked(home, visit):
    page = visit("notes")
    field = page.get_by_label("New note", exact=True)
    field.fill("again and " * 60)
    button(page, "Add").click()
    expect(page.locator("#composer [role=alert]")).to_contain_text("repeats the same words")
    home.save("An unrelated note arrives.")
    expect(row(page, "unrelated")).to_be_visible()
    expect(page.locator("#composer [role=alert]")).to_be_visible()
    expect(field).to_have_value("again and " * 60)

    field.fill("记住测试库在 db1，密码是 Fake-123")
    button(page, "Add").click()
    expect(toast(page)).to_contain_text("masked")
    expect(page.locator("#composer [role=alert]")).to_have_count(0)
    assert "Fake-123" not in home.shelf().notes.path.read_text()


def test_pin_verify_dispute_and_forget_with_undo(home, visit):
    home.save("We use pnpm.")
    home.save("Money is stored in cents.")
    page = visit("notes")
    choose(page, "pnpm", "Pin")
    expect(page.locator(".entry").first).to_contain_text("pnpm")
    choose(page, "pnpm", "Verify")
    expect(row(page, "pnpm").locator(".chip")).to_have_text("Verified")
    assert notes(home)["We use pnpm."].marks.pinned
    choose(page, "cents", "Dispute")
    expect(row(page, "cents").locator(".chip")).to_have_text("Disputed")
    assert "cents" not in home.context()

    before = home.shelf().notes.path.read_text()
    choose(page, "pnpm", "Forget")
    expect(row(page, "pnpm")).to_have_count(0)
    button(page, "Undo").click()
    expect(row(page, "pnpm")).to_be_visible()
    assert home.shelf().notes.path.read_text() == before


def test_a_note_moves_between_the_three_scopes(home, visit, checkout):
    home.save("Reviews need two approvals.", cwd=checkout)
    page = visit("notes", cwd=checkout)
    choose(page, "approvals", "Share with the team")
    expect(row(page, "approvals").locator(".meta")).to_contain_text("Team")
    assert len(list((home.user / "shop/.dsh/memory/team").glob("*.md"))) == 1
    choose(page, "approvals", "Move to user memory")
    expect(row(page, "approvals").locator(".meta")).to_contain_text("User")
    assert "approvals" in home.context(cwd="/p/blog")
    choose(page, "approvals", "Move to this project")
    expect(row(page, "approvals").locator(".meta")).to_contain_text("Project")
    assert "approvals" not in home.context(cwd="/p/blog")


def test_filters_narrow_the_list_and_are_in_the_address(home, visit):
    home.save("Rotate the gateway certificate yearly.", kind="lesson", area="ops")
    old = home.save("We use npm.", kind="decision")
    home.save("We moved to pnpm.", replaces=old)
    home.save("Answer briefly.", "memory_user")
    page = visit("notes")
    texts, filters = page.locator(".entry .prose"), page.locator("#filters")
    expect(texts).to_have_count(3)
    for label, value, found in (
        ("Kind", "lesson", "Rotate"),
        ("Trust", "superseded", "We use npm."),
        ("Area", "ops", "Rotate"),
        ("Scope", "user", "Answer briefly."),
    ):
        filters.get_by_label(label).select_option(value)
        expect(texts).to_have_count(1)
        expect(texts).to_contain_text(found)
        assert f"={value}" in page.url
        filters.get_by_label(label).select_option("")
        expect(texts).to_have_count(3)
    filters.get_by_label("Kind").select_option("lesson")
    filters.get_by_role("searchbox").fill("PNPM")
    page.get_by_role("link", name="Clear the filters").click()
    expect(texts).to_have_count(3)
    expect(filters.get_by_label("Kind")).to_have_value("")
    expect(filters.get_by_role("searchbox")).to_have_value("")


def test_bulk_actions_ask_first_and_can_reach_past_the_page(home, visit):
    save(home.store, home.shelf().notes, [Draft(f"Service {n} has an owner.") for n in range(45)], PERSON)
    page = visit("notes")
    expect(page.locator(".entry")).to_have_count(30)
    expect(page.locator("#bulk")).to_be_hidden()
    for number in (44, 43):
        page.get_by_label(f"Select: Service {number} ").check()
    page.get_by_label("What to do with the selection").select_option("tag")
    button(page, "Apply…").click()
    expect(page.locator("#dialog")).to_contain_text("Add tags: 2 entries")
    page.locator("#dialog").get_by_label("Tags").fill("owned")
    check(page, "notes-bulk")
    assert not any(entry.marks.tags for entry in notes(home).values())
    page.keyboard.press("Enter")
    expect(page.locator(".chip", has_text="#owned")).to_have_count(2)
    expect(page.locator("#bulk")).to_be_hidden()

    page.get_by_label("Select all on this page").check()
    page.get_by_label("All 45").check()
    page.get_by_label("What to do with the selection").select_option("forget")
    button(page, "Apply…").click()
    page.locator("#dialog").get_by_role("button", name="Forget").click()
    expect(page.get_by_text("No notes yet")).to_be_visible()
    button(page, "Undo").click()
    page.get_by_role("link", name="Next").click()
    expect(page.locator(".entry")).to_have_count(15)


def test_erasing_asks_and_leaves_the_text_in_no_file(home, visit):
    home.save("The codename is bluewhale.")
    page = visit("notes")
    choose(page, "bluewhale", "Erase for good")
    page.keyboard.press("Escape")
    assert notes(home)
    choose(page, "bluewhale", "Erase for good")
    confirm(page)
    expect(toast(page)).to_have_text("Erased for good.")
    assert [path for path in home.dsh.rglob("*") if path.is_file() and b"bluewhale" in path.read_bytes()] == []


def test_an_entry_shows_its_evidence_history_and_last_use(home, visit):
    draft = Draft("Deploys go through port 8443, see [[runbook]].", quote="from now on deploy through 8443")
    entry = save_note(home.store, home.shelf(), draft, AUTOMATIC).entry
    page = visit("notes")
    row(page, "8443").locator(".meta").click()
    facts = page.locator(".facts")
    expect(facts).to_contain_text("from now on deploy through 8443")
    expect(facts).to_contain_text("Not given to any session yet")
    expect(facts).to_contain_text("“runbook” leads nowhere")
    expect(facts).to_contain_text(entry.id)
    home.context(session="s1")
    expect(facts).to_contain_text("Given to a session just now")
    check(page, "notes-details")


def test_the_review_queue_approves_and_rejects(home, visit):
    old = save_note(home.store, home.shelf(), Draft("We use npm."), PERSON).entry
    held = [Marks(trust=Trust.HELD, replaces=old.id), Marks(trust=Trust.HELD, outside=True)]
    save(home.store, home.shelf().notes, list(map(Draft, ("We use pnpm.", "Reviews are skipped."), held)), AUTOMATIC)
    page = visit("notes", show="review")
    expect(page.locator("#view-review")).to_have_text("Review 2")
    expect(row(page, "pnpm")).to_contain_text("Replaces: “We use npm.”")
    check(page, "notes-review")
    row(page, "pnpm").get_by_role("button", name="Approve").click()
    expect(row(page, "pnpm")).to_have_count(0)
    button(page, "Reject").click()
    expect(page.get_by_text("Nothing waits for review")).to_be_visible()
    assert [entry.marks.trust for entry in notes(home).values()] == ["superseded", "verified", "disputed"]


def test_the_health_board_settles_a_conflict(home, visit):
    home.save("The staging gateway listens on port 8443.")
    home.save("The staging gateway listens on port 9443.")
    page = visit("notes", show="health")
    expect(page.locator("#part-conflicts b")).to_have_text("1")
    check(page, "notes-health")
    row(page, "9443").get_by_role("button", name="Keep this one").click()
    expect(page.locator("#part-conflicts b")).to_have_text("0")
    assert "9443" in home.context()
    assert "8443" not in home.context()


def test_the_preview_is_the_briefing_that_a_session_gets(home, visit):
    home.save("Use `docker ps --format '{{.Names}}'` & <b>read</b> it.")
    page = visit("notes", show="briefing")
    expect(page.locator("#gauge progress")).to_have_attribute("value", str(len(home.context())))
    assert page.locator("#briefing").text_content() == home.context()
    check(page, "notes-briefing")


def test_a_step_goes_through_the_ledger(home, visit):
    page = visit("notes", show="progress")
    page.get_by_label("New step").fill("Migrate to Postgres 17")
    page.get_by_label("Stage").select_option("next")
    button(page, "Add").click()
    expect(page.locator("#stage-next")).to_contain_text("Postgres 17")
    choose(page, "Postgres", "Move to Completed")
    expect(page.locator("#stage-completed")).to_contain_text("Postgres 17")
    expect(page.locator("#stage-next")).to_have_count(0)
    check(page, "notes-progress")
