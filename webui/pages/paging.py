"""One page of a long list."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from webui.pages.page import Page
from webui.store.entry import Entry

T = TypeVar("T")
SIZE = 30


@dataclass(frozen=True, slots=True)
class Paged(Generic[T]):
    """`number` counts from 1."""

    items: Sequence[T]
    number: int
    pages: int
    total: int


def paged(items: Sequence[T], number: int, size: int = SIZE) -> Paged[T]:
    """A number past the end gives the last page, as happens when its entries are deleted."""
    pages = max(1, -(-len(items) // size))
    number = min(max(number, 1), pages)
    return Paged(items[(number - 1) * size : number * size], number, pages, len(items))


def paged_around(entries: Sequence[Entry], page: Page, name: str = "page", size: int = SIZE) -> Paged[Entry]:
    """The page that holds the entry being edited or pointed at, else the one that the address asks for."""
    wanted = page.text("edit") or page.text("entry")
    place = next((at for at, entry in enumerate(entries) if entry.id == wanted), None) if wanted else None
    return paged(entries, page.number(name) if place is None else place // size + 1, size)
