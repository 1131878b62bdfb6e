"""The latest release at the place that this program came from. A namesake elsewhere is never one."""

import csv
import io
import os
import platform
import re
import subprocess
import tomllib
import zipfile
from contextlib import suppress
from dataclasses import dataclass
from html.parser import HTMLParser
from importlib.metadata import Distribution
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from urllib.parse import unquote, urljoin, urlsplit

from packaging.specifiers import SpecifierSet
from packaging.utils import parse_sdist_filename, parse_wheel_filename
from packaging.version import Version

from webui.core.errors import Refusal
from webui.host.installation import NAME, Git, Indexes, local_path

_HTTP_SECONDS = 20
_GIT_SECONDS = 120


@dataclass(frozen=True, slots=True)
class Release:
    version: str
    commit: str | None = None

    def __str__(self) -> str:
        return f"{self.version} ({self.commit[:7]})" if self.commit else self.version


@dataclass(frozen=True, slots=True)
class _File:
    url: str
    version: Version
    usable: bool


def on_index(indexes: Indexes, installed: Distribution) -> tuple[str, Release] | None:
    """The index that is ours and its newest release. None if no index can be shown to be ours."""
    ours = Version(installed.version)
    for index in indexes.urls:
        listed = _listing(index)
        if listed and (indexes.recorded or any(_is_build(file, installed) for file in listed if file.version == ours)):
            versions = [file.version for file in listed if file.usable]
            offered = [version for version in versions if ours.is_prerelease or not version.is_prerelease]
            return index, Release(str(max([ours, *offered])))
    return None


def on_remote(git: Git, installed: Distribution) -> Release:
    here = Release(installed.version, git.commit)
    if git.revision and re.fullmatch("[0-9a-f]{7,}", git.revision) and git.commit.startswith(git.revision):
        return here
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        _git(git, folder, "init", "--bare", "--quiet")
        _git(git, folder, "fetch", "--quiet", "--depth=1", "--", git.url, git.revision or "HEAD")
        commit = _git(git, folder, "rev-parse", "FETCH_HEAD^{commit}").strip()
        project = _git(git, folder, "show", f"{commit}:{PurePosixPath(git.subdirectory or '', 'pyproject.toml')}")
    try:
        return Release(str(Version(tomllib.loads(project)["project"]["version"])), commit)
    except (ValueError, KeyError) as error:
        raise Refusal("host.source_unreadable", source=shown(git.url), cause=error) from error


def shown(text: str) -> str:
    """Without the password that an address may carry."""
    return re.sub(r"(?<=://)[^/@\s]+@", "", text)


def _git(git: Git, folder: str, *arguments: str) -> str:
    try:
        answer = subprocess.run(
            ["git", "--git-dir", folder, *arguments],
            env={**os.environ, "GIT_TERMINAL_PROMPT": "0"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_GIT_SECONDS,
        )
    except FileNotFoundError as error:
        raise Refusal("host.program_missing", program="git") from error
    except subprocess.TimeoutExpired as error:
        raise Refusal("host.offline", source=shown(git.url), cause=f"{_GIT_SECONDS} s") from error
    if answer.returncode:
        raise Refusal("host.offline", source=shown(git.url), cause=shown(answer.stderr.strip().partition("\n")[0]))
    return answer.stdout


class _Links(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.found: list[dict[str, str | None]] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "a":
            self.found.append(dict(attrs))


def _listing(index: str) -> list[_File]:
    """Our files on a "simple" index, the form that pip and uv read."""
    base = index if "://" in index else Path(index).absolute().as_uri()
    page, data = _download(f"{base.rstrip('/')}/{NAME}/")
    links = _Links()
    links.feed(data.decode(errors="replace"))
    listed = []
    for link in links.found:
        url = urljoin(page, link.get("href") or "")
        name = unquote(urlsplit(url).path.rpartition("/")[2])
        # An index also links to things that are not releases.
        with suppress(ValueError):
            version = (parse_wheel_filename if name.endswith(".whl") else parse_sdist_filename)(name)[1]
            fits = SpecifierSet(link.get("data-requires-python") or "").contains(platform.python_version(), True)
            listed.append(_File(url, version, fits and "data-yanked" not in link))
    return listed


def _is_build(file: _File, installed: Distribution) -> bool:
    """Whether this is the very wheel that is installed, by the hashes that both list for their files."""
    try:
        with zipfile.ZipFile(io.BytesIO(_download(file.url)[1])) as wheel:
            record = next(name for name in wheel.namelist() if name.endswith(".dist-info/RECORD"))
            theirs = _hashes(wheel.read(record).decode())
    except (zipfile.BadZipFile, StopIteration, UnicodeDecodeError):
        return False
    return bool(theirs) and theirs <= _hashes(installed.read_text("RECORD") or "")


def _hashes(record: str) -> set[tuple[str, str]]:
    return {(row[0], row[1]) for row in csv.reader(record.splitlines()) if len(row) > 1 and row[1]}


def _download(url: str) -> tuple[str, bytes]:
    """Where the address led and what is there, which is nothing if it is not found."""
    import httpx

    try:
        if url.startswith("file:"):
            path = local_path(url) / "index.html" if url.endswith("/") else local_path(url)
            return url, path.read_bytes() if path.exists() else b""
        response = httpx.get(url, headers={"Accept": "text/html, */*"}, follow_redirects=True, timeout=_HTTP_SECONDS)
    except (OSError, httpx.HTTPError, httpx.InvalidURL) as error:
        raise Refusal("host.offline", source=shown(url), cause=shown(str(error))) from error
    if response.is_error and response.status_code != httpx.codes.NOT_FOUND:
        raise Refusal("host.source_unreadable", source=shown(url), cause=f"HTTP {response.status_code}")
    return str(response.url), b"" if response.is_error else response.content
