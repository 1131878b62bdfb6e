"""The Reflections panel."""

import heapq
import re
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import groupby, islice
from typing import Any

from starlette.responses import Response
from starlette.routing import BaseRoute

from webui.core.errors import Conflict, NotFound, Refusal, StorageFault
from webui.learn.reflection import is_digest
from webui.pages.page import Page, get, post
from webui.store import revising
from webui.store.entry import PERSON, Entry, MemoryFile
from webui.store.marks import COMMENT
from webui.store.rewriting import revision_of, save_text
from webui.store.store import Loaded

_DAYS = 10
_TRAILING_MARKS = re.compile(rf"(?<=\S) {COMMENT.pattern}$")


@dataclass(frozen=True, slots=True)
class Day:
    """`opening` is the reflection's first point, and empty for a day that has only a log."""

    day: date
    opening: str


def show(page: Page) -> Response:
    number = max(page.number("page"), 1)
    days = list(islice(_days(page), (number - 1) * _DAYS, number * _DAYS + 1))
    listed = [Day(each, _opening(page, each)) for each in days[:_DAYS]]
    latest = next((each.day for each in listed if each.opening), days[0] if days else None)
    try:
        day, bad_day = page.day() or latest, None
    except Refusal as refusal:
        # A year is no date until its fourth digit is typed, and the field must outlast that.
        day, bad_day = latest, refusal
    return page.render(
        "reflections/page.html",
        day=day,
        bad_day=bad_day,
        days=listed,
        number=number,
        has_older=len(days) > _DAYS,
        **(_reflection(page, day) if day else {}),
    )


def save(page: Page) -> Response:
    file = _chosen_file(page)
    loaded = page.store.load(file)
    if not page.text("text").strip():
        raise Refusal("store.empty")
    try:
        revision = page.text("over") or page.text("revision")
        batch = save_text(page.store, file, _with_marks(loaded, page.text("text")), revision, PERSON)
    except Conflict:
        now = page.store.load(file)
        return page.render("reflections/_conflict.html", status=409, text=_plain(now), revision=revision_of(now.text))
    undo = batch if page.store.history.of_batch(batch) else ""
    return page.done(page.t("pages.saved"), undo=undo, go=page.url("reflections", day=file.day))


def generate(page: Page) -> Response:
    day = _chosen_day(page)
    page.memory.learning.reflections.generate(page.workspace, day, page.language)
    return page.done(go=page.url("reflections", day=day))


def delete(page: Page) -> Response:
    file = _chosen_file(page)
    batch = save_text(page.store, file, "", page.text("revision"), PERSON)
    return page.done(page.t("reflections.deleted"), undo=batch, go=page.url("reflections", day=file.day))


def approve(page: Page) -> Response:
    if (entry := page.store.load(_chosen_file(page)).by_id.get(page.text("id"))) is None:
        raise NotFound("store.no_entry", id=page.text("id")[:40])
    return page.done(page.t("reflections.approved"), undo=revising.approve(page.store, entry, None, PERSON))


def _reflection(page: Page, day: date) -> dict[str, Any]:
    workspace, written, faults = page.workspace, [], []
    for shelf in workspace.private:
        try:
            written.append(page.store.load(shelf.reflection(day)))
        except StorageFault as fault:
            faults.append(fault)
    edited = next((each for each in written if each.file.shelf == page.text("edit")), None)
    logs = (shelf.log(day, archived=archived) for shelf in workspace.private for archived in (False, True))
    return {
        "written": [(each, revision_of(each.text), is_digest(each.entries)) for each in written if each.entries],
        "sections": _sections,
        "faults": faults,
        "edited": edited,
        "text": _plain(edited) if edited else "",
        "revision": revision_of(edited.text) if edited else "",
        "logged": sum(1 for _ in page.store.readable(logs)),
        "job": page.memory.learning.reflections.state(workspace, day),
    }


def _sections(entries: Sequence[Entry]) -> list[list[Entry]]:
    return [list(section) for _, section in groupby(entries, lambda entry: entry.topic)]


def _days(page: Page) -> Iterator[date]:
    """Every day with a reflection or a log, newest first."""
    shelves = page.workspace.private
    listings = [each for shelf in shelves for each in (shelf.reflections(), shelf.logs(), shelf.logs(archived=True))]
    days = heapq.merge(*((file.day for file in listing if file.day) for listing in listings), reverse=True)
    return (day for day, _ in groupby(days))


def _opening(page: Page, day: date) -> str:
    entries = page.store.readable(shelf.reflection(day) for shelf in page.workspace.private)
    return next((entry.text for entry in entries if not entry.hidden), "")


def _chosen_day(page: Page) -> date:
    if (day := page.day()) is None:
        raise Refusal("pages.bad_day", day="")
    return day


def _chosen_file(page: Page) -> MemoryFile:
    shelves = {shelf.name: shelf for shelf in page.workspace.private}
    return shelves.get(page.text("shelf"), page.workspace.shelf).reflection(_chosen_day(page))


def _plain_lines(loaded: Loaded) -> list[str]:
    """The editor leaves our comments out, except where dropping one would release an entry or strand its quote."""
    lines = list(loaded.parsed.lines)
    for block in loaded.parsed.blocks:
        if block.comment >= 0 and not (block.entry.marks.trust.retired or block.entry.quote):
            lines[block.comment] = _TRAILING_MARKS.sub("", lines[block.comment])
    return lines


def _plain(loaded: Loaded) -> str:
    return "\n".join(_plain_lines(loaded))


def _with_marks(loaded: Loaded, text: str) -> str:
    """A line that is unchanged gets its comment back. A changed one is the user's own."""
    originals: defaultdict[str, deque[str]] = defaultdict(deque)
    for plain, line in zip(_plain_lines(loaded), loaded.parsed.lines, strict=True):
        originals[plain].append(line)
    return "\n".join(originals[line].popleft() if originals[line] else line for line in text.split("\n"))


routes: list[BaseRoute] = [
    get("/reflections", show),
    post("/reflections/save", save),
    post("/reflections/generate", generate),
    post("/reflections/delete", delete),
    post("/reflections/approve", approve),
]
