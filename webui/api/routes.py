"""The JSON routes under `/memory/api/`."""

from collections.abc import Callable
from typing import Any, TypeVar

from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from webui.learn.learning import Turn
from webui.recall.context import Message
from webui.store.caller import Visit
from webui.tools import answers, registry
from webui.tools.definition import checked
from webui.tools.memory import Memory

M = TypeVar("M", bound=BaseModel)


class ToolRequest(Visit):
    arguments: dict[str, Any] = Field(default_factory=dict)


class CommandRequest(Visit):
    input: str = ""


class FaultReport(BaseModel):
    message: str


def _tool(memory: Memory, request: ToolRequest, name: str) -> dict[str, Any]:
    return {"text": registry.call_tool(memory, name, request, request.arguments)}


def _command(memory: Memory, request: CommandRequest, name: str) -> dict[str, Any]:
    return {"text": registry.run_command(memory, name, request, request.input)}


def _manifest(memory: Memory, request: Visit) -> dict[str, Any]:
    return registry.manifest(memory.store.settings.lenient().language(request.lang or ""))


def _turn(memory: Memory, request: Turn) -> dict[str, Any]:
    memory.learning.take_turn(memory.caller(request), request)
    return {}


def _fault(memory: Memory, request: FaultReport) -> dict[str, Any]:
    memory.store.faults.report("bridge", request.message)
    return {}


def _route(path: str, model: type[M], answer: Callable[..., dict[str, Any]]) -> Route:
    def respond(request: Request, body: bytes) -> Response:
        request.state.given = given = checked(model, body or b"{}")
        return JSONResponse(answer(request.app.state.memory, given, **request.path_params))

    async def endpoint(request: Request) -> Response:
        return await run_in_threadpool(respond, request, await request.body())

    return Route(path, endpoint, methods=["POST"])


routes = [
    _route("/context", Message, answers.context),
    _route("/search", answers.SearchRequest, answers.search),
    _route("/tools/{name}", ToolRequest, _tool),
    _route("/commands/{name}", CommandRequest, _command),
    _route("/turn", Turn, _turn),
    _route("/manifest", Visit, _manifest),
    _route("/fault", FaultReport, _fault),
]
