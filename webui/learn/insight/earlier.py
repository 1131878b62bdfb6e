"""The JavaScript plugin's caches. They are read where they lie, and changed only by an erasure."""

import json
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, timedelta
from pathlib import Path

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from webui.core import files
from webui.core.clock import local_time
from webui.core.errors import StorageFault
from webui.core.masking import mask
from webui.core.text import one_line, shorten
from webui.learn.insight.periods import Period
from webui.store.shelf import Shelf
from webui.store.store import Store

_NAMES = {
    Period.NIGHT: "凌晨",
    Period.MORNING: "早晨",
    Period.FORENOON: "上午",
    Period.NOON: "中午",
    Period.AFTERNOON: "下午",
    Period.EVENING: "晚上",
    Period.DAY: "昨天",
}


class EarlierWork(BaseModel):
    title: str
    points: list[str] = []


class EarlierSummary(BaseModel):
    summary: str = Field(min_length=1)
    works: list[EarlierWork] = []
    generated_ms: float = Field(alias="generatedAt", ge=0, le=1e14)

    @property
    def at(self) -> datetime:
        return local_time(self.generated_ms / 1000)


def summary(shelf: Shelf, day: date, period: Period) -> EarlierSummary | None:
    # A summary of "yesterday" is filed under the day on which it was written.
    path = shelf.folder / "summaries" / f"{day + timedelta(period is Period.DAY)}-{_NAMES[period]}.json"
    with suppress(StorageFault, ValidationError):
        return EarlierSummary.model_validate_json(text) if (text := files.read_text(path)[0]) else None
    return None


def greeting(shelf: Shelf, day: date, period: Period) -> tuple[str, datetime] | None:
    for path in (shelf.folder / "greetings" / f"{day}.{suffix}" for suffix in ("json", "md")):
        with suppress(StorageFault, ValidationError, OSError):
            if (text := files.read_text(path)[0]) and path.suffix == ".json":
                text = str(TypeAdapter(dict[str, object]).validate_json(text).get(period) or "")
            if text.strip():
                return tidy(text), local_time(path.stat().st_mtime)
    return None


def tidy(text: str) -> str:
    return shorten(one_line(mask(text[:2000])), 400)


def purge(store: Store) -> None:
    """Removes each cache file that repeats erased text."""
    for path in _paths(store):
        try:
            stamp, text = files.stamp(path), files.read_text(path)[0]
        except StorageFault:
            continue
        with suppress(ValueError):
            text = json.dumps(json.loads(text), ensure_ascii=False).replace("\\n", " ")
        if store.withheld.holds_erased(text):
            files.remove(path, stamp)


def _paths(store: Store) -> Iterator[Path]:
    yield store.home.dsh / "memory" / "workspaces-summary.json"
    for shelf in store.layout.shelves():
        if not shelf.name.startswith("team:"):
            for folder in ("greetings", "summaries"):
                yield from (shelf.folder / folder).glob("*")
