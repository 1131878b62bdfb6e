"""Every tool, hook, page and command, timed on a small and a large home.

python -m benchmarks.operations [--entries 100000]
"""

import argparse
import re
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from functools import partial

from benchmarks.corpus import PROJECT, Writer, generated_home, questions
from benchmarks.server import Home, Server, scratch_home, serving
from benchmarks.timing import Timing, milliseconds, print_table, timed
from webui.tools import registry

_RUNS, _COMMAND_RUNS = 20, 3
_PAGES = ("", "logs", "notes", "reflections", "connect", "calendar", "search", "settings")

# Each takes the number of its run. Later ones use what earlier ones wrote.
Operations = dict[str, Callable[[int], object]]


def _tools(server: Server, cwd: str) -> Operations:
    writer, asked, tool = Writer(2), questions(), partial(server.tool, cwd=cwd)
    notes: list[str] = []

    def day(run: int) -> str:
        return str(date.today() + timedelta(run))

    def note(_: int) -> None:
        notes.extend(re.findall(r" as ([a-z0-9]{10})\b", tool("memory_note", content=writer.entry()))[:1])

    operations: Operations = {
        "memory_log": lambda _: tool("memory_log", note=writer.entry()),
        "memory_note": note,
        "memory_user": lambda _: tool("memory_user", content=writer.entry()),
        "memory_read": lambda run: tool("memory_read", kind="log", date=day(-1 - run % 10)),
        "memory_read by id": lambda run: tool("memory_read", id=notes[run]),
        "memory_recall": lambda run: tool("memory_recall", query=asked[run]),
        "memory_forget": lambda run: tool("memory_forget", id=notes[run]),
        "memory_status": lambda _: tool("memory_status"),
        "memory_progress": lambda _: tool("memory_progress", note=writer.entry()),
        "memory_reflect": lambda run: tool("memory_reflect", date=day(-1 - run), text=writer.entry()),
        "memory_consolidate": lambda _: tool("memory_consolidate"),
        "memory_external": lambda _: tool("memory_external", action="list"),
        "calendar_add": lambda run: tool("calendar_add", title=f"Review {run}", date=day(run), time="23:00"),
        "calendar_list": lambda _: tool("calendar_list"),
        "calendar_done": lambda run: tool("calendar_done", title=f"Review {run}", date=day(run)),
        "calendar_remove": lambda run: tool("calendar_remove", title=f"Review {run}", date=day(run)),
        "memory_maintain": lambda _: tool("memory_maintain"),
    }
    if missing := {each["name"] for each in registry.manifest("en")["tools"]} - operations.keys():
        raise RuntimeError(f"No timing for {missing}")
    return {f"Tool `{name}`": operation for name, operation in operations.items()}


def _hooks(server: Server, cwd: str) -> Operations:
    writer, asked, post = Writer(3), questions(), partial(server.post, cwd=cwd)
    session = {"session": "open", "visible": [post("context", session="open")["id"]]}

    def turn(run: int) -> None:
        said = [{"role": "user", "text": asked[run]}, {"role": "assistant", "text": writer.entry()}]
        post("turn", session="open", turn=run, provider="benchmark", messages=said)

    return {
        "Hook: manifest": lambda _: post("manifest"),
        "Hook: first message": lambda run: post("context", session=f"new {run}", message=asked[run]),
        "Hook: later message": lambda run: post("context", **session, message=asked[run]),
        "Hook: tool step": lambda run: post("context", **session, touched=[f"{cwd}/src/{run}/main.py"]),
        "Hook: finished turn": turn,
        "`/remember`": lambda _: post("commands/remember", session="open", input=writer.entry()),
        "`/memories`": lambda _: post("commands/memories", session="open"),
        "`/progress`": lambda _: post("commands/progress", session="open"),
    }


def _pages(server: Server, cwd: str) -> Operations:
    asked = questions()
    pages: Operations = {
        f"Page: {name or 'overview'}": lambda _, name=name: server.page(name, cwd=cwd) for name in _PAGES
    }
    return pages | {"Page: search with a query": lambda run: server.page("search", cwd=cwd, q=asked[run])}


def _commands(home: Home, cwd: str) -> Iterator[tuple[str, Timing]]:
    """Each is a new process, with no server running."""
    archive, asked = str(home.user / "memory.zip"), questions()
    commands: dict[str, Callable[[int], object]] = {
        "--version": lambda _: home.run("--version"),
        "search": lambda run: home.run("search", "--cwd", cwd, asked[run]),
        "context": lambda run: home.run("context", "--cwd", cwd, asked[run]),
        "tool": lambda run: home.run("tool", "memory_log", f'{{"note": "Ran {run}."}}', "--cwd", cwd),
        "doctor": lambda _: home.run("doctor", check=False),
        "export": lambda _: home.run("export", archive, "--force"),
    }
    for name, command in commands.items():
        yield f"`dsh-memory {name}`", timed(command, range(_COMMAND_RUNS))
    with scratch_home() as empty:
        yield "`dsh-memory import`, into an empty home", Timing.of([milliseconds(lambda: empty.run("import", archive))])


def measure(entries: int) -> dict[str, Timing]:
    with generated_home(entries) as home:
        cwd = home.project(PROJECT)
        with serving(home) as server:
            operations = _pages(server, cwd) | _hooks(server, cwd) | _tools(server, cwd)
            # It archives the old logs, so it runs after all else.
            del operations[last := "Tool `memory_maintain`"]
            figures = {name: timed(operation, range(_RUNS)) for name, operation in operations.items()}
        figures.update(_commands(home, cwd))
        with serving(home) as server:
            figures[last] = timed(_tools(server, cwd)[last], range(_RUNS))
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entries", type=int, default=100_000, help="in the large home")
    sizes = 1000, parser.parse_args().entries
    columns = list(map(measure, sizes))
    rows = ([name, *(f"{each[name].p50:,.0f} / {each[name].worst:,.0f}" for each in columns)] for name in columns[0])
    print_table(["Milliseconds, median / worst", *(f"{size:,} entries" for size in sizes)], rows)


if __name__ == "__main__":
    main()
