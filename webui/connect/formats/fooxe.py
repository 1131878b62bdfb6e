"""The @fooxe/dsh-memory plugin: a file for each memory, for the user and inside each project."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from webui.connect.markdown import bare_fields, day_of, front_matter, whole, words
from webui.connect.places import Places
from webui.connect.sources import Format, Found, Memo
from webui.store.entry import Marks


def _find(places: Places) -> Iterator[Found]:
    root = places.root("DSH_MEMORY_USER_DIR", places.home.dsh / "memory")
    yield from places.under(root / "memories", ".md")
    for checkout, owner in places.checkouts(words(places.settings(root / "workspaces.json").get("workspaces"))):
        yield from places.committed(checkout / ".dsh" / "memory" / "memories", owner, ".md")


def _read(path: Path) -> Iterable[Memo]:
    header, body = front_matter(path)
    found = bare_fields(header)
    marks = Marks(area=found.get("path", ""), tags=words(found.get("tags")))
    return whole(body, path, Memo("", day=day_of(found.get("saved_at")), marks=marks))


FORMATS = (Format("fooxe-memory", "@fooxe/dsh-memory", _find, _read, importable=True),)
