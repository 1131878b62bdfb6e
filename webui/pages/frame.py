"""What every panel shares: the project switcher, undo, and the link to an entry's place."""

from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from webui.pages import projects, stream
from webui.pages.page import Page, get, post
from webui.store import revising
from webui.store.entry import PERSON, Layer, Scope, Trust

PANELS = ("", "logs", "notes", "reflections", "connect", "calendar", "search", "settings")


def list_projects(page: Page) -> Response:
    tree = projects.tree(page.store, page.project)
    return page.render("_projects.html", tree=tree, panel=page.choice("panel", *PANELS))


def undo(page: Page) -> Response:
    revising.undo(page.store, page.text("batch"), PERSON)
    return page.done(page.t("pages.undone"))


def open_entry(page: Page) -> Response:
    entry = page.memory.lookup.find(page.text("id"), [shelf.name for shelf in page.workspace.shelves])
    if entry is None:
        return page.redirect(page.url("search/entry", id=page.text("id")))
    file, where = entry.file, {}
    if file.scope in (Scope.PROJECT, Scope.TEAM) and file.shelf not in (shelf.name for shelf in page.workspace.shelves):
        label = page.store.workspaces.label(file.shelf)
        where["cwd"] = f"memory:{label}" if label == file.shelf else label
    if file.scope is Scope.LINKED or file.layer is Layer.HANDOFF:
        address = page.url("search/entry", id=entry.id, **where)
    elif file.layer is Layer.PROGRESS:
        address = page.url("notes", show="progress", entry=entry.id, **where)
    elif file.layer is Layer.NOTES:
        trust = "superseded" if entry.marks.trust is Trust.SUPERSEDED else "archived" if file.archived else None
        address = page.url("notes", trust=trust, entry=entry.id, **where)
    else:
        panel = {Layer.LOG: "logs", Layer.REFLECTION: "reflections", Layer.CALENDAR: "calendar"}[file.layer]
        address = page.url(panel, day=file.day or entry.day, entry=entry.id, **where)
    return page.redirect(f"{address}#e-{entry.id}")


routes: list[BaseRoute] = [
    Route("/events", stream.events),
    get("/projects", list_projects),
    get("/open", open_entry),
    post("/undo/{batch}", undo),
]
