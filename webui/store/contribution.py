"""How a part, such as the calendar, adds to what a session is told."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Protocol

from webui.store.entry import Entry
from webui.store.workspaces import Workspace


class Why(StrEnum):
    BRIEFING = "briefing"
    RECALL = "recall"
    REMINDER = "reminder"
    AREA = "area"
    CORRECTION = "correction"


@dataclass(frozen=True, slots=True)
class Occasion:
    """`given` holds the ids of the items in the notes that the model can still see."""

    workspace: Workspace
    now: datetime
    session: str = ""
    message: str = ""
    provider: str = ""
    given: Collection[str] = ()
    subagent: bool = False


@dataclass(frozen=True, slots=True)
class Item:
    """One line of a note, already screened. With `entry`, a later change to it is sent as a correction."""

    id: str
    text: str
    label: str = ""
    why: Why = Why.BRIEFING
    entry: Entry | None = None


@dataclass(frozen=True, slots=True)
class Section:
    """Items come most important first. `share` weighs its claim on the budget; `more` counts items not listed."""

    title: str
    items: Sequence[Item]
    share: float = 1
    more: int = 0


class Contributor(Protocol):
    """Both are called while a turn waits, so they must be quick whatever the store's size."""

    def briefing(self, occasion: Occasion) -> Sequence[Section]: ...

    def news(self, occasion: Occasion) -> Sequence[Section]:
        """Called for every message, the first included. An item whose id is in `occasion.given` is dropped."""
