"""Takes one project's waiting turns to the model when they are due, and writes what holds."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from functools import partial
from pathlib import Path

from webui.core.clock import log_day
from webui.core.errors import NotFound
from webui.host.model import TIMEOUT, ModelFault
from webui.learn import schedule
from webui.learn.asking import language_for
from webui.learn.background import Background
from webui.learn.batching import BATCH_CHARS, BATCH_TURNS, SMALLEST_ROOM, batch_of
from webui.learn.catch_up import scanning_key
from webui.learn.committing import Commit, Desk
from webui.learn.extraction import ask_about
from webui.learn.jobs import Deferred
from webui.learn.known import events_near, known_about
from webui.learn.material import day_start
from webui.learn.proposals import Reply
from webui.learn.queue import Backlog, Queue
from webui.learn.replies import BadReply
from webui.learn.spending import Cap
from webui.learn.turns import Lane, Waiting
from webui.search.index import Index
from webui.store.workspaces import Workspace

# One lease for all projects, since they share the cooldown.
_LEASE = "consolidating"


def job_prefix(shelf: str) -> str:
    return f"consolidation {shelf} "


class Consolidation:
    def __init__(self, desk: Desk, index: Index, background: Background, queue: Queue) -> None:
        self._desk = desk
        self._store = desk.store
        self._index = index
        self._background = background
        self._queue = queue

    def run_due(self) -> None:
        if self._background.asker.attached and self._due():
            self._background.attempt(_LEASE, self._work_off)

    def _work_off(self) -> None:
        while due := self._due():
            key = _key(due.backlog.lane)
            if not self._background.attempt(key, partial(self._consolidate, due)):
                self._background.jobs.renew()
                if not self._background.state(key).rests(self._store.clock.now()):
                    return

    def _due(self) -> schedule.Due | None:
        store, background = self._store, self._background
        if not (backlogs := self._queue.backlogs()) or not (settings := store.settings.current()).auto_consolidate:
            return None
        candidates = [(each, background.state(_key(each.lane))) for each in backlogs if self._may_send(each)]
        start, end = (day_start(store, store.today() + timedelta(days)) for days in (0, 1))
        spent, last = background.spending.today(Cap.CONSOLIDATION), background.spending.last_call(Cap.CONSOLIDATION)
        return schedule.due(candidates, schedule.Day(start, store.clock.now(), end, spent, last), settings)

    def _may_send(self, backlog: Backlog) -> bool:
        if self._background.state(scanning_key(backlog.lane.shelf)).running:
            return False
        with suppress(NotFound):
            is_on = not self._store.workspaces.is_off(self._workspace(backlog.lane))
            return is_on and bool(backlog.lane.provider or self._store.settings.current().memory_provider)
        return False

    def _consolidate(self, due: schedule.Due) -> None:
        store, queue, settings = self._store, self._queue, self._store.settings.current()
        if not (waiting := queue.oldest(due.backlog.lane, BATCH_TURNS)):
            return
        workspace, batch = self._workspace(due.backlog.lane), batch_of(waiting, last=due.last)
        days = [log_day(turn.started, settings.day_boundary_minutes) for turn in batch]
        texts = [turn.user or turn.assistant for turn in batch]
        scale = min(1, 3 * (batch[0].room or BATCH_CHARS) / BATCH_CHARS)
        known = known_about(store, self._index, workspace, texts, days, scale)
        known = replace(known, events=events_near(self._desk.calendar))
        try:
            reply = self._background.asker.json(ask_about(batch, known, workspace.name, settings), Reply)
        except BadReply as error:
            is_repeated = self._background.state(_key(due.backlog.lane)).failures > 0
            if error.key == "learn.cut_short" or is_repeated:
                self._split(batch, missed=True)
            raise
        except ModelFault as fault:
            if fault.too_long or fault.code == TIMEOUT:
                self._split(batch, missed=False)
            raise
        if store.workspaces.is_off(workspace):
            raise Deferred("tools.off")
        # An erasure during the call has taken its turn out of the queue.
        if turns := queue.get([turn.number for turn in batch]):
            language = language_for(settings, "\n".join(texts))
            done = Commit(self._desk, workspace, turns, known, language).apply(reply.changes)
            queue.finish(turns, done.written, done.rejected)

    def _split(self, batch: Sequence[Waiting], *, missed: bool) -> None:
        room = max(SMALLEST_ROOM, sum(turn.chars for turn in batch) // 2)
        self._queue.narrow(batch, room, missed=missed and (len(batch) == 1 or batch[0].room == SMALLEST_ROOM))

    def _workspace(self, lane: Lane) -> Workspace:
        found = self._store.workspaces.resolve(lane.address)
        if lane.shelf in (shelf.name for shelf in found.private) or Path(lane.address).is_dir():
            return found
        # The project's folder has gone, and its path now leads to the project around it.
        return Workspace(lane.address, lane.address, self._store.layout.project(lane.shelf))


def _key(lane: Lane) -> str:
    return f"{job_prefix(lane.shelf)}{lane.provider}"
