"""A screenful of daily logs, and the year of activity above it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from heapq import merge
from itertools import groupby

from webui.core.errors import StorageFault
from webui.store.entry import Entry, MemoryFile
from webui.store.store import Store
from webui.store.workspaces import Workspace

LINES = 50
WEEKS = 53
_DAYS = 7
_LEVELS = 4


@dataclass(frozen=True, slots=True)
class Day:
    """`lines` run from the latest topic to the earliest, and in order within a topic."""

    day: date
    files: Sequence[MemoryFile]
    lines: Sequence[Entry]
    unreadable: Sequence[StorageFault]


@dataclass(frozen=True, slots=True)
class Screen:
    """`newer` and `older` are where the neighbouring screens start."""

    days: Sequence[Day]
    newer: date | None
    older: date | None


@dataclass(frozen=True, slots=True)
class Cell:
    day: date
    count: int
    level: int


def screen(store: Store, workspace: Workspace, start: date | None) -> Screen:
    """Reads only the days that it shows, and one beyond each end."""
    later: list[Sequence[MemoryFile]] = []

    def from_start() -> Iterator[Sequence[MemoryFile]]:
        for files in _files_by_day(workspace):
            if start and _day_of(files[0]) > start:
                later.append(files)
            else:
                yield files

    days, older = _filled(store, from_start())
    above = _filled(store, reversed(later))[0]
    return Screen(days, above[-1].day if above else None, older)


def weeks(counts: Mapping[date, int], last: date) -> list[list[Cell]]:
    """From Monday to Sunday, the latest week first. Levels go by rank, so that one busy day does not pale the rest."""
    monday = last - timedelta(last.weekday())
    days = [[monday + timedelta(offset - 7 * back) for offset in range(7)] for back in range(WEEKS)]
    sizes = sorted({counts[day] for week in days for day in week if day in counts})
    levels = {size: -(-_LEVELS * rank // len(sizes)) for rank, size in enumerate(sizes, 1)}
    return [
        [Cell(day, count := counts.get(day, 0), levels.get(count, 0)) for day in week if day <= last] for week in days
    ]


def _files_by_day(workspace: Workspace) -> Iterator[Sequence[MemoryFile]]:
    sources = [shelf.logs(archived=archived) for shelf in workspace.private for archived in (False, True)]
    return (list(files) for _, files in groupby(merge(*sources, key=_day_of, reverse=True), _day_of))


def _filled(store: Store, candidates: Iterable[Sequence[MemoryFile]]) -> tuple[list[Day], date | None]:
    """As many whole days as fit, at least one, and the first that did not."""
    days: list[Day] = []
    for files in candidates:
        day = _read(store, files)
        if not day.lines and not day.unreadable:
            continue
        if days and (len(days) == _DAYS or sum(len(each.lines) for each in (*days, day)) > LINES):
            return days, day.day
        days.append(day)
    return days, None


def _read(store: Store, files: Sequence[MemoryFile]) -> Day:
    groups: dict[str, list[Entry]] = {}
    unreadable = []
    for file in files:
        try:
            for entry in store.read(file):
                groups.setdefault(entry.topic or entry.id, []).append(entry)
        except StorageFault as fault:
            unreadable.append(fault)
    ordered = sorted(groups.values(), key=lambda group: max((line.time.zfill(5), line.line) for line in group))
    return Day(_day_of(files[0]), files, [entry for group in reversed(ordered) for entry in group], unreadable)


def _day_of(file: MemoryFile) -> date:
    return file.day or date.min
