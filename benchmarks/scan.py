"""The plain keyword scan: the JavaScript plugin's method without its caps."""

import re
from pathlib import Path

_SEPARATORS = re.compile(r"[\W_]+")


def scan(folder: Path, query: str, limit: int = 5) -> list[tuple[Path, int]]:
    """Reads every file, counts the query's words in each line and sorts. Gives the file and the entry's place in it."""
    words = set(filter(None, _SEPARATORS.split(query.lower())))
    found = []
    for path in sorted(folder.glob("*.md")):
        for place, entry in enumerate(path.read_text(encoding="utf-8").lower().split("\n- ")):
            if count := sum(word in entry for word in words):
                found.append((count, path, place))
    found.sort(key=lambda hit: -hit[0])
    return [(path, place) for _, path, place in found[:limit]]
