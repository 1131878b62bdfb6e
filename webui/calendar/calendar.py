"""The user's calendar."""

from collections.abc import Sequence

from webui.store.contribution import Occasion, Section
from webui.store.store import Store


class Calendar:
    def __init__(self, store: Store) -> None:
        self._store = store

    def start(self) -> None: ...

    def close(self) -> None: ...

    def briefing(self, occasion: Occasion) -> Sequence[Section]:
        return []

    def news(self, occasion: Occasion) -> Sequence[Section]:
        return []
