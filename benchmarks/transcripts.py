"""Indexes generated transcripts in the background while turns and pages are timed.

python -m benchmarks.transcripts [MEGABYTES]
"""

import json
import random
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate
from pathlib import Path

import psutil
import zstandard

from benchmarks.corpus import PROJECT, fill, questions
from benchmarks.server import Home, Server, scratch_home, serving
from benchmarks.timing import Timing, milliseconds, print_table, timed

MB = 10**6
SOURCES = ("claude-sessions", "codex-sessions")
_STAMP = "2026-10-08T07:00:00.000Z"
_TIME = 1_791_442_800_000


class Talk:
    """Seeded text whose words follow Zipf's law: three messages in ten are Chinese, and some name keys and URLs."""

    def __init__(self) -> None:
        self._random = pick = random.Random(7)
        syllables = [a + b for a in "bcdfghklmnprstvw" for b in ("a", "e", "i", "o", "u", "an", "er", "ing")]
        common = "the to and of a in is that it for we this with test file error key token deploy".split()  # noqa: SIM905
        plain = ["".join(pick.choices(syllables, k=pick.randint(1, 4))) for _ in range(40_000)]
        code = [
            pick.choice((f"`{a}_{b}`", f"{a}{b.title()}()", f"src/{a}/{b}.py", f"https://{a}.test/{b}", str(n)))
            for n, (a, b) in enumerate(zip(plain[:20_000], plain[20_000:], strict=True))
        ]
        rest = plain + code
        pick.shuffle(rest)
        self.english = common + rest
        characters = [chr(0x4E00 + n) for n in range(3000)]
        self.chinese = ["".join(pick.choices(characters, k=2)) for _ in range(len(self.english))]
        self._weights = list(accumulate(1 / rank for rank in range(1, len(self.english) + 1)))
        lines = (f'{n:>5}\t    {self.message(60)} = "{n}";' for n in range(30_000))
        self._output = "\n".join(lines)
        self.said = 0

    def message(self, size: int) -> str:
        pick = self._random
        if pick.random() < 0.3:
            words = pick.choices(self.chinese, cum_weights=self._weights, k=size // 7 + 1)
            return "，".join("".join(words[at : at + 6]) for at in range(0, len(words), 6)) + "。"
        words = pick.choices(self.english, cum_weights=self._weights, k=size // 9 + 1)
        return ". ".join(" ".join(words[at : at + 14]) for at in range(0, len(words), 14)) + "."

    def output(self, size: int) -> str:
        start = self._random.randrange(len(self._output) // 2)
        return (self._output[start : start + size] * (size // (len(self._output) // 2) + 1))[:size]

    def turn(self) -> tuple[str, str, str]:
        """What was asked, what a tool printed and what was answered."""
        asked, answered = self.message(self._random.randint(40, 500)), self.message(self._random.randint(200, 2600))
        self.said += (size := len(asked.encode()) + len(answered.encode()))
        return asked, self.output(int(size * 6.6)), answered


def claude_turn(cwd: str, number: int, asked: str, output: str, answered: str) -> Iterator[object]:
    blocks = (
        ("user", asked),
        ("user", [{"type": "tool_result", "tool_use_id": "t", "content": output}]),
        ("assistant", [{"type": "text", "text": answered}]),
    )
    for step, (role, content) in enumerate(blocks, 3 * number):
        known = {"parentUuid": f"{step - 1:036}", "uuid": f"{step:036}", "cwd": cwd, "timestamp": _STAMP}
        yield {**known, "type": role, "message": {"role": role, "content": content}}


def codex_turn(cwd: str, number: int, asked: str, output: str, answered: str) -> Iterator[object]:
    records = [
        ("event_msg", {"type": "user_message", "message": asked}),
        ("response_item", {"type": "function_call_output", "output": output}),
        ("event_msg", {"type": "agent_message", "message": answered}),
    ]
    for kind, payload in [("session_meta", {"cwd": cwd})] * (not number) + records:
        yield {"timestamp": _STAMP, "type": kind, "payload": payload}


def dsh_turn(cwd: str, number: int, asked: str, output: str, answered: str) -> Iterator[object]:
    if not number:
        yield {"type": "session", "version": 4, "id": "session", "cwd": cwd}
    for kind, data in (
        ("turn/start", {"turn": number}),
        ("user/message", {"content": [{"type": "text", "text": asked}], "source": {"kind": "user"}}),
        ("tool/call", {"name": "read", "arguments": '{"file_path": "a.py"}'}),
        ("tool/result", {"message": {"content": [{"type": "text", "text": output}]}}),
        ("assistant/message", {"message": {"content": [{"type": "text", "text": answered}]}}),
        ("turn/end", {"turn": number, "reason": {"kind": "completed"}}),
    ):
        yield {"type": kind, "time": _TIME, "data": data}


def encoded(records: Iterator[object]) -> bytes:
    return "".join(json.dumps(each, ensure_ascii=False, separators=(",", ":")) + "\n" for each in records).encode()


def generate(home: Home, talk: Talk, total: int) -> tuple[Path, int, int]:
    """Returns the largest file, the number of files and the bytes of JSON. DSH's share is compressed on disk."""
    cwd, written, count = home.project(PROJECT), 0, 0
    largest = home.user / ".claude/projects/project/0.jsonl"
    while written < total:
        path, shape = (
            (largest.with_stem(str(count)), claude_turn),
            (home.user / f".codex/sessions/2026/10/08/rollout-{count}.jsonl", codex_turn),
            (home.dsh / f"sessions/--project--/{count}/session.v4.jsonl.zstd", dsh_turn),
        )[count % 3]
        path.parent.mkdir(parents=True, exist_ok=True)
        end, number = written + (MB if count else total // 5), 0
        with path.open("wb") as file:
            while written < end:
                asked, output, answered = talk.turn()
                output = talk.output(5 * MB) if (count, number) == (0, 100) else output
                data = encoded(shape(cwd, number, asked, output, answered))
                file.write(zstandard.compress(data, 1) if shape is dsh_turn else data)
                written, number = written + len(data), number + 1
        count += 1
    return largest, count, written


class Gauge(threading.Thread):
    """Follows the server and its worker: their peak resident sizes, and when and how much the worker ran."""

    def __init__(self, server: psutil.Process) -> None:
        super().__init__(daemon=True)
        self.server = server
        self.together = self.alone = self.private = 0
        self.seen = self.cpu = 0.0
        self.finished = threading.Event()

    def run(self) -> None:
        while not self.seen or time.perf_counter() - self.seen < 1.5:
            with suppress(psutil.Error):
                workers = self.server.children()
                sizes = [process.memory_info() for process in (self.server, *workers)]
                self.alone = max(self.alone, sizes[0].rss)
                self.together = max(self.together, sum(size.rss for size in sizes))
                self.private = max(self.private, sum(size.rss - size.shared for size in sizes))
                for worker in workers:
                    self.seen, self.cpu = time.perf_counter(), max(self.cpu, sum(worker.cpu_times()[:2]))
            time.sleep(0.1)
        self.finished.set()


def sample_turns(server: Server, cwd: str, until: threading.Event) -> tuple[Timing, Timing]:
    turns, pages, asked = [], [], questions()
    while not until.wait(0.2):
        turns.append(milliseconds(lambda: server.post("context", cwd=cwd, message=asked[len(turns) % len(asked)])))
        pages.append(milliseconds(lambda: server.page("notes", cwd=cwd)))
    return Timing.of(turns), Timing.of(pages)


def bytes_read(server: Server, cwd: str, query: str) -> tuple[int, bool]:
    before = server.process.io_counters().read_chars
    hits = server.post("search", cwd=cwd, query=query)["hits"]
    time.sleep(2)
    read = server.process.io_counters().read_chars - before
    return read, any(query in hit["text"] for hit in hits or server.post("search", cwd=cwd, query=query)["hits"])


def main(megabytes: int) -> None:
    with scratch_home() as home:
        talk, cwd = Talk(), home.project(PROJECT)
        fill(home, 1000)
        largest, count, size = generate(home, talk, megabytes * MB)
        home.configure(externalSources={"dsh-sessions": False})
        with serving(home) as server:
            threading.Timer(10, (over := threading.Event()).set).start()
            before = sample_turns(server, cwd, over)
            (gauge := Gauge(server.process)).start()
            began = time.perf_counter()
            home.configure()
            for source in SOURCES:
                server.tool("memory_external", cwd, action="link", source=source, target="user")
            during = sample_turns(server, cwd, gauge.finished)
            seconds = gauge.seen - began
            assert "still to index" not in server.tool("memory_external", cwd, action="list")
            asked = [f"{talk.english[n * 7]} {talk.english[n * 91]} {talk.chinese[n]}" for n in range(1, 60)]
            search = timed(lambda query: server.post("search", cwd=cwd, query=query), asked)
            page = timed(lambda _: server.page("connect", cwd=cwd), range(10))
            with largest.open("ab") as file:
                grown = file.write(encoded(claude_turn(cwd, 10**6, "quokka", talk.output(100_000), "Done.")))
            after_growth, is_found = bytes_read(server, cwd, "quokka")
            assert is_found
            resident = server.process.memory_info().rss
        with serving(home) as server:
            server.page("connect", cwd=cwd)
            time.sleep(5)
            after_restart = bytes_read(server, cwd, "quokka")[0]
            assert not server.process.children()
            used = sum(server.process.cpu_times()[:2])
            time.sleep(65)
            idle = (sum(server.process.cpu_times()[:2]) - used) / 65
        index = sum(path.stat().st_size for path in (home.dsh / "dsh-auto-memory/transcripts").rglob("*"))
        rows = [
            ("Input", f"{size / MB:,.0f} MB in {count} files, {talk.said / MB:.0f} MB of it conversation"),
            ("Indexing", f"{seconds:.1f} s, {size / MB / seconds:.0f} MB/s; {gauge.cpu:.1f} s of the worker's CPU"),
            (
                "Peak resident size, server and worker",
                f"{gauge.together / MB:.0f} MB ({gauge.alone / MB:.0f} MB the server)",
            ),
            ("The same without mapped files", f"{gauge.private / MB:.0f} MB"),
            ("A turn before and during, p50 / p95 ms", f"{before[0]} and {during[0]}"),
            ("The Notes page before and during, p50 / p95 ms", f"{before[1]} and {during[1]}"),
            ("A search afterwards, p50 / p95 ms", search),
            ("The Connect page afterwards, p50 / p95 ms", page),
            ("The server's resident size after those", f"{resident / MB:.0f} MB"),
            (f"Read after the largest file grew by {grown / 1000:.0f} kB", f"{after_growth / 1000:,.0f} kB"),
            ("Read by a search after a restart", f"{after_restart / 1000:,.0f} kB"),
            ("Idle CPU of the whole server", f"{idle:.2%} of a core"),
            ("The index on disk", f"{index / MB:.0f} MB"),
        ]
        print_table(("Measure", "Result"), rows)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
