import asyncio
import os
import sys
from concurrent.futures import ThreadPoolExecutor

from mcp import Client, StdioServerParameters

from tests.support.home import CWD


def test_another_agent_is_briefed_and_shares_the_memory(home):
    home.save("Deploys go through port 8443.")
    server = StdioServerParameters(
        command=sys.executable, args=["-m", "webui", "mcp", "--cwd", CWD], env=dict(os.environ)
    )

    async def visit():
        async with Client(server) as client:
            saved = await client.call_tool("memory_note", {"content": "退款按单号去重。"})
            return (
                client.instructions,
                (await client.list_tools()).tools,
                saved,
                await client.call_tool("memory_log", {}),
            )

    # Playwright keeps an event loop of its own running in the main thread.
    with ThreadPoolExecutor(1) as pool:
        instructions, tools, saved, refused = pool.submit(asyncio.run, visit()).result()
    assert "Deploys go through port 8443." in instructions
    assert [(tool.name, tool.input_schema) for tool in tools] == [
        (tool["name"], tool["parameters"]) for tool in home.post("manifest")["tools"]
    ]
    assert not saved.is_error
    assert "退款按单号去重。" in home.context()
    assert refused.is_error
    assert "note: Field required" in refused.content[0].text
