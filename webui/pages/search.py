"""The Search panel."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import cast

from starlette.responses import Response
from starlette.routing import BaseRoute

from webui.calendar.grammar import read_event
from webui.core.errors import Refusal
from webui.core.text import one_line
from webui.pages.page import Page, get, post
from webui.pages.paging import paged
from webui.recall.searching import Reach, Search
from webui.store.caller import Caller
from webui.store.entry import Entry, Kind, Layer
from webui.store.project_root import name_of

REACHES = ("all", "project", "user", "team")
LAYERS = (Layer.NOTES, Layer.LOG, Layer.REFLECTION, Layer.PROGRESS, Layer.CALENDAR, "transcript")
_HITS, _PER_PAGE = 60, 15
_EXCERPT_CHARS, _LEAD_CHARS = 320, 80


def show(page: Page) -> Response:
    hits, fault, search = [], "", _search(page)
    try:
        hits = page.memory.searcher.search(_person(page), _completed(page, search))
    except Refusal as refusal:
        # The box stays, with what was typed in it.
        fault = refusal.message(page.language)
    return page.render(
        "search/page.html",
        search=search,
        shown=paged(hits, page.number("page"), _PER_PAGE),
        capped=len(hits) == _HITS,
        fault=fault,
        excerpt=excerpt,
        wording=_wording,
        project_name=partial(_project_name, page),
        reaches=REACHES,
        layers=LAYERS,
        kinds=tuple(Kind),
    )


def ask(page: Page) -> Response:
    memory, search = page.memory, _search(page)
    answer = memory.learning.insight.answer(memory.searcher, page.caller, search, page.language)
    return page.render(
        "search/_answer.html",
        answer=answer,
        question=search.text,
        wording=_wording,
        project_name=partial(_project_name, page),
    )


def show_entry(page: Page) -> Response:
    """For what has no panel of its own: another tool's notes and past conversations."""
    entry = page.memory.searcher.readable(_person(page), page.text("id"))
    return page.render("search/entry.html", entry=entry, project_name=partial(_project_name, page))


def excerpt(text: str, matched: Sequence[str]) -> list[str]:
    """The stretch around the first match, in pieces of which every second one is a match."""
    text = one_line(text)
    words = (_whole(word) for word in sorted(filter(None, matched), key=len, reverse=True))
    pattern = re.compile(f"({'|'.join(words) or '(?!)'})")
    first = found.start() if (found := pattern.search(text)) else 0
    start = max(0, min(first - _LEAD_CHARS, len(text) - _EXCERPT_CHARS))
    end = start + _EXCERPT_CHARS
    return pattern.split(("…" if start else "") + text[start:end] + ("…" if end < len(text) else ""))


def _person(page: Page) -> Caller:
    """A caller with a session is taken for a model, which may not read another provider's conversations."""
    return replace(page.caller, session="")


def _completed(page: Page, search: Search) -> Search:
    """Adds what a half-typed last word may become."""
    begun = re.search(r"(?<![A-Za-z0-9])[A-Za-z][A-Za-z0-9]+\Z", search.text[-200:])
    return replace(search, text=" ".join((search.text, *page.memory.index.complete(begun[0])))) if begun else search


def _wording(entry: Entry) -> str:
    """A calendar line without the marks of its grammar."""
    event = read_event(entry) if entry.file.layer is Layer.CALENDAR else None
    return " · ".join(filter(None, (event.title, event.clock, event.location, event.note))) if event else entry.text


def _project_name(page: Page, entry: Entry) -> str:
    return (
        page.t("pages.no_project") if entry.file.shelf == "default" else name_of(page.memory.searcher.project_of(entry))
    )


def _whole(word: str) -> str:
    return f"(?<![A-Za-z0-9]){re.escape(word)}(?![A-Za-z0-9])" if word.isascii() else re.escape(word)


def _search(page: Page) -> Search:
    reach, kind = cast(Reach, page.choice("reach", *REACHES)), page.choice("kind", "", *LAYERS, *Kind)
    return Search(page.text("q"), _HITS, reach, kind, page.day("since"), page.day("until"))


routes: list[BaseRoute] = [get("/search", show), post("/search/smart", ask), get("/search/entry", show_entry)]
