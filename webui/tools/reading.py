"""The tools that read and search."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Literal

from pydantic import Field

from webui.core.errors import Refusal
from webui.recall.searching import Reach, Search
from webui.recall.wording import item_of, line_of
from webui.store.caller import Caller
from webui.store.contribution import Why
from webui.store.entry import Entry, Layer, MemoryFile, Scope
from webui.store.screen import current, screened
from webui.tools.definition import Arguments, Day, tool
from webui.tools.memory import Memory

PAGE_CHARS = 8000
_ENTRY_CHARS = 4 * PAGE_CHARS
_HIT_CHARS = 300


class ReadArguments(Arguments):
    kind: Literal["log", "reflection", "user", "notes", "calendar", "progress"] | None = None
    date: Day | None = None
    id: str = ""
    offset: int = Field(default=0, ge=0)


class RecallArguments(Arguments):
    query: str = Field(description="Words, a question, or a time such as 'last week'.")
    limit: int = Field(default=8, ge=1)
    scope: Reach = "all"
    kind: Literal["notes", "log", "reflection", "calendar", "transcript", "rule", "decision", "lesson"] | None = None
    since: Day | None = None
    until: Day | None = None


@tool("memory_read")
def read(memory: Memory, caller: Caller, arguments: ReadArguments) -> str:
    """Read a file by kind (and date), or one entry by id."""
    if arguments.id:
        return _read_entry(memory, caller, arguments.id.strip(), arguments.offset)
    if arguments.kind is None:
        raise Refusal("tools.kind_or_id")
    files = _files(memory, caller, arguments)
    entries = [entry for file in files for entry in memory.store.read(file)]
    if arguments.kind == "calendar" and arguments.date:
        entries = [entry for entry in entries if entry.day == arguments.date]
    page, lines, end = _page(entries, arguments.offset)
    day = files[0].day if files else arguments.date
    title = f"{arguments.kind} for {day}" if day else arguments.kind
    if not page:
        return f"Nothing in {title}{' from this offset' if arguments.offset else ''}."
    _note_use(memory, caller, page, [entry for entry in page if len(entry.text) <= _ENTRY_CHARS])
    more = [f"More follows: call again with offset={end}."] if end < len(entries) else []
    return "\n".join([f"# {title}", *lines, *more])


@tool("memory_recall")
def recall(memory: Memory, caller: Caller, arguments: RecallArguments) -> str:
    """Search the memory of all projects, archives and past chats."""
    search = Search(
        arguments.query,
        min(arguments.limit, 50),
        arguments.scope,
        arguments.kind or "",
        arguments.since,
        arguments.until,
    )
    entries = [hit.entry for hit in memory.searcher.search(caller, search)]
    if not entries:
        return "Nothing in memory matches. Other words, or the other language, may find it."
    _note_use(memory, caller, entries, [])
    return _listing(memory, caller, entries, _HIT_CHARS)


def first_page(entries: Sequence[Entry]) -> set[str]:
    return {entry.id for entry in _page(entries, 0)[0]}


def _note_use(memory: Memory, caller: Caller, entries: Sequence[Entry], whole: Sequence[Entry]) -> None:
    """A later correction is sent unasked, so it must not come from another project."""
    shelves = memory.recall.shelves(caller.workspace)
    memory.audit.use(entries)
    memory.audit.show(whole, caller.session)
    memory.audit.follow((entry for entry in entries if entry.file.shelf in shelves), caller.session)


def _read_entry(memory: Memory, caller: Caller, entry_id: str, offset: int) -> str:
    """The offset counts characters here, for a pasted text far longer than any entry that we write."""
    entry, end = memory.searcher.readable(caller, entry_id), offset + _ENTRY_CHARS
    is_long = len(entry.text) > _ENTRY_CHARS
    _note_use(memory, caller, [entry], [] if is_long else [entry])
    part = replace(entry, text=entry.text[offset:end]) if is_long else entry
    more = f"\nMore follows: call again with offset={end}." if end < len(entry.text) else ""
    quote = f"\nThe user had said: {entry.quote!r}" if entry.quote else ""
    return _listing(memory, caller, [part], _ENTRY_CHARS) + more + quote


def _listing(memory: Memory, caller: Caller, entries: Sequence[Entry], chars: int) -> str:
    own = {shelf.name for shelf in caller.workspace.shelves}

    def lines(found: Iterable[Entry], limit: int) -> list[str]:
        return [line_of(item_of(entry, Why.RECALL, *place(entry), chars=limit)) for entry in found]

    def place(entry: Entry) -> list[str]:
        file = entry.file
        if file.scope is Scope.LINKED:
            project = memory.searcher.project_of(entry)
            return [] if project in ("user", caller.workspace.path) or project.startswith("?") else [f"of {project}"]
        what = "user" if file.scope is Scope.USER and file.layer is Layer.NOTES else file.layer
        elsewhere = file.scope is not Scope.USER and file.shelf not in own
        return [
            what,
            "archived" if file.archived else "",
            f"of {memory.searcher.project_of(entry)}" if elsewhere else "",
        ]

    linked = lines(memory.searcher.linked_from(entries), _HIT_CHARS)
    return "\n".join([*lines(entries, chars), *(["Linked from these:", *linked] if linked else [])])


def _files(memory: Memory, caller: Caller, arguments: ReadArguments) -> list[MemoryFile]:
    store, workspace = memory.store, caller.workspace
    match arguments.kind:
        case "user":
            if not store.settings.current().user_memory_enabled:
                raise Refusal("store.user_memory_off")
            return [store.layout.user.notes]
        case "calendar":
            return [store.layout.user.calendar]
        case "notes":
            return [file for shelf in workspace.shelves for file in shelf.note_files()]
        case "progress":
            return [shelf.progress for shelf in workspace.private]
        case "log":
            day = arguments.date or store.today()
            return [
                shelf.log(day, archived=old) for shelf in workspace.shelves if not shelf.loose for old in (True, False)
            ]
        case _:
            days = (file.day for shelf in workspace.private for file in shelf.reflections() if file.day)
            latest = arguments.date or max(days, default=None)
            return [shelf.reflection(latest) for shelf in workspace.private] if latest else []


def _page(entries: Sequence[Entry], offset: int) -> tuple[list[Entry], list[str], int]:
    page: list[Entry] = []
    lines: list[str] = []
    chars, topic, seen = 0, "", set()
    for at in range(offset, len(entries)):
        shown = current(entries[at]) if entries[at].file.layer is Layer.NOTES else screened(entries[at])
        if shown is None or shown.id in seen:
            continue
        line = line_of(item_of(shown, Why.RECALL, "pinned" if shown.marks.pinned else "", chars=_ENTRY_CHARS))
        if page and chars + len(line) > PAGE_CHARS:
            return page, lines, at
        if shown.topic != topic and shown.file.layer is not Layer.NOTES:
            topic = shown.topic
            lines.append(f"## {topic or shown.day or ''}")
        seen.add(shown.id)
        page.append(shown)
        lines.append(line)
        chars += len(line) + 1
    return page, lines, len(entries)
