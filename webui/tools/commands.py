"""`/remember` and `/memories`. A person types these, so they answer in the person's language."""

import re

from webui.core.catalogue import translate
from webui.core.errors import Refusal
from webui.store.caller import Caller
from webui.store.entry import Actor, Author, Draft, Marks, Trust
from webui.store.saving import save_note
from webui.tools.definition import command
from webui.tools.memory import Memory
from webui.tools.status import describe

_SCOPE = re.compile(r"--(user|team)(?:\s+|$)")


@command("remember")
def remember(memory: Memory, caller: Caller, given: str) -> str:
    if memory.store.workspaces.is_off(caller.workspace):
        raise Refusal("tools.off")
    flag = _SCOPE.match(given)
    scope, text = (flag[1], given[flag.end() :]) if flag else ("project", given)
    if not text.strip():
        raise Refusal("tools.remember_what")
    workspace = caller.workspace
    shelf = memory.store.layout.user if scope == "user" else workspace.team if scope == "team" else workspace.shelf
    saved = save_note(memory.store, shelf, Draft(text, Marks(trust=Trust.VERIFIED)), Author(Actor.PERSON))
    reply = translate(
        caller.language, "tools.known" if saved.repeat else f"tools.remembered_{scope}", text=saved.entry.text
    )
    return f"{reply}\n{translate(caller.language, 'tools.masked')}" if saved.masked else reply


@command("memories")
def memories(memory: Memory, caller: Caller, given: str) -> str:
    match given.strip().lower():
        case "" | "status":
            return describe(memory, caller, caller.language)
        case "off" | "on" as word:
            if not caller.session:
                raise Refusal("tools.no_session")
            memory.store.withheld.switch(caller.session, on=word == "on")
            if word == "on" and memory.store.workspaces.is_off(caller.workspace):
                return translate(caller.language, "tools.status_project_off", project=caller.workspace.name)
            return translate(caller.language, f"tools.switched_{word}")
        case "rescan":
            return memory.learning.rescan(caller)
        case "reset":
            return memory.learning.reset(caller)
        case _:
            raise Refusal("tools.memories_usage")
