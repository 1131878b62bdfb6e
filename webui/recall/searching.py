"""An explicit search, for the tool, the page, the route and the command line."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cache, partial
from typing import Literal, Protocol

from webui.core.errors import Refusal
from webui.recall.context import MESSAGE_CHARS, Recall
from webui.recall.lookup import Lookup, links_in
from webui.search.index import Index
from webui.search.query import Hit, Query
from webui.store.caller import Caller
from webui.store.entry import Entry, Kind, Layer, Scope
from webui.store.layout import SHARED
from webui.store.screen import screened
from webui.store.store import Store
from webui.store.workspaces import Workspace

Reach = Literal["all", "project", "user", "team"]
MAX_HITS = 200
_MOST_LINKS = 5


class Transcripts(Protocol):
    """Past conversations. They answer explicit searches only."""

    def search(self, query: Query, caller: Caller) -> list[Hit]: ...

    def entry(self, entry_id: str, caller: Caller) -> Entry | None: ...


@dataclass(frozen=True, slots=True)
class Search:
    """`kind` is an entry's kind, a layer's name, or `transcript`."""

    text: str
    limit: int = 8
    reach: Reach = "all"
    kind: str = ""
    since: date | None = None
    until: date | None = None


class Searcher:
    def __init__(self, store: Store, index: Index, recall: Recall, lookup: Lookup, transcripts: Transcripts) -> None:
        self._store = store
        self._index = index
        self._recall = recall
        self._lookup = lookup
        self._transcripts = transcripts

    def search(self, caller: Caller, search: Search) -> list[Hit]:
        """Best first. Transcripts come after what was written down, in up to a quarter of the places or any left."""
        query = self._query(caller, search)
        if not (query.text or query.since or query.until or query.kinds or query.layers):
            return []
        self._recall.freshness.notice(caller.workspace)
        hits = [] if search.kind == "transcript" else self._written(query)
        if search.kind in ("", "transcript") and search.reach in ("all", "project"):
            room = max(query.limit - len(hits), query.limit // 4 if query.limit > 5 else 0)
            said = self._transcripts.search(replace(query, limit=room), caller) if room else []
            hits = hits[: query.limit - len(said)] + said
        return hits

    def linked_from(self, entries: Sequence[Entry]) -> list[Entry]:
        """What the entries' `[[links]]` point to, one step away."""
        found = {entry.id: entry for entry in entries}
        links = [(name, entry) for entry in entries for name in links_in(entry.text)][:_MOST_LINKS]
        for name, source in links:
            target = self._lookup.follow(name, source)
            if (shown := target and screened(target)) and self.may_show(shown):
                found.setdefault(shown.id, shown)
        return list(found.values())[len({entry.id for entry in entries}) :]

    def readable(self, caller: Caller, entry_id: str) -> Entry:
        """One entry as a model may have it."""
        self._recall.freshness.notice(caller.workspace)
        entry = self._lookup.find(entry_id, self._recall.shelves(caller.workspace))
        entry = entry or self._transcripts.entry(entry_id, caller) or self._lookup.get(entry_id)
        if (shown := screened(entry)) is None or not self.may_show(shown):
            raise Refusal("tools.withheld", id=entry_id)
        return shown

    def may_show(self, entry: Entry) -> bool:
        """False for memory that is switched off."""
        return self._permission()(entry)

    def project_of(self, entry: Entry, here: Workspace | None = None) -> str:
        """The entries of `here` get its present path, also those written before it moved."""
        if here and here.path and any(shelf.name == entry.file.shelf != SHARED for shelf in here.shelves):
            return here.path
        return self._store.workspaces.label(entry.file.shelf)

    def _written(self, query: Query) -> list[Hit]:
        """Hits that are switched off must not take the places of the others."""
        is_on, wider = self._permission(), query
        while True:
            hits = self._recall.freshness.confirmed(partial(self._index.search, wider))
            shown = [hit for hit in hits if is_on(hit.entry)]
            if len(shown) >= query.limit or len(hits) < wider.limit or wider.limit > MAX_HITS:
                return shown[: query.limit]
            wider = replace(wider, limit=wider.limit * 8)

    def _permission(self) -> Callable[[Entry], bool]:
        user_is_on = self._store.settings.current().user_memory_enabled
        is_off = cache(self._store.workspaces.switched_off())

        def is_on(entry: Entry) -> bool:
            if entry.file.scope is Scope.USER:
                return user_is_on or entry.file.layer is Layer.CALENDAR
            return not is_off(entry.file.shelf)

        return is_on

    def _query(self, caller: Caller, search: Search) -> Query:
        own = self._recall.shelves(caller.workspace)
        teams = tuple(shelf.name for shelf in caller.workspace.teams)
        shelves = {"all": None, "project": own, "user": ("user",), "team": teams}[search.reach]
        return Query(
            search.text[:MESSAGE_CHARS].strip(),
            self._store.today(),
            shelves,
            near=own,
            layers=(Layer(search.kind),) if search.kind in tuple(Layer) else (),
            kinds=(Kind(search.kind),) if search.kind in tuple(Kind) else (),
            since=search.since,
            until=search.until,
            limit=min(search.limit, MAX_HITS),
        )
