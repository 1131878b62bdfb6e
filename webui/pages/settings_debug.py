"""The debug centre and the update."""

from starlette.responses import Response
from starlette.routing import BaseRoute

from webui.core.errors import Refusal
from webui.core.events import Change
from webui.core.masking import mask
from webui.learn import dirt
from webui.pages.page import Page, get, post

_STAINS = 200


def show_status(page: Page) -> Response:
    memory = page.memory
    return page.render(
        "settings/_status.html",
        index=memory.index.status(),
        learning=memory.learning.status(),
        faults=page.store.faults.recent(),
    )


def clear_faults(page: Page) -> Response:
    page.store.faults.clear()
    return page.done()


def scan(page: Page) -> Response:
    return page.render("settings/_dirt.html", scan=dirt.scan(page.store), limit=_STAINS)


def rebuild(page: Page) -> Response:
    page.memory.index.rebuild()
    return page.done(page.t("settings.rebuilt", count=page.memory.index.status().entries))


def show_version(page: Page) -> Response:
    from webui.host import update

    return page.render("settings/_version.html", version=update.installed_version())


def check_update(page: Page) -> Response:
    from webui.host import update

    try:
        return page.render("settings/_update.html", found=update.check(), refusal=None, output=())
    except Refusal as refusal:
        return page.render("settings/_update.html", found=None, refusal=refusal, output=())


def apply_update(page: Page) -> Response:
    from webui.host import update

    output: list[str] = []

    def hear(line: str) -> None:
        output.append(mask(line.rstrip()))
        page.store.changes.publish(Change("update", data={"line": output[-1]}))

    try:
        found, refusal = update.apply(page.store.home, hear), None
    except Refusal as failure:
        found, refusal = None, failure
    return page.render("settings/_update.html", found=found, refusal=refusal, output=output)


routes: list[BaseRoute] = [
    get("/settings/status", show_status),
    post("/settings/faults", clear_faults),
    post("/settings/scan", scan),
    post("/settings/rebuild", rebuild),
    get("/settings/version", show_version),
    post("/settings/check", check_update),
    post("/settings/update", apply_update),
]
