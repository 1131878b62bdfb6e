"""The Overview panel."""

from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute

from webui.learn.insight.tally import tally
from webui.learn.progress import read_ledger
from webui.pages.overview_map import draw
from webui.pages.page import Page, get, post
from webui.store.entry import PERSON

_SESSION_NOTES = 30


def show(page: Page) -> Response:
    memory, workspace, insight = page.memory, page.workspace, page.memory.learning.insight
    # A live refresh is a script's fetch, and says nothing of whether anyone is there.
    if page.request.headers.get("sec-fetch-mode", "navigate") == "navigate":
        insight.presence.note()
    insight.presence.read_in(page.language)
    day = insight.day(workspace, page.language)
    if day.greeting.absence and not day.greeting.absence.seen:
        insight.presence.see()
    return page.render(
        "overview/page.html",
        now=page.store.clock.now(),
        today=page.store.today(),
        day=day,
        can_write=insight.can_write(workspace),
        tally=tally(page.store, insight.digests, workspace),
        agenda=memory.calendar.agenda(days=7, limit=4),
        ledger=read_ledger(page.store, workspace),
        learning=memory.learning.status(workspace),
        given=memory.audit.of_session(page.session, _SESSION_NOTES) if page.session else [],
    )


def show_map(page: Page) -> Response:
    insight = page.memory.learning.insight
    atlas, job = insight.atlas(page.workspace, page.language)
    drawing = draw(atlas, page.t("pages.no_project"))
    can_write = insight.can_write(page.workspace)
    return page.render("overview/_map.html", atlas=atlas, job=job, drawing=drawing, can_write=can_write)


def refresh(page: Page) -> Response:
    page.memory.learning.insight.refresh(page.workspace, page.language, page.text("part"))
    return page.done()


def complete(page: Page) -> Response:
    edit = page.memory.calendar.complete(page.text("id"), PERSON)
    return page.done(page.t("overview.completed"), undo=edit.batch)


def note_presence(page: Page) -> Response:
    presence = page.memory.learning.insight.presence
    presence.note()
    return JSONResponse({"mark": presence.marks_sidebar()})


routes: list[BaseRoute] = [
    get("/", show),
    get("/overview/map", show_map),
    post("/overview/refresh", refresh),
    post("/overview/complete", complete),
    post("/overview/presence", note_presence),
]
