"""An entry as a model or the index may have it."""

from dataclasses import replace

from webui.core.masking import mask
from webui.store.entry import Entry, Trust
from webui.store.gate import junk_in


def screened(entry: Entry) -> Entry | None:
    """None for what no model may see. A superseded entry passes, as history."""
    if entry.hidden or entry.pointer or entry.marks.trust in (Trust.HELD, Trust.DISPUTED) or junk_in(entry.text):
        return None
    return masked(entry)


def current(entry: Entry) -> Entry | None:
    return None if entry.marks.trust.retired else screened(entry)


def masked(entry: Entry) -> Entry:
    text, topic, quote = mask(entry.text), entry.topic and mask(entry.topic), entry.quote and mask(entry.quote)
    if (text, topic, quote) == (entry.text, entry.topic, entry.quote):
        return entry
    return replace(entry, text=text, topic=topic, quote=quote)
