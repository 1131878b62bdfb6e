"""Who is asking: the project and session behind a tool call, a command or a message."""

from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, Field, model_validator

from webui.core.catalogue import Language
from webui.store.entry import Actor, Author
from webui.store.store import Store
from webui.store.workspaces import Workspace


class ToolCall(BaseModel):
    name: str
    arguments: dict[str, Any] = Field(default_factory=dict)


class Visit(BaseModel):
    """What every request may say about where it comes from. `calls` are the session's tool calls since the last."""

    cwd: str | None = None
    session: str | None = Field(default=None, max_length=200)
    origin: str | None = None
    parent: str | None = None
    provider: str | None = None
    lang: str | None = None
    calls: list[ToolCall] = Field(default_factory=list)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, given: Any) -> Any:
        """Programs send null for an optional field."""
        return {name: value for name, value in given.items() if value is not None} if isinstance(given, dict) else given


@dataclass(frozen=True, slots=True)
class Caller:
    """`off` says that memory is switched off for the session or its project."""

    workspace: Workspace
    cwd: str = ""
    session: str = ""
    provider: str = ""
    subagent: bool = False
    exposed: bool = False
    off: bool = False
    language: Language = "en"

    @classmethod
    def of(cls, store: Store, visit: Visit) -> "Caller":
        workspace, session = store.workspaces.resolve(visit.cwd), visit.session or ""
        subagent = visit.origin == "subagent"
        return cls(
            workspace,
            visit.cwd or "",
            session,
            visit.provider or "",
            subagent,
            exposed=store.exposure.note_calls(session, visit.calls) or subagent,
            off=store.workspaces.is_off(workspace)
            or any(map(store.withheld.is_off, filter(None, (session, visit.parent)))),
            language=store.settings.current().language(visit.lang or ""),
        )

    @property
    def author(self) -> Author:
        return Author(Actor.TOOL, self.session, self.exposed)
