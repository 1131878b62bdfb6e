"""The web app, wired together."""

import mimetypes

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from webui.api import routes as api
from webui.api.guard import Guard
from webui.core.assets import STATIC
from webui.core.errors import Refusal
from webui.pages import routes as pages
from webui.tools.memory import Memory


class Failure(Refusal):
    status = 500


def create_app(memory: Memory, token: str) -> Starlette:
    # Windows takes these from its registry, where a script is often plain text, which no browser then runs.
    for kind, suffix in (("text/javascript", ".js"), ("text/css", ".css"), ("image/svg+xml", ".svg")):
        mimetypes.add_type(kind, suffix)

    def refuse(request: Request, refusal: Exception) -> Response:
        assert isinstance(refusal, Refusal)
        if not _is_api(request):
            return pages.show_refusal(request, refusal)
        # A person reads a command's reply, and a model or a program the others.
        given = getattr(request.state, "given", None)
        is_command = isinstance(given, api.CommandRequest)
        language = memory.store.settings.lenient().language(given.lang or "") if given and is_command else "en"
        return JSONResponse({"error": refusal.message(language)}, refusal.status)

    def fail(request: Request, error: Exception) -> Response:
        memory.store.faults.report("server", f"{request.scope['path']}: {error!r}")
        return refuse(request, Failure("server.failed"))

    app = Starlette(
        routes=[
            Mount("/memory/api", routes=api.routes),
            Mount("/memory/static", StaticFiles(directory=STATIC)),
            Mount("/memory", routes=pages.routes),
            Route("/", lambda request: RedirectResponse("/memory/")),
        ],
        middleware=[Middleware(Guard, token=token, refuse=refuse)],
        exception_handlers={Refusal: refuse, HTTPException: _miss, Exception: fail},
    )
    app.state.memory = memory
    return app


def _miss(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    if _is_api(request):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    return PlainTextResponse(error.detail, error.status_code, error.headers)


def _is_api(request: Request) -> bool:
    return str(request.scope["path"]).startswith("/memory/api/")
