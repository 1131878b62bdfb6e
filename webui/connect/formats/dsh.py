"""DSH's own past sessions. They need no link."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from webui.connect.chat import Chat, Event, Said
from webui.connect.dsh_sessions import Cursor, session_at, session_files, turns
from webui.connect.places import Places
from webui.connect.sources import Format, Found
from webui.store.exposure import exposes


def head(path: Path) -> str | None:
    """A subagent's prompt is not the user's."""
    session = session_at(path)
    return None if session.origin == "subagent" else session.cwd


def _find(places: Places) -> Iterator[Found]:
    return places.by_head(session_files(places.home), head, places.home.dsh / "sessions")


def _talk(chat: Chat) -> Iterator[Sequence[Event]]:
    session = session_at(chat.lines.path)
    for turn in turns(session, Cursor.parse(chat.state.get("cursor", "")), chat.lines):
        if exposes(turn.calls):
            chat.state["exposed"] = "yes"
        first, chat.count = chat.count, chat.count + len(turn.messages)
        chat.position, chat.state["cursor"] = turn.cursor.position, str(turn.cursor)
        yield [
            Said(
                number,
                message.role,
                message.text,
                turn.started,
                turn.ended,
                session.id,
                turn.provider,
                turn.cwd,
                outside=message.role == "assistant" and "exposed" in chat.state,
            )
            for number, message in enumerate(turn.messages, first)
        ]


SESSIONS = Format("dsh-sessions", "DSH", _find, talk=_talk)
FORMATS = (SESSIONS,)
