"""Timings and the tables that they are printed in."""

import math
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Timing:
    """Milliseconds."""

    p50: float
    p95: float
    worst: float

    @classmethod
    def of(cls, samples: Iterable[float]) -> "Timing":
        ordered = sorted(samples)
        return cls(*(ordered[math.ceil(len(ordered) * share) - 1] for share in (0.5, 0.95, 1)))

    def __str__(self) -> str:
        return " / ".join(f"{value:.1f}" if value < 100 else f"{value:,.0f}" for value in (self.p50, self.p95))


def milliseconds(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return (time.perf_counter() - began) * 1000


def timed(action: Callable[[T], object], inputs: Iterable[T]) -> Timing:
    return Timing.of(milliseconds(lambda: action(each)) for each in inputs)  # noqa: B023 - called at once


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """As Markdown, ready for the manual."""
    print("\n| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|")
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
