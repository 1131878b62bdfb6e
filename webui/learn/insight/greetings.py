"""The words at the top of the Overview: a greeting for the time of day, or a welcome back."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from pydantic import BaseModel

from webui.core.catalogue import Language, translate
from webui.learn.asking import Asker
from webui.learn.insight import earlier
from webui.learn.insight.cache import Cache
from webui.learn.insight.periods import Period, greeting_period
from webui.learn.insight.presence import Absence
from webui.learn.insight.summaries import Drawer, headline, works_of
from webui.learn.insight.writer import Line, ask
from webui.recall.lookup import Lookup
from webui.store.entry import Entry, Layer
from webui.store.screen import current
from webui.store.store import Store
from webui.store.workspaces import Workspace

_MOST_LINES = 30


@dataclass(frozen=True, slots=True)
class Greeting:
    """`written_at` is None for a plain digest. After an `absence`, `meanwhile` is what was written during it."""

    name: str
    period: Period
    text: str
    lines: Sequence[Entry]
    absence: Absence | None = None
    meanwhile: Sequence[Entry] = ()
    written_at: datetime | None = None
    outside: bool = False

    @property
    def is_due(self) -> bool:
        return self.written_at is None and bool(self.lines or self.meanwhile)

    def is_new(self, since: datetime) -> bool:
        """Whether its occasion began after that recent moment."""
        return self.absence.ended > since if self.absence else greeting_period(since) is not self.period


class Reply(BaseModel):
    greeting: Line


class Greetings:
    def __init__(self, store: Store, lookup: Lookup, cache: Cache, asker: Asker) -> None:
        self._store = store
        self._lookup = lookup
        self._cache = cache
        self._asker = asker

    def greeting(
        self, workspace: Workspace, language: Language, drawers: Sequence[Drawer], absence: Absence | None
    ) -> Greeting:
        today, period = self._store.today(), greeting_period(self._store.clock.now())
        todays = [line for drawer in reversed(drawers) if drawer.day == today for line in drawer.lines]
        lines = todays or [line for drawer in drawers for line in drawer.lines]
        works = works_of(lines)
        key = "today" if todays else "last"
        key = "quiet" if not lines else key if any(work.title for work in works) else f"{key}_line"
        text = translate(language, f"overview.greeting_{key}", work=headline(works, language) if works else "")
        occasion = f"back-{absence.ended.timestamp():.0f}" if absence else f"{today}-{period}"
        name = f"greeting {language} {occasion} {workspace.shelf.name}"
        plain = Greeting(
            name,
            period,
            text,
            lines[-_MOST_LINES:],
            absence,
            self._meanwhile(workspace, absence) if absence else (),
            outside=any(line.marks.outside for line in lines),
        )
        if written := self._cache.get(name, Reply):
            return replace(plain, text=written.value.greeting, written_at=written.at, outside=written.outside)
        # The JavaScript plugin greets in Chinese only.
        if not absence and language == "zh" and (found := earlier.greeting(workspace.shelf, today, period)):
            return plain if self._cache.erased_since(found[1]) else replace(plain, text=found[0], written_at=found[1])
        return plain

    def write(self, language: Language, greeting: Greeting, erasures: int, *, clicked: bool) -> None:
        if not greeting.lines and not greeting.meanwhile:
            return
        absence, period, today = greeting.absence, greeting.period, self._store.today()
        away = (absence.ended - absence.began) // timedelta(minutes=1) if absence else 0
        groups = {"Latest work": greeting.lines, "Written while they were away": greeting.meanwhile}
        reply = ask(
            self._asker, "greeting", Reply, language, groups, clicked=clicked, period=period, today=today, away=away
        )
        self._cache.put(greeting.name, reply, [*greeting.lines, *greeting.meanwhile], erasures)

    def _meanwhile(self, workspace: Workspace, absence: Absence) -> list[Entry]:
        """Newest first, as they stand now."""
        shelves = [shelf.name for shelf in self._store.shelves_for(workspace)]
        layers = (Layer.LOG, Layer.NOTES, Layer.PROGRESS)
        steps = self._store.history.recent(shelves, layers, after=absence.journal, limit=_MOST_LINES)
        added = [step.entry for step in steps if not step.before and step.at <= absence.ended]
        standing = (self._lookup.in_file(entry.file, entry.id) for entry in added if not entry.file.archived)
        return list(filter(None, map(current, filter(None, standing))))
