"""The projects that have memory, for the switcher."""

from contextlib import suppress
from dataclasses import dataclass, field

from webui.core import dsh_workspaces
from webui.core.errors import Refusal
from webui.store.project_root import identity
from webui.store.store import Store
from webui.store.workspaces import Workspace


@dataclass(frozen=True, slots=True)
class Branch:
    workspace: Workspace
    children: list["Branch"] = field(default_factory=list)


def tree(store: Store, current: Workspace | None) -> list[Branch]:
    """A project inside another's folder hangs below it. DSH's own are there before their first entry."""
    found = {workspace.shelf.name: workspace for workspace in store.workspaces.all()}
    for path in dsh_workspaces.listed(store.home.dsh):
        with suppress(Refusal):
            workspace = store.workspaces.resolve(path)
            found.setdefault(workspace.shelf.name, workspace)
    if current:
        found[current.shelf.name] = current
    roots: list[Branch] = []
    placed: dict[tuple[str, ...], Branch] = {}
    for workspace in sorted(found.values(), key=lambda each: (not each.path, _parts(each))):
        parts, branch = _parts(workspace), Branch(workspace)
        above = (placed[parts[:depth]] for depth in range(len(parts) - 1, 0, -1) if parts[:depth] in placed)
        parent = next(above, None)
        (parent.children if parent else roots).append(branch)
        placed[parts] = branch
    return roots


def latest(store: Store) -> str:
    """The address of the project whose memory changed last, or nothing."""
    newest = max(store.workspaces.all(), key=_changed, default=None)
    return newest.address if newest else ""


def _changed(workspace: Workspace) -> float:
    with suppress(OSError):
        return workspace.shelf.folder.stat().st_mtime
    return 0


def _parts(workspace: Workspace) -> tuple[str, ...]:
    return tuple(identity(workspace.path).replace("\\", "/").rstrip("/").split("/")) if workspace.path else ()
