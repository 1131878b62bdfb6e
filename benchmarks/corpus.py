"""Generated memory of any size: the same for the same arguments, half Chinese, about 150 characters an entry."""

import random
import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from itertools import accumulate

from benchmarks import sets
from benchmarks.server import Home, scratch_home
from webui.search import glossary

PROJECT = "project-0"
_PER_DAY = 50
_MOST_DAYS = 3650
_NOTES, _RULES = 60, 15


class Writer:
    """Joins clauses of the labelled set with everyday and invented words, whose frequencies follow Zipf's law."""

    def __init__(self, seed: int = 0) -> None:
        self._random = chance = random.Random(seed)
        listed = sorted(set(glossary.SOURCE.read_text(encoding="utf-8").partition("\n\n")[2].split()))
        random.Random(0).shuffle(listed)
        english = [word.replace("_", " ") for word in listed if word.isascii()]
        chinese = [word for word in listed if not word.isascii()]
        parts = [word for word in english if word.isalpha()]
        names = [chance.choice(parts) + chance.choice(parts).title() for _ in range(20_000)]
        self._words = english + names, chinese + names
        self._frequencies = [list(accumulate(1 / (rank + 10) for rank in range(len(each)))) for each in self._words]
        clauses = [part.strip() for record in sets.records(sets.OWN) for part in re.split(r"[。；;]|\. ", record.text)]
        self._clauses = [[c for c in clauses if c and c.isascii() is is_english] for is_english in (True, False)]

    def entry(self) -> str:
        language = self._random.randrange(2)
        words = self._random.choices(self._words[language], cum_weights=self._frequencies[language], k=7)
        first, second = self._random.choices(self._clauses[language], k=2)
        number = self._random.randrange(10_000)
        if language:
            return f"{first}；{'、'.join(words)}（#{number}）。{second}。"
        return f"{first}; {' '.join(words[:5])} (#{number}). {second}."

    def message(self, characters: int) -> str:
        """A long message in which every word is one that the store has: the costliest kind."""
        return "\n".join(self.entry() for _ in range(characters // 50))[:characters]


def questions() -> list[str]:
    """Tasks, questions, identifiers, pasted errors and small talk, in both languages."""
    return [ask.text for ask in sets.asks(sets.OWN)]


def fill(home: Home, entries: int, projects: int = 1) -> None:
    """Daily logs up to yesterday, shared evenly among the projects. The first also has notes, and the user rules."""
    writer, today = Writer(), date.today()
    home.add_file(home.dsh / "memory" / "MEMORY.md", [writer.entry() for _ in range(_RULES)])
    home.add_file(home.folder(PROJECT) / "MEMORY.md", [writer.entry() for _ in range(_NOTES)])
    each = entries // projects
    per_day = max(_PER_DAY, each // _MOST_DAYS + 1)
    for project in range(projects):
        count = each - (_NOTES + _RULES if project == 0 else 0)
        logs = ((today - timedelta(1 + place // per_day), writer.entry()) for place in range(count))
        home.add_logs(f"project-{project}", logs)


@contextmanager
def generated_home(entries: int, projects: int = 1) -> Iterator[Home]:
    with scratch_home() as home:
        fill(home, entries, projects)
        yield home
