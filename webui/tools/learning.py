"""The tools for progress, reflection and upkeep, and `/progress`."""

import re

from pydantic import Field

from webui.core.catalogue import translate
from webui.core.errors import Refusal
from webui.core.text import shorten
from webui.learn import material
from webui.learn.asking import language_for
from webui.learn.distilling import Distilled
from webui.learn.progress import Stage, read_ledger, record, stage_title
from webui.store.caller import Caller
from webui.store.entry import PERSON, Draft, Trust
from webui.tools.definition import Arguments, Command, Day, Tool, command, tool
from webui.tools.memory import Memory
from webui.tools.writing import told

_STAGES = {
    Stage.COMPLETED: "done|completed|已?完成",
    Stage.DOING: "doing|进行中",
    Stage.NEXT: "next|todo|下一步|待办",
}


class ProgressArguments(Arguments):
    note: str = ""
    stage: Stage = Stage.DOING
    id: str = Field(default="", description="A line to move.")


class ReflectArguments(Arguments):
    date: Day = Field(description="YYYY-MM-DD")
    text: str = Field(description="Markdown: results, lessons, next steps.")


class ConsolidateArguments(Arguments):
    days: int = Field(default=7, ge=1, le=30)


class MaintainArguments(Arguments):
    days: int = Field(default=30, ge=1, le=36_500)


@tool("memory_progress")
def progress(memory: Memory, caller: Caller, arguments: ProgressArguments) -> str:
    """Add or move a task in this project's progress ledger. With no note or id, show it."""
    store, wanted = memory.store, arguments.id.strip()
    ledger = read_ledger(store, caller.workspace)
    if not arguments.note.strip() and not wanted:
        groups = {stage_title("en", stage): material.shown(entries) for stage, entries in ledger.stages.items()}
        return material.listing(groups) or translate("en", "learn.progress_empty")
    moving = next((entry for entry in material.shown(ledger.entries) if entry.id == wanted), None)
    if wanted and moving is None:
        raise Refusal("learn.progress_unknown", id=shorten(wanted, 40))
    text = arguments.note.strip() or (moving.text if moving else "")
    language = language_for(store.settings.current(), text)
    saved = record(store, caller.workspace, arguments.stage, Draft(text), caller.author, language, moving)
    return told(saved, f"Put under {arguments.stage}")


@tool("memory_reflect")
def reflect(memory: Memory, caller: Caller, arguments: ReflectArguments) -> str:
    """Save a day's reflection in place of any earlier one. One is written by itself, so only when asked."""
    entries = memory.learning.reflections.save(caller.workspace, arguments.date, arguments.text, caller.author)
    held = sum(entry.marks.trust is Trust.HELD for entry in entries)
    return f"Saved the reflection for {arguments.date}." + (f" {held} of its entries wait for review." if held else "")


@tool("memory_consolidate")
def consolidate(memory: Memory, caller: Caller, arguments: ConsolidateArguments) -> str:
    """Draw lasting notes from the last days' logs (at most 30)."""
    result = memory.learning.distilling.consolidate(caller.workspace, arguments.days)
    return _account(result, "read") if result.found else f"There is no log from the last {arguments.days} days."


@tool("memory_maintain")
def maintain(memory: Memory, caller: Caller, arguments: MaintainArguments) -> str:
    """Distil logs older than `days` into notes and archive them, still searchable."""
    result = memory.learning.distilling.maintain(caller.workspace, arguments.days)
    return (
        _account(result, "distilled and archived") if result.found else f"No log is older than {arguments.days} days."
    )


@command("progress")
def show_progress(memory: Memory, caller: Caller, given: str) -> str:
    store, workspace, language = memory.store, caller.workspace, caller.language
    if given:
        if store.workspaces.is_off(workspace):
            raise Refusal("tools.off")
        leads = ((stage, re.match(rf"(?:{names})\s*[:：]", given, re.IGNORECASE)) for stage, names in _STAGES.items())
        stage, text = next(((stage, given[lead.end() :]) for stage, lead in leads if lead), (Stage.DOING, given))
        record(store, workspace, stage, Draft(text), PERSON, language_for(store.settings.current(), text))
    sections = [
        "\n".join([stage_title(language, stage), *(f"- {entry.text}" for entry in entries)])
        for stage, entries in read_ledger(store, workspace).stages.items()
        if entries
    ]
    return "\n\n".join(sections) or translate(language, "learn.progress_empty")


def _account(result: Distilled, verb: str) -> str:
    if not result.done and not result.notes:
        return f"Nothing was moved or added. {result.stopped}"
    rest = f" {result.found - result.done} are left. {result.stopped or ''}" if result.done < result.found else ""
    return f"Daily logs {verb}: {result.done}. Notes added: {result.notes}.{rest}".strip()


TOOLS: list[Tool] = [progress, reflect, consolidate, maintain]
COMMANDS: list[Command] = [show_progress]
