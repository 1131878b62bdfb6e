"""The linking tools."""

from webui.tools.definition import Command, Tool

TOOLS: list[Tool] = []
COMMANDS: list[Command] = []
