"""What memory asks git."""

import subprocess
from pathlib import Path

from webui.core import files
from webui.store.entry import hashed_id


def fingerprint(checkout: str) -> str:
    """The same for a repository wherever it is moved, and different for a fork. Empty without git or a commit."""
    roots = _git(checkout, "rev-list", "--max-parents=0", "HEAD")
    if not roots:
        return ""
    origin = (_git(checkout, "config", "--get", "remote.origin.url") or "").rpartition("@")[2].rpartition("://")[2]
    inside = _git(checkout, "rev-parse", "--show-prefix") or ""
    return hashed_id(min(roots.split()), origin.replace(":", "/").removesuffix(".git").lower(), inside)


def revision(project: str, *, committed: bool) -> str:
    """Differs when the fingerprint may: after a change of remote, and until there is a commit."""
    return " ".join(files.stamp(Path(project, ".git", name)) for name in ("config", *([] if committed else ["logs"])))


def tracks(checkout: str, name: str) -> bool | None:
    """Whether a file or folder came with the repository. None if git cannot say."""
    listed = _git(checkout, "ls-files", "--", name)
    return None if listed is None else bool(listed)


def _git(checkout: str, *arguments: str) -> str | None:
    # A repository's own config may name a program to run as its file monitor.
    command = ["git", "-c", "core.fsmonitor=false", "-C", checkout, *arguments]
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=2, check=True)
    except (OSError, subprocess.SubprocessError):
        return None
    return done.stdout.decode(errors="replace").strip()
