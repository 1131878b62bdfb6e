"""AskTheWay's dsh-auto-memory plugin: a file for each memory, in a folder for the user and one for each project."""

import re
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from webui.connect.formats.dsh import head
from webui.connect.jsonl import part, string
from webui.connect.markdown import described, fields, front_matter, whole
from webui.connect.places import Places
from webui.connect.sources import Format, Found, Memo, Owner
from webui.store.entry import Kind

_KEY_CHARS = 251


def _slug(path: str) -> str:
    def escaped(match: re.Match[str]) -> str:
        return "~" + match[0].encode("utf-16-be", "surrogatepass").hex("~", 2).upper()

    return re.sub(r"[^A-Za-z0-9._-]", escaped, re.sub(r"[/\\:]+", "-", path)).lstrip("-")[:_KEY_CHARS]


def _cwds(places: Places, key: str) -> Iterator[str]:
    """DSH names its session folders in the same way."""
    paths = places.files(places.home.dsh / "sessions" / key, ".jsonl", ".jsonl.zstd", depth=1)
    return filter(None, (places.cwd(path, head) for path in paths))


def _find(places: Places) -> Iterator[Found]:
    for folder in places.folders(places.home.dsh / "memory"):
        name = folder.name
        if name == "_user" or (name.startswith("--") and name.endswith("--")):
            # The index is made from the other files.
            paths = [path for path in places.files(folder, ".md") if path.name != "MEMORY.md"]
            is_personal = name == "_user" or not paths
            owner = Owner() if is_personal else places.slug_owner(folder, name[2:-2], _slug, _cwds(places, name))
            yield from (Found(path, owner, folder) for path in paths)


def _read(path: Path) -> Iterable[Memo]:
    header, body = front_matter(path)
    found = fields(header)
    said = {name: string(value).lower() for name, value in found.items()}
    until = said.get("validUntil", "")
    is_expired = until.isdecimal() and float(until) < time.time() * 1000
    is_retired = said.get("status") in ("disputed", "superseded") or said.get("supersededBy")
    if not found.get("name") or said.get("disabled") == "true" or is_retired or is_expired:
        return []
    memo = described(found)
    marks = replace(memo.marks, kind=memo.marks.kind or Kind.REFERENCE, pinned=said.get("pinned") == "true")
    return whole(body, path, replace(memo, marks=marks, quote=string(part(found, "evidence").get("quote"))))


FORMATS = (Format("asktheway-memory", "dsh-auto-memory (AskTheWay)", _find, _read, importable=True),)
