"""What was learned today, and what waits for review."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from webui.learn.insight.digests import RECENT_LOGS, Digests, when
from webui.store.entry import Entry
from webui.store.store import Store
from webui.store.workspaces import Workspace

_LEARNED = 5
_HELD = 3


@dataclass(frozen=True, slots=True)
class Tally:
    """Each list has the newest few of its count."""

    notes: int
    learned: Sequence[Entry]
    learned_count: int
    held: Sequence[Entry]
    held_count: int


def tally(store: Store, digests: Digests, workspace: Workspace) -> Tally:
    today, shelves = store.today(), store.shelves_for(workspace)
    notes = digests.of(file for shelf in shelves for file in shelf.note_files())
    logs = [file for file in digests.logs(workspace) if file.day and file.day >= today - timedelta(RECENT_LOGS)]
    others = digests.of([*logs, *(shelf.progress for shelf in workspace.private), store.layout.user.calendar])
    learned = [entry for note in notes if note.days[today] for entry in note.latest.entries if entry.day == today]
    held = [digest.held for digest in (*notes, *others)]
    return Tally(
        notes=sum(note.latest.total for note in notes),
        learned=sorted(learned, key=when, reverse=True)[:_LEARNED],
        learned_count=sum(note.days[today] for note in notes),
        held=sorted((entry for excerpt in held for entry in excerpt.unscreened), key=when, reverse=True)[:_HELD],
        held_count=sum(excerpt.total for excerpt in held),
    )
