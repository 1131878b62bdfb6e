"""The panels: render time at 1,000 and 100,000 entries, and the time from a save on disk to the screen.

python -m benchmarks.panels [--entries 100000]
"""

import argparse
import time
from collections.abc import Iterator
from contextlib import ExitStack
from datetime import date, timedelta
from pathlib import Path
from urllib.parse import urlencode

from benchmarks.corpus import PROJECT, Writer, generated_home
from benchmarks.server import Home, Server, scratch_home, serving
from benchmarks.timing import Timing, milliseconds, print_table
from tests.support.browser import chromium, new_page
from webui.core.assets import STATIC

_SMALL, _ROUNDS = 1000, 20
_PAGES: dict[str, tuple[str, dict[str, str]]] = {
    "Overview": ("", {}),
    "Logs": ("logs", {}),
    "Logs, heat map": ("logs/activity", {}),
    "Notes": ("notes", {}),
    "Notes, gauge": ("notes/gauge", {}),
    "Notes, restore offers": ("notes/alerts", {}),
    "Notes, health": ("notes", {"show": "health"}),
    "Reflections": ("reflections", {}),
    "Connect": ("connect", {}),
    "Calendar": ("calendar", {}),
    "Search": ("search", {"q": "deploy port"}),
    "Settings": ("settings", {}),
}
# Resolves in the frame after the one that first holds the text.
_WATCH = """text => { window.shown = new Promise(resolve => {
    const observer = new MutationObserver(() => {
        if (!document.querySelector('main').textContent.includes(text)) return
        observer.disconnect()
        requestAnimationFrame(() => setTimeout(() => resolve(Date.now())))
    })
    observer.observe(document.body, {childList: true, subtree: true, characterData: true})
}) }"""


def render_times(servers: list[Server], path: str, query: dict[str, str]) -> list[str]:
    """The sizes take turns, so that other load on the machine falls on both."""
    samples: list[list[float]] = [[] for _ in servers]
    for _ in range(_ROUNDS + 2):
        for server, kept in zip(servers, samples, strict=True):
            cwd = server.home.project(PROJECT)
            kept.append(milliseconds(lambda server=server, cwd=cwd: server.page(path, cwd=cwd, **query)))
    small, large = (Timing.of(kept[2:]) for kept in samples)
    return [str(small), str(large), f"{large.p50 / small.p50:.1f}"]


def times_to_screen(server: Server, panel: str, file: Path) -> Iterator[float]:
    address, _, token = server.url.partition("?")
    with chromium() as browser, new_page(browser, width=1080) as page:
        page.goto(f"{address}{panel}?{token}&{urlencode({'cwd': server.home.project(PROJECT)})}")
        page.locator("html[data-js-live]").wait_for(state="attached")
        for number in range(_ROUNDS):
            time.sleep(0.6)
            page.evaluate(_WATCH, text := f"Typed in an editor, save {number}.")
            with file.open("a", encoding="utf-8") as editor:
                editor.write(f"- {text}\n")
            saved = time.time() * 1000
            yield page.evaluate("window.shown") - saved


def _only_notes(home: Home, entries: int) -> Home:
    writer = Writer()
    home.add_file(home.folder(PROJECT) / "MEMORY.md", [writer.entry() for _ in range(entries)])
    return home


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entries", type=int, default=100_000)
    sizes = _SMALL, parser.parse_args().entries
    header = ("p50 / p95, ms", *(f"{size:,} entries" for size in sizes))
    with ExitStack() as stack:
        servers = [stack.enter_context(serving(stack.enter_context(generated_home(size)))) for size in sizes]
        rows = [(name, *render_times(servers, *page)) for name, page in _PAGES.items()]
        delays = [
            (
                f"Disk to screen, {panel.title()}",
                *(Timing.of(times_to_screen(s, panel, s.home.folder(PROJECT) / name)) for s in servers),
            )
            for panel, name in (("notes", "MEMORY.md"), ("logs", f"{date.today() - timedelta(1)}.md"))
        ]
    print_table((*header, "Ratio"), rows)
    print_table(header, delays)
    with ExitStack() as stack:
        homes = [_only_notes(stack.enter_context(scratch_home()), size) for size in (_SMALL, sizes[1] // 5)]
        servers = [stack.enter_context(serving(home)) for home in homes]
        row = ("Notes, all in one file", *render_times(servers, "notes", {}))
    print_table((header[0], *(f"{home.entries:,} notes" for home in homes), "Ratio"), [row])
    own = sum(path.stat().st_size for path in STATIC.iterdir() if path.suffix in (".js", ".css"))
    print(f"\nOur own JavaScript and CSS: {own / 1000:.1f} KB")


if __name__ == "__main__":
    main()
