"""A conversation as it is read: what was said, what was taken back, and where to go on from."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache

from webui.connect.jsonl import START, Lines, Position, Record, fitted, moment

# How far back a rewind can reach.
_ANCHORS = 600


@dataclass(frozen=True, slots=True)
class Said:
    """The fields after `at` are known only for DSH's own sessions."""

    number: int
    role: str
    text: str
    at: datetime | None
    until: datetime | None = None
    session: str = ""
    provider: str = ""
    cwd: str = ""
    outside: bool = False


@dataclass(frozen=True, slots=True)
class Unsaid:
    """Takes back the messages from `first` to `last`."""

    first: int
    last: int


Event = Said | Unsaid


@dataclass(slots=True)
class Chat:
    """Everything but `lines` is kept between readings. `anchors` ties a tool's own ids to message numbers."""

    lines: Lines
    position: Position = START
    count: int = 0
    anchors: dict[str, int] = field(default_factory=dict)
    state: dict[str, str] = field(default_factory=dict)

    def records(self) -> Iterator[Record]:
        for line in self.lines:
            self.position = self.lines.position
            yield self.lines.parse(line)

    def say(self, role: str, text: str, at: object) -> list[Event]:
        if not (text := text.strip()):
            return []
        self.count += 1
        return [Said(self.count - 1, role, fitted(text), moment(at))]

    def anchor(self, name: str) -> None:
        """Ties a name to the message that comes next."""
        self.anchors.pop(name, None)
        self.anchors[name] = self.count
        if len(self.anchors) > _ANCHORS:
            del self.anchors[next(iter(self.anchors))]

    def rewind(self, first: int | None) -> list[Event]:
        if first is None or first >= self.count:
            return []
        self.anchors = {name: number for name, number in self.anchors.items() if number < first}
        return [Unsaid(first, self.count - 1)]


def without(text: str, *tags: str) -> str:
    """Takes out what a tool put between these tags. An unclosed one counts only at the start of a line."""

    def rest(span: re.Match[str]) -> str:
        return "" if span[2] or text[: span.start()].rstrip(" ")[-1:] in ("", "\n", ">") else span[0]

    return (_spans(tags).sub(rest, text) if "<" in text else text).strip()


@cache
def _spans(tags: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile(rf"<({'|'.join(tags)})(?: [^<>]{{0,200}})?>.*?(?:(</\1>)|\Z)", re.DOTALL)
