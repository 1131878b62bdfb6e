"""This program as a user gets it: a git remote and a package index on loopback, which also has all that it needs."""

import re
import shutil
import subprocess
import sys
import threading
import zipfile
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from webui.core.assets import ROOT

NAME = "dsh-auto-memory"
SHIPPED = ("pyproject.toml", "README.md", "cordis.patch.yml", "webui", "templates", "static", "bridge")
_INSTALLERS_OWN = {"INSTALLER", "REQUESTED", "RECORD", "direct_url.json"}


class Project:
    """A copy of the working tree in a repository of its own."""

    def __init__(self, folder: Path):
        self.folder = folder
        folder.mkdir(parents=True)
        for name in SHIPPED:
            if (ROOT / name).is_dir():
                shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
            else:
                shutil.copy(ROOT / name, folder)
        self._git("init", "--initial-branch=main")
        self.release("1.0.0")

    def append(self, name: str, text: str) -> None:
        with (self.folder / name).open("a", encoding="utf-8") as file:
            file.write(text)

    def release(self, version: str) -> str:
        """Commits, and gives the commit's short name."""
        path = self.folder / "pyproject.toml"
        path.write_text(re.sub('(?m)^version = ".*"', f'version = "{version}"', path.read_text("utf-8")), "utf-8")
        self._git("add", ".")
        self._git("-c", "user.name=Test", "-c", "user.email=test@example.invalid", "commit", "-m", version)
        return self._git("rev-parse", "HEAD")[:7]

    def build(self, into: Path) -> Path:
        command = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", into]
        before = set(into.glob("*.whl"))
        subprocess.run(command, cwd=self.folder, check=True, capture_output=True)
        [wheel] = set(into.glob("*.whl")) - before
        return wheel

    def _git(self, *arguments: str) -> str:
        environment = {"HOME": str(self.folder.parent), "GIT_CONFIG_NOSYSTEM": "1"}
        return subprocess.check_output([shutil.which("git"), *arguments], cwd=self.folder, env=environment, text=True)


class Index:
    """Python's own folder listing is a valid "simple" index."""

    def __init__(self, folder: Path, dependencies: Path | None = None):
        self.ours = folder / NAME
        self.ours.mkdir(parents=True)
        for project in dependencies.iterdir() if dependencies else ():
            (folder / project.name).symlink_to(project)
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), partial(_Quiet, directory=folder))
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class _Quiet(SimpleHTTPRequestHandler):
    def handle(self):
        # uv hangs up once it has read a wheel's metadata.
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, *_):
        """Keep the tests' output clean."""


def repack(requirement: Requirement, into: Path) -> None:
    """Makes wheels again of an installed package and all that it needs, so that installing takes no network."""
    found = metadata.distribution(requirement.name)
    folder = into / canonicalize_name(found.name)
    if not folder.exists():
        folder.mkdir()
        tag = re.search("Tag: (py3.*|cp.*)", found.read_text("WHEEL"))[1]
        name = f"{folder.name.replace('-', '_')}-{found.version}-{tag}.whl"
        with zipfile.ZipFile(folder / name, "w", strict_timestamps=False) as wheel:
            for file in found.files:
                if file.name == "RECORD" and file.parent.suffix == ".dist-info":
                    wheel.writestr(str(file), "")
                elif file.parts[0] != ".." and file.suffix != ".pyc" and file.name not in _INSTALLERS_OWN:
                    wheel.write(file.locate(), str(file))
    for needed in map(Requirement, found.requires or []):
        if not needed.marker or any(needed.marker.evaluate({"extra": extra}) for extra in requirement.extras or [""]):
            repack(needed, into)
