"""A day's work as drawers: a period titled by its summary, its work items, and their points."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

from pydantic import BaseModel, Field, field_validator

from webui.core.catalogue import Language, translate
from webui.core.text import one_line, shorten
from webui.learn.asking import Asker
from webui.learn.insight import earlier
from webui.learn.insight.cache import Cache
from webui.learn.insight.digests import Digests
from webui.learn.insight.periods import Period
from webui.learn.insight.writer import Line, ask
from webui.learn.replies import BadReply, sound
from webui.store.entry import Entry
from webui.store.store import Store
from webui.store.workspaces import Workspace

# New lines show at once under a summary. The model takes them in when the summary is this old.
_SETTLED = timedelta(hours=1)
_MOST_WORKS = 8


@dataclass(frozen=True, slots=True)
class Point:
    text: str
    outside: bool = False


@dataclass(frozen=True, slots=True)
class Work:
    """The title is empty for lines that were logged under no topic."""

    title: str
    points: Sequence[Point]
    time: str = ""


@dataclass(frozen=True, slots=True)
class Drawer:
    """`written_at` is None for a plain digest. `newer` lines came after the summary, and are added as they are."""

    day: date
    period: Period
    lines: Sequence[Entry]
    total: int
    summary: str
    works: Sequence[Work]
    written_at: datetime | None = None
    newer: int = 0

    @property
    def key(self) -> str:
        return f"{self.day}-{self.period}"

    @property
    def outside(self) -> bool:
        return any(line.marks.outside for line in self.lines)

    def is_due(self, now: datetime) -> bool:
        return self.written_at is None or (self.newer > 0 and now - self.written_at >= _SETTLED)


class WrittenWork(BaseModel):
    title: Line
    points: list[Line] = Field(min_length=1)


class Summary(BaseModel):
    summary: Line
    works: list[WrittenWork] = Field(min_length=1)

    @field_validator("works", mode="before")
    @classmethod
    def _sound(cls, given: object) -> object:
        return sound(given, WrittenWork) if isinstance(given, list) else given


class Reply(BaseModel):
    periods: dict[str, object]


class Summaries:
    def __init__(self, store: Store, digests: Digests, cache: Cache, asker: Asker) -> None:
        self._store = store
        self._digests = digests
        self._cache = cache
        self._asker = asker

    def drawers(self, workspace: Workspace, language: Language) -> list[Drawer]:
        """Today's periods, latest first, then the last day of work before today."""
        today = self._store.today()
        logs = self._digests.of(self._digests.logs(workspace, 4 * len(workspace.private)))
        before = next((log.file.day for log in logs if log.file.day != today and log.latest.total), None)
        parts = [
            (today, period, [log.periods[period] for log in logs if log.file.day == today and period in log.periods])
            for period in reversed(Period)
        ]
        if before:
            parts.append((before, Period.DAY, [log.latest for log in logs if log.file.day == before]))
        drawers = []
        for day, period, excerpts in parts:
            if lines := [line for excerpt in excerpts for line in excerpt.entries]:
                works, total = works_of(lines), sum(excerpt.total for excerpt in excerpts)
                digest = Drawer(day, period, lines, total, headline(works, language), works)
                drawers.append(self._ours(workspace, language, digest) or self._earlier(workspace, digest) or digest)
        return drawers

    def write(self, workspace: Workspace, language: Language, keys: Sequence[str], *, clicked: bool) -> None:
        """One call covers them all. A bad summary in the reply does not sink the others."""
        erasures = self._cache.erasures()
        drawers = [drawer for drawer in self.drawers(workspace, language) if drawer.key in keys]
        if not drawers:
            return
        groups = {drawer.key: drawer.lines for drawer in drawers}
        reply = ask(self._asker, "summaries", Reply, language, groups, clicked=clicked, keys=list(groups))
        usable = [(drawer, each) for drawer in drawers for each in sound([reply.periods.get(drawer.key)], Summary)]
        for drawer, summary in usable:
            self._cache.put(name_of(workspace, language, drawer.key), summary, drawer.lines, erasures)
        if len(usable) < len(drawers):
            raise BadReply("learn.unreadable_reply")

    def _ours(self, workspace: Workspace, language: Language, digest: Drawer) -> Drawer | None:
        if (written := self._cache.get(name_of(workspace, language, digest.key), Summary)) is None:
            return None
        newer = [line for line in digest.lines if line.id not in written.sources]
        works = _written(((work.title, work.points) for work in written.value.works), written.outside)
        return replace(
            digest,
            summary=written.value.summary,
            works=[*works, *works_of(newer)],
            written_at=written.at,
            newer=len(newer),
        )

    def _earlier(self, workspace: Workspace, digest: Drawer) -> Drawer | None:
        found = next(filter(None, (earlier.summary(s, digest.day, digest.period) for s in workspace.private)), None)
        if found is None or self._cache.erased_since(found.at):
            return None
        is_same_day = digest.period is not Period.DAY and found.at.date() == digest.day
        newer = [line for line in digest.lines if is_same_day and line.time > f"{found.at:%H:%M}"]
        works = ((earlier.tidy(work.title), list(map(earlier.tidy, work.points))) for work in found.works)
        return replace(
            digest,
            summary=earlier.tidy(found.summary),
            works=[*_written(works, digest.outside), *works_of(newer)] or digest.works,
            written_at=found.at,
            newer=len(newer),
        )


def name_of(workspace: Workspace, language: Language, key: str) -> str:
    return f"summary {language} {key} {workspace.shelf.name}"


def works_of(lines: Sequence[Entry]) -> list[Work]:
    groups: dict[str, list[Entry]] = {}
    for line in lines:
        groups.setdefault(line.topic, []).append(line)
    return [
        Work(topic, [Point(shorten(line.text, 400), line.marks.outside) for line in group], group[0].time)
        for topic, group in groups.items()
    ]


def headline(works: Sequence[Work], language: Language) -> str:
    """The topics with the most lines, or the last line when there are none."""
    titles = [work.title for work in sorted(works, key=lambda work: -len(work.points)) if work.title][:3]
    if not titles:
        return shorten(one_line(works[-1].points[-1].text), 120)
    *first, last = titles
    if not first:
        return last
    return translate(language, "overview.and", first=translate(language, "overview.comma").join(first), last=last)


def _written(works: Iterable[tuple[str, list[str]]], outside: bool) -> list[Work]:
    """Which sentence came from which line is not known, so one line from outside labels them all."""
    return [Work(title, [Point(point, outside) for point in points[:12]]) for title, points in works][:_MOST_WORKS]
