"""The Logs panel."""

from datetime import timedelta
from itertools import groupby

from starlette.responses import Response
from starlette.routing import BaseRoute

from webui.pages import entries, logs_days
from webui.pages.page import Page, get, post
from webui.pages.paging import paged_around
from webui.store.entry import PERSON, Draft, Layer, new_id
from webui.store.saving import save

# The narrowest panel shows about twice as many weeks, so the chosen day is always on the map.
_AHEAD = timedelta(weeks=10)


def show(page: Page) -> Response:
    start = page.day()
    screen = logs_days.screen(page.store, page.workspace, start)
    days = []
    for day in screen.days:
        shown = paged_around(day.lines, page, size=logs_days.LINES)
        topics = [(topic, list(lines)) for topic, lines in groupby(shown.items, lambda entry: entry.topic)]
        days.append((day, shown, topics))
    return page.render("logs/page.html", screen=screen, days=days, start=start, today=page.store.today())


def show_activity(page: Page) -> Response:
    today, chosen = page.store.today(), page.day()
    counts = page.memory.index.counts([shelf.name for shelf in page.workspace.private], Layer.LOG)
    weeks = logs_days.weeks(counts, min(today, chosen + _AHEAD) if chosen else today)
    return page.render("logs/_activity.html", weeks=weeks, chosen=chosen, days=len(counts), lines=sum(counts.values()))


def add(page: Page) -> Response:
    store, batch = page.store, new_id()
    day = page.day("on") or store.today()
    draft = Draft(page.text("text"), topic=page.text("topic"))
    saved = save(store, page.workspace.shelf.log(day), [draft], PERSON, batch)[0]
    go = page.back(day=None if day == store.today() else day, entry=saved.entry.id, page=None, edit=None)
    return entries.report(page, saved, batch, go)


routes: list[BaseRoute] = [get("/logs", show), get("/logs/activity", show_activity), post("/logs/add", add)]
