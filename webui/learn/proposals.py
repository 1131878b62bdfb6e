"""The changes that a model proposes, and the words that bear each one out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from webui.learn.material import SENTENCE_CHARS
from webui.learn.progress import Stage
from webui.learn.turns import Waiting
from webui.store.entry import Actor, Author, Kind
from webui.store.exposure import quotes, supports

MOST_CHANGES = 150


class Reply(BaseModel):
    changes: list[Any]


class Proposal(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True, frozen=True)

    type: Literal["log", "add", "replace", "confirm", "progress", "calendar"]
    quote: str = Field(max_length=SENTENCE_CHARS)
    text: str = Field(default="", max_length=SENTENCE_CHARS)
    turn: int = 0
    id: str = ""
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

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: Any) -> Any:
        return {key: value for key, value in given.items() if value not in (None, "")} if type(given) is dict else given

    @field_validator("keys", mode="before")
    @classmethod
    def _words(cls, given: Any) -> Any:
        given = given.replace("，", ",").split(",") if isinstance(given, str) else given
        return [str(key) for key in given[:8]] if isinstance(given, list) else ()

    @field_validator("kind", mode="before")
    @classmethod
    def _known_kind(cls, given: Any) -> Any:
        name = str(given).lower()
        return Kind.RULE if name == "preference" else name if name in tuple(Kind) else None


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
        (pair for pair in spoken if quotes(proposal.quote, pair[0].user if pair[1] else pair[0].assistant)), None
    )
    if found is None:
        return None
    (turn, by_user), text = found, proposal.text
    # Outside text in one turn can have the model hang a claim on any other turn's words.
    is_borrowed = (
        bool(text) and any(other.exposed for other in turns) and not supports(f"{turn.user} {turn.assistant}", text)
    )
    exposed = turn.exposed or is_borrowed
    return Evidence(turn, by_user, by_user and (not exposed or not text or supports(turn.user, text)), exposed)
