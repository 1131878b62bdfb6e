"""Trust follows origin."""

from dataclasses import replace

from webui.core.settings import Settings
from webui.store.entry import Actor, Author, Draft, Entry, Layer, Trust
from webui.store.guard import steers


def judged(draft: Draft, layer: Layer, author: Author, settings: Settings) -> Draft:
    """The draft with the trust that its author earns. Its quote, if any, has been checked to be the user's."""
    marks = draft.marks
    if author.actor is Actor.PERSON:
        return draft
    automatic = author.actor is Actor.AUTOMATIC
    unvouched = author.exposed and not draft.quote
    held = (
        any(map(steers, (draft.text, draft.topic, draft.quote, draft.marks.area)))
        or (unvouched and layer is Layer.NOTES)
        or (automatic and settings.review_automatic)
    )
    trust = marks.trust if marks.trust.retired else Trust.HELD if held else Trust.CANDIDATE
    outside = marks.outside or unvouched
    return replace(draft, marks=replace(marks, trust=trust, auto=marks.auto or automatic, outside=outside))


def as_the_teams(entry: Entry) -> Entry:
    """A cloned repository is not the user: it cannot verify, pin, link or quote them."""
    trust = Trust.CANDIDATE if entry.marks.trust is Trust.VERIFIED else entry.marks.trust
    if not trust.retired and any(map(steers, (entry.text, entry.topic, entry.marks.area))):
        trust = Trust.HELD
    marks = replace(entry.marks, trust=trust, pinned=False)
    return replace(entry, marks=marks, quote="", pointer=False, hidden=entry.hidden or entry.pointer)
