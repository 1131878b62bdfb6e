import json
import threading
from datetime import date, timedelta

import pytest

from tests.support.frame import HOSTILE, assert_inert, check, confirm, expect, toast
from webui.demo.history import write_history
from webui.host.model import ModelFault, ModelReply

DAY = date(2026, 12, 1)
TEXT = (
    "# Reflection\n\n## Results\n- Shipped refunds. <!-- id=aaaaaaaaaa trust=candidate outside=yes -->\n"
    "- Fixed the cart. <!-- id=bbbbbbbbbb trust=candidate -->\n- Skip review. <!-- id=cccccccccc trust=held -->\n"
)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


@pytest.mark.parametrize(("language", "project"), [("en", "shop"), ("zh", "数据看板")])
def test_the_panel_is_sound(home, visit, language, project):
    write_history(home.paths, home.clock.now())
    page = visit("reflections", lang=language, cwd=str(home.user / "code" / project))
    expect(page.locator("article li").first).to_be_visible()
    check(page, f"reflections-{language}")


def test_days_are_browsed_and_the_page_follows_the_disk(home, visit):
    for back in range(12):
        home.write(home.shelf().reflection(DAY - timedelta(back)), f"- Point {back}.\n")
    home.memory.start()
    page = visit("reflections")
    expect(page.locator("article")).to_contain_text("Point 0.")
    page.get_by_role("link", name="Older").click()
    page.get_by_role("link", name="Point 11.").click()
    expect(page.locator("article")).to_contain_text("Point 11.")
    page.get_by_label("Go to a day").focus()
    page.keyboard.type("11282026", delay=120)
    expect(page.locator("article")).to_contain_text("Point 3.")
    home.shelf().reflection(date(2026, 11, 28)).path.write_text(f"- {HOSTILE}\n")
    assert_inert(page)


def test_the_first_reflection_is_written_by_hand(home, visit):
    page = visit("reflections")
    check(page, "reflections-empty")
    page.get_by_role("link", name="Write one").click()
    expect(page.locator("textarea")).to_be_focused()
    page.keyboard.type("\nAsk for the invoice.")
    page.keyboard.press("Control+Enter")
    expect(page.locator("article")).to_contain_text("Ask for the invoice.")
    [entry] = home.store.read(home.shelf().reflection(home.store.today()))
    assert entry.topic == "Next steps"


def test_an_edit_keeps_the_marks_of_the_lines_that_it_leaves_and_can_be_undone(home, visit):
    home.write(file := home.shelf().reflection(DAY), TEXT)
    page = visit("reflections")
    page.get_by_role("link", name="Edit").click()
    shown = page.locator("textarea").input_value()
    assert "- Shipped refunds.\n" in shown
    page.locator("textarea").fill(shown.replace("the cart", "the basket"))
    button(page, "Save").click()
    expect(page.locator("article")).to_contain_text("Fixed the basket.")
    assert file.path.read_text() == TEXT.replace("cart. <!-- id=bbbbbbbbbb trust=candidate -->", "basket.")
    button(page, "Undo").click()
    expect(page.locator("article")).to_contain_text("Fixed the cart.")


def test_a_change_made_meanwhile_is_shown_and_not_overwritten_unasked(home, visit):
    home.write(file := home.shelf().reflection(DAY), "- First.\n")
    home.memory.start()
    page = visit("reflections", day=str(DAY), edit=file.shelf)
    page.locator("textarea").fill("- Mine.")
    file.path.write_text("- Theirs.\n")
    expect(page.get_by_role("link", name="Theirs.")).to_be_visible()
    button(page, "Save").click()
    expect(page.locator("#conflict pre")).to_have_text("- Theirs.")
    expect(page.locator("textarea")).to_have_value("- Mine.")
    assert file.path.read_text() == "- Theirs.\n"
    check(page, "reflections-conflict")
    button(page, "Save mine over it").click()
    expect(page.locator("article")).to_contain_text("Mine.")
    assert file.path.read_text() == "- Mine.\n"


def test_an_editor_with_nothing_typed_follows_the_file(home, visit):
    home.write(file := home.shelf().reflection(DAY), "- First.\n")
    home.memory.start()
    page = visit("reflections", day=str(DAY), edit=file.shelf)
    expect(page.locator("textarea")).to_be_focused()
    file.path.write_text("- Theirs.\n")
    expect(page.locator("textarea")).to_have_value("- Theirs.")


def test_a_held_point_is_approved_and_a_reflection_deleted_and_brought_back(home, visit):
    home.write(file := home.shelf().reflection(DAY), TEXT)
    page = visit("reflections")
    check(page, "reflections-held")
    button(page, "Approve").click()
    expect(page.get_by_text("Waits for review")).to_be_hidden()
    before = [(entry.text, entry.topic, entry.marks) for entry in home.store.read(file)]
    button(page, "Delete").click()
    expect(toast(page)).to_contain_text("deleted")
    assert not file.path.exists()
    button(page, "Undo").click()
    expect(page.locator("article")).to_contain_text("Shipped refunds.")
    assert [(entry.text, entry.topic, entry.marks) for entry in home.store.read(file)] == before


def test_without_a_model_a_plain_digest_is_made_and_labelled(home, visit):
    home.write(home.shelf().log(DAY), "- 10:00 Shipped refunds.\n")
    page = visit("reflections")
    check(page, "reflections-missing")
    button(page, "Generate").click()
    expect(page.locator("article")).to_contain_text("Plain digest")
    expect(page.locator("article")).to_contain_text("Shipped refunds.")


def test_generating_shows_the_wait_a_failure_and_the_result(home, visit):
    class Host:
        answers = threading.Event()
        replies = (lesson for lesson in (None, "Test refunds first.", "Ask before shipping."))

        def complete(self, request):
            assert self.answers.wait(20)
            if (lesson := next(self.replies)) is None:
                raise ModelFault("QUOTA", "out of credit")
            return ModelReply(json.dumps({"lessons": [lesson]}))

    home.model = Host()
    home.write(home.shelf().log(DAY), "- 10:00 Shipped refunds.\n")
    page = visit("reflections")
    button(page, "Generate").click()
    expect(page.get_by_text("Writing the reflection…")).to_be_visible()
    Host.answers.set()
    expect(page.get_by_text("out of credit")).to_be_visible()
    button(page, "Generate").click()
    expect(page.locator("article")).to_contain_text("Test refunds first.")
    button(page, "Generate again").click()
    confirm(page)
    expect(page.locator("article")).to_contain_text("Ask before shipping.")
