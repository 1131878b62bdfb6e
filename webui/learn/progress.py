"""A project's ledger in `PROGRESS.md`: what is completed, what is being done, and what comes next."""

import re
from dataclasses import dataclass, replace
from enum import StrEnum

from webui.core.catalogue import Language, translate
from webui.core.errors import Conflict
from webui.core.masking import MARKER, mask
from webui.store import revising
from webui.store.entry import Actor, Author, Draft, Entry, Trust, new_id
from webui.store.saving import Saved, prepared
from webui.store.store import Store
from webui.store.workspaces import Workspace

_COMPLETED = re.compile(r"complete|done|完成", re.IGNORECASE)
_NEXT = re.compile(r"next|to ?do|plan|later|下一步|待办|计划|接下来|未完成", re.IGNORECASE)
_COMPLETED_KEPT = 30


class Stage(StrEnum):
    COMPLETED = "completed"
    DOING = "doing"
    NEXT = "next"


@dataclass(frozen=True, slots=True)
class Ledger:
    """Unscreened, in the file's order, without held or disputed lines."""

    completed: tuple[Entry, ...] = ()
    doing: tuple[Entry, ...] = ()
    next: tuple[Entry, ...] = ()

    @property
    def stages(self) -> dict[Stage, tuple[Entry, ...]]:
        return {Stage.COMPLETED: self.completed, Stage.DOING: self.doing, Stage.NEXT: self.next}

    @property
    def entries(self) -> tuple[Entry, ...]:
        return *self.completed, *self.doing, *self.next


def stage_of(entry: Entry) -> Stage:
    return (
        Stage.NEXT if _NEXT.search(entry.topic) else Stage.COMPLETED if _COMPLETED.search(entry.topic) else Stage.DOING
    )


def read_ledger(store: Store, workspace: Workspace) -> Ledger:
    entries = [e for e in store.readable(shelf.progress for shelf in workspace.private) if not e.marks.trust.retired]
    return Ledger(*(tuple(entry for entry in entries if stage_of(entry) is stage) for stage in Stage))


def record(
    store: Store,
    workspace: Workspace,
    stage: Stage,
    draft: Draft,
    author: Author,
    language: Language,
    moving: Entry | None = None,
    batch: str = "",
) -> Saved:
    """Puts a line at a stage. `moving`, or a line with the same text, leaves its old stage and keeps its id."""
    file, batch = moving.file if moving else workspace.shelf.progress, batch or new_id()
    given, draft = draft.text, prepared(store, file, draft, author)
    with store.edit(file, author, batch) as document:
        wanted = moving.text if moving else draft.text
        same = (e for e in document.entries if wanted in (e.text, mask(e.text)) and (not moving or e.id == moving.id))
        old = next(same, None)
        if moving and old is None:
            raise Conflict("store.entry_changed", id=moving.id)
        if old and (old.marks.trust.retired or old.hidden):
            return Saved(old, repeat=True)
        # A line that waits for review leaves the one that counts where it is.
        if old and draft.marks.trust is not Trust.HELD:
            keeps_text = draft.text == mask(old.text) or (old.protected and author.actor is not Actor.PERSON)
            if keeps_text and stage_of(old) is stage:
                return Saved(old, repeat=True)
            kept = Draft.of(old) if keeps_text else draft
            outside = old.marks.outside or draft.marks.outside
            draft = replace(kept, id=old.id, day=draft.day, marks=replace(kept.marks, outside=outside))
            document.remove([old.id])
        topics = (entry.topic for entry in document.entries if entry.topic and stage_of(entry) is stage)
        headings = (title for tongue in ("en", "zh") if f"## {(title := stage_title(tongue, stage))}" in document.lines)
        topic = next(topics, "") or next(headings, stage_title(language, stage))
        entry = document.put([replace(draft, topic=topic, day=draft.day or store.today())])[0]
        done = [e for e in document.entries if stage_of(e) is Stage.COMPLETED and not e.protected and not e.hidden]
    revising.archive(store, done[:-_COMPLETED_KEPT], author, batch)
    return Saved(entry, masked=entry.text.count(MARKER) > given.count(MARKER))


def stage_title(language: Language, stage: Stage) -> str:
    return translate(language, f"learn.stage_{stage}")
