"""What the model is sent, through real DSH."""

import json
from itertools import pairwise
from pathlib import Path

import pytest

from tests.support.dsh import wait_for
from tests.support.model import TOO_LONG, Call, Failure, Request
from webui.tools.registry import TOOLS

RULE = "Deploys go through port 8443."


class Commands:
    """Slash commands, run inside DSH by `commands.mjs`."""

    def __init__(self, folder: Path):
        self.folder = folder
        plugin = str(Path(__file__).with_name("commands.mjs"))
        self.rows = ({"insert": [{"id": "test-commands", "name": plugin, "config": {"folder": str(folder)}}]},)

    def run(self, session, line: str) -> dict:
        answered = self.folder / "answered"
        answered.unlink(missing_ok=True)
        (self.folder / "asking").write_text(json.dumps({"session": session.id, "line": line}))
        (self.folder / "asking").rename(self.folder / "asked")
        wait_for(answered.exists, line)
        return json.loads(answered.read_bytes())


@pytest.fixture
def commands(tmp_path):
    return Commands(tmp_path)


def assert_each_extends_the_last(requests: list[Request]):
    for before, after in pairwise(requests):
        assert (after.system, json.dumps(after.tools)) == (before.system, json.dumps(before.tools))
        assert len(after.messages) > len(before.messages)
        assert json.dumps(after.messages[: len(before.messages)]) == json.dumps(before.messages)


def test_each_request_extends_the_last_across_saves_a_new_day_and_a_resume(dsh):
    shop = dsh.project("shop")
    dsh.tool("memory_user", shop, content="The user wants answers in short sentences.")
    dsh.environment["TZ"] = "AAA+12"
    # With this model a changed section would rewrite the system prompt itself.
    with dsh.sdk(shop, model="deepseek-v4-flash") as harness:
        session = harness.start_session()
        dsh.model.say(Call("memory_note", content=RULE), Call("memory_log", note="Chose the deploy port."), "Saved.")
        session.run("remember that we deploy through port 8443")
        dsh.tool("memory_note", shop, content="The staging database is called kestrel and lives on db7.")
        session.run("what is the staging database called?")
    # The same moment is 25 h 13 min later on this clock.
    dsh.environment["TZ"] = "BBB-13:13"
    with dsh.sdk(shop, model="deepseek-v4-flash") as harness:
        harness.resume_session(session.id).run("thanks, carry on")

    first, *_, asked, resumed = dsh.model.chats
    assert len(dsh.model.chats) == 5
    assert "short sentences" in first.latest
    assert "kestrel" in asked.latest
    assert resumed.text.count("short sentences") == 1
    assert_each_extends_the_last(dsh.model.chats)


def test_interleaved_sessions_in_two_projects_keep_their_notes_apart(dsh):
    shop, blog = dsh.project("shop"), dsh.project("blog")
    with dsh.sdk(shop) as harness:
        in_shop, in_blog = harness.start_session(), harness.start_session()
        in_blog.run("hello")
        in_blog.set_working_directory(str(blog))
        for session, note in ((in_shop, RULE), (in_blog, "Deploys go through port 9001.")):
            dsh.model.say(Call("memory_note", content=note), "Saved.")
            session.run("note down the port")
        for session in (in_shop, in_blog):
            session.run("which port do deploys go through?")
        fresh = harness.start_session()
        fresh.run("hi")

    seen = {request.session: request.text for request in dsh.model.chats}
    assert "9001" not in seen[in_shop.id]
    assert "8443" not in seen[in_blog.id]
    assert "8443" in seen[fresh.id] and "9001" not in seen[fresh.id]
    assert "9001" in dsh.tool("memory_read", blog, kind="notes")


def test_the_briefing_returns_after_compaction(dsh, commands):
    shop = dsh.project("shop")
    dsh.tool("memory_note", shop, content=RULE)
    with dsh.sdk(shop, rows=commands.rows) as harness:
        session = harness.start_session()
        for topic in ("one", "two", "three"):
            session.run(f"tell me about {topic} " + "and more " * 300)
        assert dsh.model.chats[-1].text.count(RULE) == 1
        assert commands.run(session, "/compact")["kind"] == "success"
        session.run("carry on")
        session.run("and on")

    assert "Scripted summary." in dsh.model.chats[-2].text
    assert RULE in dsh.model.chats[-2].latest
    assert dsh.model.chats[-1].text.count(RULE) == 1


def test_the_briefing_returns_within_a_turn_that_overflowed(dsh):
    shop = dsh.project("shop")
    dsh.tool("memory_note", shop, content=RULE)
    with dsh.sdk(shop) as harness:
        session = harness.start_session()
        for topic in ("one", "two"):
            session.run(f"tell me about {topic} " + "and more " * 300)
        dsh.model.say(TOO_LONG, Call("glob", pattern="*.md"), "Done.")
        assert session.run("list the files").final_response == "Done."

    retried, last = dsh.model.chats[-2:]
    assert RULE not in retried.text
    assert RULE in last.latest


