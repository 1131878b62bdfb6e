"""What to tell pip, pipx or uv."""

import os
import shlex
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from webui.core.errors import Refusal
from webui.host.installation import NAME, UV_RECEIPT, Git, Installation, Source
from webui.host.releases import Release, shown

Output = Callable[[str], None]
_PLAIN = {"NO_COLOR": "1", "PYTHONIOENCODING": "utf-8", "PYTHONUNBUFFERED": "1", "GIT_TERMINAL_PROMPT": "0"}


@dataclass(frozen=True, slots=True)
class Command:
    words: tuple[str, ...]
    environment: Mapping[str, str] = field(default_factory=dict)

    def __str__(self) -> str:
        return shown(subprocess.list2cmdline(self.words) if sys.platform == "win32" else shlex.join(self.words))

    def program(self) -> str:
        if found := shutil.which(self.words[0]):
            return found
        raise Refusal("host.program_missing", program=self.words[0])

    def run(self, output: Output) -> None:
        output(f"$ {self}")
        with subprocess.Popen(
            [self.program(), *self.words[1:]],
            env={**os.environ, **_PLAIN, **self.environment},
            # A project's own `uv.toml` must not choose the index, nor its files stand in for a module.
            cwd=Path(sys.prefix).anchor,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        ) as process:
            for line in process.stdout or ():
                output(shown(line.rstrip()))
        if process.returncode:
            raise Refusal("host.command_failed", command=self, code=process.returncode)


def upgrade(installed: Installation, source: Source, latest: Release, scratch: Path) -> list[Command]:
    """Each installer's own way to upgrade, which keeps its record of the source for the next time."""
    named, prefix = installed.named_with_extras(), Path(sys.prefix)
    wanted = f"{named} @ {source.requirement_url}" if isinstance(source, Git) else f"{named}=={latest.version}"
    if installed.installer == "uv tool":
        scripts = tomllib.loads((prefix / UV_RECEIPT).read_text("utf-8"))["tool"]["entrypoints"]
        places = {"UV_TOOL_DIR": str(prefix.parent), "UV_TOOL_BIN_DIR": str(Path(scripts[0]["install-path"]).parent)}
        commands = [Command(("uv", "tool", "upgrade", NAME), places)]
    elif installed.installer == "pipx":
        # Left free, pip takes the highest version on any index that it knows, whoever published it.
        pin = scratch / "constraints.txt"
        pin.write_text(f"{NAME}=={latest.version}\n", "utf-8")
        places = {"PIPX_HOME": str(prefix.parent.parent), "PIP_CONSTRAINT": pin.as_uri()}
        commands = [Command(("pipx", "upgrade", prefix.name), places)]
    else:
        commands = [add(installed, "--upgrade" if installed.by_pip else f"--upgrade-package={NAME}", wanted)]
    # pip takes a new commit for the installed one while the version number is the same.
    if installed.by_pip and latest.version == installed.version:
        commands.append(add(installed, "--force-reinstall", "--no-deps", wanted))
    return commands


def reinstall(installed: Installation, place: str) -> Command:
    """For a person to run, with a folder or a wheel as the place."""
    wanted = place + installed.named_with_extras().removeprefix(NAME)
    if installed.installer == "uv tool":
        return Command(("uv", "tool", "install", "--reinstall", wanted))
    if installed.installer == "pipx":
        return Command(("pipx", "install", "--force", wanted))
    return add(installed, "--upgrade", wanted)


def add(installed: Installation, *arguments: str) -> Command:
    """Installs into this very environment."""
    if installed.by_pip:
        return Command((sys.executable, "-m", "pip", "install", *arguments))
    return Command(("uv", "pip", "install", "--python", sys.executable, *arguments))
