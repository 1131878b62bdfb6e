"""The same tools over the Model Context Protocol, for Claude Code, Codex and other agents."""

import uuid
from importlib.metadata import version

from anyio import to_thread
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from webui.core.errors import Refusal
from webui.recall.context import Message
from webui.store.caller import Visit
from webui.tools import registry
from webui.tools.memory import Memory


async def serve(memory: Memory, cwd: str) -> None:
    # No DSH session was held with a provider of this name, so DSH's transcripts stay out of another agent's model.
    visit = Visit(cwd=cwd, session=f"mcp-{uuid.uuid4()}", provider="mcp")
    manifest = registry.manifest("en")
    briefing = memory.recall.note(memory.caller(visit), Message()).text

    async def list_tools(context: object, request: object) -> types.ListToolsResult:
        return types.ListToolsResult(
            tools=[
                types.Tool(name=tool["name"], description=tool["description"], input_schema=tool["parameters"])
                for tool in manifest["tools"]
            ]
        )

    async def call_tool(context: object, request: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            text = await to_thread.run_sync(registry.call_tool, memory, request.name, visit, request.arguments or {})
        except Refusal as refusal:
            return types.CallToolResult(content=[types.TextContent(text=str(refusal))], is_error=True)
        return types.CallToolResult(content=[types.TextContent(text=text)])

    server: Server[object] = Server(
        "dsh-auto-memory",
        version=version("dsh-auto-memory"),
        instructions=f"{manifest['section']}\n\n{briefing}".strip(),
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())
