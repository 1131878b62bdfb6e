"""The reminders that wait for the user, as static/host.js shows them in DSH's page and in standalone panels."""

from datetime import date
from urllib.parse import urlencode

from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute

from webui.calendar.sheet import Reminder
from webui.core.masking import mask
from webui.core.text import shorten
from webui.pages.page import Page, get, post

SNOOZE_MINUTES = 10
_SHOWN = 3


def waiting(page: Page) -> Response:
    """Each has an `id`, a `title`, a `detail`, and `actions` that map labels to addresses below `/memory/`."""
    reminders = page.memory.calendar.waiting()
    toasts = [_toast(page, reminder) for reminder in reminders[:_SHOWN]]
    if rest := len(reminders) - len(toasts):
        actions = {page.t("calendar.ring_dismiss_all"): _silencing(reminders)}
        toasts.append({"id": "more", "title": page.t("calendar.ring_more", count=rest), "actions": actions})
    return JSONResponse(toasts)


def silence(page: Page) -> Response:
    page.memory.calendar.silence(page.texts("key")[:100], SNOOZE_MINUTES if page.text("snooze") else None)
    return Response(status_code=204)


def _toast(page: Page, reminder: Reminder) -> dict[str, object]:
    event = reminder.event
    late = page.t("calendar.overdue") if event.is_overdue(page.store.clock.now()) else ""
    when = f"{_day(page, reminder.day)} {event.clock}".strip()
    return {
        "id": reminder.key,
        # A notification shows on a locked screen.
        "title": page.t("calendar.ring", title=shorten(mask(event.title), 120)),
        "detail": " · ".join(filter(None, (late, when, shorten(mask(event.location), 60)))),
        "actions": {
            page.t("calendar.ring_done"): f"calendar/{event.id}/tick",
            page.t("calendar.ring_snooze"): f"{_silencing([reminder])}&snooze=yes",
            page.t("calendar.ring_dismiss"): _silencing([reminder]),
        },
    }


def _silencing(reminders: list[Reminder]) -> str:
    return f"calendar/silence?{urlencode([('key', reminder.key) for reminder in reminders])}"


def _day(page: Page, day: date) -> str:
    return page.html("calendar/_day.html", day=day, today=page.store.clock.now().date()).strip()


routes: list[BaseRoute] = [get("/calendar/reminders", waiting), post("/calendar/silence", silence)]
