"""What each project is about, and what projects have in common: the content of the workspace map."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from operator import add

from pydantic import BaseModel

from webui.core.catalogue import Language
from webui.core.text import one_line
from webui.learn.asking import Asker
from webui.learn.insight.cache import Cache, Written
from webui.learn.insight.digests import Digest, Digests, when
from webui.learn.insight.writer import Line, ask
from webui.learn.replies import BadReply, Id, sound
from webui.search.index import Index
from webui.search.terms import tokens
from webui.search.wordlists import STOP_CHARACTERS, STOP_WORDS
from webui.store.entry import Entry
from webui.store.project_root import relative
from webui.store.store import Store
from webui.store.workspaces import Workspace

MOST_PROJECTS = 9
_OWN_TOPICS = 8
_OTHER_TOPICS = 5
_CANDIDATES = 10
_READ_LINES = 20
_FRESH = timedelta(days=1)


@dataclass(frozen=True, slots=True)
class Topic:
    """`entries` are a few of the `count` that speak of it, newest first. Only a model writes a `detail`."""

    label: str
    count: int
    entries: Sequence[Entry]
    detail: str = ""

    @property
    def outside(self) -> bool:
        return any(entry.marks.outside for entry in self.entries)


@dataclass(frozen=True, slots=True)
class Project:
    workspace: Workspace
    size: int
    last_day: date | None
    topics: Sequence[Topic]
    sample: Sequence[Entry]


@dataclass(frozen=True, slots=True)
class Link:
    """Between two projects, by their places in the list. With no label, the second lies inside the first."""

    first: int
    second: int
    label: str = ""


@dataclass(frozen=True, slots=True)
class Atlas:
    """The reader's project comes first, if it has memory. `more` projects did not fit."""

    projects: Sequence[Project]
    links: Sequence[Link]
    more: int
    written_at: datetime | None = None

    def is_due(self, now: datetime) -> bool:
        return any(project.sample for project in self.projects) and (
            self.written_at is None or now - self.written_at >= _FRESH
        )


class WrittenTopic(BaseModel):
    label: Line
    detail: Line
    entries: list[Id]


class WrittenLink(BaseModel):
    label: Line
    entries: tuple[Id, Id]


class Reply(BaseModel):
    topics: list[object]
    links: list[object] = []


class Map(BaseModel):
    topics: list[WrittenTopic] = []
    links: list[WrittenLink] = []


