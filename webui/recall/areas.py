"""Notes that belong to a sub-folder, given when a session first works there."""

import ntpath
import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from webui.core import files
from webui.core.errors import Refusal
from webui.core.text import shorten
from webui.recall.shortlist import Shortlist
from webui.store.caller import Caller, ToolCall
from webui.store.entry import Entry
from webui.store.marks import plain_area
from webui.store.project_root import is_windows, real, relative

_PATH_ARGUMENT = re.compile(r"path|file|dir|cwd|glob|include", re.IGNORECASE)
_COMMAND_WORD = re.compile(r"\"([^\"]+)\"|'([^']+)'|([^\s;&|<>()=\"']+)")
_CHANGE_OF_FOLDER = re.compile(r"\b(?:cd|pushd|-C)\s+[\"']?([^\s;&|\"']+)")
_MOST_PATHS = 500


def paths_in(calls: Iterable[ToolCall]) -> Iterator[str]:
    for call in calls:
        for name, value in call.arguments.items():
            for text in (each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)):
                if _PATH_ARGUMENT.search(name) or (name == "pattern" and "glob" in call.name.lower()):
                    yield text
                elif name in ("command", "cmd"):
                    words = ["".join(match) for match in _COMMAND_WORD.findall(text)]
                    # A command's first word names a program, even when a folder has that name.
                    yield from (word for at, word in enumerate(words) if at or "/" in word)
                    folders = [*_CHANGE_OF_FOLDER.findall(text), call.arguments.get("workdir")]
                    yield from (f"{folder}/{word}" for folder in folders[:1] if folder for word in words)


def area_named(caller: Caller, given: str) -> str:
    """A model names a folder from the project's root, from its own folder, or by its whole path."""
    checkout, area = caller.workspace.checkout, plain_area(given)
    if not area or not checkout or files.stamp(Path(checkout, area)):
        return area
    is_whole = is_windows(given) or given.startswith("/")
    if is_whole or files.stamp(Path(caller.cwd, area)):
        if (inside := _inside(caller, given if is_whole else area)) is not None:
            return inside
        if is_windows(given) or files.stamp(Path(given)):
            raise Refusal("store.bad_area", area=shorten(given, 80))
    return area


def entries_for(shortlists: Sequence[Shortlist], caller: Caller, touched: Sequence[str]) -> list[Entry]:
    tagged = [(area, entries) for shortlist in shortlists for area, entries in shortlist.areas.items()]
    if not tagged or not caller.workspace.checkout:
        return []
    folders = {folder for path in (".", *touched[:_MOST_PATHS]) for folder in _folders(caller, path)}
    fold = str.casefold if is_windows(caller.cwd) else str
    folders = set(map(fold, folders))
    return [entry for area, entries in tagged if fold(area) in folders for entry in entries]


def _folders(caller: Caller, path: str) -> Iterator[str]:
    """A path inside the project, and each folder above it."""
    parts = (_inside(caller, path) or "").split("/")
    return ("/".join(parts[:end]) for end in range(1, len(parts) + 1))


def _inside(caller: Caller, path: str) -> str | None:
    if "\0" in path or len(path) > 1000:
        return None
    rules = ntpath if is_windows(caller.cwd) else posixpath
    whole = rules.normpath(rules.join(caller.cwd, path))
    inside = relative(whole, caller.workspace.checkout)
    return relative(real(whole), caller.workspace.checkout) if inside is None else inside
