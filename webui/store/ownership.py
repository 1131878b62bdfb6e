"""Whose a project folder is: by the record that we leave in it, else by what the JavaScript plugin and DSH left."""

import io
import json
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from webui.core import files
from webui.core.errors import Refusal, StorageFault
from webui.store.home import Home
from webui.store.project_root import key_of, normal
from webui.store.shelf import names_in

RECORD = "workspace.json"
_HEADER_BYTES = 65_536


class Record(BaseModel):
    """`same_as` names the folder that holds this project's memory, after a move or on a second machine."""

    model_config = ConfigDict(extra="allow", frozen=True, populate_by_name=True)

    path: str
    repository: str = ""
    same_as: str = Field(default="", alias="sameAs")


def read_record(folder: Path) -> Record | None:
    revision = files.stamp(folder / RECORD)
    return _record(folder / RECORD, revision) if revision else None


@lru_cache(maxsize=4096)
def _record(path: Path, _revision: str) -> Record | None:
    # A record that a merge has broken is written afresh with the next note.
    with suppress(ValidationError, StorageFault):
        return Record.model_validate_json(files.read_text(path)[0])
    return None


def write_record(folder: Path, record: Record) -> None:
    text = record.model_dump_json(indent=2, by_alias=True, exclude_defaults=True)
    files.replace(folder / RECORD, f"{text}\n".encode())


def earlier_paths(key: str, home: Home) -> list[str]:
    """The paths that a folder without a record is known to have served."""
    summary = home.memory / "workspaces-summary.json"
    found = list(_summary(summary, files.stamp(summary)).get(key, ()))
    # DSH names its session folders nearly as the JavaScript plugin names its own.
    for name in (key, "--" + key[2:].lstrip("-").replace("--", "-", 1 if key[3:5] == "--" else 0)):
        sessions = home.dsh / "sessions" / name
        if not found and (revision := files.stamp(sessions)):
            found = [path for path in _oldest_session(sessions, revision) if key_of(path) == key]
    paths = []
    for path in found:
        with suppress(Refusal):
            paths.append(normal(path))
    return paths


def probe(key: str) -> list[str]:
    """The folders on this machine that have this key."""
    rest = key.removeprefix("--").removesuffix("--")
    start, rest = (Path(f"{rest[0]}:\\"), rest[3:]) if rest[1:3] == "--" else (Path("/"), rest[1:])
    return [str(found) for found in _walk(start, rest.rstrip("-"))] if start.is_absolute() else []


def _walk(folder: Path, rest: str) -> list[Path]:
    found: list[Path] = []
    for cut in [at for at, sign in enumerate(f"{rest}-") if sign == "-" and at]:
        with suppress(OSError, ValueError):
            if (child := folder / rest[:cut]).is_dir() and rest[:cut] not in (".", ".."):
                found += _walk(child, rest[cut + 1 :]) if cut < len(rest) else [child]
    return found


@lru_cache(maxsize=4)
def _summary(path: Path, _revision: str) -> dict[str, list[str]]:
    paths: dict[str, list[str]] = {}
    with suppress(ValueError, KeyError, TypeError, StorageFault):
        for workspace in json.loads(files.read_text(path)[0])["workspaces"]:
            paths.setdefault(key_of(workspace["path"]), []).append(workspace["path"])
    return paths


@lru_cache(maxsize=4096)
def _oldest_session(folder: Path, _revision: str) -> tuple[str, ...]:
    import zstandard

    with suppress(OSError, ValueError, KeyError, TypeError, zstandard.ZstdError):
        logs = [path for name in names_in(folder) for path in (folder / name).glob("session*.jsonl*")]
        oldest = min(logs, key=lambda path: path.stat().st_mtime)
        with oldest.open("rb") as raw:
            stream = zstandard.ZstdDecompressor().stream_reader(raw) if oldest.suffix == ".zstd" else raw
            return (str(json.loads(io.BytesIO(stream.read(_HEADER_BYTES)).readline())["cwd"]),)
    return ()
