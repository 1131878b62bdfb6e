"""The Settings panel."""

from starlette.responses import Response
from starlette.routing import BaseRoute

from webui.pages.page import Page, get


def show(page: Page) -> Response:
    return page.render("base.html", panel="settings")


routes: list[BaseRoute] = [get("/settings", show)]
