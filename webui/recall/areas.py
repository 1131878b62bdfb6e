"""Notes that belong to a sub-folder, given when a session first works there."""

import ntpath
import os
import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from webui.recall.shortlist import Shortlist
from webui.store.caller import Caller, ToolCall
from webui.store.entry import Entry
from webui.store.project_root import is_windows, relative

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
                    yield from (f"{folder}/{word}" for folder in _CHANGE_OF_FOLDER.findall(text)[:1] for word in words)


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
    if "\0" in path or len(path) > 1000:
        return
    rules = ntpath if is_windows(caller.cwd) else posixpath
    whole = rules.normpath(rules.join(caller.cwd, path))
    for spelling in (whole, os.path.realpath(whole)) if Path(whole).is_absolute() else (whole,):
        if inside := relative(spelling, caller.workspace.checkout):
            parts = inside.split("/")
            yield from ("/".join(parts[:end]) for end in range(1, len(parts) + 1))
