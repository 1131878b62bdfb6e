"""The sources as the panel and the tool show them: each with its size, its state and what is wrong with it."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from itertools import islice
from pathlib import Path

from webui.connect.chat import Chat, Said
from webui.connect.connect import Connect
from webui.connect.formats import dsh
from webui.connect.ingest import is_withheld
from webui.connect.jsonl import Lines
from webui.connect.linking import is_here
from webui.connect.links import Consent, targets_of
from webui.connect.sources import PERSONAL, Format, Found, Source
from webui.core.clock import local_time
from webui.core.errors import Refusal, StorageFault
from webui.core.masking import mask
from webui.core.text import shorten
from webui.store.project_root import identity
from webui.store.shelf import USER
from webui.store.store import Store
from webui.store.workspaces import Workspace

_PREVIEW_FILES = 12
_PREVIEW_LINES = 8
_PREVIEW_RECORDS = 400
_PREVIEW_CHARS = 400


class State(StrEnum):
    UNLINKED = "unlinked"
    PROJECT = "project"
    USER = "user"
    # The user's own source, linked to other projects only.
    ELSEWHERE = "elsewhere"
    # DSH's sessions, which need no link.
    ALWAYS = "always"
    SWITCHED_OFF = "switched_off"
    PROJECT_OFF = "project_off"
    FAULT = "fault"


@dataclass(frozen=True, slots=True)
class Row:
    """`unread` counts the bytes of transcripts that are still to be indexed."""

    source: Source
    state: State
    here: bool
    size: int
    modified: datetime | None
    unread: int
    troubles: Sequence[Refusal]

    @property
    def linked(self) -> bool:
        return self.state in (State.PROJECT, State.USER, State.ALWAYS)

    @property
    def count(self) -> int:
        return len({found.path for found in self.source.files})


@dataclass(frozen=True, slots=True)
class Sample:
    """How a file begins: pairs of a speaker, which is empty for a note, and masked text."""

    path: Path
    lines: Sequence[tuple[str, str]] = ()
    fault: Refusal | None = None


def rows(
    connect: Connect, workspace: Workspace, formats: Sequence[Format], unreadable: Mapping[Path, Refusal]
) -> list[Row]:
    """`unreadable` holds the files of notes that the main index could not read."""
    sources, consent = connect.linking.sources(workspace, formats), connect.links.consent()
    standing = connect.upkeep.standing([source for source in sources if source.format.talk and consent.covers(source)])
    targets, listed = targets_of(workspace), []
    for source in sources:
        paths = list(dict.fromkeys(found.path for found in source.files))
        sizes = [_size_and_time(path) for path in paths]
        latest = max((time for _, time in sizes), default=0)
        troubles = [*source.faults, *map(unreadable.get, paths), *standing.troubles.get(source.shelf, ())]
        listed.append(
            Row(
                source,
                _state(source, consent, targets) if connect.links.is_allowed(source.format.id) else State.SWITCHED_OFF,
                is_here(source, workspace),
                sum(size for size, _ in sizes),
                local_time(latest) if latest > 0 else None,
                standing.unread.get(source.shelf, 0),
                [trouble for trouble in troubles if trouble],
            )
        )
    if standing.unread:
        connect.upkeep.wake()
    return listed


def preview(store: Store, source: Source) -> list[Sample]:
    """The start of a source's newest files, for the person who decides whether to link it."""
    samples = []
    for found in sorted(source.files, key=lambda found: -_size_and_time(found.path)[1])[:_PREVIEW_FILES]:
        try:
            texts = [mask(memo.text) for memo in source.memos(found)]
            lines = [("", text) for text in texts[:_PREVIEW_LINES] if not store.withheld.holds_erased(text)]
            lines += _opening(store, source, found)
        except StorageFault as fault:
            samples.append(Sample(found.path, fault=fault))
        else:
            samples.append(Sample(found.path, [(role, shorten(text, _PREVIEW_CHARS)) for role, text in lines]))
    return samples


def _opening(store: Store, source: Source, found: Found) -> list[tuple[str, str]]:
    said: dict[int, Said] = {}
    for events in islice(source.format.talk(Chat(Lines(found.path))), _PREVIEW_RECORDS) if source.format.talk else ():
        for event in events:
            if isinstance(event, Said):
                said[event.number] = event
            else:
                said = {number: each for number, each in said.items() if not event.first <= number <= event.last}
        if len(said) > 2 * _PREVIEW_LINES:
            break
    first = [(said[number], mask(said[number].text)) for number in sorted(said)[: _PREVIEW_LINES // 2]]
    return [(each.role, text) for each, text in first if not is_withheld(store, each, text)]


def _state(source: Source, consent: Consent, targets: set[str]) -> State:
    if source.faults:
        return State.FAULT
    if consent.is_off(source.owner):
        return State.PROJECT_OFF
    if source.format is dsh.SESSIONS:
        return State.ALWAYS
    linked = {identity(link.target) for link in consent.links if link.covers(source)}
    if not linked:
        return State.UNLINKED
    if source.owner != PERSONAL:
        return State.PROJECT
    return State.USER if USER in linked else State.PROJECT if linked & targets else State.ELSEWHERE


def _size_and_time(path: Path) -> tuple[int, float]:
    with suppress(OSError):
        status = path.stat()
        return status.st_size, status.st_mtime
    return 0, 0
