"""One page of a long list."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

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
