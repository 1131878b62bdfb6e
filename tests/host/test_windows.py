"""What can be simulated of Windows elsewhere."""

import json
import subprocess
import sys

import httpx

NOTE = "部署走 8443 端口 ✓"


def test_a_legacy_code_page_spoils_no_file_and_no_output(dsh):
    # Without UTF-8 mode, text that names no encoding takes the code page. The warning finds every such place.
    dsh.environment |= {
        "PYTHONIOENCODING": "cp1252",
        "PYTHONWARNDEFAULTENCODING": "1",
        "PYTHONWARNINGS": "always::EncodingWarning",
    }
    shop = dsh.project("商店")
    steps = [
        ("install",),
        ("tool", "memory_note", json.dumps({"content": NOTE}), "--cwd", shop),
        ("search", "端口", "--cwd", shop),
        ("doctor",),
    ]
    installed, saved, found, examined = (dsh.cli(*step) for step in steps)

    assert NOTE in found.stdout and "测试 用户" in examined.stdout
    warnings = [line for done in (installed, saved, found, examined) for line in done.stderr.splitlines()]
    assert not [line for line in warnings if "EncodingWarning" in line and "site-packages" not in line]


def test_scripts_keep_their_type_when_the_registry_calls_them_plain_text(dsh):
    program = "import mimetypes; mimetypes.add_type('text/plain', '.js'); from webui.cli import main; main()"
    command = [sys.executable, "-c", program, "serve", "--no-open"]
    with subprocess.Popen(command, env=dsh.environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            pages, _, token = server.stdout.readline().strip().partition("?token=")
            headers = {"Authorization": f"Bearer {token}"}
            script = httpx.get(f"{pages}static/app.js", headers=headers, timeout=None, trust_env=False)
        finally:
            server.kill()
    assert script.headers["content-type"].startswith("text/javascript")
