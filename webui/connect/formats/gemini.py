"""Gemini CLI: its instructions, each project's memory and its chats."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from webui.connect.chat import Chat, Event, Unsaid, without
from webui.connect.jsonl import Record, parse, part, string, texts
from webui.connect.markdown import instructions, text_of, typed_memory, with_imports
from webui.connect.places import Places
from webui.connect.sources import Format, Found
from webui.core.errors import StorageFault

TOOL = "Gemini CLI"
_ROLES = {"user": "user", "gemini": "assistant"}
_ATTACHED = "--- Content from referenced files ---"


def _root(places: Places) -> Path:
    return places.root("GEMINI_CLI_HOME", places.home.user) / ".gemini"


def _find_instructions(places: Places) -> Iterator[Found]:
    return map(Found, with_imports(places.named(_root(places), "GEMINI.md"), places.home.user))


def _in_projects(places: Places, inner: str, *endings: str) -> Iterator[Found]:
    root = _root(places)
    listed = part(places.settings(root / "projects.json"), "projects")
    for folder in places.folders(root / "tmp"):
        if paths := list(places.files(folder / inner, *endings)):
            cwds = [path for path, name in listed.items() if name == folder.name]
            with suppress(StorageFault):
                cwds = text_of(folder / ".project_root").strip().splitlines() or cwds
            owner = places.owner(str(folder), cwds) if cwds else places.slug_owner(folder, folder.name, _hashed)
            yield from (Found(path, owner, folder / inner) for path in paths)


def _hashed(path: str) -> str:
    """How earlier versions named a project's folder."""
    return hashlib.sha256(path.encode(errors="replace")).hexdigest()


def _talk(chat: Chat) -> Iterator[Sequence[Event]]:
    path = chat.lines.path
    if path.suffix == ".json":
        # Earlier versions write the whole chat again with each message.
        if not (record := parse(text_of(path).encode())):
            raise StorageFault("connect.not_a_session", path=path)
        yield _events(chat, record)
    else:
        yield from (_events(chat, record) for record in chat.records())


def _events(chat: Chat, record: Record) -> list[Event]:
    if record.get("kind") == "subagent":
        chat.state["subagent"] = "yes"
    if chat.state:
        return []
    if "$rewindTo" in record:
        return chat.rewind(chat.anchors.get(string(record["$rewindTo"])))
    if isinstance(messages := (part(record, "$set") or record).get("messages"), list):
        return chat.rewind(0) + [event for message in messages for event in _message(chat, part(message))]
    return _message(chat, record)


def _message(chat: Chat, record: Record) -> list[Event]:
    if not (name := string(record.get("id"))):
        return []
    role = _ROLES.get(string(record.get("type")), "")
    text = "".join(texts(record.get("content"))) if role else ""
    text = without(text.partition(_ATTACHED)[0], "session_context") if role == "user" else text
    if name not in chat.anchors:
        chat.anchor(name)
    # Each message has a number even when it is empty, since a later record with its id takes its place.
    count, chat.count = chat.count, chat.anchors[name]
    replaced: list[Event] = [Unsaid(chat.count, chat.count)] if chat.count < count else []
    events = replaced + chat.say(role, text, record.get("timestamp"))
    chat.count = count if replaced else count + 1
    return events


FORMATS = (
    Format("gemini-global", TOOL, _find_instructions, instructions),
    Format("gemini-memory", TOOL, lambda places: _in_projects(places, "memory", ".md"), typed_memory),
    Format("gemini-sessions", TOOL, lambda places: _in_projects(places, "chats", ".jsonl", ".json"), talk=_talk),
)