class Topics:
    def __init__(self, store: Store, index: Index, digests: Digests, cache: Cache, asker: Asker) -> None:
        self._store = store
        self._index = index
        self._digests = digests
        self._cache = cache
        self._asker = asker

    def atlas(self, workspace: Workspace, language: Language) -> Atlas:
        sizes = {shelf: size for shelf, size in self._index.sizes().items() if size}
        workspaces = self._store.workspaces
        own = {shelf.name for shelf in workspace.private}
        keys = sorted((sizes.keys() - own).intersection(self._store.layout.keys()), key=lambda key: (sizes[key], key))
        chosen = [workspace] if any(map(sizes.get, own)) else []
        while keys and len(chosen) < MOST_PROJECTS:
            path = workspaces.path_of(key := keys.pop())
            if not workspaces.is_off(other := Workspace(path, path, self._store.layout.project(key))):
                chosen.append(other)
        projects = _trimmed([self._project(each, sizes) for each in chosen])
        plain = Atlas(projects, _nesting(chosen), len(keys))
        written = self._cache.get(name_of(language), Map)
        return _with_written(plain, written) if written else plain

    def write(self, workspace: Workspace, language: Language, *, clicked: bool) -> None:
        """A topic or link that cites no entry that the model was given is dropped."""
        erasures = self._cache.erasures()
        projects = [project for project in self.atlas(workspace, language).projects if project.sample]
        given = {entry.id: entry for project in projects for entry in project.sample}
        if not given:
            return
        groups = {f"Project {at}: {one_line(each.workspace.name)}": each.sample for at, each in enumerate(projects, 1)}
        reply = ask(self._asker, "map", Reply, language, groups, clicked=clicked)
        topics = [
            topic.model_copy(update={"entries": cited})
            for topic in sound(reply.topics, WrittenTopic)
            if (cited := [entry_id for entry_id in topic.entries if entry_id in given])
        ]
        links = [link for link in sound(reply.links, WrittenLink) if set(link.entries) <= given.keys()]
        if not topics:
            raise BadReply("learn.unreadable_reply")
        sources = {entry_id for each in (topics, links) for part in each for entry_id in part.entries}
        self._cache.put(name_of(language), Map(topics=topics, links=links), map(given.__getitem__, sources), erasures)

    def _project(self, workspace: Workspace, sizes: dict[str, int]) -> Project:
        logs = self._digests.of(self._digests.logs(workspace))
        notes = self._digests.of(shelf.notes for shelf in workspace.private)
        lines: list[Entry] = []
        for log in logs:
            if len(lines) < _READ_LINES:
                lines += reversed(log.latest.entries[-5:])
        sample = lines[:_READ_LINES] + [entry for note in notes for entry in note.latest.entries[-_READ_LINES // 2 :]]
        topics = _headed([*logs, *notes], _CANDIDATES)
        if len(topics) < 2:
            topics += [topic for topic in _frequent(sample, _OWN_TOPICS) if all(topic.label != t.label for t in topics)]
        size = sum(sizes.get(shelf.name, 0) for shelf in workspace.private)
        return Project(workspace, size, logs[0].file.day if logs else None, topics, sample)


def name_of(language: Language) -> str:
    return f"map {language}"


def _headed(digests: Sequence[Digest], most: int) -> list[Topic]:
    """The headings and tags that the most entries have."""
    counts: Counter[str] = Counter()
    for digest in digests:
        counts.update({key: excerpt.total for key, excerpt in digest.topics.items()})
    topics = []
    for key, count in counts.most_common(most):
        excerpts = [digest.topics[key] for digest in digests if key in digest.topics][:3]
        entries = sorted((entry for excerpt in excerpts for entry in excerpt.entries), key=when, reverse=True)
        spellings = (label for entry in entries for label in (entry.topic, *entry.marks.tags))
        if label := min((label for label in spellings if label.casefold() == key), default=""):
            topics.append(Topic(label, count, entries[:4]))
    return topics


def _frequent(entries: Sequence[Entry], most: int) -> list[Topic]:
    """For a project with no headings: the words that several entries share."""
    holders: dict[str, list[Entry]] = {}
    for entry in entries:
        words = [*entry.marks.keys]
        for run, word in tokens(entry.text[:400]):
            words += [pair for pair in map(add, run, run[1:]) if not set(pair) & set(STOP_CHARACTERS)]
            if len(word) > 3 and word[0].isalpha() and word.lower() not in STOP_WORDS and not word.endswith("ed"):
                words.append(word.lower())
        for word in dict.fromkeys(words):
            holders.setdefault(word, []).append(entry)
    # Words that always come together, as the overlapping pairs of one Chinese phrase do, make one topic.
    distinct = {tuple(entry.id for entry in found): word for word, found in reversed(holders.items()) if len(found) > 1}
    ranked = sorted(distinct.values(), key=lambda word: -len(holders[word]))[:most]
    return [Topic(word, len(holders[word]), holders[word][:4]) for word in ranked]


def _trimmed(projects: Sequence[Project]) -> list[Project]:
    """Topics that join projects come before a project's own."""
    holders = Counter(topic.label.casefold() for project in projects for topic in project.topics)
    trimmed = []
    for at, project in enumerate(projects):
        ranked = sorted(project.topics, key=lambda topic: holders[topic.label.casefold()] == 1)
        trimmed.append(replace(project, topics=ranked[: _OTHER_TOPICS if at else _OWN_TOPICS]))
    return trimmed


def _nesting(workspaces: Sequence[Workspace]) -> list[Link]:
    links = []
    for at, inner in enumerate(workspaces):
        outer = [n for n, other in enumerate(workspaces) if other.path and relative(inner.path, other.path)]
        if outer:
            links.append(Link(max(outer, key=lambda n: len(workspaces[n].path)), at))
    return links


def _with_written(plain: Atlas, written: Written[Map]) -> Atlas:
    """A project that the model has not seen keeps its plain topics."""
    places = {shelf.name: at for at, project in enumerate(plain.projects) for shelf in project.workspace.private}
    place = {entry_id: places.get(entry.file.shelf) for entry_id, entry in written.sources.items()}
    projects = []
    for at, project in enumerate(plain.projects):
        topics = [
            Topic(topic.label, len(cited), sorted(cited, key=when, reverse=True), topic.detail)
            for topic in written.value.topics
            if (cited := [written.sources[entry_id] for entry_id in topic.entries if place[entry_id] == at])
        ]
        projects.append(replace(project, topics=topics or project.topics))
    links = {frozenset((link.first, link.second)): link for link in plain.links}
    for link in written.value.links:
        first, second = map(place.get, link.entries)
        if first is not None and second is not None and first != second:
            links.setdefault(frozenset((first, second)), Link(first, second, link.label))
    return Atlas(_trimmed(projects), list(links.values()), plain.more, written.at)
