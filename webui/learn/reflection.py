"""A day's results, lessons and next steps, written once the day is over."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta
from functools import partial
from typing import Any

from pydantic import BaseModel, Field

from webui.core.catalogue import Language, translate
from webui.core.errors import Conflict, Refusal
from webui.core.prompts import prompt
from webui.learn import material
from webui.learn.asking import Ask, language_for
from webui.learn.background import Background
from webui.learn.jobs import Deferred, JobState
from webui.learn.progress import read_ledger
from webui.learn.queue import PATIENCE, Queue
from webui.learn.replies import BadReply
from webui.store import gate, rendering, revising
from webui.store.document import Document
from webui.store.entry import AUTOMATIC, PERSON, Author, Draft, Entry, Kind, Layer, Marks, MemoryFile, Trust
from webui.store.parser import parse
from webui.store.screen import current
from webui.store.store import Store
from webui.store.trust import judged
from webui.store.workspaces import Workspace

DIGEST = "digest"
_DAYS_BACK = 3
# How long this process lets a day's last turns reach the log first.
_WAIT = timedelta(hours=12)
_POINTS = 12
_LOG_CHARS = 24_000


class _Reply(BaseModel):
    results: list[Any] = Field(default_factory=list)
    lessons: list[Any] = Field(default_factory=list)
    next: list[Any] = Field(default_factory=list)


def is_digest(entries: Sequence[Entry]) -> bool:
    """Whether a reflection's entries are the plain digest that stands in for a model's text."""
    return bool(entries) and all(entry.marks.origin == DIGEST for entry in entries)


class Reflections:
    def __init__(self, store: Store, background: Background, queue: Queue) -> None:
        self._store = store
        self._background = background
        self._queue = queue
        self._surveyed: tuple[date, int] | None = None
        self._owed: list[tuple[Workspace, date]] = []
        self._first_owed: dict[str, datetime] = {}

    def generate(self, workspace: Workspace, day: date, language: Language) -> None:
        """For a person's click: passes the cap and replaces what is there. With no model, a digest is written now."""
        if self._store.workspaces.is_off(workspace):
            raise Refusal("tools.off")
        if not self._log(workspace, day):
            raise Refusal("learn.nothing_logged", day=day)
        if self._background.asker.attached:
            work = partial(self._reflect, workspace, day, language, clicked=True)
            self._background.later(_key(workspace, day), work, clicked=True)
        elif self._is_missing(workspace, day):
            self._digest(workspace, day, language)
        else:
            raise Deferred("learn.no_model")

    def state(self, workspace: Workspace, day: date) -> JobState:
        return self._background.state(_key(workspace, day))

    def save(self, workspace: Workspace, day: date, text: str, author: Author) -> list[Entry]:
        """Takes Markdown as the day's reflection, and returns the entries that it made."""
        file = workspace.shelf.reflection(day)
        gate.check_size(text, gate.MAX_REPLACE_CHARS)
        if not parse(gate.clean(text), file).entries:
            raise Refusal("store.empty")
        language = language_for(self._store.settings.current(), text)
        return self._write(file, text, Marks(), author, language)

    def purge(self) -> None:
        """A digest copies log lines under ids of its own, and a model may have copied them too."""
        store = self._store
        for file in (file for shelf in store.layout.shelves() for file in shelf.reflections()):
            written = [entry for entry in store.readable([file]) if entry.marks.auto]
            if written and store.withheld.holds_erased(material.text_of(written)):
                copies = [entry for entry in written if store.withheld.holds_erased(entry.text)]
                revising.forget(store, copies, PERSON)
                store.history.purge(entry.id for entry in copies)

    def write_due(self) -> None:
        store, background = self._store, self._background
        if not store.settings.current().reflect_enabled or not background.asker.may_ask():
            return
        # Looking through every project is too much for each round.
        if self._surveyed != (hour := (store.today(), store.clock.now().hour)):
            self._surveyed, self._owed = hour, list(self._recent_days())
        self._owed = [(workspace, day) for workspace, day in self._owed if self._is_owed(workspace, day)]
        now, keys = store.clock.now(), [_key(*owed) for owed in self._owed]
        self._first_owed = {key: self._first_owed.get(key, now) for key in keys}
        for key, (workspace, day) in zip(keys, self._owed, strict=True):
            if now - self._first_owed[key] >= _WAIT or not self._awaits_turns(workspace, day):
                work = partial(self._reflect, workspace, day, None, clicked=False)
                background.attempt(key, work, every=PATIENCE)

    def _awaits_turns(self, workspace: Workspace, day: date) -> bool:
        end = material.day_start(self._store, day + timedelta(1))
        consolidating = self._store.settings.current().auto_consolidate
        return consolidating and self._queue.count_before(workspace.shelf.name, end) > 0

    def _recent_days(self) -> Iterator[tuple[Workspace, date]]:
        """The last three days, or after a holiday each project's last day of work."""
        days = [self._store.today() - timedelta(back) for back in range(1, PATIENCE.days + 1)]
        for workspace in self._store.workspaces.all():
            logged = [day for day in days if workspace.shelf.log(day).path.exists()]
            yield from ((workspace, day) for day in logged if day == logged[0] or day in days[:_DAYS_BACK])

    def _is_owed(self, workspace: Workspace, day: date) -> bool:
        """Once only, so that a reflection which the user deletes stays deleted."""
        return (
            self.state(workspace, day).done_at is None
            and not self._store.workspaces.is_off(workspace)
            and self._is_missing(workspace, day)
            and bool(self._log(workspace, day))
        )

    def _reflect(self, workspace: Workspace, day: date, language: Language | None, *, clicked: bool) -> None:
        store, settings, file = self._store, self._store.settings.current(), workspace.shelf.reflection(day)
        before, log = store.load(file).text, material.within(self._log(workspace, day), _LOG_CHARS)
        lessons, steps = self._lessons(workspace, day), self._steps(workspace)
        language = language or language_for(settings, material.text_of(log))
        system = prompt("reflect", style=settings.reflect_style, language=language)
        groups = {f"Log of {day}": log, "Lessons noted that day": lessons, "Open steps": steps}
        reply = self._background.asker.json(Ask(system, material.listing(groups), clicked=clicked), _Reply)
        sections = [material.texts(points)[:_POINTS] for points in (reply.results, reply.lessons, reply.next)]
        if not any(sections):
            raise BadReply("learn.unreadable_reply")
        sources = (*log, *lessons, *steps)
        material.check_unchanged(store, sources)
        marks = Marks(outside=any(entry.marks.outside for entry in sources))
        self._write(file, _markdown(sections, language), marks, AUTOMATIC, language, before)

    def _digest(self, workspace: Workspace, day: date, language: Language) -> None:
        groups = (self._log(workspace, day), self._lessons(workspace, day), self._steps(workspace))
        text = _markdown([[entry.text for entry in group] for group in groups], language)
        marks = Marks(origin=DIGEST, outside=any(entry.marks.outside for group in groups for entry in group))
        self._write(workspace.shelf.reflection(day), text, marks, AUTOMATIC, language)

    def _write(
        self, file: MemoryFile, text: str, marks: Marks, author: Author, language: Language, before: str | None = None
    ) -> list[Entry]:
        """Carries over the entries that no model may see or change. `before` is the text at the job's start."""
        title = translate(language, "learn.digest_title" if marks.origin else "learn.reflection_title", day=file.day)
        fresh, settings = Document(file, "", parse("", file)), self._store.settings.current()
        fresh.set_text(text if text.lstrip().startswith("# ") else f"# {title}\n\n{text}")
        drafts = {e.id: replace(Draft.of(e), marks=marks, quote="") for e in fresh.entries}
        fresh.change({key: judged(draft, Layer.REFLECTION, author, settings) for key, draft in drafts.items()})
        with self._store.edit(file, author) as document:
            if before is not None and document.text != before:
                raise Conflict("store.changed_meanwhile", path=file.path)
            kept = [e for e in document.entries if e.protected or (current(e) != e and not _is_proposal(e))]
            known = {entry.text for entry in kept}
            fresh.remove([entry.id for entry in fresh.entries if entry.text in known])
            made = list(fresh.entries)
            fresh.put(map(Draft.of, kept))
            document.text, document.parsed = fresh.text, fresh.parsed
        return made

    def _is_missing(self, workspace: Workspace, day: date) -> bool:
        entries = list(self._store.readable(shelf.reflection(day) for shelf in workspace.private))
        return not entries or is_digest(entries)

    def _log(self, workspace: Workspace, day: date) -> list[Entry]:
        files = (shelf.log(day, archived=archived) for shelf in workspace.private for archived in (True, False))
        return material.shown(self._store.readable(files))

    def _lessons(self, workspace: Workspace, day: date) -> list[Entry]:
        notes = self._store.readable(shelf.notes for shelf in workspace.private)
        wanted = (note for note in notes if note.day == day and note.marks.kind in (Kind.LESSON, Kind.FEEDBACK))
        return material.shown(wanted)[-_POINTS:]

    def _steps(self, workspace: Workspace) -> list[Entry]:
        ledger = read_ledger(self._store, workspace)
        return material.shown((*ledger.doing, *ledger.next))[:_POINTS]


def _key(workspace: Workspace, day: date) -> str:
    return f"reflection {workspace.shelf.name} {day}"


def _is_proposal(entry: Entry) -> bool:
    return entry.marks.auto and entry.marks.trust is Trust.HELD


def _markdown(sections: Sequence[Sequence[str]], language: Language) -> str:
    lines: list[str] = []
    for name, points in zip(("results", "lessons", "next"), sections, strict=True):
        if points:
            lines += [rendering.heading(2, translate(language, f"learn.reflection_{name}"))]
            lines += [*map(material.bullet, points), ""]
    return "\n".join(lines).strip()
