"""Claude Code: its instructions, its memory folders and its sessions."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from webui.connect.chat import Chat, Event, without
from webui.connect.jsonl import Lines, Record, parse, part, string, texts
from webui.connect.markdown import instructions, typed_memory, with_imports
from webui.connect.places import Places
from webui.connect.sources import Format, Found

TOOL = "Claude Code"
# A longer slug is cut here and gains a hash that differs between runtimes.
_SLUG_CHARS = 200
_HEAD_LINES = 200
_INJECTED = ("system-reminder", "ide_opened_file", "ide_selection")
_NOT_TYPED = (
    "<command-",
    "<local-command-",
    "<bash-",
    "<session-start-hook>",
    "<task-notification>",
    "<teammate-message",
    "<tick>",
    "<goal>",
    "[Request interrupted by user",
)


def first_cwd(path: Path) -> str | None:
    records = map(parse, islice(Lines(path), _HEAD_LINES))
    return next(filter(None, (string(record.get("cwd")) for record in records)), None)


def cwds_in(places: Places, folder: Path) -> Iterator[str]:
    return filter(None, (places.cwd(path, first_cwd) for path in places.files(folder, ".jsonl")))


def sessions_under(places: Places, root: Path) -> Iterator[Found]:
    """Subagents' sessions lie deeper, and are left out."""
    for folder in places.folders(root / "projects"):
        yield from places.by_head(places.files(folder, ".jsonl"), first_cwd)


def _root(places: Places) -> Path:
    return places.root("CLAUDE_CONFIG_DIR", places.home.user / ".claude")


def _slug(path: str) -> str:
    # JavaScript replaces each half of a surrogate pair.
    halves = re.sub("[\U00010000-\U0010ffff]", "--", unicodedata.normalize("NFC", path))
    return re.sub(r"[^A-Za-z0-9]", "-", halves)[:_SLUG_CHARS]


def _find_instructions(places: Places) -> Iterator[Found]:
    root = _root(places)
    rules = list(places.under(root / "rules", ".md", deep=True))
    paths = with_imports([*places.named(root, "CLAUDE.md"), *(rule.path for rule in rules)], places.home.user)
    return (Found(path, folder=root / "rules") for path in paths)


def _find_memory(places: Places) -> Iterator[Found]:
    root = _root(places)
    if moved := string(places.settings(root / "settings.json").get("autoMemoryDirectory")):
        yield from places.under(root / places.home.expand(moved), ".md")

    def opened() -> Iterator[str]:
        # Claude Code deletes old transcripts, but goes on listing their projects here.
        yield from part(
            places.settings(places.root("CLAUDE_CONFIG_DIR", places.home.user) / ".claude.json"), "projects"
        )

    for folder in places.folders(root / "projects"):
        if paths := list(places.files(folder / "memory", ".md")):
            owner = places.slug_owner(folder, folder.name[:_SLUG_CHARS], _slug, cwds_in(places, folder), opened())
            yield from (Found(path, owner, folder / "memory") for path in paths)


def _talk(chat: Chat) -> Iterator[Sequence[Event]]:
    for record in chat.records():
        skipped = any(map(record.get, ("isMeta", "isSidechain", "teamName", "isCompactSummary", "isApiErrorMessage")))
        yield _events(chat, record) if record.get("type") in ("user", "assistant") and not skipped else ()


def _events(chat: Chat, record: Record) -> list[Event]:
    content = part(record, "message").get("content")
    if not (blocks := texts(content)):
        return []
    if record["type"] == "assistant":
        return chat.say("assistant", "\n".join(blocks), record.get("timestamp"))
    if isinstance(content, list) and any(part(block).get("type") == "tool_result" for block in content):
        return []
    events: list[Event] = []
    # A second prompt under one parent was typed after a rewind, and the first one's branch is abandoned.
    if parent := string(record.get("parentUuid")):
        events = chat.rewind(chat.anchors.get(parent))
        chat.anchor(parent)
    typed = (without(block, *_INJECTED) for block in blocks)
    text = "\n".join(block for block in typed if not block.startswith(_NOT_TYPED))
    return events + chat.say("user", text, record.get("timestamp"))


FORMATS = (
    Format("claude-global", TOOL, _find_instructions, instructions),
    Format("claude-memory", TOOL, _find_memory, typed_memory, importable=True),
    Format("claude-sessions", TOOL, lambda places: sessions_under(places, _root(places)), talk=_talk),
)
