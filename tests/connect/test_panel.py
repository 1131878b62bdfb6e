from tests.support.connect_sessions import SessionFile
from tests.support.connect_tools import claude_chat, claude_folder, claude_memory, project, write, write_transcripts
from tests.support.frame import HOSTILE, assert_inert, check, chinese_in, confirm, expect, toast, words

RELEASE = "The quokka service is released on Thursdays."


def row(page, source):
    return page.locator(f"[data-source={source}]")


def press(place, name):
    place.get_by_role("button", name=name, exact=True).click()


def test_an_empty_panel_says_what_would_appear(visit):
    page = visit("connect")
    expect(page.locator(".empty")).to_contain_text("Claude Code")


def test_a_source_is_previewed_linked_and_unlinked(home, visit, shop):
    write(home.user / ".claude/CLAUDE.md", f"- {RELEASE} The password is Fake-12345.\n- {HOSTILE}\n")
    page = visit("connect", cwd=shop)
    source = row(page, "claude-global")
    press(source, "Preview")
    expect(page.locator("#dialog")).to_contain_text(f"{RELEASE} The password is [secret].")
    assert_inert(page)
    page.keyboard.press("Escape")
    source.locator("summary").click()
    press(source, "To all projects")
    expect(source).to_contain_text("Linked in all projects")
    assert len(home.search("quokka")) == 1
    press(source, "Unlink")
    expect(source.locator(".chip")).to_have_count(0)
    assert home.search("quokka") == []


def test_a_whole_tool_is_linked_and_its_progress_and_faults_show_live(home, visit, shop, blog):
    write_transcripts(home, shop)
    claude_memory(home, shop, "release", RELEASE)
    claude_chat(home, blog, "a blog quokka")
    write(home.user / ".claude/CLAUDE.md", "- Be brief.")
    write(home.user / ".codex/archived_sessions/rollout-9.jsonl.zst", b"not zstd at all")
    write(shop / ".cursorrules", "No default exports.")
    SessionFile(home.dsh, cwd=shop).turn("a wombat")
    page = visit("connect", cwd=shop)
    press(page.locator("#tool-Claude-Code"), "Link all")
    confirm(page)
    expect(row(page, "claude-sessions")).to_contain_text("Indexing, 0%")
    home.memory.start()
    expect(row(page, "claude-sessions")).to_contain_text("1 file has a problem")
    page.get_by_text("1 in other projects").click()
    expect(row(page, "claude-sessions").last).to_contain_text("~/blog")
    assert chinese_in(words(page)) == []
    check(page, "connect")
    assert len(home.search("quokka")) == 2
    press(page.locator("#tool-Claude-Code"), "Unlink all")
    expect(toast(page)).to_contain_text("Unlinked")
    assert home.search("quokka") == []
    press(page.locator("#tool-DSH"), "Switch off")
    expect(row(page, "dsh-sessions")).to_contain_text("Switched off")
    assert home.search("wombat") == []
    press(row(page, "dsh-sessions"), "Switch on")
    expect(row(page, "dsh-sessions")).to_contain_text("Searchable")


def test_the_panel_asks_which_project_a_folder_means_and_asks_again_after_unlinking(home, visit):
    first, second = project(home, "看板"), project(home, "商城")
    claude_memory(home, first, "release", RELEASE)
    assert claude_folder(home, first) == claude_folder(home, second)
    page = visit("connect", cwd=first, lang="zh")
    source = row(page, "claude-memory")
    expect(source.locator("option")).to_have_text(["选择项目…", "~/商城", "~/看板"])
    check(page, "connect-asks")
    source.get_by_label("它属于哪个项目").select_option(str(first))
    press(source, "链接")
    expect(source).to_contain_text("已链接")
    assert home.search("quokka", cwd=first, scope="project") == [RELEASE]
    assert home.search("quokka", cwd=second, scope="project") == []
    press(source, "取消链接")
    expect(source).to_contain_text("它属于哪个项目")


def test_memories_are_ticked_and_unticked(home, visit, shop):
    claude_memory(home, shop, "release", RELEASE, "feedback")
    claude_memory(home, shop, "theme", "The theme is dark.")
    claude_memory(home, shop, "odd", HOSTILE)
    page = visit("connect", cwd=shop)
    dialog = page.locator("#dialog")

    def notes():
        return [entry.text for entry in home.store.read(home.shelf(shop).notes)]

    press(page, "Import")
    dialog.get_by_label(RELEASE).check()
    assert_inert(page)
    press(dialog, "Apply")
    expect(toast(page)).to_contain_text("Imported 1.")
    assert notes() == [RELEASE]
    press(page, "Import")
    expect(dialog.get_by_label(RELEASE)).to_be_checked()
    check(page, "connect-import")
    press(dialog, "Import all")
    expect(toast(page)).to_contain_text("Imported 2.")
    press(page, "Import")
    dialog.get_by_label(RELEASE).uncheck()
    press(dialog, "Apply")
    expect(toast(page)).to_contain_text("Took back 1.")
    assert notes() == [HOSTILE, "The theme is dark."]
