"""The folders that the user has added to DSH as workspaces, read from DSH's own registry."""

import json
from functools import lru_cache
from pathlib import Path


def listed(dsh_home: Path) -> list[str]:
    """The workspaces' paths. There are none while the registry is missing or broken, as it is DSH's to repair."""
    registry = dsh_home / "storages" / "workspace.json"
    try:
        found = registry.stat()
        return list(_paths(registry, (found.st_ino, found.st_mtime_ns, found.st_size)))
    except OSError:
        return []


@lru_cache(maxsize=4)
def _paths(registry: Path, _revision: tuple[int, int, int]) -> tuple[str, ...]:
    # The file also lists every session, so it is parsed once per revision and not once per message.
    try:
        records = json.loads(registry.read_bytes())["tables"]["workspaces"].values()
        return tuple(record["path"] for record in records if isinstance(record["path"], str))
    except (ValueError, KeyError, TypeError, AttributeError):
        return ()
