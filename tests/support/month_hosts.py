"""Memory processes as DSH starts them, with a scripted model where the bridge would be."""

import json
import os
import subprocess
import threading
from dataclasses import asdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.home import Client
from tests.support.learn import Script
from tests.support.month_clock import SharedClock
from webui.host.model import ModelFault, ModelRequest


class _Bridge(BaseHTTPRequestHandler):
    def do_POST(self):
        request = ModelRequest(**json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        try:
            status, reply = 200, asdict(self.server.model.complete(request))
        except ModelFault as fault:
            status, reply = 502, {"code": fault.code, "error": "Scripted failure."}
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *_):
        """Keep the tests' output clean."""


class Hosts:
    def __init__(self, home, start):
        self.home, self.model = home, Script()
        self.clock = SharedClock(home.user.parent / "clock", start)
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Bridge)
        self._server.model = self.model
        self._server.handle_error = lambda *_: None
        self._processes = []
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def start(self, count):
        command = [*self.home.command_line, "serve", "--no-open", "--child"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        started = [subprocess.Popen(command, env=os.environ | self.clock.environment, **pipes) for _ in range(count)]
        self._processes += started
        for process in started:
            bridge = {"url": f"http://127.0.0.1:{self._server.server_port}", "token": "scripted"}
            print(json.dumps(bridge), file=process.stdin, flush=True)
        clients = [Client(*process.stdout.readline().strip().split("?token=")) for process in started]
        for client, process in zip(clients, started, strict=True):
            client.process = process
        return clients

    def round(self, *clients, **later):
        self.clock.advance(**later)
        self.clock.round(*(client.process.pid for client in clients))

    def close(self):
        for process in self._processes:
            process.kill()
            process.communicate()
        self._server.shutdown()
        self._server.server_close()


def talk(client, user, session="s1", **more):
    messages = [{"role": "user", "text": user}, {"role": "assistant", "text": "Done."}]
    client.post("turn", session=session, provider="local", model="chat", messages=messages, **more)
