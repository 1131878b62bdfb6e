"""What was forgotten, disputed, reworded or replaced after a turn, and so must not return through that turn."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from webui.learn.likeness import restates, words
from webui.store.entry import Actor, Entry, Layer, Trust
from webui.store.exposure import quotes
from webui.store.history import Step
from webui.store.store import Store
from webui.store.workspaces import Workspace

_ALIKE = 0.7
_LAYERS = (Layer.NOTES, Layer.LOG, Layer.PROGRESS)


@dataclass(frozen=True, slots=True)
class Retractions:
    """`whole` is False when there were too many changes to read."""

    steps: Sequence[Step]
    whole: bool = True

    @classmethod
    def since(cls, store: Store, workspace: Workspace, moment: datetime, limit: int = -1) -> "Retractions":
        shelves = [store.layout.user.name, *(shelf.name for shelf in workspace.private)]
        steps = store.history.recent(shelves, _LAYERS, since=moment, limit=limit)
        # A move or a restore writes the same text elsewhere, and takes nothing back.
        latest: dict[str, Step] = {}
        for step in reversed(steps):
            if step.after or not (known := latest.get(step.entry.id)) or known.batch != step.batch:
                latest[step.entry.id] = step
        standing = {s.after.text for s in latest.values() if s.after and not s.after.marks.trust.retired}
        taken_back = [s for s in steps if s.before and _takes_back(s.before, s.after) and s.before.text not in standing]
        return cls(taken_back, len(steps) != limit)

    def cover(self, text: str, quote: str, said_at: datetime) -> bool:
        """The backlog is written long after it was said, so a step of our own covers only the very same words."""
        said = words(text)
        for step in self.steps:
            assert step.before is not None
            old, is_ours = words(step.before.text), step.author.actor is Actor.AUTOMATIC
            same_words = quotes(quote, step.before.quote) or quotes(step.before.quote, quote)
            alike = restates(said, old, _ALIKE) or (len(old) > 2 and restates(old, said, _ALIKE))
            if step.at >= said_at and (same_words or (alike and not is_ours)):
                return True
        return False


def _takes_back(before: Entry, after: Entry | None) -> bool:
    is_reworded = after is not None and after.text != before.text and before.file.layer is not Layer.PROGRESS
    return after is None or is_reworded or after.marks.trust in (Trust.DISPUTED, Trust.SUPERSEDED)
