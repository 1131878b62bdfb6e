"""The Reflections panel."""

from starlette.responses import Response
from starlette.routing import BaseRoute

from webui.pages.page import Page, get


def show(page: Page) -> Response:
    return page.render("base.html", panel="reflections")


routes: list[BaseRoute] = [get("/reflections", show)]