def test_double_braces_stay_text(dsh):
    shop = dsh.project("shop")
    notes = ["List with docker ps --format '{{.Names}}'.", "模板里写 {{名字}}。", "Both {{}} and {{{x}}} are literal."]
    with dsh.sdk(shop) as harness:
        dsh.model.say(*(Call("memory_note", content=note) for note in notes), "Saved.")
        harness.run("remember these")
        dsh.model.say(Call("memory_read", kind="notes"), "Read.")
        assert harness.run("what do we know?").finish_reason == "completed"

    briefed, read = dsh.model.chats[-2:]
    [file] = (dsh.home / "memory").glob("workspaces/*/MEMORY.md")
    for text in (briefed.text, read.results[0], file.read_text("utf-8")):
        assert all(note in text for note in notes)


def test_a_refused_tool_call_tells_the_model_why_and_the_turn_goes_on(dsh):
    with dsh.sdk(dsh.project("shop")) as harness:
        dsh.model.say(Call("memory_note"), Call("memory_read", kind="log", date="../../x"), "Sorry.")
        assert harness.run("save it").final_response == "Sorry."

    missing, escaped = dsh.model.chats[-1].results
    assert missing.startswith("Error:") and "content" in missing
    assert escaped.startswith("Error:") and "date" in escaped.lower()


def test_a_huge_message_is_cut_for_recall_and_not_refused(dsh):
    shop = dsh.project("shop")
    dsh.tool("memory_note", shop, content=RULE)
    with dsh.sdk(shop) as harness:
        harness.run("日志😀 " * 420_000 + "which port?")

    assert RULE in dsh.model.chats[0].text


def test_slash_commands_save_and_switch_memory_off_for_one_session(dsh, commands):
    shop = dsh.project("shop")
    with dsh.sdk(shop, rows=commands.rows) as harness:
        session = harness.start_session()
        session.run("hello")
        assert commands.run(session, f"/remember {RULE}")["kind"] == "success"
        assert commands.run(session, "/remember")["kind"] == "error"
        assert commands.run(session, "/memories off")["kind"] == "success"
        dsh.tool("memory_note", shop, content="The staging database is called kestrel.")
        session.run("what is the staging database called?")
        harness.run("hello from another session")
        commands.run(session, "/memories on")
        session.run("what is the staging database called?")

    _, while_off, other, back_on = dsh.model.chats
    assert "kestrel" not in while_off.text
    assert RULE in other.text
    assert "kestrel" in back_on.latest


def test_an_old_session_resumes_after_uninstalling(dsh):
    shop = dsh.project("shop")
    dsh.tool("memory_note", shop, content=RULE)
    with dsh.sdk(shop) as harness:
        dsh.model.say(Call("memory_log", note="Checked the port."), "Logged.")
        first = harness.run("hello")
    dsh.cli("uninstall", "--profile", "sdk")
    with dsh.sdk(shop, install=False) as harness:
        assert harness.resume_session(first.session_id).run("still there?").finish_reason == "completed"

    resumed = dsh.model.chats[-1]
    assert RULE in resumed.text
    assert not [tool for tool in resumed.tools if tool["name"].startswith("memory_")]
    assert RULE in dsh.tool("memory_read", shop, kind="notes")
    ours = [event["data"] for event in first.events if "plugin:memory" in json.dumps(event)]
    assert [(set(note), note["source"]) for note in ours] == [
        ({"id", "role", "content", "source"}, {"kind": "plugin:memory"})
    ]


def test_a_headless_task_prints_only_its_json(dsh):
    shop = dsh.project("shop")
    dsh.tool("memory_log", shop, note="Moved deploys to port 8443.")
    dsh.model.say('{"port": 8443}')
    done = dsh.headless(shop, "Print only JSON with the deploy port.")

    [request] = dsh.model.chats
    assert json.loads(done.stdout) == {"port": 8443}
    assert "dsh-auto-memory" not in done.stderr
    assert "Moved deploys" in request.text
    assert not any(word in request.text.lower() for word in ("greet", "welcome", "问候", "欢迎"))


def test_a_subagent_gets_memory_unless_its_session_has_it_off(dsh, commands):
    shop = dsh.project("shop")
    dsh.tool("memory_note", shop, content=RULE)

    def seen_by_subagent(session, task: str) -> str:
        calls = [Call("subagent", description="Check the port", prompt=task)]
        dsh.model.chat = lambda request: calls.pop() if calls and request.session == session.id else "Done."
        session.run("delegate it")
        return wait_for(
            lambda: [each.text for each in dsh.model.chats if task in each.text and each.session != session.id],
            "the subagent",
        )[0]

    with dsh.sdk(shop, rows=commands.rows) as harness:
        session = harness.start_session()
        assert RULE in seen_by_subagent(session, "First, which port do deploys go through?")
        commands.run(session, "/memories off")
        assert RULE not in seen_by_subagent(session, "Again, which port do deploys go through?")


def test_in_code_mode_every_tool_keeps_its_argument_types(dsh):
    with dsh.sdk(dsh.project("shop"), rows=({"id": "tools", "config": {"mode": "ptc"}},)) as harness:
        harness.run("hello")

    for name, tool in TOOLS.items():
        assert not tool.parameters.get("properties") or f"  {name}: {{\n" in dsh.model.chats[0].system


def test_the_last_turn_of_a_headless_run_is_queued_before_dsh_exits(dsh):
    dsh.settings(autoConsolidate=True)
    dsh.model.background = lambda request: Failure(500)
    shop = dsh.project("shop")
    dsh.headless(shop, "From now on we publish with pnpm, because npm kept breaking the lock file. " * 4)
    assert "Turns waiting to be learned from: 1." in dsh.cli("doctor", check=False).stdout
