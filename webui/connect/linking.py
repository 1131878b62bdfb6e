"""Linking and unlinking, for the panel and the tool alike."""

from collections.abc import Sequence

from webui.connect.discovery import Discovery
from webui.connect.formats import FORMATS, dsh
from webui.connect.links import EVERY, Link, Links, link_of, paths_of, targets_of
from webui.connect.sources import PERSONAL, UNPLACED, Format, Source
from webui.core.errors import NotFound, Refusal
from webui.core.events import Change
from webui.core.text import shorten
from webui.store.project_root import identity
from webui.store.shelf import USER
from webui.store.store import Store
from webui.store.workspaces import Workspace


def format_named(format_id: str) -> Format:
    if format_id not in FORMATS:
        raise NotFound("connect.unknown_source", source=shorten(format_id, 40), known=", ".join(FORMATS))
    return FORMATS[format_id]


def is_here(source: Source, workspace: Workspace) -> bool:
    """Whether a source is the project's own or the user's."""
    return source.owner == PERSONAL or identity(source.owner) in map(identity, paths_of(workspace))


class Linking:
    def __init__(self, store: Store, links: Links, discovery: Discovery) -> None:
        self._store = store
        self._links = links
        self._discovery = discovery

    def sources(self, workspace: Workspace, formats: Sequence[Format]) -> list[Source]:
        self._links.pointers.look_everywhere()
        return self._discovery.find(formats, self._links.consent(), paths_of(workspace))

    def source(self, workspace: Workspace, format_id: str, key: str) -> Source:
        sources = self.sources(workspace, [format_named(format_id)])
        if (source := next((source for source in sources if source.key == key and source.files), None)) is None:
            raise NotFound("connect.gone")
        return source

    def link(self, workspace: Workspace, sources: Sequence[Source], *, to_user: bool = False) -> None:
        """A project's source is linked to that project; the user's own to `workspace`, or to every project."""
        links = []
        for source in sources:
            self._check(source.format, to_user=to_user)
            target = USER if to_user else source.project or workspace.path
            if source.unplaced and not to_user:
                raise Refusal("connect.unplaced", source=source.format.id)
            if not target:
                raise Refusal("store.no_checkout", project=workspace.name)
            if any(map(self._links.consent().is_off, (source.owner, target))):
                raise Refusal("connect.project_off", project=source.project or target)
            links.append(Link(source.format.id, source.owner, target))
        self._add(links)

    def link_everywhere(self, workspace: Workspace, formats: Sequence[Format]) -> list[Source]:
        """Each project gets its own, also those that appear later. Files inside a project count only for this one."""
        for each in formats:
            self._check(each, to_user=True)
        found = [source for source in self.sources(workspace, formats) if source.files]
        sources = [source for source in found if not source.in_repository or is_here(source, workspace)]
        wide = [Link(source.format.id, EVERY, USER) for source in sources if not source.in_repository]
        # A link of its own keeps this project's path known, which is all that places some folders.
        own = [Link(each.format.id, each.owner, USER) for each in sources if each.project and is_here(each, workspace)]
        self._add(wide + own)
        return sources

    def place(self, workspace: Workspace, source: Source, project: str) -> None:
        """Takes the user's answer to which project a folder belongs to, and links it there."""
        if not source.unplaced or not project or project not in (*source.candidates, workspace.path):
            raise Refusal("connect.choose_project")
        self._check(source.format, to_user=False)
        with self._links.editing() as saved:
            saved.placed[source.owner.removeprefix(UNPLACED)] = project
        self._add([Link(source.format.id, project, project)])

    def unlink(self, workspace: Workspace, sources: Sequence[Source], everywhere: Sequence[Format] = ()) -> bool:
        """Says whether anything was linked. The user's own source stays linked to the other projects that chose it.

        The formats in `everywhere` lose every link, also those whose files are gone.
        """
        targets, removed = targets_of(workspace), False

        def is_doomed(link: Link) -> bool:
            covered = (source for source in sources if link.covers(source))
            is_ours = any(source.owner != PERSONAL or identity(link.target) in targets for source in covered)
            return is_ours or any(link.source == each.id for each in everywhere)

        if dsh.SESSIONS in (*everywhere, *(source.format for source in sources)):
            raise Refusal("connect.always_linked")
        others = self.sources(workspace, list({source.format: None for source in sources}))
        keys = {source.key for source in sources}
        spared = [source for source in others if source.key not in keys and source.format not in everywhere]
        with self._links.editing() as saved:
            for link in list(filter(is_doomed, saved.links)):
                saved.links.remove(link)
                saved.links += [Link(link.source, each.owner, link.target) for each in spared if link.covers(each)]
                removed = True
            # Linking such a folder again asks again, so a wrong answer can be put right.
            places = {found.owner.asked for source in sources for found in source.files}
            saved.placed = {name: at for name, at in saved.placed.items() if name not in places}
        for pointer in self._links.pointers.known():
            if is_doomed(link_of(pointer)):
                self._links.pointers.remove(pointer)
                removed = True
        self._store.changes.publish(Change("links"))
        return removed

    def switch(self, kind: Format, *, on: bool) -> None:
        """A person's act: it changes the settings."""
        self._store.settings.update(lambda now: {"externalSources": {**now.external_sources, kind.id: on}})
        self._store.changes.publish(Change("links"))

    def _check(self, kind: Format, *, to_user: bool) -> None:
        if not self._links.is_allowed(kind.id):
            raise Refusal("connect.switched_off", source=kind.id)
        if to_user and not self._store.settings.current().user_memory_enabled:
            raise Refusal("store.user_memory_off")

    def _add(self, links: Sequence[Link]) -> None:
        if not links:
            return
        with self._links.editing() as saved:
            saved.links += [link for link in links if link.source != dsh.SESSIONS.id]
        self._store.changes.publish(Change("links"))
