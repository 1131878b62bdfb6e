"""The tools that save and forget."""

import re
from typing import Literal

from pydantic import Field

from webui.core.errors import Refusal
from webui.recall.areas import area_named
from webui.store import exposure, revising, rewriting
from webui.store.caller import Caller
from webui.store.entry import Draft, Entry, Kind, Layer, Marks, Scope, Trust
from webui.store.saving import Saved, save, save_note
from webui.store.screen import screened
from webui.store.shelf import Shelf
from webui.tools.definition import Arguments, Day, Words, tool
from webui.tools.memory import Memory
from webui.tools.reading import first_page

# What holds for other projects or people too is replaced only in its own scope.
_WIDER = (Scope.USER, Scope.TEAM)


class LogArguments(Arguments):
    note: str = Field(description="What was done, briefly.")
    date: Day | None = Field(default=None, description="YYYY-MM-DD")
    keys: Words = Field(default_factory=list)


class RuleArguments(Arguments):
    content: str
    action: Literal["append", "replace"] = Field(default="append", description="replace rewrites the whole file.")
    replaces: str = Field(default="", description="Id of the entry it updates.")
    keys: Words = Field(default_factory=list, description="Search words, zh and en.")
    quote: str = Field(default="", description="The user's exact words.")


class NoteArguments(RuleArguments):
    kind: Kind | None = None
    area: str = Field(default="", description="Sub-folder that it applies to.")
    scope: Literal["project", "team"] = Field(default="project", description="team is committed to git; only if asked.")


class ForgetArguments(Arguments):
    id: str


@tool("memory_log")
def log_work(memory: Memory, caller: Caller, arguments: LogArguments) -> str:
    """Add a line to this project's daily log."""
    file = caller.workspace.shelf.log(arguments.date or memory.store.today())
    draft = Draft(arguments.note, Marks(keys=tuple(arguments.keys)))
    [saved] = save(memory.store, file, [draft], caller.author)
    memory.audit.follow([saved.entry], caller.session)
    return told(saved, f"Logged for {file.day}")


@tool("memory_note")
def note_project(memory: Memory, caller: Caller, arguments: NoteArguments) -> str:
    """Save one lasting fact about this project."""
    shelf = caller.workspace.team if arguments.scope == "team" else caller.workspace.shelf
    return _note(memory, caller, shelf, arguments, Marks(kind=arguments.kind, area=area_named(caller, arguments.area)))


@tool("memory_user")
def note_user(memory: Memory, caller: Caller, arguments: RuleArguments) -> str:
    """Save one rule or preference that holds in every project."""
    return _note(memory, caller, memory.store.layout.user, arguments, Marks())


@tool("memory_forget")
def forget(memory: Memory, caller: Caller, arguments: ForgetArguments) -> str:
    """Remove one wrong or unwanted entry."""
    entry = _own_entry(memory, caller, arguments.id)
    revising.forget(memory.store, [entry], caller.author)
    memory.audit.unfollow([entry.id], caller.session)
    return f"Forgot {entry.id}. The user can restore it in the Memory panel."


def _note(memory: Memory, caller: Caller, shelf: Shelf, arguments: RuleArguments, marks: Marks) -> str:
    store = memory.store
    if arguments.action == "replace" and not arguments.replaces:
        return _rewrite(memory, caller, shelf, arguments.content)
    text = re.sub(r"\A\s*[-*] (?=.*\s*\Z)", "", arguments.content)
    marks = Marks(kind=marks.kind, area=marks.area, keys=tuple(arguments.keys))
    draft = Draft(text, marks, _evidence(memory, caller, text, arguments.quote))
    place = {Scope.USER: "user memory", Scope.TEAM: "the team's notes"}.get(shelf.scope, "the project's notes")
    if arguments.replaces:
        old = _own_entry(memory, caller, arguments.replaces)
        if old.file.scope in _WIDER and old.file.layer is Layer.NOTES and old.file.scope is not shelf.scope:
            raise Refusal(f"tools.replaces_{old.file.scope}", id=old.id)
        saved = revising.supersede(store, old, shelf, draft, caller.author)
        if not saved.entry.marks.trust.retired and saved.entry.id != old.id:
            place += f", in place of {old.id},"
            memory.audit.unfollow([old.id], caller.session)
    else:
        saved = save_note(store, shelf, draft, caller.author)
    if saved.repeat and draft.quote:
        memory.audit.use([saved.entry])
    memory.audit.show([saved.entry], caller.session)
    memory.audit.follow([saved.entry], caller.session)
    return told(saved, f"Saved to {place}")


def _rewrite(memory: Memory, caller: Caller, shelf: Shelf, text: str) -> str:
    if shelf.loose:
        raise Refusal("tools.no_team_replace")
    store = memory.store
    if shelf.scope is Scope.USER and not store.settings.current().user_memory_enabled:
        raise Refusal("store.user_memory_off")
    others = (file for other in caller.workspace.shelves if other != shelf for file in other.note_files())
    beside = [] if shelf.scope is Scope.USER else list(store.readable(others))
    was_shown = memory.audit.was_shown(caller.session)
    # A caller with no session leaves no trace of what it read, and is taken to have read the first page.
    page = set() if caller.session else first_page(store.read(shelf.notes))
    done = rewriting.rewrite(store, shelf.notes, text, caller.author, lambda e: e.id in page or was_shown(e), beside)
    memory.audit.unfollow(done.archived, caller.session)
    kept = f" {done.kept} left out of your text were kept: pinned, verified or not shown to you." if done.kept else ""
    return f"Rewritten: {done.added} added, {len(done.archived)} moved to the archive as history.{kept}"


def _evidence(memory: Memory, caller: Caller, text: str, quote: str) -> str:
    """The quote, if the user did say it. Where outside text is in play, their words must also bear the note out."""
    if caller.subagent or not (quote or caller.exposed):
        return ""
    said = memory.store.exposure.source_of(caller.session, quote)
    return (quote or said) if said and (not caller.exposed or exposure.vouches(said, text)) else ""


def _own_entry(memory: Memory, caller: Caller, entry_id: str) -> Entry:
    shelves = memory.recall.shelves(caller.workspace)
    memory.recall.freshness.notice(caller.workspace)
    entry = memory.lookup.get(entry_id.strip(), shelves)
    if entry.file.shelf not in shelves and entry.file.layer is not Layer.CALENDAR:
        raise Refusal("tools.other_project", id=entry.id)
    if screened(entry) is None:
        raise Refusal("tools.withheld", id=entry.id)
    return entry


def told(saved: Saved, done: str) -> str:
    entry = saved.entry
    reply = f"Already saved as {entry.id}; nothing added." if saved.repeat else f"{done} as {entry.id}."
    if saved.masked:
        reply += " A secret in it was masked as [secret] and not stored."
    if entry.marks.trust is Trust.HELD:
        reply += " It is held for review, and counts only once the user approves it in the Memory panel."
    elif entry.marks.trust is Trust.DISPUTED:
        reply += " The user has disputed it, so it does not count."
    elif entry.hidden:
        reply += " It stands under a credentials heading, so no model will see it."
    return reply
