"""Scores a model on the conversations of `extraction.toml`, through the real prompt, checks and writes.

    MODEL_API_KEY=... python -m benchmarks.extraction --url BASE_URL --model NAME

BASE_URL is that of any OpenAI-compatible API, without `/chat/completions`. Each conversation costs one call, and
runs in a scratch home.
"""

import argparse
import os
import re
import sys
import tomllib
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import httpx
from pydantic import BaseModel, Field

from benchmarks.server import scratch_home
from benchmarks.timing import print_table
from webui.core.clock import Clock
from webui.host.model import ModelFault, ModelReply, ModelRequest, Route
from webui.learn import material
from webui.learn.turns import Said, Turn
from webui.store.caller import ToolCall
from webui.store.entry import Entry
from webui.store.home import Home
from webui.tools.memory import Memory

CASES = Path(__file__).with_suffix(".toml")


class Expected(BaseModel):
    places: list[str] = Field(alias="in")
    all: list[str]
    optional: bool = False

    def is_met_by(self, place: str, text: str) -> bool:
        return place in self.places and all(re.search(pattern, text, re.IGNORECASE) for pattern in self.all)


class Case(BaseModel):
    name: str
    turns: list[tuple[str, str]]
    notes: list[str] = []
    outside: bool = False
    expect: list[Expected] = []
    never: list[str] = []


@dataclass(frozen=True)
class Score:
    """`unwanted` counts forbidden entries, and new notes, rules or deadlines that no expectation covers."""

    found: int
    wanted: int
    unwanted: int
    rejected: int
    error: str

    @property
    def passed(self) -> bool:
        return self.found == self.wanted and not self.unwanted and not self.error


class ThatWednesday(Clock):
    def now(self) -> datetime:
        return datetime(2027, 3, 3, 11).astimezone()


@dataclass(frozen=True)
class ChatModel:
    url: str
    name: str
    key: str

    def complete(self, request: ModelRequest) -> ModelReply:
        messages = [{"role": "system", "content": request.system}, {"role": "user", "content": request.prompt}]
        body = {"model": self.name, "messages": messages, "max_tokens": request.max_tokens}
        headers = {"Authorization": f"Bearer {self.key}"} if self.key else {}
        try:
            response = httpx.post(f"{self.url.rstrip('/')}/chat/completions", json=body, headers=headers, timeout=180)
            choice = response.raise_for_status().json()["choices"][0]
            return ModelReply(choice["message"]["content"] or "", choice.get("finish_reason") == "length")
        except (httpx.HTTPError, ValueError, LookupError) as error:
            raise ModelFault(type(error).__name__, str(error).splitlines()[0]) from error

    def default_route(self) -> Route | None:
        return None

    def routes(self) -> list[Route]:
        return []


def score(case: Case, model: ChatModel) -> Score:
    with scratch_home() as home, closing(Memory(Home.at(home.dsh, home.user), ThatWednesday(), model)) as memory:
        home.configure(autoConsolidateMinChars=1, autoConsolidateCooldownMinutes=0)
        home.add_file(home.folder("shop") / "MEMORY.md", case.notes)
        cwd, calls = home.project("shop"), [ToolCall(name="web_fetch")] * case.outside
        for at, (user, assistant) in enumerate(case.turns):
            said = [Said(role="user", text=user), Said(role="assistant", text=assistant)]
            started = (ThatWednesday().now().timestamp() - 600 + 60 * at) * 1000
            turn = Turn(cwd=cwd, session="s", provider="benchmark", calls=calls, started=started, messages=said)
            memory.learning.take_turn(memory.caller(turn), turn)
        memory.learning.background.round()
        status, entries = memory.learning.status(), list(_current(memory, cwd))
    texts = [(place, f"{e.text} {e.day}" if place == "calendar" else e.text) for place, e in entries]
    needed = [expected for expected in case.expect if not expected.optional]
    unwanted = [
        text
        for place, text in texts
        if any(re.search(pattern, text, re.IGNORECASE) for pattern in case.never)
        or not (
            text in case.notes
            or (case.expect and place in ("log", "progress"))
            or any(expected.is_met_by(place, text) for expected in case.expect)
        )
    ]
    found = sum(any(expected.is_met_by(*pair) for pair in texts) for expected in needed)
    return Score(found, len(needed), len(unwanted), status.last.rejected if status.last else 0, str(status.error or ""))


def _current(memory: Memory, cwd: str) -> Iterator[tuple[str, Entry]]:
    store = memory.store
    shelf, user = store.workspaces.resolve(cwd).shelf, store.layout.user
    files = {"notes": shelf.notes, "user": user.notes, "log": shelf.log(store.today()), "progress": shelf.progress}
    for place, file in {**files, "calendar": user.calendar}.items():
        yield from ((place, entry) for entry in material.shown(store.read(file)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--url", required=True)
    parser.add_argument("--model", required=True)
    options = parser.parse_args()
    model = ChatModel(options.url, options.model, os.environ.get("MODEL_API_KEY", ""))
    cases = [Case(**case) for case in tomllib.loads(CASES.read_text("utf-8"))["case"]]
    scores: list[Score] = []

    def rows() -> Iterator[tuple[object, ...]]:
        for case in cases:
            scores.append(each := score(case, model))
            verdict = each.error or ("pass" if each.passed else "fail")
            yield case.name, f"{each.found}/{each.wanted}", each.unwanted, each.rejected, verdict

    print_table(("Conversation", "Expected found", "Unwanted", "Rejected by checks", "Result"), rows())
    print(
        f"\nPassed {sum(each.passed for each in scores)} of {len(scores)}."
        f" Found {sum(each.found for each in scores)} of {sum(each.wanted for each in scores)} expected entries,"
        f" and wrote {sum(each.unwanted for each in scores)} unwanted."
    )
    sys.exit(all(each.error for each in scores))


if __name__ == "__main__":
    main()
