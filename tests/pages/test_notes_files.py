"""Notes beside an editor, a sync tool and a project that moved."""

import pytest

from tests.support.frame import check, choose, confirm, expect, row, toast
from webui.pages import references
from webui.store.entry import hashed_id


@pytest.fixture
def watched(home):
    """The project's notes file, which the running memory watches."""
    home.save("We use pnpm.")
    home.save("Money is stored in cents.")
    home.memory.start()
    home.memory.index.sync()
    return home.shelf().notes.path


def rewrite(path, old, new):
    path.write_text(path.read_text().replace(old, new))


def open_editor(page):
    page.locator("#project-menu summary").click()
    page.get_by_role("button", name="Edit the project’s file").click()
    return page.get_by_label("Text of the file")


def test_what_an_editor_removed_or_a_person_forgot_is_restored(home, visit, watched):
    page = visit("notes")
    choose(page, "cents", "Forget")
    expect(row(page, "cents")).to_have_count(0)
    watched.write_text("# Notes\n")
    page.get_by_role("link", name="Take a look").click()
    expect(page.locator("#lost")).to_contain_text("We use pnpm.")
    check(page, "notes-restore")
    page.locator("#lost").get_by_role("button", name="Restore").click()
    expect(page.locator("#lost")).to_have_count(0)
    page.locator("#forgotten").get_by_role("button", name="Restore").click()
    expect(page.get_by_text("Nothing to restore")).to_be_visible()
    assert {entry.text for entry in home.store.read(home.shelf().notes)} == {
        "We use pnpm.",
        "Money is stored in cents.",
    }


def test_an_edit_in_place_does_not_overwrite_a_change_unasked(visit, watched):
    page = visit("notes")
    choose(page, "pnpm", "Edit")
    page.get_by_label("Text of the entry").fill("We use bun.")
    watched.write_text(watched.read_text().replace("pnpm", "yarn") + "- A third note.\n")
    expect(row(page, "third")).to_be_visible()
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.locator("#clash")).to_contain_text("We use yarn.")
    assert "bun" not in watched.read_text()
    page.get_by_role("button", name="Save mine anyway").click()
    expect(row(page, "bun")).to_be_visible()


def test_a_draft_outlives_the_entry_that_it_was_about(visit, watched):
    page = visit("notes")
    choose(page, "pnpm", "Edit")
    page.get_by_label("Text of the entry").fill("We use bun.")
    watched.write_text("- Something else entirely.\n")
    expect(page.locator("#editor")).to_contain_text("changed or removed elsewhere")
    expect(page.get_by_label("Text of the entry")).to_have_value("We use bun.")
    expect(page.get_by_label("Text of the entry")).to_be_focused()
    page.get_by_role("button", name="Save", exact=True).click()
    expect(row(page, "bun")).to_be_visible()
    expect(page.locator("#editor")).to_have_count(0)


def test_the_file_editor_gates_only_changed_lines_and_keeps_line_ends(home, visit):
    old = "\r\n# 笔记\r\n- 旧的密码是 Old-Fake-1\r\n"
    home.write(home.shelf().notes, old.encode("gbk"))
    page = visit("notes")
    editor = open_editor(page)
    editor.fill(editor.input_value() + "- 新的密码是 New-Fake-2\n")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(toast(page)).to_contain_text("masked")
    assert home.shelf().notes.path.read_bytes().decode("gbk") == old + "- 新的密码是 [secret]\r\n"


def test_the_file_editor_notices_a_change_made_meanwhile(visit, watched):
    page = visit("notes")
    editor = open_editor(page)
    editor.fill(editor.input_value() + "- Mine.\n")
    rewrite(watched, "pnpm", "yarn")
    page.keyboard.press("Escape")
    expect(open_editor(page)).to_have_value(watched.read_text().replace("yarn", "pnpm") + "- Mine.\n")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.locator("#file-clash")).to_contain_text("We use yarn.")
    check(page, "notes-file")
    assert "Mine" not in watched.read_text()
    page.get_by_role("button", name="Discard mine and reload").click()
    expect(page.locator("#file-clash")).to_be_empty()
    expect(editor).to_have_value(watched.read_text())
    editor.fill(editor.input_value() + "- Mine.\n")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(row(page, "Mine")).to_be_visible()
    assert "yarn" in watched.read_text()


def test_a_moved_project_is_offered_its_earlier_memory(home, visit):
    home.save("We use pnpm.", cwd="/gone/shop")
    (moved := home.user / "shop" / ".git").mkdir(parents=True)
    page = visit("notes", cwd=str(moved.parent))
    page.locator("#alerts").get_by_role("button").click()
    expect(page.locator("#dialog")).to_contain_text("/gone/shop")
    check(page, "notes-relink")
    page.get_by_role("button", name="Use this").click()
    expect(row(page, "pnpm")).to_be_visible()
    assert "pnpm" in home.context(cwd=moved.parent)
    page.locator("#project-menu summary").click()
    page.get_by_role("button", name="Relink earlier memory…").click()
    page.get_by_role("button", name="Unlink").click()
    expect(row(page, "pnpm")).to_have_count(0)


def test_memory_is_switched_off_and_on_for_the_project(home, visit):
    home.save("We use pnpm.")
    page = visit("notes")
    page.locator("#project-menu summary").click()
    page.get_by_role("button", name="Switch memory off here").click()
    confirm(page)
    expect(page.locator("header")).to_contain_text("Memory off")
    assert home.context() == ""
    check(page, "notes-off")
    page.get_by_role("button", name="Switch it on").click()
    expect(page.locator("header")).not_to_contain_text("Memory off")
    assert "pnpm" in home.context()


def test_a_file_that_is_not_text_is_named_and_the_rest_still_shows(home):
    home.save("Answer briefly.", "memory_user")
    home.write(home.shelf().notes, b"\x00\x01\x02\xff\x00\x00\x80")
    shown = home.client.http.get("notes", params={"cwd": "/p/shop"})
    assert (shown.status_code, "MEMORY.md is not text" in shown.text, "Answer briefly." in shown.text) == (
        200,
        True,
        True,
    )


@pytest.mark.parametrize(
    "name", ["../../../secret.md", "..\\secret.md", "handoff/../../x.md", "workspace.json", "", "a\0.md"]
)
def test_the_editor_opens_only_memory_files(home, name):
    home.save("We use pnpm.")
    reference = f"{hashed_id(home.shelf().name)}/{name}"
    assert home.client.http.get("notes/file", params={"cwd": "/p/shop", "file": reference}).status_code == 404


def test_an_action_lands_neither_on_changed_text_nor_in_another_project(home):
    home.save("We use pnpm.")
    file = home.shelf().notes
    form = {"do": "forget", "entry": references.of_entry(home.store.read(file)[0])}
    assert home.client.http.post("entries/act?cwd=/p/blog", data=form).status_code == 404
    rewrite(file.path, "pnpm", "yarn 4")
    assert home.client.http.post("entries/act?cwd=/p/shop", data=form).status_code == 409
    assert "yarn" in file.path.read_text()
