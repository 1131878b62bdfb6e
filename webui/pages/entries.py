"""What a person does to entries, one or many, in Notes and in Logs."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from types import MappingProxyType
from typing import Any

from starlette.responses import Response
from starlette.routing import BaseRoute

from webui.core.errors import NotFound, Refusal
from webui.core.masking import MARKER
from webui.learn import progress
from webui.pages import references
from webui.pages.page import Page, get, post
from webui.recall.lookup import links_in
from webui.store import gate, revising
from webui.store.entry import PERSON, Draft, Entry, Kind, Layer, Scope, Trust, new_id
from webui.store.saving import Saved
from webui.store.shelf import Shelf
from webui.tools.erasing import erase

# Each returns the batch that undoes it.
Action = Callable[[Page, Sequence[Entry]], str]


def shelf_for(page: Page, scope: str) -> Shelf:
    if scope == Scope.USER:
        return page.store.layout.user
    return page.workspace.team if scope == Scope.TEAM else page.workspace.shelf


def kind_in(page: Page) -> Kind | None:
    return Kind(name) if (name := page.choice("kind", "", *Kind)) else None


def report(page: Page, saved: Saved, batch: str, go: str = "") -> Response:
    """Ends the adding of an entry."""
    if saved.repeat:
        return page.done(page.t("notes.repeat"), go=go)
    return page.done(page.t("notes.masked" if saved.masked else "pages.saved"), undo=batch, go=go)


def replaced_by(page: Page, entry: Entry) -> Entry | None:
    """The entry that this one takes the place of."""
    near = [shelf.name for shelf in references.shelves(page)]
    return page.memory.lookup.find(entry.marks.replaces, near) if entry.marks.replaces else None


def _mark(page: Page, entries: Sequence[Entry], **marks: Any) -> str:
    return revising.mark(page.store, entries, PERSON, **marks)


def _verify(page: Page, entries: Sequence[Entry]) -> str:
    batch = _mark(page, entries, trust=Trust.VERIFIED, replaced_by="")
    for entry in entries:
        if entry.marks.trust is Trust.HELD and entry.marks.replaces:
            revising.approve(page.store, entry, replaced_by(page, entry), PERSON, batch)
    return batch


def _tag(page: Page, entries: Sequence[Entry]) -> str:
    if not (tags := _tags(page)):
        raise Refusal("notes.no_tags")

    def tagged(now: Entry) -> Draft:
        return replace(Draft.of(now), marks=replace(now.marks, tags=(*now.marks.tags, *tags)))

    return revising.revise(page.store, entries, PERSON, tagged)


def _move(page: Page, entries: Sequence[Entry], scope: Scope) -> str:
    return revising.move(page.store, entries, shelf_for(page, scope), PERSON)


def _stage(page: Page, entries: Sequence[Entry], stage: progress.Stage) -> str:
    batch = new_id()
    for entry in entries:
        if entry.file.layer is Layer.PROGRESS:
            progress.record(page.store, page.workspace, stage, Draft.of(entry), PERSON, page.language, entry, batch)
    return batch


def _keep(page: Page, entries: Sequence[Entry]) -> str:
    other = references.entry_at(page, page.text("other"))
    return _mark(page, [other], trust=Trust.SUPERSEDED, replaced_by=entries[0].id, pinned=False)


def _erase(page: Page, entries: Sequence[Entry]) -> str:
    erase(page.memory, entries)
    return ""


ACTIONS: Mapping[str, Action] = MappingProxyType(
    {
        "pin": partial(_mark, pinned=True),
        "unpin": partial(_mark, pinned=False),
        "verify": _verify,
        "unverify": partial(_mark, trust=Trust.CANDIDATE),
        "reinstate": partial(_mark, trust=Trust.CANDIDATE, replaced_by=""),
        "dispute": partial(_mark, trust=Trust.DISPUTED, pinned=False),
        "tag": _tag,
        "area": lambda page, entries: _mark(page, entries, area=page.text("area")),
        "keep": _keep,
        "forget": lambda page, entries: revising.forget(page.store, entries, PERSON),
        "erase": _erase,
        **{f"to_{scope}": partial(_move, scope=scope) for scope in (Scope.USER, Scope.PROJECT, Scope.TEAM)},
        **{f"to_{stage}": partial(_stage, stage=stage) for stage in progress.Stage},
    }
)


def action_in(page: Page) -> str:
    if (name := page.text("do")) not in ACTIONS:
        raise Refusal("notes.no_action")
    return name


def chosen(page: Page) -> list[Entry]:
    if not (entries := [references.entry_at(page, reference) for reference in dict.fromkeys(page.texts("entry"))]):
        raise Refusal("notes.none_chosen")
    return entries


def act(page: Page) -> Response:
    name, entries = action_in(page), chosen(page)
    batch = ACTIONS[name](page, entries)
    said = page.t(f"notes.did_{name}")
    if len(entries) > 1:
        said = page.t("notes.did_many", said=said, count=len(entries))
    return _end(page, said, batch)


def edit(page: Page) -> Response:
    reference, text = page.text("over") or page.text("entry"), page.text("text")
    entry = references.present(page, reference)
    if references.of_entry(entry) != reference:
        return page.render("entries/_clash.html", status=409, entry=entry)
    marks = entry.marks
    if entry.file.layer is Layer.NOTES:
        marks = replace(marks, kind=kind_in(page), area=page.text("area"), tags=_tags(page))
    draft = gate.admit(replace(Draft.of(entry), text=text, marks=marks), entry.text)
    batch = revising.revise(page.store, [entry], PERSON, lambda now: draft) if draft != Draft.of(entry) else ""
    is_masked = draft.text.count(MARKER) > text.count(MARKER)
    return _end(
        page,
        page.t("notes.masked" if is_masked else "pages.saved"),
        batch,
        f"{page.back(edit=None, entry=entry.id)}#e-{entry.id}",
    )


def show_details(page: Page) -> Response:
    entry = references.present(page, page.text("entry"))
    return page.render(
        "entries/_details.html",
        entry=entry,
        links={name: page.memory.lookup.follow(name, entry) for name in links_in(entry.text)[:10]},
        steps=page.store.history.of_entry(entry.id, 20),
        usage=page.memory.audit.usage([entry.id]).get(entry.id),
    )


def bring_back(page: Page) -> Response:
    entry, number = references.entry_at(page, page.text("entry")), page.text("step")
    steps = page.store.history.of_entry(entry.id)
    if (earlier := next((step.before for step in steps if str(step.number) == number), None)) is None:
        raise NotFound("store.nothing_to_undo")
    return _end(page, page.t("pages.saved"), revising.reword(page.store, entry, earlier.text, PERSON))


def _end(page: Page, message: str, batch: str, go: str = "") -> Response:
    """A change that changed nothing has no undo."""
    return page.done(message, undo=batch if batch and page.store.history.of_batch(batch) else "", go=go)


def _tags(page: Page) -> tuple[str, ...]:
    return tuple(filter(None, (tag.strip().removeprefix("#") for tag in re.split(r"[,，、]", page.text("tags")))))


routes: list[BaseRoute] = [
    post("/entries/act", act),
    post("/entries/edit", edit),
    post("/entries/version", bring_back),
    get("/entries/details", show_details),
]
