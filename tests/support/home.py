"""A scratch home with the real app on it, in this process or in its own."""

import json
import re
import socket
import subprocess
import sys
import threading
import time
from datetime import datetime, timedelta

import httpx
import uvicorn

from webui.app import create_app
from webui.core.clock import Clock
from webui.store.caller import Visit
from webui.store.home import Home
from webui.tools.memory import Memory

TOKEN = "test-token"
CWD = "/p/shop"


class MovedClock(Clock):
    """Runs with the real time until it is set, then stands until it is moved."""

    moment = None

    def now(self):
        return (self.moment or super().now()).astimezone()

    def set(self, text):
        self.moment = datetime.fromisoformat(text).astimezone()

    def advance(self, **length):
        self.moment = self.now() + timedelta(**length)


class Refused(Exception):
    def __init__(self, response):
        super().__init__(response.json()["error"])
        self.status = response.status_code


class Client:
    """The JSON routes. `url` ends with `/memory/`."""

    def __init__(self, url, token):
        self.url, self.token = url, token
        self.http = httpx.Client(
            base_url=url, headers={"Authorization": f"Bearer {token}"}, timeout=60, trust_env=False, verify=False
        )

    def post(self, route, **body):
        response = self.http.post(f"api/{route}", json={"cwd": CWD, **body})
        if response.is_client_error:
            raise Refused(response)
        return response.raise_for_status().json()

    def tool(self, name, /, cwd=CWD, session=None, visit=None, **arguments):
        return self.post(f"tools/{name}", cwd=str(cwd), session=session, arguments=arguments, **visit or {})["text"]


class ScratchHome:
    """Set `model` before the first use to give the app one. `memory.start()` begins the background work."""

    command_line = (sys.executable, "-m", "webui")

    def __init__(self, user):
        self.paths = Home.at(user / ".dsh", user)
        self.user, self.dsh = user, self.paths.dsh
        self.clock = MovedClock()
        self.model = None
        self._memory = self._client = self._server = None
        self._processes = []

    @property
    def memory(self):
        self._memory = self._memory or Memory(self.paths, self.clock, self.model)
        return self._memory

    @property
    def store(self):
        return self.memory.store

    @property
    def client(self):
        if self._client is None:
            listener = socket.create_server(("127.0.0.1", 0))
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            app = create_app(self.memory, TOKEN)
            server = uvicorn.Server(
                uvicorn.Config(app, log_level="warning", lifespan="off", timeout_graceful_shutdown=1)
            )
            thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
            thread.start()
            self._server = server, thread
            self._client = Client(f"http://127.0.0.1:{listener.getsockname()[1]}/memory/", TOKEN)
        return self._client

    def address(self, page="", **query):
        """For a browser."""
        return str(httpx.URL(self.client.url + page, params={"token": TOKEN, "cwd": CWD, **query}))

    def post(self, route, **body):
        return self.client.post(route, **body)

    def tool(self, name, /, **arguments):
        return self.client.tool(name, **arguments)

    def save(self, content, name="memory_note", **arguments):
        """Returns the new entry's id."""
        reply = self.tool(name, **{"note" if name == "memory_log" else "content": content}, **arguments)
        return re.search(r" as ([a-z0-9]{10})\b", reply)[1]

    def command(self, name, given="", **body):
        return self.post(f"commands/{name}", input=given, **body)["text"]

    def context(self, message="", cwd=CWD, **body):
        return self.post("context", cwd=str(cwd), message=message, **body)["text"]

    def search(self, query, cwd=CWD, **body):
        return [hit["text"] for hit in self.post("search", cwd=str(cwd), query=query, **body)["hits"]]

    def caller(self, cwd=CWD, **visit):
        return self.memory.caller(Visit(cwd=str(cwd), **visit))

    def shelf(self, cwd=CWD):
        return self.store.workspaces.resolve(str(cwd)).shelf

    def write(self, file, content):
        """Saves a file as an editor would. The index of a memory that is not started hears of it too."""
        path = getattr(file, "path", file)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        if self._memory:
            self.store.history.touch([path])

    def configure(self, **values):
        self.store.settings.update(values)

    def cli(self, *arguments, **options):
        command = [*self.command_line, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, **options)

    def cli_json(self, *arguments):
        done = self.cli(*arguments, "--json")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def serve(self, *arguments, **options):
        """Starts `dsh-memory serve` as a process, and returns a client with `.process`."""
        command = [*self.command_line, "serve", "--no-open", *arguments]
        process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options)
        self._processes.append(process)
        url, _, token = process.stdout.readline().strip().partition("?token=")
        client = Client(url, token)
        client.process = process
        return client

    def restart(self):
        """Ends the app in this process. The next use starts a new one on the same files."""
        if self._server:
            self._client.http.close()
            self._server[0].should_exit = self._server[0].force_exit = True
            self._server[1].join()
        if self._memory:
            self._memory.close()
        self._memory = self._client = self._server = None

    def close(self):
        self.restart()
        for process in self._processes:
            process.kill()
            process.communicate()


def eventually(condition, seconds=15):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
    return result
