"""The commands that read and write memory, with no server."""

import json
import sys
from importlib.util import find_spec

import click

from webui.cli.console import cwd_option, json_option, opened, print_json, say
from webui.core.errors import Refusal


@click.command()
@click.argument("query", nargs=-1, required=True)
@click.option("--limit", default=8, show_default=True, type=click.IntRange(1))
@click.option("--scope", default="all", show_default=True, type=click.Choice(["project", "all"]))
@cwd_option
@json_option
def search(query: tuple[str, ...], limit: int, scope: str, cwd: str, as_json: bool) -> None:
    """Search memory."""
    from webui.tools import answers
    from webui.tools.definition import checked

    request = checked(answers.SearchRequest, {"cwd": cwd, "query": " ".join(query), "limit": limit, "scope": scope})
    with opened() as memory:
        found = answers.search(memory, request)
    if as_json:
        print_json(found)
        return
    for hit in found["hits"]:
        history = "superseded" if hit["trust"] == "superseded" else ""
        click.secho("  ".join(filter(None, (hit["id"], hit["date"], hit["workspace"], history))), dim=True)
        click.echo("  " + hit["text"].replace("\n", "\n  ").replace("\x1b", ""))
    if not found["hits"]:
        say("server.no_hits", err=True)


@click.command()
@click.argument("message", nargs=-1)
@cwd_option
@json_option
def context(message: tuple[str, ...], cwd: str, as_json: bool) -> None:
    """Print what a new session would be given with MESSAGE."""
    from webui.recall.context import Message
    from webui.tools import answers

    with opened() as memory:
        note = answers.context(memory, Message(cwd=cwd, message=" ".join(message)), preview=True)
    if as_json:
        print_json(note)
    elif note["text"]:
        click.echo(note["text"])
    else:
        say("server.no_note", err=True)


@click.command()
@click.argument("name")
@click.argument("arguments", default="{}", metavar="[JSON]")
@cwd_option
@json_option
def tool(name: str, arguments: str, cwd: str, as_json: bool) -> None:
    """Call a memory tool as a model would. JSON holds its arguments; `-` reads them from standard input."""
    from webui.store.caller import Visit
    from webui.tools.registry import call_tool

    try:
        given = json.loads(sys.stdin.buffer.read() if arguments == "-" else arguments)
    except ValueError as error:
        raise Refusal("server.bad_json", cause=error) from error
    with opened() as memory:
        text = call_tool(memory, name, Visit(cwd=cwd), given)
    if as_json:
        print_json({"text": text})
    else:
        click.echo(text)


@click.command()
@cwd_option
def mcp(cwd: str) -> None:
    """Serve the memory tools to another agent over standard input and output."""
    import asyncio

    if find_spec("mcp") is None:
        raise Refusal("server.no_mcp")
    from webui.api.mcp import serve

    with opened() as memory:
        memory.start()
        asyncio.run(serve(memory, cwd))


COMMANDS = [search, context, tool, mcp]
