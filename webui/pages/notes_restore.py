"""Bringing back what an outside save removed, or what was forgotten."""

from typing import Any

from starlette.responses import Response
from starlette.routing import BaseRoute

from webui.core.errors import NotFound
from webui.pages import references
from webui.pages.page import Page, post
from webui.pages.paging import paged
from webui.store import recovery, revising
from webui.store.entry import PERSON, Actor, Layer
from webui.store.history import Step
from webui.tools.erasing import erase

_STEPS_SEARCHED = 3000


def offers(page: Page) -> list[recovery.Offer]:
    return recovery.offers(page.store, references.shelves(page))


def values(page: Page) -> dict[str, Any]:
    return {
        "offers": paged(offers(page), page.number("lost")),
        "forgotten": paged(_forgotten(page), page.number("page")),
    }


def settle_offers(page: Page) -> Response:
    action, wanted = page.choice("do", "restore", "dismiss", "erase"), page.text("id")
    if not (chosen := [offer for offer in offers(page) if wanted in ("all", offer.entry.id)]):
        raise NotFound("notes.gone")
    if action == "restore":
        return page.done(page.t("notes.restored", count=len(chosen)), undo=recovery.accept(page.store, chosen, PERSON))
    if action == "erase":
        erase(page.memory, [offer.entry for offer in chosen])
    recovery.dismiss(page.store, chosen)
    return page.done(page.t(f"notes.did_{action}"))


def settle_forgotten(page: Page) -> Response:
    if not (chosen := [step.entry for step in _forgotten(page) if step.entry.id == page.text("id")]):
        raise NotFound("notes.gone")
    if page.text("do") == "erase":
        erase(page.memory, chosen)
        return page.done(page.t("notes.did_erase"))
    return page.done(page.t("notes.restored", count=1), undo=revising.restore(page.store, chosen, PERSON))


def _forgotten(page: Page) -> list[Step]:
    """Removals that were the last thing to happen to an entry. A move also adds it somewhere, in the same batch."""
    names = [shelf.name for shelf in references.shelves(page)]
    layers = (Layer.NOTES, Layer.PROGRESS, Layer.LOG, Layer.CALENDAR)
    steps = page.store.history.recent(names, layers, limit=_STEPS_SEARCHED)
    added = {(step.batch, step.entry.id) for step in steps if step.after}
    latest = {step.entry.id: step for step in reversed(steps)}
    return [
        step
        for step in steps
        if latest[step.entry.id] is step
        and (step.batch, step.entry.id) not in added
        and step.author.actor is not Actor.OUTSIDE
    ]


routes: list[BaseRoute] = [post("/notes/lost", settle_offers), post("/notes/forgotten", settle_forgotten)]
