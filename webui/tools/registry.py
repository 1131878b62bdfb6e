"""Every tool and slash command, by name."""

from collections.abc import Mapping
from typing import Any

from webui.core.catalogue import Language, translate
from webui.core.errors import NotFound
from webui.core.prompts import prompt
from webui.core.text import shorten
from webui.store.caller import Visit
from webui.tools import calendar, commands, connect, learning, reading, status, writing
from webui.tools.memory import Memory

_OWN = (writing.log_work, writing.note_project, writing.note_user, writing.forget, reading.read, reading.recall)
TOOLS = {tool.name: tool for tool in (*_OWN, status.status, *learning.TOOLS, *connect.TOOLS, *calendar.TOOLS)}
COMMANDS = {command.name: command for command in (commands.remember, commands.memories, *learning.COMMANDS)}


def call_tool(memory: Memory, name: str, visit: Visit, arguments: Mapping[str, Any]) -> str:
    if name not in TOOLS:
        raise NotFound("tools.unknown", name=shorten(name, 40), known=", ".join(TOOLS))
    return TOOLS[name](memory, memory.caller(visit), arguments)


def run_command(memory: Memory, name: str, visit: Visit, given: str) -> str:
    if name not in COMMANDS:
        raise NotFound("tools.unknown", name=shorten(name, 40), known=", ".join(COMMANDS))
    return COMMANDS[name].function(memory, memory.caller(visit), given.strip())


def manifest(language: Language) -> dict[str, Any]:
    """What a host registers. The section and the tools never change, so the provider's cache holds."""
    return {
        "section": prompt("section"),
        "tools": [
            {"name": tool.name, "description": tool.description, "parameters": tool.parameters}
            for tool in TOOLS.values()
        ],
        "commands": [
            {
                "name": name,
                "description": translate(language, f"tools.command_{name}"),
                "hint": translate(language, f"tools.command_{name}_hint"),
            }
            for name in COMMANDS
        ],
    }
