"""basic-memory as a peer, over MCP on standard input and output. Text search only: its embeddings are off."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

_QUIET = {
    "BASIC_MEMORY_NO_PROMOS": "1",
    "BASIC_MEMORY_FORCE_LOCAL": "true",
    "FASTMCP_CHECK_FOR_UPDATES": "off",
    "ORT_DISABLE_TELEMETRY": "1",
    "HF_HUB_OFFLINE": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
}
_INDEXING_SECONDS = 3600


class BasicMemory:
    def __init__(self, process: "subprocess.Popen[str]") -> None:
        self._process = process
        self._numbers = count(1)
        client = {"name": "benchmark", "version": "0"}
        self._ask("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
        self._send({"method": "notifications/initialized"})

    def search(self, project: str, query: str) -> list[int]:
        """The places of the best five notes among the project's texts."""
        arguments = {"query": query, "project": project, "page_size": 5, "output_format": "json"}
        reply = self._ask("tools/call", {"name": "search_notes", "arguments": arguments})["content"][0]["text"]
        # It answers a query that it cannot parse with advice in prose.
        results = json.loads(reply)["results"] if reply.startswith("{") else []
        return [int(result["title"][1:]) for result in results]

    def write(self, project: str, place: int, text: str) -> None:
        note = {"title": f"n{place:05}", "content": text, "directory": "notes", "metadata": {"embed": False}}
        reply = self._ask("tools/call", {"name": "write_note", "arguments": note | {"project": project}})
        if reply.get("isError"):
            raise RuntimeError(reply)

    def _ask(self, method: str, parameters: dict[str, Any]) -> Any:
        assert self._process.stdout is not None
        number = next(self._numbers)
        self._send({"id": number, "method": method, "params": parameters})
        return next(reply for reply in map(json.loads, self._process.stdout) if reply.get("id") == number)["result"]

    def _send(self, message: dict[str, Any]) -> None:
        print(json.dumps({"jsonrpc": "2.0"} | message), file=self._process.stdin, flush=True)


@contextmanager
def basic_memory(program: Path, projects: Mapping[str, Sequence[str]]) -> Iterator[BasicMemory]:
    """Starts it on a scratch home with one note a text, and waits for its index."""
    with tempfile.TemporaryDirectory(prefix="basic-memory-benchmark-") as folder:
        home = Path(folder)
        _lay_out(home, projects)
        environment = {"PATH": os.environ["PATH"], "HOME": folder, **_QUIET}
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with subprocess.Popen([program, "mcp"], env=environment, encoding="utf-8", **pipes) as process:
            try:
                peer, deadline = BasicMemory(process), time.monotonic() + _INDEXING_SECONDS
                log = home / ".basic-memory" / "basic-memory.log"
                while _indexed_projects(log) < len(projects):
                    if process.poll() is not None or time.monotonic() > deadline:
                        raise RuntimeError("basic-memory did not finish indexing")
                    time.sleep(0.5)
                yield peer
            finally:
                process.kill()


def _indexed_projects(log: Path) -> int:
    parts = log.parent.glob(f"{log.stem}*.log")
    return sum(part.read_bytes().count(b"Background project index completed") for part in parts)


def _lay_out(home: Path, projects: Mapping[str, Sequence[str]]) -> None:
    for project, texts in projects.items():
        (notes := home / project / "notes").mkdir(parents=True)
        for place, text in enumerate(texts):
            note = f"---\ntitle: n{place:05}\ntype: note\nembed: false\n---\n{text}\n"
            (notes / f"n{place:05}.md").write_text(note, encoding="utf-8")
    settings = {
        "projects": {project: {"path": str(home / project)} for project in projects},
        "default_project": next(iter(projects)),
        "auto_update": False,
        "cloud_promo_opt_out": True,
        "logfire_enabled": False,
        "default_search_type": "text",
    }
    (home / ".basic-memory").mkdir()
    (home / ".basic-memory" / "config.json").write_text(json.dumps(settings), encoding="utf-8")
