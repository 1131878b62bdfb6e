"""The project as a whole: switching its memory off, and giving it the folder that it had before a move."""

from starlette.responses import Response
from starlette.routing import BaseRoute

from webui.pages import notes_restore
from webui.pages.page import Page, get, post
from webui.store.project_root import identity
from webui.store.workspaces import Workspace


def show_alerts(page: Page) -> Response:
    is_new = next(page.workspace.shelf.files(), None) is None
    lost = len(notes_restore.offers(page))
    return page.render("notes/_alerts.html", lost=lost, orphans=_orphans(page) if is_new else [])


def switch(page: Page) -> Response:
    on = page.text("to") == "on"
    page.store.workspaces.switch(page.workspace, on=on)
    return page.done(page.t("notes.switched_on" if on else "notes.switched_off"))


def show_orphans(page: Page) -> Response:
    workspace = page.workspace
    owner = page.store.workspaces.path_of(workspace.shelf.name)
    is_linked = identity(owner) != identity(workspace.path) and len(workspace.private) > 1
    linked = (owner or workspace.shelf.name) if is_linked else ""
    return page.render("notes/_relink.html", orphans=_orphans(page), sizes=page.memory.index.sizes(), linked=linked)


def relink(page: Page) -> Response:
    page.store.workspaces.relink(page.workspace, key := page.text("key"))
    return page.done(page.t("notes.relinked" if key else "notes.unlinked"))


def _orphans(page: Page) -> list[Workspace]:
    if not page.workspace.path or page.store.layout.shared:
        return []
    own = {shelf.name for shelf in page.workspace.private}
    found = [orphan for orphan in page.store.workspaces.orphans() if orphan.shelf.name not in own]
    return sorted(found, key=lambda orphan: orphan.name != page.workspace.name)


routes: list[BaseRoute] = [
    get("/notes/alerts", show_alerts),
    post("/notes/switch", switch),
    get("/notes/relink", show_orphans),
    post("/notes/relink", relink),
]
