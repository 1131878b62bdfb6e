"""How this program was installed, and from where, by the installer's own record."""

import importlib
import json
import os
import subprocess
import sys
import tomllib
from argparse import ArgumentParser
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit
from urllib.request import url2pathname

from packaging.requirements import Requirement

NAME = "dsh-auto-memory"
UV_RECEIPT = "uv-receipt.toml"
PIPX_RECORD = "pipx_metadata.json"
_PYPI = "https://pypi.org/simple"

Installer = Literal["uv tool", "pipx", "uv", "pip"]


@dataclass(frozen=True, slots=True)
class Indexes:
    urls: tuple[str, ...]
    recorded: bool
    """False where the installer keeps no record, and these are only the indexes that it would use today."""


@dataclass(frozen=True, slots=True)
class Git:
    url: str
    commit: str
    revision: str | None
    subdirectory: str | None

    @property
    def requirement_url(self) -> str:
        revision = f"@{self.revision}" if self.revision else ""
        return f"git+{self.url}{revision}" + (f"#subdirectory={self.subdirectory}" if self.subdirectory else "")


@dataclass(frozen=True, slots=True)
class Folder:
    path: Path
    editable: bool


@dataclass(frozen=True, slots=True)
class Archive:
    url: str


Source = Indexes | Git | Folder | Archive


@dataclass(frozen=True, slots=True)
class Installation:
    distribution: metadata.Distribution

    @classmethod
    def read(cls) -> "Installation":
        """As it is on disk now, which after an update is not what this process runs."""
        importlib.invalidate_caches()
        return cls(metadata.distribution(NAME))

    @property
    def version(self) -> str:
        return self.distribution.version

    @property
    def installer(self) -> Installer:
        if Path(sys.prefix, UV_RECEIPT).exists():
            return "uv tool"
        if Path(sys.prefix, PIPX_RECORD).exists():
            return "pipx"
        return "pip" if self.by_pip else "uv"

    @property
    def by_pip(self) -> bool:
        """pipx leaves the work to either pip or uv."""
        return (self.distribution.read_text("INSTALLER") or "").strip() != "uv"

    def source(self) -> Source:
        direct = json.loads(self.distribution.read_text("direct_url.json") or "{}")
        if (vcs := direct.get("vcs_info")) and vcs["vcs"] == "git":
            return Git(direct["url"], vcs["commit_id"], vcs.get("requested_revision"), direct.get("subdirectory"))
        if "dir_info" in direct:
            return Folder(local_path(direct["url"]), direct["dir_info"].get("editable", False))
        if direct:
            return Archive(direct["url"])
        recorded = {"uv tool": _uv_tool_indexes, "pipx": _pipx_indexes}.get(self.installer, list)()
        if recorded:
            return Indexes(tuple(recorded), recorded=True)
        return Indexes(tuple(_pip_indexes() if self.by_pip else _uv_indexes()), recorded=False)

    def named_with_extras(self) -> str:
        """pip does not record the extras, so they are the ones whose packages are all there."""
        offered = self.distribution.metadata.get_all("Provides-Extra") or []
        extras = [extra for extra in offered if not self.unmet(extra)]
        return f"{NAME}[{','.join(extras)}]" if extras else NAME

    def unmet(self, extra: str = "") -> list[str]:
        wanted = map(Requirement, self.distribution.requires or [])
        needed = (each for each in wanted if each.marker is None or each.marker.evaluate({"extra": extra}))
        return [f"{each.name}{each.specifier}" for each in needed if not _met(each)]


def local_path(file_url: str) -> Path:
    return Path(url2pathname(urlsplit(file_url).path))


def _met(requirement: Requirement) -> bool:
    try:
        return requirement.specifier.contains(metadata.version(requirement.name), prereleases=True)
    except metadata.PackageNotFoundError:
        return False


def _uv_tool_indexes() -> list[str]:
    options = tomllib.loads(Path(sys.prefix, UV_RECEIPT).read_text("utf-8"))["tool"].get("options", {})
    named = sorted(options.get("index", []), key=lambda index: index.get("default", False))
    urls = [*(index["url"] for index in named), *options.get("extra-index-url", []), options.get("index-url")]
    return list(filter(None, urls))


def _pipx_indexes() -> list[str]:
    parser = ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--extra-index-url", action="append", default=[])
    parser.add_argument("--index-url", "-i")
    arguments = json.loads(Path(sys.prefix, PIPX_RECORD).read_bytes())["main_package"]["pip_args"]
    given = parser.parse_known_args(arguments)[0]
    return list(filter(None, [*given.extra_index_url, given.index_url]))


def _pip_indexes() -> list[str]:
    command = [sys.executable, "-X", "utf8", "-m", "pip", "config", "list"]
    listing = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", errors="replace")
    lines = (line.partition("=") for line in listing.stdout.splitlines())
    settings = {key: value.strip("'\"").replace("\\n", " ") for key, _, value in lines}

    def setting(name: str) -> str:
        keys = (f"{section}.{name}" for section in (":env:", "install", "global"))
        return next((settings[key] for key in keys if key in settings), "")

    return [*setting("extra-index-url").split(), setting("index-url") or _PYPI]


def _uv_indexes() -> list[str]:
    extra = " ".join(os.environ.get(name, "") for name in ("UV_INDEX", "UV_EXTRA_INDEX_URL")).split()
    return [*extra, os.environ.get("UV_DEFAULT_INDEX") or os.environ.get("UV_INDEX_URL") or _PYPI]
