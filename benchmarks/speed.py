"""Search, context, writes and the rebuild at 1,000 and 100,000 entries, beside the keyword scan and basic-memory.

python -m benchmarks.speed [--entries 100000] [--projects 1] [--basic-memory PROGRAM]
"""

import argparse
import shutil
import time
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from statistics import median

from benchmarks.basic_memory import basic_memory
from benchmarks.corpus import PROJECT, Writer, generated_home, questions
from benchmarks.scan import scan
from benchmarks.server import Home, Server, serving
from benchmarks.timing import Timing, milliseconds, print_table, timed

_SMALL = 1000
_SETTLING_SECONDS, _IDLE_SECONDS = 9, 15
_SCAN_SECONDS = 25

Figures = dict[str, Timing | float]


def measure(entries: int, projects: int) -> Figures:
    with generated_home(entries, projects) as home:
        figures = _rebuild(home)
        starts = []
        for _ in range(5):
            with serving(home, wait=False) as server:
                starts.append(server.ready_seconds * 1000)
        figures["Start to first reply, ms"] = median(starts)
        figures["Keyword scan"] = _scan(home)
        with serving(home) as server:
            figures |= _requests(server)
            figures |= _at_rest(server)
        index = (home.dsh / "dsh-auto-memory" / "index").rglob("*")
        figures["Index on disk, MB"] = sum(path.stat().st_size for path in index) / 2**20
    return figures


def _rebuild(home: Home) -> Figures:
    """Once undisturbed, and once with a message and a page every quarter of a second."""
    cwd, turns, pages = home.project(PROJECT), [], []
    with serving(home, wait=False) as server:
        seconds = milliseconds(server.wait_until_indexed) / 1000
    shutil.rmtree(home.dsh / "dsh-auto-memory")
    with serving(home, wait=False) as server:
        began, asked = time.perf_counter(), questions()
        visible = [server.post("context", cwd=cwd, session="rebuild", message=asked[0])["id"]]
        for turn in count():
            message = {"cwd": cwd, "session": "rebuild", "message": asked[turn % len(asked)], "visible": visible}
            turns.append(milliseconds(lambda message=message: server.post("context", **message)))
            pages.append(milliseconds(lambda: server.page("notes", cwd=cwd)))
            if server.is_indexed():
                break
            time.sleep(0.25)
        busy_seconds = time.perf_counter() - began
        peak = server.process.memory_info().rss / 2**20
    return {
        "Rebuild, entries a second": home.entries / seconds,
        "Rebuild while in use, entries a second": home.entries / busy_seconds,
        "`context` during the rebuild": Timing.of(turns),
        "Notes page during the rebuild": Timing.of(pages),
        "Resident after the rebuild, MB": peak,
    }


def _scan(home: Home) -> Timing:
    """As many of the questions as fit in its time, spread evenly over them."""
    folders = list(home.folder(PROJECT).parent.iterdir())

    def samples() -> Iterator[float]:
        asked, deadline = questions(), time.monotonic() + _SCAN_SECONDS
        for place in range(len(asked)):
            question = asked[place * 37 % len(asked)]
            yield milliseconds(lambda question=question: [scan(folder, question) for folder in folders])
            if time.monotonic() > deadline:
                return

    return Timing.of(samples())


def _requests(server: Server) -> Figures:
    cwd, writer, asked = server.home.project(PROJECT), Writer(1), questions() * 3
    long = [writer.message(2000) for _ in range(100)]
    sessions = map(str, count())
    briefing = server.post("context", cwd=cwd, session="open")["id"]

    def search(query: str, scope: str = "project") -> list[dict[str, str]]:
        return list(server.post("search", cwd=cwd, query=query, scope=scope)["hits"])

    def first_message(message: str) -> None:
        server.post("context", cwd=cwd, session=next(sessions), message=message)

    def later_message(message: str) -> None:
        server.post("context", cwd=cwd, session="open", message=message, visible=[briefing])

    def write_and_find(number: int) -> None:
        server.tool("memory_log", cwd, note=f"{writer.entry()} marker{number}x")
        if not any(f"marker{number}x" in hit["text"] for hit in search(f"marker{number}x")):
            raise RuntimeError("A search missed the write before it")

    timed(search, asked[:50])
    return {
        "`search`, one project": timed(search, asked),
        "`search`, all projects": timed(lambda query: search(query, "all"), asked),
        "`search`, 2,000 characters": timed(search, long),
        "`context`, a session's first message": timed(first_message, asked),
        "`context`, a later message": timed(later_message, asked),
        "`context`, 2,000 characters": timed(later_message, long),
        "A write, then a search that finds it": timed(write_and_find, range(100)),
    }


