"""Logs into lasting notes: the recent ones on request, and the old ones on their way to the archive."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import islice

from webui.core.errors import Conflict, Refusal
from webui.core.prompts import prompt
from webui.learn import material
from webui.learn.asking import Ask, language_for
from webui.learn.background import Background
from webui.learn.committing import Commit, Desk
from webui.learn.jobs import Deferred
from webui.learn.known import known_about
from webui.learn.proposals import Reply
from webui.learn.turns import Lane, Waiting
from webui.search.index import Index
from webui.store.entry import AUTOMATIC, Entry, MemoryFile, new_id
from webui.store.parser import parse
from webui.store.store import Loaded
from webui.store.workspaces import Workspace

_BATCH_CHARS = 30_000
_CALLS = 4


@dataclass(slots=True)
class Distilled:
    """`stopped` is why it ended before all of the `found` days were `done`, if not for its limit on calls."""

    found: int
    done: int = 0
    notes: int = 0
    stopped: Refusal | None = None


class Distilling:
    def __init__(self, desk: Desk, index: Index, background: Background) -> None:
        self._desk = replace(desk, calendar=None)
        self._store = desk.store
        self._index = index
        self._background = background

    def consolidate(self, workspace: Workspace, days: int) -> Distilled:
        since = self._store.today() - timedelta(days)
        return self._work(workspace, lambda day: day > since, archiving=False)

    def maintain(self, workspace: Workspace, days: int) -> Distilled:
        limit = self._store.today() - timedelta(days)
        return self._work(workspace, lambda day: day < limit, archiving=True)

    def _work(self, workspace: Workspace, is_wanted: Callable[[date], bool], *, archiving: bool) -> Distilled:
        logs = [file for shelf in workspace.private for file in shelf.logs() if file.day and is_wanted(file.day)]
        logs.sort(key=lambda file: file.day or date.min)
        result = Distilled(len(logs))

        def work() -> None:
            if not self._background.asker.attached:
                raise Deferred("learn.no_model")
            for group in islice(_groups(self._store.load(file, keep=False) for file in logs), _CALLS):
                result.notes += self._distil(workspace, material.shown(e for log in group for e in log.entries))
                for log in group if archiving else ():
                    self._archive(log)
                result.done += len(group)

        try:
            if logs and not self._background.jobs.run(f"distilling {workspace.shelf.name}", work, clicked=True):
                raise Deferred("learn.already_running")
        except Refusal as refusal:
            result.stopped = refusal
        return result

    def _distil(self, workspace: Workspace, lines: Sequence[Entry]) -> int:
        if not lines:
            return 0
        store, shown = self._store, material.within(lines, _BATCH_CHARS)
        texts = [line.text for line in shown[:: max(1, len(shown) // 40)]]
        known = replace(known_about(store, self._index, workspace, texts, ()), steps=())
        language = language_for(store.settings.current(), material.text_of(shown))
        ask = Ask(prompt("distil", language=language), material.listing({"Notes": known.notes, "Log": shown}), 4000)
        reply = self._background.asker.json(ask, Reply)
        material.check_unchanged(store, shown)
        done = Commit(self._desk, workspace, list(map(self._as_turn, shown)), known, language).apply(reply.changes)
        # They bear the old log's date, and would otherwise fade at once.
        self._desk.audit.use(entry for entry, _ in done.written)
        return len(done.written)

    def _as_turn(self, line: Entry) -> Waiting:
        """A log line is evidence as the assistant's words are: enough for a note, and never for a rule."""
        start = material.day_start(self._store, line.day or self._store.today())
        lane = Lane(line.file.shelf, "", "")
        return Waiting(lane, "", start, start, "", line.text, exposed=line.marks.outside)

    def _archive(self, log: Loaded) -> None:
        """Moves the text as it is, hidden lines too. The copy comes first, so a crash leaves two and never none."""
        store, batch = self._store, new_id()
        assert log.file.day is not None
        target: MemoryFile = store.layout.shelf_of(log.file).log(log.file.day, archived=True)
        text = store.load(log.file, keep=False).text
        with store.edit(target, AUTOMATIC, batch) as archive:
            if text not in archive.text:
                is_extended = text.startswith(archive.text.rstrip())
                archive.text = text if is_extended else f"{archive.text.rstrip()}\n\n{text}"
                archive.parsed = parse(archive.text, target)
        with store.edit(log.file, AUTOMATIC, batch) as document:
            if document.text != text:
                raise Conflict("store.changed_meanwhile", path=log.file.path)
            document.set_text("")


def _groups(logs: Iterable[Loaded]) -> Iterator[list[Loaded]]:
    """Whole days, as many as fit one request."""
    group: list[Loaded] = []
    used = 0
    for log in logs:
        size = material.size_of(log.entries)
        if group and used + size > _BATCH_CHARS:
            yield group
            group, used = [], 0
        group.append(log)
        used += size
    if group:
        yield group
