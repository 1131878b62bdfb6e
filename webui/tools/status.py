"""The state of memory in a few lines, for the model and for `/memories`."""

from functools import partial

from webui.core.catalogue import Language, translate
from webui.store.caller import Caller
from webui.store.entry import Entry, Trust
from webui.tools.definition import Arguments, tool
from webui.tools.memory import Memory


@tool("memory_status", works_when_off=True)
def status(memory: Memory, caller: Caller, arguments: Arguments) -> str:
    """Show where memory is kept, its size and any faults."""
    return describe(memory, caller, "en")


def _counted(entries: list[Entry]) -> int:
    return sum(not entry.marks.trust.retired and not entry.pointer for entry in entries)


def describe(memory: Memory, caller: Caller, language: Language) -> str:
    store, workspace, say = memory.store, caller.workspace, partial(translate, language)
    rules = list(store.readable([store.layout.user.notes]))
    notes = list(store.readable(file for shelf in workspace.shelves for file in shelf.note_files()))
    state = "project_off" if store.workspaces.is_off(workspace) else "session_off" if caller.off else "on"
    index = memory.index.status()
    lines = [
        say(f"tools.status_{state}", project=workspace.path or workspace.name),
        say(
            "tools.status_counts",
            rules=_counted(rules),
            notes=_counted(notes),
            today=sum(1 for _ in store.readable([workspace.shelf.log(store.today())])),
            held=sum(entry.marks.trust is Trust.HELD for entry in (*rules, *notes)),
        ),
        say("tools.status_folders", user=store.layout.user.folder, project=workspace.shelf.folder),
        say(
            "tools.status_building" if index.building else "tools.status_index",
            entries=index.entries,
            files=index.files,
        ),
        *([index.embeddings.message(language)] if index.embeddings.state != "off" else []),
        *memory.learning.describe(workspace, language),
    ]
    refusals = [*filter(None, [index.fault]), *(refusal for _, refusal in index.unreadable[:5])]
    faults = [refusal.message(language) for refusal in refusals]
    faults += [f"{fault.at:%m-%d %H:%M} {fault.part}: {fault.message}" for fault in store.faults.recent(24)[:3]]
    return "\n".join([*lines, *(say("tools.status_fault", fault=fault) for fault in faults)])
