"""From a chat in real DSH to the next session's briefing."""

import json

from tests.support.dsh import Dsh, wait_for
from tests.support.learn import add, log


def test_a_chat_is_learned_from_and_briefs_the_next_session(tmp_path):
    changes = [
        add("本项目使用 pnpm 管理依赖。", "以后都用 pnpm", kind="rule"),
        add("Staging is on port 8443.", "staging is on 8443"),
        log("删除了 package-lock.json。", "已删除 package-lock.json"),
    ]
    with Dsh(tmp_path) as dsh:
        shop = dsh.project("shop")
        dsh.model.background = lambda request: json.dumps({"changes": changes})
        dsh.headless(shop, "Note that staging is on 8443.")
        dsh.settings(autoConsolidateMinChars=10, autoConsolidateCooldownMinutes=0)
        dsh.model.say("已删除 package-lock.json。")
        with dsh.sdk(shop) as harness:
            harness.run("以后都用 pnpm，测试库密码是 Fake-123")
            logs = dsh.home / "memory" / "workspaces"
            try:
                wait_for(lambda: any("package-lock" in path.read_text() for path in logs.glob("*/20*.md")), "the log")
            except AssertionError as error:
                error.add_note(dsh.tool("memory_status", shop))
                raise
        with dsh.sdk(shop) as harness:
            harness.run("Hello again.")
        briefing, sent = dsh.model.chats[-1].text, "".join(each.text for each in dsh.model.of_kind("background"))
    assert all(change["text"] in briefing for change in changes)
    # Catch-up reads the same turns from DSH's files.
    assert sent.count("<user>Note that") == sent.count("<user>以后都用") == 1 and "Fake-123" not in sent
