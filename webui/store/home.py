"""Where things are: DSH's home, our state inside it, and the two memory folders."""

import os
from dataclasses import dataclass
from pathlib import Path

from webui.core.settings import DEFAULT_ROOT, DEFAULT_USER_FOLDER, Settings


@dataclass(frozen=True, slots=True)
class Home:
    """`user` is the person's home folder, and `memory` the default place of their memory."""

    dsh: Path
    user: Path
    memory: Path

    @classmethod
    def find(cls) -> "Home":
        named = os.environ.get("DSH_HOME", "").strip()
        return cls.at(Path(named).expanduser() if named else Path.home() / ".dsh", Path.home())

    @classmethod
    def at(cls, dsh: Path, user: Path) -> "Home":
        dsh = dsh.absolute()
        own, earlier = dsh / "memory", user / ".dsh" / "memory"
        # The JavaScript plugin keeps its memory under ~/.dsh even when DSH_HOME is elsewhere.
        traces = (dsh / "dsh-auto-memory-diagnose.log", own / "polling-heartbeat.json", own / "update-check.json")
        ran_here = any(trace.exists() for trace in traces)
        return cls(dsh, user, earlier if ran_here and _has_memory(earlier) and not _has_memory(own) else own)

    @property
    def data(self) -> Path:
        return self.dsh / "dsh-auto-memory"

    def user_folder(self, settings: Settings) -> Path:
        named = settings.user_memory_dir
        return self.memory if named == DEFAULT_USER_FOLDER else self.expand(named)

    def root(self, settings: Settings) -> Path:
        named = settings.memory_root
        return self.memory / "workspaces" if named == DEFAULT_ROOT else self.expand(named)

    def shared_folder(self, settings: Settings) -> Path | None:
        """The one folder that every project uses, if `projectMemoryDir` is absolute."""
        folder = self.expand(settings.project_memory_dir)
        return folder if folder.is_absolute() else None

    def expand(self, named: str) -> Path:
        if named == "~" or named.startswith(("~/", "~\\")):
            return self.user / named[2:]
        return Path(named)


def _has_memory(folder: Path) -> bool:
    return any((folder / name).exists() for name in ("MEMORY.md", "CALENDAR.md", "workspaces"))
