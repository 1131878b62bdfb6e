"""The way in to learning."""

from collections.abc import Sequence

from webui.calendar.calendar import Calendar
from webui.core.catalogue import Language
from webui.host.model import Model
from webui.recall.audit import Audit
from webui.recall.lookup import Lookup
from webui.search.index import Index
from webui.store.caller import Caller, Visit
from webui.store.contribution import Occasion, Section
from webui.store.store import Store
from webui.store.workspaces import Workspace


class Turn(Visit):
    pass


class Learning:
    def __init__(
        self, store: Store, index: Index, audit: Audit, lookup: Lookup, calendar: Calendar, model: Model | None
    ) -> None:
        self._store = store

    def start(self) -> None: ...

    def close(self) -> None: ...

    def take_turn(self, caller: Caller, turn: Turn) -> None: ...

    def purge(self) -> None:
        """Called after an erasure."""

    def describe(self, workspace: Workspace, language: Language) -> list[str]:
        """Lines for the status."""
        return []

    def rescan(self, caller: Caller) -> str:
        return ""

    def reset(self, caller: Caller) -> str:
        return ""

    def briefing(self, occasion: Occasion) -> Sequence[Section]:
        return []

    def news(self, occasion: Occasion) -> Sequence[Section]:
        return []
