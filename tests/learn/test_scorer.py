"""The extraction benchmark, run as a user would against a scripted endpoint."""

import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

from tests.support.learn import add

ANSWERS = {
    "以后都用 pnpm": [add("本项目使用 pnpm。", "以后都用 pnpm", kind="rule")],
    "getting coffee": [add("The user drinks coffee.", "getting coffee")],
    "questionnaire": [
        {"type": "calendar", "text": "Acme questionnaire", "when": "this Friday", "time": "15:00", "quote": "Acme"}
    ],
}


class Endpoint(BaseHTTPRequestHandler):
    def do_POST(self):
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"][1]["content"]
        changes = next((answer for cue, answer in ANSWERS.items() if cue in asked), [])
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": {"content": json.dumps({"changes": changes})}}]}).encode())


def test_the_scorer_tells_found_missed_and_unwanted_entries_apart(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Endpoint) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        options = ["--url", f"http://127.0.0.1:{server.server_port}/v1", "--model", "scripted"]
        done = subprocess.run([sys.executable, "-m", "benchmarks.extraction", *options], capture_output=True, text=True)
        server.shutdown()
    assert done.returncode == 0, done.stderr
    assert (
        "| 一句话的规则 | 1/1 | 0 | 0 | pass |" in done.stdout and "| a deadline | 1/1 | 0 | 0 | pass |" in done.stdout
    )
    assert "| small talk | 0/0 | 1 | 0 | fail |" in done.stdout and "| 事实变更 | 0/1 | 1 | 0 | fail |" in done.stdout
