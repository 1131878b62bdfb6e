"""The sources that are linked: a feed of their notes, and a search of their transcripts."""

from collections.abc import Iterator, Sequence

from webui.connect.discovery import Discovery
from webui.connect.formats import FORMATS, dsh
from webui.connect.linking import Linking
from webui.connect.links import EVERY, Consent, Links, paths_of, targets_of
from webui.connect.notes import LinkedNotes
from webui.connect.sources import PERSONAL, Source, shelf_name
from webui.connect.transcripts import Transcripts
from webui.connect.upkeep import Upkeep
from webui.core.events import Change
from webui.core.masking import mask
from webui.store.contribution import Item, Occasion, Section
from webui.store.entry import hashed_id
from webui.store.project_root import identity
from webui.store.store import Store
from webui.store.workspaces import Workspace

_TITLE = "Linked sources; memory_recall searches them"
# What a line of a note takes beyond its text: its id, its brackets and its end.
_LINE_CHARS = 16


class Connect:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._discovery = discovery = Discovery(store)
        self.links = links = Links(store)
        self.linking = Linking(store, links, discovery)
        self.feed = LinkedNotes(store, links, discovery)
        self.upkeep = Upkeep(store, links, discovery, also=self.feed.refresh)
        self.transcripts = Transcripts(store, links, self.upkeep)
        store.changes.subscribe(self._hear)

    def start(self) -> None:
        self.upkeep.start()

    def close(self) -> None:
        self.upkeep.close()
        self._discovery.close()

    def purge(self) -> None:
        """Called after an erasure."""
        self.upkeep.purge()

    def shelves(self, workspace: Workspace) -> Sequence[str]:
        """The linked shelves that join this project's automatic recall: its own, and the user's that apply to it."""
        consent = self.links.consent(workspace)
        # This brings a change of links or settings to the index before the search that follows.
        self.feed.sources(consent)
        linked = self._linked(workspace, consent)
        return tuple(dict.fromkeys(shelf_name(*each) for each in linked if FORMATS[each[0]].read))

    def briefing(self, occasion: Occasion) -> Sequence[Section]:
        """A line for each source, and none of its text."""
        workspace = occasion.workspace
        consent = self.links.consent(workspace)
        linked = {shelf_name(*each): each[0] for each in self._linked(workspace, consent)}
        lines = {each.format.id: _pointer(each) for each in self.feed.sources(consent) if each.shelf in linked}
        for name in linked.values():
            if FORMATS[name].talk and name != dsh.SESSIONS.id:
                lines[name] = f"{FORMATS[name].tool}, past conversations"
        room, items = self._store.settings.current().external_injection_chars - len(f"## {_TITLE}\n"), []
        for name, text in lines.items():
            if (room := room - len(text) - _LINE_CHARS) >= 0:
                items.append(Item(hashed_id("link", name), text))
        return [Section(_TITLE, items, share=1)] if items else []

    def news(self, occasion: Occasion) -> Sequence[Section]:
        return []

    def _linked(self, workspace: Workspace, consent: Consent) -> Iterator[tuple[str, str]]:
        """Pairs of a format and an owner."""
        paths, targets = paths_of(workspace), targets_of(workspace)
        for link in consent.links:
            if link.owner in (EVERY, PERSONAL) and identity(link.target) in targets:
                yield link.source, PERSONAL
            yield from ((link.source, path) for path in paths if identity(link.owner) in (EVERY, identity(path)))

    def _hear(self, change: Change) -> None:
        if change.topic in ("links", "settings"):
            self.upkeep.wake()


def _pointer(source: Source) -> str:
    """Where a source is. Inside a repository only the project is named, since its file names are not the user's."""
    first = source.files[0]
    is_in_folder = first.folder and first.path.is_relative_to(first.folder)
    place = source.project if source.in_repository else first.folder if is_in_folder else first.path
    return mask(f"{source.format.tool}, in {place}")
