"""The update check and the update. Nothing here runs unless the user asks."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from importlib.metadata import distributions
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from filelock import FileLock, Timeout

from webui.core import files
from webui.core.catalogue import Language, translate
from webui.core.errors import Conflict, Refusal
from webui.host import installers, releases, trial
from webui.host.installation import NAME, PIPX_RECORD, UV_RECEIPT, Archive, Folder, Git, Installation, Source
from webui.host.installers import Command, Output
from webui.host.releases import Release, shown
from webui.store.home import Home

State = Literal["current", "fixed", "available", "updated", "checkout", "archive", "unknown"]


@dataclass(frozen=True, slots=True)
class Check:
    state: State
    installed: str
    source: str = ""
    release: Release | None = None
    command: str | None = None
    """What the user can run, where we cannot update by ourselves."""

    @property
    def latest(self) -> str | None:
        return str(self.release) if self.release else None

    @property
    def available(self) -> bool:
        return self.state == "available"

    def message(self, language: Language) -> str:
        values = {"installed": self.installed, "latest": self.latest, "source": self.source}
        return translate(language, f"host.update_{self.state}", **values)


def installed_version() -> str:
    return Installation.read().version


def check() -> Check:
    installed = Installation.read()
    return _check(installed, installed.source())


def apply(home: Home, output: Output) -> Check:
    """Updates if there is something to update to. When that fails, the installed version is put back."""
    with _alone(home), TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        installed = Installation.read()
        source = installed.source()
        found = _check(installed, source)
        if not found.available or found.release is None:
            return found
        commands = installers.upgrade(installed, source, found.release, Path(scratch))
        for command in commands:
            command.program()
        # The catalogue is read now, while its files are still this version's.
        translate("en", "host.bridge_title"), translate("zh", "host.bridge_title")
        with _undone_on_failure(installed, Path(scratch, "kept"), output):
            for command in commands:
                command.run(output)
            _confirm(found.release)
        Command((sys.executable, "-P", "-m", "webui", "install", "--refresh"), {"DSH_HOME": str(home.dsh)}).run(output)
        return replace(found, state="updated")


def _check(installed: Installation, source: Source) -> Check:
    if isinstance(source, Folder):
        pull = Command(("git", "-C", str(source.path), "pull"))
        again = installers.reinstall(installed, str(source.path))
        if source.editable:
            again = installers.add(installed, "--editable", again.words[-1])
        return Check("checkout", installed.version, str(source.path), command=f"{pull} && {again}")
    if isinstance(source, Archive):
        command = installers.reinstall(installed, "NEW.whl")
        return Check("archive", installed.version, shown(source.url), command=str(command))
    if isinstance(source, Git):
        here, there = Release(installed.version, source.commit), releases.on_remote(source, installed.distribution)
        state: State = "available" if there.commit != here.commit else "fixed" if source.revision else "current"
        return Check(state, str(here), shown(source.requirement_url), there)
    if found := releases.on_index(source, installed.distribution):
        index, there = found
        state = "current" if there.version == installed.version else "available"
        return Check(state, installed.version, shown(index), there)
    command = installers.add(installed, "--upgrade", "--index-url", "INDEX", installed.named_with_extras())
    return Check("unknown", installed.version, ", ".join(map(shown, source.urls)), command=str(command))


def _confirm(wanted: Release) -> None:
    now = Installation.read()
    source = now.source() if wanted.commit else None
    got = Release(now.version, source.commit if isinstance(source, Git) else None)
    if got != wanted:
        raise Refusal("host.wrong_release", got=got, wanted=wanted)
    with TemporaryDirectory(ignore_cleanup_errors=True) as empty:
        trial.start_child(sys.executable, Path(empty))


@contextmanager
def _undone_on_failure(installed: Installation, kept: Path, output: Output) -> Iterator[None]:
    """Keeps a copy of our own files. The source may no longer offer this version, or be out of reach by then."""
    records = [Path(sys.prefix, name) for name in (UV_RECEIPT, PIPX_RECORD)]
    originals = [path for path in (*_installed_files(), *records) if path.is_file()]
    copies = {path: kept / str(number) for number, path in enumerate(originals)}
    with files.writing(kept):
        kept.mkdir()
        for path, copy in copies.items():
            shutil.copy2(path, copy)
    version = installed.version
    try:
        yield
    except BaseException as error:
        _put_back(copies)
        restored = Installation.read()
        if unmet := restored.unmet():
            installers.add(restored, *unmet).run(output)
        if isinstance(error, Refusal):
            raise UpdateFailed(error, version) from error
        raise


class UpdateFailed(Refusal):
    def __init__(self, cause: Refusal, version: str) -> None:
        super().__init__("host.update_failed", version=version)
        self._cause = cause

    def message(self, language: Language) -> str:
        return f"{super().message(language)} {self._cause.message(language)}"


def _installed_files() -> list[Path]:
    return [Path(str(file.locate())) for found in distributions(name=NAME) for file in found.files or ()]


def _put_back(copies: dict[Path, Path]) -> None:
    for path in set(_installed_files()) - copies.keys():
        with files.writing(path):
            path.unlink(missing_ok=True)
            # An empty `.dist-info` folder would still count as an installed version.
            for folder in path.parents[:2]:
                if folder.is_dir() and not any(folder.iterdir()):
                    folder.rmdir()
    for path, copy in copies.items():
        with files.writing(path):
            if path.is_file() and path.read_bytes() == copy.read_bytes():
                continue
            # uv links installed files to its cache, and writing through the link would spoil that.
            path.unlink(missing_ok=True)
            path.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(copy, path)


@contextmanager
def _alone(home: Home) -> Iterator[None]:
    lock = FileLock(home.data / "update.lock")
    with files.writing(home.data):
        home.data.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            lock.acquire(timeout=0)
        except Timeout as error:
            raise Conflict("host.update_running") from error
    try:
        yield
    finally:
        lock.release()
