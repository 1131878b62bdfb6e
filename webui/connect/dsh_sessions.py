"""DSH's own session files: which there are, and the finished turns in each."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from webui.connect.jsonl import START, Lines, Position, Record, fitted, moment, parse, part, string, texts
from webui.core.errors import StorageFault
from webui.store.caller import ToolCall
from webui.store.home import Home
from webui.store.shelf import names_in

_NAME = re.compile(r"session(?:\.v(\d+))?\.jsonl(?:\.zstd)?")
_TYPE = re.compile(rb'\{"type":"([^"]*)"')
_CALLS = ("tool/call", "tool/ptc-dispatch-start")
_MESSAGES = ("user/message", "assistant/message")
_WANTED = frozenset(
    kind.encode()
    for kind in (*_CALLS, *_MESSAGES, "turn/start", "turn/end", "request/header", "working-directory/change")
)
_OWN_TOOLS = ("memory_", "calendar_")
_VALUE_CHARS = 2000
_TURN_CHARS = 2_000_000


@dataclass(frozen=True, slots=True)
class Session:
    """`origin` is `subagent` or empty. A `seeded` session is a fork, and starts with a copy of its parent's turns."""

    path: Path
    id: str
    cwd: str
    origin: str = ""
    created: datetime | None = None
    seeded: bool = False


@dataclass(frozen=True, slots=True)
class Cursor:
    """Where reading goes on, with what holds at that point. `str` and `parse` turn it to text and back."""

    position: Position = START
    cwd: str = ""
    provider: str = ""
    model: str = ""

    def __str__(self) -> str:
        return json.dumps([*self.position, self.cwd, self.provider, self.model])

    @classmethod
    def parse(cls, text: str) -> "Cursor":
        offset, skip, *rest = json.loads(text or "[0, 0]")
        return cls(Position(offset, skip), *rest)


@dataclass(frozen=True, slots=True)
class Message:
    role: Literal["user", "assistant"]
    text: str


@dataclass(frozen=True, slots=True)
class Turn:
    """Unmasked. The provider and the folder belong to the turn, since a session can change both."""

    number: int
    started: datetime
    ended: datetime
    reason: str
    cwd: str
    provider: str
    model: str
    messages: tuple[Message, ...]
    calls: tuple[ToolCall, ...]
    cursor: Cursor


@dataclass(slots=True)
class _OpenTurn:
    started: datetime | None
    messages: list[Message] = field(default_factory=list)
    calls: list[ToolCall] = field(default_factory=list)
    tools: set[str] = field(default_factory=set)
    said: int = 0
    called: int = 0

    def say(self, message: Message) -> None:
        """Past the limit the middle goes: the request and the last word matter most."""
        self.messages.append(message)
        self.said += len(message.text)
        while self.said > _TURN_CHARS:
            self.said -= len(self.messages.pop(len(self.messages) // 2).text)

    def call(self, name: str, given: object) -> None:
        """Past the limit only a tool's first call, or one with an address in it, is kept."""
        arguments = parse(given.encode(errors="replace")) if isinstance(given, str) else part(given)
        cut = {key: _cut(value) for key, value in list(arguments.items())[:20]}
        shown = str(cut)
        limit = _TURN_CHARS if "://" in shown else _TURN_CHARS // 2
        if self.called < limit or name not in self.tools:
            self.calls.append(ToolCall(name=name, arguments=cut))
            self.called += len(shown) + 100
            self.tools.add(name)


def session_files(home: Home) -> Iterator[Path]:
    """Opens none. Where an upgrade left an older format beside the newer one, only the newer."""
    root = home.dsh / "sessions"
    for project in sorted(names_in(root)):
        for session in sorted(names_in(root / project)):
            folder = root / project / session
            named = [(int(match[1] or 0), match[0]) for match in map(_NAME.fullmatch, names_in(folder)) if match]
            if named:
                yield folder / max(named)[1]


def session_at(path: Path) -> Session:
    """Reads only the header. Raises StorageFault."""
    header = parse(next(iter(Lines(path)), b""))
    if header.get("type") != "session":
        raise StorageFault("connect.not_a_session", path=path)
    return Session(
        path,
        string(header.get("id")) or path.parent.name,
        string(header.get("cwd")),
        string(header.get("origin")),
        moment(header.get("createdAt")),
        header.get("isSeeded") is True,
    )


def sessions(home: Home) -> Iterator[Session]:
    """Leaves out a file that cannot be read; the Connect panel reports it."""
    for path in session_files(home):
        try:
            yield session_at(path)
        except StorageFault:
            continue


def turns(session: Session, after: Cursor | None = None, lines: Lines | None = None) -> Iterator[Turn]:
    """The finished turns after a cursor, without our own notes and calls or what a fork inherited.

    Raises StorageFault at damage, after the turns that come before it. `lines` lets a caller count broken ones.
    """
    after, lines = after or Cursor(), lines or Lines(session.path)
    lines.position = after.position
    cwd, provider, model = after.cwd or session.cwd, after.provider, after.model
    turn: _OpenTurn | None = None
    for line in lines:
        # Tool output is most of a file, and is passed over without being parsed.
        if (named := _TYPE.match(line)) and named[1] not in _WANTED:
            continue
        event = lines.parse(line)
        kind, data = event.get("type"), part(event, "data")
        if kind == "turn/start":
            turn = _OpenTurn(moment(event.get("time")))
        elif kind == "working-directory/change":
            cwd = string(data.get("cwd")) or cwd
        elif kind == "request/header":
            route = part(data, "header", "config")
            provider, model = string(route.get("provider")), string(route.get("model"))
        elif turn and kind in _MESSAGES:
            if message := _message(kind, data):
                turn.say(message)
        elif turn and kind in _CALLS:
            if (name := string(data.get("name"))) and not name.startswith(_OWN_TOOLS):
                turn.call(name, data.get("arguments"))
        elif turn and kind == "turn/end":
            done, turn, ended = turn, None, moment(event.get("time"))
            if ended and not (session.seeded and session.created and (done.started or ended) < session.created):
                yield Turn(
                    number if isinstance(number := data.get("turn"), int) else 0,
                    done.started or ended,
                    ended,
                    string(part(data, "reason").get("kind")),
                    cwd,
                    provider,
                    model,
                    tuple(done.messages),
                    tuple(done.calls),
                    Cursor(lines.position, cwd, provider, model),
                )


def _message(kind: object, data: Record) -> Message | None:
    if kind == "assistant/message":
        text = "\n".join(texts(part(data, "message").get("content")))
        return Message("assistant", fitted(text)) if text else None
    text = "\n".join(texts(data.get("content"))) if part(data, "source").get("kind") == "user" else ""
    return Message("user", fitted(text)) if text else None


def _cut(value: Any) -> Any:
    if isinstance(value, str):
        return string(value[:_VALUE_CHARS])
    if isinstance(value, dict | list) and len(text := json.dumps(value)) > _VALUE_CHARS:
        return text[:_VALUE_CHARS]
    return value
