"""Looks at the disk for sources. Nothing that it finds is written to."""

import logging
from collections.abc import Iterable, Sequence

from webui.connect.formats import FORMATS
from webui.connect.heads import Heads
from webui.connect.links import EVERY, Consent
from webui.connect.places import Places
from webui.connect.sources import UNPLACED, Format, Found, Source
from webui.core.errors import Refusal, StorageFault
from webui.store.project_root import identity
from webui.store.store import Store

log = logging.getLogger(__name__)


class Discovery:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._heads = Heads(store.home.data)

    def find(self, formats: Iterable[Format], consent: Consent, here: Sequence[str] = ()) -> list[Source]:
        """The files inside a project are looked for only `here` and in the projects that have a link."""
        owners = (link.owner for link in consent.links if link.owner[:1] not in ("", EVERY, UNPLACED))
        places = Places(self._store, self._heads, [*here, *owners], consent.placed)
        return [source for each in formats for source in _sources(each, places)]

    def linked(self, consent: Consent, *, transcripts: bool) -> list[Source]:
        named = {link.source for link in consent.links}
        formats = [each for each in FORMATS.values() if each.id in named and bool(each.talk) == transcripts]
        return list(filter(consent.covers, self.find(formats, consent)))

    def close(self) -> None:
        self._heads.close()


def _sources(kind: Format, places: Places) -> list[Source]:
    groups: dict[str, list[Found]] = {}
    places.faults = {}
    try:
        for found in kind.find(places):
            groups.setdefault(identity(found.owner.name), []).append(found)
    except Exception as error:
        # One tool's surprise must not hide the other tools.
        if not isinstance(error, Refusal):
            log.exception("Cannot look for %s", kind.id)
            error = StorageFault("connect.undiscoverable", source=kind.id, cause=error)
        places.faults[places.home.user] = error
    sources = [Source(kind, group[0].owner.name, tuple(group), group[0].owner.candidates) for group in groups.values()]
    return [*sources, Source(kind, UNPLACED, faults=tuple(places.faults.values()))] if places.faults else sources
