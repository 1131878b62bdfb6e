"""The way in to learning."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from webui.calendar.calendar import Calendar
from webui.core.catalogue import Language, translate
from webui.core.errors import Refusal
from webui.host.model import Model
from webui.learn import recent
from webui.learn.background import Background
from webui.learn.catch_up import CatchUp
from webui.learn.committing import Desk
from webui.learn.compaction import Compaction
from webui.learn.consolidation import Consolidation, job_prefix
from webui.learn.distilling import Distilling
from webui.learn.insight.insight import Insight
from webui.learn.intake import Intake
from webui.learn.jobs import moment
from webui.learn.material import day_start
from webui.learn.queue import Queue
from webui.learn.reflection import Reflections
from webui.learn.spending import Cap
from webui.learn.status import LearningStatus
from webui.learn.turns import Lane, Turn, Waiting
from webui.recall.audit import Audit
from webui.recall.lookup import Lookup
from webui.search.index import Index
from webui.store.caller import Caller
from webui.store.contribution import Occasion, Section
from webui.store.entry import new_id
from webui.store.store import Store
from webui.store.workspaces import Workspace

__all__ = ["Learning", "Turn"]


class Learning:
    def __init__(
        self, store: Store, index: Index, audit: Audit, lookup: Lookup, calendar: Calendar, model: Model | None
    ) -> None:
        self._store = store
        self._lookup = lookup
        self._queue = queue = Queue(store)
        self._intake = Intake(store, queue)
        self.background = background = Background(store, model)
        self._catch_up = CatchUp(self._intake, background)
        desk = Desk(store, audit, calendar)
        self.reflections = Reflections(store, background, queue)
        self.distilling = Distilling(desk, index, background)
        background.each_round(lambda: background.attempt("tidying", self._tidy, every=timedelta(hours=1)))
        background.each_round(self._catch_up.run_wanted)
        background.each_round(Consolidation(desk, index, background, queue).run_due)
        background.each_round(self.reflections.write_due)
        background.each_round(Compaction(store, audit, background).run_due)
        self.insight = Insight(store, index, lookup, background)

    def start(self) -> None:
        self.background.start()

    def close(self) -> None:
        for part in (self.background, self.insight, self._catch_up, self._queue):
            part.close()

    def take_turn(self, caller: Caller, turn: Turn) -> None:
        store, workspace = self._store, caller.workspace
        ended = _moment(turn.ended) or store.clock.now()
        started = _moment(turn.started) or ended
        if caller.off:
            store.withheld.skip(caller.session, started, ended)
            return
        if caller.subagent or any(self.background.asker.is_own(message.text) for message in turn.messages):
            return
        self.insight.presence.note(started)
        if not turn.messages and turn.reason == "completed":
            store.faults.report("learning", translate("en", "learn.no_messages"))
        elif not store.settings.current().auto_consolidate:
            self._queue.pass_over(caller.session, started, workspace.shelf.name)
        else:
            lane = Lane.of(workspace, caller.provider)
            waiting = Waiting(
                lane, caller.session or new_id(), started, ended, "", "", turn.model or "", caller.exposed
            )
            self._intake.take(waiting, turn.messages)
            self._catch_up.want(workspace, caller.provider)
            self.background.wake()

    def purge(self) -> None:
        """Called after an erasure."""
        self._queue.purge(self._store.withheld.holds_erased)
        self.reflections.purge()
        self.insight.purge()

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

    def describe(self, workspace: Workspace, language: Language) -> list[str]:
        """Lines for the status."""
        return self.status(workspace).lines(language)

    def rescan(self, caller: Caller) -> str:
        """Looks for missed turns now, and gives those that failed a fresh start."""
        self._check_may_scan(caller)
        shelf = caller.workspace.shelf.name
        self._queue.retry(shelf)
        self.background.jobs.forget(job_prefix(shelf))
        count = self._catch_up.scan(caller.workspace, caller.provider)
        self.background.wake()
        return translate(caller.language, "learn.rescanned" if count else "learn.rescanned_none", count=count)

    def reset(self, caller: Caller) -> str:
        """Forgets which turns were read, and reads them again. No entry is removed."""
        self._check_may_scan(caller)
        self._queue.forget_seen(caller.workspace.shelf.name, self._stands)
        self._catch_up.rewind(caller.workspace.shelf.name)
        return f"{translate(caller.language, 'learn.was_reset')} {self.rescan(caller)}"

    def briefing(self, occasion: Occasion) -> Sequence[Section]:
        self._catch_up.want(occasion.workspace, occasion.provider)
        items = recent.standing_orders(self._store, self._queue, occasion) if self._recalls_turns() else []
        return [Section("The user lately asked, newest first; it overrides older rules", items, 6)] if items else []

    def news(self, occasion: Occasion) -> Sequence[Section]:
        items = recent.recall(self._store, self._queue, occasion) if self._recalls_turns() else []
        return [Section("The user said in a recent session, newest first", items, share=6)] if items else []

    def _recalls_turns(self) -> bool:
        settings = self._store.settings.current()
        return settings.recall_enabled and not settings.review_automatic

    def _check_may_scan(self, caller: Caller) -> None:
        settings = self._store.settings.current()
        if caller.off:
            raise Refusal("tools.off")
        if not settings.auto_consolidate:
            raise Refusal("learn.status_disabled")
        if not caller.provider and not settings.memory_provider:
            raise Refusal("learn.rescan_needs_provider")

    def _stands(self, entry_id: str) -> bool:
        entry = self._lookup.find(entry_id)
        return entry is not None and not entry.marks.trust.retired

    def _tidy(self) -> None:
        self._queue.expire()
        self.background.jobs.prune()
        self.background.spending.prune()


def _moment(milliseconds: float | None) -> datetime | None:
    return moment(milliseconds / 1000) if milliseconds else None
