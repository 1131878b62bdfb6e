"""Every page's routes, under `/memory`."""

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import BaseRoute

from webui.api.guard import Forbidden, Unauthorised
from webui.core.errors import Refusal
from webui.pages import calendar, connect, frame, logs, notes, overview, reflections, search, settings
from webui.pages.page import Page

routes: list[BaseRoute] = [
    route
    for module in (frame, overview, logs, notes, reflections, connect, calendar, search, settings)
    for route in module.routes
]


def show_refusal(request: Request, refusal: Refusal) -> Response:
    """Also called for a request with no token, which is shown nothing from memory."""
    page = Page(request)
    message = refusal.message(page.language)
    if isinstance(refusal, Unauthorised | Forbidden) or request.method != "GET" or "hx-request" in request.headers:
        return PlainTextResponse(message, refusal.status)
    return page.render("refused.html", status=refusal.status, message=message)
