"""Labelled retrieval sets: a folder with `corpus.jsonl` and `queries.jsonl`."""

import json
from dataclasses import dataclass
from pathlib import Path

OWN = Path(__file__).with_name("labelled") / "coding-own"


@dataclass(frozen=True)
class Record:
    store: str
    id: str
    date: str
    text: str


@dataclass(frozen=True)
class Ask:
    store: str
    id: str
    text: str
    relevant: list[str]
    kind: str

    @property
    def is_off_topic(self) -> bool:
        return not self.relevant and self.kind.startswith("offtopic")


def records(folder: Path) -> list[Record]:
    with (folder / "corpus.jsonl").open(encoding="utf-8") as lines:
        return [Record(**json.loads(line)) for line in lines]


def asks(folder: Path) -> list[Ask]:
    with (folder / "queries.jsonl").open(encoding="utf-8") as lines:
        return [Ask(**json.loads(line)) for line in lines]
