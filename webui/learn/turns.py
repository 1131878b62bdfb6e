"""A finished turn, as the host reports it and as it waits."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from webui.store.caller import Visit
from webui.store.workspaces import Workspace

_LAST_MILLISECOND = 32_503_680_000_000


class Said(BaseModel):
    role: Literal["user", "assistant"]
    text: str


class Turn(Visit):
    """Times are in milliseconds since the epoch. Without them the turn has just happened."""

    model: str | None = None
    turn: int = Field(default=0, ge=0, le=2**31)
    started: float | None = Field(default=None, ge=0, le=_LAST_MILLISECOND)
    ended: float | None = Field(default=None, ge=0, le=_LAST_MILLISECOND)
    reason: str = "completed"
    messages: list[Said] = Field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Lane:
    """The turns that may share a request: one project's, held with one provider."""

    shelf: str
    address: str
    provider: str

    @classmethod
    def of(cls, workspace: Workspace, provider: str) -> "Lane":
        """The address is the main checkout's, since a worktree may be gone before its turns are read."""
        return cls(workspace.shelf.name, workspace.path or workspace.address, provider)


@dataclass(frozen=True, slots=True)
class Waiting:
    """Its text is masked. `room` is set once a batch with this turn has proved too long."""

    lane: Lane
    session: str
    started: datetime
    ended: datetime
    user: str
    assistant: str
    model: str = ""
    exposed: bool = False
    number: int = 0
    room: int | None = None

    @property
    def chars(self) -> int:
        return len(self.user) + len(self.assistant)
