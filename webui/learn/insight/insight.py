"""The way in to what the pages show. Reading never waits for a model: what is missing is written in the background."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial

from webui.core import files
from webui.core.catalogue import Language
from webui.core.errors import Refusal
from webui.core.events import Change
from webui.learn import material
from webui.learn.asking import language_for
from webui.learn.background import Background
from webui.learn.insight import earlier
from webui.learn.insight.answers import Answer, Answers
from webui.learn.insight.cache import Cache
from webui.learn.insight.digests import Digests
from webui.learn.insight.greetings import Greeting, Greetings
from webui.learn.insight.presence import Presence
from webui.learn.insight.summaries import Drawer, Summaries
from webui.learn.insight.topics import Atlas, Topics
from webui.learn.jobs import JobState
from webui.learn.spending import Cap
from webui.recall.lookup import Lookup
from webui.recall.searching import Search, Searcher
from webui.search.index import Index
from webui.store.caller import Caller
from webui.store.store import Store
from webui.store.workspaces import Workspace

# Editing a line voids what was written from it. Someone who edits ten does not pay for ten calls.
_REST = timedelta(minutes=10)
_MAP = "map"


@dataclass(frozen=True, slots=True)
class Day:
    """`jobs` has the state of the greeting's job under `greeting`, and of each drawer's under its key."""

    greeting: Greeting
    drawers: Sequence[Drawer]
    jobs: dict[str, JobState]


class Insight:
    def __init__(self, store: Store, index: Index, lookup: Lookup, background: Background) -> None:
        self._store = store
        self._background = background
        self.presence = Presence(store)
        self.digests = Digests(store)
        self.cache = Cache(store, lookup)
        self._summaries = Summaries(store, self.digests, self.cache, background.asker)
        self._greetings = Greetings(store, lookup, self.cache, background.asker)
        self._topics = Topics(store, index, self.digests, self.cache, background.asker)
        self._answers = Answers(store, lookup, self.cache, background.asker)
        background.each_round(self._summarise_on_time)

    def close(self) -> None:
        self.cache.close()
        self.presence.close()

    def purge(self) -> None:
        """Called after an erasure."""
        self.cache.purge()
        self.digests.clear()
        earlier.purge(self._store)
        self._store.changes.publish(Change("insight"))

    def can_write(self, workspace: Workspace) -> bool:
        return self._background.asker.attached and not self._store.workspaces.is_off(workspace)

    def day(self, workspace: Workspace, language: Language) -> Day:
        drawers = self._summaries.drawers(workspace, language)
        greeting = self._greetings.greeting(workspace, language, drawers, self.presence.just_ended())
        due = [drawer.key for drawer in drawers if drawer.is_due(self._store.clock.now())]
        together = f"summaries {language} {workspace.shelf.name}"
        greets = f"greeting {language} {workspace.shelf.name}"
        if greeting.is_due:
            work = partial(self._greet, workspace, language, clicked=False)
            self._unasked(workspace, greets, work, is_new=greeting.is_new)
        if due:
            self._unasked(workspace, together, partial(self._summaries.write, workspace, language, due, clicked=False))
        shared, jobs = self._background.state(together), {"greeting": self._background.state(greets)}
        for drawer in drawers:
            own = self._background.state(f"{together} {drawer.key}")
            jobs[drawer.key] = shared if drawer.key in due and not (own.running or own.error) else own
        return Day(greeting, drawers, jobs)

    def atlas(self, workspace: Workspace, language: Language) -> tuple[Atlas, JobState]:
        atlas = self._topics.atlas(workspace, language)
        if atlas.is_due(self._store.clock.now()):
            self._unasked(workspace, _MAP, partial(self._topics.write, workspace, language, clicked=False))
        return atlas, self._background.state(_MAP)

    def refresh(self, workspace: Workspace, language: Language, part: str) -> None:
        """A person's click, which may pass the cap. `part` is `greeting`, `map` or a drawer's key."""
        if not self.can_write(workspace):
            raise Refusal("overview.off" if self._background.asker.attached else "learn.no_model")
        later, drawers = partial(self._background.later, clicked=True), self._summaries.drawers(workspace, language)
        if part == _MAP:
            later(_MAP, partial(self._topics.write, workspace, language, clicked=True))
        elif part == "greeting":
            later(
                f"greeting {language} {workspace.shelf.name}", partial(self._greet, workspace, language, clicked=True)
            )
        elif any(drawer.key == part for drawer in drawers):
            key = f"summaries {language} {workspace.shelf.name} {part}"
            later(key, partial(self._summaries.write, workspace, language, [part], clicked=True))
        else:
            raise Refusal("overview.no_such_period")

    def answer(self, searcher: Searcher, caller: Caller, search: Search, language: Language) -> Answer:
        """Blocks for up to two calls. It is a person's click, so it may pass the cap."""
        return self._answers.answer(searcher, caller, search, language)

    def _unasked(
        self, workspace: Workspace, key: str, work: Callable[[], None], is_new: Callable[[datetime], bool] | None = None
    ) -> None:
        """Looking at pages leaves the last quarter of the cap to reflection and upkeep."""
        if self.can_write(workspace):
            spent, done = self._background.spending.today(Cap.BACKGROUND), self._background.state(key).done_at
            is_rested = done is None or self._store.clock.now() - done >= _REST or (is_new and is_new(done))
            if spent.left > spent.limit // 4 and is_rested:
                self._background.later(key, work)

    def _greet(self, workspace: Workspace, language: Language, *, clicked: bool) -> None:
        erasures, drawers = self.cache.erasures(), self._summaries.drawers(workspace, language)
        greeting = self._greetings.greeting(workspace, language, drawers, self.presence.just_ended())
        self._greetings.write(language, greeting, erasures, clicked=clicked)

    def _summarise_on_time(self) -> None:
        """A time that passed while no host ran is made up for later in the same day."""
        store = self._store
        if not (times := store.settings.current().auto_summary_times) or not self._background.asker.may_ask():
            return
        now, start = store.clock.now(), material.day_start(store, store.today())
        clocks = [datetime.strptime(time, "%H:%M").time() for time in times]
        moments = (datetime.combine(day, clock).astimezone() for day in (start, now) for clock in clocks)
        if due := max((moment for moment in moments if start <= moment <= now), default=None):
            self._background.attempt(f"summaries at {due:%F %R}", self._summarise_all, every=timedelta(days=2))

    def _summarise_all(self) -> None:
        store, failure = self._store, None
        for found in store.workspaces.all():
            if files.stamp(found.shelf.log(store.today()).path) and not store.workspaces.is_off(found):
                try:
                    self._summarise(store.workspaces.resolve(found.address))
                except Refusal as refusal:
                    failure = refusal
        store.changes.publish(Change("insight"))
        if failure:
            raise failure

    def _summarise(self, workspace: Workspace) -> None:
        settings = self._store.settings.current()
        if read_in := self.presence.language():
            language = settings.language(read_in)
        else:
            lines = (line for drawer in self._summaries.drawers(workspace, "en") for line in drawer.lines)
            language = language_for(settings, material.text_of(lines))
        keys = [each.key for each in self._summaries.drawers(workspace, language) if each.newer or not each.written_at]
        work = partial(self._summaries.write, workspace, language, keys, clicked=False)
        self._background.jobs.run(f"summaries {language} {workspace.shelf.name}", work)
