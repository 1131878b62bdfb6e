"""The shape of the files in `story/`."""

import tomllib
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from webui.core.assets import PACKAGE
from webui.core.catalogue import Language
from webui.store.entry import Kind, Trust

_STORY = PACKAGE / "demo" / "story"
_PROJECTS = ("shop", "payments", "dashboard", "blog")

# `web` is a session that had read a web page.
Writer = Literal["model", "hand", "web"]


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Note(Part):
    """`replaces` gives the `name` of an earlier note."""

    ago: int
    text: str
    by: Writer = "model"
    kind: Kind | None = None
    trust: Trust | None = None
    pinned: bool = False
    area: str = ""
    quote: str = ""
    keys: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    name: str = ""
    replaces: str = ""


class Work(Part):
    """Today's work has no time: it is spread over the hours before now. Work with no topic was logged by hand."""

    ago: int
    lines: list[str]
    time: str = ""
    topic: str = ""
    summary: str = ""
    by: Writer = "model"


class Project(Part):
    """With a `greeting`, its latest work has summaries too. Without, the Overview shows plain digests."""

    folder: str
    language: Language
    greeting: str = ""
    messages: list[str] = []
    notes: list[Note]
    log: list[Work]
    team: list[Note] = []
    progress: dict[str, list[str]] = {}
    reflections: dict[int, str] = {}


class Appointment(Part):
    days: int
    line: str


class User(Part):
    rules: list[Note]
    calendar: list[Appointment]
    files: dict[str, str]


def projects() -> list[Project]:
    return [Project(**_read(name)) for name in _PROJECTS]


def user() -> User:
    return User(**_read("user"))


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads((_STORY / f"{name}.toml").read_text("utf-8"))
