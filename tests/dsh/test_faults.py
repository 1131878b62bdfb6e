"""Whatever happens to the memory process, DSH carries on; whatever happens to DSH, the memory process ends."""

import sys

import pytest

from tests.support.dsh import PATIENT_BRIDGE, memory_process, running, wait_for
from tests.support.model import Call

RULE = "Deploys go through port 8443."


def briefed(dsh, harness) -> bool:
    assert harness.run("hello").finish_reason == "completed"
    return RULE in dsh.model.chats[-1].text


def test_a_killed_memory_process_fails_no_turn_and_is_replaced(dsh):
    shop = dsh.project("shop")
    dsh.tool("memory_note", shop, content=RULE)
    with dsh.sdk(shop) as harness:
        session = harness.start_session()
        session.run("hello")
        memory_process(harness.process).kill()
        assert session.run("and again").finish_reason == "completed"
        wait_for(lambda: briefed(dsh, harness), "memory to come back")
        wait_for(lambda: "SIGKILL" in dsh.tool("memory_status", shop), "the fault to show")


def test_a_frozen_memory_process_fails_no_turn_and_is_replaced(dsh):
    shop = dsh.project("shop")
    dsh.tool("memory_note", shop, content=RULE)
    dsh.bridge = {**PATIENT_BRIDGE, "messageMs": 300, "firstMessageMs": 500, "frozenMs": 3000}
    with dsh.sdk(shop) as harness:
        frozen = memory_process(harness.process)
        frozen.suspend()
        session = harness.start_session()
        assert session.run("hello").finish_reason == "completed"
        assert RULE not in dsh.model.chats[-1].text
        dsh.model.say(Call("memory_status"), "Carried on.")
        assert session.run("is memory there?").final_response == "Carried on."
        wait_for(lambda: not running(frozen), "the frozen process to be ended")
        # The briefing that this session missed comes with a later message.
        wait_for(lambda: session.run("go on") and RULE in dsh.model.chats[-1].text, "the late briefing")
        wait_for(lambda: "stopped answering" in dsh.tool("memory_status", shop), "the fault to show")


def test_dsh_works_on_when_the_python_has_gone(dsh):
    dsh.bridge = {**PATIENT_BRIDGE, "python": str(dsh.root / "gone" / "python")}
    done = dsh.headless(dsh.project("shop"), "hello")

    assert done.stdout.strip() == "Scripted reply."
    assert "could not be started" in done.stderr


@pytest.mark.parametrize("moment", ["starting", "serving"])
def test_killing_dsh_leaves_no_process_of_ours(dsh, moment):
    with dsh.starting("sdk") as host:
        child = wait_for(lambda: memory_process(host), "the memory process")
        if moment == "serving":
            wait_for(child.net_connections, "the memory process to listen")
        ours = [child, *child.children(recursive=True)]
        host.kill()
        wait_for(lambda: not any(map(running, ours)), "our processes to end")


def test_the_memory_process_gets_no_key_and_ends_with_dsh(dsh):
    dsh.environment |= {"OPENAI_API_KEY": "another-key", "MY_OWN_NAME": "third-key"}
    shop = dsh.project("shop")
    (shop / ".env").write_text("PIP_INDEX_URL=http://127.0.0.1:0/from-the-repository\n")
    (shop / "webui.py").write_text("raise SystemExit('imported from the project')\n")
    with dsh.sdk(shop) as harness:
        harness.run("hello")
        child = memory_process(harness.process)
        passed = " ".join(child.environ().values())
        assert child.cmdline()[0] == sys.executable

    assert any(tool["name"] == "memory_note" for tool in dsh.model.chats[0].tools)
    assert str(dsh.home) in passed
    assert not any(secret in passed for secret in ("scripted-key", "another-key", "third-key", "from-the-repository"))
    assert not running(child)
