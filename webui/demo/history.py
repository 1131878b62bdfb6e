"""Plays the story into a home through the store itself, so that it has real ids, trust and history."""

from collections.abc import Sequence
from contextlib import closing
from datetime import datetime, time, timedelta
from itertools import groupby

from webui.core.clock import Clock
from webui.demo import script
from webui.demo.narrator import Narrator
from webui.learn.spending import Cap
from webui.recall.context import Message
from webui.store import revising
from webui.store.entry import AUTOMATIC, PERSON, Actor, Author, Draft, Entry, Marks
from webui.store.home import Home
from webui.store.saving import save, save_note
from webui.store.shelf import Shelf
from webui.tools.memory import Memory

_AUTHORS = {"model": AUTOMATIC, "hand": PERSON, "web": Author(Actor.AUTOMATIC, exposed=True)}
_WORKING_DAY = timedelta(hours=6)


class StoryClock(Clock):
    def __init__(self, moment: datetime) -> None:
        self.moment = moment

    def now(self) -> datetime:
        return self.moment


def write_history(home: Home, now: datetime) -> None:
    clock = StoryClock(now)
    with closing(Memory(home, clock)) as memory:
        player = Player(memory, clock)
        player.play_user(script.user())
        for project in script.projects():
            player.play_project(project)
    clock.moment = now
    for project in script.projects():
        if project.greeting:
            with closing(Memory(home, clock, Narrator(project))) as memory:
                workspace = memory.store.workspaces.resolve(str(home.user / project.folder))
                memory.learning.insight.day(workspace, project.language)
                memory.learning.background.finish()


def hold_session(memory: Memory, project: script.Project) -> dict[str, str]:
    """Sends the project's messages as a chat would. Returns the query that shows the panels beside that chat."""
    place = {"cwd": str(memory.store.home.user / project.folder), "session": f"demo-{project.language}"}
    visible: list[str] = []
    for text in project.messages:
        message = Message(cwd=place["cwd"], session=place["session"], message=text, visible=visible)
        visible.append(memory.recall.note(memory.caller(message), message).id)
    return place


class Player:
    def __init__(self, memory: Memory, clock: StoryClock) -> None:
        self._memory = memory
        self._store = memory.store
        self._clock = clock
        self._now = clock.now()
        self._today = memory.store.today()

    def play_user(self, user: script.User) -> None:
        shelf = self._store.layout.user
        self._notes(shelf, user.rules)
        lines = ["# 日历与日程 (CALENDAR)"]
        for days, items in groupby(user.calendar, lambda item: item.days):
            lines += ["", f"## {self._now.date() + timedelta(days)}", *(f"- {item.line}" for item in items)]
        files = {self._store.home.user / name: text for name, text in user.files.items()}
        for path, text in {**files, shelf.calendar.path: "\n".join([*lines, ""])}.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, "utf-8")

    def play_project(self, project: script.Project) -> None:
        folder = self._store.home.user / project.folder
        (folder / ".dsh" / "memory").mkdir(parents=True)
        workspace = self._store.workspaces.resolve(str(folder))
        shelf = workspace.shelf
        self._log(shelf, project.log)
        if not project.log[-1].ago:
            spending = self._memory.learning.background.spending
            spending.end(spending.begin(Cap.CONSOLIDATION), failed=False, input_tokens=6200, output_tokens=540)
        self._notes(shelf, project.notes)
        self._notes(workspace.team, project.team)
        steps = [Draft(text, topic=heading) for heading, texts in project.progress.items() for text in texts]
        if steps:
            save(self._store, shelf.progress, steps, AUTOMATIC)
        for ago, text in project.reflections.items():
            day = self._go_to(ago - 1, "07:45").date() - timedelta(1)
            title = "反思" if project.language == "zh" else "Reflection"
            with self._store.edit(shelf.reflection(day), AUTOMATIC) as document:
                document.set_text(f"# {title} {day}\n\n{text}")

    def _log(self, shelf: Shelf, log: Sequence[script.Work]) -> None:
        boundary = timedelta(minutes=self._store.settings.current().day_boundary_minutes)
        worked = min(self._now - (datetime.combine(self._today, time()) + boundary).astimezone(), _WORKING_DAY)
        todays = [work for work in log if not work.ago]
        for work in log:
            if work.ago:
                self._go_to(work.ago, work.time)
            else:
                self._clock.moment = self._now - worked * (0.9 - 0.85 * todays.index(work) / max(len(todays) - 1, 1))
            file = shelf.log(self._today - timedelta(work.ago), archived=work.ago > 45)
            drafts = [Draft(line, topic=work.topic) for line in work.lines]
            save(self._store, file, drafts, _AUTHORS[work.by] if work.topic else PERSON)

    def _notes(self, shelf: Shelf, notes: Sequence[script.Note]) -> None:
        named: dict[str, Entry] = {}
        for note in notes:
            self._go_to(note.ago, "17:30")
            marks = Marks(note.kind, pinned=note.pinned, area=note.area, keys=note.keys, tags=note.tags)
            draft, author = Draft(note.text, marks, note.quote), _AUTHORS[note.by]
            if note.replaces:
                saved = revising.supersede(self._store, named[note.replaces], shelf, draft, author)
            else:
                saved = save_note(self._store, shelf, draft, author)
            named[note.name] = saved.entry
            if note.trust:
                revising.mark(self._store, [saved.entry], PERSON, trust=note.trust)

    def _go_to(self, ago: int, at: str) -> datetime:
        moment = datetime.combine(self._today - timedelta(ago), time.fromisoformat(at)).astimezone()
        self._clock.moment = min(moment, self._now)
        return self._clock.moment
