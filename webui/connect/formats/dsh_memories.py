"""The dsh-memories plugin: a project's facts and its progress. Its drafts and backups are left out."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from webui.connect.markdown import front_matter, pieces
from webui.connect.places import Places
from webui.connect.sources import Format, Found, Memo
from webui.store.entry import Kind, Layer, Marks
from webui.store.outline import date_in

_KINDS = (
    (Kind.FEEDBACK, "preference|偏好"),
    (Kind.ENVIRONMENT, "environment|环境"),
    (Kind.LESSON, "lesson|教训|经验"),
    (Kind.DECISION, "project|项目"),
)
_PINNED = re.compile(r"[(（\[]pinned[)）\]]|📌", re.IGNORECASE)
_DATED = re.compile(r"[(\[]?(\d{4}-\d\d-\d\d)[)\]]?[:：]?\s+(?=\S)")
_TITLE = re.compile(r"^# ", re.MULTILINE)


def _find(places: Places) -> Iterator[Found]:
    for checkout, owner in places.checkouts():
        ledgers = places.committed(checkout / ".dsh" / "memories", owner, ".md")
        yield from (found for found in ledgers if found.path.name in ("MEMORY.md", "PROGRESS.md"))


def _read(path: Path) -> Iterator[Memo]:
    # A model writes these files, and may give the first section a title's heading.
    for memo in pieces(_TITLE.sub("## ", front_matter(path)[1]), path):
        text, day = _PINNED.sub("", memo.text).strip(), memo.day
        if dated := _DATED.match(text):
            day = date_in(dated[1])[0] or day
        if path.name == "PROGRESS.md":
            yield replace(memo, text=text, name=text, day=day, layer=Layer.PROGRESS)
        else:
            text = text[dated.end() :] if dated else text
            kind = next((kind for kind, names in _KINDS if re.search(names, memo.topic.lower())), None)
            marks = Marks(kind=kind, pinned=bool(_PINNED.search(memo.text)))
            yield replace(memo, text=text, name=text, day=day, topic="", marks=marks)


FORMATS = (Format("dsh-memories", "dsh-memories", _find, _read, importable=True),)
