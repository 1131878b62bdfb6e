import json
import signal
import socket
import subprocess

from tests.support.home import CWD


def test_tool_search_and_context_work_with_no_server(home):
    home.cli_json("tool", "memory_note", json.dumps({"content": "周四用pnpm发布支付网关"}), "--cwd", CWD)
    [hit] = home.cli_json("search", "网关")["hits"]
    assert (hit["text"], hit["workspace"]) == ("周四用pnpm发布支付网关", CWD)
    assert "支付网关" in home.cli("context", "--cwd", CWD).stdout


def test_a_refusal_is_one_line_and_an_exit_code(home):
    for arguments, cause in ((["memory_note", "{oops"], "not valid JSON"), (["memory_note", "[]"], "not valid")):
        done = home.cli("tool", *arguments)
        assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
        assert cause in done.stderr


def test_serve_takes_another_port_when_its_own_is_in_use(home):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        client = home.serve("--port", str(port := taken.getsockname()[1]))
    assert f":{port}/" not in client.url
    assert "Memory is on" in client.tool("memory_status")
    client.process.send_signal(signal.SIGINT)
    assert client.process.wait(30) == 0


def test_the_child_ends_when_its_standard_input_closes(home):
    command = [*home.command_line, "serve", "--no-open", "--child"]
    done = subprocess.run(command, input=b'{"url": "", "token": ""}\n', capture_output=True, timeout=60)
    assert done.returncode == 0
    assert done.stdout.startswith(b"http://127.0.0.1:")


def test_starting_beside_the_earlier_plugins_memory_changes_no_byte(home):
    memory = home.dsh / "memory"
    home.write(memory / "MEMORY.md", "\n## 2026-07-06\n回复使用中文。")
    home.write(memory / "hub" / "facts.json", "{}")
    home.write(memory / "PENDING-USER-MEMORY.md", "- Unconfirmed.")
    home.write(memory / "workspaces" / "---p-shop--" / "2026-08-18.md", "- 09:42 修复购物车。")
    before = {path: path.is_file() and path.read_bytes() for path in memory.rglob("*")}
    note = home.serve().post("context", message="购物车")["text"]
    assert "回复使用中文。" in note
    assert "修复购物车。" in note
    assert "Unconfirmed" not in note
    assert {path: path.is_file() and path.read_bytes() for path in memory.rglob("*")} == before
