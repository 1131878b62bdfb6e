"""A search and a note as JSON, the same over HTTP and on the command line."""

from typing import Any, Literal

from pydantic import Field

from webui.recall.context import Message
from webui.recall.searching import Search
from webui.store.caller import Visit
from webui.tools.memory import Memory


class SearchRequest(Visit):
    query: str
    limit: int = Field(default=8, ge=1)
    scope: Literal["project", "all"] = "all"


def search(memory: Memory, request: SearchRequest) -> dict[str, Any]:
    caller = memory.caller(request)
    hits = memory.searcher.search(caller, Search(request.query, request.limit, request.scope))
    return {
        "hits": [
            {
                "id": entry.id,
                "text": entry.text,
                "date": entry.day and entry.day.isoformat(),
                "workspace": memory.searcher.project_of(entry, caller.workspace),
                "path": str(entry.file.path),
                "line": entry.line,
                "scope": entry.file.scope,
                "trust": entry.marks.trust,
            }
            for entry in (hit.entry for hit in hits)
        ]
    }


def context(memory: Memory, request: Message, *, preview: bool = False) -> dict[str, Any]:
    note = memory.recall.note(memory.caller(request), request, preview=preview)
    entries = [{"id": item.id, "text": item.text, "why": item.why} for item in note.items]
    return {"id": note.id, "text": note.text, "entries": entries}
