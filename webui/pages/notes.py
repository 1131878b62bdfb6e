"""The Notes panel: notes and rules, the progress ledger, the review queue, the health board and the briefing."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from starlette.responses import Response
from starlette.routing import BaseRoute

from webui.learn import health, progress
from webui.pages import entries, notes_file, notes_project, notes_restore, references
from webui.pages.notes_list import TRUSTS, Filter, Notes, notes_in
from webui.pages.page import Page, get, post
from webui.pages.paging import paged, paged_around
from webui.recall.context import Message, Note
from webui.store import guard
from webui.store.entry import PERSON, Draft, Entry, Kind, Marks, Trust, new_id
from webui.store.saving import save_note

VIEWS = ("notes", "progress", "review", "health", "restore", "briefing")
_FINDINGS = ("conflicts", "duplicates", "broken_links", "stale", "held", "unverified")
_MOST_AT_ONCE = 2000


def show(page: Page) -> Response:
    view = "progress" if page.text("scope") == "progress" else page.choice("show", *VIEWS)
    waiting = _waiting(page)
    views: dict[str, Callable[[Page], dict[str, Any]]] = {
        "notes": _list,
        "progress": _progress,
        "review": lambda page: _review(page, waiting),
        "health": _health,
        "restore": notes_restore.values,
        "briefing": lambda page: {"note": _briefing(page)},
    }
    return page.render(f"notes/{view}.html", view=view, waiting=len(waiting), **views[view](page))


def show_gauge(page: Page) -> Response:
    return page.render("notes/_gauge.html", note=_briefing(page))


def add(page: Page) -> Response:
    batch, shelf = new_id(), entries.shelf_for(page, page.text("scope"))
    draft = Draft(page.text("text"), Marks(kind=entries.kind_in(page)))
    saved = save_note(page.store, shelf, draft, PERSON, batch)
    # The new note must be in sight, whatever the filters and the page were.
    unfiltered = {} if _filter(page).admits(saved.entry) else dict.fromkeys(("scope", "kind", "trust", "area", "q"))
    return entries.report(page, saved, batch, page.back(entry=saved.entry.id, page=None, edit=None, **unfiltered))


def add_step(page: Page) -> Response:
    batch, stage = new_id(), progress.Stage(page.choice("stage", *progress.Stage))
    draft = Draft(page.text("text"))
    saved = progress.record(page.store, page.workspace, stage, draft, PERSON, page.language, batch=batch)
    return entries.report(page, saved, batch, page.back(entry=saved.entry.id, edit=None))


def confirm(page: Page) -> Response:
    """Asks before an action on several entries, or one that cannot be undone."""
    wanted = _filter(page)
    chosen = _notes(page, wanted).matching(wanted) if page.text("every") else entries.chosen(page)
    left = max(0, len(chosen) - _MOST_AT_ONCE)
    return page.render("notes/_confirm.html", action=entries.action_in(page), entries=chosen[:_MOST_AT_ONCE], left=left)


def _filter(page: Page) -> Filter:
    """From the address alone: the forms on the page have fields of the same names."""
    scope, kind, trust, area, text = (page.query.get(name, "") for name in ("scope", "kind", "trust", "area", "q"))
    return Filter(
        scope if scope in ("user", "project", "team") else "",
        kind if kind in (*Kind, "none") else "",
        trust if trust in TRUSTS else "",
        area,
        text[:200],
    )


def _notes(page: Page, wanted: Filter) -> Notes:
    shelves = references.shelves(page)
    found = [file for shelf in shelves for file in shelf.note_files()]
    found += [shelf.archive for shelf in shelves if wanted.needs_archive and not shelf.loose]
    return notes_in(page.store, found)


def _list(page: Page) -> dict[str, Any]:
    wanted = _filter(page)
    notes = _notes(page, wanted)
    return {
        "notes": notes,
        "filter": wanted,
        "filtered": replace(wanted, scope="") != Filter(),
        "shown": paged_around(notes.matching(wanted), page),
        "kinds": tuple(Kind),
        "trusts": TRUSTS[1:],
    }


def _progress(page: Page) -> dict[str, Any]:
    ledger = notes_in(page.store, [shelf.progress for shelf in page.workspace.private])
    lines = sorted(ledger.entries, key=lambda entry: entry.line)
    stages = {}
    for stage in (progress.Stage.DOING, progress.Stage.NEXT, progress.Stage.COMPLETED):
        here = [entry for entry in lines if progress.stage_of(entry) is stage]
        stages[stage] = paged_around(here[::-1] if stage is progress.Stage.COMPLETED else here, page, stage)
    return {"stages": stages, "unreadable": ledger.unreadable}


def _waiting(page: Page) -> Sequence[Entry]:
    held, lines = Filter(trust=Trust.HELD), health.recent_lines(page.store, references.shelves(page))
    return [*_notes(page, held).matching(held), *(entry for entry in lines if entry.marks.trust is Trust.HELD)]


def _review(page: Page, waiting: Sequence[Entry]) -> dict[str, Any]:
    return {"shown": paged_around(waiting, page), "reason": _reason, "earlier": partial(entries.replaced_by, page)}


def _reason(entry: Entry) -> str:
    if any(map(guard.steers, (entry.text, entry.topic, entry.quote, entry.marks.area))):
        return "notes.held_steers"
    if entry.marks.outside:
        return "notes.held_outside"
    return "notes.held_replaces" if entry.marks.replaces else "notes.held_automatic"


def _health(page: Page) -> dict[str, Any]:
    memory = page.memory
    report = health.examine(page.store, memory.lookup, memory.audit, references.shelves(page))
    findings: dict[str, Sequence[Any]] = {name: getattr(report, name) for name in _FINDINGS}
    part = page.choice("part", next((name for name, found in findings.items() if found), "conflicts"), *_FINDINGS)
    shown = paged(findings[part], page.number("page"), 15)
    return {"report": report, "findings": findings, "part": part, "shown": shown}


def _briefing(page: Page) -> Note:
    """What a new session would get, so the session beside the panel plays no part."""
    caller = page.memory.caller(visit := Message(cwd=page.cwd))
    return page.memory.recall.note(caller, visit, preview=True)


routes: list[BaseRoute] = [
    get("/notes", show),
    get("/notes/gauge", show_gauge),
    post("/notes/add", add),
    post("/notes/step", add_step),
    post("/notes/confirm", confirm),
    *entries.routes,
    *notes_file.routes,
    *notes_project.routes,
    *notes_restore.routes,
]
