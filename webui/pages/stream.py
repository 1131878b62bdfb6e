"""What changed, as server-sent events. A browser holds one stream and shares it between its tabs."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import suppress

from starlette.requests import Request
from starlette.responses import Response

from webui.core.events import Change, Changes

# One save makes several changes, and a bulk action thousands.
_GATHER_SECONDS = 0.01


async def events(request: Request) -> Response:
    from sse_starlette import EventSourceResponse

    return EventSourceResponse(_news(request.app.state.memory.store.changes), ping=60)


async def _news(changes: Changes) -> AsyncIterator[dict[str, str]]:
    loop, arrived = asyncio.get_running_loop(), asyncio.Event()
    waiting: dict[str, None] = {}

    def keep(change: Change) -> None:
        waiting[json.dumps({"topic": change.topic, "shelf": change.shelf, "data": dict(change.data)})] = None
        arrived.set()

    def hear(change: Change) -> None:
        # The loop closes before the parts that publish do.
        with suppress(RuntimeError):
            loop.call_soon_threadsafe(keep, change)

    leave = changes.subscribe(hear)
    try:
        yield {"data": "[]"}
        while await arrived.wait():
            await asyncio.sleep(_GATHER_SECONDS)
            batch = ",".join(waiting)
            waiting.clear()
            arrived.clear()
            yield {"data": f"[{batch}]"}
    finally:
        leave()
