"""The tool that lists, links and unlinks other tools' memory."""

from collections.abc import Sequence
from typing import Literal

from webui.connect import listing
from webui.connect.formats import FORMATS, dsh
from webui.connect.linking import format_named, is_here
from webui.connect.listing import Row
from webui.connect.sources import Format
from webui.core.catalogue import translate
from webui.core.errors import NotFound, Refusal
from webui.store.caller import Caller
from webui.store.workspaces import Workspace
from webui.tools.definition import Arguments, Command, Tool, tool
from webui.tools.memory import Memory


class ExternalArguments(Arguments):
    action: Literal["list", "import", "link", "unlink"]
    source: str = ""
    target: Literal["project", "user"] = "project"


@tool("memory_external")
def external(memory: Memory, caller: Caller, arguments: ExternalArguments) -> str:
    """List other AI tools' memory. When the user asks, link (= import) a source by id to make it searchable."""
    if arguments.action == "list":
        return _describe(memory, caller.workspace)
    if caller.exposed:
        raise Refusal("connect.exposed")
    kind, linking, workspace = format_named(arguments.source.strip()), memory.connect.linking, caller.workspace
    to_user = arguments.target == "user"
    found = [source for source in linking.sources(workspace, [kind]) if source.files]
    here = [source for source in found if is_here(source, workspace)]
    if arguments.action == "unlink":
        was_linked = linking.unlink(workspace, found if to_user else here, everywhere=[kind] if to_user else ())
        return f"Unlinked {kind.id}. Its files are untouched." if was_linked else f"{kind.id} was not linked."
    if kind is dsh.SESSIONS and memory.connect.links.is_allowed(kind.id):
        return f"{kind.id} needs no link: memory_recall searches it already."
    if to_user:
        linked = linking.link_everywhere(workspace, [kind])
    else:
        linking.link(workspace, linked := here)
    if not linked:
        is_unclear = any(workspace.path in source.candidates for source in found)
        raise NotFound("connect.unplaced" if is_unclear else "connect.nothing_found", source=kind.id)
    count = len({each.path for source in linked for each in source.files})
    scope = "every project" if to_user else "this project"
    return f"Linked {kind.id} for {scope} ({_files(count)}, nothing copied). memory_recall searches it."


def rows(memory: Memory, workspace: Workspace, formats: Sequence[Format] = tuple(FORMATS.values())) -> list[Row]:
    # The index takes in a new link first, so that its faults are known.
    memory.connect.shelves(workspace)
    unreadable = {file.path: refusal for file, refusal in memory.index.status().unreadable}
    return listing.rows(memory.connect, workspace, formats, unreadable)


def _describe(memory: Memory, workspace: Workspace) -> str:
    """Names and sizes only: no text of a source reaches a model before it is linked."""
    lines: list[str] = []
    elsewhere: dict[str, None] = {}
    for row in rows(memory, workspace):
        source = row.source
        if source.faults:
            lines += [f"- {source.format.id}: {fault}" for fault in source.faults[:3]]
        elif row.here:
            about, state = (
                translate("en", f"connect.{key}") for key in (f"about_{source.format.id}", f"state_{row.state}")
            )
            whose = "this project's" if source.project else "the user's"
            day = f", {row.modified:%Y-%m-%d}" if row.modified else ""
            indexing = f", {row.unread:,} bytes still to index" if row.unread else ""
            lines.append(f"- {source.format.id}: {about}, {whose} ({_files(row.count)}{day}{indexing}). {state}.")
            lines += [f"  {trouble}" for trouble in row.troubles[:3]]
        elif row.state is listing.State.UNLINKED:
            elsewhere[source.format.id] = None
    if elsewhere:
        lines.append(f"Found for other or unknown projects; target=user links them: {', '.join(elsewhere)}.")
    return "\n".join(lines) or "No other tool's memory was found on this machine."


def _files(count: int) -> str:
    return translate("en", "connect.files", count=count)


TOOLS: list[Tool] = [external]
COMMANDS: list[Command] = []
