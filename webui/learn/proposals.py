"""The changes that a model proposes, and the words that bear each one out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from webui.learn.likeness import is_quoted
from webui.learn.material import SENTENCE_CHARS
from webui.learn.progress import Stage
from webui.learn.replies import Id, sound
from webui.learn.turns import Waiting
from webui.store.entry import Actor, Author, Kind
from webui.store.exposure import supports, vouches

MOST_CHANGES = 150
# What models write in place of the words that the prompt asks for.
_FIELDS = {"action": "type", "op": "type", "content": "text", "title": "text", "keywords": "keys", "status": "stage"}
_WORDS = {
    "type": {"note": "add", "update": "replace", "task": "progress", "deadline": "calendar", "event": "calendar"},
    "kind": {"preference": "rule", "convention": "rule", "correction": "feedback"},
    "scope": {"global": "user", "personal": "user", "workspace": "project"},
    "stage": {"done": "completed", "complete": "completed", "inprogress": "doing", "todo": "next", "planned": "next"},
}
_BLANKS = ("", "null", "none", "n/a", "…", "...")
_SPEAKER = re.compile(r"</?(?:user|assistant)>|^\s*(?:user|assistant|用户|助手)\s*[:：]", re.IGNORECASE)


class Proposal(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True, frozen=True, coerce_numbers_to_str=True)

    type: Literal["log", "add", "replace", "confirm", "progress", "calendar"]
    quote: str = Field(max_length=SENTENCE_CHARS)
    text: str = Field(default="", max_length=SENTENCE_CHARS)
    turn: int = 0
    id: Id = ""
    topic: str = ""
    kind: Kind | None = None
    scope: Literal["project", "user"] | None = None
    area: str = ""
    keys: tuple[str, ...] = ()
    stage: Stage = Stage.DOING
    when: str = ""
    date: str = ""
    time: str = ""
    location: str = ""
    done: bool = False

    @model_validator(mode="before")
    @classmethod
    def _in_our_words(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        filled = {name: value for name, value in given.items() if str(value).strip().lower() not in _BLANKS}
        fields = {_FIELDS[name]: value for name, value in filled.items() if name in _FIELDS} | filled
        for name in _WORDS.keys() & fields.keys():
            word = "".join(filter(str.isalpha, str(fields[name]).lower()))
            fields[name] = _WORDS[name].get(word, word)
        if (kind := _WORDS["kind"].get(fields.get("type", ""), fields.get("type"))) in tuple(Kind):
            fields |= {"type": "add", "kind": kind}
        return fields | ({} if fields.get("kind") in tuple(Kind) else {"kind": None})

    @field_validator("keys", mode="before")
    @classmethod
    def _words(cls, given: Any) -> Any:
        given = re.split("[,，、]", given) if isinstance(given, str) else given
        return [str(key) for key in given[:8] if isinstance(key, str | int)] if isinstance(given, list) else ()

    @field_validator("turn", mode="before")
    @classmethod
    def _first_number(cls, given: Any) -> Any:
        return found[0] if (found := re.search("[0-9]{1,4}", str(given))) else 0

    @field_validator("quote", mode="before")
    @classmethod
    def _passages(cls, given: Any) -> Any:
        given = " … ".join(map(str, given)) if isinstance(given, list) else given
        return _SPEAKER.sub("", given) if isinstance(given, str) else given


class Reply(BaseModel):
    changes: list[Any]

    @model_validator(mode="after")
    def _understood(self) -> "Reply":
        """A model that kept to no part of the format has not read the turns for us, so they wait for another try."""
        if self.changes and not sound(self.changes[:MOST_CHANGES], Proposal):
            raise ValueError
        return self


@dataclass(frozen=True, slots=True)
class Evidence:
    """`by_user` says that the quote is the user's. `vouched` adds that no outside text can have put the rest there."""

    turn: Waiting
    by_user: bool
    vouched: bool
    exposed: bool

    @property
    def author(self) -> Author:
        return Author(Actor.AUTOMATIC, self.turn.session, self.exposed)


def evidence_for(proposal: Proposal, turns: Sequence[Waiting]) -> Evidence | None:
    """None when nobody said the quote. The turn that the model names is only the first place to look."""
    ordered = [*turns[proposal.turn - 1 : proposal.turn], *reversed(turns)] if proposal.turn > 0 else turns[::-1]
    spoken = ((turn, by_user) for turn in ordered for by_user in (True, False))
    found = next(
        (pair for pair in spoken if is_quoted(proposal.quote, pair[0].user if pair[1] else pair[0].assistant)), None
    )
    if found is None:
        return None
    (turn, by_user), text = found, proposal.text
    # Outside text in one turn can have the model hang a claim on any other turn's words.
    is_borrowed = (
        bool(text) and any(other.exposed for other in turns) and not supports(f"{turn.user} {turn.assistant}", text)
    )
    exposed = turn.exposed or is_borrowed
    return Evidence(turn, by_user, by_user and (not exposed or not text or vouches(turn.user, text)), exposed)
