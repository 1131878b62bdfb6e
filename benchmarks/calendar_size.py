"""The calendar with 100 items and with 10,000, on real servers: `python -m benchmarks.calendar_size`."""

import random
import time
from collections.abc import Callable
from contextlib import ExitStack
from datetime import date, timedelta

from benchmarks.server import Home, Server, scratch_home, serving
from benchmarks.timing import Timing, milliseconds, print_table
from webui.calendar.grammar import WRITTEN

SIZES = (100, 10_000)
IDLE_SECONDS = 30
_WORDS = ("audit", "release", "review", "invoice", "dentist", "评审", "发布", "周报", "续费", "面试", "backup", "demo")


def fill(home: Home, size: int) -> None:
    """Over three years back and one ahead. One past item in ten is still open, and half of all have a reminder."""
    chance, today = random.Random(size), date.today()
    lines, last = [], None
    for number, offset in enumerate(sorted(chance.randint(-1095, 365) for _ in range(size))):
        if offset != last:
            lines += ["", f"## {today + timedelta(last := offset)}"]
        box = "x" if offset < 0 and chance.random() > 0.1 else " "
        head = f"{chance.randint(6, 22):02}:{chance.choice(('00', '30'))} | {chance.choice([*WRITTEN.values()])}"
        reminder = " | 提醒: 提前 15 分钟" if number % 2 else ""
        lines.append(f"- [{box}] {head} | {' '.join(chance.sample(_WORDS, 3))} {number}{reminder}")
    (home.dsh / "memory").mkdir(parents=True)
    (home.dsh / "memory" / "CALENDAR.md").write_text("\n".join(lines) + "\n", encoding="utf-8")
    home.entries += size


def compared(servers: list[Server], action: Callable[[Server, int], object], rounds: int) -> list[object]:
    """The sizes take turns, so that other work on the machine weighs on both alike."""
    samples = [[milliseconds(lambda: action(server, n)) for server in servers] for n in range(rounds + 2)]  # noqa: B023
    small, large = (Timing.of(column) for column in zip(*samples[2:], strict=True))
    return [small, large, f"{large.p50 / small.p50:.2f}"]


def idle_shares(servers: list[Server]) -> list[str]:
    time.sleep(5)
    before = [sum(server.process.cpu_times()[:2]) for server in servers]
    time.sleep(IDLE_SECONDS)
    after = [sum(server.process.cpu_times()[:2]) for server in servers]
    return [f"{(end - start) / IDLE_SECONDS:.2%}" for start, end in zip(before, after, strict=True)]


def main() -> None:
    with ExitStack() as stack:
        servers = []
        for size in SIZES:
            fill(home := stack.enter_context(scratch_home()), size)
            servers.append(stack.enter_context(serving(home)))
        cwd = {server: server.home.project("shop") for server in servers}
        briefed = {s: [s.post("context", cwd=cwd[s], session="s", message="hi")["id"]] for s in servers}
        actions: dict[str, tuple[Callable[[Server, int], object], int]] = {
            "Month page": (lambda s, _: s.page("calendar", cwd=cwd[s]), 100),
            "`calendar_list`": (lambda s, _: s.tool("calendar_list", cwd[s]), 100),
            "Briefing": (lambda s, n: s.post("context", cwd=cwd[s], session=f"s{n}", message="hi"), 100),
            "A later message": (lambda s, _: s.post("context", cwd=cwd[s], session="s", visible=briefed[s]), 100),
            "`calendar_add`": (lambda s, n: s.tool("calendar_add", cwd[s], title=f"New item {n}"), 20),
        }
        idle = idle_shares(servers)
        rows = [[name, *compared(servers, action, rounds)] for name, (action, rounds) in actions.items()]
        print_table(
            ["p50 / p95, ms", *(f"{size:,} items" for size in SIZES), "Ratio at p50"],
            [*rows, ["Idle process, share of a core", *idle, ""]],
        )


if __name__ == "__main__":
    main()