def _at_rest(server: Server) -> Figures:
    busy = server.process.memory_info()
    time.sleep(_SETTLING_SECONDS)
    before = sum(server.process.cpu_times()[:2])
    time.sleep(_IDLE_SECONDS)
    return {
        "Resident right after the requests, MB": busy.rss / 2**20,
        "Of that, mapped files": getattr(busy, "shared", 0) / 2**20,
        "Resident at rest, MB": server.process.memory_info().rss / 2**20,
        "Idle, % of a core": (sum(server.process.cpu_times()[:2]) - before) / _IDLE_SECONDS * 100,
    }


def _peer(program: Path) -> dict[str, Timing]:
    writer = Writer()
    with basic_memory(program, {"main": [writer.entry() for _ in range(_SMALL)]}) as peer:
        peer.search("main", "warm up")
        return {
            "search": timed(lambda question: peer.search("main", question), questions()),
            "write": timed(lambda place: peer.write("main", place, writer.entry()), range(_SMALL, _SMALL + 40)),
        }


def _targets(small: Figures, large: Figures, peer: dict[str, Timing]) -> Iterator[tuple[str, str, str, str]]:
    """All at the 95th percentile."""
    at, then = ({name: getattr(value, "p95", value) for name, value in each.items()} for each in (large, small))
    search, later, write = "`search`, one project", "`context`, a later message", "A write, then a search that finds it"
    first = "`context`, a session's first message"
    least = [
        ("`search`: times faster than the scan", at["Keyword scan"] / at[search], 20),
        ("`context`: times faster than the scan", at["Keyword scan"] / max(at[later], at[first]), 10),
        ("Rebuild while in use, entries a second", at["Rebuild while in use, entries a second"], 10_000),
    ]
    if peer:
        least.append(("`search`: times faster than basic-memory at 1,000", peer["search"].p95 / at[search], 10))
        least.append(("Write and find: times faster than basic-memory's write", peer["write"].p95 / at[write], 5))
    most = [
        ("`search`: large against small", at[search] / then[search], 3),
        ("`context`: large against small", at[later] / then[later], 3),
        ("Write and find: large against small", at[write] / then[write], 1.5),
        ("`search`: long against short", at["`search`, 2,000 characters"] / at[search], 3),
        ("`context`: long against short", at["`context`, 2,000 characters"] / at[later], 3),
        ("Start to first reply, ms", at["Start to first reply, ms"], 1000),
        ("Resident at rest, MB", at["Resident at rest, MB"], 100),
        ("Resident right after the requests, MB", at["Resident right after the requests, MB"], 100),
        ("Idle, % of a core", at["Idle, % of a core"], 0.5),
    ]
    for name, value, target in least:
        yield name, _shown(value), f"at least {target:,}", "met" if value >= target else "missed"
    for name, value, target in most:
        yield name, _shown(value), f"at most {target:,}", "met" if value <= target else "missed"


def _shown(value: Timing | float) -> str:
    return str(value) if isinstance(value, Timing) else f"{value:,.{0 if value >= 20 else 1 if value >= 1 else 2}f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entries", type=int, default=100_000, help="in the large home")
    parser.add_argument("--projects", type=int, default=1, help="that share the large home's entries")
    parser.add_argument("--basic-memory", type=Path, help="its program, to measure it too")
    arguments = parser.parse_args()
    small, large = measure(_SMALL, 1), measure(arguments.entries, arguments.projects)
    peer = _peer(arguments.basic_memory) if arguments.basic_memory else {}
    rows = [[name, _shown(small[name]), _shown(large[name])] for name in small]
    rows += [[f"basic-memory, {name}", str(timing), "-"] for name, timing in peer.items()]
    print_table(["Milliseconds, p50 / p95", f"{_SMALL:,} entries", f"{arguments.entries:,} entries"], rows)
    print_table([f"At {arguments.entries:,} entries", "Measured", "Target", ""], _targets(small, large, peer))


if __name__ == "__main__":
    main()
