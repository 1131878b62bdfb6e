"""A real server on a scratch home, for every benchmark."""

import http.client
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any
from urllib.parse import urlencode, urlsplit

import psutil

from webui.store.project_root import key_of

REPOSITORY = Path(__file__).resolve().parent.parent


@dataclass
class Home:
    """A user's home folder with DSH's inside it."""

    user: Path
    entries: int = 0

    @property
    def dsh(self) -> Path:
        return self.user / ".dsh"

    @property
    def environment(self) -> dict[str, str]:
        kept = {name: value for name, value in os.environ.items() if not name.startswith(("DSH_", "XDG_", "LC_"))}
        user = str(self.user)
        return kept | {"HOME": user, "USERPROFILE": user, "DSH_HOME": str(self.dsh), "LANG": "C.UTF-8"}

    def project(self, name: str) -> str:
        """The `cwd` of a project, made on first use."""
        (self.user / "code" / name / ".git").mkdir(parents=True, exist_ok=True)
        return str(self.user / "code" / name)

    def folder(self, name: str) -> Path:
        """Where the project's memory is."""
        folder = self.dsh / "memory" / "workspaces" / key_of(self.project(name))
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def add_logs(self, name: str, entries: Iterable[tuple[date, str]]) -> None:
        """Writes plain bullets, as a person or the JavaScript plugin would."""
        days: dict[date, list[str]] = {}
        for day, text in entries:
            days.setdefault(day, []).append(text)
        folder = self.folder(name)
        for day, texts in days.items():
            self.add_file(folder / f"{day}.md", texts)

    def add_file(self, path: Path, texts: list[str]) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a", encoding="utf-8") as file:
            file.writelines("- " + text.strip().replace("\n", "\n  ") + "\n" for text in texts)
        self.entries += len(texts)

    def configure(self, **settings: object) -> None:
        """Keys are spelt as in the settings file."""
        self.dsh.mkdir(parents=True, exist_ok=True)
        (self.dsh / "dsh-auto-memory.json").write_text(json.dumps(settings), encoding="utf-8")

    def command(self, *arguments: str) -> list[str]:
        return [sys.executable, "-m", "webui", *arguments]

    def run(self, *arguments: str, check: bool = True) -> str:
        """Runs a `dsh-memory` command to its end."""
        options: dict[str, Any] = {"env": self.environment, "cwd": REPOSITORY, "encoding": "utf-8"}
        return str(subprocess.run(self.command(*arguments), check=check, capture_output=True, **options).stdout)


class Server:
    """One kept-alive connection, like the bridge's. `ready_seconds` runs from the launch to the first reply."""

    def __init__(self, home: Home) -> None:
        began = time.perf_counter()
        self.home = home
        self._child = subprocess.Popen(
            home.command("serve", "--port", "0", "--no-open"),
            stdout=subprocess.PIPE,
            text=True,
            env=home.environment,
            cwd=REPOSITORY,
        )
        assert self._child.stdout is not None
        self.url = self._child.stdout.readline().strip()
        if not self.url:
            raise RuntimeError("The server did not start")
        address = urlsplit(self.url)
        self.process = psutil.Process(self._child.pid)
        self._headers = {"Authorization": f"Bearer {address.query.removeprefix('token=')}"}
        self._connection = http.client.HTTPConnection(address.netloc, timeout=600)
        self.post("manifest")
        self.ready_seconds = time.perf_counter() - began

    def post(self, route: str, **body: object) -> Any:
        """A JSON route: `post("search", cwd=..., query=...)`."""
        return json.loads(self._request("POST", f"/memory/api/{route}", json.dumps(body).encode()))

    def tool(self, name: str, cwd: str, **arguments: object) -> str:
        return str(self.post(f"tools/{name}", cwd=cwd, arguments=arguments)["text"])

    def page(self, name: str, **parameters: str) -> str:
        """A page under `/memory/`: `page("notes", cwd=...)`."""
        return self._request("GET", f"/memory/{name}?{urlencode(parameters)}").decode()

    def wait_until_indexed(self, pause: float = 0.1) -> None:
        """Until the status counts every entry that the home was given."""
        while not self.is_indexed():
            time.sleep(pause)

    def is_indexed(self) -> bool:
        status = self.tool("memory_status", str(self.home.user))
        found = re.search(r"^Index: ([\d,]+) entries", status, re.MULTILINE)
        return found is not None and int(found[1].replace(",", "")) >= self.home.entries * 0.99

    def close(self) -> None:
        self._connection.close()
        self._child.terminate()
        self._child.communicate()

    def _request(self, method: str, path: str, body: bytes | None = None) -> bytes:
        for is_last in (False, True):
            try:
                self._connection.request(method, path, body, self._headers | {"Content-Type": "application/json"})
                reply = self._connection.getresponse()
                break
            except ConnectionError:
                # The server closes a connection that has been idle for long.
                self._connection.close()
                if is_last:
                    raise
        data = reply.read()
        if reply.status != 200:
            raise RuntimeError(f"{method} {path}: {reply.status} {data[:300]!r}")
        return data


@contextmanager
def scratch_home() -> Iterator[Home]:
    with tempfile.TemporaryDirectory(prefix="dsh-memory-benchmark-") as folder:
        yield Home(Path(folder).resolve())


@contextmanager
def serving(home: Home, *, wait: bool = True) -> Iterator[Server]:
    server = Server(home)
    try:
        if wait:
            server.wait_until_indexed()
        yield server
    finally:
        server.close()
