"""The way in to learning."""

from collections.abc import Sequence

from webui.calendar.calendar import Calendar
from webui.core.catalogue import Language
from webui.host.model import Model
from webui.learn.background import Background
from webui.learn.material import day_start
from webui.learn.queue import Queue
from webui.learn.reflection import Reflections
from webui.learn.spending import Cap
from webui.learn.status import LearningStatus
from webui.learn.turns import Turn
from webui.recall.audit import Audit
from webui.recall.lookup import Lookup
from webui.search.index import Index
from webui.store.caller import Caller
from webui.store.contribution import Occasion, Section
from webui.store.store import Store
from webui.store.workspaces import Workspace

__all__ = ["Learning", "Turn"]


class Learning:
    def __init__(
        self, store: Store, index: Index, audit: Audit, lookup: Lookup, calendar: Calendar, model: Model | None
    ) -> None:
        self._store = store
        self.background = Background(store, model)
        self._queue = Queue(store)
        self.reflections = Reflections(store, self.background, self._queue)
        self.background.each_round(self.reflections.write_due)

    def start(self) -> None:
        self.background.start()

    def close(self) -> None:
        self.background.close()
        self._queue.close()

    def status(self, workspace: Workspace | None = None) -> LearningStatus:
        store, queue, background = self._store, self._queue, self.background
        shelf = workspace.shelf.name if workspace else None
        backlogs = [backlog for backlog in queue.backlogs() if shelf in (None, backlog.lane.shelf)]
        set_aside, expired = queue.given_up(shelf)
        failure = background.jobs.last_failure()
        return LearningStatus(
            enabled=store.settings.current().auto_consolidate,
            attached=background.asker.attached,
            waiting=sum(backlog.turns for backlog in backlogs),
            backlog=queue.count_before(shelf, day_start(store, store.today())),
            oldest=backlogs[0].oldest if backlogs else None,
            set_aside=set_aside,
            expired=expired,
            last=queue.last_outcome(shelf),
            heartbeat=background.heartbeat(),
            error=failure.error,
            error_at=failure.failed_at,
            retry_at=failure.retry_at,
            consolidation=background.spending.today(Cap.CONSOLIDATION),
            background=background.spending.today(Cap.BACKGROUND),
        )

    def take_turn(self, caller: Caller, turn: Turn) -> None: ...

    def purge(self) -> None:
        """Called after an erasure."""

    def describe(self, workspace: Workspace, language: Language) -> list[str]:
        """Lines for the status."""
        return self.status(workspace).lines(language)

    def rescan(self, caller: Caller) -> str:
        return ""

    def reset(self, caller: Caller) -> str:
        return ""

    def briefing(self, occasion: Occasion) -> Sequence[Section]:
        return []

    def news(self, occasion: Occasion) -> Sequence[Section]:
        return []
