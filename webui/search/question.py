"""A message, read as something to look for."""

from dataclasses import dataclass
from datetime import date

from webui.search.dates import Span, spans
from webui.search.terms import terms

LONGEST = 4000


@dataclass(frozen=True, slots=True)
class Question:
    text: str
    weights: dict[str, float]
    spans: tuple[Span, ...]

    @classmethod
    def of(cls, text: str, today: date) -> "Question":
        text = text.strip()[:LONGEST]
        named, _ = spans(text, today)
        return cls(text, dict.fromkeys(terms(text), 1.0), tuple(named[:4]))
