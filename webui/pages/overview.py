"""The Overview panel."""

from starlette.responses import Response
from starlette.routing import BaseRoute

from webui.pages.page import Page, get


def show(page: Page) -> Response:
    return page.render("base.html", panel="overview")


routes: list[BaseRoute] = [get("/", show)]
