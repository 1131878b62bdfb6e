"""Other memory plugins in a profile that cannot run beside this one."""

import os
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from webui.host import bridge
from webui.host.profile import Profile, Row, bundles

# These write into the memory folder. Any other plugin is a rival only if it has one of our tool names.
SAME_FILES = frozenset({"@a9i5k4/dsh-auto-memory", "dsh-auto-memory", "@fooxe/dsh-memory"})
_PACKAGE = re.compile(r"(@[\w.-]+/)?\w[\w.-]*(?=/|$)")
_SCRIPTS = (".js", ".mjs", ".cjs")
_NOT_LOADED = frozenset({"node_modules", "test", "tests", "docs", "examples"})


@dataclass(frozen=True, slots=True)
class Rival:
    name: str
    tool: str | None
    """A tool name that it shares with us. Without one, it shares our files."""
    row: str | None
    """Its row's id if the user's own patch file loads it. Without one, it is a bundle and can be switched off."""


def find(profile: Profile, rows: list[Row], tool_names: Collection[str]) -> list[Rival]:
    selected = bundles(profile.manifest())
    loaded = {_owner(row.name): row.id for row in rows if row.enabled}
    switched_off = {_owner(row.name) for row in rows} - loaded.keys()
    named = re.compile(rb"\bname['\"]?\s*:\s*['\"`](%b)['\"`]" % "|".join(map(re.escape, tool_names)).encode())
    rivals = []
    for name in dict.fromkeys([*selected, *loaded]):
        if name in switched_off or name == bridge.PACKAGE or name.startswith("@deepseek-ai/"):
            continue
        row = None if name in selected else loaded[name]
        if name in SAME_FILES:
            rivals.append(Rival(name, None, row))
        elif found := next(filter(None, map(named.search, _sources(profile, name))), None):
            rivals.append(Rival(name, found[1].decode(), row))
    return rivals


def _owner(name: str) -> str:
    """The package that a row loads, or the row's file."""
    found = _PACKAGE.match(name)
    return found[0] if found else name


def _sources(profile: Profile, name: str) -> Iterator[bytes]:
    if _PACKAGE.fullmatch(name):
        paths = list(_scripts(profile.folder / "node_modules" / name))
    else:
        paths = [profile.folder / (url2pathname(urlsplit(name).path) if name.startswith("file:") else name)]
    return (path.read_bytes() for path in paths if path.is_file() and os.access(path, os.R_OK))


def _scripts(package: Path) -> Iterator[Path]:
    for folder, inner, names in os.walk(package):
        inner[:] = [name for name in inner if name not in _NOT_LOADED and not name.startswith(".")]
        yield from (Path(folder, name) for name in names if name.endswith(_SCRIPTS))
