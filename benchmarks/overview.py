"""The Overview and its map on a small and a large home: `python -m benchmarks.overview`."""

from contextlib import ExitStack

from benchmarks.corpus import PROJECT, generated_home
from benchmarks.server import serving
from benchmarks.timing import Timing, milliseconds, print_table

SIZES = (1_000, 100_000)
PAGES = {"Overview": "", "Map": "overview/map"}


def main() -> None:
    """The two homes take turns, so that other load on the machine falls on both."""
    with ExitStack() as stack:
        homes = [stack.enter_context(generated_home(size)) for size in SIZES]
        servers = [(stack.enter_context(serving(home)), home.project(PROJECT)) for home in homes]

        def both(path: str) -> list[float]:
            return [milliseconds(lambda s=server, c=cwd: s.page(path, cwd=c)) for server, cwd in servers]

        def after_a_write(path: str, number: int) -> list[float]:
            for server, cwd in servers:
                server.tool("memory_log", cwd, note=f"Finished step {number} of {path or 'the page'}.")
            return both(path)

        rows = []
        for name, path in PAGES.items():
            rows.append((f"{name}, first request", *(f"{each:.0f}" for each in both(path))))
            rows.append((name, *map(Timing.of, zip(*(both(path) for _ in range(60)), strict=True))))
            written = zip(*(after_a_write(path, number) for number in range(30)), strict=True)
            rows.append((f"{name}, after a write", *map(Timing.of, written)))
        print_table(("ms, p50 / p95", *(f"{size:,} entries" for size in SIZES)), rows)


if __name__ == "__main__":
    main()
