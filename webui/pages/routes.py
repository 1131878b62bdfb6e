"""Every page's routes, under `/memory`."""

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import BaseRoute

from webui.core.errors import Refusal

routes: list[BaseRoute] = []


def show_refusal(request: Request, refusal: Refusal) -> Response:
    """Also called for a request with no token, so it shows nothing from memory."""
    return PlainTextResponse(str(refusal), refusal.status)
