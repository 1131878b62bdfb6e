"""The Search panel."""

from starlette.responses import Response
from starlette.routing import BaseRoute

from webui.pages.page import Page, get


def show(page: Page) -> Response:
    return page.render("base.html", panel="search")


routes: list[BaseRoute] = [get("/search", show)]
