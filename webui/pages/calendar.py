"""The Calendar panel."""

from dataclasses import replace
from typing import Any

from starlette.responses import Response
from starlette.routing import BaseRoute

from webui.calendar.alarms import read_reminder
from webui.calendar.calendar import Edit
from webui.calendar.days import read_day
from webui.calendar.event import Event, Plan, Quadrant
from webui.calendar.grammar import read_quadrant
from webui.calendar.times import read_time
from webui.core.errors import Refusal
from webui.core.masking import MARKER
from webui.core.text import shorten
from webui.pages import calendar_reminders
from webui.pages.calendar_views import month_beside, timeline, weeks_around
from webui.pages.page import Page, get, post
from webui.pages.paging import paged
from webui.store import revising
from webui.store.entry import PERSON

_LISTED = 6
_MOST_LISTED = 600
_TEXTS = ("title", "location", "reminder", "note")


def show(page: Page) -> Response:
    calendar, now = page.memory.calendar, page.store.clock.now()
    sheet, today = calendar.sheet(), now.date()
    wanted = sheet.by_id.get(page.text("entry") or page.text("item"))
    day = page.day() or (wanted and wanted.day) or today
    listed = min(max(page.number("listed", _LISTED), _LISTED), _MOST_LISTED)
    events = sheet.on(day)
    number = events.index(wanted) // 30 + 1 if wanted and wanted.day == day else page.number("page")
    that_day = paged(events, number, 30)
    return page.render(
        "calendar/page.html",
        now=now,
        today=today,
        day=day,
        sheet=sheet,
        weeks=weeks_around(day),
        months=[month_beside(day, step, today) for step in (-1, 1)],
        that_day=that_day,
        slots=timeline(that_day.items),
        agenda=calendar.agenda(limit=listed),
        listed=listed,
        longer=min(listed * 5, _MOST_LISTED),
        wanted=wanted,
        quadrants=list(Quadrant),
    )


def form(page: Page) -> Response:
    event = page.memory.calendar.get(page.text("id")) if page.text("id") else None
    plan = event or Plan(page.day() or page.store.clock.now().date(), "")
    values = {
        **{name: getattr(plan, name) for name in (*_TEXTS, "quadrant")},
        "date": plan.day or "",
        "time": event.unread_time or event.clock if event else page.text("time"),
    }
    return page.render("calendar/_form.html", event=event, values=values, quadrants=list(Quadrant))


def add(page: Page) -> Response:
    edit = page.memory.calendar.add(replace(Plan(None, ""), **_fields(page)), PERSON)
    return _saved(page, edit, "calendar.repeat" if edit.repeat else "calendar.added")


def save(page: Page) -> Response:
    def change(event: Event) -> Plan:
        return replace(event.plan, **_fields(page, event))

    return _saved(page, page.memory.calendar.change(page.text("id"), change, PERSON), "pages.saved")


def tick(page: Page) -> Response:
    edit = page.memory.calendar.complete(page.text("id"), PERSON, done=page.text("done") != "no")
    return _done(page, edit, "calendar.ticked" if edit.event.done else "calendar.reopened")


def delete(page: Page) -> Response:
    return _done(page, page.memory.calendar.remove(page.text("id"), PERSON), "calendar.deleted")


def approve(page: Page) -> Response:
    batch = revising.approve(page.store, page.memory.calendar.get(page.text("id")).entry, None, PERSON)
    return page.done(page.t("calendar.approved"), undo=batch)


def download(page: Page) -> Response:
    from webui.calendar.ics import export

    data = export(page.memory.calendar.sheet().by_id.values(), page.store.clock.now(), page.language)
    headers = {"Content-Disposition": 'attachment; filename="dsh-calendar.ics"'}
    return Response(data, media_type="text/calendar", headers=headers)


def _fields(page: Page, event: Event | None = None) -> dict[str, Any]:
    """In an edit, only what the person changed, so that a change made elsewhere meanwhile is kept."""

    def is_set(name: str) -> bool:
        return event is None or page.text(name) != page.text(f"was_{name}")

    fields: dict[str, Any] = {name: page.text(name) for name in _TEXTS if is_set(name)}
    if is_set("date") and page.text("date"):
        fields["day"] = read_day(page.text("date"), page.store.clock.now().date())
    if is_set("time") or (event and event.unread_time):
        fields["time"], fields["end"] = read_time(page.text("time"))
    if is_set("quadrant"):
        fields["quadrant"] = read_quadrant(page.text("quadrant"))
    try:
        read_reminder(fields.get("reminder", ""))
    except Refusal as refusal:
        raise Refusal("calendar.reminder_refused", **refusal.values) from refusal
    return fields


def _saved(page: Page, edit: Edit, key: str) -> Response:
    message = page.t(key)
    if edit.event.entry.text.count(MARKER) > sum(page.text(name).count(MARKER) for name in _TEXTS):
        message += f" {page.t('calendar.masked')}"
    return page.done(message, undo=_undo(page, edit), go=page.url("calendar", day=edit.event.day))


def _done(page: Page, edit: Edit, key: str) -> Response:
    return page.done(page.t(key, title=shorten(edit.event.title, 60)), undo=_undo(page, edit))


def _undo(page: Page, edit: Edit) -> str:
    return edit.batch if page.store.history.of_batch(edit.batch) else ""


routes: list[BaseRoute] = [
    get("/calendar", show),
    get("/calendar.ics", download),
    get("/calendar/form", form),
    post("/calendar/add", add),
    *calendar_reminders.routes,
    post("/calendar/{id}/save", save),
    post("/calendar/{id}/tick", tick),
    post("/calendar/{id}/delete", delete),
    post("/calendar/{id}/approve", approve),
]
