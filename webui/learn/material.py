"""Entries as material for a model, and its sentences on their way back."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from typing import Any

from webui.core.errors import Conflict, Refusal
from webui.core.prompts import prompt
from webui.core.text import one_line, shorten
from webui.recall.wording import item_of, line_of
from webui.store import gate
from webui.store.entry import Entry, Scope, Trust
from webui.store.marks import escape
from webui.store.screen import current
from webui.store.store import Store

SENTENCE_CHARS = 2000
# What the id, the date and the labels add to a line.
_LEAD_CHARS = 40


def shown(entries: Iterable[Entry]) -> list[Entry]:
    """Those that a model may see, masked."""
    return list(filter(None, map(current, entries)))


def within(entries: Sequence[Entry], chars: int) -> list[Entry]:
    """All of them, cut evenly to fit, or the latest when even that is too much."""
    if size_of(entries) <= chars:
        return list(entries)
    each = max(120, chars // len(entries) - _LEAD_CHARS)
    return [replace(entry, text=shorten(entry.text, each)) for entry in entries[-(chars // (each + _LEAD_CHARS)) :]]


def size_of(entries: Iterable[Entry]) -> int:
    return sum(len(entry.text) + _LEAD_CHARS for entry in entries)


def text_of(entries: Iterable[Entry]) -> str:
    return "\n".join(entry.text for entry in entries)


def listing(groups: Mapping[str, Sequence[Entry]]) -> str:
    """Screened entries under headings, as a briefing words them."""
    sections = [(title, list(map(_line, entries))) for title, entries in groups.items() if entries]
    return prompt("listing", sections=sections)


def check_unchanged(store: Store, sources: Iterable[Entry]) -> None:
    """Raises if one was forgotten, erased or retired during a call, since the reply may repeat it."""
    for source in sources:
        now = store.load(source.file).by_id.get(source.id)
        if now is None or now.marks.trust in (Trust.HELD, Trust.DISPUTED):
            raise Conflict("store.entry_changed", id=source.id)


def texts(items: Iterable[Any]) -> list[str]:
    """A model's points, without those that the gate would refuse."""
    found = []
    for item in items:
        with suppress(Refusal):
            if isinstance(item, str):
                found.append(gate.admit_text(one_line(item), SENTENCE_CHARS))
    return list(dict.fromkeys(found))


def bullet(text: str) -> str:
    return f"- {escape(one_line(text))}"


def day_start(store: Store, day: date) -> datetime:
    boundary = timedelta(minutes=store.settings.current().day_boundary_minutes)
    return (datetime.combine(day, time()) + boundary).astimezone()


def _line(entry: Entry) -> str:
    labels = ("user" if entry.file.scope is Scope.USER else "", entry.marks.kind or "", shorten(entry.topic, 30))
    return line_of(replace(item := item_of(entry), label=" ".join(filter(None, (item.label, *labels)))))
