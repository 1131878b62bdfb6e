"""Codex: its instructions, the one store of memory that it keeps for all projects, and its rollouts."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from webui.connect.chat import Chat, Event, without
from webui.connect.jsonl import Lines, Record, parse, part, string, texts
from webui.connect.markdown import bare_fields, day_of, front_matter, instructions, pieces, whole
from webui.connect.places import Places
from webui.connect.sources import Format, Found, Memo
from webui.core.errors import StorageFault

TOOL = "Codex"
_GROUP = re.compile(r"^(?=# Task Group:)", re.MULTILINE)
_APPLIES = re.compile(r"^applies_to:[ \t]*(?:cwd=)?([^;\n]*)", re.MULTILINE)
_GROUP_FIELD = re.compile(r"^(?:scope|applies_to):.*", re.MULTILINE)
_CITATION = re.compile(r"\s*(?:\[Task \d+\]\s?)+$")
_BOOKKEEPING = ("rollout_summary_files", "keywords")
_REQUEST = "## My request for Codex:"
_INJECTED = (
    "<environment_context>",
    "<user_instructions>",
    "<permissions",
    "# AGENTS.md instructions",
    "<turn_aborted>",
    "<recommended_plugins>",
)
_ROLES = {"user_message": "user", "agent_message": "assistant", "UserMessage": "user", "AgentMessage": "assistant"}


def _root(places: Places) -> Path:
    return places.root("CODEX_HOME", places.home.user / ".codex")


def _find_instructions(places: Places) -> Iterator[Found]:
    return map(Found, islice(places.named(_root(places), "AGENTS.override.md", "AGENTS.md"), 1))


def _find_memory(places: Places) -> Iterator[Found]:
    folder = _root(places) / "memories"
    yield from map(Found, places.named(folder, "memory_summary.md"))
    for path in places.named(folder, "MEMORY.md"):
        try:
            scopes = dict.fromkeys(scope for scope, _ in _groups(path))
        except StorageFault as fault:
            places.faults[path] = fault
            continue
        for scope in scopes:
            cwd = str(places.home.expand(scope)) if scope.startswith("~") else scope
            yield Found(path, places.owner(f"{path} ({scope})" if scope else str(path), [cwd]), part=scope)
    summaries = folder / "rollout_summaries"
    yield from places.by_head(places.files(summaries, ".md"), lambda path: _summary(path)[0].get("cwd", ""), summaries)


def _groups(path: Path) -> Iterator[tuple[str, str]]:
    """What each block applies to, and its text at its own line numbers."""
    above = 0
    for block in _GROUP.split(front_matter(path)[1]):
        if block.strip():
            scope = match[1].strip(" `\"'") if (match := _APPLIES.search(block)) else ""
            yield scope, "\n" * above + _GROUP_FIELD.sub("", block)
        above += block.count("\n")


def _summary(path: Path) -> tuple[dict[str, str], str]:
    header, _, body = front_matter(path)[1].partition("\n\n")
    return bare_fields(header), body


def _read_memory(path: Path) -> Iterator[Memo]:
    if path.parent.name == "rollout_summaries":
        found, body = _summary(path)
        yield from whole(body, path, Memo("", day=day_of(found.get("updated_at"))))
    elif path.name == "MEMORY.md":
        for scope, block in _groups(path):
            title = block.lstrip().partition("\n")[0].removeprefix("# Task Group:").strip("# ")
            for memo in pieces(block, path):
                if memo.topic not in _BOOKKEEPING:
                    yield replace(memo, text=_CITATION.sub("", memo.text), topic=title, part=scope)
    else:
        # The last section only lists what the other files hold, for every project.
        body = front_matter(path)[1].partition("## What's in Memory")[0]
        yield from pieces(re.sub(r"\Av\d+[ \t]*(?=\n)", "", body), path)


def _head(path: Path) -> str | None:
    first = parse(next(iter(Lines(path)), b""))
    meta = part(first, "payload")
    is_subagent = meta.get("parent_thread_id") or meta.get("agent_role") or "subagent" in part(meta, "source")
    return None if is_subagent or not first else string(meta.get("cwd"))


def _find_sessions(places: Places) -> Iterator[Found]:
    for folder in (_root(places) / "sessions", _root(places) / "archived_sessions"):
        paths = dict.fromkeys(places.files(folder, ".jsonl", ".jsonl.zst", depth=3))
        # While a rollout is being compressed it is there twice.
        single = (path for path in paths if path.suffix != ".zst" or path.with_suffix("") not in paths)
        yield from places.by_head(single, _head, folder)


def _talk(chat: Chat) -> Iterator[Sequence[Event]]:
    for record in chat.records():
        payload = part(record, "payload") or record
        if record.get("type") == "event_msg":
            yield _event(chat, payload, record.get("timestamp"))
        elif payload.get("type") == "message" and not chat.state and payload.get("role") in ("user", "assistant"):
            blocks = [block for block in texts(payload.get("content")) if not block.lstrip().startswith(_INJECTED)]
            yield _say(chat, payload["role"], "\n".join(blocks), record.get("timestamp"))
        else:
            yield ()


def _event(chat: Chat, payload: Record, at: object) -> list[Event]:
    if payload.get("type") == "thread_rolled_back" and isinstance(turns := payload.get("num_turns"), int):
        return chat.rewind(min(list(chat.anchors.values())[-turns:], default=None)) if turns > 0 else []
    item = part(payload, "item") if payload.get("type") == "item_completed" else payload
    if not (role := _ROLES.get(string(item.get("type")))):
        return []
    # Response items repeat the events with context added. They stand only until the file proves to have events.
    repeated = [] if chat.state else chat.rewind(0)
    chat.state["events"] = "yes"
    text = "\n".join(texts(item.get("message") or item.get("content")))
    return repeated + _say(chat, role, "" if text.lstrip().startswith(_INJECTED) else text, at)


def _say(chat: Chat, role: str, text: str, at: object) -> list[Event]:
    if role == "assistant":
        return chat.say(role, without(text, "oai-mem-citation"), at)
    if text:
        chat.anchor(str(chat.count))
    return chat.say(role, text.rpartition(_REQUEST)[2], at)


FORMATS = (
    Format("codex-global", TOOL, _find_instructions, instructions),
    Format("codex-memory", TOOL, _find_memory, _read_memory),
    Format("codex-sessions", TOOL, _find_sessions, talk=_talk),
)
